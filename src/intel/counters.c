/* The intel counter provider. A command's two snapshots lie in its batch's state heap. */
#include "core/queue/counters.h"

#include "intel/packets.h"
#include "intel/state.h"

enum local_id { THREADS, WORK_ITEMS, CONTEXT_TICKS, GPU_CLOCKS, EU_ACTIVE, EU_STALL };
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

enum { FIRST_FLEXIBLE_A = 7, A_BITS = 40, REPORT_ID = 0xc10c };

/*
 * Each of these registers chooses the events of two A counters, from A7 on. The values are those of Mesa's
 * metric sets. Gen12 counts an event in four parts.
 */
static const struct eu_events {
	struct metric_set set;
	unsigned parts; /* So many counters of activity, and then as many of stalls. */
} before_gen12 = { { 1, { { 0xe458, 0x00005004 } } }, 1 }, on_gen12 = { { 4,
	                                                                  { { 0xe458, 0x00804704 },
	                                                                    { 0xe558, 0x00a04904 },
	                                                                    { 0xe658, 0x00805705 },
	                                                                    { 0xe758, 0x00a05905 } } },
	                                                                4 };

static const struct eu_events *events_of(const struct gpu_device *gpu)
{
	return gpu->product->generation->number == 12 ? &on_gen12 : &before_gen12;
}

static int start_oa(struct device *device)
{
	return i915_start_oa(&gpu_of(device)->i915, &events_of(gpu_of(device))->set);
}

struct snapshot_data {
	_Alignas(64) struct oa_report report;
	uint64_t timestamp, work_items;
	uint32_t context_ticks;
};

#define SPECS(oa_flags)                                                                                    \
	{                                                                                                  \
		{ THREADS, "gpu-threads", "Hardware threads that the command's work-groups have", "count", \
		  0 },                                                                                     \
		{ WORK_ITEMS, "gpu-work-items", "Work-items that the GPU began", "count", 0 },             \
		{ CONTEXT_TICKS, "gpu-context-ticks",                                                      \
		  "Timestamp ticks while this process's context had the GPU", "count", 0 },                \
		{ GPU_CLOCKS, "gpu-clocks", "GPU core clocks", "cycles", oa_flags },                       \
		{ EU_ACTIVE, "eu-active", "Clocks in which an EU was executing, summed over the EUs",      \
		  "cycles", oa_flags },                                                                    \
		{ EU_STALL, "eu-stall",                                                                    \
		  "Clocks in which an EU had threads but all were stalled, summed over the EUs", "cycles", \
		  oa_flags },                                                                              \
	}

/* Gen12 saves the OA counters with each context. */
static const struct counter_spec system_wide_specs[] = SPECS(CL_COUNTER_SYSTEM_WIDE_CHRONOCL);
static const struct counter_spec per_context_specs[] = SPECS(0);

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
	int error = start_oa(device);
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
	int error = i915 ? start_oa(device) : 0;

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

#define PROVIDER(specs)                             \
	{                                           \
		.name = "intel",                    \
		.counters = (specs),                \
		.counter_count = ARRAY_SIZE(specs), \
		.available = available,             \
		.open = open_group,                 \
		.close = close_group,               \
	}

static const struct counter_provider system_wide = PROVIDER(system_wide_specs);
static const struct counter_provider per_context = PROVIDER(per_context_specs);

static const struct counter_group *group_of(const struct gpu_batch *gpu_batch, const struct command *command)
{
	return counts_group(command->counts, gpu_batch->gpu->base.counter_ops->providers[0]);
}

static void emit_snapshot(struct submission *submission, struct command *command, enum snapshot when)
{
	struct gpu_batch *gpu_batch = gpu_batch_of(submission);
	struct batch *batch = &submission->batch;
	struct snapshot_place *place = &gpu_batch->snapshots[submission->count][when];
	char *data = state_allocate(gpu_batch, sizeof(struct snapshot_data), &place->offset);

	if (!data) {
		batch->overflowed = true;
		return;
	}
	memset(data, 0, sizeof(struct snapshot_data));
	place->threads = gpu_batch->threads;
	uint64_t at = gpu_batch->state.address + place->offset;
	emit_pipe_control(batch, &(struct pipe_control){
					 .flags = PIPE_CS_STALL,
					 .post_sync = POST_SYNC_TIMESTAMP,
					 .address = at + offsetof(struct snapshot_data, timestamp),
				 });
	emit_store_register(batch, REGISTER_COMPUTE_INVOCATIONS,
	                    at + offsetof(struct snapshot_data, work_items));
	emit_store_register(batch, REGISTER_COMPUTE_INVOCATIONS + 4,
	                    at + offsetof(struct snapshot_data, work_items) + 4);
	emit_store_register(batch, REGISTER_CONTEXT_TIMESTAMP,
	                    at + offsetof(struct snapshot_data, context_ticks));
	if (group_of(gpu_batch, command)->state)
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

static uint64_t sum_of_parts(const struct oa_report *report, unsigned first, unsigned parts)
{
	uint64_t sum = 0;

	for (unsigned i = first; i < first + parts; i++)
		sum += a_counter(report, i);
	return sum;
}

static uint64_t value_of(const struct gpu_device *gpu, enum local_id id, const struct snapshot_data *before,
                         const struct snapshot_data *after)
{
	double ticks = (double)low_bits(after->timestamp - before->timestamp, gpu->clock.bits);
	double most_clocks = ticks / (double)gpu->clock.frequency_hz * FASTEST_HZ;
	unsigned parts = events_of(gpu)->parts, first = FIRST_FLEXIBLE_A + (id == EU_STALL ? parts : 0);

	if (id == WORK_ITEMS)
		return after->work_items - before->work_items;
	/* Ice Lake's context timestamp has a rate of its own, which is less than twice the other's. */
	if (id == CONTEXT_TICKS)
		return advance(before->context_ticks, after->context_ticks, 32, 2 * ticks);
	if (before->report.id != REPORT_ID || after->report.id != REPORT_ID)
		return CL_COUNTER_NO_VALUE_CHRONOCL;
	if (id == GPU_CLOCKS)
		return advance(before->report.clocks, after->report.clocks, 32, most_clocks);
	return advance(sum_of_parts(&before->report, first, parts),
	               sum_of_parts(&after->report, first, parts), A_BITS, most_clocks * gpu->i915.facts.eus);
}

static void collect(struct submission *submission, struct command *command)
{
	const struct gpu_batch *gpu_batch = gpu_batch_of(submission);
	const struct counter_group *group = group_of(gpu_batch, command);
	const struct snapshot_place *places = gpu_batch->snapshots[submission->retired];
	const void *before = gpu_batch->state.memory + places[SNAPSHOT_BEFORE].offset;
	const void *after = gpu_batch->state.memory + places[SNAPSHOT_AFTER].offset;
	uint64_t threads = places[SNAPSHOT_AFTER].threads - places[SNAPSHOT_BEFORE].threads;

	for (unsigned i = 0; i < group->count; i++) {
		enum local_id id = group->local_ids[i];

		counts_add(command->counts, group, i, 0,
		           id == THREADS ? threads : value_of(gpu_batch->gpu, id, before, after));
	}
}

#define OPS(provider)                     \
	{ .providers = { &(provider) },   \
	  .cycle_counter = "gpu-clocks",  \
	  .emit_snapshot = emit_snapshot, \
	  .collect = collect }

const struct counter_ops *gpu_counter_ops(const struct generation *generation)
{
	static const struct counter_ops shared = OPS(system_wide), own = OPS(per_context);

	return generation->number == 12 ? &own : &shared;
}
