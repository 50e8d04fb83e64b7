/* One variant of one kernel, compiled for this processor and loaded. */
#pragma once

#include "abi/variant.h"
#include "core/tool.h"

struct machine_code {
	struct machine_code *next; /* For whoever keeps a list of them. */
	const struct kernel_code *code;
	struct kernel_variant variant;
	void *library;
};

/* explain adds the compiler's decisions to the log. */
cl_int machine_code_load(struct span module, const char *kernel_name, const struct kernel_variant *variant,
                         bool explain, struct machine_code **loaded, struct build_log *log);
void machine_code_unload(struct machine_code *machine_code);

#define CPU_COMPILER ((struct tool){ .name = "chronocl-cc", .home = TOOL_IN_LIBEXEC })
