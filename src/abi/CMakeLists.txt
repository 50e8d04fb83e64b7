# What the runtime and chronocl-cc agree on.
add_library(chronocl_abi STATIC module.c variant.c)
target_link_libraries(chronocl_abi PUBLIC chronocl_util)
