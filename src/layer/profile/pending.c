#include "layer/profile/pending.h"

#include "util/macros.h"

#include <pthread.h>
#include <stdlib.h>

enum {
	/* Asking for an event's status makes some drivers submit early, so an enqueue call seldom asks. */
	COLLECTION_STEP = 64,
	COLLECTION_PAUSE_NS = 10 * 1000 * 1000,
	/* The host's clock is read once for this many commands. */
	BATCH = 32,
};

/* How far to look into an out-of-order queue. Any other is followed up to its first unfinished command. */
enum depth { NEAR_FRONT, EVERYWHERE };

static struct list busy = { &busy, &busy }; /* The queues with pending commands. */
static atomic_size_t busy_count;
static atomic_bool is_exiting;

struct finished {
	struct pending *command;
	cl_int status;
	bool has_stamps;
	struct device_stamps stamps;
};

static cl_int status_of(cl_event event)
{
	cl_int status = CL_COMPLETE;
	cl_int error = event ? driver.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
	                                             &status, NULL)
	                     : CL_SUCCESS;
	return error ? error : status;
}

static bool read_stamp(cl_event event, cl_profiling_info name, uint64_t *stamp)
{
	return !driver.clGetEventProfilingInfo(event, name, sizeof *stamp, stamp, NULL);
}

static bool read_stamps(cl_event event, struct device_stamps *stamps)
{
	*stamps = (struct device_stamps){ 0 };
	return event && read_stamp(event, CL_PROFILING_COMMAND_QUEUED, &stamps->queued) &&
	       read_stamp(event, CL_PROFILING_COMMAND_SUBMIT, &stamps->submit) &&
	       read_stamp(event, CL_PROFILING_COMMAND_START, &stamps->start) &&
	       read_stamp(event, CL_PROFILING_COMMAND_END, &stamps->end);
}

static void record_batch(struct layer_queue *queue, const struct finished *batch, size_t count)
{
	uint64_t now_ns = count ? host_time_ns() : 0;
	for (const struct finished *done = batch; done < batch + count; done++) {
		done->command->bounds.seen_finished_ns = now_ns;
		record_command(queue, done->command, done->status, done->has_stamps ? &done->stamps : NULL);
		/*
		 * A last reference would take the queue and the context down, in a driver that is itself
		 * ending.
		 */
		if (done->command->event && !is_exiting)
			driver.clReleaseEvent(done->command->event);
		free(done->command);
	}
}

/* Takes the finished commands off the list, until it has passed so many others. Gives their number. */
static size_t collect_from(struct layer_queue *queue, struct list *commands, size_t most_unfinished)
{
	struct finished batch[BATCH];
	size_t count = 0, total = 0;
	for (struct list *link = commands->next, *next; link != commands && most_unfinished; link = next) {
		struct finished *done = &batch[count];
		next = link->next;
		done->command = CONTAINER_OF(link, struct pending, link);
		if ((done->status = status_of(done->command->event)) > CL_COMPLETE) {
			most_unfinished--;
			continue;
		}
		done->has_stamps = !done->status && read_stamps(done->command->event, &done->stamps);
		list_remove(link);
		total++;
		if (++count == BATCH) {
			record_batch(queue, batch, count);
			count = 0;
		}
	}
	record_batch(queue, batch, count);
	return total;
}

/* Gives the caller the queue's commands, so that it can call the driver without the lock. */
static void unlock_with_commands(struct layer_queue *queue, struct list *commands)
{
	queue->is_collecting = true;
	queue->collect_again = false;
	list_init(commands);
	list_move_all(commands, &queue->pending);
	lock_release(&queues_lock);
}

static void lock_and_return_commands(struct layer_queue *queue, struct list *commands)
{
	lock_acquire(&queues_lock);
	list_move_all(commands, &queue->pending);
	list_move_all(&queue->pending, commands);
	queue->is_collecting = false;
}

