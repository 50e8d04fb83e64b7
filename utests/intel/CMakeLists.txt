if(TARGET chronocl_intel)
  chronocl_test(intel_parts SOURCES parts.c LIBRARIES chronocl_intel LABELS asan)
else()
  set_target_properties(fuzz_zebin PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

get_property(simulator GLOBAL PROPERTY CHRONOCL_SIM_ENVIRONMENT)
if(NOT simulator)
  message(STATUS "No Intel driver, ocloc or software i915: the GPU will not be tested")
  return()
endif()
find_package(Python3 REQUIRED)

# Linked rather than preloaded, so that a sanitizer's runtime can come first.
add_library(on_simulator INTERFACE)
target_link_libraries(on_simulator INTERFACE -Wl,--no-as-needed chronocl_sim)
target_include_directories(on_simulator INTERFACE ../counters)

chronocl_test(intel_faults SOURCES faults.c process.c LIBRARIES on_simulator counting LABELS asan tsan)
chronocl_test(intel_scheduling SOURCES scheduling.c process.c LIBRARIES on_simulator counting)
foreach(name kernels features)
  chronocl_test(intel_${name} SOURCES ${name}.c LIBRARIES on_simulator counting LABELS asan ENVIRONMENT CHRONOCL_DEVICES=intel)
  foreach(device glk icl jsl tgl adln)
    chronocl_test_command(intel_${name}.${device} COMMAND test_intel_${name} "any_*"
      ENVIRONMENT CHRONOCL_DEVICES=intel CHRONOCL_SIM_DEVICE=${device})
    set_tests_properties(intel_${name}.${device} PROPERTIES FAIL_REGULAR_EXPRESSION "software i915:")
  endforeach()
endforeach()

add_executable(vector_add vector_add.c)
target_link_libraries(vector_add PRIVATE chronocl_test_support)
find_file(INTEL_ICD intel.icd PATHS /etc/OpenCL/vendors NO_DEFAULT_PATH)
foreach(group Tool Selftest Witness)
  string(TOLOWER ${group} name)
  chronocl_test_command(intel_${name} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/simulated.py ${group}
    ENVIRONMENT CHRONOCL=$<TARGET_FILE:chronocl_tool> VECTOR_ADD=$<TARGET_FILE:vector_add>
      EXAMPLE=$<TARGET_FILE:example_stages> INTEL_ICD=${INTEL_ICD})
endforeach()
