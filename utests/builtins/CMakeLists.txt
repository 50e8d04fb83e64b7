add_library(builtin_numbers STATIC numbers.c)
target_link_libraries(builtin_numbers PUBLIC chronocl_test_support m)

chronocl_test(builtin_cases SOURCES cases.c)
chronocl_test(builtin_conversions SOURCES conversions.c LIBRARIES builtin_numbers)
chronocl_test(builtin_images SOURCES images.c LIBRARIES m LABELS gpu
  ENVIRONMENT CHRONOCL_SIM_DEVICE=tgl)
chronocl_test(builtin_integers SOURCES integers.c LIBRARIES builtin_numbers)
chronocl_test(builtin_math SOURCES math.c math_reference.c LIBRARIES builtin_numbers)

find_package(Python3 REQUIRED)
add_custom_command(OUTPUT every_builtin.cl
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/call_every_builtin.py
          ${clang_headers}/opencl-c.h every_builtin.cl
  DEPENDS call_every_builtin.py)
chronocl_test(builtin_coverage SOURCES coverage.c every_builtin.cl)
