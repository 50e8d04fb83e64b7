# Installs the library and what it needs, and describes the Debian package. The tool, the software i915 and
# their manuals are installed from their own folders.
install(TARGETS chronocl LIBRARY)
if(TARGET chronocl-cc)
  install(TARGETS chronocl-cc RUNTIME DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/chronocl)
endif()
install(FILES include/CL/cl_chronocl.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/CL)

string(TOLOWER ${PROJECT_NAME} package)
set(doc_dir ${CMAKE_INSTALL_DATAROOTDIR}/doc/${package})
install(FILES LICENSE DESTINATION ${doc_dir} RENAME copyright)
install(FILES README.md DESTINATION ${doc_dir} OPTIONAL)
install(DIRECTORY docs DESTINATION ${doc_dir})
set(CHRONOCL_LICENSES "" CACHE PATH "A folder to install, with the licences of the code that is linked in")
if(CHRONOCL_LICENSES)
  install(DIRECTORY ${CHRONOCL_LICENSES}/ DESTINATION ${doc_dir}/licenses)
endif()

# Its paths start from the file itself, so they move with the prefix.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE pkgconfig_to_prefix)
configure_file(cmake/chronocl.pc.in chronocl.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/chronocl.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The loader needs an absolute path, and `cmake --install --prefix` tells the prefix only at the last moment.
configure_file(cmake/install_icd.cmake.in install_icd.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/install_icd.cmake)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME ${package})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL runtime with a built-in profiler and checker")
set(CPACK_PACKAGE_DESCRIPTION "An OpenCL driver for CPUs and Intel GPUs, its kernel compiler,\nand the chronocl tool.")
set(CPACK_PACKAGE_CONTACT "ChronoCL developers")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
# Staged under DESTDIR, so that the .icd file names the library's final place.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What is found at run time, where dpkg-shlibdeps cannot see it. Compiled kernels link the first two.
set(translators llvm-spirv-15)
foreach(release RANGE 19 ${llvm_release})
  string(PREPEND translators "llvm-spirv-${release} | ")
endforeach()
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libsleef3, libgcc-s1, ${translators}")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clinfo, intel-opencl-icd, libdrm-intel1, libelf1, libhwloc15, libpfm4, libyaml-0-2")
include(CPack)
