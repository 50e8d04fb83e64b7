#include "api/mem_checks.h"
#include "api/record.h"
#include "core/memory/image.h"
#include "core/memory/image_format.h"
#include "trace/writer.h"

/* A part of an image, as the application names it. */
struct window {
	struct image *image;
	const size_t *origin, *region;
};

static cl_int check_region(struct window window)
{
	if (!window.origin || !window.region)
		return api_error(CL_INVALID_VALUE, "the origin or the region is null");
	for (int d = 0; d < 3; d++) {
		size_t size = window.image->layout.size[d];
		if (!window.region[d] || window.region[d] > size ||
		    window.origin[d] > size - window.region[d])
			return api_error(CL_INVALID_VALUE,
			                 "%zu pixels from %zu are none, or pass the end at %zu",
			                 window.region[d], window.origin[d], size);
	}
	return CL_SUCCESS;
}

static cl_int check_window(const struct enqueue *call, struct window window)
{
	if (!window.image)
		return api_error(CL_INVALID_MEM_OBJECT, "the handle is not that of an image");
	cl_int err = enqueue_check_mem(call, &window.image->mem);
	if (err)
		return err;
	if (!call->queue->device->info.image_support)
		return api_error(CL_INVALID_OPERATION, "the queue's device has no images");
	return check_region(window);
}

static cl_int check_call(struct enqueue *call, cl_command_queue queue, struct window window)
{
	cl_int err = enqueue_check(call, queue);
	return err ? err : check_window(call, window);
}

/* Copies between the window and a surface outside the image, in the direction that `reads` gives. */
static cl_int copy_window(const struct enqueue *call, struct window window, struct surface outside,
                          bool reads)
{
	struct surface inside = image_surface(window.image, window.origin);
	return enqueue_copy(call, &(struct copy){ .to = reads ? outside : inside,
	                                          .from = reads ? inside : outside,
	                                          .extent = image_extent(window.image, window.region) });
}

static cl_int copy_with_host(struct enqueue *call, cl_command_queue queue, struct window window,
                             struct surface host)
{
	cl_int err = check_call(call, queue, window);
	if (err)
		return err;
	const struct image *image = window.image;
	if (!host.address)
		return api_error(CL_INVALID_VALUE, "the host pointer is null");
	/* It should be 0 for an image without slices, but programs pass the size of their data. */
	size_t slice_pitch = image->slice_pitch ? host.slice_pitch : 0, bytes;
	struct image_layout layout;
	if (!image_lay_out(&layout, image->mem.type, image->layout.pitch[0], window.region, host.row_pitch,
	                   slice_pitch, &bytes))
		return api_error(CL_INVALID_VALUE, "a pitch is too small for the region, or too large");
	bool reads = call->type == CL_COMMAND_READ_IMAGE;
	err = reads ? check_host_may_read(&image->mem) : check_host_may_write(&image->mem);
	return err ? err : copy_window(call, window, layout_surface(&layout, NULL, host.address), reads);
}

cl_int clEnqueueReadImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_read,
                          const size_t *origin, const size_t *region, size_t row_pitch, size_t slice_pitch,
                          void *ptr, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                          cl_event *event)
{
	TRACE_CALL();
	struct enqueue call = ENQUEUE(CL_COMMAND_READ_IMAGE, blocking_read, num_events_in_wait_list,
	                              event_wait_list, event);
	return copy_with_host(&call, command_queue,
	                      (struct window){ image_from_handle(image), origin, region },
	                      (struct surface){ NULL, ptr, row_pitch, slice_pitch });
}

cl_int clEnqueueWriteImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_write,
                           const size_t *origin, const size_t *region, size_t input_row_pitch,
                           size_t input_slice_pitch, const void *ptr, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event)
{
	TRACE_CALL();
	struct enqueue call = ENQUEUE(CL_COMMAND_WRITE_IMAGE, blocking_write, num_events_in_wait_list,
	                              event_wait_list, event);
	return copy_with_host(&call, command_queue,
	                      (struct window){ image_from_handle(image), origin, region },
	                      (struct surface){ NULL, (char *)ptr, input_row_pitch, input_slice_pitch });
}

