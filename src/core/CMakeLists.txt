file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(chronocl_core STATIC ${sources})
target_link_libraries(chronocl_core PUBLIC
  chronocl_abi chronocl_batch $<TARGET_NAME_IF_EXISTS:chronocl_metrics> Threads::Threads ${CMAKE_DL_LIBS})
