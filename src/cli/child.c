#include "cli/child.h"

#include "cli/output.h"
#include "util/host_time.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_SIGNAL_BASE = 128 };

static const int relayed[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH };

static pid_t command_pid;

bool child_is_command(int pid)
{
	return pid == command_pid;
}

static int wait_until(const sigset_t *signals, siginfo_t *info, uint64_t deadline_ns)
{
	uint64_t left_ns = deadline_ns - min_u64(host_time_ns(), deadline_ns);
	return sigtimedwait(signals, info,
	                    &(struct timespec){ left_ns / NS_PER_SECOND, left_ns % NS_PER_SECOND });
}

static int wait_relaying(pid_t child, const sigset_t *signals, const struct ticker *ticker)
{
	int status = 0;
	for (uint64_t next_tick_ns = 0; !waitpid(child, &status, WNOHANG);) {
		if (ticker && host_time_ns() >= next_tick_ns) {
			uint64_t pause_ns = ticker->tick(ticker->context);
			next_tick_ns = host_time_ns() + pause_ns;
		}
		siginfo_t info;
		if ((ticker ? wait_until(signals, &info, next_tick_ns) : sigwaitinfo(signals, &info)) < 0 ||
		    info.si_signo == SIGCHLD)
			continue;
		/* The terminal signals the whole group, but a hang-up only the session's leader. */
		bool from_terminal =
			info.si_code == SI_KERNEL && !(info.si_signo == SIGHUP && getsid(0) == getpid());
		if (!from_terminal && info.si_pid != child)
			kill(child, info.si_signo);
	}
	return status;
}

/* DPC++ admits only Intel's OpenCL drivers by itself, and prefers devices of other interfaces. */
static void show_opencl_to_sycl(void)
{
	setenv("SYCL_DEVICE_ALLOWLIST", "", false);
	setenv("ONEAPI_DEVICE_SELECTOR", "opencl:*", false);
}

bool child_run(char **argv, const struct ticker *ticker, int *wait_status)
{
	*wait_status = W_EXITCODE(EXIT_NOT_RUNNABLE, 0);
	show_opencl_to_sycl();
	int failure_pipe[2];
	if (pipe2(failure_pipe, O_CLOEXEC))
		return fail("cannot run %s: %s", argv[0], strerror(errno));

	sigset_t signals, inherited_mask;
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	for (size_t i = 0; i < ARRAY_SIZE(relayed); i++)
		sigaddset(&signals, relayed[i]);
	sigprocmask(SIG_BLOCK, &signals, &inherited_mask);
	/* An ignored SIGCHLD would discard the exit status. */
	sighandler_t inherited_action = signal(SIGCHLD, SIG_DFL);

	pid_t child = command_pid = fork();
	int error = child < 0 ? errno : 0;
	if (!child) {
		/* SIGKILL cannot be passed on in any other way. */
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		signal(SIGCHLD, inherited_action);
		sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
		execvp(argv[0], argv);
		error = errno;
		bool told = write(failure_pipe[1], &error, sizeof error) > 0;
		_exit(told && error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_RUNNABLE);
	}
	close(failure_pipe[1]);
	bool started = child > 0 && read(failure_pipe[0], &error, sizeof error) <= 0;
	close(failure_pipe[0]);
	if (child > 0)
		*wait_status = wait_relaying(child, &signals, ticker);

	/* Signals that came with the child's last one must not cost the summary. Later ones act as usual. */
	while (sigtimedwait(&signals, NULL, &(struct timespec){ 0 }) > 0)
		continue;
	sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
	return started || fail("cannot run %s: %s", argv[0], strerror(error));
}

int child_mirror_status(int wait_status)
{
	if (!WIFSIGNALED(wait_status))
		return WEXITSTATUS(wait_status);
	int number = WTERMSIG(wait_status);
	fflush(NULL);
	/* A core dump of the tool would replace the command's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(number, SIG_DFL);
	raise(number);
	return EXIT_SIGNAL_BASE + number;
}
