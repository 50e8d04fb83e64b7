#include "intel/payload.h"

#include "core/memory/image.h"
#include "core/program/kernel.h"

/* What a function that is really called reads in place of its kernel's payload. This is IGC's version 0. */
struct implicit_arguments {
	uint8_t size, version, work_dim, simd;
	uint32_t local_size[3];
	uint64_t global_size[3];
	uint64_t printf_buffer;
	uint64_t global_offset[3];
	uint64_t local_id_table; /* The kernel keeps its ids elsewhere on these generations. */
	uint32_t group_count[3], padding;
	uint64_t ray_tracing_buffer, assert_buffer;
};

struct payload {
	const struct gpu_batch *batch;
	const struct dispatch *dispatch;
	const uint32_t *group_size;
	uint64_t implicit_arguments; /* Their address. */
	char *data;
};

static void put(const struct payload *payload, const struct payload_item *item, const void *value,
                size_t size)
{
	memcpy(payload->data + item->offset, value, min_u64(size, item->size));
}

static void put_triple(const struct payload *payload, const struct payload_item *item, const uint64_t *values)
{
	const uint32_t narrow[] = { values[0], values[1], values[2] };

	put(payload, item, narrow, sizeof narrow);
}

static uint64_t image_word(enum payload_kind kind, const struct image *image)
{
	struct image_size size = image_size_of(image);

	switch (kind) {
	case PAYLOAD_IMAGE_WIDTH: return size.width;
	case PAYLOAD_IMAGE_HEIGHT: return size.height;
	case PAYLOAD_IMAGE_DEPTH: return size.depth;
	case PAYLOAD_IMAGE_LAYERS: return size.layers;
	case PAYLOAD_IMAGE_CHANNEL_TYPE: return image->format.image_channel_data_type;
	default: return image->format.image_channel_order;
	}
}

/* The numbers are those that Intel's builtins test for. */
static uint64_t sampler_word(enum payload_kind kind, struct sampler_modes modes)
{
	static const uint8_t addressing[] = {
		[CL_ADDRESS_CLAMP - CL_ADDRESS_NONE] = 1,
		[CL_ADDRESS_CLAMP_TO_EDGE - CL_ADDRESS_NONE] = 2,
		[CL_ADDRESS_REPEAT - CL_ADDRESS_NONE] = 3,
		[CL_ADDRESS_MIRRORED_REPEAT - CL_ADDRESS_NONE] = 4,
	};

	if (kind == PAYLOAD_SAMPLER_ADDRESSING)
		return addressing[modes.addressing - CL_ADDRESS_NONE];
	if (kind == PAYLOAD_SAMPLER_NORMALIZED)
		return modes.normalized ? 8 : 0;
	return modes.addressing == CL_ADDRESS_CLAMP && modes.filter == CL_FILTER_NEAREST ? UINT32_MAX : 0;
}

static uint64_t argument_item_word(const struct payload *payload, const struct payload_item *item)
{
	const struct dispatch *dispatch = payload->dispatch;
	const struct kernel_arg_info *argument = dispatch_argument(dispatch, item->argument);
	struct mem *mem = dispatch->mems[item->argument];
	uint64_t word = argument_word(dispatch->arguments, argument);

	if (argument->kind == KERNEL_ARG_IMAGE)
		return image_word(item->kind, (const struct image *)mem);
	if (argument->kind == KERNEL_ARG_SAMPLER)
		return sampler_word(item->kind, argument_sampler(dispatch->arguments, argument));
	if (item->kind == PAYLOAD_BUFFER_SIZE)
		return mem ? (uintptr_t)mem->data + mem->size - word : 0;
	return mem ? gpu_address_of(payload->batch->gpu, mem, (const void *)(uintptr_t)word) : word;
}

static uint64_t item_word(const struct payload *payload, const struct payload_item *item)
{
	const struct dispatch *dispatch = payload->dispatch;
	const struct gpu_executable *executable = dispatch->executable;

	switch (item->kind) {
	case PAYLOAD_ZERO: return 0;
	case PAYLOAD_DIMENSIONS: return dispatch->range->work_dim;
	case PAYLOAD_PRIVATE_BASE: return payload->batch->engine->private_memory.address;
	case PAYLOAD_PRINTF_BUFFER: return dispatch->printf_buffer->address;
	case PAYLOAD_CONSTANT_BASE: return executable->image.address + executable->zebin.constants_offset;
	case PAYLOAD_VARIABLE_BASE: return executable->image.address + executable->zebin.variables_offset;
	case PAYLOAD_IMPLICIT_ARGUMENTS: return payload->implicit_arguments;
	default: return argument_item_word(payload, item);
	}
}

