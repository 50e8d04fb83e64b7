#include "core/mem.h"

#include "core/svm.h"

#include <stdlib.h>
#include <unistd.h>

static cl_int attach_to_devices(struct mem *mem)
{
	for (cl_uint i = 0; i < mem->context->device_count; i++) {
		struct device *device = mem->context->devices[i];
		if (!device->ops->mem_attach || mem->attached & 1u << device->index)
			continue;
		cl_int error = device->ops->mem_attach(device, mem);
		if (error)
			return error;
		mem->attached |= 1u << device->index;
	}
	return CL_SUCCESS;
}

static void mem_destroy(struct object *object)
{
	struct mem *mem = (struct mem *)object;
	for (cl_uint i = 0; mem->attached; i++) {
		struct device *device = mem->context->devices[i];
		if (mem->attached & 1u << device->index)
			device->ops->mem_detach(device, mem);
		mem->attached &= ~(1u << device->index);
	}
	/* The application may free its own memory here, so the devices had to let go first. */
	for (struct destructor destructor; destructor_pop(&mem->destructors, &destructor);)
		destructor.of_mem((cl_mem)mem, destructor.user_data);
	storage_free(&mem->storage);
	free(mem->mappings);
	if (mem->parent)
		object_unref(&mem->parent->base);
	object_unref(&mem->context->base);
}

/* A device that attaches memory does so by whole pages. */
static size_t storage_alignment(const struct context *context)
{
	for (cl_uint i = 0; i < context->device_count; i++)
		if (context->devices[i]->ops->mem_attach)
			return getpagesize();
	return MEM_ALIGNMENT;
}

static cl_int find_memory(struct mem *mem, const struct mem_request *request)
{
	if (request->parent) {
		object_ref(&request->parent->base);
		mem->parent = request->parent;
		mem->offset = request->offset;
		mem->data = mem->parent->data + mem->offset;
		mem->uses_svm = mem->parent->uses_svm;
		return CL_SUCCESS;
	}
	if (mem->flags & CL_MEM_USE_HOST_PTR)
		mem->data = request->host_ptr;
	else if (mem->flags & CL_MEM_COPY_HOST_PTR)
		mem->data = storage_alloc(&mem->storage, mem->size, storage_alignment(mem->context));
	else /* OpenCL leaves the contents undefined, but programs such as FFmpeg count on zeros. */
		mem->data = storage_alloc_zeroed(&mem->storage, mem->size, storage_alignment(mem->context));
	mem->uses_svm = mem->flags & CL_MEM_USE_HOST_PTR && svm_bytes_from(mem->context, mem->data);
	if (!mem->data)
		return api_error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the host cannot give %zu bytes",
		                 mem->size);
	return attach_to_devices(mem);
}

cl_int mem_create(struct context *context, const struct mem_request *request, struct mem **result)
{
	struct mem *mem = object_create(request->object_bytes, OBJECT_MEM, mem_destroy);
	if (!mem)
		return out_of_memory();
	object_ref(&context->base);
	mem->context = context;
	mem->type = request->type;
	mem->flags = request->flags;
	mem->size = request->size;
	cl_int error = find_memory(mem, request);
	if (error)
		object_unref(&mem->base);
	else
		*result = mem;
	return error;
}

static bool make_room_for_mapping(struct mem *mem)
{
	if (mem->map_count < mem->map_capacity)
		return true;
	size_t capacity = max_u64(2 * mem->map_capacity, 4);
	void **mappings = reallocarray(mem->mappings, capacity, sizeof *mappings);
	if (!mappings)
		return false;
	mem->mappings = mappings;
	mem->map_capacity = capacity;
	return true;
}

cl_int mem_add_mapping(struct mem *mem, void *address)
{
	lock_acquire(&mem->lock);
	bool has_room = make_room_for_mapping(mem);
	if (has_room)
		mem->mappings[mem->map_count++] = address;
	lock_release(&mem->lock);
	return has_room ? CL_SUCCESS : out_of_memory();
}

bool mem_remove_mapping(struct mem *mem, void *address)
{
	lock_acquire(&mem->lock);
	size_t after = mem->map_count;
	while (after && mem->mappings[after - 1] != address)
		after--;
	if (after)
		mem->mappings[after - 1] = mem->mappings[--mem->map_count];
	lock_release(&mem->lock);
	return after;
}
