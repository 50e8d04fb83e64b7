file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(chronocl SHARED ${sources})
target_link_libraries(chronocl PRIVATE chronocl_cpu $<TARGET_NAME_IF_EXISTS:chronocl_intel>)
# nodelete: threads and callbacks may still be in the library's code after dlclose.
target_link_options(chronocl PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-Bsymbolic LINKER:-z,nodelete
  LINKER:--as-needed)
if(NOT CHRONOCL_SANITIZE)
  target_link_options(chronocl PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(chronocl PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CHRONOCL_LIB_DIR} LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/chronocl.icd CONTENT "$<TARGET_FILE:chronocl>\n")
