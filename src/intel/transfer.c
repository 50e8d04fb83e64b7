/* Copies and fills between memory objects, as launches of the kernels in kernels/gpu_transfer.cl. */
#include "intel/dispatch.h"

#include "transfer_source.h"

#include <stdlib.h>

enum { ITEM_BYTES = 16 };

/* The kernels' argument block. */
struct move {
	uint64_t to, from;
	uint64_t to_row, to_slice, from_row, from_slice;
	uint64_t width, height, from_mask;
};

/* Pinning the application's pages for a read or a write would cost more than copying them. */
bool gpu_leaves_to_host(const struct command *command)
{
	const struct copy *copy = command_payload(command);
	const struct fill *fill = command_payload(command);

	switch (command->kind) {
	case COMMAND_COPY: return !copy->to.mem || !copy->from.mem;
	case COMMAND_FILL: return !fill->to.mem;
	default: return command->kind == COMMAND_CALL;
	}
}

static cl_int build_kernels(struct gpu_device *gpu, struct build_log *log)
{
	const struct span source = span_of_text(TRANSFER_SOURCE);
	const struct build_request request = {
		.step = STEP_BUILD,
		.result_type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
		.options = &(struct options){ 0 },
		.form = INPUT_SOURCE,
		.inputs = &source,
		.input_count = 1,
	};
	struct blob code = { 0 };
	cl_int error = gpu_translate(&gpu->base, &request, &code, log);

	if (!error)
		error = gpu_program_ops.load(&gpu->base, blob_span(code), &gpu->transfer_kernels, log);
	free(code.data);
	return error;
}

/* NULL, after telling the application why. */
static struct gpu_executable *transfer_kernels(struct stream *stream)
{
	struct gpu_device *gpu = gpu_of(stream->queue->device);
	struct build_log log = { 0 };

	lock_acquire(&gpu->transfer_lock);
	bool built = gpu->transfer_kernels || !build_kernels(gpu, &log);
	lock_release(&gpu->transfer_lock);
	if (!built) {
		log_error(&log, "cannot build the GPU's copy and fill kernels");
		write_string(&log.text, "");
		if (!log.text.failed)
			context_notify(stream->queue->context, (const char *)log.text.data);
	}
	free(log.text.data);
	return built ? (struct gpu_executable *)gpu->transfer_kernels : NULL;
}

static uint32_t kernel_for(const struct gpu_executable *executable, const struct move *move,
                           struct extent extent)
{
	uint64_t rows = extent.height > 1 ? move->to_row | move->from_row : 0;
	uint64_t slices = extent.depth > 1 ? move->to_slice | move->from_slice : 0;
	bool aligned = !((move->to | move->from | move->width | rows | slices) % ITEM_BYTES);

	/* The program has two kernels, in whichever order the compiler chose. */
	return strcmp(executable->base.kernels[0].name, aligned ? "move_aligned" : "move_any") ? 1 : 0;
}

/* Narrow rows share a work-group. */
static struct ndrange range_for(struct extent extent, uint32_t group_size)
{
	uint64_t across = divide_up(extent.width, ITEM_BYTES);
	uint32_t width = max_u64(min_u64(across, group_size), 1);
	uint32_t height = max_u64(min_u64(extent.height, group_size / width), 1);

	return (struct ndrange){
		.work_dim = 3,
		.global_size = { divide_up(across, width) * width, divide_up(extent.height, height) * height,
		                 extent.depth },
		.local_size = { width, height, 1 },
		.group_count = { divide_up(across, width), divide_up(extent.height, height), extent.depth },
	};
}

/* A source without a memory object is at a GPU address. */
static cl_int emit_move(struct gpu_batch *batch, struct copy copy, uint64_t from_mask)
{
	struct gpu_executable *executable = transfer_kernels(batch->base.stream);
	const struct move move = {
		.to = (uintptr_t)copy.to.address,
		.from = (uintptr_t)copy.from.address,
		.to_row = copy.to.row_pitch,
		.to_slice = copy.to.slice_pitch,
		.from_row = copy.from.row_pitch,
		.from_slice = copy.from.slice_pitch,
		.width = copy.extent.width,
		.height = copy.extent.height,
		.from_mask = from_mask,
	};

	if (!executable)
		return CL_OUT_OF_RESOURCES;
	uint32_t index = kernel_for(executable, &move, copy.extent);
	const struct ndrange range = range_for(copy.extent, gpu_group_size(executable, index));
	return emit_dispatch(batch, &(struct dispatch){
					    .executable = executable,
					    .kernel_index = index,
					    .range = &range,
					    .arguments = (const char *)&move,
					    .mems = (struct mem *[]){ copy.to.mem, copy.from.mem, NULL },
					    .mem_count = 2,
				    });
}

static cl_int emit_fill(struct gpu_batch *batch, const struct fill *fill)
{
	uint32_t offset;
	char *pattern = state_allocate(batch, FILL_MAX_PATTERN_BYTES, &offset);

	if (!pattern)
		return BATCH_FULL;
	for (size_t at = 0; at < FILL_MAX_PATTERN_BYTES; at += fill->pattern_bytes)
		memcpy(pattern + at, fill->pattern, fill->pattern_bytes);
	const struct surface from = { .address = (char *)(uintptr_t)(batch->state.address + offset) };
	return emit_move(batch, (struct copy){ fill->to, from, fill->extent }, FILL_MAX_PATTERN_BYTES - 1);
}

cl_int gpu_emit_transfer(struct submission *submission, const struct command *command)
{
	if (command->kind == COMMAND_FILL)
		return emit_fill(gpu_batch_of(submission), command_payload(command));
	return emit_move(gpu_batch_of(submission), *(const struct copy *)command_payload(command),
	                 UINT64_MAX);
}
