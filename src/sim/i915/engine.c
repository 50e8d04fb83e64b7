/*
 * The render engine and its scheduler. A context's requests run in order, and contexts take turns in time
 * slices. A request keeps a thread from its start to its end, which sleeps while the request is preempted.
 */
#include "sim/i915/kernel.h"

#include <errno.h>
#include <signal.h>
#include <time.h>

enum { TIME_SLICE_NS = NS_PER_MS, STACK_BYTES = 4 << 20 };
enum { HANGS_BEFORE_BAN = 3, SCORE_OF_A_BAN = 3, SCORE_OF_A_QUICK_HANG = 1, QUICK_HANG_SECONDS = 60 };

static struct engine {
	pthread_cond_t runnable, handed_over, retired;
	struct request *unfinished; /* Oldest first. */
	uint64_t last_submitted;
	unsigned idle_threads;
	/* Requests get the engine in the order in which they ask. */
	uint64_t next_ticket, serving;
	struct request *running;
	uint64_t slice_end_ns;
} engine = { .runnable = PTHREAD_COND_INITIALIZER,
	     .handed_over = PTHREAD_COND_INITIALIZER,
	     .retired = PTHREAD_COND_INITIALIZER };

static void blame_client(struct client *client, bool is_ban)
{
	uint64_t now_ns = host_now_ns();
	bool is_quick = client->hung_ns && now_ns - client->hung_ns < (uint64_t)QUICK_HANG_SECONDS * NS_PER_S;

	client->ban_score += (is_ban ? SCORE_OF_A_BAN : 0) + (is_quick ? SCORE_OF_A_QUICK_HANG : 0);
	client->hung_ns = now_ns;
}

static void reset_context(struct context *context)
{
	context->state = (struct gpu_state){ 0 };
	if (++context->hangs >= HANGS_BEFORE_BAN || !context->recoverable)
		context->banned = true;
	if (context->client)
		blame_client(context->client, context->banned);
}

static void ask_to_yield(void)
{
	struct gpu_job *job = &engine.running->job;

	job->yield_at_ns = min_u64(job->yield_at_ns, max_u64(engine.slice_end_ns, host_now_ns()));
}

static void take_engine(struct request *request)
{
	uint64_t ticket = engine.next_ticket++;

	if (engine.running)
		ask_to_yield();
	while (engine.serving != ticket)
		pthread_cond_wait(&engine.handed_over, &kernel_lock);
	uint64_t now_ns = host_now_ns();
	engine.running = request;
	engine.slice_end_ns = now_ns + TIME_SLICE_NS;
	/*
	 * Even with no other client, the kernel's heartbeat needs the engine after three of its 2.5 s
	 * steps.
	 */
	request->job.yield_at_ns = now_ns + machine.hangcheck_ns / 8 * 3;
	if (engine.next_ticket != ticket + 1)
		ask_to_yield();
	perf_describe(request->context, &request->job.counting);
}

static void leave_engine(void)
{
	engine.running = NULL;
	engine.serving++;
	pthread_cond_broadcast(&engine.handed_over);
}

static void yield(struct gpu_job *job)
{
	pthread_mutex_lock(&kernel_lock);
	leave_engine();
	take_engine(CONTAINER_OF(job, struct request, job));
	pthread_mutex_unlock(&kernel_lock);
}

static void run_request(struct request *request)
{
	struct context *context = request->context;

	take_engine(request);
	request->job.hangs = count_down(&machine.hang_batch);
	pthread_mutex_unlock(&kernel_lock);
	bool completed = gpu_run(&request->job, &context->state);
	pthread_mutex_lock(&kernel_lock);
	leave_engine();
	if (!completed)
		reset_context(context);
}

static struct request *first_of(const struct context *context)
{
	struct request *request = engine.unfinished;

	while (request && request->context != context)
		request = request->next;
	return request;
}

static struct request *first_runnable(void)
{
	struct request *request = engine.unfinished;

	while (request && (request->has_thread || request != first_of(request->context)))
		request = request->next;
	return request;
}

static void retire(struct request *request)
{
	struct request **link = &engine.unfinished;

	while (*link != request)
		link = &(*link)->next;
	*link = request->next;
	request_free(request);
	pthread_cond_broadcast(&engine.retired);
}

static void *serve_requests(void *unused)
{
	pthread_mutex_lock(&kernel_lock);
	for (;;) {
		struct request *request;

		while (!(request = first_runnable()))
			pthread_cond_wait(&engine.runnable, &kernel_lock);
		request->has_thread = true;
		engine.idle_threads--;
		if (request->context->banned)
			request->context->lost_batches++;
		else
			run_request(request);
		retire(request);
		engine.idle_threads++;
	}
	return unused;
}

static bool start_thread(void)
{
	sigset_t all, previous;
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	bool started = !pthread_create(&thread, &attributes, serve_requests, NULL);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	pthread_attr_destroy(&attributes);
	engine.idle_threads += started;
	return started;
}

int engine_submit(struct request *request)
{
	struct request **link = &engine.unfinished;
	unsigned runnable = !first_of(request->context);

	for (; *link; link = &(*link)->next)
		runnable += !(*link)->has_thread && *link == first_of((*link)->context);
	if (runnable > engine.idle_threads && !start_thread())
		return -ENOMEM;
	request->number = ++engine.last_submitted;
	request->job.submitted_ns = host_now_ns();
	request->job.yield = yield;
	for (uint32_t i = 0; i < request->job.binding_count; i++)
		request->objects[i]->last_request = request->number;
	*link = request;
	pthread_cond_signal(&engine.runnable);
	return 0;
}

static bool is_used_up_to(const struct object *object, uint64_t number)
{
	for (const struct request *request = engine.unfinished; request && request->number <= number;
	     request = request->next)
		for (uint32_t i = 0; i < request->job.binding_count; i++)
			if (request->objects[i] == object)
				return true;
	return false;
}

bool engine_uses(const struct object *object)
{
	return is_used_up_to(object, object->last_request);
}

bool engine_wait(const struct object *object, int64_t timeout_ns)
{
	uint64_t number = object->last_request;
	struct timespec deadline;

	clock_gettime(CLOCK_MONOTONIC, &deadline);
	uint64_t later_ns = deadline.tv_nsec + (uint64_t)(timeout_ns < 0 ? INT64_MAX : timeout_ns);
	deadline.tv_sec += (time_t)(later_ns / NS_PER_S);
	deadline.tv_nsec = (long)(later_ns % NS_PER_S);
	while (is_used_up_to(object, number))
		if (pthread_cond_clockwait(&engine.retired, &kernel_lock, CLOCK_MONOTONIC, &deadline))
			break;
	return !is_used_up_to(object, number);
}

void engine_cancel(struct context *context)
{
	for (struct request *request; (request = first_of(context));) {
		request->job.cancelled = true;
		pthread_cond_wait(&engine.retired, &kernel_lock);
	}
}

/* The parent's threads finish what was submitted. */
void engine_forget_after_fork(void)
{
	engine = (struct engine){
		.runnable = PTHREAD_COND_INITIALIZER,
		.handed_over = PTHREAD_COND_INITIALIZER,
		.retired = PTHREAD_COND_INITIALIZER,
		.last_submitted = engine.last_submitted,
	};
}
