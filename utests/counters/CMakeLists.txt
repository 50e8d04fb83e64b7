add_library(counting OBJECT counting.c)
target_link_libraries(counting PUBLIC chronocl_test_support)

chronocl_test(counters_directory SOURCES directory.c LIBRARIES counting chronocl_counters LABELS asan)
chronocl_test(counters_exact SOURCES exact.c LIBRARIES counting)
chronocl_test(counters_costs SOURCES costs.c LIBRARIES counting)
chronocl_test(counters_perf SOURCES perf.c LIBRARIES counting LABELS asan tsan)
chronocl_test(counters_energy SOURCES energy.c LIBRARIES counting chronocl_counters LABELS asan)
chronocl_test(sub_devices SOURCES sub_devices.c LIBRARIES counting LABELS asan tsan)

# The program's own syscall(), read() and close() stand in for the C library's.
chronocl_test(counters_slots SOURCES slots.c LIBRARIES counting)
set_target_properties(test_counters_slots PROPERTIES ENABLE_EXPORTS ON)
chronocl_test_command(counters_hybrid COMMAND test_counters_slots ENVIRONMENT PRETEND_HYBRID=1)
chronocl_test(counters_rdpmc SOURCES rdpmc.c LIBRARIES counting)
set_target_properties(test_counters_rdpmc PROPERTIES ENABLE_EXPORTS ON)

foreach(example stages counters)
  chronocl_test_command(example_${example} COMMAND example_${example})
endforeach()
set_tests_properties(example_counters PROPERTIES PASS_REGULAR_EXPRESSION "flops +2097152 count")
