/* The intel counter provider. A command's two snapshots lie in its batch's state heap. */
#include "core/counters.h"

#include "intel/dispatch.h"
#include "intel/packets.h"

enum local_id { THREADS, CONTEXT_TICKS, GPU_CLOCKS, EU_ACTIVE, EU_STALL };
enum { FIRST_FROM_OA = GPU_CLOCKS };

/* Above any of these GPUs' clocks. */
#define FASTEST_HZ 2e9

/* The OA unit's A32u40_A4u32_B8_C8 format. */
struct oa_report {
	uint32_t id, timestamp, context, clocks;
	uint32_t a_low[32], a_narrow[4];
	uint8_t a_high[32];
	uint32_t b[8], c[8];
};

enum { A_EU_ACTIVE = 7, A_EU_STALL = 8, A_BITS = 40, REPORT_ID = 0xc10c };

struct snapshot_data {
	_Alignas(64) struct oa_report report;
	uint64_t timestamp, threads;
	uint32_t context_ticks;
};

static const struct counter_spec specs[] = {
	{ THREADS, "gpu-threads", "Hardware threads that the walker dispatched", "count", 0 },
	{ CONTEXT_TICKS, "gpu-context-ticks", "Timestamp ticks while this process's context had the GPU",
	  "count", 0 },
	{ GPU_CLOCKS, "gpu-clocks", "GPU core clocks", "cycles", CL_COUNTER_SYSTEM_WIDE_CHRONOCL },
	{ EU_ACTIVE, "eu-active", "Clocks in which an EU was executing, summed over the EUs", "cycles",
	  CL_COUNTER_SYSTEM_WIDE_CHRONOCL },
	{ EU_STALL, "eu-stall", "Clocks in which an EU had threads but all were stalled, summed over the EUs",
	  "cycles", CL_COUNTER_SYSTEM_WIDE_CHRONOCL },
};

static bool needs_oa(const struct counter_group *group)
{
	for (unsigned i = 0; i < group->count; i++)
		if (group->local_ids[i] >= FIRST_FROM_OA)
			return true;
	return false;
}

static const char *explain(int error)
{
	if (error == EACCES)
		return "i915 perf needs CAP_PERFMON, or the sysctl dev.i915.perf_stream_paranoid=0";
	return error == EBUSY ? "another program has the GPU's one perf stream"
	                      : "the kernel offers no i915 perf stream";
}

static bool available(struct device *device, uint32_t local_id, char reason[COUNTER_REASON_BYTES])
{
	struct i915 *i915 = &gpu_of(device)->i915;

	if (local_id < FIRST_FROM_OA)
		return true;
	int error = i915_start_oa(i915);
	if (!error)
		i915_stop_oa(i915);
	if (!error || is_shortage(error))
		return true;
	snprintf(reason, COUNTER_REASON_BYTES, "%s", explain(error));
	return false;
}

/* The state is the node whose OA unit the group keeps running, if it needs that. */
static cl_int open_group(struct device *device, struct counter_group *group)
{
	struct i915 *i915 = needs_oa(group) ? &gpu_of(device)->i915 : NULL;
	int error = i915 ? i915_start_oa(i915) : 0;

	if (error)
		return api_error(CL_OUT_OF_RESOURCES, "cannot open an i915 perf stream: %s",
		                 strerrordesc_np(error));
	group->state = i915;
	return CL_SUCCESS;
}

static void close_group(struct counter_group *group)
{
	if (group->state)
		i915_stop_oa(group->state);
}

static const struct counter_provider provider = {
	.name = "intel",
	.counters = specs,
	.counter_count = ARRAY_SIZE(specs),
	.available = available,
	.open = open_group,
	.close = close_group,
};

static void emit_snapshot(struct stream *stream, struct command *command, unsigned slot, enum snapshot when)
{
	struct gpu_stream *engine = stream->engine;
	struct batch *batch = &stream->batch;
	char *data = state_allocate(engine, sizeof(struct snapshot_data), &engine->snapshots[slot][when]);

	if (!data) {
		batch->overflowed = true;
		return;
	}
	memset(data, 0, sizeof(struct snapshot_data));
	uint64_t at = engine->state.address + engine->snapshots[slot][when];
	emit_pipe_control(batch, &(struct pipe_control){
					 .flags = PIPE_CS_STALL,
					 .post_sync = POST_SYNC_TIMESTAMP,
					 .address = at + offsetof(struct snapshot_data, timestamp),
				 });
	emit_store_register(batch, REGISTER_THREADS_DISPATCHED, at + offsetof(struct snapshot_data, threads));
	emit_store_register(batch, REGISTER_THREADS_DISPATCHED + 4,
	                    at + offsetof(struct snapshot_data, threads) + 4);
	emit_store_register(batch, REGISTER_CONTEXT_TIMESTAMP,
	                    at + offsetof(struct snapshot_data, context_ticks));
	if (counts_group(command->counts, &provider)->state)
		emit_report_perf_count(batch, at + offsetof(struct snapshot_data, report), REPORT_ID);
}

static uint64_t low_bits(uint64_t value, unsigned bits)
{
	return value & ((UINT64_C(1) << bits) - 1);
}

/* Unknown if the counter may have gone all the way round. */
static uint64_t advance(uint64_t before, uint64_t after, unsigned bits, double most)
{
	return most < (double)(UINT64_C(1) << bits) ? low_bits(after - before, bits)
	                                            : CL_COUNTER_NO_VALUE_CHRONOCL;
}

static uint64_t a_counter(const struct oa_report *report, unsigned index)
{
	return (uint64_t)report->a_high[index] << 32 | report->a_low[index];
}

static uint64_t value_of(const struct gpu_device *gpu, enum local_id id, const struct snapshot_data *before,
                         const struct snapshot_data *after)
{
	double ticks = (double)low_bits(after->timestamp - before->timestamp, gpu->clock.bits);
	double most_clocks = ticks / (double)gpu->clock.frequency_hz * FASTEST_HZ;
	unsigned index = id == EU_ACTIVE ? A_EU_ACTIVE : A_EU_STALL;

	if (id == THREADS)
		return after->threads - before->threads;
	/* Ice Lake's context timestamp has a rate of its own, which is less than twice the other's. */
	if (id == CONTEXT_TICKS)
		return advance(before->context_ticks, after->context_ticks, 32, 2 * ticks);
	if (before->report.id != REPORT_ID || after->report.id != REPORT_ID)
		return CL_COUNTER_NO_VALUE_CHRONOCL;
	if (id == GPU_CLOCKS)
		return advance(before->report.clocks, after->report.clocks, 32, most_clocks);
	return advance(a_counter(&before->report, index), a_counter(&after->report, index), A_BITS,
	               most_clocks * gpu->i915.facts.eus);
}

static void collect(struct stream *stream, struct command *command, unsigned slot)
{
	const struct gpu_stream *engine = stream->engine;
	const struct counter_group *group = counts_group(command->counts, &provider);
	const void *before = engine->state.memory + engine->snapshots[slot][SNAPSHOT_BEFORE];
	const void *after = engine->state.memory + engine->snapshots[slot][SNAPSHOT_AFTER];

	for (unsigned i = 0; i < group->count; i++)
		counts_add(command->counts, group, i, 0,
		           value_of(engine->gpu, group->local_ids[i], before, after));
}

const struct counter_ops gpu_counter_ops = {
	.providers = { &provider },
	.cycle_counter = "gpu-clocks",
	.emit_snapshot = emit_snapshot,
	.collect = collect,
};
