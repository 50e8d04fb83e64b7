add_library(builtin_numbers STATIC numbers.c)
target_link_libraries(builtin_numbers PUBLIC chronocl_test_support m)

chronocl_test(builtin_cases SOURCES cases.c)
chronocl_test(builtin_conversions SOURCES conversions.c LIBRARIES builtin_numbers)
chronocl_test(builtin_images SOURCES images.c LIBRARIES m)
chronocl_test(builtin_integers SOURCES integers.c LIBRARIES builtin_numbers)
chronocl_test(builtin_math SOURCES math.c math_reference.c LIBRARIES builtin_numbers)
