/* What the library tells the chronocl tool beyond the OpenCL API. This may change with any release. */
#pragma once

/* A clGetPlatformInfo query: a line "DRIVER: reason; advice" for each device that is missing. */
#define PLATFORM_MISSING_DEVICES 0x7c4a0001
