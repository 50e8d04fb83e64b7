/* Commands on buffers. A plain read, write or copy is a rectangle of one row. */
#include "api/mem_checks.h"
#include "api/record.h"
#include "trace/writer.h"

/* One side of a copy, as the application gives it. */
struct side {
	bool is_buffer;
	const void *base; /* A cl_mem, or host memory. */
	const size_t *origin;
	size_t row_pitch, slice_pitch;
};

#define BUFFER_SIDE(...) ((struct side){ true, __VA_ARGS__ })
#define HOST_SIDE(...) ((struct side){ false, __VA_ARGS__ })
#define AT(offset) (const size_t[3]){ offset, 0, 0 }, 0, 0

/* Adds count * pitch to the sum. False if that overflows. */
static bool add_product(size_t *sum, size_t count, size_t pitch)
{
	size_t product;
	return !__builtin_mul_overflow(count, pitch, &product) && !__builtin_add_overflow(*sum, product, sum);
}

static cl_int resolve_pitches(struct surface *surface, const struct side *side, struct extent extent)
{
	size_t least_slice_pitch = 0;
	surface->row_pitch = side->row_pitch ? side->row_pitch : extent.width;
	if (surface->row_pitch < extent.width)
		return api_error(CL_INVALID_VALUE, "row pitch %zu is less than the width",
		                 surface->row_pitch);
	if (!add_product(&least_slice_pitch, extent.height, surface->row_pitch))
		return api_error(CL_INVALID_VALUE, "the size of a slice overflows");
	surface->slice_pitch = side->slice_pitch ? side->slice_pitch : least_slice_pitch;
	if (surface->slice_pitch < least_slice_pitch ||
	    (side->slice_pitch && side->slice_pitch % surface->row_pitch))
		return api_error(CL_INVALID_VALUE,
		                 "slice pitch %zu is not a whole number of rows, at least %zu",
		                 surface->slice_pitch, extent.height);
	return CL_SUCCESS;
}

static cl_int resolve_side(struct surface *surface, const struct side *side, struct extent extent)
{
	if (!side->base || !side->origin)
		return api_error(CL_INVALID_VALUE, "the host pointer or an origin is null");
	cl_int error = resolve_pitches(surface, side, extent);
	if (error)
		return error;
	size_t offset = side->origin[0], span = extent.width;
	if (!add_product(&offset, side->origin[1], surface->row_pitch) ||
	    !add_product(&offset, side->origin[2], surface->slice_pitch) ||
	    !add_product(&span, extent.height - 1, surface->row_pitch) ||
	    !add_product(&span, extent.depth - 1, surface->slice_pitch) || offset > PTRDIFF_MAX ||
	    span > PTRDIFF_MAX - offset)
		return api_error(CL_INVALID_VALUE, "the region's offset or size overflows");
	if (surface->mem && (error = check_buffer_range(surface->mem, offset, span)))
		return error;
	surface->address = (surface->mem ? surface->mem->data : (char *)side->base) + offset;
	return CL_SUCCESS;
}

static cl_int find_buffer(const struct enqueue *call, const struct side *side, struct surface *surface)
{
	surface->mem = side->is_buffer ? buffer_from_handle((cl_mem)side->base) : NULL;
	return side->is_buffer ? enqueue_check_mem(call, surface->mem) : CL_SUCCESS;
}

