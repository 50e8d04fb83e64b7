/* Turns the names of perf events into what perf_event_open() takes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct perf_code {
	uint32_t type;
	bool skips_user_space, includes_kernel;
	uint64_t config, config1, config2;
};

enum { PERF_NAME_MAX_BYTES = 256 };

/*
 * Takes a raw number, such as "r01c2" or "0x1c2", or any name that libpfm4 knows. That library is loaded by
 * the first name that needs it, and is not thread-safe. The description lasts as long as the process.
 */
bool perf_code_from_name(const char *name, struct perf_code *code, const char **description);
