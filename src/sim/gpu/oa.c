/*
 * The OA unit's 256-byte report: id, timestamp, context, GPU clocks, then the low halves of the 40-bit A
 * counters, whose high bytes start at byte 160. The model runs at 1 GHz, and takes an instruction as one
 * active clock and a message as one stalled clock.
 */
#include "sim/gpu/gpu.h"

enum { A_COMPUTE_THREADS = 4, FIRST_FLEXIBLE_A = 7, WIDE_A_COUNTERS = 32, GEN12_PARTS = 4 };

/* As Mesa's metric sets use them. */
enum event { EVENT_FPU0 = 0, EVENT_SEND = 2, EVENT_ACTIVE = 4, EVENT_STALL = 5 };

static uint64_t event_count(const struct activity *activity, enum event event)
{
	switch (event) {
	case EVENT_FPU0: return (activity->instructions - activity->messages) / 2;
	case EVENT_ACTIVE: return activity->instructions;
	case EVENT_SEND:
	case EVENT_STALL: return activity->messages;
	default: return 0;
	}
}

/* Twelve bits: a filter, and an event. Gen12 counts an event in four parts, under the filters 7 to 10. */
static uint64_t flexible_count(const struct activity *activity, uint32_t choice)
{
	uint64_t count = event_count(activity, bits(choice, 3, 0));
	uint32_t filter = bits(choice, 11, 4), part = (filter >> 4) - 7;

	if (machine.model.gen < 12)
		return filter ? 0 : count;
	return part < GEN12_PARTS && !(filter & 15) ? (count + part) / GEN12_PARTS : 0;
}

static uint64_t a_counter(const struct gpu *gpu, unsigned index)
{
	/* Only Gen12 saves the counters with a context. */
	const struct activity *activity = machine.model.gen == 12 ? &gpu->state->activity : &gpu_activity;
	unsigned flexible = index - FIRST_FLEXIBLE_A;

	if (index == A_COMPUTE_THREADS)
		return activity->threads;
	if (flexible / 2 >= EVENT_REGISTERS)
		return 0;
	return flexible_count(activity, gpu->job->counting.events[flexible / 2] >> 12 * (flexible % 2));
}

void run_report_perf_count(struct gpu *gpu, const uint32_t *dw)
{
	/* Real counters never start at 0, and these will soon wrap. */
	const uint64_t origin = (UINT64_C(1) << 40) - 100;
	uint64_t clocks = machine.model.gen == 12 ? gpu_context_run_ns(gpu) : host_now_ns();
	uint32_t report[64] = { dw[3], (uint32_t)machine_timestamp(), 0, (uint32_t)clocks };

	gpu_require_own_address_space(gpu, bit(dw[1], 0));
	gpu_require_idle(gpu);
	if (bits(dw[1], 5, 1))
		gpu_fault(gpu, "alignment", "a report's address must be a multiple of 64");
	if (!gpu->job->counting.is_on)
		gpu_fault(gpu, "no-perf-stream", "the OA unit is off for this context");
	for (unsigned i = 0; i < WIDE_A_COUNTERS; i++) {
		uint64_t value = origin + a_counter(gpu, i);

		report[4 + i] = (uint32_t)value;
		((uint8_t *)report)[160 + i] = (uint8_t)(value >> 32);
	}
	gpu_access(gpu, WRITE, packet_address(dw + 1, 6), report, sizeof report);
}
