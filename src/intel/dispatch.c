/*
 * A dispatch puts two things in the state heap, and the packets that point at them in the batch:
 *
 *   interface descriptor    the code's address, and what a work-group needs
 *   indirect data           what all threads share (the payload), then each thread's local ids
 */
#include "intel/dispatch.h"

#include "intel/packets.h"

enum { MOCS_CACHED = 2, THREADS_PER_EU = 7, STATE_ALIGNMENT = 64 };

static const struct generation *generation_of(const struct gpu_stream *engine)
{
	return engine->gpu->product->generation;
}

static void emit_stall(struct batch *batch, uint32_t flags)
{
	emit_pipe_control(batch, &(struct pipe_control){ .flags = PIPE_CS_STALL | flags });
}

static void emit_base_addresses(struct gpu_stream *engine)
{
	const struct generation *generation = generation_of(engine);
	struct batch *batch = &engine->stream->batch;
	/* Wa_1607854226: Gen12 takes this packet only while the 3D pipeline is selected. */
	bool through_3d = generation->number == 12;

	emit_pipe_control(batch, &(struct pipe_control){ .flags = PIPE_CS_STALL | PIPE_DC_FLUSH,
	                                                 .hdc_flush = through_3d });
	if (through_3d)
		emit_pipeline_select(batch, PIPELINE_3D);
	emit_state_base_address(
		batch,
		&(struct state_base_address){
			.dwords = generation->base_address_dwords,
			.mocs = MOCS_CACHED,
			.stateless_mocs = engine->bypasses_l3 ? generation->uncached_mocs : MOCS_CACHED,
			.state_heap = engine->state.address,
		});
	if (through_3d)
		emit_pipeline_select(batch, PIPELINE_GPGPU);
	/* What these hold was fetched from the old bases. */
	emit_stall(batch, PIPE_STATE_INVALIDATE | PIPE_CONSTANT_INVALIDATE | PIPE_TEXTURE_INVALIDATE |
	                          PIPE_INSTRUCTION_INVALIDATE);
}

/* It must follow a stall. */
static void emit_front_end(struct gpu_stream *engine)
{
	emit_media_vfe_state(&engine->stream->batch,
	                     &(struct media_vfe_state){
				     .scratch_address = engine->scratch_bytes ? engine->scratch.address : 0,
				     .scratch_bytes = engine->scratch_bytes,
				     .threads = engine->gpu->i915.facts.eus * THREADS_PER_EU,
				     .urb_entry_size = generation_of(engine)->urb_entry_size,
			     });
}

void gpu_begin(struct stream *stream)
{
	struct gpu_stream *engine = stream->engine;
	uint32_t l3_control = generation_of(engine)->l3_control;

	batch_bo_forget(&engine->commands);
	engine->state_used = engine->scratch_bytes = 0;
	engine->has_walker = engine->bypasses_l3 = false;
	emit_stall(&stream->batch, 0);
	emit_pipeline_select(&stream->batch, PIPELINE_GPGPU);
	if (l3_control)
		emit_load_register(&stream->batch, REGISTER_L3_CONTROL, l3_control);
	emit_base_addresses(engine);
	emit_front_end(engine);
}

char *state_allocate(struct gpu_stream *engine, size_t size, uint32_t *offset)
{
	if (size > engine->state.size - engine->state_used)
		return NULL;
	*offset = engine->state_used;
	engine->state_used += align_up(size, STATE_ALIGNMENT);
	return engine->state.memory + *offset;
}

static cl_int use(struct gpu_stream *engine, const struct bo *bo)
{
	return batch_bo_use(&engine->commands, bo) ? CL_SUCCESS : out_of_memory();
}

static cl_int use_thread_memory(struct gpu_stream *engine, struct bo *bo, uint64_t bytes_per_thread)
{
	struct i915 *i915 = &engine->gpu->i915;
	uint64_t size = bytes_per_thread * generation_of(engine)->thread_ids_per_slice * i915->facts.slices;

	if (size > bo->size) {
		/* An earlier command of this batch may use the old one. */
		if (engine->has_walker && bo->size)
			return BATCH_FULL;
		bo_destroy(i915, bo);
		if (!bo_create_private(i915, size, bo))
			return api_error(CL_OUT_OF_RESOURCES,
			                 "the GPU has no room for %zu MiB of private memory",
			                 (size_t)(size >> 20));
	}
	return size ? use(engine, bo) : CL_SUCCESS;
}

