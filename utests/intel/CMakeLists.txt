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

chronocl_test(intel_faults SOURCES faults.c LIBRARIES on_simulator counting LABELS asan tsan)
chronocl_test(intel_kernels SOURCES kernels.c LIBRARIES on_simulator counting LABELS asan ENVIRONMENT CHRONOCL_DEVICES=intel)
foreach(device icl tgl)
  chronocl_test_command(intel_kernels.${device} COMMAND test_intel_kernels "any_*"
    ENVIRONMENT CHRONOCL_DEVICES=intel CHRONOCL_SIM_DEVICE=${device})
endforeach()

add_executable(vector_add vector_add.c)
target_link_libraries(vector_add PRIVATE chronocl_test_support)
add_library(hide_ocloc MODULE hide_ocloc.c)
find_file(INTEL_ICD intel.icd PATHS /etc/OpenCL/vendors NO_DEFAULT_PATH)
foreach(group Tool Witness)
  string(TOLOWER ${group} name)
  chronocl_test_command(intel_${name} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/simulated.py ${group}
    ENVIRONMENT CHRONOCL=$<TARGET_FILE:chronocl_tool> VECTOR_ADD=$<TARGET_FILE:vector_add>
      EXAMPLE=$<TARGET_FILE:example_stages> HIDE_OCLOC=$<TARGET_FILE:hide_ocloc> INTEL_ICD=${INTEL_ICD})
endforeach()
