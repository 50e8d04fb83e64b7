#include "core/memory/svm.h"

#include "api/mem_checks.h"
#include "api/record.h"
#include "trace/writer.h"

#include <string.h>

static cl_int check_allocation(const struct context *context, cl_svm_mem_flags flags, size_t size,
                               cl_uint alignment)
{
	if (!context)
		return invalid_handle(OBJECT_CONTEXT);
	if (!context_svm_capabilities(context))
		return api_error(CL_INVALID_OPERATION, "no device of the context has SVM");
	cl_svm_mem_flags access = flags & MEM_KERNEL_ACCESS, sharing = flags & ~access;
	if ((access && !is_power_of_two(access)) ||
	    (sharing && (sharing & ~(cl_svm_mem_flags)CL_MEM_SVM_ATOMICS) != CL_MEM_SVM_FINE_GRAIN_BUFFER))
		return api_error(CL_INVALID_VALUE, "the flags are unknown, or do not go together");
	cl_device_svm_capabilities needed =
		(flags & CL_MEM_SVM_FINE_GRAIN_BUFFER ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : 0) |
		(flags & CL_MEM_SVM_ATOMICS ? CL_DEVICE_SVM_ATOMICS : 0);
	if (needed & ~context_svm_capabilities(context))
		return api_error(CL_INVALID_VALUE, "no device of the context has fine-grained SVM");
	if (!size || size > context->max_mem_alloc_size)
		return api_error(CL_INVALID_VALUE, "%zu bytes are none, or over CL_DEVICE_MAX_MEM_ALLOC_SIZE",
		                 size);
	if (alignment && !is_power_of_two(alignment))
		return api_error(CL_INVALID_VALUE, "alignment %u is not a power of two", alignment);
	return CL_SUCCESS;
}

void *clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
	TRACE_CALL();
	struct context *context = context_from_handle(handle);
	return check_allocation(context, flags, size, alignment) ? NULL
	                                                         : svm_alloc(context, flags, size, alignment);
}

static void free_or_explain(struct context *context, void *address)
{
	if (address && (!context || !svm_free(context, address)))
		debug_print(DEBUG_API, "%p is not from clSVMAlloc in this context, so it was not freed",
		            address);
}

void clSVMFree(cl_context context, void *svm_pointer)
{
	free_or_explain(context_from_handle(context), svm_pointer);
}

static cl_int check_call(struct enqueue *call, cl_command_queue queue)
{
	cl_int err = enqueue_check(call, queue);
	if (!err && !call->queue->device->info.svm_capabilities)
		return api_error(CL_INVALID_OPERATION, "the queue's device has no SVM");
	return err;
}

/* Any memory will do, but a range that starts in an allocation must end in it. */
static cl_int check_range(const struct enqueue *call, const void *address, size_t size)
{
	if (!address)
		return api_error(CL_INVALID_VALUE, "an SVM pointer is null");
	size_t room = svm_bytes_from(call->queue->context, address);
	if (size > (room ? room : UINTPTR_MAX - (uintptr_t)address))
		return api_error(CL_INVALID_VALUE, "%zu bytes from %p pass the end of their allocation", size,
		                 address);
	return CL_SUCCESS;
}

typedef void CL_CALLBACK svm_free_fn(cl_command_queue queue, cl_uint count, void *pointers[],
                                     void *user_data);

struct svm_release {
	struct queue *queue;
	svm_free_fn *free_function;
	void *user_data;
	cl_uint count;
	void *pointers[];
};

static void free_pointers(struct command *command)
{
	struct svm_release *release = command_payload(command);
	if (release->free_function)
		release->free_function((cl_command_queue)release->queue, release->count, release->pointers,
		                       release->user_data);
	else
		for (cl_uint i = 0; i < release->count; i++)
			free_or_explain(release->queue->context, release->pointers[i]);
}

