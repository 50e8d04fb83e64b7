if(POLICY CMP0174)
  cmake_policy(SET CMP0174 NEW) # A test may give no TIMEOUT.
endif()

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(OPENCL REQUIRED IMPORTED_TARGET OpenCL)

# Runs COMMAND as the test NAME, on this tree's ICD, with a kernel cache of its own and the IR verified after
# each step of the compiler.
#
#   chronocl_test_command(NAME COMMAND ... [LABELS ...] [ENVIRONMENT VAR=VALUE ...] [TIMEOUT seconds])
#
# Exit status 77 skips the test. Three labels ask for it to be repeated:
#   asan  by scripts/test, under AddressSanitizer and UndefinedBehaviorSanitizer
#   tsan  by scripts/test, under ThreadSanitizer
#   gpu   as NAME.gpu, with the global property CHRONOCL_SIM_ENVIRONMENT, which selects the software i915
function(chronocl_test_command name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" TIMEOUT "COMMAND;LABELS;ENVIRONMENT")
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 300)
  endif()
  set(environment OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/chronocl.icd
      CHRONOCL_CACHE_DIR=${PROJECT_BINARY_DIR}/utests/cache/${name} CHRONOCL_CPU_VERIFY=1 ${arg_ENVIRONMENT})
  if(CHRONOCL_SANITIZE MATCHES address)
    # GCC 12's LeakSanitizer can misread the thread-local storage of a loaded library, and then crashes.
    list(PREPEND environment ASAN_OPTIONS=intercept_tls_get_addr=0
      "LSAN_OPTIONS=print_suppressions=0:suppressions='${PROJECT_SOURCE_DIR}/utests/support/not-leaks.txt'")
  endif()
  set(labels ${arg_LABELS})
  list(REMOVE_ITEM labels gpu)
  add_test(NAME ${name} COMMAND ${arg_COMMAND})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${environment}" LABELS "${labels}" TIMEOUT ${arg_TIMEOUT} SKIP_RETURN_CODE 77)

  get_property(simulator GLOBAL PROPERTY CHRONOCL_SIM_ENVIRONMENT)
  if(gpu IN_LIST arg_LABELS AND simulator)
    chronocl_test_command(${name}.gpu COMMAND ${arg_COMMAND} LABELS simulated
      ENVIRONMENT ${simulator} ${arg_ENVIRONMENT} TIMEOUT ${arg_TIMEOUT})
  endif()
endfunction()

# Builds the cmocka program test_NAME and runs it as the test NAME.
#
#   chronocl_test(NAME SOURCES ... [LIBRARIES ...] [DEPENDS target ...] [chronocl_test_command's options])
#
# The program sees its own source folder as TEST_SOURCE_DIR, and the build tree as TEST_BUILD_DIR.
function(chronocl_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" TIMEOUT "SOURCES;LIBRARIES;DEPENDS;LABELS;ENVIRONMENT")
  set(program test_${name})
  add_executable(${program} ${arg_SOURCES})
  target_link_libraries(${program} PRIVATE chronocl_test_support ${arg_LIBRARIES})
  target_compile_definitions(${program} PRIVATE
    TEST_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}" TEST_BUILD_DIR="${PROJECT_BINARY_DIR}")
  foreach(target IN ITEMS chronocl chronocl-cc ${arg_DEPENDS})
    if(TARGET ${target} OR target IN_LIST arg_DEPENDS)
      add_dependencies(${program} ${target})
    endif()
  endforeach()
  foreach(label IN LISTS arg_LABELS)
    if(TARGET ${label}_tests)
      add_dependencies(${label}_tests ${program})
    endif()
  endforeach()
  chronocl_test_command(${name} COMMAND ${program} LABELS ${arg_LABELS} ENVIRONMENT ${arg_ENVIRONMENT}
    TIMEOUT "${arg_TIMEOUT}")
endfunction()

# A sanitizer's tree builds only the programs that carry its label.
add_custom_target(asan_tests)
add_custom_target(tsan_tests)
add_custom_target(fuzz_tests)

# A second installation, whose library is the plain one and whose compiler runs under ASan and UBSan.
if(TARGET chronocl-cc)
  enable_language(CXX)
  set(prefix ${CMAKE_CURRENT_BINARY_DIR}/sanitized)
  set(CHRONOCL_SANITIZED_ICD ${prefix}/chronocl.icd)
  set(library ${prefix}/${CMAKE_INSTALL_LIBDIR}/libchronocl.so)
  chronocl_add_compiler(sanitized-cc ${prefix}/${CMAKE_INSTALL_LIBEXECDIR}/chronocl)
  set(flags -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(sanitized-cc PRIVATE ${flags} -O1 -g1)
  target_link_options(sanitized-cc PRIVATE ${flags})
  set_target_properties(sanitized-cc PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  file(CONFIGURE OUTPUT ${CHRONOCL_SANITIZED_ICD} CONTENT "${library}\n")
  add_custom_command(OUTPUT ${library} COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:chronocl> ${library} DEPENDS chronocl)
  add_custom_target(sanitized_library ALL DEPENDS ${library})
endif()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()
