/* Samplers, as the command line of `run` describes them. */
#pragma once

#include "cli/opencl.h"

/* From modes such as "linear,repeat,normalized", or NULL for the defaults. NULL after a message. */
cl_sampler sampler_create(cl_context context, const char *name, const char *modes);
