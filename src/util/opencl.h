/* The Khronos headers, as an implementation needs them: it defines the deprecated entry points too. */
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

#include <CL/cl.h>

/* The extensions' prototypes may be of other revisions than ours. */
#define CL_NO_PROTOTYPES
#define CL_ENABLE_BETA_EXTENSIONS
#include <CL/cl_icd.h>