static cl_int copy_with_buffer(struct enqueue *call, cl_command_queue queue, struct window window,
                               struct mem *buffer, size_t offset)
{
	cl_int err = check_call(call, queue, window);
	if (!err)
		err = buffer ? enqueue_check_mem(call, buffer)
		             : api_error(CL_INVALID_MEM_OBJECT, "the handle is not that of a buffer");
	if (err)
		return err;
	if (window.image->mem.parent == buffer && window.image->mem.type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
		return api_error(CL_INVALID_MEM_OBJECT, "the image is a view of the buffer");
	struct extent extent = image_extent(window.image, window.region);
	if (offset > buffer->size || extent_bytes(extent) > buffer->size - offset)
		return api_error(CL_INVALID_VALUE, "%zu bytes from %zu pass the buffer's end",
		                 extent_bytes(extent), offset);
	struct surface packed = { buffer, buffer->data + offset, extent.width, extent.width * extent.height };
	return copy_window(call, window, packed, call->type == CL_COMMAND_COPY_IMAGE_TO_BUFFER);
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue command_queue, cl_mem src_image, cl_mem dst_buffer,
                                  const size_t *src_origin, const size_t *region, size_t dst_offset,
                                  cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                  cl_event *event)
{
	TRACE_CALL();
	struct enqueue call = ENQUEUE(CL_COMMAND_COPY_IMAGE_TO_BUFFER, false, num_events_in_wait_list,
	                              event_wait_list, event);
	return copy_with_buffer(&call, command_queue,
	                        (struct window){ image_from_handle(src_image), src_origin, region },
	                        buffer_from_handle(dst_buffer), dst_offset);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_image,
                                  size_t src_offset, const size_t *dst_origin, const size_t *region,
                                  cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                  cl_event *event)
{
	TRACE_CALL();
	struct enqueue call = ENQUEUE(CL_COMMAND_COPY_BUFFER_TO_IMAGE, false, num_events_in_wait_list,
	                              event_wait_list, event);
	return copy_with_buffer(&call, command_queue,
	                        (struct window){ image_from_handle(dst_image), dst_origin, region },
	                        buffer_from_handle(src_buffer), src_offset);
}

static bool windows_overlap(struct window a, struct window b)
{
	bool overlap = a.image == b.image;
	for (int d = 0; d < 3; d++)
		overlap &= a.origin[d] < b.origin[d] + b.region[d] && b.origin[d] < a.origin[d] + a.region[d];
	return overlap;
}

static cl_int copy_image(struct enqueue *call, cl_command_queue queue, cl_mem src_image, cl_mem dst_image,
                         const size_t *src_origin, const size_t *dst_origin, const size_t *region)
{
	struct window from = { image_from_handle(src_image), src_origin, region };
	struct window to = { image_from_handle(dst_image), dst_origin, region };
	cl_int err = check_call(call, queue, from);
	if (!err)
		err = check_window(call, to);
	if (err)
		return err;
	if (memcmp(&from.image->format, &to.image->format, sizeof to.image->format) != 0)
		return api_error(CL_IMAGE_FORMAT_MISMATCH, "the images have different formats");
	if (windows_overlap(from, to))
		return api_error(CL_MEM_COPY_OVERLAP, "the two regions of the image overlap");
	return copy_window(call, from, image_surface(to.image, dst_origin), true);
}

cl_int clEnqueueCopyImage(cl_command_queue command_queue, cl_mem src_image, cl_mem dst_image,
                          const size_t *src_origin, const size_t *dst_origin, const size_t *region,
                          cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
	TRACE_CALL();
	struct enqueue call =
		ENQUEUE(CL_COMMAND_COPY_IMAGE, false, num_events_in_wait_list, event_wait_list, event);
	return copy_image(&call, command_queue, src_image, dst_image, src_origin, dst_origin, region);
}

static cl_int fill_image(struct enqueue *call, cl_command_queue queue, cl_mem handle, const void *fill_color,
                         const size_t *origin, const size_t *region)
{
	struct image *image = image_from_handle(handle);
	cl_int err = check_call(call, queue, (struct window){ image, origin, region });
	if (err)
		return err;
	if (!fill_color)
		return api_error(CL_INVALID_VALUE, "the colour is null");
	struct fill fill = {
		.to = image_surface(image, origin),
		.extent = image_extent(image, region),
		.pattern_bytes = image->layout.pitch[0],
	};
	format_pack(image->format, fill_color, fill.pattern);
	return enqueue_fill(call, &fill);
}

cl_int clEnqueueFillImage(cl_command_queue command_queue, cl_mem handle, const void *fill_color,
                          const size_t *origin, const size_t *region, cl_uint num_events_in_wait_list,
                          const cl_event *event_wait_list, cl_event *event)
{
	TRACE_CALL();
	struct enqueue call =
		ENQUEUE(CL_COMMAND_FILL_IMAGE, false, num_events_in_wait_list, event_wait_list, event);
	return fill_image(&call, command_queue, handle, fill_color, origin, region);
}

void *clEnqueueMapImage(cl_command_queue command_queue, cl_mem handle, cl_bool blocking_map,
                        cl_map_flags map_flags, const size_t *origin, const size_t *region,
                        size_t *image_row_pitch, size_t *image_slice_pitch, cl_uint num_events_in_wait_list,
                        const cl_event *event_wait_list, cl_event *event, cl_int *errcode_ret)
{
	TRACE_CALL();
	struct enqueue call =
		ENQUEUE(CL_COMMAND_MAP_IMAGE, blocking_map, num_events_in_wait_list, event_wait_list, event);
	struct image *image = image_from_handle(handle);
	cl_int err = check_call(&call, command_queue, (struct window){ image, origin, region });
	if (err)
		return api_result(NULL, err, errcode_ret);
	if (!image_row_pitch || (image->slice_pitch && !image_slice_pitch))
		return api_result(NULL, api_error(CL_INVALID_VALUE, "there is nowhere to put a pitch"),
		                  errcode_ret);
	const struct mapping mapping = { image_host_surface(image, origin), image_surface(image, origin),
		                         image_extent(image, region), map_flags };
	err = enqueue_map(&call, &mapping);
	if (!err)
		*image_row_pitch = image->row_pitch;
	if (!err && image_slice_pitch)
		*image_slice_pitch = image->slice_pitch;
	return api_result(mapping.host.address, err, errcode_ret);
}

cl_int clCommandCopyBufferToImageKHR(RECORD_INTO, cl_mem from, cl_mem to, size_t offset, const size_t *origin,
                                     const size_t *region, RECORD_AFTER)
{
	struct enqueue call;
	cl_int error = RECORD_CHECK(&call, CL_COMMAND_COPY_BUFFER_TO_IMAGE);
	return error ? error
	             : copy_with_buffer(&call, queue_of(&call),
	                                (struct window){ image_from_handle(to), origin, region },
	                                buffer_from_handle(from), offset);
}

cl_int clCommandCopyImageToBufferKHR(RECORD_INTO, cl_mem from, cl_mem to, const size_t *origin,
                                     const size_t *region, size_t offset, RECORD_AFTER)
{
	struct enqueue call;
	cl_int error = RECORD_CHECK(&call, CL_COMMAND_COPY_IMAGE_TO_BUFFER);
	return error ? error
	             : copy_with_buffer(&call, queue_of(&call),
	                                (struct window){ image_from_handle(from), origin, region },
	                                buffer_from_handle(to), offset);
}

cl_int clCommandCopyImageKHR(RECORD_INTO, cl_mem from, cl_mem to, const size_t *from_origin,
                             const size_t *to_origin, const size_t *region, RECORD_AFTER)
{
	struct enqueue call;
	cl_int error = RECORD_CHECK(&call, CL_COMMAND_COPY_IMAGE);
	return error ? error : copy_image(&call, queue_of(&call), from, to, from_origin, to_origin, region);
}

cl_int clCommandFillImageKHR(RECORD_INTO, cl_mem image, const void *colour, const size_t *origin,
                             const size_t *region, RECORD_AFTER)
{
	struct enqueue call;
	cl_int error = RECORD_CHECK(&call, CL_COMMAND_FILL_IMAGE);
	return error ? error : fill_image(&call, queue_of(&call), image, colour, origin, region);
}
