pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

add_executable(workload workload.c)
target_link_libraries(workload PRIVATE PkgConfig::OPENCL Threads::Threads)

add_library(tool_test_shell STATIC shell.c)
target_link_libraries(tool_test_shell PUBLIC chronocl_test_support PkgConfig::JANSSON)
target_compile_definitions(tool_test_shell PRIVATE
  PROGRAM_PATH="${CHRONOCL_BIN_DIR}:${CMAKE_CURRENT_BINARY_DIR}" PROJECT_DIR="${PROJECT_SOURCE_DIR}")

add_executable(refuse refuse.c)
add_dependencies(workload refuse)

foreach(name report profile lines gate run run_text run_types run_npy run_images)
  chronocl_test(tool_${name} SOURCES ${name}.c LIBRARIES tool_test_shell DEPENDS chronocl_tool workload LABELS asan)
endforeach()

chronocl_test_command(tool_report_in_browser TIMEOUT 300
  COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/browser.py $<TARGET_FILE:chronocl_tool>)

# ThreadSanitizer cannot follow the tests that fork or exit with threads running.
chronocl_test_command(tool_threads COMMAND test_tool_profile *several_threads* LABELS tsan)
add_dependencies(tsan_tests test_tool_profile)
add_dependencies(test_tool_profile test_usm test_languages)

# A sanitizer's runtime has to be loaded first, and so does the simulator.
get_property(simulator GLOBAL PROPERTY CHRONOCL_SIM_ENVIRONMENT)
set(has_simulated_gpu 0)
if(simulator AND NOT CHRONOCL_SANITIZE)
  set(has_simulated_gpu 1)
endif()
foreach(name profile run_types)
  target_compile_definitions(test_tool_${name} PRIVATE HAS_SIMULATED_GPU=${has_simulated_gpu})
endforeach()
