file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(chronocl_core STATIC ${sources})
target_link_libraries(chronocl_core PUBLIC chronocl_batch chronocl_build chronocl_counters chronocl_trace m)
