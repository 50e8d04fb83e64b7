if(TARGET chronocl-cc)
  find_package(Python3 3.11 REQUIRED)
  chronocl_test_command(generated_kernels
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run --compiler $<TARGET_FILE:chronocl-cc>
      --count 250 --rotate --verify --least-in-lanes 80 --shrink 20
    ENVIRONMENT PYTHONDONTWRITEBYTECODE=1 TIMEOUT 900)
  chronocl_test_command(generated_kernels.sanitized
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run --seed 1001 --count 50 --rotate --shrink 20
    ENVIRONMENT PYTHONDONTWRITEBYTECODE=1 OCL_ICD_VENDORS=${CHRONOCL_SANITIZED_ICD} TIMEOUT 900)
  chronocl_test_command(generated_kernels.checked
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run --seed 2001 --count 20 --rotate --check --shrink 20
    ENVIRONMENT PYTHONDONTWRITEBYTECODE=1 TIMEOUT 900)
  chronocl_test_command(generated_kernels.planted
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run --seed 3001 --count 20 --rotate --plant all --shrink 20
    ENVIRONMENT PYTHONDONTWRITEBYTECODE=1 TIMEOUT 900)
endif()
