/* GPGPU_WALKER: checks the state that it depends on, then runs its work-groups one after another. */
#include "sim/eu/eu.h"

struct dispatch {
	const struct program *program;
	uint32_t simd, thread_count, last_thread_channels, control;
	uint32_t per_thread_bytes, cross_thread_bytes;
	const uint8_t *indirect_data;
	uint32_t first_group[3], end_group[3];
	enum preemption within_group;
	struct eu_group group;
	struct eu_thread threads[MAX_GROUP_THREADS];
};

static const uint32_t *find_descriptor(struct gpu *gpu, const uint32_t *dw)
{
	const struct gpu_state *state = gpu->state;
	uint32_t index = bits(dw[1], 5, 0);

	gpu_require_gpgpu(gpu);
	if (!state->vfe_set)
		gpu_fault(gpu, "no-vfe-state", "MEDIA_VFE_STATE must come first");
	if (index >= state->descriptor_count)
		gpu_fault(gpu, "no-descriptor",
		          "descriptor %u has not been loaded since the base addresses were set", index);
	if (machine.model.gen == 12 && !state->non_coherent)
		gpu_fault(gpu, "coherent-mode",
		          "Intel supports Gen12 only with STATE_COMPUTE_MODE forcing non-coherent access");
	if (bit(dw[0], 8) || bit(dw[0], 10) || bits(dw[4], 21, 8))
		gpu_fault(gpu, "not-modelled",
		          "predication, indirect parameters, or thread height and depth");
	return state->descriptors[index];
}

static void read_shape(struct gpu *gpu, struct dispatch *dispatch, const uint32_t *dw,
                       const uint32_t *descriptor)
{
	uint32_t most = min_u64(machine.model.eus_per_subslice * machine.model.threads_per_eu,
	                        gpu->state->max_threads);

	dispatch->simd = 8U << bits(dw[4], 31, 30);
	dispatch->thread_count = bits(dw[4], 5, 0) + 1;
	if (dispatch->simd > LANES || dispatch->thread_count != bits(descriptor[6], 9, 0) ||
	    dispatch->thread_count > most)
		gpu_fault(gpu, "group-size", "%u SIMD%u threads; the descriptor says %u and at most %u fit",
		          dispatch->thread_count, dispatch->simd, bits(descriptor[6], 9, 0), most);
	/* A group is one row of threads, so all of them are at the bottom. */
	dispatch->last_thread_channels = dw[13] & first_lanes(dispatch->simd);
	if (!dispatch->last_thread_channels || (~dw[14] & first_lanes(dispatch->simd)))
		gpu_fault(gpu, "execution-mask", "the right mask is empty, or the bottom mask is not full");
	memcpy(dispatch->first_group, (uint32_t[]){ dw[5], dw[8], dw[11] }, sizeof dispatch->first_group);
	memcpy(dispatch->end_group, (uint32_t[]){ dw[7], dw[10], dw[12] }, sizeof dispatch->end_group);
}

static void find_indirect_data(struct gpu *gpu, struct dispatch *dispatch, const uint32_t *dw,
                               const uint32_t *descriptor)
{
	uint32_t length = bits(dw[2], 16, 0);

	dispatch->per_thread_bytes = bits(descriptor[5], 31, 16) * GRF_BYTES;
	dispatch->cross_thread_bytes = bits(descriptor[7], 7, 0) * GRF_BYTES;
	if (length % 32 || dw[3] % 64)
		gpu_fault(gpu, "alignment", "indirect data is whole registers, from a multiple of 64");
	if (length < dispatch->cross_thread_bytes + dispatch->thread_count * dispatch->per_thread_bytes ||
	    GRF_BYTES + dispatch->cross_thread_bytes + dispatch->per_thread_bytes > REG_ACC)
		gpu_fault(gpu, "indirect-length",
		          "the descriptor reads more than the data or the registers hold");
	dispatch->indirect_data =
		length ? gpu_memory(gpu, READ, gpu_heap_address(gpu, &gpu->state->indirect, dw[3], length),
	                            length)
		       : dispatch->group.slm;
}

static void prepare_group(struct gpu *gpu, struct dispatch *dispatch, const uint32_t *descriptor)
{
	uint32_t slm_code = bits(descriptor[6], 20, 16);

	if (slm_code > 7)
		gpu_fault(gpu, "slm-size", "code %u is more than 64 KiB", slm_code);
	if (slm_code && machine.model.gen == 9 && !gpu->state->slm_in_l3)
		gpu_fault(gpu, "slm-size", "the L3 configuration has no shared local memory");
	dispatch->group.gpu = gpu;
	dispatch->group.binding_table = descriptor[4] & 0xffe0;
	dispatch->group.sampler_table = descriptor[3] & ~31U;
	dispatch->group.slm_bytes = slm_code ? 512U << slm_code : 0;
	dispatch->group.has_barrier = bit(descriptor[6], 21);
	dispatch->group.thread_count = dispatch->thread_count;
}

