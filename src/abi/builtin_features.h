/* The extensions that only add functions to the builtin library, and the features of OpenCL C that go with
 * them. */
#pragma once

#define CPU_BUILTIN_EXTENSIONS(X)
#define CPU_BUILTIN_FEATURES(X)
