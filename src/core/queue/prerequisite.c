#include "core/queue/prerequisite.h"

#include "util/thread.h"

static struct {
	struct lock lock;
	_Atomic(struct prerequisite *) first;
} unclaimed;

static void conclude_and_unref(struct prerequisite *prerequisite)
{
	prerequisite->ops->conclude(prerequisite);
	if (refs_drop(&prerequisite->refs))
		prerequisite->ops->destroy(prerequisite);
}

static void work(void *argument)
{
	struct prerequisite *prerequisite = argument;
	prerequisite->ops->work(prerequisite);
	host_tsan_release(&prerequisite->has_worked);
	atomic_store(&prerequisite->has_worked, true);
	futex_wake(&prerequisite->has_worked, 1);
	conclude_and_unref(prerequisite);
}

struct event *prerequisite_start(struct prerequisite *prerequisite, const struct prerequisite_ops *ops,
                                 struct context *context)
{
	struct event *event = event_create_user(context);
	if (!event)
		return NULL;
	*prerequisite =
		(struct prerequisite){ .ops = ops, .event = event, .refs = 1, .requester = pthread_self() };
	/* The lock keeps the thread from claiming it before it is listed. */
	lock_acquire(&unclaimed.lock);
	bool started = thread_start("chronocl-build", NULL, work, prerequisite);
	if (started) {
		object_ref(&event->base);
		prerequisite->next = unclaimed.first;
		unclaimed.first = prerequisite;
	}
	lock_release(&unclaimed.lock);
	if (started)
		return event;
	object_unref(&event->base);
	return NULL;
}

bool prerequisite_claim(struct prerequisite *prerequisite)
{
	lock_acquire(&unclaimed.lock);
	struct prerequisite *before = NULL, *at = unclaimed.first;
	for (; at && at != prerequisite; at = at->next)
		before = at;
	if (at && before)
		before->next = at->next;
	else if (at)
		unclaimed.first = at->next;
	lock_release(&unclaimed.lock);
	return at;
}

void prerequisite_complete(struct prerequisite *prerequisite)
{
	event_advance(prerequisite->event, CL_COMPLETE);
	object_unref(&prerequisite->event->base);
}

static struct prerequisite *hold_own(bool even_if_working)
{
	lock_acquire(&unclaimed.lock);
	struct prerequisite *found = unclaimed.first;
	while (found &&
	       !(pthread_equal(found->requester, pthread_self()) && (even_if_working || found->has_worked)))
		found = found->next;
	if (found)
		atomic_fetch_add(&found->refs, 1);
	lock_release(&unclaimed.lock);
	return found;
}

void prerequisites_conclude_own(bool may_wait)
{
	for (struct prerequisite *own; unclaimed.first && (own = hold_own(may_wait));) {
		while (!atomic_load(&own->has_worked))
			futex_wait(&own->has_worked, false);
		host_tsan_acquire(&own->has_worked);
		conclude_and_unref(own);
	}
}

void prerequisites_after_fork(void)
{
	memset(&unclaimed, 0, sizeof unclaimed);
}
