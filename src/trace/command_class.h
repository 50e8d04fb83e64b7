/* What commands are called in a trace. All drivers share the names, so that their runs can be compared. */
#pragma once

#include "trace/record.h"

struct command_class {
	const char *name;
	enum trace_kind kind;
};

/* Takes a cl_command_type. A launch goes by its kernel's name instead. */
struct command_class command_class_of(uint32_t type);
