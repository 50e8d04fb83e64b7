file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(chronocl_batch STATIC ${sources})
target_link_libraries(chronocl_batch PUBLIC chronocl_util)
