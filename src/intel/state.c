#include "intel/state.h"

#include "intel/packets.h"

enum { SURFACE_HEAP_BYTES = 64 << 10, LEAST_SCRATCH_BYTES = 1024 };

static const struct generation *generation_of(const struct gpu_batch *batch)
{
	return batch->gpu->product->generation;
}

static void emit_stall(struct gpu_batch *batch, uint32_t flags)
{
	emit_pipe_control(&batch->base.batch, &(struct pipe_control){ .flags = PIPE_CS_STALL | flags });
}

static void emit_base_addresses(struct gpu_batch *batch)
{
	const struct generation *generation = generation_of(batch);
	struct batch *packets = &batch->base.batch;
	/* Wa_1607854226: Gen12 takes these packets only while the 3D pipeline is selected. */
	bool through_3d = generation->number == 12;

	emit_pipe_control(packets, &(struct pipe_control){ .flags = PIPE_CS_STALL | PIPE_DC_FLUSH,
	                                                   .hdc_flush = through_3d });
	if (through_3d) {
		emit_pipeline_select(packets, PIPELINE_3D);
		/* The kernel sets this mode on earlier parts, and Intel offers no other on Gen12. */
		emit_non_coherent_mode(packets);
	}
	emit_state_base_address(
		packets,
		&(struct state_base_address){
			.dwords = generation->base_address_dwords,
			.mocs = MOCS_CACHED,
			.stateless_mocs = batch->bypasses_l3 ? generation->mocs_without_l3 : MOCS_CACHED,
			.code_heap = batch->gpu->i915.addresses.origin,
			.state_heap = batch->state.address,
		});
	if (through_3d)
		emit_pipeline_select(packets, PIPELINE_GPGPU);
	/* What these hold was fetched from the old bases. */
	emit_stall(batch, PIPE_STATE_INVALIDATE | PIPE_CONSTANT_INVALIDATE | PIPE_TEXTURE_INVALIDATE |
	                          PIPE_INSTRUCTION_INVALIDATE);
}

/* It must follow a stall. */
static void emit_front_end(struct gpu_batch *batch)
{
	const struct i915 *i915 = &batch->gpu->i915;
	const struct generation *generation = generation_of(batch);
	/* From Gen11 the manual has this count as if an EU had 8 threads. */
	uint32_t threads_per_eu = generation->number >= 11 ? 8 : generation->threads_per_eu;

	emit_media_vfe_state(&batch->base.batch,
	                     &(struct media_vfe_state){
				     .scratch_offset = batch->scratch_bytes ? batch->engine->scratch.address -
	                                                                              i915->addresses.origin
	                                                                    : 0,
				     .scratch_bytes = batch->scratch_bytes,
				     .threads = i915->facts.eus * threads_per_eu,
				     .urb_entry_size = generation->urb_entry_size,
				     .splits_fused_eus = batch->splits_fused_eus,
			     });
}

/* The kernel flushes and invalidates every cache before a batch, so a stall is all that the switch needs. */
void state_begin(struct gpu_batch *batch)
{
	const struct generation *generation = generation_of(batch);
	struct batch *packets = &batch->base.batch;

	batch->objects.count = batch->threads = batch->scratch_bytes = batch->surfaces_used = 0;
	batch->state_used = SURFACE_HEAP_BYTES;
	batch->bypasses_l3 = batch->splits_fused_eus = false;
	emit_stall(batch, 0);
	if (generation->round_robin_register)
		emit_load_register(packets, generation->round_robin_register, generation->round_robin_value);
	emit_pipeline_select(packets, PIPELINE_GPGPU);
	if (batch->gpu->product->workarounds & WORKAROUND_BARRIER_MODE)
		emit_load_register(packets, REGISTER_BARRIER_MODE, BARRIERS_FOR_COMPUTE);
	if (generation->l3_control)
		emit_load_register(packets, REGISTER_L3_CONTROL, generation->l3_control);
	/* Gen9 starts out yielding only between commands, and is reset if one keeps a client waiting. */
	if (generation->number == 9)
		emit_load_register(packets, REGISTER_PREEMPTION, PREEMPT_BETWEEN_GROUPS);
	emit_base_addresses(batch);
	emit_front_end(batch);
}

static char *allocate(struct gpu_batch *batch, size_t *used, size_t end, size_t size, uint32_t *offset)
{
	if (size > end - *used)
		return NULL;
	*offset = *used;
	*used += align_up(size, STATE_ALIGNMENT);
	return batch->state.memory + *offset;
}

char *state_allocate(struct gpu_batch *batch, size_t size, uint32_t *offset)
{
	return allocate(batch, &batch->state_used, STATE_HEAP_BYTES, size, offset);
}

char *state_allocate_for_surfaces(struct gpu_batch *batch, size_t size, uint32_t *offset)
{
	return allocate(batch, &batch->surfaces_used, SURFACE_HEAP_BYTES, size, offset);
}

static cl_int use_thread_memory(struct gpu_batch *batch, struct bo *bo, enum zone zone,
                                uint64_t bytes_per_thread)
{
	struct i915 *i915 = &batch->gpu->i915;
	uint64_t size = bytes_per_thread * generation_of(batch)->thread_ids_per_slice * i915->facts.slices;

	if (size > bo->size) {
		/* An earlier command may use the old one. */
		if (bo->size && (batch->base.count || batch->follows_another))
			return BATCH_FULL;
		bo_destroy(i915, bo);
		if (!bo_create_private(i915, zone, size, bo))
			return api_error(CL_OUT_OF_RESOURCES,
			                 "the GPU has no room for %zu MiB of private memory",
			                 (size_t)(size >> 20));
	}
	return size ? state_use(batch, bo) : CL_SUCCESS;
}

static cl_int prepare_front_end(struct gpu_batch *batch, const struct pipeline_needs *needs)
{
	uint32_t scratch_bytes = batch->scratch_bytes;
	bool splits = needs->splits_fused_eus && generation_of(batch)->number == 12;

	while (scratch_bytes < needs->scratch_bytes)
		scratch_bytes = max_u64(2 * scratch_bytes, LEAST_SCRATCH_BYTES);
	if (scratch_bytes == batch->scratch_bytes && splits == batch->splits_fused_eus)
		return CL_SUCCESS;
	cl_int error = use_thread_memory(batch, &batch->engine->scratch, ZONE_CODE, scratch_bytes);
	if (error)
		return error;
	batch->scratch_bytes = scratch_bytes;
	batch->splits_fused_eus = splits;
	emit_stall(batch, 0);
	emit_front_end(batch);
	return CL_SUCCESS;
}

cl_int state_prepare(struct gpu_batch *batch, const struct pipeline_needs *needs)
{
	cl_int error =
		use_thread_memory(batch, &batch->engine->private_memory, ZONE_DATA, needs->private_bytes);

	if (error || (error = prepare_front_end(batch, needs)))
		return error;
	if (needs->bypasses_l3 != batch->bypasses_l3) {
		batch->bypasses_l3 = needs->bypasses_l3;
		emit_base_addresses(batch);
	} else if (needs->reads_images && batch->base.count) {
		/* The sampler's cache does not see what earlier commands wrote. */
		emit_stall(batch, PIPE_TEXTURE_INVALIDATE);
	}
	return CL_SUCCESS;
}
