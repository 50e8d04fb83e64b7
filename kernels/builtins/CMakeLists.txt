# The CPU device's builtin library. Most sources are generic in a type T and are compiled once for each type,
# so a kernel loads only a few small bitcode files. chronocl-cc builds missing vector overloads from scalar ones.
set(flags
  -target spir64 -cl-std=CL3.0 -cl-no-stdinc -include opencl-c-base.h -I${PROJECT_SOURCE_DIR}/src
  -O2 -fno-vectorize -fno-slp-vectorize -ffp-contract=off -fno-builtin -fno-strict-aliasing
  -Wall -Wextra -Wfloat-conversion -Wimplicit-float-conversion -Wno-implicit-int-float-conversion)
if(CHRONOCL_WERROR)
  list(APPEND flags -Werror)
endif()

function(compile_builtins source output)
  set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/${output}.bc)
  add_custom_command(OUTPUT ${bitcode}
    COMMAND ${CHRONOCL_CLANG} ${flags} ${ARGN} -MMD -MF ${bitcode}.d -emit-llvm
            -c ${CMAKE_CURRENT_SOURCE_DIR}/${source}.cl -o ${bitcode}
    DEPENDS ${source}.cl ${CHRONOCL_CLANG}
    DEPFILE ${bitcode}.d
    COMMENT "Building builtins ${output}.bc"
    VERBATIM)
  set_property(GLOBAL APPEND PROPERTY CHRONOCL_BUILTIN_BITCODE ${bitcode})
endfunction()

function(generic_builtins source)
  foreach(type IN LISTS ARGN)
    compile_builtins(${source} ${source}_${type} -DT=${type})
  endforeach()
endfunction()

set(integers char uchar short ushort int uint long ulong)
set(reals half float double)
set(words int uint long ulong float double)

generic_builtins(arc float double)
generic_builtins(async_copy ${integers} ${reals})
generic_builtins(atomic ${words} half)
generic_builtins(bit_field ${integers})
generic_builtins(classify ${reals})
generic_builtins(collective ${words} half)
generic_builtins(common ${reals})
generic_builtins(convert_to_integer ${integers})
generic_builtins(convert_to_real ${reals})
generic_builtins(exact ${reals})
generic_builtins(exp float double)
generic_builtins(geometric ${reals})
generic_builtins(half_storage float double)
generic_builtins(integer ${integers})
generic_builtins(log float double)
generic_builtins(power float double)
generic_builtins(primitives ${reals})
generic_builtins(remainder float double)
generic_builtins(shuffle ${integers} ${reals})
generic_builtins(special float double)
generic_builtins(sub_group ${integers} ${reals})
generic_builtins(trig float double)
generic_builtins(vector ${integers} ${reals})
generic_builtins(native float)
foreach(source clock dot_product half_math image image_block image_sample image_texel vote work_group)
  compile_builtins(${source} ${source})
endforeach()

get_property(bitcode GLOBAL PROPERTY CHRONOCL_BUILTIN_BITCODE)
add_custom_target(builtin_bitcode DEPENDS ${bitcode})
