add_library(stand_in MODULE stand_in.c)
target_compile_definitions(stand_in PRIVATE REAL_DRIVER="$<TARGET_FILE:chronocl>")
target_link_libraries(stand_in PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(stand_in chronocl)

foreach(name commands launches)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE PkgConfig::OPENCL)
  # Beside the tool's own test programs, which are on the tests' path.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/../tool)
endforeach()

set(programs chronocl_tool workload commands launches stand_in)
set(environment STAND_IN=$<TARGET_FILE:stand_in> LAYER=$<TARGET_FILE:chronocl_layer>)
# The other drivers leak, and a sanitizer's runtime has to be loaded before anything that is preloaded.
find_file(POCL_ICD pocl.icd PATHS /etc/OpenCL/vendors NO_DEFAULT_PATH)
find_file(INTEL_ICD intel.icd PATHS /etc/OpenCL/vendors NO_DEFAULT_PATH)
get_property(simulator GLOBAL PROPERTY CHRONOCL_SIM_ENVIRONMENT)
if(POCL_ICD AND NOT CHRONOCL_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND environment POCL=${POCL_ICD} POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/utests/cache/pocl)
endif()
if(INTEL_ICD AND simulator AND NOT CHRONOCL_SANITIZE)
  list(APPEND environment INTEL_GPU=${INTEL_ICD})
endif()

foreach(name recording replay)
  chronocl_test(layer_${name} SOURCES ${name}.c LIBRARIES tool_test_shell DEPENDS ${programs} LABELS asan
    ENVIRONMENT ${environment})
endforeach()
chronocl_test(layer_parts SOURCES parts.c LIBRARIES chronocl_layer_parts LABELS asan)

chronocl_test_command(layer_threads COMMAND test_layer_recording *threads* LABELS tsan ENVIRONMENT ${environment})
add_dependencies(tsan_tests test_layer_recording)
