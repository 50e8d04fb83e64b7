cmake_minimum_required(VERSION 3.25)
project(ChronoCL VERSION 0.1.0 LANGUAGES C)

option(CHRONOCL_WERROR "Treat compiler warnings as errors" OFF)
option(CHRONOCL_TESTS "Build the tests" ON)
option(CHRONOCL_COMPILER "Build chronocl-cc" ON)
set(CHRONOCL_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(chronocl_processors x86_64 aarch64)
set(CHRONOCL_PROCESSOR ${CMAKE_SYSTEM_PROCESSOR})
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR NOT CHRONOCL_PROCESSOR IN_LIST chronocl_processors
   OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(FATAL_ERROR "The kernel compiler writes code for 64-bit Linux on x86-64 and AArch64 alone, and this build is "
                      "for ${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR}, with ${CMAKE_SIZEOF_VOID_P}-byte pointers.")
endif()

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the layout of an installed one, so the parts find each other the same way in both.
set(CHRONOCL_BIN_DIR ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
set(CHRONOCL_LIB_DIR ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
set(CHRONOCL_LIBEXEC_DIR ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBEXECDIR}/chronocl)

include_directories(include src)
add_compile_definitions(_GNU_SOURCE CL_TARGET_OPENCL_VERSION=300 CHRONOCL_VERSION="${PROJECT_VERSION}")
# The intrusive lists view one node through several types.
add_compile_options(-fno-strict-aliasing)
# The same arithmetic on every processor.
add_compile_options(-fsigned-char -ffp-contract=off)
# Neighbouring fields are mostly written one by one. A vector load of them stalls until those stores complete,
# which costs a launch a third of its time.
add_compile_options(-fno-tree-slp-vectorize)
add_compile_options(-Wall -Wextra $<$<BOOL:${CHRONOCL_WERROR}>:-Werror>)
if(CHRONOCL_SANITIZE)
  add_compile_options(-fsanitize=${CHRONOCL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CHRONOCL_SANITIZE})
  add_compile_options(-UNDEBUG)
endif()

# The runtime must know which translators of SPIR-V suit the compiler, even one that another tree builds.
include(cmake/llvm.cmake)

set(parts src/util src/abi src/batch src/trace src/counters src/build src/core src/check src/cpu src/intel
    src/api src/layer src/sim src/cli examples bench)
if(CHRONOCL_COMPILER)
  list(APPEND parts kernels/builtins src/compiler)
endif()
if(CHRONOCL_TESTS)
  enable_testing()
  list(APPEND parts utests)
endif()
foreach(part IN LISTS parts)
  add_subdirectory(${part})
endforeach()
include(cmake/install.cmake)
