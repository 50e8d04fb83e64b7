add_executable(subject subject.c)
target_link_libraries(subject PRIVATE PkgConfig::OPENCL)
# Its scenes are to be named in stacks.
target_compile_options(subject PRIVATE -g -O0)

chronocl_test(check_findings SOURCES findings.c LIBRARIES tool_test_shell DEPENDS chronocl_tool subject LABELS asan tsan)
chronocl_test(check_command SOURCES command.c LIBRARIES tool_test_shell DEPENDS chronocl_tool subject LABELS asan)
