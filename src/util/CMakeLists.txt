file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(chronocl_util STATIC ${sources})
