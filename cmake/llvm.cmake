# Finds LLVM, clang and lld as one set. All of it comes from the folders that one llvm-config names, so nothing
# else on the PATH can mix in. LLVM_DIR chooses the set: its prefix, or its lib/cmake/llvm.
set(LLVM_DIR "" CACHE PATH "The LLVM to build with; if empty, the oldest supported one that is installed")
set(llvm_releases 19 20 21 22)

if(LLVM_DIR)
  find_program(llvm_config llvm-config PATHS ${LLVM_DIR}/bin ${LLVM_DIR}/../../../bin NO_DEFAULT_PATH NO_CACHE)
else()
  # Debian's come first: a conda environment may have llvm-config-N without the rest.
  list(TRANSFORM llvm_releases REPLACE ".+" /usr/lib/llvm-\\0/bin OUTPUT_VARIABLE debian_folders)
  foreach(folder IN LISTS debian_folders)
    if(NOT llvm_config AND EXISTS ${folder}/../include/clang)
      find_program(llvm_config llvm-config PATHS ${folder} NO_DEFAULT_PATH NO_CACHE)
    endif()
  endforeach()
  list(TRANSFORM llvm_releases PREPEND llvm-config- OUTPUT_VARIABLE names)
  find_program(llvm_config NAMES llvm-config ${names} NO_CACHE)
endif()
list(JOIN llvm_releases ", " supported)
if(NOT llvm_config)
  message(FATAL_ERROR "There is no llvm-config (LLVM_DIR is '${LLVM_DIR}'). Install one of LLVM ${supported}, "
                      "and set LLVM_DIR to its prefix.")
endif()

function(ask_llvm_config variable)
  execute_process(COMMAND ${llvm_config} ${ARGN} OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer)
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()

ask_llvm_config(llvm_version --version)
string(REGEX MATCH "^[0-9]+" llvm_release ${llvm_version})
if(NOT llvm_release IN_LIST llvm_releases)
  message(FATAL_ERROR "${llvm_config} is of LLVM ${llvm_version}, and the kernel compiler needs one of ${supported}. "
                      "Set LLVM_DIR to the prefix of such a one.")
endif()
ask_llvm_config(llvm_bin --bindir)
ask_llvm_config(llvm_lib --libdir)
ask_llvm_config(llvm_include --includedir)

set(CHRONOCL_CLANG ${llvm_bin}/clang)
set(clang_headers ${llvm_lib}/clang/${llvm_release}/include)
foreach(part ${llvm_include}/llvm-c/Core.h ${CHRONOCL_CLANG} ${clang_headers}/opencl-c-base.h
        ${llvm_include}/clang/Basic/Version.h ${llvm_bin}/ld.lld ${llvm_include}/lld/Common/Driver.h)
  if(NOT EXISTS ${part})
    message(FATAL_ERROR "LLVM ${llvm_version} lacks ${part}. It needs its own clang and lld, with their headers "
                        "and libraries; docs/install.md names the packages.")
  endif()
endforeach()
foreach(program ${CHRONOCL_CLANG} ${llvm_bin}/ld.lld)
  execute_process(COMMAND ${program} --version OUTPUT_VARIABLE answer COMMAND_ERROR_IS_FATAL ANY)
  if(NOT answer MATCHES " ${llvm_release}\\.[0-9]")
    message(FATAL_ERROR "${program} is of another release than LLVM ${llvm_version}: ${answer}")
  endif()
endforeach()
message(STATUS "Building with LLVM ${llvm_version} from ${llvm_bin}")
