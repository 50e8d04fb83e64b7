/*
 * Containers and Debian's kernels refuse perf events to an ordinary user, but let a process trace its own
 * descendants. A thread is traced only for the moment of a sample, so its signals and its exit are as usual.
 */
#include "cli/child.h"
#include "cli/profile/sample.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

static bool read_place(pid_t thread, struct sample *sample, uint64_t stack[SAMPLED_STACK_BYTES / 8])
{
	struct user_regs_struct registers;
	if (ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &(struct iovec){ &registers, sizeof registers }))
		return false;
#ifdef __x86_64__
	uint64_t address = registers.rip, top = registers.rsp, link = 0;
#else
	uint64_t address = registers.pc, top = registers.sp, link = registers.regs[30];
#endif
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the address is the other process's. */
	struct iovec theirs = { (void *)top, SAMPLED_STACK_BYTES };
	ssize_t bytes =
		process_vm_readv(thread, &(struct iovec){ stack, SAMPLED_STACK_BYTES }, 1, &theirs, 1, 0);
	*sample = (struct sample){
		.address = address, .link = link, .stack = stack, .stack_words = bytes > 0 ? bytes / 8 : 0
	};
	return true;
}

/* A tracer must wait for a thread that has ended, to pass it on. The tool's own child has another waiter. */
static void pass_on_exit(pid_t thread)
{
	if (!child_is_command(thread))
		waitpid(thread, NULL, __WALL);
}

bool sample_by_stopping(pid_t thread, sample_visitor *visit, void *context)
{
	if (ptrace(PTRACE_SEIZE, thread, NULL, NULL))
		return false;
	ptrace(PTRACE_INTERRUPT, thread, NULL, NULL);
	siginfo_t stop;
	while (waitid(P_PID, thread, &stop, WEXITED | WSTOPPED | WNOWAIT | __WALL))
		if (errno != EINTR)
			return true;
	if (stop.si_code != CLD_TRAPPED) {
		pass_on_exit(thread);
		return true;
	}
	uint64_t stack[SAMPLED_STACK_BYTES / 8];
	struct sample sample;
	bool was_running =
		stop.si_status == (SIGTRAP | PTRACE_EVENT_STOP << 8) && read_place(thread, &sample, stack);
	/* It may have stopped first for a signal of its own, which it must still get. */
	long signal = stop.si_status >> 8 ? 0 : stop.si_status;
	if (ptrace(PTRACE_DETACH, thread, NULL, signal))
		pass_on_exit(thread);
	if (was_running)
		visit(context, &sample);
	return true;
}
