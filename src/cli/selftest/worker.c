#include "cli/selftest/worker.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void serve(cl_device_id device, int socket)
{
	const struct check *check;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	while (recv(socket, &check, sizeof check, 0) == sizeof check) {
		struct verdict verdict = check_run(check, device);

		send(socket, &verdict, sizeof verdict, MSG_NOSIGNAL);
	}
	_exit(EXIT_SUCCESS);
}

static bool start(struct worker *worker)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return false;
	pid_t pid = fork();
	if (!pid) {
		close(ends[0]);
		serve(worker->device, ends[1]);
	}
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return false;
	}
	worker->pid = pid;
	worker->socket = ends[0];
	return true;
}

/* Nothing waits for the process, as one that is stuck in the kernel may never end. */
void worker_stop(struct worker *worker)
{
	if (!worker->pid)
		return;
	kill(worker->pid, SIGKILL);
	close(worker->socket);
	worker->pid = 0;
}

struct verdict worker_run(struct worker *worker, const struct check *check, unsigned timeout_s)
{
	struct verdict verdict = { .outcome = CHECK_FAILED };
	int status = 0;

	if (!worker->pid && !start(worker)) {
		snprintf(verdict.detail, sizeof verdict.detail, "cannot start a process: %s",
		         strerror(errno));
		return verdict;
	}
	send(worker->socket, &check, sizeof check, MSG_NOSIGNAL);
	if (poll(&(struct pollfd){ .fd = worker->socket, .events = POLLIN }, 1, (int)timeout_s * 1000) <= 0) {
		snprintf(verdict.detail, sizeof verdict.detail, "no answer in %u s", timeout_s);
		worker_stop(worker);
	} else if (recv(worker->socket, &verdict, sizeof verdict, 0) != sizeof verdict) {
		waitpid(worker->pid, &status, 0);
		snprintf(verdict.detail, sizeof verdict.detail, "the process ended: %s",
		         WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it called exit");
		close(worker->socket);
		worker->pid = 0;
	}
	return verdict;
}
