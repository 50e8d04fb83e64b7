/*
 * Threads enqueue random command graphs into shared queues of every kind. Each thread has its own buffers
 * and a sequential model of them, and gives each command the events that the model says it depends on.
 * STRESS_ROUNDS runs more seeds than CI does.
 */
#include "command_buffers.h"
#include "fixtures.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
	THREADS = 3,
	MOST_DEVICES = 3,
	MOST_QUEUES = 2 * MOST_DEVICES,
	CELLS = 4,
	MOST_STEPS = 400,
	NONE = -1
};

static struct {
	cl_context context;
	cl_program program;
	cl_command_queue queues[MOST_QUEUES]; /* The even ones are in order. */
	unsigned queue_count, steps;
	size_t words; /* In a buffer. */
} shared;

/* A buffer holds word[i] = base + i * stride, so the model of one is two numbers. */
struct cell {
	cl_mem buffer;
	cl_uint base, stride;
	int last_step;
};

struct step {
	cl_event event;
	unsigned queue;
	int after[2]; /* The steps that it must follow. */
	bool must_fail;
	cl_uint *read; /* If it is a read: where to, and what it should find. */
	struct cell expected;
	atomic_int callbacks;
};

struct actor {
	pthread_t thread;
	struct rng rng;
	cl_kernel kernel;
	struct cell cells[CELLS];
	struct step steps[MOST_STEPS];
	cl_event user_event;
	cl_int error; /* The first; checked on the main thread. */
};

static void note(struct actor *actor, cl_int error)
{
	if (!actor->error)
		actor->error = error;
}

static void open_gate(struct actor *actor)
{
	if (actor->user_event)
		note(actor, clSetUserEventStatus(actor->user_event, CL_COMPLETE) ||
		                    clReleaseEvent(actor->user_event));
	actor->user_event = NULL;
}

/* An in-order queue's own order stands in for some of the events. */
static cl_uint gather_waits(struct actor *actor, const struct step *step, cl_event waits[3])
{
	cl_uint count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(step->after); i++) {
		const struct step *earlier = step->after[i] == NONE ? NULL : &actor->steps[step->after[i]];
		if (earlier &&
		    (earlier->queue != step->queue || step->queue % 2 || rng_below(&actor->rng, 2)))
			waits[count++] = earlier->event;
	}
	if (!actor->user_event && !rng_below(&actor->rng, 12))
		waits[count++] = actor->user_event = clCreateUserEvent(shared.context, NULL);
	return count;
}

static cl_int set_stir_arguments(cl_kernel kernel, struct cell *to, const struct cell *from, cl_uint stride)
{
	to->base = to->base * 3 + from->base;
	to->stride = to->stride * 3 + from->stride + stride;
	return clSetKernelArg(kernel, 0, sizeof(cl_mem), &to->buffer) ||
	       clSetKernelArg(kernel, 1, sizeof(cl_mem), &from->buffer) ||
	       clSetKernelArg(kernel, 2, sizeof stride, &stride);
}

/* A few launches, for either queue of the step's device. */
static cl_command_buffer_khr record_stirs(struct actor *actor, const struct step *step, struct cell *to,
                                          const struct cell *from)
{
	cl_command_buffer_khr commands = KHR(clCreateCommandBufferKHR)(
		1, &shared.queues[step->queue ^ rng_below(&actor->rng, 2)], NULL, NULL);
	for (cl_uint n = rng_below(&actor->rng, 4); n; n--) {
		note(actor, set_stir_arguments(actor->kernel, to, from, n));
		note(actor, RECORD(clCommandNDRangeKernelKHR, commands, actor->kernel, 1, NULL, &shared.words,
		                   &(size_t){ 64 }));
		note(actor, KHR(clCommandBarrierWithWaitListKHR)(commands, NULL, NULL, 0, NULL, NULL, NULL));
	}
	note(actor, KHR(clFinalizeCommandBufferKHR)(commands));
	return commands;
}

