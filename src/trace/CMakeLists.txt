file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(chronocl_trace STATIC ${sources})
target_link_libraries(chronocl_trace PUBLIC chronocl_util Threads::Threads)
