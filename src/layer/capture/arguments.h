/* Remembers the arguments of the kernels that have the wanted name, since no query gives them back. */
#pragma once

#include "layer/capture/snapshot.h"

bool is_wanted_kernel(cl_kernel kernel);

/* Adds the arguments to the manifest, and their memory to the snapshot. False after capture_fail(). */
bool save_arguments(cl_kernel kernel, struct snapshot *snapshot, struct byte_writer *manifest);
