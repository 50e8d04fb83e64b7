#include "core/memory/mem.h"

#include "core/memory/svm.h"
#include "core/observer.h"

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

static void detach_from_devices(struct mem *mem)
{
	for (cl_uint i = 0; mem->attached; i++) {
		struct device *device = mem->context->devices[i];
		if (mem->attached & 1u << device->index)
			device->ops->mem_detach(device, mem);
		mem->attached &= ~(1u << device->index);
	}
}

static void mem_destroy(struct object *object)
{
	struct mem *mem = (struct mem *)object;
	detach_from_devices(mem);
	/* The application may free its own memory here, so the devices had to let go first. */
	for (struct destructor destructor; destructor_pop(&mem->destructors, &destructor);)
		destructor.of_mem((cl_mem)mem, destructor.user_data);
	storage_free(&mem->storage);
	free(mem->mappings);
	if (mem->parent)
		object_unref(&mem->parent->base);
	else if (mem->svm && !mem_is_svm_allocation(mem))
		object_unref(&mem->svm->base);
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

static cl_int allocate(struct mem *mem, const struct mem_request *request)
{
	size_t alignment = max_u64(request->alignment, storage_alignment(mem->context));
	/* OpenCL leaves the contents undefined, but programs such as FFmpeg count on zeros. */
	mem->data = mem->flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)
	                    ? storage_alloc(&mem->storage, mem->size, alignment)
	                    : storage_alloc_zeroed(&mem->storage, mem->size, alignment);
	if (!mem->data)
		return api_error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the host cannot give %zu bytes",
		                 mem->size);
	if (request->is_svm_allocation)
		mem->svm = mem;
	return attach_to_devices(mem);
}

static cl_int find_memory(struct mem *mem, const struct mem_request *request)
{
	if (request->parent) {
		object_ref(&request->parent->base);
		mem->parent = request->parent;
		mem->offset = request->offset;
		mem->data = mem->parent->data + mem->offset;
		mem->host_ptr = mem->parent->host_ptr ? mem->parent->host_ptr + mem->offset : NULL;
		mem->svm = mem->parent->svm;
		return CL_SUCCESS;
	}
	if (!(mem->flags & CL_MEM_USE_HOST_PTR))
		return allocate(mem, request);
	mem->data = mem->host_ptr = request->host_ptr;
	if (request->needs_copy)
		return allocate(mem, request);
	mem->svm = svm_hold(mem->context, mem->data);
	cl_int error = mem->svm ? CL_SUCCESS : attach_to_devices(mem);
	if (error != MEM_UNREACHABLE)
		return error;
	detach_from_devices(mem);
	return allocate(mem, request);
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
	if (!error && is_observed() && !observer->mem_made(mem))
		error = out_of_memory();
	if (error)
		object_unref(&mem->base);
	else
		*result = mem;
	return error;
}
