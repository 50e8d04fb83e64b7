/* Builds in awkward hosts, with awkward caches and compilers. */
#include "host.h"

#include "util/file.h"
#include "util/process.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <locale.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define ENTRIES "cache/*/????????????????????????????????"

static const char value_source[] = "#ifndef VALUE\n#include \"value.h\"\n#endif\n"
				   "kernel void get(global int *out) { *out = VALUE; }";

static cl_int value_from(cl_kernel kernel)
{
	cl_int value = 0;
	cl_mem out = make_buffer(sizeof value, NULL);
	set_arg(kernel, 0, out);
	run_kernel(kernel, 1, 1);
	read_buffer(out, sizeof value, &value);
	assert_cl(clReleaseMemObject(out));
	return value;
}

/* The kernel is kept, so that its code stays loaded beside that of later ones. */
static void expect_result(const char *options, cl_int expected)
{
	assert_int_equal(value_from(build_kernel(value_source, "get", options)), expected);
}

static void expect_work(void)
{
	expect_result("-DVALUE=1", 1);
	expect_result("-DVALUE=2", 2);
}

static void expect_failure(const char *cause)
{
	cl_program program =
		clCreateProgramWithSource(test_context(), 1, (const char *[]){ value_source }, NULL, NULL);
	assert_cl_status(clBuildProgram(program, 0, NULL, "-DVALUE=1", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
	expect_in_log(program, cause);
}

TEST(a_warm_start_runs_no_compiler)
{
	IN_CHILD(expect_work());
	assert_int_equal(compiler_runs(), 4);
	IN_CHILD(expect_work());
	assert_int_equal(compiler_runs(), 0);
	put_compiler("# Another release.\n" REAL_COMPILER);
	IN_CHILD(expect_work());
	assert_int_equal(compiler_runs(), 4);
}

TEST(machine_code_is_kept_apart_by_target_and_width)
{
	IN_CHILD(expect_result("-DVALUE=1", 1));
	compiler_runs();
	IN_CHILD(setenv("CHRONOCL_CPU_WIDTH", "8", 1), expect_result("-DVALUE=1", 1));
	assert_int_equal(compiler_runs(), 1);
	IN_CHILD(setenv("CHRONOCL_CPU_TARGET", BASELINE_TARGET, 1), expect_result("-DVALUE=1", 1));
#ifdef __x86_64__
	assert_int_equal(compiler_runs(), 1);
#else
	/* On an old processor that is the default. */
	assert_int_equal(compiler_runs(), !!(getauxval(AT_HWCAP) & HWCAP_ASIMDDP));
#endif
}

TEST(included_files_are_part_of_the_key)
{
	const char *options = "-I first -I \"second one\"";
	put_file("second one/value.h", "#define VALUE 1\n");
	IN_CHILD(expect_result(options, 1));
	compiler_runs();
	IN_CHILD(expect_result(options, 1));
	assert_int_equal(compiler_runs(), 0);
	put_file("second one/value.h", "#define VALUE 2\n");
	IN_CHILD(expect_result(options, 2));
	put_file("first/value.h", "#define VALUE 3\n");
	IN_CHILD(expect_result(options, 3));
	put_file("elsewhere/first/value.h", "#define VALUE 4\n");
	IN_CHILD(expect_result(options, 3), assert_false(chdir("elsewhere")), expect_result(options, 4));
}

TEST(a_source_that_reads_the_clock_is_not_cached)
{
	for (int round = 0; round < 2; round++) {
		IN_CHILD(build_program("constant char when[] = __TIME__;", NULL));
		assert_int_equal(compiler_runs(), 1);
	}
}

static void for_each_entry(void (*visit)(const char *path))
{
	glob_t entries;
	assert_false(glob(ENTRIES, 0, NULL, &entries));
	for (size_t i = 0; i < entries.gl_pathc; i++)
		visit(entries.gl_pathv[i]);
	globfree(&entries);
}

static void flip_a_bit(const char *path)
{
	struct blob bytes;
	assert_true(file_read_path(path, &bytes));
	((char *)bytes.data)[bytes.size / 2] ^= 1;
	put_bytes(path, blob_span(bytes), 0600);
	free(bytes.data);
}

static void cut_short(const char *path)
{
	assert_false(truncate(path, 100));
}

static void open_to_others(const char *path)
{
	assert_false(chmod(path, 0666));
}

static void expect_private(const char *path)
{
	struct stat status;
	assert_false(stat(path, &status));
	assert_int_equal(status.st_mode & 077, 0);
}

TEST(damaged_entries_are_replaced)
{
	void (*const damages[])(const char *) = { flip_a_bit, cut_short, open_to_others };
	IN_CHILD(umask(0), expect_result("-DVALUE=1", 1));
	expect_private("cache");
	for (size_t i = 0; i < ARRAY_SIZE(damages); i++) {
		for_each_entry(expect_private);
		for_each_entry(damages[i]);
		compiler_runs();
		IN_CHILD(expect_result("-DVALUE=1", 1));
		assert_int_equal(compiler_runs(), 2);
	}
}

TEST(processes_share_a_cold_cache)
{
	pid_t children[4];
	for (size_t i = 0; i < ARRAY_SIZE(children); i++)
		if (!(children[i] = start_child())) {
			expect_work();
			_exit(0);
		}
	for (size_t i = 0; i < ARRAY_SIZE(children); i++)
		finish_child(children[i]);
	compiler_runs();
	IN_CHILD(expect_work());
	assert_int_equal(compiler_runs(), 0);
}

static off_t cache_bytes;

static void add_size(const char *path)
{
	struct stat status;
	assert_false(stat(path, &status));
	cache_bytes += status.st_size;
}

static void build_numbered(int first, int end)
{
	setenv("CHRONOCL_CACHE_MB", "1", 1);
	for (int number = first; number < end; number++) {
		char options[32];
		snprintf(options, sizeof options, "-DVALUE=%d", number);
		build_program(value_source, options);
	}
}

TEST(old_entries_and_abandoned_drafts_go_at_the_cap)
{
	/* A long log makes a large entry. */
	put_compiler("head -c 200000 /dev/zero\n" REAL_COMPILER);
	IN_CHILD(build_numbered(0, 1));
	char draft[PATH_MAX];
	snprintf(draft, sizeof draft, "cache/user-%u/%032d.AbCdEf", geteuid(), 0);
	put_file(draft, "what a killed process left");
	assert_false(utimensat(AT_FDCWD, draft, (struct timespec[2]){ 0 }, 0));
	IN_CHILD(build_numbered(1, 8));
	for_each_entry(add_size);
	assert_in_range(cache_bytes, 1, 1 << 20);
	assert_true(access(draft, F_OK));
	compiler_runs();
	IN_CHILD(build_numbered(7, 8));
	assert_int_equal(compiler_runs(), 0);
	IN_CHILD(build_numbered(0, 1));
	assert_int_equal(compiler_runs(), 1);
}

TEST(programs_run_without_a_cache)
{
	IN_CHILD(unsetenv("CHRONOCL_CACHE_DIR"), unsetenv("XDG_CACHE_HOME"), unsetenv("HOME"), expect_work());
	put_file("cache", "a file in the folder's place");
	IN_CHILD(expect_work());
}

static bool write_setting(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);
	bool done = fd >= 0 && file_write(fd, span_of_text(text));
	file_close(fd);
	return done;
}

/* Only this process sees the mount. */
static void mount_cache(unsigned long flags, const char *settings)
{
	char users[32], groups[32];
	snprintf(users, sizeof users, "0 %u 1", geteuid());
	snprintf(groups, sizeof groups, "0 %u 1", getegid());
	mkdir("cache", 0700);
	if (unshare(CLONE_NEWUSER | CLONE_NEWNS) || !write_setting("/proc/self/uid_map", users) ||
	    !write_setting("/proc/self/setgroups", "deny") || !write_setting("/proc/self/gid_map", groups) ||
	    mount("none", "cache", "tmpfs", flags, settings))
		skip_child("this system allows no private mounts");
}

TEST(the_cache_may_be_noexec_read_only_or_full)
{
	IN_CHILD(mount_cache(MS_NOEXEC, ""), expect_work(), expect_work());
	assert_int_equal(compiler_runs(), 4);
	IN_CHILD(mount_cache(MS_RDONLY, ""), expect_work());
	IN_CHILD(mount_cache(0, "size=4k"), expect_work());
}

TEST(the_log_says_what_became_of_the_compiler)
{
	put_compiler("kill -SEGV $$");
	IN_CHILD(expect_failure("chronocl-cc crashed with signal 11"));
	put_compiler("exit 1");
	IN_CHILD(expect_failure("chronocl-cc ended with status 1"));
	put_compiler("exit 0");
	IN_CHILD(expect_failure("not an executable module"));
	put_compiler("sleep 100");
	IN_CHILD(setenv("CHRONOCL_COMPILER_SECONDS", "1", 1), expect_failure("time limit of 1 s"));
	put_compiler("exec dd if=/dev/zero of=/dev/null bs=64M");
	IN_CHILD(setenv("CHRONOCL_COMPILER_MB", "16", 1), expect_failure("memory limit of 16 MB"));
	chmod(COMPILER, 0600);
	IN_CHILD(expect_failure("Permission denied"));
	unlink(COMPILER);
	IN_CHILD(expect_failure("chronocl-cc is missing"));
}

static void launch_with_a_late_crash(void)
{
	cl_program program = build_program(value_source, "-DVALUE=5");
	cl_kernel kernel = clCreateKernel(program, "get", NULL);
	put_compiler("kill -ABRT $$");
	set_arg(kernel, 0, (cl_mem)NULL);
	assert_cl_status(clEnqueueTask(test_queue(), kernel, 0, NULL, NULL), CL_OUT_OF_RESOURCES);
	expect_in_log(program, "crashed with signal 6");
	put_compiler(REAL_COMPILER);
	assert_int_equal(value_from(kernel), 5);
}

TEST(a_launch_that_cannot_compile_can_be_tried_again)
{
	IN_CHILD(launch_with_a_late_crash());
}

static void expect_no_trace_of_children(void)
{
	test_queue();
	unsigned descriptors = open_descriptors();
	expect_work();
	assert_int_equal(open_descriptors(), descriptors);
	assert_true(waitpid(-1, NULL, WNOHANG | __WALL) < 0 && errno == ECHILD);
}

static void end_in_failure(int number)
{
	_exit(number);
}

static void work_without_standard_streams(void)
{
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		close(fd);
	expect_work();
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		assert_true(fcntl(fd, F_GETFD) < 0);
}

TEST(the_host_notices_nothing)
{
	setenv("CHRONOCL_CACHE_DIR", "/dev/null", 1);
	IN_CHILD(signal(SIGCHLD, SIG_IGN), expect_no_trace_of_children(), put_compiler("kill -SEGV $$"),
	         expect_failure("signal 11"), put_compiler(REAL_COMPILER));
	IN_CHILD(work_without_standard_streams());
	IN_CHILD(test_queue(), assert_false(chdir("/")), expect_work());
	IN_CHILD(setrlimit(RLIMIT_STACK, &(struct rlimit){ 128 << 10, RLIM_INFINITY }), expect_work());
	skip_if_emulated("writes files of its own, and turns each clone into a fork");
	IN_CHILD(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 16, 16 }), expect_failure("File too large"));
	IN_CHILD(signal(SIGCHLD, end_in_failure), expect_no_trace_of_children());
}

