/* Unified shared memory, and the device addresses of buffers. */
#include "abi/extensions.h"
#include "support/support.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>

#define CALL(name, ...) \
	((__typeof__(name) *)clGetExtensionFunctionAddressForPlatform(test_platform(), #name))(__VA_ARGS__)

enum { ITEMS = 256, BYTES = ITEMS * sizeof(cl_int) };

static const char source[] =
	"kernel void add(global int *to, global int *from) { size_t i = get_global_id(0); to[i] += from[i] + "
	"i; }\n"
	"kernel void chain(global int *to, global int *from) { for (int i = 0; i < 9; i++) to[i] = from[i] + "
	"1; }\n"
	"kernel void follow(ulong address) { ((global int *)address)[get_global_id(0)] += 1; }\n";

static cl_int *allocate(cl_unified_shared_memory_type_intel kind)
{
	cl_int status;
	cl_int *memory =
		kind == CL_MEM_TYPE_HOST_INTEL
			? CALL(clHostMemAllocINTEL, test_context(), NULL, BYTES, 0, &status)
		: kind == CL_MEM_TYPE_DEVICE_INTEL
			? CALL(clDeviceMemAllocINTEL, test_context(), test_device(), NULL, BYTES, 0, &status)
			: CALL(clSharedMemAllocINTEL, test_context(), NULL, NULL, BYTES, 4096, &status);
	assert_cl(status);
	return memory;
}

static uint64_t fact_of(const void *address, cl_mem_info_intel name)
{
	uint64_t value = 0;
	assert_cl(CALL(clGetMemAllocInfoINTEL, test_context(), address, name, sizeof value, &value, NULL));
	return value;
}

static void assert_profiled(cl_event event, cl_command_type expected)
{
	cl_command_type type;
	assert_cl(clWaitForEvents(1, &event));
	assert_cl(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
	assert_int_equal(type, expected);
	assert_in_range(event_stamp(event, CL_PROFILING_COMMAND_START),
	                event_stamp(event, CL_PROFILING_COMMAND_QUEUED),
	                event_stamp(event, CL_PROFILING_COMMAND_END));
	assert_cl(clReleaseEvent(event));
}

TEST(each_kind_is_filled_computed_on_and_copied)
{
	cl_kernel kernel = build_kernel(source, "add", NULL);
	for (cl_uint kind = CL_MEM_TYPE_HOST_INTEL; kind <= CL_MEM_TYPE_SHARED_INTEL; kind++) {
		cl_int *to = allocate(kind), *from = allocate(kind), results[ITEMS];
		assert_int_equal(fact_of(to + 5, CL_MEM_ALLOC_TYPE_INTEL), kind);
		assert_ptr_equal(fact_of(to + 5, CL_MEM_ALLOC_BASE_PTR_INTEL), to);
		assert_int_equal(fact_of(to + 5, CL_MEM_ALLOC_SIZE_INTEL), BYTES);
		assert_ptr_equal(fact_of(to, CL_MEM_ALLOC_DEVICE_INTEL),
		                 kind == CL_MEM_TYPE_DEVICE_INTEL ? test_device() : NULL);
		cl_event filled, moved, copied;
		assert_cl(CALL(clEnqueueMemFillINTEL, test_queue(), from, &(cl_int){ 7 }, sizeof(cl_int),
		               BYTES, 0, NULL, &filled));
		assert_cl(CALL(clEnqueueMemsetINTEL, test_queue(), to, 0xff, BYTES, 0, NULL, NULL));
		assert_cl(CALL(clEnqueueMigrateMemINTEL, test_queue(), to, BYTES, 0, 0, NULL, &moved));
		assert_cl(CALL(clSetKernelArgMemPointerINTEL, kernel, 0, to));
		assert_cl(CALL(clSetKernelArgMemPointerINTEL, kernel, 1, from));
		run_kernel(kernel, ITEMS, 0);
		assert_cl(CALL(clEnqueueMemcpyINTEL, test_queue(), CL_TRUE, results, to, BYTES, 0, NULL,
		               &copied));
		for (int i = 0; i < ITEMS; i++)
			assert_int_equal(results[i], i + 6);
		assert_profiled(filled, CL_COMMAND_MEMFILL_INTEL);
		assert_profiled(moved, CL_COMMAND_MIGRATEMEM_INTEL);
		assert_profiled(copied, CL_COMMAND_MEMCPY_INTEL);
		assert_cl(CALL(clMemFreeINTEL, test_context(), from));
		assert_cl(CALL(clMemBlockingFreeINTEL, test_context(), to));
		assert_int_equal(fact_of(to, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
	}
	assert_cl(clReleaseKernel(kernel));
}

TEST(two_pointers_into_one_allocation_may_meet)
{
	cl_kernel kernel = build_kernel(source, "chain", NULL);
	cl_int *memory = allocate(CL_MEM_TYPE_SHARED_INTEL);
	assert_cl(CALL(clSetKernelArgMemPointerINTEL, kernel, 0, memory + 2));
	assert_cl(CALL(clSetKernelArgMemPointerINTEL, kernel, 1, memory + 1));
	run_kernel(kernel, 1, 1);
	assert_int_equal(memory[10], 9);
	assert_cl(CALL(clMemFreeINTEL, test_context(), memory));
	assert_cl(clReleaseKernel(kernel));
}

TEST(the_host_and_a_running_kernel_share_atomics)
{
	cl_kernel kernel =
		build_kernel("kernel void k(global atomic_int *count, global atomic_int *answer) {\n"
	                     "	atomic_fetch_add_explicit(count, 1, memory_order_relaxed, "
	                     "memory_scope_all_devices);\n"
	                     "	while (!atomic_load_explicit(answer, memory_order_acquire, "
	                     "memory_scope_all_devices)) {}\n"
	                     "}",
	                     "k", "-cl-std=CL3.0");
	atomic_int *count = (atomic_int *)allocate(CL_MEM_TYPE_SHARED_INTEL),
		   *answer = (atomic_int *)allocate(CL_MEM_TYPE_HOST_INTEL);
	assert_cl(CALL(clSetKernelArgMemPointerINTEL, kernel, 0, count));
	assert_cl(CALL(clSetKernelArgMemPointerINTEL, kernel, 1, answer));
	assert_cl(clEnqueueTask(test_queue(), kernel, 0, NULL, NULL) || clFlush(test_queue()));
	while (!*count)
		sched_yield();
	*answer = 1;
	assert_cl(clFinish(test_queue()));
	assert_int_equal(*count, 1);
	assert_cl(CALL(clMemFreeINTEL, test_context(), count) ||
	          CALL(clMemFreeINTEL, test_context(), answer));
	assert_cl(clReleaseKernel(kernel));
}

static atomic_bool is_gate_open;

static void *open_gate(void *gate)
{
	nanosleep(&(struct timespec){ .tv_nsec = 20000000 }, NULL);
	is_gate_open = true;
	clSetUserEventStatus(gate, CL_COMPLETE);
	return NULL;
}

TEST(a_blocking_free_waits_for_a_kernel_that_finds_the_memory_by_itself)
{
	cl_kernel kernel = build_kernel(source, "follow", NULL);
	cl_int *memory = allocate(CL_MEM_TYPE_DEVICE_INTEL);
	cl_command_queue queue = make_queue(0);
	cl_event gate = make_user_event(), ran;
	set_arg(kernel, 0, (cl_ulong)(uintptr_t)memory);
	assert_cl(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
	                              sizeof(cl_bool), &(cl_bool){ CL_TRUE }));
	assert_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ ITEMS }, NULL, 1, &gate, &ran));
	assert_cl(clReleaseCommandQueue(queue));
	pthread_t opener;
	assert_false(pthread_create(&opener, NULL, open_gate, gate));
	assert_cl(CALL(clMemBlockingFreeINTEL, test_context(), memory));
	assert_true(is_gate_open);
	assert_int_equal(event_status(ran), CL_COMPLETE);
	assert_false(pthread_join(opener, NULL));
	assert_cl(clReleaseEvent(gate) || clReleaseEvent(ran) || clReleaseKernel(kernel));
}

TEST(bad_requests_get_their_errors)
{
	cl_int status, *memory = allocate(CL_MEM_TYPE_HOST_INTEL);
	assert_null(CALL(clHostMemAllocINTEL, test_context(), NULL, 0, 0, &status));
	assert_cl_status(status, CL_INVALID_BUFFER_SIZE);
	assert_null(CALL(clHostMemAllocINTEL, test_context(), NULL, BYTES, 3, &status));
	assert_cl_status(status, CL_INVALID_VALUE);
	assert_null(CALL(clDeviceMemAllocINTEL, test_context(), NULL, NULL, BYTES, 0, &status));
	assert_cl_status(status, CL_INVALID_DEVICE);
	const cl_mem_properties_intel placed[] = { CL_MEM_ALLOC_FLAGS_INTEL,
		                                   CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL, 0 };
	assert_null(CALL(clHostMemAllocINTEL, test_context(), placed, BYTES, 0, &status));
	assert_cl_status(status, CL_INVALID_PROPERTY);
	assert_cl_status(CALL(clEnqueueMemsetINTEL, test_queue(), memory + 1, 0, BYTES, 0, NULL, NULL),
	                 CL_INVALID_VALUE);
	assert_cl_status(
		CALL(clEnqueueMemcpyINTEL, test_queue(), CL_TRUE, memory, memory + 1, 8, 0, NULL, NULL),
		CL_MEM_COPY_OVERLAP);
	assert_cl_status(CALL(clMemFreeINTEL, test_context(), memory + 1), CL_INVALID_VALUE);
	assert_cl(CALL(clMemFreeINTEL, test_context(), memory));
	assert_cl_status(CALL(clMemFreeINTEL, test_context(), memory), CL_INVALID_VALUE);
	assert_cl(CALL(clMemFreeINTEL, test_context(), NULL));
}

static cl_ulong address_of(cl_mem buffer)
{
	cl_ulong address;
	assert_cl(clGetMemObjectInfo(buffer, MEM_DEVICE_ADDRESS, sizeof address, &address, NULL));
	return address;
}

TEST(a_buffer_is_reached_by_its_address)
{
	cl_int values[ITEMS] = { [ITEMS - 1] = 5 };
	const cl_mem_properties properties[] = { MEM_DEVICE_PRIVATE_ADDRESS, CL_TRUE, 0 };
	cl_mem buffer = clCreateBufferWithProperties(test_context(), properties, CL_MEM_COPY_HOST_PTR, BYTES,
	                                             values, NULL);
	cl_mem half = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
	                                &(cl_buffer_region){ BYTES / 2, BYTES / 2 }, NULL);
	cl_mem plain = make_buffer(BYTES, NULL);
	cl_ulong address = address_of(buffer);
	assert_int_equal(address_of(half), address + BYTES / 2);
	assert_cl_status(clGetMemObjectInfo(plain, MEM_DEVICE_ADDRESS, 0, NULL, NULL), CL_INVALID_OPERATION);
	assert_cl_status(CALL(clMemFreeINTEL, test_context(), (void *)(uintptr_t)address), CL_INVALID_VALUE);
	cl_mem_properties kept[3];
	assert_cl(clGetMemObjectInfo(buffer, CL_MEM_PROPERTIES, sizeof kept, kept, NULL));
	assert_memory_equal(kept, properties, sizeof kept);

	cl_kernel follow = build_kernel(source, "follow", NULL), add = build_kernel(source, "add", NULL);
	set_arg(follow, 0, address);
	assert_cl(clSetKernelExecInfo(follow, KERNEL_EXEC_INFO_DEVICE_PTRS, sizeof address, &address));
	run_kernel(follow, ITEMS, 0);
	set_arg(add, 0, plain);
	assert_cl(CALL(clSetKernelArgDevicePointerEXT, add, 1, address_of(half)));
	/* The launch keeps the memory after the buffer has gone. */
	cl_event gate = make_user_event();
	assert_cl(clEnqueueNDRangeKernel(test_queue(), add, 1, NULL, &(size_t){ ITEMS / 2 }, NULL, 1, &gate,
	                                 NULL));
	assert_cl(clReleaseMemObject(half) || clReleaseMemObject(buffer));
	assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
	read_buffer(plain, BYTES, values);
	assert_int_equal(values[ITEMS / 2 - 1], 6 + ITEMS / 2 - 1);
	assert_cl(clReleaseEvent(gate) || clReleaseMemObject(plain) || clReleaseKernel(follow) ||
	          clReleaseKernel(add));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_kind_is_filled_computed_on_and_copied),
		cmocka_unit_test(two_pointers_into_one_allocation_may_meet),
		cmocka_unit_test(the_host_and_a_running_kernel_share_atomics),
		cmocka_unit_test(a_blocking_free_waits_for_a_kernel_that_finds_the_memory_by_itself),
		cmocka_unit_test(bad_requests_get_their_errors),
		cmocka_unit_test(a_buffer_is_reached_by_its_address),
	};
	return run_cl_tests(tests, argc, argv);
}