cl_int clEnqueueSVMFree(cl_command_queue command_queue, cl_uint num_svm_pointers, void *svm_pointers[],
                        svm_free_fn *pfn_free_func, void *user_data, cl_uint num_events_in_wait_list,
                        const cl_event *event_wait_list, cl_event *event)
{
	TRACE_CALL();
	static const struct command_hooks hooks = { .call = free_pointers };
	struct enqueue call =
		ENQUEUE(CL_COMMAND_SVM_FREE, false, num_events_in_wait_list, event_wait_list, event);
	cl_int err = check_call(&call, command_queue);
	if (err)
		return err;
	if (!svm_pointers != !num_svm_pointers)
		return api_error(CL_INVALID_VALUE,
		                 "the list of pointers is null and has a length, or the reverse");
	size_t bytes = num_svm_pointers * sizeof *svm_pointers;
	struct command *command =
		command_create(call.queue, COMMAND_CALL, &hooks, sizeof(struct svm_release) + bytes);
	if (!command)
		return out_of_memory();
	struct svm_release *release = command_payload(command);
	*release = (struct svm_release){ call.queue, pfn_free_func, user_data, num_svm_pointers };
	if (svm_pointers)
		memcpy(release->pointers, svm_pointers, bytes);
	return enqueue_command(&call, command);
}

static struct surface surface_at(const void *address, size_t size)
{
	return (struct surface){ .address = (char *)address, .row_pitch = size, .slice_pitch = size };
}

static void unref_allocation(const struct surface *surface)
{
	if (surface->mem)
		object_unref(&surface->mem->base);
}

