/* Running a job, and its view of memory. */
#include "sim/gpu/gpu.h"

#include <fenv.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <time.h>

struct activity gpu_activity;
unsigned gpu_preempted_walkers;

void gpu_fault(struct gpu *gpu, const char *rule, const char *format, ...)
{
	char text[384];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof text, format, arguments);
	va_end(arguments);
	complain(rule, "%s at %#" PRIx64 ": %s", gpu->packet, gpu->packet_address, text);
	longjmp(gpu->on_fault, 1);
}

uint64_t gpu_context_run_ns(const struct gpu *gpu)
{
	return gpu->state->run_ns + host_now_ns() - gpu->resumed_ns;
}

static enum preemption preemption_of(const struct gpu_state *state)
{
	if (state->preemption)
		return state->preemption;
	return machine.model.gen == 9 ? PREEMPT_COMMANDS : PREEMPT_GROUPS;
}

static void yield(struct gpu *gpu, enum preemption step)
{
	if (step == PREEMPT_THREADS && !(gpu->state->has_save_area && gpu->state->has_system_routine))
		gpu_fault(gpu, "no-save-area",
		          "stopping a thread needs GPGPU_CSR_BASE_ADDRESS and STATE_SIP");
	gpu->state->run_ns = gpu_context_run_ns(gpu);
	gpu_preempted_walkers += step != PREEMPT_COMMANDS;
	gpu->job->yield(gpu->job);
	gpu_preempted_walkers -= step != PREEMPT_COMMANDS;
	gpu->resumed_ns = host_now_ns();
	gpu->holding_since_ns = 0;
}

/* By CPU time, since a busy host is no fault of the batch. */
static void check_holding(struct gpu *gpu)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	uint64_t used_ns = (uint64_t)used.tv_sec * NS_PER_S + used.tv_nsec;
	if (!gpu->holding_since_ns)
		gpu->holding_since_ns = used_ns;
	if (used_ns - gpu->holding_since_ns > machine.preempt_timeout_ns)
		gpu_fault(gpu, "preempt-timeout", "it has not yielded %" PRIu64 " ms after it was asked to",
		          machine.preempt_timeout_ns / NS_PER_MS);
}

void gpu_check_progress(struct gpu *gpu, enum preemption step)
{
	uint64_t now_ns = host_now_ns();

	if (gpu->job->cancelled)
		longjmp(gpu->on_fault, 1);
	if (now_ns - gpu->job->submitted_ns > machine.hangcheck_ns)
		gpu_fault(gpu, "hang", "not done %" PRIu64 " ms after it was submitted",
		          machine.hangcheck_ns / NS_PER_MS);
	if (now_ns < gpu->job->yield_at_ns)
		return;
	if (step && step <= preemption_of(gpu->state))
		yield(gpu, step);
	else
		check_holding(gpu);
}

const struct binding *gpu_binding(struct gpu *gpu, uint64_t address)
{
	struct binding *binding = gpu->last_binding;
	uint32_t low = 0, high = gpu->job->binding_count;

	while (address - binding->address >= binding->size) {
		if (low == high)
			gpu_fault(gpu, "page-fault", "address %#" PRIx64 " is in no submitted object",
			          address);
		uint32_t middle = (low + high) / 2;

		binding = &gpu->job->bindings[middle];
		if (address < binding->address)
			high = middle;
		else
			low = middle + 1;
	}
	return gpu->last_binding = binding;
}

void *gpu_memory(struct gpu *gpu, enum access access, uint64_t address, uint64_t size)
{
	address &= GPU_ADDRESS_MASK;
	const struct binding *binding = gpu_binding(gpu, address);
	uint64_t offset = address - binding->address;

	if (size > binding->size - offset)
		gpu_fault(gpu, "page-fault", "%" PRIu64 " bytes at %#" PRIx64 " run past their object", size,
		          address);
	if (access == WRITE && binding->read_only)
		gpu_fault(gpu, "page-fault", "address %#" PRIx64 " is read-only", address);
	return binding->memory + offset;
}

void *gpu_kernel_memory(struct gpu *gpu, enum access access, uint64_t address, uint64_t size)
{
	void *memory = gpu_memory(gpu, access, address, size);

	if (access == WRITE) {
		gpu->writes_unflushed = true;
		gpu->last_binding->last_writer = gpu->walkers;
	}
	return memory;
}

void gpu_access(struct gpu *gpu, enum access access, uint64_t address, void *data, size_t size)
{
	address &= GPU_ADDRESS_MASK;
	for (uint8_t *bytes = data; size;) {
		const struct binding *binding = gpu_binding(gpu, address);
		size_t part = min_u64(size, binding->address + binding->size - address);
		void *memory = gpu_memory(gpu, access, address, part);

		memcpy(access == READ ? bytes : memory, access == READ ? memory : bytes, part);
		address += part;
		bytes += part;
		size -= part;
	}
}

uint64_t gpu_heap_address(struct gpu *gpu, const struct heap *heap, uint64_t offset, uint64_t size)
{
	if (!heap->set)
		gpu_fault(gpu, "no-base-address", "STATE_BASE_ADDRESS has not set a heap that this needs");
	if (offset + size > heap->size)
		gpu_fault(gpu, "heap-bound", "offset %#" PRIx64 " is outside the heap at %#" PRIx64, offset,
		          heap->base);
	return (heap->base + offset) & GPU_ADDRESS_MASK;
}

static bool run_until_fault(struct gpu *gpu)
{
	if (setjmp(gpu->on_fault))
		return false;
	while (!gpu->ended) {
		gpu_check_progress(gpu, PREEMPT_COMMANDS);
		gpu_execute_packet(gpu);
	}
	return true;
}

/* The kernel stalls, flushes and invalidates around every batch, so each starts with nothing pending. */
bool gpu_run(struct gpu_job *job, struct gpu_state *state)
{
	struct gpu gpu = {
		.job = job,
		.state = state,
		.packet = "batch",
		.packet_address = job->start,
		.resumed_ns = host_now_ns(),
		.last_binding = job->bindings,
		.next_address = job->start,
	};

	fesetenv(FE_DFL_ENV);
	bool completed = run_until_fault(&gpu);
	state->run_ns = gpu_context_run_ns(&gpu);
	if (machine.log)
		fflush(machine.log);
	return completed;
}
