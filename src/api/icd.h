/* What the entry points of the platform and its devices share. */
#pragma once

#include "core/device_info.h"
#include "core/info.h"

/* For the few functions that the loader looks up by name. exports.map lists them too. */

/* The two forms of a list: the names with spaces between, and the names with their versions. */
cl_int info_names(struct info out, struct name_list list, bool with_versions);

static inline cl_int info_name_versions(struct info out, struct name_list list)
{
	return info_bytes(out, list.items, list.count * sizeof *list.items);
}

/* From now on the checker is told which call the application is in. */
void icd_name_calls(void);
