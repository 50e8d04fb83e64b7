# The probes link only the ICD loader, so bench/compare can run them on any runtime.
find_package(OpenCL REQUIRED)
find_package(OpenMP COMPONENTS C)

add_library(bench_probe STATIC probe.c)
target_link_libraries(bench_probe PUBLIC chronocl_util OpenCL::OpenCL)

foreach(name start compile launch overlap kernels triad)
  add_executable(bench_${name} ${name}.c)
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(bench_${name} PRIVATE bench_probe)
endforeach()

target_compile_options(bench_triad PRIVATE -O3)
if(OpenMP_C_FOUND)
  target_link_libraries(bench_triad PRIVATE OpenMP::OpenMP_C)
endif()
