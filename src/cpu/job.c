/*
 * A job's units are grouped into slices, and each thread has a deque: a range of slices that it takes from
 * the front. The owner starts alone with all of them. The first helper splits what is left evenly, and a
 * thread whose deque runs dry steals the back half of another's. So each thread touches mostly its own
 * deque's cache line, and the same part of the data from one job to the next.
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
	TAKES_PER_DEQUE = 16,
	/* For the frames down to the job, the library functions that it calls, and signal handlers. */
	STACK_MARGIN_BYTES = 64 << 10,
	LARGEST_KEPT_SCRATCH_BYTES = 64 << 20,
	OWNER_SLEEPS = 1 << 30,
};

struct range {
	uint32_t first, end;
};

struct deque {
	_Alignas(CACHE_LINE_BYTES) _Atomic struct range range;
	atomic_bool has_thread;
};

struct parallel_run {
	struct task task;
	const struct cpu_job *job;
	struct cpu_device *device;
	struct counts *counts;
	uint64_t slice_units;
	uint32_t slices, largest_take;
	unsigned deque_count;
	atomic_bool split;  /* Until then only deque 0 is set. */
	atomic_int helpers; /* That are at work; and OWNER_SLEEPS. */
	struct deque *deques;
};

struct thread_state {
	struct cpu_worker worker;
	struct storage storage;
	unsigned last_deque;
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

static bool take_front(struct parallel_run *parallel, struct deque *deque, struct range *taken)
{
	struct range range = atomic_load_explicit(&deque->range, memory_order_relaxed);
	do {
		if (range.first == range.end)
			return false;
		uint32_t count = min_u64(parallel->largest_take, divide_up(range.end - range.first, 2));
		*taken = (struct range){ range.first, range.first + count };
	} while (!atomic_compare_exchange_weak(&deque->range, &range,
	                                       ((struct range){ taken->end, range.end })));
	return true;
}

static bool steal_into(struct parallel_run *parallel, unsigned own)
{
	if (!atomic_load(&parallel->split))
		return false;
	for (unsigned i = 1; i < parallel->deque_count; i++) {
		struct deque *victim = &parallel->deques[(own + i) % parallel->deque_count];
		struct range range = atomic_load(&victim->range);
		while (range.first != range.end) {
			struct range kept = { range.first, range.first + (range.end - range.first) / 2 };
			if (atomic_compare_exchange_weak(&victim->range, &range, kept)) {
				atomic_store(&parallel->deques[own].range,
				             ((struct range){ kept.end, range.end }));
				return true;
			}
		}
	}
	return false;
}

/*
 * A helper leaves its CPU to a queue that waits for one, and the others steal what it has left. But once the
 * task is cancelled the owner may have stopped looking, so then it stays.
 */
static bool makes_way(struct parallel_run *parallel, unsigned deque)
{
	struct pool *pool = parallel->device->pool;
	if (!deque || !run_slots_have_waiters(pool_slots(pool)))
		return false;
	parallel->deques[deque].has_thread = false;
	return pool_reopen(pool, &parallel->task);
}

static void drain_deque(struct parallel_run *parallel, unsigned deque, struct cpu_worker *worker)
{
	const struct cpu_job *job = parallel->job;
	do {
		for (struct range range; take_front(parallel, &parallel->deques[deque], &range);) {
			job->run(job, worker, range.first * parallel->slice_units,
			         range.end == parallel->slices ? job->units
			                                       : range.end * parallel->slice_units);
			if (makes_way(parallel, deque))
				return;
		}
	} while (steal_into(parallel, deque));
}

static uint32_t deque_start(const struct parallel_run *parallel, unsigned deque, uint32_t first_left)
{
	return max_u64((uint64_t)parallel->slices * deque / parallel->deque_count, first_left);
}

static void split_into_deques(struct parallel_run *parallel)
{
	struct range left = atomic_load(&parallel->deques[0].range);
	while (!atomic_compare_exchange_weak(
		&parallel->deques[0].range, &left,
		((struct range){ left.first, deque_start(parallel, 1, left.first) })))
		;
	for (unsigned i = 1; i < parallel->deque_count; i++) {
		struct range range = { deque_start(parallel, i, left.first),
			               deque_start(parallel, i + 1, left.first) };
		atomic_init(&parallel->deques[i].range, range);
		atomic_init(&parallel->deques[i].has_thread, false);
	}
	atomic_store(&parallel->split, true);
}

static unsigned admit_helper(struct task *task)
{
	struct parallel_run *parallel = CONTAINER_OF(task, struct parallel_run, task);
	if (!atomic_load(&parallel->split))
		split_into_deques(parallel);
	unsigned deque = this_thread.last_deque % parallel->deque_count;
	while (parallel->deques[deque].has_thread)
		deque = (deque + 1) % parallel->deque_count;
	parallel->deques[deque].has_thread = true;
	atomic_fetch_add(&parallel->helpers, 1);
	return this_thread.last_deque = deque;
}

/* One thread's part in a job. */
struct share {
	const struct cpu_job *job;
	struct cpu_device *device;
	struct counts *counts;
	struct parallel_run *parallel; /* Set for a helper. */
	unsigned deque;
	bool ran;
};

static void run_share(struct share *share, const struct runner *runner);

/* A helper that lacks the memory does nothing, and the others steal its deque. */
static void help(struct task *task, unsigned deque)
{
	struct parallel_run *parallel = CONTAINER_OF(task, struct parallel_run, task);
	struct share share = { .job = parallel->job,
		               .device = parallel->device,
		               .counts = parallel->counts,
		               .parallel = parallel,
		               .deque = deque };
	struct runner runner = runner_begin(parallel->device);
	run_share(&share, &runner);
	runner_end(&runner);
	/* The run may be gone right after this; a wake-up needs only its address. */
	atomic_int *helpers = &parallel->helpers;
	host_tsan_release(helpers);
	if (atomic_fetch_sub(helpers, 1) == OWNER_SLEEPS + 1)
		futex_wake(helpers, 1);
}

static void wait_for_helpers(struct parallel_run *parallel)
{
	for (struct spin spin = { 0 }; atomic_load(&parallel->helpers);) {
		if (spin_on(&spin))
			continue;
		atomic_fetch_or(&parallel->helpers, OWNER_SLEEPS);
		for (int helpers; (helpers = atomic_load(&parallel->helpers)) != OWNER_SLEEPS;)
			futex_wait(&parallel->helpers, helpers);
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
	struct parallel_run parallel = { .job = job, .device = device, .counts = share->counts };
	parallel.slice_units = grain * divide_up(divide_up(job->units, grain), UINT32_MAX);
	parallel.slices = divide_up(job->units, parallel.slice_units);
	parallel.deque_count = min_u64(threads, parallel.slices);
	parallel.largest_take = divide_up(parallel.slices, parallel.deque_count * TAKES_PER_DEQUE);
	parallel.task = (struct task){ .kind = TASK_JOB,
		                       .threads_wanted = parallel.deque_count - 1,
		                       .admit = admit_helper,
		                       .work = help };
	struct deque deques[parallel.deque_count];
	atomic_init(&deques[0].range, ((struct range){ 0, parallel.slices }));
	atomic_init(&deques[0].has_thread, true);
	parallel.deques = deques;

	pool_submit(device->pool, &parallel.task);
	drain_deque(&parallel, 0, worker);
	pool_cancel(device->pool, &parallel.task);
	/* A split may have been under way, or a thief may have had slices in hand. */
	drain_deque(&parallel, 0, worker);
	wait_for_helpers(&parallel);
	host_tsan_acquire(&parallel.helpers);
}

static void work(const struct share *share, struct cpu_worker *worker)
{
	if (share->parallel)
		drain_deque(share->parallel, share->deque, worker);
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
	size_t left = thread_stack_left(), margin = STACK_MARGIN_BYTES + CPU_SETSIZE * sizeof(struct deque);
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
