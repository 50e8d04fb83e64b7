pkg_check_modules(SIM_DRM libdrm)
find_library(IGA_LIBRARY iga64)
if(NOT SIM_DRM_FOUND OR NOT IGA_LIBRARY)
  message(STATUS "No libdrm or libiga64: the software i915 will not be built")
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(chronocl_sim SHARED ${sources})
target_include_directories(chronocl_sim SYSTEM PUBLIC ${SIM_DRM_INCLUDE_DIRS})
# Kernels choose their rounding mode, and fortified headers define the open() that this library replaces.
target_compile_options(chronocl_sim PRIVATE -frounding-math -U_FORTIFY_SOURCE)
target_link_libraries(chronocl_sim PRIVATE ${IGA_LIBRARY} Threads::Threads m ${CMAKE_DL_LIBS})
set_target_properties(chronocl_sim PROPERTIES OUTPUT_NAME chronocl-sim)
# A sanitized library cannot be preloaded into other programs; only tests link it.
if(NOT CHRONOCL_SANITIZE)
  set_target_properties(chronocl_sim PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CHRONOCL_LIBEXEC_DIR})
endif()
install(TARGETS chronocl_sim LIBRARY DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/chronocl)

# The tests that are repeated on the GPU need the driver and its compiler too.
find_program(OCLOC_PROGRAM ocloc)
if(TARGET chronocl_intel AND OCLOC_PROGRAM)
  set_property(GLOBAL PROPERTY CHRONOCL_SIM_ENVIRONMENT
    LD_PRELOAD=${CHRONOCL_LIBEXEC_DIR}/libchronocl-sim.so CHRONOCL_DEVICES=intel CHRONOCL_SIM_DEVICE=skl)
  add_dependencies(chronocl chronocl_sim)
endif()
