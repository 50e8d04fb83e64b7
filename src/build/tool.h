/* Runs a compiler as a process, on files in memory, unless the cache has its result. */
#pragma once

#include "util/bytes.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/opencl.h"
#include "util/process.h"

#include <limits.h>

/* Starts zeroed. The caller frees text.data, which has no terminator. */
struct build_log {
	struct byte_writer text;
	bool ran_tool; /* As opposed to finding everything in the cache. */
};

/* For the command line. What the tool prints, on either stream, is its log. */
#define TOOL_OUTPUT "/dev/fd/3"
#define TOOL_DEPENDENCIES "/dev/fd/4" /* Records as abi/compiler.h describes them. */

/* Starts zeroed but for name and home. A failed allocation is reported by tool_run(). */
struct tool {
	const char *name;
	enum { TOOL_IN_LIBEXEC, TOOL_ON_PATH } home;
	struct digest key; /* Add whatever besides the tool, arguments and inputs decides the result. */
	bool uncached;
	bool in_cache;                /* After tool_run(): the entry for key holds the output. */
	struct byte_writer arguments; /* Strings, end to end. */
	struct byte_writer inputs;    /* An array of struct span. */

	/* What tool_recall() leaves for tool_execute(). */
	char path[PATH_MAX];
	struct environment environment;
	uint64_t max_seconds, max_resident_bytes;
};

void tool_add_argument(struct tool *tool, const char *argument);
/* The list ends with NULL. */
void tool_add_arguments(struct tool *tool, const char *const *arguments);
/* Adds the name of a file with these contents, which must last until tool_run(). */
void tool_add_input(struct tool *tool, struct span contents);

/*
 * Frees the arguments and inputs. Appends to the log what the tool printed and, unless it succeeded or gave
 * its own reasons with status 1, what became of it. Any failure but CL_OUT_OF_HOST_MEMORY is
 * CL_BUILD_PROGRAM_FAILURE.
 */
cl_int tool_run(struct tool *tool, struct blob *output, struct build_log *log);

/*
 * tool_run() in two halves. The first is quick, and alone reads the host's environment, which may change once
 * the host's call returns. If it gives TOOL_MUST_RUN, the second must follow, on any thread, or else
 * tool_abandon().
 */
enum { TOOL_MUST_RUN = 1 };
cl_int tool_recall(struct tool *tool, struct blob *output, struct build_log *log);
cl_int tool_execute(struct tool *tool, struct blob *output, struct build_log *log);
void tool_abandon(struct tool *tool);

bool tool_is_installed(const struct tool *tool);

/* Appends one line to a build log. */
void log_error(struct build_log *log, const char *format, ...) __attribute__((format(printf, 2, 3)));
