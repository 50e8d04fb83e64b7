/*
 * A job's units are grouped into slices, and each thread has a lane: a range of slices that it takes from
 * the front. The owner starts alone with all of them. The first helper splits what is left evenly, and a
 * thread whose lane runs dry steals the back half of another's. So each thread touches mostly its own
 * lane's cache line, and the same part of the data from one job to the next.
 */
#include "cpu/job.h"

#include "cpu/counters.h"
#include "cpu/device.h"
#include "util/float_mode.h"
#include "util/spin.h"
#include "util/thread.h"

#include <pthread.h>
#include <stdlib.h>

enum {
	/* A thread takes at most this fraction of an even share at a time, so that the rest can be stolen. */
	TAKES_PER_LANE = 16,
	/* For the frames down to the job, the library functions that it calls, and signal handlers. */
	STACK_MARGIN_BYTES = 64 << 10,
	LARGEST_KEPT_SCRATCH_BYTES = 64 << 20,
	OWNER_SLEEPS = 1 << 30,
};

struct range {
	uint32_t first, end;
};

struct lane {
	_Alignas(CACHE_LINE_BYTES) _Atomic struct range range;
	atomic_bool has_thread;
};

struct spread {
	struct offer offer;
	const struct cpu_job *job;
	struct cpu_device *device;
	struct counts *counts;
	uint64_t slice_units;
	uint32_t slices, largest_take;
	unsigned lane_count;
	atomic_bool split;  /* Until then only lane 0 is set. */
	atomic_int helpers; /* That are at work; and OWNER_SLEEPS. */
	struct lane *lanes;
};

struct thread_state {
	struct cpu_worker worker;
	struct storage storage;
	unsigned last_lane;
};

static _Thread_local struct thread_state this_thread;

static void drop_scratch(void *argument)
{
	struct thread_state *thread = argument;
	storage_free(&thread->storage);
}

static pthread_key_t exit_key;
static bool has_exit_key;

static void create_exit_key(void)
{
	has_exit_key = !pthread_key_create(&exit_key, drop_scratch);
}

static bool reserve_scratch(struct thread_state *thread, size_t bytes)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	if (bytes <= thread->storage.mapped_bytes)
		return true;
	pthread_once(&once, create_exit_key);
	if (!has_exit_key || pthread_setspecific(exit_key, thread))
		return false;
	drop_scratch(thread);
	/* Not from the heap, where a forked child's leak checker would find it without its thread. */
	thread->worker.scratch = storage_map(&thread->storage, bytes);
	return thread->worker.scratch;
}

static bool take_front(struct spread *spread, struct lane *lane, struct range *taken)
{
	struct range range = atomic_load_explicit(&lane->range, memory_order_relaxed);
	do {
		if (range.first == range.end)
			return false;
		uint32_t count = min_u64(spread->largest_take, divide_up(range.end - range.first, 2));
		*taken = (struct range){ range.first, range.first + count };
	} while (!atomic_compare_exchange_weak(&lane->range, &range,
	                                       ((struct range){ taken->end, range.end })));
	return true;
}

static bool steal_into(struct spread *spread, unsigned own)
{
	if (!atomic_load(&spread->split))
		return false;
	for (unsigned i = 1; i < spread->lane_count; i++) {
		struct lane *victim = &spread->lanes[(own + i) % spread->lane_count];
		struct range range = atomic_load(&victim->range);
		while (range.first != range.end) {
			struct range kept = { range.first, range.first + (range.end - range.first) / 2 };
			if (atomic_compare_exchange_weak(&victim->range, &range, kept)) {
				atomic_store(&spread->lanes[own].range,
				             ((struct range){ kept.end, range.end }));
				return true;
			}
		}
	}
	return false;
}

/*
 * A helper leaves its CPU to a queue that waits for one, and the others steal what it has left. But once the
 * offer is withdrawn the owner may have stopped looking, so then it stays.
 */
static bool makes_way(struct spread *spread, unsigned lane)
{
	struct pool *pool = spread->device->pool;
	if (!lane || !run_slots_have_waiters(pool_slots(pool)))
		return false;
	spread->lanes[lane].has_thread = false;
	return pool_reopen(pool, &spread->offer);
}

static void work_in_lane(struct spread *spread, unsigned lane, struct cpu_worker *worker)
{
	const struct cpu_job *job = spread->job;
	do {
		for (struct range range; take_front(spread, &spread->lanes[lane], &range);) {
			job->run(job, worker, range.first * spread->slice_units,
			         range.end == spread->slices ? job->units : range.end * spread->slice_units);
			if (makes_way(spread, lane))
				return;
		}
	} while (steal_into(spread, lane));
}

static uint32_t lane_start(const struct spread *spread, unsigned lane, uint32_t first_left)
{
	return max_u64((uint64_t)spread->slices * lane / spread->lane_count, first_left);
}

static void split_into_lanes(struct spread *spread)
{
	struct range left = atomic_load(&spread->lanes[0].range);
	while (!atomic_compare_exchange_weak(
		&spread->lanes[0].range, &left,
		((struct range){ left.first, lane_start(spread, 1, left.first) })))
		;
	for (unsigned i = 1; i < spread->lane_count; i++) {
		struct range range = { lane_start(spread, i, left.first),
			               lane_start(spread, i + 1, left.first) };
		atomic_init(&spread->lanes[i].range, range);
		atomic_init(&spread->lanes[i].has_thread, false);
	}
	atomic_store(&spread->split, true);
}

static unsigned admit_helper(struct offer *offer)
{
	struct spread *spread = CONTAINER_OF(offer, struct spread, offer);
	if (!atomic_load(&spread->split))
		split_into_lanes(spread);
	unsigned lane = this_thread.last_lane % spread->lane_count;
	while (spread->lanes[lane].has_thread)
		lane = (lane + 1) % spread->lane_count;
	spread->lanes[lane].has_thread = true;
	atomic_fetch_add(&spread->helpers, 1);
	return this_thread.last_lane = lane;
}

