#include "layer/capture/snapshot.h"

#include "util/cl_status.h"
#include "util/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { NO_PARENT = -1 };
#define KERNEL_ACCESS (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)

struct saved_object {
	cl_mem mem; /* NULL for SVM. */
	const void *svm;
	cl_mem_object_type type;
	cl_mem_flags flags;
	ptrdiff_t parent;
	size_t size, origin;
	cl_image_format format;
	size_t region[3], row_pitch; /* An array's layers are its last dimension. */

	struct contents {
		void *bytes;
		uint64_t hash;
		bool has_file;
	} contents[MOMENTS];
};

static bool is_image(const struct saved_object *object)
{
	return object->mem && object->type != CL_MEM_OBJECT_BUFFER;
}

static bool add(struct snapshot *snapshot, const struct saved_object *object, size_t *index)
{
	struct saved_object *objects = realloc(snapshot->objects, (snapshot->count + 1) * sizeof *objects);
	if (!objects)
		return capture_fail("the program ran out of memory");
	snapshot->objects = objects;
	*index = snapshot->count++;
	objects[*index] = *object;
	return true;
}

static bool find(const struct snapshot *snapshot, cl_mem mem, const void *svm, size_t *index)
{
	for (*index = 0; *index < snapshot->count; ++*index)
		if (snapshot->objects[*index].mem == mem && snapshot->objects[*index].svm == svm)
			return true;
	return false;
}

static size_t image_number(cl_mem image, cl_image_info name)
{
	size_t number = 0;
	below.clGetImageInfo(image, name, sizeof number, &number, NULL);
	return number;
}

static void describe_image(struct saved_object *object, cl_mem *parent)
{
	cl_mem image = object->mem;
	cl_mem_object_type type = object->type;
	below.clGetImageInfo(image, CL_IMAGE_FORMAT, sizeof object->format, &object->format, NULL);
	if (!*parent)
		below.clGetImageInfo(image, CL_IMAGE_BUFFER, sizeof(cl_mem), parent, NULL);
	size_t *region = object->region;
	region[0] = image_number(image, CL_IMAGE_WIDTH);
	region[1] = image_number(image,
	                         type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_HEIGHT);
	region[2] = image_number(image,
	                         type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_DEPTH);
	object->size = image_number(image, CL_IMAGE_ELEMENT_SIZE);
	for (int i = 0; i < 3; i++)
		object->size *= region[i] = max_u64(region[i], 1);
	object->row_pitch = image_number(image, CL_IMAGE_ROW_PITCH);
}

bool snapshot_add_memory(struct snapshot *snapshot, cl_mem mem, size_t *index)
{
	if (find(snapshot, mem, NULL, index))
		return true;
	struct saved_object object = { .mem = mem, .parent = NO_PARENT };
	cl_mem parent = NULL;
	cl_int error = below.clGetMemObjectInfo(mem, CL_MEM_TYPE, sizeof object.type, &object.type, NULL);
	if (error)
		return capture_fail("one of its memory objects is not valid: %s", cl_status_name(error));
	if (object.type == CL_MEM_OBJECT_PIPE)
		return capture_fail("it has a pipe, whose contents the host cannot read");
	below.clGetMemObjectInfo(mem, CL_MEM_FLAGS, sizeof object.flags, &object.flags, NULL);
	below.clGetMemObjectInfo(mem, CL_MEM_SIZE, sizeof object.size, &object.size, NULL);
	below.clGetMemObjectInfo(mem, CL_MEM_OFFSET, sizeof object.origin, &object.origin, NULL);
	below.clGetMemObjectInfo(mem, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, NULL);
	if (is_image(&object))
		describe_image(&object, &parent);
	if (parent) {
		if (!snapshot_add_memory(snapshot, parent, index))
			return false;
		object.parent = *index;
	}
	return add(snapshot, &object, index);
}

bool snapshot_add_svm(struct snapshot *snapshot, struct span block, size_t *index)
{
	return find(snapshot, NULL, block.data, index) ||
	       add(snapshot,
	           &(struct saved_object){ .svm = block.data, .size = block.size, .parent = NO_PARENT },
	           index);
}

/* The host may not read some objects, but it may copy them. */
static cl_int read_through_copy(const struct saved_object *object, void *bytes, cl_command_queue queue, WAITS)
{
	static const size_t origin[3];
	cl_context context = NULL;
	cl_int error;
	below.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
	cl_mem copy = below.clCreateBuffer(context, CL_MEM_READ_WRITE, object->size, NULL, &error);
	if (!copy)
		return error;
	cl_event copied;
	error = is_image(object)
	                ? below.clEnqueueCopyImageToBuffer(queue, object->mem, copy, origin, object->region,
	                                                   0, wait_count, wait_list, &copied)
	                : below.clEnqueueCopyBuffer(queue, object->mem, copy, 0, 0, object->size, wait_count,
	                                            wait_list, &copied);
	if (!error) {
		error = below.clEnqueueReadBuffer(queue, copy, CL_FALSE, 0, object->size, bytes, 1, &copied,
		                                  event);
		below.clReleaseEvent(copied);
	}
	below.clReleaseMemObject(copy);
	return error;
}

