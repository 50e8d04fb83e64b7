file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(chronocl_metrics STATIC ${sources})
target_link_libraries(chronocl_metrics PUBLIC chronocl_util Threads::Threads)
