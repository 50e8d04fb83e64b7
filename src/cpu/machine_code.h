/* One variant of one kernel, compiled for this processor and loaded. */
#pragma once

#include "abi/variant.h"
#include "build/tool.h"
#include "trace/record.h"

#define CPU_COMPILER ((struct tool){ .name = "chronocl-cc", .home = TOOL_IN_LIBEXEC })

/* A shared object, and the compiler run that makes it. Its owner frees bytes.data. */
struct machine_object {
	struct tool tool;
	struct blob bytes;
	char name[TRACE_MAX_TEXT + 1]; /* The kernel's title, cut as a trace cuts it. */
};

struct machine_code {
	const struct kernel_code *code;
	void *library;
	struct machine_code *next; /* Once it is unloaded. */
};

/* An environment variable that is set, to anything but nothing or 0. */
bool is_switched_on(const char *variable);

/* Fills in the object, and returns what tool_recall() does for it. */
cl_int machine_object_recall(struct machine_object *object, struct span module,
                             const struct kernel_info *kernel, const struct kernel_variant *variant,
                             struct build_log *log);

/* Takes the dynamic loader's lock. */
cl_int machine_code_load(const struct machine_object *object, struct machine_code **loaded,
                         struct build_log *log);
void machine_code_unload(struct machine_code *machine_code);