static cl_int enqueue_work(struct actor *actor, struct step *step, struct cell *to, const struct cell *from)
{
	cl_command_queue queue = shared.queues[step->queue];
	cl_event storage[3], *event = &step->event;
	cl_uint count = gather_waits(actor, step, storage), value = rng_next(&actor->rng);
	const cl_event *waits = count ? storage : NULL;
	size_t bytes = shared.words * sizeof value;
	switch (rng_below(&actor->rng, 8)) {
	case 0:
		to->base = value;
		to->stride = 0;
		return clEnqueueFillBuffer(queue, to->buffer, &value, sizeof value, 0, bytes, count, waits,
		                           event);
	case 1:
		to->base = from->base;
		to->stride = from->stride;
		return clEnqueueCopyBuffer(queue, from->buffer, to->buffer, 0, 0, bytes, count, waits, event);
	case 2:
		step->expected = *from;
		step->read = malloc(bytes);
		return clEnqueueReadBuffer(queue, from->buffer, !actor->user_event && value % 4 == 0, 0,
		                           bytes, step->read, count, waits, event);
	case 3:
		return (value % 2 ? clEnqueueMarkerWithWaitList : clEnqueueBarrierWithWaitList)(queue, count,
		                                                                                waits, event);
	case 4: {
		cl_command_buffer_khr commands = record_stirs(actor, step, to, from);
		return KHR(clEnqueueCommandBufferKHR)(1, &queue, commands, count, waits, event) ||
		       KHR(clReleaseCommandBufferKHR)(commands);
	}
	default:
		return set_stir_arguments(actor->kernel, to, from, value) ||
		       clEnqueueNDRangeKernel(queue, actor->kernel, 1, NULL, &shared.words, &(size_t){ 64 },
		                              count, waits, event);
	}
}

/* If this ran, the model would no longer match. */
static cl_int enqueue_doomed(struct step *step, const struct cell *to)
{
	cl_event user_event = clCreateUserEvent(shared.context, NULL);
	step->must_fail = true;
	return clEnqueueFillBuffer(shared.queues[step->queue], to->buffer, "doom", 4, 0, 4, 1, &user_event,
	                           &step->event) ||
	       clSetUserEventStatus(user_event, -1) || clReleaseEvent(user_event);
}

static void *act(void *argument)
{
	struct actor *actor = argument;
	struct rng *rng = &actor->rng;
	for (int i = 0; i < (int)shared.steps && !actor->error; i++) {
		struct step *step = &actor->steps[i];
		unsigned first = rng_below(rng, CELLS),
			 second = (first + 1 + rng_below(rng, CELLS - 1)) % CELLS;
		struct cell *to = &actor->cells[first], *from = &actor->cells[second];
		step->queue = rng_below(rng, shared.queue_count);
		if (rng_below(rng, 20)) {
			step->after[0] = to->last_step;
			step->after[1] = from->last_step;
			to->last_step = from->last_step = i;
			note(actor, enqueue_work(actor, step, to, from));
		} else {
			note(actor, enqueue_doomed(step, to));
		}
		note(actor, clSetEventCallback(step->event, rng_below(rng, 3), count_call, &step->callbacks));
		/* A thread never blocks with its user event unset, as others may be waiting behind that. */
		if (!rng_below(rng, 10))
			open_gate(actor);
		if (!actor->user_event && !step->must_fail && !rng_below(rng, 10))
			note(actor, rng_below(rng, 2) ? clFinish(shared.queues[step->queue])
			                              : clWaitForEvents(1, &step->event));
	}
	open_gate(actor);
	return NULL;
}

static void check_words(const cl_uint *words, const struct cell *model)
{
	for (cl_uint i = 0; i < shared.words; i++)
		if (words[i] != model->base + i * model->stride)
			fail_msg("word %u is %u, not %u", i, words[i], model->base + i * model->stride);
}

static void check_step(struct actor *actor, struct step *step, cl_ulong queue_ends[MOST_QUEUES])
{
	await_value(&step->callbacks, 1);
	assert_int_equal(event_status(step->event),
	                 step->must_fail ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE);
	if (step->must_fail)
		return;
	cl_ulong start = event_stamp(step->event, CL_PROFILING_COMMAND_START);
	cl_ulong end = event_stamp(step->event, CL_PROFILING_COMMAND_END);
	assert_in_range(event_stamp(step->event, CL_PROFILING_COMMAND_SUBMIT),
	                event_stamp(step->event, CL_PROFILING_COMMAND_QUEUED), start);
	assert_in_range(start, step->queue % 2 ? 1 : queue_ends[step->queue], end);
	queue_ends[step->queue] = end;
	for (size_t i = 0; i < ARRAY_SIZE(step->after); i++)
		if (step->after[i] != NONE)
			assert_true(event_stamp(actor->steps[step->after[i]].event,
			                        CL_PROFILING_COMMAND_END) <= start);
	if (step->read)
		check_words(step->read, &step->expected);
}

