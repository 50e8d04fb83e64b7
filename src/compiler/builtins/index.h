/* The builtin library's bitcode files and their contents, as make_index generates them. */
#pragma once

#include <stddef.h>

struct library_file {
	const char *start, *end;
};

struct library_function {
	const char *signature; /* The table is sorted by this. */
	const char *symbol;
	unsigned file;
	const char *calls; /* The symbols that it reaches and its file does not define, each after a space. */
};

extern const struct library_file library_files[];
extern const struct library_function library_functions[];
extern const size_t library_file_count, library_function_count;
