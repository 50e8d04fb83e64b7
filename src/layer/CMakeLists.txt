file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
# What needs no driver is tested by itself too.
set(parts ${CMAKE_CURRENT_SOURCE_DIR}/handle_map.c ${CMAKE_CURRENT_SOURCE_DIR}/profile/stamps.c)
list(REMOVE_ITEM sources ${parts})
add_library(chronocl_layer_parts STATIC ${parts})

add_library(chronocl_layer SHARED ${sources})
target_link_libraries(chronocl_layer PRIVATE chronocl_layer_parts chronocl_trace ${CMAKE_DL_LIBS})
# nodelete: a driver may still hold its callbacks after the loader has closed it.
target_link_options(chronocl_layer PRIVATE LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:--as-needed)
if(NOT CHRONOCL_SANITIZE)
  target_link_options(chronocl_layer PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(chronocl_layer PROPERTIES
  OUTPUT_NAME chronocl-layer LIBRARY_OUTPUT_DIRECTORY ${CHRONOCL_LIB_DIR})
install(TARGETS chronocl_layer LIBRARY)