static void put_value(const struct payload *payload, const struct payload_item *item)
{
	const struct kernel_arg_info *argument = dispatch_argument(payload->dispatch, item->argument);

	put(payload, item, payload->dispatch->arguments + argument->offset + item->source_offset,
	    argument->size - item->source_offset);
}

static void put_item(const struct payload *payload, const struct payload_item *item)
{
	const struct ndrange *range = payload->dispatch->range;

	switch (item->kind) {
	case PAYLOAD_GLOBAL_OFFSET: put_triple(payload, item, range->global_offset); break;
	case PAYLOAD_GLOBAL_SIZE: put_triple(payload, item, range->global_size); break;
	case PAYLOAD_GROUP_COUNT: put_triple(payload, item, range->group_count); break;
	case PAYLOAD_LOCAL_SIZE: put(payload, item, payload->group_size, sizeof range->local_size); break;
	case PAYLOAD_ENQUEUED_LOCAL_SIZE:
		put(payload, item, range->local_size, sizeof range->local_size);
		break;
	case PAYLOAD_VALUE: put_value(payload, item); break;
	default: put(payload, item, &(uint64_t){ item_word(payload, item) }, sizeof(uint64_t));
	}
}

static uint32_t id_row_bytes(const struct gpu_kernel *kernel)
{
	return max_u64(kernel->simd * sizeof(uint16_t), GRF_BYTES);
}

/* A kernel that uses no local ids still expects a register in their place. */
uint32_t payload_thread_bytes(const struct gpu_kernel *kernel)
{
	return max_u64(kernel->local_id_dimensions * id_row_bytes(kernel), GRF_BYTES);
}

/* Each thread gets a row of x ids, one of y and one of z. */
static void put_local_ids(char *data, const struct gpu_kernel *kernel, const uint32_t *size)
{
	uint32_t row = id_row_bytes(kernel), dimensions = kernel->local_id_dimensions;

	for (uint32_t item = 0; item < size[0] * size[1] * size[2]; item++) {
		char *lane = data + item / kernel->simd * dimensions * row +
		             item % kernel->simd * sizeof(uint16_t);

		for (uint32_t place = 0, left = item; place < 3; place++) {
			uint32_t d = kernel->walk_order[place];

			if (d < dimensions)
				memcpy(lane + d * row, &(uint16_t){ left % size[d] }, sizeof(uint16_t));
			left /= size[d];
		}
	}
}

static bool place_implicit_arguments(struct gpu_batch *batch, struct payload *payload)
{
	const struct dispatch *dispatch = payload->dispatch;
	const struct ndrange *range = dispatch->range;
	uint32_t offset;
	struct implicit_arguments *record = (void *)state_allocate(batch, sizeof *record, &offset);

	if (!record)
		return false;
	*record = (struct implicit_arguments){
		.size = sizeof *record,
		.work_dim = range->work_dim,
		.simd = dispatch_kernel(dispatch)->simd,
		.printf_buffer = dispatch->printf_buffer ? dispatch->printf_buffer->address : 0,
	};
	for (int d = 0; d < 3; d++) {
		record->local_size[d] = payload->group_size[d];
		record->global_size[d] = range->global_size[d];
		record->global_offset[d] = range->global_offset[d];
		record->group_count[d] = range->group_count[d];
	}
	payload->implicit_arguments = batch->state.address + offset;
	return true;
}

bool payload_place(struct gpu_batch *batch, const struct dispatch *dispatch, const uint32_t group_size[3],
                   uint32_t *offset, uint32_t *bytes)
{
	const struct gpu_kernel *kernel = dispatch_kernel(dispatch);
	uint32_t threads = divide_up(group_size[0] * group_size[1] * group_size[2], kernel->simd);
	struct payload payload = { .batch = batch, .dispatch = dispatch, .group_size = group_size };

	*bytes = align_up(kernel->cross_thread_bytes + threads * payload_thread_bytes(kernel),
	                  STATE_ALIGNMENT);
	if (!(payload.data = state_allocate(batch, *bytes, offset)) ||
	    (kernel->has_implicit_arguments && !place_implicit_arguments(batch, &payload)))
		return false;
	memset(payload.data, 0, *bytes);
	for (uint32_t i = 0; i < kernel->item_count; i++)
		put_item(&payload, &kernel->items[i]);
	put_local_ids(payload.data + kernel->cross_thread_bytes, kernel, group_size);
	return true;
}