static cl_int copy_svm(struct enqueue *call, cl_command_queue queue, void *dst_ptr, const void *src_ptr,
                       size_t size)
{
	cl_int err = check_call(call, queue);
	if (!err)
		err = check_range(call, dst_ptr, size);
	if (!err)
		err = check_range(call, src_ptr, size);
	if (err)
		return err;
	if (!size)
		return enqueue_nothing(call);
	struct copy copy = { surface_at(dst_ptr, size), surface_at(src_ptr, size), { size, 1, 1 } };
	if (copy_overlaps(&copy))
		return api_error(CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
	copy.to.mem = svm_hold(call->queue->context, dst_ptr);
	copy.from.mem = svm_hold(call->queue->context, src_ptr);
	err = enqueue_copy(call, &copy);
	unref_allocation(&copy.to);
	unref_allocation(&copy.from);
	return err;
}

cl_int clEnqueueSVMMemcpy(cl_command_queue command_queue, cl_bool blocking_copy, void *dst_ptr,
                          const void *src_ptr, size_t size, cl_uint num_events_in_wait_list,
                          const cl_event *event_wait_list, cl_event *event)
{
	TRACE_CALL();
	struct enqueue call = ENQUEUE(CL_COMMAND_SVM_MEMCPY, blocking_copy, num_events_in_wait_list,
	                              event_wait_list, event);
	return copy_svm(&call, command_queue, dst_ptr, src_ptr, size);
}

static cl_int fill_svm(struct enqueue *call, cl_command_queue queue, void *svm_ptr, const void *pattern,
                       size_t pattern_size, size_t size)
{
	struct fill fill = { .to = surface_at(svm_ptr, size), .extent = { size, 1, 1 } };
	cl_int err = check_call(call, queue);
	if (!err)
		err = check_range(call, svm_ptr, size);
	if (!err)
		err = fill_set_pattern(&fill, pattern, pattern_size, (uintptr_t)svm_ptr, size);
	if (err)
		return err;
	fill.to.mem = svm_hold(call->queue->context, svm_ptr);
	err = enqueue_fill(call, &fill);
	unref_allocation(&fill.to);
	return err;
}

cl_int clEnqueueSVMMemFill(cl_command_queue command_queue, void *svm_ptr, const void *pattern,
                           size_t pattern_size, size_t size, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event)
{
	TRACE_CALL();
	struct enqueue call =
		ENQUEUE(CL_COMMAND_SVM_MEMFILL, false, num_events_in_wait_list, event_wait_list, event);
	return fill_svm(&call, command_queue, svm_ptr, pattern, pattern_size, size);
}

static cl_int enqueue_svm_mapping(struct enqueue call, void *address, size_t size, cl_map_flags flags)
{
	struct mapping mapping = {
		surface_at(address, size), surface_at(address, size), { size, 1, 1 }, flags
	};
	mapping.object.mem = svm_hold(call.queue->context, address);
	call.mapping = &mapping;
	cl_int err = enqueue_nothing(&call);
	unref_allocation(&mapping.object);
	return err;
}

cl_int clEnqueueSVMMap(cl_command_queue command_queue, cl_bool blocking_map, cl_map_flags flags,
                       void *svm_ptr, size_t size, cl_uint num_events_in_wait_list,
                       const cl_event *event_wait_list, cl_event *event)
{
	TRACE_CALL();
	struct enqueue call =
		ENQUEUE(CL_COMMAND_SVM_MAP, blocking_map, num_events_in_wait_list, event_wait_list, event);
	cl_int err = check_call(&call, command_queue);
	if (!err)
		err = size ? check_range(&call, svm_ptr, size) : api_error(CL_INVALID_VALUE, "the size is 0");
	if (!err)
		err = check_map_flags(flags);
	return err ? err : enqueue_svm_mapping(call, svm_ptr, size, flags);
}

cl_int clEnqueueSVMUnmap(cl_command_queue command_queue, void *svm_ptr, cl_uint num_events_in_wait_list,
                         const cl_event *event_wait_list, cl_event *event)
{
	TRACE_CALL();
	struct enqueue call =
		ENQUEUE(CL_COMMAND_SVM_UNMAP, false, num_events_in_wait_list, event_wait_list, event);
	cl_int err = check_call(&call, command_queue);
	if (!err)
		err = check_range(&call, svm_ptr, 0);
	/* The call does not say how much was mapped. */
	return err ? err : enqueue_svm_mapping(call, svm_ptr, 1, 0);
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue command_queue, cl_uint num_svm_pointers,
                              const void **svm_pointers, const size_t *sizes, cl_mem_migration_flags flags,
                              cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                              cl_event *event)
{
	TRACE_CALL();
	struct enqueue call =
		ENQUEUE(CL_COMMAND_SVM_MIGRATE_MEM, false, num_events_in_wait_list, event_wait_list, event);
	cl_int err = check_call(&call, command_queue);
	if (err)
		return err;
	if (!num_svm_pointers || !svm_pointers)
		return api_error(CL_INVALID_VALUE, "there are no pointers to migrate");
	if (flags &
	    ~(cl_mem_migration_flags)(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
		return api_error(CL_INVALID_VALUE, "the flags have unknown bits");
	for (cl_uint i = 0; !err && i < num_svm_pointers; i++)
		err = check_range(&call, svm_pointers[i], sizes ? sizes[i] : 0);
	return err ? err : enqueue_nothing(&call);
}

cl_int clCommandSVMMemcpyKHR(RECORD_INTO, void *to, const void *from, size_t size, RECORD_AFTER)
{
	struct enqueue call;
	cl_int error = RECORD_CHECK(&call, CL_COMMAND_SVM_MEMCPY);
	return error ? error : copy_svm(&call, queue_of(&call), to, from, size);
}

cl_int clCommandSVMMemFillKHR(RECORD_INTO, void *to, const void *pattern, size_t pattern_size, size_t size,
                              RECORD_AFTER)
{
	struct enqueue call;
	cl_int error = RECORD_CHECK(&call, CL_COMMAND_SVM_MEMFILL);
	return error ? error : fill_svm(&call, queue_of(&call), to, pattern, pattern_size, size);
}
