file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(chronocl_build STATIC ${sources})
target_link_libraries(chronocl_build PUBLIC chronocl_abi Threads::Threads ${CMAKE_DL_LIBS})

file(RELATIVE_PATH lib_to_libexec ${CHRONOCL_LIB_DIR} ${CHRONOCL_LIBEXEC_DIR})
target_compile_definitions(chronocl_build PRIVATE CHRONOCL_LIB_TO_LIBEXEC="${lib_to_libexec}")
