#include "cpu/pool.h"

#include "util/macros.h"
#include "util/spin.h"
#include "util/thread.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum {
	/* An offer is ripe once a poller has seen it on two polls. */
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
	_Atomic uint64_t oldest_ticket[OFFER_KINDS]; /* Of the offers that could be taken now. */
	atomic_uint polling;                         /* Including the threads that are on their way. */

	/* Who made the last offer, and where. */
	_Atomic pthread_t maker;
	atomic_int maker_cpu;
	char gap[CACHE_LINE_BYTES];

	struct lock lock;
	struct list offers[OFFER_KINDS];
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

static struct offer *first_offer(struct pool *pool, enum offer_kind kind)
{
	if (list_is_empty(&pool->offers[kind]) ||
	    (kind == OFFER_JOB && !run_slots_admit_helper(&pool->slots)))
		return NULL;
	return CONTAINER_OF(pool->offers[kind].next, struct offer, link);
}

static void publish(struct pool *pool, enum offer_kind kind)
{
	const struct offer *offer = first_offer(pool, kind);
	store(&pool->oldest_ticket[kind], offer ? offer->ticket : NO_TICKET);
}

static void close_offer(struct offer *offer)
{
	list_remove(&offer->link);
	store(&offer->open, false);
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
static const struct offer *starved_job(struct pool *pool)
{
	bool starves = !list_is_empty(&pool->offers[OFFER_JOB]) && pool->slots.held[HOLDER_QUEUE] > 1 &&
	               !run_slots_admit_helper(&pool->slots) && !run_slots_have_waiters(&pool->slots);
	return starves ? CONTAINER_OF(pool->offers[OFFER_JOB].next, struct offer, link) : NULL;
}

/* Releases the lock, and sees to it that so many threads are polling. */
static void unlock_and_summon(struct pool *pool, unsigned wanted)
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
	const struct offer *job = first_offer(pool, OFFER_JOB);
	unsigned helpers = job ? min_u64(job->seats, run_slots_free(&pool->slots)) : 0;
	return max_u64(min_u64(helpers, WAKE_FAN_OUT), first_offer(pool, OFFER_QUEUE) != NULL);
}

/* Takes the oldest offer of the kind if its ticket is at most `ripe`, and does the work. */
static bool take_offer(struct pool *pool, enum offer_kind kind, uint64_t ripe)
{
	if (load(&pool->oldest_ticket[kind]) > ripe)
		return false;
	lock_acquire(&pool->lock);
	struct offer *offer = first_offer(pool, kind);
	if (!offer || offer->ticket > ripe) {
		publish(pool, kind); /* A queue may have begun to wait for a slot since. */
		lock_release(&pool->lock);
		return false;
	}
	unsigned seat = offer->admit ? offer->admit(offer) : 0;
	if (!--offer->seats)
		close_offer(offer);
	struct run_slot slot = { 0 };
	if (kind == OFFER_JOB)
		slot = run_slots_take_for_helper(&pool->slots);
	pool->polling--;
	publish(pool, kind);
	unlock_and_summon(pool, pollers_wanted(pool));

	offer->work(offer, seat);

	lock_acquire(&pool->lock);
	if (kind == OFFER_JOB)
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
		if (eager && load(&pool->oldest_ticket[OFFER_JOB]) != NO_TICKET)
			break;
	return stays;
}

/*
 * The scheduler often wakes a thread on its waker's CPU, above all in a virtual machine, and takes
 * milliseconds to part them. By then the job that it was to help with is over.
 */
static void keep_off_the_makers_cpu(struct pool *pool, uint64_t now_ns)
{
	static _Thread_local uint64_t moved_ns;
	int cpu = sched_getcpu();
	if (cpu != load(&pool->maker_cpu) || pthread_equal(load(&pool->maker), pthread_self()) ||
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

/* Takes offers until there has been nothing to do for a while. */
static void poll_offers(struct pool *pool)
{
	struct spin spin = { 0 };
	/* Large jobs come in series, so a thread that has just helped joins the next at once. */
	bool eager = false;
	for (uint64_t ripe = load(&pool->last_ticket);;) {
		uint64_t newest = load(&pool->last_ticket), begin_ns = host_time_ns();
		if (load(&pool->oldest_ticket[OFFER_JOB]) != NO_TICKET || newest != ripe)
			keep_off_the_makers_cpu(pool, begin_ns);
		bool helped = eager && take_offer(pool, OFFER_JOB, newest);
		if (helped || take_offer(pool, OFFER_QUEUE, ripe) ||
		    (helped = take_offer(pool, OFFER_JOB, ripe))) {
			eager = helped && host_time_ns() - begin_ns > POLL_INTERVAL_NS;
			spin = (struct spin){ 0 };
			ripe = load(&pool->last_ticket);
			continue;
		}
		/* While offers come and go, one thread stays, so that their makers need wake nobody. */
		if (newest != ripe && load(&pool->polling) == 1)
			spin.start_ns = begin_ns;
		ripe = newest;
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
	const struct offer *job = starved_job(pool);
	if (job && job->ticket == ticket && pool->slots.epoch == epoch)
		run_slots_write_off(&pool->slots);
	publish(pool, OFFER_JOB);
	lock_release(&pool->lock);
}

static void worker_main(void *argument)
{
	struct pool *pool = argument;
	for (;;) {
		poll_offers(pool);
		lock_acquire(&pool->lock);
		if (pool->closed)
			break;
		/* An offer made since the last poll has counted on this thread. */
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
	for (int kind = 0; kind < OFFER_KINDS; kind++) {
		list_init(&pool->offers[kind]);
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

void pool_offer(struct pool *pool, struct offer *offer)
{
	enum offer_kind kind = offer->kind;
	lock_acquire(&pool->lock);
	offer->ticket = load(&pool->last_ticket) + 1;
	store(&pool->last_ticket, offer->ticket);
	store(&pool->maker, pthread_self());
	store(&pool->maker_cpu, sched_getcpu());
	store(&offer->open, true);
	offer->withdrawn = false;
	list_append(&pool->offers[kind], &offer->link);
	publish(pool, kind);
	unlock_and_summon(pool, first_offer(pool, kind) != NULL);
}

bool pool_withdraw(struct pool *pool, struct offer *offer)
{
	lock_acquire(&pool->lock);
	bool was_open = load(&offer->open);
	offer->withdrawn = true;
	if (was_open) {
		close_offer(offer);
		publish(pool, offer->kind);
	}
	lock_release(&pool->lock);
	return was_open;
}

bool pool_reopen(struct pool *pool, struct offer *offer)
{
	lock_acquire(&pool->lock);
	bool reopens = !offer->withdrawn;
	if (reopens && !offer->seats++) {
		store(&offer->open, true);
		list_append(&pool->offers[offer->kind], &offer->link);
	}
	lock_release(&pool->lock);
	return reopens;
}

/* The number of free slots has changed, and with it whether jobs can have helpers. */
static void unlock_and_review_jobs(struct pool *pool)
{
	if (list_is_empty(&pool->offers[OFFER_JOB])) {
		lock_release(&pool->lock);
		return;
	}
	publish(pool, OFFER_JOB);
	unlock_and_summon(pool, pollers_wanted(pool));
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
