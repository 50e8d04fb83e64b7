file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(chronocl_core STATIC ${sources})
target_link_libraries(chronocl_core PUBLIC
  chronocl_abi chronocl_batch $<TARGET_NAME_IF_EXISTS:chronocl_metrics> Threads::Threads ${CMAKE_DL_LIBS} m)
target_link_libraries(chronocl_core PUBLIC m)

file(RELATIVE_PATH lib_to_libexec ${CHRONOCL_LIB_DIR} ${CHRONOCL_LIBEXEC_DIR})
target_compile_definitions(chronocl_core PRIVATE CHRONOCL_LIB_TO_LIBEXEC="${lib_to_libexec}")

# With type-based alias analysis, GCC 12 misses that a store through a list's link can change the list's head.
target_compile_options(chronocl_core PUBLIC -fno-strict-aliasing)
