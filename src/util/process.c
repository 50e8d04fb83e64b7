/*
 *   caller --pthread--> launcher --clone--> supervisor --clone, execve--> program
 *
 * A child that calls execve always signals its parent with SIGCHLD, and a host may ignore that signal,
 * handle it, or reap every child that it finds. So the program's parent is a supervisor that never calls
 * execve and has no exit signal, which hides it from all of those.
 *
 * Both clones share the host's memory, and their parent only waits for them. The supervisor therefore
 * borrows the thread-local storage of a thread that does nothing else, while the caller stays free to take
 * signals. Code that runs in the clones makes only system calls, and avoids the wrappers that sanitizers
 * and preloaded libraries replace.
 */
#include "util/process.h"

#include "util/affinity.h"
#include "util/macros.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define IN_CLONE __attribute__((no_sanitize("address", "thread", "undefined")))

/* glibc's clone(), by the name that sanitizers leave alone: they take every clone for a fork. */
int __clone(int (*run)(void *), void *stack_top, int flags, void *argument, ...);

enum {
	CLONE_STACK_BYTES = 64 << 10,
	PROGRAM_STACK_BYTES = 64 << 20,
	CHECKS_PER_SECOND = 20,
	KERNEL_SIGSET_BYTES = 8,
};

/* In a shared mapping, so that the result also arrives where an emulator turns the clones into forks. */
struct launch {
	_Alignas(64) char supervisor_stack[CLONE_STACK_BYTES];
	char program_stack[CLONE_STACK_BYTES];
	const struct process *process;
	struct environment environment;
	long page_bytes;
	int supervisor_flags;
	pid_t parent;           /* Of whichever clone started last. */
	char launcher_stat[64]; /* The path of that thread's stat file. */
	struct process_result result;
	int spare_files[];
};

IN_CLONE static int give_up(struct launch *launch)
{
	launch->result = (struct process_result){ PROCESS_NOT_STARTED, errno };
	return 1;
}

IN_CLONE static bool die_with_parent(const struct launch *launch)
{
	syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
	return syscall(SYS_getppid) == launch->parent;
}

IN_CLONE static void set_soft_limit(int resource, rlim_t wanted)
{
	struct rlimit limit;
	if (syscall(SYS_prlimit64, 0, resource, NULL, &limit))
		return;
	limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
	syscall(SYS_prlimit64, 0, resource, &limit, NULL);
}

IN_CLONE static int become_program(void *argument)
{
	static const uint64_t no_signals = 0;
	struct launch *launch = argument;
	const struct process *process = launch->process;
	/* In a group of its own, it is spared the terminal's signals to a host that may survive them. */
	syscall(SYS_setpgid, 0, 0);
	set_soft_limit(RLIMIT_CORE, 0);
	set_soft_limit(RLIMIT_STACK, PROGRAM_STACK_BYTES);
	if (die_with_parent(launch) && !(process->directory && syscall(SYS_chdir, process->directory))) {
		syscall(SYS_rt_sigprocmask, SIG_SETMASK, &no_signals, NULL, KERNEL_SIGSET_BYTES);
		syscall(SYS_execve, process->path, process->argv, launch->environment.variables);
	}
	return give_up(launch);
}

IN_CLONE static void close_from(unsigned first)
{
	struct rlimit limit;
	if (!syscall(SYS_close_range, first, ~0U, 0) ||
	    syscall(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit))
		return;
	for (rlim_t fd = first; fd < limit.rlim_cur; fd++)
		syscall(SYS_close, fd);
}

/* In two steps, because one file's place may be another's present number. */
IN_CLONE static bool arrange_files(struct launch *launch)
{
	const struct process *process = launch->process;
	for (unsigned i = 0; i < process->file_count; i++) {
		long fd = process->files[i];
		if (fd < 0)
			fd = syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR | O_CLOEXEC);
		if (fd < 0 ||
		    (launch->spare_files[i] = syscall(SYS_fcntl, fd, F_DUPFD, process->file_count)) < 0)
			return false;
	}
	for (unsigned i = 0; i < process->file_count; i++)
		if (syscall(SYS_dup3, launch->spare_files[i], i, 0) < 0)
			return false;
	close_from(process->file_count);
	return true;
}

