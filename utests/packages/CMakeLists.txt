# scripts/test-packages runs the other files here, on the real packages.
add_executable(run_spirv run_spirv.c)
target_link_libraries(run_spirv PRIVATE PkgConfig::OPENCL m)

chronocl_test_command(packaged_translator COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/translator.sh
  $<TARGET_FILE:run_spirv> $<TARGET_FILE:chronocl> ${CHRONOCL_LIBEXEC_DIR})
# These run the machine's own clinfo and Python.
if(CMAKE_CROSSCOMPILING)
  return()
endif()
chronocl_test_command(action COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/action.sh
  $<TARGET_FILE:chronocl_tool> $<TARGET_FILE:chronocl>)
chronocl_test_command(example_counters_python COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/example.sh
  /usr/bin/python3 ${PROJECT_SOURCE_DIR}/examples/counters.py $<TARGET_FILE:chronocl_tool>)
