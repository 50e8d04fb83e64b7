file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(chronocl_counters STATIC ${sources})
target_link_libraries(chronocl_counters PUBLIC chronocl_util Threads::Threads)
