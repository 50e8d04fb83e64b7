/* cl_intel_unified_shared_memory. Its three kinds of allocation are all the host's memory, as SVM is. */
#include "abi/extensions.h"
#include "api/svm.h"
#include "core/info.h"
#include "core/memory/svm.h"
#include "trace/writer.h"

static cl_int read_properties(struct allocation *allocation, const cl_mem_properties_intel *properties)
{
	enum {
		PLACEMENTS = CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL |
		             CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL
	};
	if (properties && *properties == CL_MEM_ALLOC_FLAGS_INTEL) {
		allocation->hints = properties[1];
		properties += 2;
	}
	if (properties && *properties)
		return api_error(CL_INVALID_PROPERTY, "property %#lx is unknown, or repeated", *properties);
	cl_mem_alloc_flags_intel allowed =
		CL_MEM_ALLOC_WRITE_COMBINED_INTEL | (allocation->kind == ALLOCATION_SHARED ? PLACEMENTS : 0);
	if (allocation->hints & ~allowed || (allocation->hints & PLACEMENTS) == PLACEMENTS)
		return api_error(CL_INVALID_PROPERTY, "the flags %#lx do not suit this allocation",
		                 allocation->hints);
	return CL_SUCCESS;
}

static cl_int check_owner(const struct context *context, struct allocation *allocation, cl_device_id device)
{
	if (!context)
		return invalid_handle(OBJECT_CONTEXT);
	if (!device && allocation->kind != ALLOCATION_DEVICE)
		return context_check_usm(context);
	allocation->device = device_from_handle(device);
	if (!allocation->device || context_device_index(context, allocation->device) < 0)
		return api_error(CL_INVALID_DEVICE, "the device is not one of the context's");
	if (!allocation->device->info.usm_capabilities)
		return api_error(CL_INVALID_OPERATION, "the device has no unified shared memory");
	return CL_SUCCESS;
}

/* The specification stops at the alignment of the largest type, but SYCL programs ask for that of a page. */
static cl_int check_size(const struct context *context, size_t size, cl_uint alignment)
{
	if (alignment && !is_power_of_two(alignment))
		return api_error(CL_INVALID_VALUE, "alignment %u is not a power of two", alignment);
	if (!size || size > context->max_mem_alloc_size)
		return api_error(CL_INVALID_BUFFER_SIZE, "an allocation has from 1 to %lu bytes, not %zu",
		                 context->max_mem_alloc_size, size);
	return CL_SUCCESS;
}

static void *allocate(enum allocation_kind kind, cl_context handle, cl_device_id device,
                      const cl_mem_properties_intel *properties, size_t size, cl_uint alignment,
                      cl_int *errcode_ret)
{
	struct context *context = context_from_handle(handle);
	struct allocation allocation = { .kind = kind };
	cl_int err = check_owner(context, &allocation, device);
	if (err || (err = read_properties(&allocation, properties)) ||
	    (err = check_size(context, size, alignment)))
		return api_result(NULL, err, errcode_ret);
	cl_mem_flags flags = kind == ALLOCATION_DEVICE ? 0 : CL_MEM_SVM_FINE_GRAIN_BUFFER;
	const struct mem *mem = svm_create(context, allocation, flags, size, alignment);
	return api_result(mem ? mem->data : NULL, mem ? CL_SUCCESS : out_of_memory(), errcode_ret);
}

void *clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel *properties, size_t size,
                          cl_uint alignment, cl_int *errcode_ret)
{
	TRACE_CALL();
	return allocate(ALLOCATION_HOST, context, NULL, properties, size, alignment, errcode_ret);
}

void *clDeviceMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel *properties, size_t size, cl_uint alignment,
                            cl_int *errcode_ret)
{
	TRACE_CALL();
	return allocate(ALLOCATION_DEVICE, context, device, properties, size, alignment, errcode_ret);
}

void *clSharedMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel *properties, size_t size, cl_uint alignment,
                            cl_int *errcode_ret)
{
	TRACE_CALL();
	return allocate(ALLOCATION_SHARED, context, device, properties, size, alignment, errcode_ret);
}

/* A reference to the allocation that holds the address, if it is one of this extension's. */
static struct mem *hold(struct context *context, const void *address)
{
	struct mem *mem = svm_hold(context, address);
	if (!mem || mem->allocation.kind >= ALLOCATION_HOST)
		return mem;
	object_unref(&mem->base);
	return NULL;
}

