/* Making buffers, and what all memory objects have in common. */
#include "abi/extensions.h"
#include "api/enqueue.h"
#include "api/mem_checks.h"
#include "core/info.h"
#include "core/memory/svm.h"
#include "trace/writer.h"

static bool has_several(cl_bitfield bits)
{
	return bits & (bits - 1);
}

static cl_int check_flags_alone(cl_mem_flags flags)
{
	if (flags & ~(cl_mem_flags)(MEM_KERNEL_ACCESS | MEM_HOST_ACCESS | MEM_HOST_POINTER))
		return api_error(CL_INVALID_VALUE, "%#lx has bits that are no memory flags", flags);
	if (has_several(flags & MEM_KERNEL_ACCESS) || has_several(flags & MEM_HOST_ACCESS) ||
	    (flags & CL_MEM_USE_HOST_PTR && has_several(flags & MEM_HOST_POINTER)))
		return api_error(CL_INVALID_VALUE, "the memory flags %#lx contradict each other", flags);
	return CL_SUCCESS;
}

cl_int check_mem_flags(cl_mem_flags flags, const void *host_ptr)
{
	cl_int error = check_flags_alone(flags);
	if (!error && !host_ptr != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
		return api_error(CL_INVALID_HOST_PTR,
		                 "host_ptr goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR");
	return error;
}

cl_int inherit_mem_flags(cl_mem_flags *flags, const struct mem *parent)
{
	cl_int error = check_flags_alone(*flags);
	if (error)
		return error;
	if (*flags & MEM_HOST_POINTER)
		return api_error(CL_INVALID_VALUE, "a view takes its memory from its parent, not from flags");
	cl_mem_flags kernel = *flags & MEM_KERNEL_ACCESS, host = *flags & MEM_HOST_ACCESS;
	cl_mem_flags kernel_limit = parent->flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
	cl_mem_flags host_limit = parent->flags & MEM_HOST_ACCESS;
	if ((kernel && kernel_limit && kernel != kernel_limit) ||
	    (host && host_limit && host != host_limit && host != CL_MEM_HOST_NO_ACCESS))
		return api_error(CL_INVALID_VALUE, "flags %#lx allow more than the parent's, %#lx", *flags,
		                 parent->flags);
	*flags |= parent->flags &
	          (MEM_HOST_POINTER | (kernel ? 0 : MEM_KERNEL_ACCESS) | (host ? 0 : MEM_HOST_ACCESS));
	return CL_SUCCESS;
}

cl_int check_mem_properties(const cl_mem_properties *properties)
{
	if (properties && *properties)
		return api_error(CL_INVALID_PROPERTY, "property %#lx is unknown here, or repeated",
		                 *properties);
	return CL_SUCCESS;
}

cl_int check_host_may_read(const struct mem *mem)
{
	if (mem->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS))
		return api_error(CL_INVALID_OPERATION,
		                 "the memory object's flags forbid the host to read it");
	return CL_SUCCESS;
}

cl_int check_host_may_write(const struct mem *mem)
{
	if (mem->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS))
		return api_error(CL_INVALID_OPERATION,
		                 "the memory object's flags forbid the host to write it");
	return CL_SUCCESS;
}

cl_int check_map_flags(cl_map_flags flags)
{
	/* OpenCL wants the last alone, but other runtimes do not, and a map here discards nothing. */
	if (flags & ~(cl_map_flags)(CL_MAP_READ | CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION))
		return api_error(CL_INVALID_VALUE, "%#lx has bits that are no map flags", flags);
	return CL_SUCCESS;
}

static cl_int check_buffer_properties(const struct context *context, const cl_mem_properties *properties)
{
	if (!properties || *properties != MEM_DEVICE_PRIVATE_ADDRESS)
		return check_mem_properties(properties);
	if (properties[1] > CL_TRUE)
		return api_error(CL_INVALID_PROPERTY, "CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT takes a cl_bool");
	cl_int error = context_check_usm(context);
	return error ? error : check_mem_properties(properties + 2);
}

