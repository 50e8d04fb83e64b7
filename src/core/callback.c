#include "core/callback.h"

#include "util/debug.h"
#include "util/lock.h"
#include "util/thread.h"

#include <stdlib.h>

static struct mailbox {
	struct lock lock;
	bool started;
	struct callback *first, *last;
	atomic_int has_mail; /* The thread sleeps on this. */
} mailbox;

static _Thread_local bool in_callback;

static struct callback *collect_mail(void)
{
	while (!atomic_load(&mailbox.has_mail))
		futex_wait(&mailbox.has_mail, false);
	lock_acquire(&mailbox.lock);
	struct callback *first = mailbox.first;
	mailbox.first = NULL;
	atomic_store(&mailbox.has_mail, false);
	lock_release(&mailbox.lock);
	return first;
}

static void deliver_mail(void *unused)
{
	(void)unused;
	in_callback = true;
	for (;;) {
		for (struct callback *callback = collect_mail(), *next; callback; callback = next) {
			next = callback->next;
			callback->run(callback);
		}
	}
}

bool callback_thread_start(void)
{
	lock_acquire(&mailbox.lock);
	if (!mailbox.started)
		mailbox.started = thread_start("chronocl-notify", NULL, deliver_mail, NULL);
	bool started = mailbox.started;
	lock_release(&mailbox.lock);
	return started;
}

void callback_post(struct callback *callback)
{
	callback->next = NULL;
	lock_acquire(&mailbox.lock);
	bool was_empty = !mailbox.first;
	*(was_empty ? &mailbox.first : &mailbox.last->next) = callback;
	mailbox.last = callback;
	atomic_store(&mailbox.has_mail, true);
	lock_release(&mailbox.lock);
	if (was_empty)
		futex_wake(&mailbox.has_mail, 1);
}

void callback_run_or_post(struct callback *callback)
{
	if (in_callback) {
		callback_post(callback);
		return;
	}
	in_callback = true;
	callback->run(callback);
	in_callback = false;
}

void callbacks_after_fork(void)
{
	mailbox = (struct mailbox){ 0 };
}

cl_int destructor_push(struct destructor_stack *stack, struct destructor destructor)
{
	struct destructor *top = malloc(sizeof *top);
	if (!top)
		return out_of_memory();
	*top = destructor;
	top->next = atomic_load(&stack->top);
	while (!atomic_compare_exchange_weak(&stack->top, &top->next, top))
		;
	return CL_SUCCESS;
}

bool destructor_pop(struct destructor_stack *stack, struct destructor *destructor)
{
	struct destructor *top = atomic_load(&stack->top);
	if (!top)
		return false;
	*destructor = *top;
	atomic_store(&stack->top, top->next);
	free(top);
	return true;
}