/* Under the lock, which it lets go meanwhile. If another thread is at it, that one takes another turn. */
static void collect(struct layer_queue *queue, enum depth depth)
{
	queue->collect_again = true;
	while (queue->collect_again && !queue->is_collecting && !early_callback_depth) {
		/* A command that waits for ever must not keep all later ones in memory. */
		bool sweeps = queue->pending_count >= queue->next_sweep || depth == EVERYWHERE;
		size_t most_unfinished = !queue->is_out_of_order ? 1 : sweeps ? SIZE_MAX : COLLECTION_STEP;
		struct list commands;
		unlock_with_commands(queue, &commands);
		size_t collected = collect_from(queue, &commands, most_unfinished);
		lock_and_return_commands(queue, &commands);
		queue->pending_count -= collected;
		queue->next_collection = queue->pending_count + COLLECTION_STEP;
		if (sweeps)
			queue->next_sweep = 2 * queue->next_collection;
	}
	if (!queue->pending_count && !list_is_empty(&queue->busy_link)) {
		list_remove(&queue->busy_link);
		busy_count--;
	}
}

static void collect_busy_queues(enum depth depth)
{
	if (!busy_count)
		return;
	lock_acquire(&queues_lock);
	/* The list may change whenever the lock is let go, so this turns it round instead of walking it. */
	for (size_t left = busy_count; left && !list_is_empty(&busy); left--) {
		struct list *link = busy.next;
		list_remove(link);
		list_append(&busy, link);
		collect(CONTAINER_OF(link, struct layer_queue, busy_link), depth);
	}
	lock_release(&queues_lock);
}

void collect_finished(void)
{
	collect_busy_queues(NEAR_FRONT);
}

void collect_all_finished(void)
{
	collect_busy_queues(EVERYWHERE);
}

/* exit() may come from a signal handler that has interrupted the lock's holder. */
static bool lock_comes_free(void)
{
	enum { PATIENCE_NS = 100 * 1000 * 1000 };
	for (uint64_t start_ns = host_time_ns(); queues_lock.state != LOCK_FREE; sched_yield())
		if (host_time_ns() - start_ns > PATIENCE_NS)
			return false;
	return true;
}

void profile_finish(void)
{
	if (!atomic_exchange(&is_exiting, true) && lock_comes_free())
		collect_all_finished();
}

/* After the driver's own handlers have been registered, so that this one runs before them. */
static void watch_exit(void)
{
	atexit(profile_finish);
}

void pending_add(struct layer_queue *queue, struct pending *command)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, watch_exit);
	uint64_t now_ns = command->bounds.call_end_ns;
	lock_acquire(&queues_lock);
	if (list_is_empty(&queue->busy_link)) {
		list_append(&busy, &queue->busy_link);
		busy_count++;
		queue->collected_ns = now_ns;
		queue->next_collection = COLLECTION_STEP;
	}
	list_append(&queue->pending, &command->link);
	bool is_due = ++queue->pending_count >= queue->next_collection ||
	              now_ns > queue->collected_ns + COLLECTION_PAUSE_NS;
	if (is_due && !queue->is_collecting) {
		queue->collected_ns = now_ns;
		collect(queue, NEAR_FRONT);
	}
	lock_release(&queues_lock);
}

static void CL_CALLBACK on_finished(cl_event event, cl_int status, void *data)
{
	(void)event, (void)status, (void)data;
	if (!is_exiting)
		collect_finished();
}

void collect_when_finished(struct layer_queue *queue)
{
	lock_acquire(&queues_lock);
	if (queue->is_collecting || !queue->pending_count) {
		lock_release(&queues_lock);
		return;
	}
	struct list commands;
	unlock_with_commands(queue, &commands);
	for (struct list *link = commands.prev; link != &commands; link = link->prev) {
		cl_event event = CONTAINER_OF(link, struct pending, link)->event;
		if (event && !driver.clSetEventCallback(event, CL_COMPLETE, on_finished, NULL) &&
		    !queue->is_out_of_order)
			break;
	}
	lock_and_return_commands(queue, &commands);
	collect(queue, EVERYWHERE);
	lock_release(&queues_lock);
}

bool pending_holds(struct layer_queue *queue, cl_event event)
{
	lock_acquire(&queues_lock);
	struct list *link = queue->pending.prev;
	while (link != &queue->pending && CONTAINER_OF(link, struct pending, link)->event != event)
		link = link->prev;
	lock_release(&queues_lock);
	return link != &queue->pending;
}

static void forget_parent(void)
{
	queues_forget();
	list_init(&busy);
	busy_count = 0;
}

void pending_watch_forks(void)
{
	pthread_atfork(NULL, NULL, forget_parent);
}
