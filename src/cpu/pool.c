#include "cpu/pool.h"

#include "util/macros.h"
#include "util/spin.h"
#include "util/thread.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum {
	/* A poller takes a task once it has seen it on two polls. */
	POLL_INTERVAL_NS = 2000,
	/* A thread changes CPU by itself at most so often. */
	MOVE_INTERVAL_NS = 1000 * 1000,
	/* Each thread that joins a job calls for so many more. */
	WAKE_FAN_OUT = 4,
	/* Besides the helpers: so many queues can be inside kernels at once. */
	MOST_QUEUE_THREADS = 256,
};

#define NO_TICKET UINT64_MAX

struct pool {
	/* What pollers read without the lock. */
	_Atomic uint64_t last_ticket;
	_Atomic uint64_t oldest_ticket[TASK_KINDS]; /* Of the tasks that could be taken now. */
	atomic_uint polling;                        /* Including the threads that are on their way. */

	/* Who submitted the last task, and where. */
	_Atomic pthread_t submitter;
	atomic_int submitter_cpu;
	char gap[CACHE_LINE_BYTES];

	struct lock lock;
	struct list tasks[TASK_KINDS];
	struct run_slots slots;
	unsigned threads, sleeping;
	bool closed;
	bool watching; /* A thread is in watch_starved_job(). */
	sem_t alarm;

	unsigned size;
	cpu_set_t cpus;
};

#define load(atomic) atomic_load_explicit(atomic, memory_order_relaxed)
#define store(atomic, value) atomic_store_explicit(atomic, value, memory_order_relaxed)

static struct task *first_task(struct pool *pool, enum task_kind kind)
{
	if (list_is_empty(&pool->tasks[kind]) || (kind == TASK_JOB && !run_slots_admit_helper(&pool->slots)))
		return NULL;
	return CONTAINER_OF(pool->tasks[kind].next, struct task, link);
}

static void publish(struct pool *pool, enum task_kind kind)
{
	const struct task *task = first_task(pool, kind);
	store(&pool->oldest_ticket[kind], task ? task->ticket : NO_TICKET);
}

static void close_task(struct task *task)
{
	list_remove(&task->link);
	store(&task->open, false);
}

static void worker_main(void *argument);

/* Under the lock, so that a failure is never counted on. Threads are started seldom. */
static bool add_thread(struct pool *pool)
{
	if (pool->threads >= pool->size + MOST_QUEUE_THREADS ||
	    !thread_start("chronocl-worker", &pool->cpus, worker_main, pool))
		return false;
	pool->threads++;
	pool->polling++;
	return true;
}

/* The oldest job, if other queues leave no slot for its helpers. A waiting queue has its own timer. */
static const struct task *starved_job(struct pool *pool)
{
	bool starves = !list_is_empty(&pool->tasks[TASK_JOB]) && pool->slots.held[HOLDER_QUEUE] > 1 &&
	               !run_slots_admit_helper(&pool->slots) && !run_slots_have_waiters(&pool->slots);
	return starves ? CONTAINER_OF(pool->tasks[TASK_JOB].next, struct task, link) : NULL;
}

/* Releases the lock, and sees to it that so many threads are polling. */
static void unlock_and_wake(struct pool *pool, unsigned wanted)
{
	unsigned wakes = 0;
	if (!wanted && !pool->watching && starved_job(pool))
		wanted = 1;
	for (; load(&pool->polling) < wanted && pool->sleeping; wakes++) {
		pool->sleeping--;
		pool->polling++;
	}
	while (load(&pool->polling) < wanted && add_thread(pool))
		;
	lock_release(&pool->lock);
	while (wakes--)
		sem_post(&pool->alarm);
}

static unsigned pollers_wanted(struct pool *pool)
{
	const struct task *job = first_task(pool, TASK_JOB);
	unsigned helpers = job ? min_u64(job->threads_wanted, run_slots_free(&pool->slots)) : 0;
	return max_u64(min_u64(helpers, WAKE_FAN_OUT), first_task(pool, TASK_QUEUE) != NULL);
}

