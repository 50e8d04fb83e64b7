find_package(OpenCL REQUIRED)

file(GLOB examples CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(example_${name} PRIVATE OpenCL::OpenCL)
endforeach()