IN_CLONE static long open_memory_statistics(pid_t pid)
{
	char digits[16];
	char *name = digits + sizeof digits;
	for (*--name = 0; pid; pid /= 10)
		*--name = '0' + pid % 10;
	long all = syscall(SYS_openat, AT_FDCWD, "/proc", O_PATH);
	long own = syscall(SYS_openat, all, name, O_PATH);
	return syscall(SYS_openat, own, "statm", O_RDONLY);
}

/* The second number in statm. */
IN_CLONE static uint64_t resident_pages(long statistics)
{
	char text[64];
	long size = syscall(SYS_pread64, statistics, text, sizeof text, 0), at = 0;
	while (at < size && text[at] != ' ')
		at++;
	uint64_t pages = 0;
	for (at++; at < size && text[at] != ' '; at++)
		pages = pages * 10 + (text[at] - '0');
	return pages;
}

/* The state in a stat file follows the name, which is in parentheses and may contain anything. */
IN_CLONE static bool is_stopped(long stat)
{
	char text[64];
	long size = syscall(SYS_pread64, stat, text, sizeof text, 0);
	for (long at = size - 3; at >= 0; at--)
		if (text[at] == ')')
			return text[at + 2] == 'T';
	return false;
}

/* By the host's state and not by its signals, as it may handle or ignore Ctrl-Z. */
IN_CLONE static void pause_with_host(long host_stat, pid_t pid, const struct timespec *interval)
{
	if (!is_stopped(host_stat))
		return;
	syscall(SYS_kill, -pid, SIGSTOP);
	while (is_stopped(host_stat))
		syscall(SYS_nanosleep, interval, NULL);
	syscall(SYS_kill, -pid, SIGCONT);
}

/* Time is counted in waits, so that a host which is stopped for an hour does not fail its build. */
IN_CLONE static void watch(struct launch *launch, pid_t pid)
{
	static const uint64_t child_signal = 1U << (SIGCHLD - 1);
	static const struct timespec interval = { .tv_nsec = 1000000000 / CHECKS_PER_SECOND };
	const struct process *process = launch->process;
	long statistics = open_memory_statistics(pid);
	long host_stat = syscall(SYS_openat, AT_FDCWD, launch->launcher_stat, O_RDONLY);
	int status = 0;
	for (uint64_t checks = 0; syscall(SYS_wait4, pid, &status, WNOHANG, NULL) != pid; checks++) {
		bool late = checks / CHECKS_PER_SECOND >= process->max_seconds;
		if (late || (checks &&
		             resident_pages(statistics) * launch->page_bytes > process->max_resident_bytes)) {
			syscall(SYS_kill, -pid, SIGKILL);
			syscall(SYS_wait4, pid, NULL, 0, NULL);
			launch->result.end = late ? PROCESS_OVER_TIME : PROCESS_OVER_MEMORY;
			return;
		}
		syscall(SYS_rt_sigtimedwait, &child_signal, NULL, &interval, KERNEL_SIGSET_BYTES);
		pause_with_host(host_stat, pid, &interval);
	}
	if (launch->result.end == PROCESS_NOT_STARTED)
		return;
	launch->result.end = WIFEXITED(status) ? PROCESS_EXITED : PROCESS_SIGNALLED;
	launch->result.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
}

IN_CLONE static int supervise(void *argument)
{
	/* SIG_DFL without flags, in any architecture's layout. */
	static const uint64_t default_action[8] = { 0 };
	struct launch *launch = argument;
	for (int signal = 1; signal < NSIG; signal++)
		syscall(SYS_rt_sigaction, signal, default_action, NULL, KERNEL_SIGSET_BYTES);
	if (!die_with_parent(launch) || !arrange_files(launch))
		return give_up(launch);
	launch->parent = syscall(SYS_getpid);
	pid_t pid = __clone(become_program, launch->program_stack + CLONE_STACK_BYTES,
	                    CLONE_VM | CLONE_VFORK | SIGCHLD, launch);
	if (pid < 0)
		return give_up(launch);
	watch(launch, pid);
	return 0;
}