/* Takes the oldest task of the kind if its ticket is at most `last_seen`, and does the work. */
static bool take_task(struct pool *pool, enum task_kind kind, uint64_t last_seen)
{
	if (load(&pool->oldest_ticket[kind]) > last_seen)
		return false;
	lock_acquire(&pool->lock);
	struct task *task = first_task(pool, kind);
	if (!task || task->ticket > last_seen) {
		publish(pool, kind); /* A queue may have begun to wait for a slot since. */
		lock_release(&pool->lock);
		return false;
	}
	unsigned place = task->admit ? task->admit(task) : 0;
	if (!--task->threads_wanted)
		close_task(task);
	struct run_slot slot = { 0 };
	if (kind == TASK_JOB)
		slot = run_slots_take_for_helper(&pool->slots);
	pool->polling--;
	publish(pool, kind);
	unlock_and_wake(pool, pollers_wanted(pool));

	task->work(task, place);

	lock_acquire(&pool->lock);
	if (kind == TASK_JOB)
		run_slots_release(&pool->slots, slot);
	pool->polling++;
	publish(pool, kind);
	lock_release(&pool->lock);
	return true;
}

/* Lets one interval pass, unless the thread is eager and a job turns up. False once it is time to sleep. */
static bool await_next_poll(struct pool *pool, struct spin *spin, bool eager)
{
	bool stays = spin_on(spin);
	for (uint64_t until = spin->now_ns + POLL_INTERVAL_NS; stays && spin->now_ns < until;
	     stays = spin_on(spin))
		if (eager && load(&pool->oldest_ticket[TASK_JOB]) != NO_TICKET)
			break;
	return stays;
}

/*
 * The scheduler often wakes a thread on its waker's CPU, above all in a virtual machine, and takes
 * milliseconds to part them. By then the job that it was to help with is over.
 */
static void keep_off_the_submitters_cpu(struct pool *pool, uint64_t now_ns)
{
	static _Thread_local uint64_t moved_ns;
	int cpu = sched_getcpu();
	if (cpu != load(&pool->submitter_cpu) || pthread_equal(load(&pool->submitter), pthread_self()) ||
	    pool->size == 1 || now_ns - moved_ns < MOVE_INTERVAL_NS)
		return;
	moved_ns = now_ns;
	cpu_set_t allowed, others;
	if (cpu < 0 || sched_getaffinity(0, sizeof allowed, &allowed))
		return;
	others = allowed;
	CPU_CLR(cpu, &others);
	if (!sched_setaffinity(0, sizeof others, &others))
		sched_setaffinity(0, sizeof allowed, &allowed);
}

/* Takes tasks until there has been nothing to do for a while. */
static void poll_tasks(struct pool *pool)
{
	struct spin spin = { 0 };
	/* Large jobs come in series, so a thread that has just helped joins the next at once. */
	bool eager = false;
	for (uint64_t last_seen = load(&pool->last_ticket);;) {
		uint64_t newest = load(&pool->last_ticket), begin_ns = host_time_ns();
		if (load(&pool->oldest_ticket[TASK_JOB]) != NO_TICKET || newest != last_seen)
			keep_off_the_submitters_cpu(pool, begin_ns);
		bool helped = eager && take_task(pool, TASK_JOB, newest);
		if (helped || take_task(pool, TASK_QUEUE, last_seen) ||
		    (helped = take_task(pool, TASK_JOB, last_seen))) {
			eager = helped && host_time_ns() - begin_ns > POLL_INTERVAL_NS;
			spin = (struct spin){ 0 };
			last_seen = load(&pool->last_ticket);
			continue;
		}
		/* While tasks come and go, one thread stays, so that their submitters need wake nobody. */
		if (newest != last_seen && load(&pool->polling) == 1)
			spin.start_ns = begin_ns;
		last_seen = newest;
		if (!await_next_poll(pool, &spin, eager))
			return;
	}
}

/* Releases the lock. */
static void leave(struct pool *pool)
{
	bool is_last = !--pool->threads;
	lock_release(&pool->lock);
	if (is_last) {
		sem_destroy(&pool->alarm);
		free(pool);
	}
}

/* Releases the lock. A job's work-groups may wait for each other, so it must get helpers in the end. */
static void watch_starved_job(struct pool *pool)
{
	uint64_t ticket = starved_job(pool)->ticket, patience_ns = pool->slots.patience_ns;
	unsigned epoch = pool->slots.epoch;
	pool->watching = true;
	pool->polling--;
	lock_release(&pool->lock);
	atomic_int never_woken = 0;
	futex_wait_for(&never_woken, 0, patience_ns);
	lock_acquire(&pool->lock);
	pool->watching = false;
	pool->polling++;
	const struct task *job = starved_job(pool);
	if (job && job->ticket == ticket && pool->slots.epoch == epoch)
		run_slots_write_off(&pool->slots);
	publish(pool, TASK_JOB);
	lock_release(&pool->lock);
}