static cl_int create_buffer(struct context *context, const cl_mem_properties *properties, cl_mem_flags flags,
                            size_t size, void *host_ptr, struct mem **buffer)
{
	if (!context)
		return invalid_handle(OBJECT_CONTEXT);
	cl_int error = check_buffer_properties(context, properties);
	if (error || (error = check_mem_flags(flags, host_ptr)))
		return error;
	if (!size || size > context->max_mem_alloc_size)
		return api_error(CL_INVALID_BUFFER_SIZE, "a buffer has from 1 to %lu bytes, not %zu",
		                 context->max_mem_alloc_size, size);
	size_t svm_room = flags & CL_MEM_USE_HOST_PTR ? svm_bytes_from(context, host_ptr) : 0;
	if (svm_room && size > svm_room)
		return api_error(CL_INVALID_BUFFER_SIZE,
		                 "the buffer would pass the end of its SVM allocation");
	struct mem_request request = {
		.object_bytes = sizeof **buffer,
		.type = CL_MEM_OBJECT_BUFFER,
		.flags = flags,
		.size = size,
		.host_ptr = host_ptr,
		.has_address = properties && properties[0] && properties[1],
	};
	if ((error = mem_create(context, &request, buffer)))
		return error;
	(*buffer)->has_properties = properties;
	(*buffer)->names_address = properties && *properties;
	if (flags & CL_MEM_COPY_HOST_PTR || mem_is_a_copy(*buffer))
		memcpy((*buffer)->data, host_ptr, size);
	return CL_SUCCESS;
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t size, void *host_ptr, cl_int *errcode_ret)
{
	TRACE_CALL();
	struct mem *buffer = NULL;
	cl_int error =
		create_buffer(context_from_handle(context), properties, flags, size, host_ptr, &buffer);
	return api_result(buffer, error, errcode_ret);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret)
{
	TRACE_CALL();
	struct mem *buffer = NULL;
	cl_int error = create_buffer(context_from_handle(context), NULL, flags, size, host_ptr, &buffer);
	return api_result(buffer, error, errcode_ret);
}

cl_int check_buffer_range(const struct mem *buffer, size_t offset, size_t size)
{
	if (offset > buffer->size || size > buffer->size - offset)
		return api_error(CL_INVALID_VALUE, "%zu bytes at offset %zu pass the end of a buffer of %zu",
		                 size, offset, buffer->size);
	return CL_SUCCESS;
}

static cl_int create_sub_buffer(struct mem *parent, cl_mem_flags flags, cl_buffer_create_type type,
                                const cl_buffer_region *region, struct mem **buffer)
{
	if (!parent)
		return invalid_handle(OBJECT_MEM);
	if (parent->parent)
		return api_error(CL_INVALID_MEM_OBJECT, "a sub-buffer cannot have sub-buffers");
	if (type != CL_BUFFER_CREATE_TYPE_REGION || !region)
		return api_error(CL_INVALID_VALUE,
		                 "a sub-buffer needs CL_BUFFER_CREATE_TYPE_REGION and a region");
	cl_int error = inherit_mem_flags(&flags, parent);
	if (error || (error = check_buffer_range(parent, region->origin, region->size)))
		return error;
	if (!region->size)
		return api_error(CL_INVALID_BUFFER_SIZE, "the region is empty");
	if (region->origin % MEM_ALIGNMENT)
		return api_error(CL_MISALIGNED_SUB_BUFFER_OFFSET, "origin %zu is not a multiple of %d",
		                 region->origin, MEM_ALIGNMENT);
	struct mem_request request = {
		.object_bytes = sizeof **buffer,
		.type = CL_MEM_OBJECT_BUFFER,
		.flags = flags,
		.size = region->size,
		.parent = parent,
		.offset = region->origin,
	};
	return mem_create(parent->context, &request, buffer);
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *region,
                         cl_int *errcode_ret)
{
	struct mem *buffer = NULL;
	cl_int error = create_sub_buffer(buffer_from_handle(parent), flags, type, region, &buffer);
	return api_result(buffer, error, errcode_ret);
}

cl_int clRetainMemObject(cl_mem mem)
{
	return object_retain(mem, OBJECT_MEM);
}

cl_int clReleaseMemObject(cl_mem mem)
{
	return object_release(mem, OBJECT_MEM);
}

static cl_uint map_count(struct mem *mem)
{
	lock_acquire(&mem->lock);
	cl_uint count = mem->map_count;
	lock_release(&mem->lock);
	return count;
}

