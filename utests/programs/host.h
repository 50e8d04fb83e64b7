/*
 * Gives each test a copy of the library in a folder of its own, where a script stands in for chronocl-cc.
 * Such a test uses OpenCL only in child processes.
 */
#pragma once

#include "support/support.h"
#include "util/span.h"

#include <limits.h>
#include <sys/types.h>
#include <unistd.h>

#define COMPILER LIBEXEC_DIR "/chronocl-cc"
#define LIBRARY LIB_DIR "/libchronocl.so"
#define REAL_COMPILER "exec '" TEST_BUILD_DIR "/" COMPILER "' \"$@\""

extern char host_folder[PATH_MAX];

int enter_folder(void **state);
int remove_folder(void **state);
#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, remove_folder)

void put_bytes(const char *path, struct span bytes, mode_t mode);
void put_file(const char *path, const char *text);
void put_compiler(const char *commands);
/* Since the last call. */
long compiler_runs(void);

void expect_in_log(cl_program program, const char *cause);

pid_t start_child(void);
void finish_child(pid_t pid);
/* Ends a child, and skips its test. */
_Noreturn void skip_child(const char *reason);

#define IN_CHILD(...)                        \
	do {                                 \
		pid_t child = start_child(); \
		if (!child) {                \
			__VA_ARGS__;         \
			_exit(0);            \
		}                            \
		finish_child(child);         \
	} while (0)