static cl_int use_scratch(struct gpu_stream *engine, uint32_t needed)
{
	uint32_t bytes = 1024;

	if (needed <= engine->scratch_bytes)
		return CL_SUCCESS;
	while (bytes < needed)
		bytes *= 2;
	cl_int error = use_thread_memory(engine, &engine->scratch, bytes);
	if (error)
		return error;
	engine->scratch_bytes = bytes;
	emit_stall(&engine->stream->batch, 0);
	emit_front_end(engine);
	return CL_SUCCESS;
}

static const struct bo *bo_of(const struct gpu_stream *engine, struct mem *mem)
{
	return mem_root(mem)->attachments[engine->gpu->base.index];
}

/* The GPU's L3 writes back whole lines, which would undo the host's writes to the rest of such a line. */
static bool shares_cache_lines(struct mem *mem)
{
	const struct mem *root = mem_root(mem);

	return root->flags & CL_MEM_USE_HOST_PTR &&
	       ((uintptr_t)root->data | root->size) % GPU_CACHE_LINE_BYTES;
}

static cl_int use_buffers(struct gpu_stream *engine, struct mem *const *mems, uint32_t count)
{
	bool bypass_l3 = false;

	for (uint32_t i = 0; i < count; i++) {
		if (!mems[i])
			continue;
		cl_int error = use(engine, bo_of(engine, mems[i]));
		if (error)
			return error;
		bypass_l3 |= shares_cache_lines(mems[i]);
	}
	if (bypass_l3 != engine->bypasses_l3) {
		engine->bypasses_l3 = bypass_l3;
		emit_base_addresses(engine);
	}
	return CL_SUCCESS;
}

static cl_int use_memory(struct gpu_stream *engine, const struct dispatch *dispatch)
{
	const struct zebin *zebin = &dispatch->executable->zebin;
	const struct gpu_kernel *kernel = &zebin->kernels[dispatch->kernel_index];
	cl_int error = use_thread_memory(engine, &engine->private_memory, kernel->private_bytes);

	if (!error)
		error = use_scratch(engine, kernel->scratch_bytes);
	if (!error)
		error = use(engine, &dispatch->executable->image);
	if (!error && dispatch->printf_buffer)
		error = use(engine, dispatch->printf_buffer);
	return error ? error
	             : use_buffers(engine, dispatch->mems, zebin->infos[dispatch->kernel_index].arg_count);
}

uint64_t dispatch_slm_bytes(const struct gpu_kernel *kernel, const struct kernel_launch *range)
{
	return align_up(kernel->slm_bytes, KERNEL_ALIGNMENT) + range->local_bytes;
}

static void put(char *payload, const struct payload_item *item, const void *value, size_t size)
{
	memcpy(payload + item->offset, value, min_u64(size, item->size));
}

static void put_word(char *payload, const struct payload_item *item, uint64_t value)
{
	put(payload, item, &value, sizeof value);
}

static void put_triple(char *payload, const struct payload_item *item, const uint64_t *values)
{
	const uint32_t narrow[] = { values[0], values[1], values[2] };

	put(payload, item, narrow, sizeof narrow);
}

static void put_argument(const struct gpu_stream *engine, const struct dispatch *dispatch, char *payload,
                         const struct payload_item *item)
{
	const struct zebin *zebin = &dispatch->executable->zebin;
	const struct kernel_arg_info *argument = &zebin->infos[dispatch->kernel_index].args[item->argument];
	const char *value = dispatch->arguments + argument->offset;
	struct mem *mem = dispatch->mems[item->argument];
	uint64_t word;

	if (item->kind == PAYLOAD_VALUE) {
		put(payload, item, value + item->source_offset, argument->size - item->source_offset);
		return;
	}
	memcpy(&word, value, sizeof word);
	if (item->kind == PAYLOAD_LOCAL)
		word += align_up(zebin->kernels[dispatch->kernel_index].slm_bytes, KERNEL_ALIGNMENT);
	else if (mem)
		word += bo_of(engine, mem)->address - (uintptr_t)bo_of(engine, mem)->memory;
	put_word(payload, item, word);
}

