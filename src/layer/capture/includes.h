/*
 * Makes a source self-contained. It finds the headers that the source includes, gives each a plain name, and
 * changes the #include lines to those names. Lines keep their numbers. It knows nothing of #if, so it takes
 * every header that might be meant and exists.
 */
#pragma once

#include "util/file.h"

#define MAIN_SOURCE_NAME "program.cl"

struct source_file {
	char *name;
	char *origin; /* Its real path, or the name that clCompileProgram() gave it; NULL for the main source.
	               */
	struct blob text;
};

struct source_set {
	struct source_file *files; /* The main source first. */
	size_t count;
	char *unfollowed; /* The first #include of a macro that led to no file, or NULL. */
};

/* One of clCompileProgram()'s. */
struct given_header {
	const char *name;
	struct span text;
};

/* False if there is no memory, or there are too many headers. */
bool gather_sources(struct source_set *set, struct span source, const char *options,
                    const struct given_header *headers, size_t header_count);
