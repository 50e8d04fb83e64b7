/* The little that the runtime itself needs to know of SPIR-V. Modules are in the host's byte order. */
#pragma once

#include "util/file.h"
#include "util/opencl.h"

/* Whether the module has a header and divides into instructions. The rest take that for granted. */
bool spirv_is_well_formed(struct span module);

/* That of the language that it was compiled from, such as 102000 for OpenCL C 1.2; or 0. */
uint32_t spirv_source_version(struct span module);

/* Makes value the default of a specialisation constant, with clSetProgramSpecializationConstant's errors. */
cl_int spirv_specialise(struct blob module, uint32_t spec_id, struct span value);
