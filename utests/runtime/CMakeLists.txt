add_library(chronocl_runtime_fixtures STATIC fixtures.c)
target_link_libraries(chronocl_runtime_fixtures PUBLIC chronocl_test_support Threads::Threads m)

function(runtime_test name)
  chronocl_test(${name} SOURCES ${name}.c LIBRARIES chronocl_runtime_fixtures ${ARGN})
endfunction()

runtime_test(objects LABELS asan gpu)
runtime_test(buffers LABELS asan gpu)
runtime_test(events LABELS asan tsan gpu)
runtime_test(profiling LABELS asan gpu)
runtime_test(stress LABELS asan tsan gpu)
runtime_test(cpu_engine LABELS asan tsan)
runtime_test(run_slots LABELS asan tsan)
runtime_test(guest)
runtime_test(affinity)
runtime_test(neighbours LABELS gpu)
runtime_test(allocation_failure LABELS asan)
runtime_test(soak)
set_target_properties(test_allocation_failure PROPERTIES ENABLE_EXPORTS ON C_VISIBILITY_PRESET default)

if(NOT CHRONOCL_SANITIZE)
  runtime_test(tsan_host)
  target_compile_options(test_tsan_host PRIVATE -fsanitize=thread)
  target_link_options(test_tsan_host PRIVATE -fsanitize=thread)
  find_program(VALGRIND valgrind)
  if(VALGRIND)
    chronocl_test_command(valgrind COMMAND ${VALGRIND} -q --error-exitcode=1 $<TARGET_FILE:example_stages>)
  endif()
endif()

# What no application can steer: a counter's wrap, the machine's files, and broken batches.
chronocl_test(runtime_parts SOURCES parts.c ${PROJECT_SOURCE_DIR}/src/core/clock.c
  ${PROJECT_SOURCE_DIR}/src/cpu/machine.c LIBRARIES chronocl_batch LABELS asan)
