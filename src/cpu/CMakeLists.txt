file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(chronocl_cpu STATIC ${sources})
set_source_files_properties(translator.c PROPERTIES COMPILE_DEFINITIONS CHRONOCL_LLVM_RELEASE=${llvm_release})
target_link_libraries(chronocl_cpu PUBLIC chronocl_check)
