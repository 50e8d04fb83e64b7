/* What the entry points of the platform and its devices share. */
#pragma once

#include "core/device_info.h"
#include "core/info.h"

/* The two forms of a list: the names with spaces between, and the names with their versions. */
cl_int info_names(struct info out, struct name_list list, bool with_versions);

/* CL_PLATFORM_VERSION or CL_DEVICE_VERSION */
cl_int info_version(struct info out, cl_version version);

static inline cl_int info_name_versions(struct info out, struct name_list list)
{
	return info_bytes(out, list.items, list.count * sizeof *list.items);
}

cl_int device_extension_info(const struct device_info *info, cl_device_info name, struct info out);

/* Completes the loader's table. */
void icd_start(void);
/* From now on the checker is told which call the application is in. */
void icd_name_calls(void);