static cl_int check_copy(const struct copy *copy)
{
	if (!copy->to.mem)
		return check_host_may_read(copy->from.mem);
	if (!copy->from.mem)
		return check_host_may_write(copy->to.mem);
	if (copy->to.mem == copy->from.mem &&
	    (copy->to.row_pitch != copy->from.row_pitch || copy->to.slice_pitch != copy->from.slice_pitch))
		return api_error(CL_INVALID_VALUE,
		                 "a copy within one buffer needs the same pitches on both sides");
	if (mem_root(copy->to.mem) == mem_root(copy->from.mem) && copy_overlaps(copy))
		return api_error(CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
	return CL_SUCCESS;
}

/* The extent's height and depth are not zero. */
static cl_int transfer(cl_command_queue queue, struct enqueue call, struct side to, struct side from,
                       struct extent extent)
{
	struct copy copy = { .extent = extent };
	cl_int error = enqueue_check(&call, queue);
	if (error || (error = find_buffer(&call, &from, &copy.from)) ||
	    (error = find_buffer(&call, &to, &copy.to)) ||
	    (error = resolve_side(&copy.from, &from, extent)) ||
	    (error = resolve_side(&copy.to, &to, extent)) || (error = check_copy(&copy)))
		return error;
	return enqueue_copy(&call, &copy);
}

static cl_int transfer_rect(cl_command_queue queue, struct enqueue call, struct side to, struct side from,
                            const size_t *region)
{
	if (!queue_from_handle(queue))
		return invalid_handle(OBJECT_QUEUE);
	if (!region || !region[0] || !region[1] || !region[2])
		return api_error(CL_INVALID_VALUE, "the region is null or empty");
	return transfer(queue, call, to, from, (struct extent){ region[0], region[1], region[2] });
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void *ptr, cl_uint wait_count, const cl_event *wait_list,
                           cl_event *event)
{
	TRACE_CALL();
	return transfer(queue, ENQUEUE(CL_COMMAND_READ_BUFFER, blocking, wait_count, wait_list, event),
	                HOST_SIDE(ptr, AT(0)), BUFFER_SIDE(buffer, AT(offset)),
	                (struct extent){ size, 1, 1 });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void *ptr, cl_uint wait_count, const cl_event *wait_list,
                            cl_event *event)
{
	TRACE_CALL();
	return transfer(queue, ENQUEUE(CL_COMMAND_WRITE_BUFFER, blocking, wait_count, wait_list, event),
	                BUFFER_SIDE(buffer, AT(offset)), HOST_SIDE(ptr, AT(0)),
	                (struct extent){ size, 1, 1 });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size, cl_uint wait_count, const cl_event *wait_list,
                           cl_event *event)
{
	TRACE_CALL();
	return transfer(queue, ENQUEUE(CL_COMMAND_COPY_BUFFER, CL_FALSE, wait_count, wait_list, event),
	                BUFFER_SIDE(to, AT(to_offset)), BUFFER_SIDE(from, AT(from_offset)),
	                (struct extent){ size, 1, 1 });
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                               const size_t *buffer_origin, const size_t *host_origin, const size_t *region,
                               size_t buffer_row_pitch, size_t buffer_slice_pitch, size_t host_row_pitch,
                               size_t host_slice_pitch, void *ptr, cl_uint wait_count,
                               const cl_event *wait_list, cl_event *event)
{
	TRACE_CALL();
	return transfer_rect(
		queue, ENQUEUE(CL_COMMAND_READ_BUFFER_RECT, blocking, wait_count, wait_list, event),
		HOST_SIDE(ptr, host_origin, host_row_pitch, host_slice_pitch),
		BUFFER_SIDE(buffer, buffer_origin, buffer_row_pitch, buffer_slice_pitch), region);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                const size_t *buffer_origin, const size_t *host_origin, const size_t *region,
                                size_t buffer_row_pitch, size_t buffer_slice_pitch, size_t host_row_pitch,
                                size_t host_slice_pitch, const void *ptr, cl_uint wait_count,
                                const cl_event *wait_list, cl_event *event)
{
	TRACE_CALL();
	return transfer_rect(queue,
	                     ENQUEUE(CL_COMMAND_WRITE_BUFFER_RECT, blocking, wait_count, wait_list, event),
	                     BUFFER_SIDE(buffer, buffer_origin, buffer_row_pitch, buffer_slice_pitch),
	                     HOST_SIDE(ptr, host_origin, host_row_pitch, host_slice_pitch), region);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                               const size_t *to_origin, const size_t *region, size_t from_row_pitch,
                               size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch,
                               cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
	TRACE_CALL();
	return transfer_rect(queue,
	                     ENQUEUE(CL_COMMAND_COPY_BUFFER_RECT, CL_FALSE, wait_count, wait_list, event),
	                     BUFFER_SIDE(to, to_origin, to_row_pitch, to_slice_pitch),
	                     BUFFER_SIDE(from, from_origin, from_row_pitch, from_slice_pitch), region);
}

cl_int fill_set_pattern(struct fill *fill, const void *pattern, size_t pattern_bytes, uintptr_t start,
                        size_t size)
{
	if (!pattern || !is_power_of_two(pattern_bytes) || pattern_bytes > FILL_MAX_PATTERN_BYTES)
		return api_error(CL_INVALID_VALUE,
		                 "the pattern is null, or its size is not a power of two up to %d",
		                 FILL_MAX_PATTERN_BYTES);
	if ((start | size) % pattern_bytes)
		return api_error(CL_INVALID_VALUE,
		                 "the start or the size is not a multiple of the pattern's %zu bytes",
		                 pattern_bytes);
	fill->pattern_bytes = pattern_bytes;
	memcpy(fill->pattern, pattern, pattern_bytes);
	return CL_SUCCESS;
}

static cl_int check_command_on_range(struct enqueue *call, cl_command_queue queue, const struct mem *buffer,
                                     size_t offset, size_t size)
{
	cl_int error = enqueue_check(call, queue);
	if (error || (error = enqueue_check_mem(call, buffer)))
		return error;
	return check_buffer_range(buffer, offset, size);
}

static cl_int fill_buffer(cl_command_queue queue, struct enqueue call, cl_mem handle, const void *pattern,
                          size_t pattern_size, size_t offset, size_t size)
{
	struct mem *buffer = buffer_from_handle(handle);
	struct fill fill = { .extent = { size, 1, 1 } };
	cl_int error = check_command_on_range(&call, queue, buffer, offset, size);
	if (error || (error = fill_set_pattern(&fill, pattern, pattern_size, offset, size)))
		return error;
	fill.to = (struct surface){ .mem = buffer, .address = buffer->data + offset };
	return enqueue_fill(&call, &fill);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem handle, const void *pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint wait_count, const cl_event *wait_list,
                           cl_event *event)
{
	TRACE_CALL();
	return fill_buffer(queue, ENQUEUE(CL_COMMAND_FILL_BUFFER, CL_FALSE, wait_count, wait_list, event),
	                   handle, pattern, pattern_size, offset, size);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                         size_t offset, size_t size, cl_uint wait_count, const cl_event *wait_list,
                         cl_event *event, cl_int *errcode_ret)
{
	TRACE_CALL();
	struct enqueue call = ENQUEUE(CL_COMMAND_MAP_BUFFER, blocking, wait_count, wait_list, event);
	struct mem *buffer = buffer_from_handle(handle);
	cl_int error = check_command_on_range(&call, queue, buffer, offset, size);
	if (!error && !size)
		error = api_error(CL_INVALID_VALUE, "the range to map is empty");
	if (error)
		return api_result(NULL, error, errcode_ret);
	const struct mapping mapping = {
		.host = { NULL, (buffer->host_ptr ? buffer->host_ptr : buffer->data) + offset, size, size },
		.object = { buffer, buffer->data + offset, size, size },
		.extent = { size, 1, 1 },
		.flags = flags,
	};
	return api_result(mapping.host.address, enqueue_map(&call, &mapping), errcode_ret);
}

cl_int clCommandCopyBufferKHR(RECORD_INTO, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                              size_t size, RECORD_AFTER)
{
	struct enqueue call;
	cl_int error = RECORD_CHECK(&call, CL_COMMAND_COPY_BUFFER);
	return error ? error
	             : transfer(queue_of(&call), call, BUFFER_SIDE(to, AT(to_offset)),
	                        BUFFER_SIDE(from, AT(from_offset)), (struct extent){ size, 1, 1 });
}

cl_int clCommandCopyBufferRectKHR(RECORD_INTO, cl_mem from, cl_mem to, const size_t *from_origin,
                                  const size_t *to_origin, const size_t *region, size_t from_row_pitch,
                                  size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch,
                                  RECORD_AFTER)
{
	struct enqueue call;
	cl_int error = RECORD_CHECK(&call, CL_COMMAND_COPY_BUFFER_RECT);
	return error ? error
	             : transfer_rect(queue_of(&call), call,
	                             BUFFER_SIDE(to, to_origin, to_row_pitch, to_slice_pitch),
	                             BUFFER_SIDE(from, from_origin, from_row_pitch, from_slice_pitch),
	                             region);
}

cl_int clCommandFillBufferKHR(RECORD_INTO, cl_mem to, const void *pattern, size_t pattern_size, size_t offset,
                              size_t size, RECORD_AFTER)
{
	struct enqueue call;
	cl_int error = RECORD_CHECK(&call, CL_COMMAND_FILL_BUFFER);
	return error ? error : fill_buffer(queue_of(&call), call, to, pattern, pattern_size, offset, size);
}
