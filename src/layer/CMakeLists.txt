file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(chronocl_layer SHARED ${sources})
target_link_libraries(chronocl_layer PRIVATE chronocl_trace ${CMAKE_DL_LIBS} m)
# nodelete: a driver may still hold its callbacks after the loader has closed it.
target_link_options(chronocl_layer PRIVATE LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:--as-needed)
if(NOT CHRONOCL_SANITIZE)
  target_link_options(chronocl_layer PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(chronocl_layer PROPERTIES
  OUTPUT_NAME chronocl-layer LIBRARY_OUTPUT_DIRECTORY ${CHRONOCL_LIB_DIR})
install(TARGETS chronocl_layer LIBRARY)
