find_package(OpenCL REQUIRED)
find_package(Iconv REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET yajl)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(chronocl_cli STATIC ${sources})
target_link_libraries(chronocl_cli PUBLIC chronocl_trace OpenCL::OpenCL PkgConfig::JANSSON Threads::Threads m)
target_link_libraries(chronocl_cli PRIVATE chronocl_build chronocl_counters chronocl_findings PkgConfig::YAJL Iconv::Iconv)

file(RELATIVE_PATH bin_to_lib ${CHRONOCL_BIN_DIR} ${CHRONOCL_LIB_DIR})
file(RELATIVE_PATH bin_to_libexec ${CHRONOCL_BIN_DIR} ${CHRONOCL_LIBEXEC_DIR})
target_compile_definitions(chronocl_cli PRIVATE BIN_TO_LIB="${bin_to_lib}" BIN_TO_LIBEXEC="${bin_to_libexec}")

file(GLOB report_assets report/html/*.css report/html/*.js)
set_source_files_properties(report/html/html.c PROPERTIES
  OBJECT_DEPENDS "${report_assets}" COMPILE_DEFINITIONS HTML_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/report/html")

add_executable(chronocl_tool main.c)
target_link_libraries(chronocl_tool PRIVATE chronocl_cli)
set_target_properties(chronocl_tool PROPERTIES OUTPUT_NAME chronocl RUNTIME_OUTPUT_DIRECTORY ${CHRONOCL_BIN_DIR})
add_dependencies(chronocl_tool chronocl_layer)
install(TARGETS chronocl_tool)
install(FILES ${PROJECT_SOURCE_DIR}/docs/chronocl.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME chronocl)
