/* The render engine: a thread that runs requests in order, and resets a context that hangs. */
#include "sim/kernel.h"

#include <errno.h>
#include <signal.h>
#include <time.h>

enum { HANGS_BEFORE_BAN = 3, INJECTED_HANG_NS = 200 * NS_PER_MS };

static struct engine {
	pthread_cond_t submitted, retired;
	bool started;
	struct request *first, *last; /* The first is the one that runs. */
	uint64_t last_submitted, last_retired;
} engine = { .submitted = PTHREAD_COND_INITIALIZER, .retired = PTHREAD_COND_INITIALIZER };

static void reset_context(struct context *context)
{
	context->state = (struct gpu_state){ 0 };
	if (++context->hangs >= HANGS_BEFORE_BAN || !context->recoverable)
		context->banned = true;
}

static void run_request(struct request *request)
{
	struct context *context = request->context;
	bool hangs = count_down(&machine.hang_batch);

	request->job.observed = perf_observes(context);
	pthread_mutex_unlock(&kernel_lock);
	if (hangs)
		nanosleep(&(struct timespec){ .tv_nsec = INJECTED_HANG_NS }, NULL);
	bool completed = !hangs && gpu_run(&request->job, &context->state);
	pthread_mutex_lock(&kernel_lock);
	if (!completed)
		reset_context(context);
}

static void *serve_requests(void *unused)
{
	pthread_mutex_lock(&kernel_lock);
	for (;;) {
		while (!engine.first)
			pthread_cond_wait(&engine.submitted, &kernel_lock);
		struct request *request = engine.first;

		if (request->context->banned)
			request->context->lost_batches++;
		else
			run_request(request);
		engine.first = request->next;
		engine.last_retired = request->number;
		request_free(request);
		pthread_cond_broadcast(&engine.retired);
	}
	return unused;
}

static bool start_thread(void)
{
	sigset_t all, previous;
	pthread_t thread;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	engine.started = !pthread_create(&thread, NULL, serve_requests, NULL);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	if (engine.started)
		pthread_detach(thread);
	return engine.started;
}

int engine_submit(struct request *request)
{
	if (!engine.started && !start_thread())
		return -ENOMEM;
	request->number = ++engine.last_submitted;
	for (uint32_t i = 0; i < request->job.binding_count; i++)
		request->objects[i]->last_request = request->number;
	*(engine.first ? &engine.last->next : &engine.first) = request;
	engine.last = request;
	pthread_cond_signal(&engine.submitted);
	return 0;
}

bool engine_finished(uint64_t request_number)
{
	return request_number <= engine.last_retired;
}

bool engine_wait(uint64_t request_number, int64_t timeout_ns)
{
	struct timespec deadline;

	clock_gettime(CLOCK_MONOTONIC, &deadline);
	uint64_t later_ns = deadline.tv_nsec + (uint64_t)(timeout_ns < 0 ? INT64_MAX : timeout_ns);
	deadline.tv_sec += (time_t)(later_ns / NS_PER_S);
	deadline.tv_nsec = (long)(later_ns % NS_PER_S);
	while (!engine_finished(request_number))
		if (pthread_cond_clockwait(&engine.retired, &kernel_lock, CLOCK_MONOTONIC, &deadline))
			break;
	return engine_finished(request_number);
}

void engine_cancel(struct context *context)
{
	if (engine.first && engine.first->context == context) {
		engine.first->job.cancelled = true;
		engine_wait(engine.first->number, -1);
	}
}

/* The parent's thread finishes what was submitted. */
void engine_forget_after_fork(void)
{
	engine = (struct engine){
		.submitted = PTHREAD_COND_INITIALIZER,
		.retired = PTHREAD_COND_INITIALIZER,
		.last_submitted = engine.last_submitted,
		.last_retired = engine.last_submitted,
	};
}