/* One thread's part in a job. */
struct share {
	const struct cpu_job *job;
	struct cpu_device *device;
	struct counts *counts;
	struct spread *spread; /* Set for a helper. */
	unsigned lane;
	bool ran;
};

static void run_share(struct share *share, const struct runner *runner);

/* A helper that lacks the memory does nothing, and the others steal its lane. */
static void help(struct offer *offer, unsigned lane)
{
	struct spread *spread = CONTAINER_OF(offer, struct spread, offer);
	struct share share = { .job = spread->job,
		               .device = spread->device,
		               .counts = spread->counts,
		               .spread = spread,
		               .lane = lane };
	struct runner runner = runner_begin(spread->device);
	run_share(&share, &runner);
	runner_end(&runner);
	/* The spread may be gone right after this; a wake-up needs only its address. */
	atomic_int *helpers = &spread->helpers;
	host_tsan_release(helpers);
	if (atomic_fetch_sub(helpers, 1) == OWNER_SLEEPS + 1)
		futex_wake(helpers, 1);
}

static void wait_for_helpers(struct spread *spread)
{
	for (struct spin spin = { 0 }; atomic_load(&spread->helpers);) {
		if (spin_on(&spin))
			continue;
		atomic_fetch_or(&spread->helpers, OWNER_SLEEPS);
		for (int helpers; (helpers = atomic_load(&spread->helpers)) != OWNER_SLEEPS;)
			futex_wait(&spread->helpers, helpers);
		return;
	}
}

static void lead(const struct share *share, struct cpu_worker *worker)
{
	struct cpu_device *device = share->device;
	const struct cpu_job *job = share->job;
	uint64_t grain = job->grain ? job->grain : 1;
	unsigned threads = device->base.info.max_compute_units;
	if (job->units <= grain || threads == 1) {
		job->run(job, worker, 0, job->units);
		return;
	}
	struct spread spread = { .job = job, .device = device, .counts = share->counts };
	spread.slice_units = grain * divide_up(divide_up(job->units, grain), UINT32_MAX);
	spread.slices = divide_up(job->units, spread.slice_units);
	spread.lane_count = min_u64(threads, spread.slices);
	spread.largest_take = divide_up(spread.slices, spread.lane_count * TAKES_PER_LANE);
	spread.offer = (struct offer){
		.kind = OFFER_JOB, .seats = spread.lane_count - 1, .admit = admit_helper, .work = help
	};
	struct lane lanes[spread.lane_count];
	atomic_init(&lanes[0].range, ((struct range){ 0, spread.slices }));
	atomic_init(&lanes[0].has_thread, true);
	spread.lanes = lanes;

	pool_offer(device->pool, &spread.offer);
	work_in_lane(&spread, 0, worker);
	pool_withdraw(device->pool, &spread.offer);
	/* A split may have been under way, or a thief may have had slices in hand. */
	work_in_lane(&spread, 0, worker);
	wait_for_helpers(&spread);
	host_tsan_acquire(&spread.helpers);
}

static void work(const struct share *share, struct cpu_worker *worker)
{
	if (share->spread)
		work_in_lane(share->spread, share->lane, worker);
	else
		lead(share, worker);
}

static void work_counted(const struct share *share, struct cpu_worker *worker)
{
	struct counted_share counted = { .counts = share->counts, .worker = worker };
	counted_share_enter(&counted, share->device);
	work(share, worker);
	counted_share_leave(&counted);
}

struct runner runner_begin(struct cpu_device *device)
{
	size_t left = thread_stack_left(), margin = STACK_MARGIN_BYTES + CPU_SETSIZE * sizeof(struct lane);
	struct runner runner = {
		.device = device,
		.thread = &this_thread,
		.stack_bytes = left > margin ? left - margin : 0,
		.float_mode = float_mode_get(),
	};
	if ((runner.float_mode & ~FLOAT_MODE_FLAGS) != FLOAT_MODE_DEFAULT)
		float_mode_set(FLOAT_MODE_DEFAULT);
	return runner;
}

void runner_end(const struct runner *runner)
{
	if (float_mode_get() != runner->float_mode)
		float_mode_set(runner->float_mode);
	if (runner->thread->storage.mapped_bytes > LARGEST_KEPT_SCRATCH_BYTES)
		drop_scratch(runner->thread);
}

static void run_share_on(struct share *share, struct thread_state *thread)
{
	share->ran = reserve_scratch(thread, share->job->scratch_bytes);
	if (share->ran)
		(share->counts ? work_counted : work)(share, &thread->worker);
}

static void run_share_on_new_thread(void *share)
{
	run_share_on(share, &this_thread);
}

static void run_share(struct share *share, const struct runner *runner)
{
	if (share->job->stack_bytes < runner->stack_bytes)
		run_share_on(share, runner->thread);
	else
		thread_run_with_stack(share->job->stack_bytes, run_share_on_new_thread, share);
}

bool job_run(const struct runner *runner, const struct cpu_job *job, struct counts *counts)
{
	struct thread_state *thread = runner->thread;
	/*
	 * The time that it takes to get here is the error of every profiled command, so the smallest go
	 * straight on.
	 */
	if (job->units == 1 && !counts && job->stack_bytes < runner->stack_bytes &&
	    job->scratch_bytes <= thread->storage.mapped_bytes) {
		job->run(job, &thread->worker, 0, 1);
		return true;
	}
	struct share share = { .job = job, .device = runner->device, .counts = counts };
	if (job->units)
		run_share(&share, runner);
	return share.ran || !job->units;
}