static cl_int read_object(const struct saved_object *object, void *bytes, cl_command_queue queue, WAITS)
{
	static const size_t origin[3];
	if (object->svm)
		return below.clEnqueueSVMMemcpy(queue, CL_FALSE, bytes, object->svm, object->size,
		                                PASS_WAITS);
	if (object->flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY))
		return read_through_copy(object, bytes, queue, PASS_WAITS);
	if (is_image(object))
		return below.clEnqueueReadImage(queue, object->mem, CL_FALSE, origin, object->region, 0, 0,
		                                bytes, PASS_WAITS);
	return below.clEnqueueReadBuffer(queue, object->mem, CL_FALSE, 0, object->size, bytes, PASS_WAITS);
}

/* Each read waits for the one before, so the last stands for all, on an out-of-order queue too. */
bool snapshot_read(struct snapshot *snapshot, enum moment moment, cl_command_queue queue, cl_uint wait_count,
                   const cl_event *wait_list, cl_event *done)
{
	*done = NULL;
	cl_int error = CL_SUCCESS;
	for (struct saved_object *object = snapshot->objects;
	     !error && object < snapshot->objects + snapshot->count; object++) {
		if (object->parent != NO_PARENT)
			continue;
		void *bytes = object->contents[moment].bytes = malloc(object->size);
		cl_event last = *done, next = NULL;
		error = bytes ? read_object(object, bytes, queue, last ? 1 : wait_count,
		                            last ? &last : wait_list, &next)
		              : CL_OUT_OF_HOST_MEMORY;
		*done = error ? NULL : next;
		if (last)
			below.clReleaseEvent(last);
	}
	if (!error && !*done)
		error = below.clEnqueueMarkerWithWaitList(queue, wait_count, wait_list, done);
	return !error || capture_fail("cannot read its memory: %s", cl_status_name(error));
}

static const char *const moment_names[MOMENTS] = { "input", "output" };
#define FILE_NAME "memory/%zu-%s.bin"

bool snapshot_save(struct snapshot *snapshot, enum moment moment)
{
	bool ok = true;
	for (size_t i = 0; i < snapshot->count; i++) {
		struct saved_object *object = &snapshot->objects[i];
		struct contents *contents = &object->contents[moment];
		if (!contents->bytes)
			continue;
		contents->hash = hash64(contents->bytes, object->size);
		char name[64];
		snprintf(name, sizeof name, FILE_NAME, i, moment_names[moment]);
		if (ok && (moment == BEFORE || contents->hash != object->contents[BEFORE].hash))
			ok = contents->has_file =
				capture_write(name, (struct span){ contents->bytes, object->size });
		free(contents->bytes);
		contents->bytes = NULL;
	}
	return ok;
}

static void describe_object(const struct saved_object *object, size_t index, struct byte_writer *manifest)
{
	const char *type = object->svm ? "svm" : is_image(object) ? "image" : "buffer";
	write_format(manifest, "{\"type\": \"%s\", \"size\": %zu, \"flags\": %u", type, object->size,
	             (unsigned)(object->flags & KERNEL_ACCESS));
	if (object->parent != NO_PARENT)
		write_format(manifest, ", \"parent\": %td, \"%s\": %zu", object->parent,
		             is_image(object) ? "row_pitch" : "origin",
		             is_image(object) ? object->row_pitch : object->origin);
	if (is_image(object))
		write_format(manifest,
		             ", \"image_type\": %u, \"channel_order\": %u, \"channel_type\": %u, \"region\": "
		             "[%zu, %zu, %zu]",
		             object->type, object->format.image_channel_order,
		             object->format.image_channel_data_type, object->region[0], object->region[1],
		             object->region[2]);
	for (enum moment moment = BEFORE; moment < MOMENTS; moment++)
		if (object->contents[moment].has_file)
			write_format(manifest,
			             ",\n   \"%s\": {\"file\": \"" FILE_NAME "\", \"xxh3\": \"%016" PRIx64
			             "\"}",
			             moment_names[moment], index, moment_names[moment],
			             object->contents[moment].hash);
	write_format(manifest, "}");
}

void snapshot_describe(const struct snapshot *snapshot, struct byte_writer *manifest)
{
	write_format(manifest, " \"memory\": [");
	for (size_t i = 0; i < snapshot->count; i++) {
		write_format(manifest, "%s\n  ", i ? "," : "");
		describe_object(&snapshot->objects[i], i, manifest);
	}
	write_format(manifest, "\n ],\n");
}