static cl_int info_properties(struct info out, const struct mem *mem)
{
	const cl_mem_properties list[] = { mem->names_address ? MEM_DEVICE_PRIVATE_ADDRESS : 0,
		                           mem->has_address, 0 };
	return info_bytes(out, list,
	                  mem->names_address    ? sizeof list
	                  : mem->has_properties ? sizeof *list
	                                        : 0);
}

/* One for each device of the context, and all the same. */
static cl_int info_device_addresses(struct info out, const struct mem *mem)
{
	if (!mem->has_address)
		return api_error(CL_INVALID_OPERATION,
		                 "the buffer was made without CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT");
	cl_ulong address = (uintptr_t)mem->data;
	size_t size = mem->context->device_count * sizeof address;
	if (out.value && out.size < size)
		return api_error(CL_INVALID_VALUE, "the addresses take %zu bytes, and there is room for %zu",
		                 size, out.size);
	for (size_t at = 0; out.value && at < size; at += sizeof address)
		memcpy((char *)out.value + at, &address, sizeof address);
	if (out.size_ret)
		*out.size_ret = size;
	return CL_SUCCESS;
}

cl_int clGetMemObjectInfo(cl_mem handle, cl_mem_info name, size_t size, void *value, size_t *size_ret)
{
	struct mem *mem = mem_from_handle(handle);
	if (!mem)
		return invalid_handle(OBJECT_MEM);
	struct info out = { size, value, size_ret };
	switch (name) {
	case CL_MEM_TYPE: return info_uint(out, mem->type);
	case CL_MEM_FLAGS: return info_ulong(out, mem->flags);
	case CL_MEM_SIZE: return info_size(out, mem->size);
	case CL_MEM_HOST_PTR: return info_handle(out, mem->host_ptr);
	case CL_MEM_MAP_COUNT: return info_uint(out, map_count(mem));
	case CL_MEM_REFERENCE_COUNT: return info_uint(out, mem->base.api_refs);
	case CL_MEM_CONTEXT: return info_handle(out, mem->context);
	case CL_MEM_ASSOCIATED_MEMOBJECT: return info_handle(out, mem->parent);
	case CL_MEM_OFFSET: return info_size(out, mem->offset);
	case CL_MEM_USES_SVM_POINTER: return info_bool(out, mem->svm && mem->host_ptr);
	case CL_MEM_PROPERTIES: return info_properties(out, mem);
	case MEM_DEVICE_ADDRESS: return info_device_addresses(out, mem);
	default: return info_unknown(name);
	}
}

cl_int clSetMemObjectDestructorCallback(cl_mem handle, void(CL_CALLBACK *notify)(cl_mem, void *),
                                        void *user_data)
{
	struct mem *mem = mem_from_handle(handle);
	if (!mem)
		return invalid_handle(OBJECT_MEM);
	if (!notify)
		return api_error(CL_INVALID_VALUE, "the callback is null");
	return destructor_push(&mem->destructors,
	                       (struct destructor){ .of_mem = notify, .user_data = user_data });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void *address, cl_uint wait_count,
                               const cl_event *wait_list, cl_event *event)
{
	TRACE_CALL();
	struct enqueue call = ENQUEUE(CL_COMMAND_UNMAP_MEM_OBJECT, CL_FALSE, wait_count, wait_list, event);
	struct mem *mem = mem_from_handle(handle);
	cl_int error = enqueue_check(&call, queue);
	if (error || (error = enqueue_check_mem(&call, mem)))
		return error;
	return enqueue_unmap(&call, mem, address);
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *mems,
                                  cl_mem_migration_flags flags, cl_uint wait_count, const cl_event *wait_list,
                                  cl_event *event)
{
	TRACE_CALL();
	struct enqueue call = ENQUEUE(CL_COMMAND_MIGRATE_MEM_OBJECTS, CL_FALSE, wait_count, wait_list, event);
	cl_int error = enqueue_check(&call, queue);
	if (error)
		return error;
	if (!count || !mems)
		return api_error(CL_INVALID_VALUE, "the list of memory objects is empty");
	if (flags &
	    ~(cl_mem_migration_flags)(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
		return api_error(CL_INVALID_VALUE, "%#lx has bits that are no migration flags", flags);
	for (cl_uint i = 0; i < count && !error; i++)
		error = enqueue_check_mem(&call, mem_from_handle(mems[i]));
	return error ? error : enqueue_holding(&call, (struct mem *const *)mems, count);
}
