pkg_check_modules(SIM_DRM libdrm)
find_library(IGA_LIBRARY iga64)
if(NOT SIM_DRM_FOUND OR NOT IGA_LIBRARY)
  message(STATUS "No libdrm or libiga64: the software i915 will not be built")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(chronocl_sim SHARED ${sources})
target_include_directories(chronocl_sim SYSTEM PUBLIC ${SIM_DRM_INCLUDE_DIRS})
# Kernels choose their rounding mode, and fortified headers define the open() that this library replaces.
target_compile_options(chronocl_sim PRIVATE -frounding-math -U_FORTIFY_SOURCE)
target_link_libraries(chronocl_sim PRIVATE ${IGA_LIBRARY} Threads::Threads m ${CMAKE_DL_LIBS})
set_target_properties(chronocl_sim PROPERTIES OUTPUT_NAME chronocl-sim
                                              LIBRARY_OUTPUT_DIRECTORY ${CHRONOCL_LIBEXEC_DIR})
install(TARGETS chronocl_sim LIBRARY DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/chronocl)

# For the tests that are repeated on the GPU.
set_property(GLOBAL PROPERTY CHRONOCL_SIM_LIBRARY ${CHRONOCL_LIBEXEC_DIR}/libchronocl-sim.so)