/* The registers are r0, the thread's own data, then the data that all share. */
static void start_thread(struct dispatch *dispatch, uint32_t index, const uint32_t *group_id)
{
	const struct gpu_state *state = dispatch->group.gpu->state;
	struct eu_thread *thread = &dispatch->threads[index];
	/* The highest ids are the ones that show too little scratch space. */
	uint32_t id = machine.model.thread_ids - 1 - index;
	uint32_t scratch = (uint32_t)state->scratch_offset + (id << (10 + state->scratch_code));
	const uint32_t r0[] = { 0,
		                group_id[0],
		                0,
		                dispatch->group.sampler_table | state->scratch_code,
		                dispatch->group.binding_table,
		                scratch | id,
		                group_id[1],
		                group_id[2] };
	const uint8_t *own =
		dispatch->indirect_data + dispatch->cross_thread_bytes + index * dispatch->per_thread_bytes;
	bool last = index + 1 == dispatch->thread_count;

	memcpy(thread->registers, r0, sizeof r0);
	memcpy(thread->registers + sizeof r0, own, dispatch->per_thread_bytes);
	memcpy(thread->registers + sizeof r0 + dispatch->per_thread_bytes, dispatch->indirect_data,
	       dispatch->cross_thread_bytes);
	memset(thread->registers + REG_ADDRESS, 0, REGISTER_BYTES - REG_ADDRESS);
	store_u32(thread->registers + REG_CONTROL, dispatch->control);
	thread->group = &dispatch->group;
	eu_start(thread, dispatch->program,
	         last ? dispatch->last_thread_channels : first_lanes(dispatch->simd));
}

static void run_group(struct gpu *gpu, struct dispatch *dispatch, const uint32_t *group_id)
{
	uint32_t alive = dispatch->thread_count;

	gpu_check_progress(gpu, PREEMPT_GROUPS);
	dispatch->group.arrived = dispatch->group.barriers_passed = 0;
	/* Hardware leaves another group's data here. */
	memset(dispatch->group.slm, 0xcd, dispatch->group.slm_bytes);
	for (uint32_t i = 0; i < dispatch->thread_count; i++)
		start_thread(dispatch, i, group_id);
	gpu_count(gpu, (struct activity){ .threads = dispatch->thread_count });
	gpu->state->work_items += (dispatch->thread_count - 1) * dispatch->simd +
	                          __builtin_popcount(dispatch->last_thread_channels);
	while (alive) {
		uint64_t executed = gpu->state->activity.instructions;

		gpu_check_progress(gpu, dispatch->within_group);
		for (uint32_t i = 0; i < dispatch->thread_count; i++) {
			if (dispatch->threads[i].status == THREAD_ENDED)
				continue;
			eu_run(&dispatch->threads[i]);
			alive -= dispatch->threads[i].status == THREAD_ENDED;
		}
		if (executed == gpu->state->activity.instructions)
			gpu_fault(gpu, "hang", "%u threads wait at a barrier that the others never reach",
			          alive);
	}
}

/* With fewer subslices, the work takes longer in proportion. */
static void make_up_for_subslices(const struct gpu *gpu, uint64_t work_ns)
{
	uint32_t powered = gpu->job->counting.subslices;

	if (powered == machine.model.subslices)
		return;
	gpu_log("POWERED_SUBSLICES", &powered, 1);
	host_sleep(work_ns * (machine.model.subslices - powered) / powered);
}

void run_gpgpu_walker(struct gpu *gpu, const uint32_t *dw)
{
	const uint32_t *descriptor = find_descriptor(gpu, dw);
	uint64_t began_ns = gpu_context_run_ns(gpu);
	struct dispatch dispatch; /* Large, and its registers start with whatever they held. */
	const uint32_t *first = dispatch.first_group, *end = dispatch.end_group;
	uint32_t id[3];

	dispatch.control = bits(descriptor[6], 23, 22) << CR0_ROUNDING_SHIFT |
	                   (uint32_t)bit(descriptor[2], 19) << CR0_FLOAT_DENORMALS;
	dispatch.within_group = machine.model.gen >= 11 && bit(descriptor[2], 20) ? 0 : PREEMPT_THREADS;
	gpu_log("INTERFACE_DESCRIPTOR_DATA", descriptor, DESCRIPTOR_DWORDS);
	read_shape(gpu, &dispatch, dw, descriptor);
	find_indirect_data(gpu, &dispatch, dw, descriptor);
	prepare_group(gpu, &dispatch, descriptor);
	dispatch.program = eu_program(gpu, descriptor[0] & ~63U);
	gpu->walker_running = gpu->media_unflushed = true;
	gpu->walkers++;

	for (id[2] = first[2]; id[2] < end[2]; id[2]++)
		for (id[1] = first[1]; id[1] < end[1]; id[1]++)
			for (id[0] = first[0]; id[0] < end[0]; id[0]++)
				run_group(gpu, &dispatch, id);
	make_up_for_subslices(gpu, gpu_context_run_ns(gpu) - began_ns);
}
