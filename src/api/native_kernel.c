#include "api/enqueue.h"
#include "check/check.h"
#include "trace/writer.h"
#include "util/span.h"

#include <string.h>

/* The argument block comes first, for its alignment, and the memory objects after it. */
struct native_kernel {
	void(CL_CALLBACK *function)(void *);
	size_t args_bytes; /* Rounded up for the pointers that follow. */
	cl_uint mem_count;
	_Alignas(16) char args[];
};

static struct mem **native_mems(struct native_kernel *native)
{
	return (struct mem **)(native->args + native->args_bytes);
}

static void call_native(struct command *command)
{
	struct native_kernel *native = command_payload(command);
	for (cl_uint i = 0; checks_are_on() && i < native->mem_count; i++)
		check_native_kernel_argument(native_mems(native)[i]);
	native->function(native->args_bytes ? native->args : NULL);
}

static void release_native(struct command *command, struct unref_batch *batch)
{
	struct native_kernel *native = command_payload(command);
	for (cl_uint i = 0; i < native->mem_count; i++)
		object_unref_later(&native_mems(native)[i]->base, batch);
}

static cl_int check_native_arguments(const struct enqueue *call, struct span args, cl_uint mem_count,
                                     const cl_mem *mems, const void **places)
{
	if (!args.data != !args.size || !mems != !mem_count || !places != !mem_count)
		return api_error(CL_INVALID_VALUE, "a list is null and has a length, or the reverse");
	if (args.size > SIZE_MAX / 2)
		return out_of_memory();
	for (cl_uint i = 0; i < mem_count; i++) {
		size_t offset = (uintptr_t)places[i] - (uintptr_t)args.data;
		if (args.size < sizeof(void *) || offset > args.size - sizeof(void *))
			return api_error(CL_INVALID_VALUE, "the place of buffer %u is outside the arguments",
			                 i);
		cl_int err = enqueue_check_mem(call, buffer_from_handle(mems[i]));
		if (err)
			return err;
	}
	return CL_SUCCESS;
}

cl_int clEnqueueNativeKernel(cl_command_queue command_queue, void(CL_CALLBACK *user_func)(void *), void *args,
                             size_t cb_args, cl_uint num_mem_objects, const cl_mem *mem_list,
                             const void **args_mem_loc, cl_uint num_events_in_wait_list,
                             const cl_event *event_wait_list, cl_event *event)
{
	TRACE_CALL();
	static const struct command_hooks hooks = { .call = call_native, .release = release_native };
	struct enqueue call =
		ENQUEUE(CL_COMMAND_NATIVE_KERNEL, false, num_events_in_wait_list, event_wait_list, event);
	cl_int err = enqueue_check(&call, command_queue);
	if (err)
		return err;
	if (!(call.queue->device->info.execution_capabilities & CL_EXEC_NATIVE_KERNEL))
		return api_error(CL_INVALID_OPERATION, "the device runs no native kernels");
	if (!user_func)
		return api_error(CL_INVALID_VALUE, "the function is null");
	err = check_native_arguments(&call, (struct span){ args, cb_args }, num_mem_objects, mem_list,
	                             args_mem_loc);
	if (err)
		return err;
	size_t args_bytes = align_up(cb_args, sizeof(struct mem *));
	struct command *command = command_create(call.queue, COMMAND_CALL, &hooks,
	                                         sizeof(struct native_kernel) + args_bytes +
	                                                 num_mem_objects * sizeof(struct mem *));
	if (!command)
		return out_of_memory();
	struct native_kernel *native = command_payload(command);
	*native = (struct native_kernel){ .function = user_func,
		                          .args_bytes = args_bytes,
		                          .mem_count = num_mem_objects };
	if (args)
		memcpy(native->args, args, cb_args);
	for (cl_uint i = 0; i < num_mem_objects; i++) {
		struct mem *mem = (struct mem *)mem_list[i];
		object_ref(&mem->base);
		native_mems(native)[i] = mem;
		memcpy(native->args + ((const char *)args_mem_loc[i] - (const char *)args), &mem->data,
		       sizeof mem->data);
	}
	return enqueue_command(&call, command);
}