static void put_item(const struct gpu_stream *engine, const struct dispatch *dispatch, char *payload,
                     const struct payload_item *item)
{
	const struct kernel_launch *range = dispatch->range;

	switch (item->kind) {
	case PAYLOAD_ZERO: break;
	case PAYLOAD_GLOBAL_OFFSET: put_triple(payload, item, range->global_offset); break;
	case PAYLOAD_GLOBAL_SIZE: put_triple(payload, item, range->global_size); break;
	case PAYLOAD_GROUP_COUNT: put_triple(payload, item, range->group_count); break;
	case PAYLOAD_LOCAL_SIZE: put(payload, item, range->local_size, sizeof range->local_size); break;
	case PAYLOAD_DIMENSIONS: put_word(payload, item, range->work_dim); break;
	case PAYLOAD_PRIVATE_BASE: put_word(payload, item, engine->private_memory.address); break;
	case PAYLOAD_PRINTF_BUFFER: put_word(payload, item, dispatch->printf_buffer->address); break;
	default: put_argument(engine, dispatch, payload, item);
	}
}

static uint32_t id_row_bytes(const struct gpu_kernel *kernel)
{
	return max_u64(kernel->simd * sizeof(uint16_t), GRF_BYTES);
}

/* Each thread gets a row of x ids, one of y and one of z. */
static void put_local_ids(char *data, const struct gpu_kernel *kernel, const uint32_t *size)
{
	uint32_t row = id_row_bytes(kernel), dimensions = kernel->local_id_dimensions;

	for (uint32_t item = 0; item < size[0] * size[1] * size[2]; item++) {
		const uint16_t ids[] = { item % size[0], item / size[0] % size[1], item / size[0] / size[1] };
		char *lane =
			data + item / kernel->simd * dimensions * row + item % kernel->simd * sizeof *ids;

		for (uint32_t d = 0; d < dimensions && d < ARRAY_SIZE(ids); d++)
			memcpy(lane + d * row, &ids[d], sizeof *ids);
	}
}

cl_int emit_dispatch(struct gpu_stream *engine, const struct dispatch *dispatch)
{
	const struct gpu_kernel *kernel = &dispatch->executable->zebin.kernels[dispatch->kernel_index];
	const struct kernel_launch *range = dispatch->range;
	struct batch *batch = &engine->stream->batch;
	uint32_t items = range->local_size[0] * range->local_size[1] * range->local_size[2];
	uint32_t threads = divide_up(items, kernel->simd);
	/* A kernel that uses no local ids still expects a register in their place. */
	uint32_t thread_bytes = max_u64(kernel->local_id_dimensions * id_row_bytes(kernel), GRF_BYTES);
	uint32_t data_bytes = align_up(kernel->cross_thread_bytes + threads * thread_bytes, STATE_ALIGNMENT);
	uint32_t offset;
	char *descriptor = state_allocate(engine, STATE_ALIGNMENT + data_bytes, &offset);
	cl_int error = descriptor ? use_memory(engine, dispatch) : BATCH_FULL;

	if (error)
		return error;
	char *data = memset(descriptor + STATE_ALIGNMENT, 0, data_bytes);
	for (uint32_t i = 0; i < kernel->item_count; i++)
		put_item(engine, dispatch, data, &kernel->items[i]);
	put_local_ids(data + kernel->cross_thread_bytes, kernel, range->local_size);
	pack_interface_descriptor(
		descriptor,
		&(struct interface_descriptor){
			.kernel_address = dispatch->executable->image.address + kernel->code_offset,
			.no_mid_thread_preemption = generation_of(engine)->number >= 11,
			.per_thread_registers = thread_bytes / GRF_BYTES,
			.cross_thread_registers = kernel->cross_thread_bytes / GRF_BYTES,
			.threads = threads,
			.slm_bytes = dispatch_slm_bytes(kernel, range),
			.barrier = kernel->has_barrier,
		});
	emit_media_state_flush(batch);
	emit_descriptor_load(batch, offset);
	emit_gpgpu_walker(batch, &(struct gpgpu_walker){
					 .data_offset = offset + STATE_ALIGNMENT,
					 .data_bytes = data_bytes,
					 .simd = kernel->simd,
					 .threads = threads,
					 .groups = { range->group_count[0], range->group_count[1],
	                                             range->group_count[2] },
					 .last_thread_lanes = UINT32_MAX >> (31 - (items - 1) % kernel->simd),
				 });
	emit_media_state_flush(batch);
	engine->has_walker = true;
	return CL_SUCCESS;
}