static void check_and_dismiss(struct actor *actor)
{
	cl_ulong queue_ends[MOST_QUEUES] = { 0 };
	assert_cl(actor->error);
	for (unsigned i = 0; i < shared.steps; i++)
		check_step(actor, &actor->steps[i], queue_ends);
	for (unsigned i = 0; i < shared.steps; i++) {
		RELEASE_EVENTS(actor->steps[i].event);
		free(actor->steps[i].read);
	}
	for (struct cell *cell = actor->cells; cell < actor->cells + CELLS; cell++) {
		check_words(clEnqueueMapBuffer(shared.queues[0], cell->buffer, CL_TRUE, CL_MAP_READ, 0,
		                               shared.words * sizeof(cl_uint), 0, NULL, NULL, NULL),
		            cell);
		assert_cl(clReleaseMemObject(cell->buffer));
	}
	assert_cl(clReleaseKernel(actor->kernel));
}

static void run_round(unsigned round)
{
	static struct actor actors[THREADS];
	void *zeroes = calloc(shared.words, sizeof(cl_uint));
	memset(actors, 0, sizeof actors);
	for (struct actor *actor = actors; actor < actors + THREADS; actor++) {
		actor->rng = (struct rng){ round * THREADS + (actor - actors) };
		actor->kernel = clCreateKernel(shared.program, "stir", NULL);
		for (struct cell *cell = actor->cells; cell < actor->cells + CELLS; cell++)
			*cell = (struct cell){ .last_step = NONE,
				               .buffer = clCreateBuffer(shared.context, CL_MEM_COPY_HOST_PTR,
				                                        shared.words * sizeof(cl_uint),
				                                        zeroes, NULL) };
		assert_false(pthread_create(&actor->thread, NULL, act, actor));
	}
	free(zeroes);
	for (int i = 0; i < THREADS; i++)
		pthread_join(actors[i].thread, NULL);
	for (unsigned i = 0; i < shared.queue_count; i++)
		assert_cl(clFinish(shared.queues[i]));
	for (int i = 0; i < THREADS; i++)
		check_and_dismiss(&actors[i]);
}

/* The device and, if it can be split, two parts of it. */
static void set_up(void)
{
	const cl_device_partition_property halves[] = { CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0 };
	cl_device_id devices[MOST_DEVICES] = { test_device() };
	cl_uint count = clCreateSubDevices(devices[0], halves, 2, devices + 1, NULL) ? 1 : MOST_DEVICES;
	shared.context = clCreateContext(NULL, count, devices, NULL, NULL, NULL);
	shared.program =
		build_program_in(shared.context,
	                         "kernel void stir(global uint *to, global const uint *from, uint stride)"
	                         "{ uint i = get_global_id(0); to[i] = to[i] * 3 + from[i] + i * stride; }",
	                         NULL);
	for (shared.queue_count = 0; shared.queue_count < 2 * count; shared.queue_count++) {
		cl_command_queue_properties order =
			shared.queue_count % 2 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0;
		shared.queues[shared.queue_count] =
			clCreateCommandQueue(shared.context, devices[shared.queue_count / 2],
		                             CL_QUEUE_PROFILING_ENABLE | order, NULL);
	}
}

TEST(random_graphs_match_a_sequential_model)
{
	const char *asked = getenv("STRESS_ROUNDS");
	unsigned rounds = asked ? strtoul(asked, NULL, 10) : test_device_is_cpu() ? 8 : 2;
	set_up();
	for (unsigned round = 0; round < rounds; round++) {
		/*
		 * Large buffers bring helpers into each command, and small ones leave more races to the
		 * queues.
		 */
		bool large = test_device_is_cpu() && round % 4 == 3;
		shared.words = large ? 1 << 17 : 256;
		shared.steps = large || !test_device_is_cpu() ? MOST_STEPS / 5 : MOST_STEPS;
		run_round(round);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_graphs_match_a_sequential_model),
	};
	return run_cl_tests(tests, argc, argv);
}
