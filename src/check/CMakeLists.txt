# The tool shares the findings with the library.
add_library(chronocl_findings STATIC findings/finding.c findings/kinds.c findings/suppressions.c)
target_link_libraries(chronocl_findings PUBLIC chronocl_util)

file(GLOB sources CONFIGURE_DEPENDS *.c host/*.c kernel/*.c)
add_library(chronocl_check STATIC ${sources})
target_link_libraries(chronocl_check PUBLIC chronocl_core chronocl_findings)
