/*
 * A walker runs work-groups of one size, so a range whose last groups are smaller takes up to eight. Each has
 * two things in the state heap:
 *
 *   interface descriptor    the code's address, and what a work-group needs
 *   indirect data           the payload
 */
#include "intel/dispatch.h"

#include "intel/image.h"
#include "intel/packets.h"
#include "intel/payload.h"

static cl_int prepare(struct gpu_batch *batch, const struct dispatch *dispatch)
{
	const struct gpu_kernel *kernel = dispatch_kernel(dispatch);
	struct pipeline_needs needs = {
		.scratch_bytes = kernel->scratch_bytes,
		.private_bytes = kernel->private_bytes,
		.splits_fused_eus = kernel->splits_fused_eus,
		.reads_images = kernel->image_count,
	};
	cl_int error = state_use(batch, &dispatch->executable->image);

	if (!error && dispatch->printf_buffer)
		error = state_use(batch, dispatch->printf_buffer);
	for (uint32_t i = 0; !error && i < dispatch->mem_count; i++) {
		if (!dispatch->mems[i])
			continue;
		error = state_use(batch, gpu_bo_of(batch->gpu, dispatch->mems[i]));
		needs.bypasses_l3 |= may_write_shared_line(dispatch->mems[i]);
	}
	return error ? error : state_prepare(batch, &needs);
}

/*
 * Bit d of `edges` asks for the smaller group at the end of dimension d. False if there are no such
 * groups.
 */
static bool find_region(const struct ndrange *range, unsigned edges, struct gpgpu_walker *walker,
                        uint32_t group_size[3])
{
	for (int d = 0; d < 3; d++) {
		bool at_edge = edges >> d & 1;
		uint32_t whole_groups = range->global_size[d] / range->local_size[d];

		walker->first_group[d] = at_edge ? whole_groups : 0;
		walker->end_group[d] = at_edge ? range->group_count[d] : whole_groups;
		group_size[d] = at_edge ? range->global_size[d] % range->local_size[d] : range->local_size[d];
		if (walker->first_group[d] == walker->end_group[d])
			return false;
	}
	return true;
}

static cl_int emit_region(struct gpu_batch *batch, const struct dispatch *dispatch,
                          struct interface_descriptor descriptor, unsigned edges)
{
	const struct gpu_kernel *kernel = dispatch_kernel(dispatch);
	struct gpgpu_walker walker = { .simd = kernel->simd };
	struct batch *packets = &batch->base.batch;
	uint32_t size[3], offset;

	if (!find_region(dispatch->range, edges, &walker, size))
		return CL_SUCCESS;
	uint32_t items = size[0] * size[1] * size[2];
	char *place = state_allocate(batch, DESCRIPTOR_BYTES, &offset);
	if (!place || !payload_place(batch, dispatch, size, &walker.data_offset, &walker.data_bytes))
		return BATCH_FULL;
	walker.threads = descriptor.threads = divide_up(items, kernel->simd);
	walker.last_thread_lanes = UINT32_MAX >> (31 - (items - 1) % kernel->simd);
	pack_interface_descriptor(place, &descriptor);
	emit_media_state_flush(packets);
	emit_descriptor_load(packets, offset);
	emit_gpgpu_walker(packets, &walker);
	emit_media_state_flush(packets);

	uint64_t threads = walker.threads;
	for (int d = 0; d < 3; d++)
		threads *= walker.end_group[d] - walker.first_group[d];
	batch->threads += threads;
	return CL_SUCCESS;
}

cl_int emit_dispatch(struct gpu_batch *batch, const struct dispatch *dispatch)
{
	const struct gpu_kernel *kernel = dispatch_kernel(dispatch);
	uint64_t code_address = dispatch->executable->image.address + kernel->code_offset;
	struct interface_descriptor descriptor = {
		.kernel_offset = code_address - batch->gpu->i915.addresses.origin,
		.no_mid_thread_preemption = batch->gpu->product->generation->number >= 11,
		.per_thread_registers = payload_thread_bytes(kernel) / GRF_BYTES,
		.cross_thread_registers = kernel->cross_thread_bytes / GRF_BYTES,
		.slm_bytes = dispatch->slm_bytes,
		.barrier = kernel->has_barrier,
	};

	if (!bind_images(batch, dispatch, &descriptor.binding_table) ||
	    !bind_samplers(batch, dispatch, &descriptor.sampler_table))
		return BATCH_FULL;
	cl_int error = prepare(batch, dispatch);
	for (unsigned edges = 0; !error && edges < 8; edges++)
		error = emit_region(batch, dispatch, descriptor, edges);
	return error;
}