/* Made here, because a system need have no locale but C. */
static void use_decimal_commas(void)
{
	put_file("characters", "CHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n");
	put_file("numbers",
	         "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
	process_run(&(struct process){
		.path = "/usr/bin/localedef",
		.argv = (const char *[]){ "localedef", "--force", "-f", "./characters", "-i", "./numbers",
	                                  "./commas", NULL },
		.files = (int[]){ -1, -1, -1 },
		.file_count = 3,
		.max_seconds = 60,
		.max_resident_bytes = UINT64_MAX,
	});
	setenv("LOCPATH", host_folder, 1);
	assert_non_null(setlocale(LC_NUMERIC, "commas"));
}

static void print_from_both_sides(void)
{
	assert_non_null(freopen("printed", "w", stdout));
	printf("%.1f ", 0.5);
	run_kernel(build_kernel("kernel void k() { printf(\"%.1f\", HALF); }", "k", "-DHALF=0.5f"), 1, 1);
	printf(" %.1f", 0.5);
	fflush(stdout);
}

TEST(kernels_ignore_the_hosts_locale)
{
	IN_CHILD(use_decimal_commas(), print_from_both_sides());
	struct blob text;
	assert_true(file_read_path("printed", &text));
	assert_string_equal(text.data, "0,5 0.5 0,5");
	free(text.data);
}

static bool is_stopped(pid_t pid)
{
	char path[64], state = 0;
	snprintf(path, sizeof path, "/proc/%d/stat", pid);
	FILE *stat = fopen(path, "re");
	assert_non_null(stat);
	assert_int_equal(fscanf(stat, "%*d %*s %c", &state), 1);
	fclose(stat);
	return state == 'T';
}

/* The compiler goes on only once both have been seen to stop. */
TEST(a_host_that_is_stopped_stops_at_once_with_its_compiler)
{
	enum { POLL_US = 1000, MOST_POLLS = 60000 };
	assert_false(mkfifo("proceed", 0600));
	put_compiler(
		"[ -e pid ] || { echo $$ >draft; mv draft pid; read -r line <proceed; }\n" REAL_COMPILER);
	pid_t host = start_child();
	if (!host) {
		expect_work();
		_exit(0);
	}
	struct blob text = { 0 };
	for (int poll = 0; poll < MOST_POLLS && !file_read_path("pid", &text); poll++)
		usleep(POLL_US);
	assert_non_null(text.data);
	pid_t compiler = (pid_t)strtol(text.data, NULL, 10);
	free(text.data);

	kill(host, SIGSTOP);
	bool host_stopped = false;
	for (int poll = 0; poll < MOST_POLLS && !(host_stopped && is_stopped(compiler)); poll++) {
		host_stopped |= waitpid(host, NULL, WUNTRACED | WNOHANG) == host;
		usleep(POLL_US);
	}
	bool compiler_stopped = is_stopped(compiler);
	kill(host, SIGCONT);
	put_file("proceed", "\n");
	finish_child(host);
	assert_true(host_stopped);
	assert_true(compiler_stopped);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		IN_FOLDER(a_warm_start_runs_no_compiler),
		IN_FOLDER(machine_code_is_kept_apart_by_target_and_width),
		IN_FOLDER(included_files_are_part_of_the_key),
		IN_FOLDER(a_source_that_reads_the_clock_is_not_cached),
		IN_FOLDER(damaged_entries_are_replaced),
		IN_FOLDER(processes_share_a_cold_cache),
		IN_FOLDER(old_entries_and_abandoned_drafts_go_at_the_cap),
		IN_FOLDER(programs_run_without_a_cache),
		IN_FOLDER(the_cache_may_be_noexec_read_only_or_full),
		IN_FOLDER(the_log_says_what_became_of_the_compiler),
		IN_FOLDER(a_launch_that_cannot_compile_can_be_tried_again),
		IN_FOLDER(the_host_notices_nothing),
		IN_FOLDER(kernels_ignore_the_hosts_locale),
		IN_FOLDER(a_host_that_is_stopped_stops_at_once_with_its_compiler),
	};
	return run_cl_tests(tests, argc, argv);
}
