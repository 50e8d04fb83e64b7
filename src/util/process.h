/*
 * Runs a program to its end without the host process noticing: no SIGCHLD, no child that wait() could
 * see, no copy of its address space, and nothing left behind if the host dies first.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Those of the host's variables that locate programs and libraries, and our own. Ends with NULL. */
struct environment {
	const char *variables[64 + 1];
};

struct environment environment_choose(void);

struct process {
	const char *path;
	const char *const *argv; /* Ends with NULL. */
	/* The child's descriptor N is files[N], or /dev/null for -1. It inherits no others. */
	const int *files;
	unsigned file_count;
	const char *directory;                 /* Or NULL for the host's. */
	const struct environment *environment; /* Or NULL to choose it at the start. */
	uint64_t max_seconds;
	uint64_t max_resident_bytes;
};

enum process_end {
	PROCESS_NOT_STARTED, /* code is an errno value. */
	PROCESS_EXITED,      /* code is the exit status. */
	PROCESS_SIGNALLED,   /* code is the signal. */
	PROCESS_OVER_TIME,
	PROCESS_OVER_MEMORY,
};

struct process_result {
	enum process_end end;
	int code;
};

struct process_result process_run(const struct process *process);

bool running_on_valgrind(void);