static cl_int free_allocation(struct context *context, void *address, bool waits)
{
	enum { OF_LIST_AND_CALLER = 2 };
	if (!context)
		return invalid_handle(OBJECT_CONTEXT);
	if (!address)
		return CL_SUCCESS;
	struct mem *mem = hold(context, address);
	bool is_start = mem && mem->data == address;
	cl_int err = CL_SUCCESS;
	if (is_start && waits && (context->has_indirect_access || mem->base.refs > OF_LIST_AND_CALLER))
		err = context_finish_queues(context);
	if (!err && !(is_start && svm_free(context, address)))
		err = api_error(CL_INVALID_VALUE, "no allocation of the context starts at %p", address);
	if (mem)
		object_unref(&mem->base);
	return err;
}

cl_int clMemFreeINTEL(cl_context context, void *address)
{
	return free_allocation(context_from_handle(context), address, false);
}

cl_int clMemBlockingFreeINTEL(cl_context context, void *address)
{
	TRACE_CALL();
	return free_allocation(context_from_handle(context), address, true);
}

static cl_int allocation_info(const struct mem *mem, cl_mem_info_intel name, struct info out)
{
	switch (name) {
	case CL_MEM_ALLOC_TYPE_INTEL:
		return info_uint(out, mem ? mem->allocation.kind : CL_MEM_TYPE_UNKNOWN_INTEL);
	case CL_MEM_ALLOC_BASE_PTR_INTEL: return info_handle(out, mem ? mem->data : NULL);
	case CL_MEM_ALLOC_SIZE_INTEL: return info_size(out, mem ? mem->size : 0);
	case CL_MEM_ALLOC_DEVICE_INTEL: return info_handle(out, mem ? mem->allocation.device : NULL);
	case CL_MEM_ALLOC_FLAGS_INTEL: return info_ulong(out, mem ? mem->allocation.hints : 0);
	default: return info_unknown(name);
	}
}

cl_int clGetMemAllocInfoINTEL(cl_context handle, const void *address, cl_mem_info_intel name, size_t size,
                              void *value, size_t *size_ret)
{
	struct context *context = context_from_handle(handle);
	if (!context)
		return invalid_handle(OBJECT_CONTEXT);
	struct mem *mem = hold(context, address);
	cl_int err = allocation_info(mem, name, (struct info){ size, value, size_ret });
	if (mem)
		object_unref(&mem->base);
	return err;
}

cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void *to, const void *pattern, size_t pattern_size,
                             size_t size, cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
	TRACE_CALL();
	struct enqueue call = ENQUEUE(CL_COMMAND_MEMFILL_INTEL, false, wait_count, wait_list, event);
	return fill_svm(&call, queue, to, pattern, pattern_size, size);
}

cl_int clEnqueueMemsetINTEL(cl_command_queue queue, void *to, cl_int value, size_t size, cl_uint wait_count,
                            const cl_event *wait_list, cl_event *event)
{
	TRACE_CALL();
	struct enqueue call = ENQUEUE(CL_COMMAND_MEMFILL_INTEL, false, wait_count, wait_list, event);
	return fill_svm(&call, queue, to, &(cl_uchar){ value }, 1, size);
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void *to, const void *from, size_t size,
                            cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
	TRACE_CALL();
	struct enqueue call = ENQUEUE(CL_COMMAND_MEMCPY_INTEL, blocking, wait_count, wait_list, event);
	return copy_svm(&call, queue, to, from, size);
}

cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void *address, size_t size,
                                cl_mem_migration_flags flags, cl_uint wait_count, const cl_event *wait_list,
                                cl_event *event)
{
	TRACE_CALL();
	struct enqueue call = ENQUEUE(CL_COMMAND_MIGRATEMEM_INTEL, false, wait_count, wait_list, event);
	return migrate_svm(&call, queue, 1, &address, &size, flags);
}

cl_int clEnqueueMemAdviseINTEL(cl_command_queue queue, const void *address, size_t size,
                               cl_mem_advice_intel advice, cl_uint wait_count, const cl_event *wait_list,
                               cl_event *event)
{
	TRACE_CALL();
	struct enqueue call = ENQUEUE(CL_COMMAND_MEMADVISE_INTEL, false, wait_count, wait_list, event);
	if (advice)
		return api_error(CL_INVALID_VALUE, "the extension defines no advice %#x", advice);
	return migrate_svm(&call, queue, 1, &address, &size, 0);
}