static void worker_main(void *argument)
{
	struct pool *pool = argument;
	for (;;) {
		poll_tasks(pool);
		lock_acquire(&pool->lock);
		if (pool->closed)
			break;
		/* A task submitted since the last poll has counted on this thread. */
		bool sleeps = !pollers_wanted(pool);
		if (sleeps && !pool->watching && starved_job(pool)) {
			watch_starved_job(pool);
			continue;
		}
		pool->polling -= sleeps;
		pool->sleeping += sleeps;
		lock_release(&pool->lock);
		while (sleeps && sem_wait(&pool->alarm))
			;
	}
	leave(pool);
}

void pool_after_fork(struct pool *pool)
{
	*pool = (struct pool){ .size = pool->size, .cpus = pool->cpus };
	sem_init(&pool->alarm, 0, 0);
	run_slots_init(&pool->slots, pool->size);
	for (int kind = 0; kind < TASK_KINDS; kind++) {
		list_init(&pool->tasks[kind]);
		publish(pool, kind);
	}
}

struct pool *pool_create(unsigned size, const cpu_set_t *cpus)
{
	struct pool *pool = malloc(sizeof *pool);
	if (!pool)
		return NULL;
	*pool = (struct pool){ .size = size, .cpus = *cpus };
	pool_after_fork(pool);
	return pool;
}

void pool_close(struct pool *pool)
{
	lock_acquire(&pool->lock);
	pool->closed = true;
	for (; pool->sleeping; pool->sleeping--)
		sem_post(&pool->alarm);
	/* The caller leaves like one more thread. */
	pool->threads++;
	leave(pool);
}

bool pool_start(struct pool *pool)
{
	lock_acquire(&pool->lock);
	bool started = pool->threads || add_thread(pool);
	lock_release(&pool->lock);
	return started;
}

void pool_submit(struct pool *pool, struct task *task)
{
	enum task_kind kind = task->kind;
	lock_acquire(&pool->lock);
	task->ticket = load(&pool->last_ticket) + 1;
	store(&pool->last_ticket, task->ticket);
	store(&pool->submitter, pthread_self());
	store(&pool->submitter_cpu, sched_getcpu());
	store(&task->open, true);
	task->cancelled = false;
	list_append(&pool->tasks[kind], &task->link);
	publish(pool, kind);
	unlock_and_wake(pool, first_task(pool, kind) != NULL);
}

bool pool_cancel(struct pool *pool, struct task *task)
{
	lock_acquire(&pool->lock);
	bool was_open = load(&task->open);
	task->cancelled = true;
	if (was_open) {
		close_task(task);
		publish(pool, task->kind);
	}
	lock_release(&pool->lock);
	return was_open;
}

bool pool_reopen(struct pool *pool, struct task *task)
{
	lock_acquire(&pool->lock);
	bool reopens = !task->cancelled;
	if (reopens && !task->threads_wanted++) {
		store(&task->open, true);
		list_append(&pool->tasks[task->kind], &task->link);
	}
	lock_release(&pool->lock);
	return reopens;
}

/* The number of free slots has changed, and with it whether jobs can have helpers. */
static void unlock_and_review_jobs(struct pool *pool)
{
	if (list_is_empty(&pool->tasks[TASK_JOB])) {
		lock_release(&pool->lock);
		return;
	}
	publish(pool, TASK_JOB);
	unlock_and_wake(pool, pollers_wanted(pool));
}

struct run_slot pool_acquire_slot(struct pool *pool)
{
	lock_acquire(&pool->lock);
	struct run_slot slot = run_slots_wait(&pool->slots, &pool->lock);
	unlock_and_review_jobs(pool);
	return slot;
}

void pool_release_slot(struct pool *pool, struct run_slot slot)
{
	lock_acquire(&pool->lock);
	run_slots_release(&pool->slots, slot);
	unlock_and_review_jobs(pool);
}

const struct run_slots *pool_slots(const struct pool *pool)
{
	return &pool->slots;
}
