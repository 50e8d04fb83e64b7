# Each NAME.c is a libFuzzer target, and NAME/ holds its seeds. Without libFuzzer a target is only compiled.
set(CHRONOCL_FUZZ_SECONDS 3 CACHE STRING "How long each fuzz target runs")

set(libraries chronocl_core chronocl_cli $<TARGET_NAME_IF_EXISTS:chronocl_intel>)
file(GLOB targets CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS targets)
  cmake_path(GET source STEM name)
  if(NOT CHRONOCL_SANITIZE MATCHES fuzzer)
    add_library(fuzz_${name} OBJECT ${source})
    target_link_libraries(fuzz_${name} PRIVATE ${libraries})
    continue()
  endif()
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE ${libraries})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzz_tests fuzz_${name})

  # New inputs go into the first folder, so the seeds stay as they are.
  set(corpus ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
  file(MAKE_DIRECTORY ${corpus})
  math(EXPR timeout "${CHRONOCL_FUZZ_SECONDS} + 120")
  # libFuzzer's own status for a crash is 77, which would count as a skip.
  chronocl_test_command(fuzz_${name} LABELS fuzz TIMEOUT ${timeout}
    COMMAND fuzz_${name} -seed=1 -error_exitcode=1 -max_total_time=${CHRONOCL_FUZZ_SECONDS} -print_final_stats=1
      ${corpus} ${CMAKE_CURRENT_SOURCE_DIR}/${name})
endforeach()
