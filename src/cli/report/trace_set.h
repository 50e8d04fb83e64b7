/* Several traces, read onto one timeline. */
#pragma once

#include "cli/report/reader.h"

struct trace_source {
	const char *path;
	uint64_t bytes;
	uint64_t records; /* At the first reading. Later ones stop there, as the file may be growing. */
	bool cut_off;
};

struct trace_set {
	struct trace_source *sources;
	size_t count;
	int64_t origin_unix_ns; /* The earliest of all. */
};

/* These say what is wrong, and return false. A set needs closing even if it did not open. */
bool trace_set_open(struct trace_set *set, char *const *paths, size_t count);
/* Starts count from the set's origin. Processes and flows are renumbered where they would clash. */
bool trace_set_read(struct trace_set *set, trace_visitor *visit, void *context);
void trace_set_close(struct trace_set *set);

bool is_same_file(const char *path, const char *other_path);
