chronocl_test(build_parts SOURCES build_parts.c LIBRARIES chronocl_core LABELS asan)
chronocl_test(programs SOURCES programs.c LABELS asan gpu)
chronocl_test(kernels SOURCES kernels.c LABELS asan tsan gpu)
chronocl_test(build_hosts SOURCES build_hosts.c LIBRARIES m)
target_compile_definitions(test_build_hosts PRIVATE
  LIB_DIR="${CMAKE_INSTALL_LIBDIR}" LIBEXEC_DIR="${CMAKE_INSTALL_LIBEXECDIR}/chronocl")
chronocl_test(images SOURCES images.c LABELS asan)
chronocl_test(svm SOURCES svm.c LABELS asan)
chronocl_test_command(install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${PROJECT_BINARY_DIR})