bool running_on_valgrind(void)
{
	const char *preloaded = getenv("LD_PRELOAD");
	return preloaded && strstr(preloaded, "vgpreload_core");
}

/*
 * No signal but SIGKILL interrupts the wait of CLONE_VFORK, so the host could not be stopped until the
 * program had ended. But Valgrind ends the process at a clone that shares memory in any other way.
 */
static int supervisor_flags(void)
{
	return running_on_valgrind() ? CLONE_VM | CLONE_VFORK : CLONE_VM;
}

static void name_own_stat_file(char *path, size_t size)
{
	char task[32] = "";
	if (readlink("/proc/thread-self", task, sizeof task - 1) > 0)
		snprintf(path, size, "/proc/%s/stat", task);
}

static void *launch_supervisor(void *argument)
{
	struct launch *launch = argument;
	char *stack = launch->supervisor_stack + CLONE_STACK_BYTES;
	/* The program inherits this, and the caller may be pinned to a CPU that is busy. */
	sched_setaffinity(0, sizeof(cpu_set_t), process_cpus());
	name_own_stat_file(launch->launcher_stat, sizeof launch->launcher_stat);
	pid_t pid = __clone(supervise, stack, launch->supervisor_flags, launch);
	/* Emulators insist on the flags of vfork. */
	if (pid < 0 && errno == EINVAL)
		pid = __clone(supervise, stack, CLONE_VM | CLONE_VFORK | SIGCHLD, launch);
	if (pid < 0)
		give_up(launch);
	else /* Not waitpid(), which writes to the thread-local storage that the supervisor is using. */
		TEMP_FAILURE_RETRY(syscall(SYS_wait4, pid, NULL, __WALL, NULL));
	return NULL;
}

/* The rest could change a result behind the cache's back, or, like LD_PRELOAD, is meant for the host. */
struct environment environment_choose(void)
{
	static const char *const kept[] = { "PATH=",     "LD_LIBRARY_PATH=", "TMPDIR=",
		                            "CHRONOCL_", "ASAN_OPTIONS=",    "UBSAN_OPTIONS=" };
	struct environment chosen = { 0 };
	unsigned count = 0;
	for (char **variable = environ; variable && *variable; variable++)
		for (size_t i = 0; i < ARRAY_SIZE(kept) && count + 1 < ARRAY_SIZE(chosen.variables); i++)
			if (!strncmp(*variable, kept[i], strlen(kept[i])))
				chosen.variables[count++] = *variable;
	return chosen;
}

static int run_launcher(struct launch *launch)
{
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pthread_t launcher;
	int error = pthread_create(&launcher, NULL, launch_supervisor, launch);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (error)
		return error;
	int cancellation;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
	pthread_join(launcher, NULL);
	pthread_setcancelstate(cancellation, NULL);
	return 0;
}

struct process_result process_run(const struct process *process)
{
	size_t bytes = sizeof(struct launch) + process->file_count * sizeof(int);
	struct launch *launch = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (launch == MAP_FAILED)
		return (struct process_result){ PROCESS_NOT_STARTED, errno };
	launch->process = process;
	launch->page_bytes = sysconf(_SC_PAGESIZE);
	launch->parent = getpid();
	launch->supervisor_flags = supervisor_flags();
	/* Nothing else can keep the supervisor from reporting. */
	launch->result = (struct process_result){ PROCESS_SIGNALLED, SIGKILL };
	launch->environment = process->environment ? *process->environment : environment_choose();
	int error = run_launcher(launch);
	struct process_result result =
		error ? (struct process_result){ PROCESS_NOT_STARTED, error } : launch->result;
	munmap(launch, bytes);
	return result;
}
