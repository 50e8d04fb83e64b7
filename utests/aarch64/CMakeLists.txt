# scripts/test-platform uses the other files here.
if(CHRONOCL_PROCESSOR STREQUAL aarch64)
  chronocl_test_command(aarch64_instructions
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/instructions.sh ${CHRONOCL_LIBEXEC_DIR}/chronocl-cc)
endif()
