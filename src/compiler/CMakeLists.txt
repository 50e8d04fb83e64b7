enable_language(CXX)
option(CHRONOCL_SHARED_LLVM "Link chronocl-cc to shared LLVM and clang: far smaller, but slower to start" OFF)
set(CHRONOCL_CROSS_PROCESSOR "" CACHE STRING "For tests under an emulator: the processor that chronocl-cc writes code for")
set(CHRONOCL_CROSS_LIBRARIES "" CACHE STRING "The folders of that processor's C library and SLEEF, as in PATH")

set(kernel_processor ${CHRONOCL_PROCESSOR})
if(CHRONOCL_CROSS_PROCESSOR)
  set(kernel_processor ${CHRONOCL_CROSS_PROCESSOR})
  set_source_files_properties(targets/shared_object.c PROPERTIES
    COMPILE_DEFINITIONS CROSS_LIBRARY_FOLDERS="${CHRONOCL_CROSS_LIBRARIES}")
endif()
set(back_end_x86_64 X86)
set(back_end_aarch64 AArch64)
set(back_end ${back_end_${kernel_processor}})
set(idle_targets ${chronocl_processors})
list(REMOVE_ITEM idle_targets ${kernel_processor})
list(TRANSFORM idle_targets REPLACE ".+" ${CMAKE_CURRENT_SOURCE_DIR}/targets/\\0.c)

# A process compiles one thing, in LLVM's global context. Release 22 has all of its functions, but marks them.
if(llvm_release GREATER_EQUAL 22)
  set(llvm_options $<$<COMPILE_LANGUAGE:C,CXX>:-Wno-deprecated-declarations>)
endif()

find_path(SPIRV_HEADERS spirv/unified1/spirv.h REQUIRED)

add_executable(make_index builtins/make_index.c builtins/signature.c ir/ir.c support.c)
target_compile_options(make_index PRIVATE ${llvm_options})
ask_llvm_config(shared_llvm --link-shared --libs)
target_include_directories(make_index SYSTEM PRIVATE ${llvm_include})
target_link_directories(make_index PRIVATE ${llvm_lib})
target_link_libraries(make_index PRIVATE ${shared_llvm})
get_property(bitcode GLOBAL PROPERTY CHRONOCL_BUILTIN_BITCODE)
add_custom_command(
  OUTPUT library_index.c
  COMMAND make_index library_index.c ${bitcode}
  DEPENDS make_index builtin_bitcode ${bitcode}
  COMMENT "Indexing the builtin library")
# The index embeds the files, so it can change while its text does not.
set_source_files_properties(library_index.c PROPERTIES OBJECT_DEPENDS "${bitcode}")

# What is generated or is C++, and the libraries. LLVM's headers change under ASan, so none of this is sanitized.
add_library(chronocl_toolchain OBJECT toolchain.cpp ir/extras.cpp ir/debug_variables.cpp lines/object_file.cpp
            library_index.c)
set_target_properties(chronocl_toolchain PROPERTIES CXX_STANDARD 17 POSITION_INDEPENDENT_CODE OFF)
target_compile_options(chronocl_toolchain PRIVATE -g0 -O1 -fno-sanitize=all PUBLIC ${llvm_options})
target_compile_definitions(chronocl_toolchain INTERFACE OPENCL_BASE_HEADER="${clang_headers}/opencl-c-base.h")
set(declarations ${PROJECT_SOURCE_DIR}/kernels/builtins/declarations.h)
target_compile_definitions(chronocl_toolchain INTERFACE BUILTIN_DECLARATIONS="${declarations}")
target_include_directories(chronocl_toolchain SYSTEM PUBLIC ${llvm_include} ${SPIRV_HEADERS})
target_link_directories(chronocl_toolchain INTERFACE ${llvm_lib})
target_link_libraries(chronocl_toolchain INTERFACE chronocl_abi lldELF lldCommon)
target_link_options(chronocl_toolchain INTERFACE -B${llvm_bin} -fuse-ld=lld -Wl,--gc-sections,--as-needed)

# Linked into nothing, but compiled and linted on every machine.
add_library(chronocl_idle_targets OBJECT ${idle_targets})
target_compile_options(chronocl_idle_targets PRIVATE ${llvm_options})
target_include_directories(chronocl_idle_targets SYSTEM PRIVATE ${llvm_include})

function(chronocl_add_compiler target directory)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/*.c)
  list(FILTER sources EXCLUDE REGEX make_index)
  get_target_property(idle_targets chronocl_idle_targets SOURCES)
  list(REMOVE_ITEM sources ${idle_targets})
  set_source_files_properties(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/frontend/source.c PROPERTIES
    OBJECT_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/builtins/declarations.h)
  add_executable(${target} ${sources})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME chronocl-cc RUNTIME_OUTPUT_DIRECTORY ${directory} POSITION_INDEPENDENT_CODE OFF LINKER_LANGUAGE CXX)
  target_link_libraries(${target} PRIVATE chronocl_toolchain)
endfunction()
chronocl_add_compiler(chronocl-cc ${CHRONOCL_LIBEXEC_DIR})

if(CHRONOCL_SHARED_LLVM)
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" library_version ${llvm_version})
  target_link_libraries(chronocl_toolchain INTERFACE :libclang-cpp.so.${library_version} ${shared_llvm} z zstd)
  return()
endif()

# Start-up is much of a small build's time: a static executable at a fixed address needs no relocation, and
# empty initialisers for the other back ends, which lld calls, keep those out of it.
ask_llvm_config(other_targets --targets-built)
list(REMOVE_ITEM other_targets ${back_end})
# Debian's clang asks for the Polly plug-in, which is not used.
set(stubs [[
struct plugin { unsigned interface; const char *name, *version; void (*add_passes)(void *); };
static void add_no_passes(void *builder) { (void)builder; }
struct plugin polly(void) __asm__("_Z18getPollyPluginInfov");
struct plugin polly(void) { return (struct plugin){ 1, "", "", add_no_passes }; }
]])
foreach(target IN LISTS other_targets)
  foreach(part TargetInfo Target TargetMC AsmPrinter AsmParser)
    string(APPEND stubs "void LLVMInitialize${target}${part}(void) {}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT other_targets.c CONTENT "${stubs}")
target_sources(chronocl_toolchain PRIVATE other_targets.c)

set(components ${back_end} passes lto option coverage irreader frontenddriver frontendhlsl frontendopenmp
    windowsdriver)
if(llvm_release GREATER_EQUAL 22)
  list(APPEND components dtlto)
endif()
ask_llvm_config(llvm_libraries --link-static --libs ${components})
list(FILTER llvm_libraries EXCLUDE REGEX Polly)
set(clang_libraries CodeGen Frontend Driver Parse Serialization Sema APINotes Analysis ASTMatchers Edit AST Lex
    Support Basic)
if(llvm_release GREATER_EQUAL 22)
  list(APPEND clang_libraries Options AnalysisLifetimeSafety)
endif()
list(TRANSFORM clang_libraries PREPEND clang)
target_link_libraries(chronocl_toolchain INTERFACE ${clang_libraries} ${llvm_libraries} libz.a libzstd.a)
target_link_options(chronocl_toolchain INTERFACE -no-pie)
# An LLVM that brings a C++ library of its own, as conda's does, may need more than the compiler's has.
if(NOT EXISTS ${llvm_lib}/libstdc++.so)
  target_link_options(chronocl_toolchain INTERFACE -static-libstdc++ -static-libgcc)
endif()
