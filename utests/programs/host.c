#include "host.h"

#include "util/file.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { EXIT_SKIP = 77 };

char host_folder[PATH_MAX];

void put_bytes(const char *path, struct span bytes, mode_t mode)
{
	char parent[PATH_MAX];
	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
		mkdir(parent, 0700);
	}
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, mode);
	assert_true(fd >= 0 && file_write(fd, bytes));
	close(fd);
}

void put_file(const char *path, const char *text)
{
	put_bytes(path, span_of_text(text), 0600);
}

void put_compiler(const char *commands)
{
	char script[3 * PATH_MAX];
	snprintf(script, sizeof script, "#!/bin/sh\necho >>'%s/runs'\n%s\n", host_folder, commands);
	put_bytes(COMPILER, span_of_text(script), 0700);
}

long compiler_runs(void)
{
	struct stat status;
	long runs = stat("runs", &status) ? 0 : status.st_size;
	unlink("runs");
	return runs;
}

int enter_folder(void **state)
{
	(void)state;
	strcpy(host_folder, TEST_BUILD_DIR "/utests/host.XXXXXX");
	struct blob library;
	assert_true(mkdtemp(host_folder) && !chdir(host_folder) &&
	            file_read_path(TEST_BUILD_DIR "/" LIBRARY, &library));
	put_bytes(LIBRARY, blob_span(library), 0700);
	free(library.data);
	put_compiler(REAL_COMPILER);
	setenv("OCL_ICD_VENDORS", "./" LIBRARY, 1);
	setenv("CHRONOCL_CACHE_DIR", "cache", 1);
	return 0;
}

static int remove_path(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status, (void)kind, (void)place;
	return remove(path);
}

int remove_folder(void **state)
{
	(void)state;
	return chdir("/") || nftw(host_folder, remove_path, 8, FTW_DEPTH | FTW_PHYS);
}

pid_t start_child(void)
{
	fflush(NULL);
	pid_t pid = fork();
	assert_true(pid >= 0);
	if (!pid)
		setenv("CMOCKA_TEST_ABORT", "1", 1);
	return pid;
}

void finish_child(pid_t pid)
{
	int status;
	assert_int_equal(waitpid(pid, &status, 0), pid);
	if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SKIP)
		skip();
	assert_int_equal(status, 0);
}

void skip_child(const char *reason)
{
	print_message("%s\n", reason);
	_exit(EXIT_SKIP);
}

void expect_in_log(cl_program program, const char *cause)
{
	char log[4096];
	assert_cl(clGetProgramBuildInfo(program, test_device(), CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
	if (!strstr(log, cause))
		fail_msg("the log does not say '%s': %s", cause, log);
}
