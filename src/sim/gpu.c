/* Running a job, and its view of memory. */
#include "sim/gpu.h"

#include <fenv.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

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

void gpu_check_progress(struct gpu *gpu)
{
	if (gpu->job->cancelled)
		longjmp(gpu->on_fault, 1);
	if (host_now_ns() - gpu->started_ns > machine.hangcheck_ns)
		gpu_fault(gpu, "hang", "still running after %" PRIu64 " ms",
		          machine.hangcheck_ns / NS_PER_MS);
}

const struct binding *gpu_binding(struct gpu *gpu, uint64_t address)
{
	const struct binding *binding = gpu->last_binding;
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
		gpu_check_progress(gpu);
		gpu_execute_packet(gpu);
	}
	return true;
}

/* The kernel stalls, flushes and invalidates around every batch, so each starts with nothing pending. */
bool gpu_run(const struct gpu_job *job, struct gpu_state *state)
{
	struct gpu gpu = {
		.job = job,
		.state = state,
		.started_ns = host_now_ns(),
		.last_binding = job->bindings,
		.next_address = job->start,
	};

	fesetenv(FE_DFL_ENV);
	bool completed = run_until_fault(&gpu);
	state->run_ns += host_now_ns() - gpu.started_ns;
	if (machine.log)
		fflush(machine.log);
	return completed;
}
