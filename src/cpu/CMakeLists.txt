file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(chronocl_cpu STATIC ${sources})
target_link_libraries(chronocl_cpu PUBLIC chronocl_check)
