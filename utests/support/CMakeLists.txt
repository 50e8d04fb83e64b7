file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(chronocl_test_support STATIC ${sources})
target_include_directories(chronocl_test_support PUBLIC ..)
target_compile_definitions(chronocl_test_support PUBLIC TEST_IS_EMULATED=$<BOOL:${CMAKE_CROSSCOMPILING}>)
target_link_libraries(chronocl_test_support
  PUBLIC chronocl_util PkgConfig::CMOCKA PkgConfig::OPENCL Threads::Threads m)
