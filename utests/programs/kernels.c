#include "support/support.h"

#include "device_number.h"
#include "util/file.h"

#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char add_source[] = "kernel void add(global int *data, const int amount, local int *unused)"
				 "{ data[get_global_id(0)] += amount; }";

static cl_kernel make_add(cl_mem data, cl_int amount)
{
	cl_kernel kernel = build_kernel(add_source, "add", NULL);
	set_arg(kernel, 0, data);
	set_arg(kernel, 1, amount);
	assert_cl(clSetKernelArg(kernel, 2, 4, NULL));
	return kernel;
}

/* Releases the buffer. */
static cl_int first_int(cl_mem buffer)
{
	cl_int value;
	read_buffer(buffer, sizeof value, &value);
	assert_cl(clReleaseMemObject(buffer));
	return value;
}

static cl_int launch(cl_kernel kernel, cl_uint dimensions, const size_t *offset, const size_t *global,
                     const size_t *local)
{
	return clEnqueueNDRangeKernel(test_queue(), kernel, dimensions, offset, global, local, 0, NULL, NULL);
}

TEST(launches_and_clones_keep_the_arguments_of_their_moment)
{
	cl_mem data = make_buffer(sizeof(cl_int), NULL);
	cl_kernel kernel = make_add(data, 1);
	cl_event user_event = make_user_event();
	assert_cl(clEnqueueTask(test_queue(), kernel, 1, &user_event, NULL));
	set_arg(kernel, 1, 10);
	cl_kernel clone = clCloneKernel(kernel, NULL);
	set_arg(kernel, 1, 100);
	assert_cl(clEnqueueTask(test_queue(), clone, 0, NULL, NULL));
	assert_cl(clEnqueueTask(test_queue(), kernel, 0, NULL, NULL));
	assert_cl(clReleaseKernel(kernel));
	assert_cl(clReleaseKernel(clone));
	assert_cl(clSetUserEventStatus(user_event, CL_COMPLETE));
	assert_int_equal(first_int(data), 111);
	assert_cl(clReleaseEvent(user_event));
}

TEST(bad_arguments_change_nothing)
{
	cl_mem data = make_buffer(sizeof(cl_int), NULL);
	cl_kernel kernel = make_add(data, 5);
	cl_long wide = 9;
	assert_cl_status(clSetKernelArg(kernel, 3, 4, &wide), CL_INVALID_ARG_INDEX);
	assert_cl_status(clSetKernelArg(kernel, 1, sizeof wide, &wide), CL_INVALID_ARG_SIZE);
	assert_cl_status(clSetKernelArg(kernel, 1, 4, NULL), CL_INVALID_ARG_VALUE);
	assert_cl_status(clSetKernelArg(kernel, 0, sizeof(cl_kernel), &kernel), CL_INVALID_MEM_OBJECT);
	assert_cl_status(clSetKernelArg(kernel, 2, 4, &wide), CL_INVALID_ARG_VALUE);
	cl_version version;
	assert_cl(clGetPlatformInfo(test_platform(), CL_PLATFORM_NUMERIC_VERSION, sizeof version, &version,
	                            NULL));
	assert_cl_status(clSetKernelArg(kernel, 2, 0, NULL),
	                 version < CL_MAKE_VERSION(3, 1, 0) ? CL_INVALID_ARG_SIZE : CL_SUCCESS);
	run_kernel(kernel, 1, 1);
	assert_int_equal(first_int(data), 5);
	assert_cl(clReleaseKernel(kernel));
}

TEST(bad_ranges_are_refused_and_empty_ones_do_nothing)
{
	cl_kernel kernel = build_kernel(add_source, "add", NULL);
	assert_cl_status(clEnqueueTask(test_queue(), kernel, 0, NULL, NULL), CL_INVALID_KERNEL_ARGS);
	assert_cl(clReleaseKernel(kernel));
	cl_mem data = make_buffer(sizeof(cl_int), NULL);
	kernel = make_add(data, 1);
	size_t most = device_number(CL_DEVICE_MAX_WORK_GROUP_SIZE), huge[] = { SIZE_MAX / 2, 4 };
	assert_cl_status(launch(kernel, 4, NULL, huge, NULL), CL_INVALID_WORK_DIMENSION);
	assert_cl_status(launch(kernel, 2, NULL, huge, NULL), CL_INVALID_GLOBAL_WORK_SIZE);
	assert_cl_status(launch(kernel, 1, &(size_t){ SIZE_MAX }, huge, NULL), CL_INVALID_GLOBAL_OFFSET);
	assert_cl_status(launch(kernel, 1, NULL, &(size_t){ 10 }, &(size_t){ 4 }),
	                 CL_INVALID_WORK_GROUP_SIZE);
	assert_cl_status(launch(kernel, 2, NULL, (size_t[]){ most, 2 }, (size_t[]){ most, 2 }),
	                 CL_INVALID_WORK_GROUP_SIZE);
	assert_cl(launch(kernel, 2, NULL, (size_t[]){ 1, 0 }, NULL));
	assert_cl(clSetKernelArg(kernel, 2, SIZE_MAX, NULL));
	assert_cl_status(launch(kernel, 1, NULL, &(size_t){ 1 }, NULL), CL_OUT_OF_RESOURCES);
	assert_int_equal(first_int(data), 0);
	assert_cl(clReleaseKernel(kernel));
}

static void note_end(cl_mem mem, void *ended)
{
	(void)mem;
	*(bool *)ended = true;
}

TEST(a_kernel_does_not_keep_its_buffers)
{
	bool ended = false;
	cl_mem data = make_buffer(sizeof(cl_int), NULL);
	cl_kernel kernel = make_add(data, 1);
	assert_cl(clSetMemObjectDestructorCallback(data, note_end, &ended));
	assert_cl(clReleaseMemObject(data));
	assert_true(ended);
	assert_cl(clReleaseKernel(kernel));
}

TEST(arguments_describe_themselves_without_an_option)
{
	const char *source = "kernel void k(global const uint4 *restrict in) {}";
	cl_kernel kernel = build_kernel(source, "k", NULL);
	char text[16];
	cl_kernel_arg_type_qualifier qualifiers;
	assert_cl(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, sizeof text, text, NULL));
	assert_string_equal(text, "in");
	assert_cl(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
	assert_string_equal(text, "uint4*");
	assert_cl(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers,
	                             NULL));
	assert_int_equal(qualifiers, CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
	assert_cl(clReleaseKernel(kernel));
}

TEST(the_last_group_may_be_smaller)
{
	if (!device_number(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT))
		skip_because("the device has only uniform groups");
	cl_kernel kernel = build_kernel("kernel void k(global int *out) { barrier(CLK_GLOBAL_MEM_FENCE);"
	                                "out[get_global_id(0)] = get_local_size(0); }",
	                                "k", "-cl-std=CL3.0");
	cl_int sizes[8];
	cl_mem out = make_buffer(sizeof sizes, NULL);
	set_arg(kernel, 0, out);
	run_kernel(kernel, 7, 5);
	read_buffer(out, sizeof sizes, sizes);
	assert_memory_equal(sizes, ((cl_int[]){ 5, 5, 5, 5, 5, 2, 2, 0 }), sizeof sizes);
	assert_cl(clReleaseMemObject(out));
	assert_cl(clReleaseKernel(kernel));
}

static size_t sub_group_answer(cl_kernel kernel, cl_kernel_sub_group_info name, size_t input)
{
	size_t answer;
	assert_cl(clGetKernelSubGroupInfo(kernel, NULL, name, sizeof input, &input, sizeof answer, &answer,
	                                  NULL));
	return answer;
}

TEST(sub_group_queries_agree_with_the_kernel)
{
	if (!device_number(CL_DEVICE_MAX_NUM_SUB_GROUPS))
		skip_because("the device has no sub-groups");
	cl_kernel kernel = build_kernel("kernel void k(global int2 *out)"
	                                "{ *out = (int2)(get_max_sub_group_size(), get_num_sub_groups()); }",
	                                "k", "-cl-std=CL3.0");
	cl_int seen[2];
	cl_mem out = make_buffer(sizeof seen, NULL);
	set_arg(kernel, 0, out);
	const size_t sizes[] = { 5, 100,
		                 sub_group_answer(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 3) };
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		run_kernel(kernel, sizes[i], sizes[i]);
		read_buffer(out, sizeof seen, seen);
		assert_int_equal(seen[0], sub_group_answer(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
		                                           sizes[i]));
		assert_int_equal(seen[1],
		                 sub_group_answer(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, sizes[i]));
	}
	assert_int_equal(seen[1], 3);
	assert_cl(clReleaseMemObject(out));
	assert_cl(clReleaseKernel(kernel));
}

TEST(a_required_size_is_the_default_and_the_only_one)
{
	cl_kernel kernel =
		build_kernel("__attribute__((reqd_work_group_size(3, 1, 1)))"
	                     "kernel void k(global int *out) { atomic_max(out, get_local_size(0)); }",
	                     "k", NULL);
	cl_mem out = make_buffer(sizeof(cl_int), NULL);
	set_arg(kernel, 0, out);
	assert_cl_status(launch(kernel, 1, NULL, &(size_t){ 12 }, &(size_t){ 4 }),
	                 CL_INVALID_WORK_GROUP_SIZE);
	run_kernel(kernel, 12, 0);
	assert_int_equal(first_int(out), 3);
	assert_cl(clReleaseKernel(kernel));
}

TEST(the_largest_group_can_use_all_local_memory_and_argument_bytes)
{
	size_t items = device_number(CL_DEVICE_MAX_WORK_GROUP_SIZE);
	size_t ints = device_number(CL_DEVICE_LOCAL_MEM_SIZE) / sizeof(cl_int);
	size_t value_bytes = device_number(CL_DEVICE_MAX_PARAMETER_SIZE) - 2 * sizeof(void *);
	char options[64];
	snprintf(options, sizeof options, "-DINTS=%zu -DBYTES=%zu", ints, value_bytes);
	cl_kernel kernel =
		build_kernel("struct value { long words[BYTES / 8]; };"
	                     "kernel void k(global int *sum, local int *all, struct value value) {"
	                     "  int id = get_local_id(0), step = get_local_size(0);"
	                     "  for (int i = id; i < INTS; i += step) all[i] = value.words[BYTES / 8 - 1];"
	                     "  barrier(CLK_LOCAL_MEM_FENCE);"
	                     "  for (int i = id; i < INTS; i += step) atomic_add(sum, all[INTS - 1 - i]);"
	                     "}",
	                     "k", options);
	cl_mem sum = make_buffer(sizeof(cl_int), NULL);
	char *value = calloc(1, value_bytes);
	assert_non_null(value);
	value[value_bytes - sizeof(cl_long)] = 3;
	set_arg(kernel, 0, sum);
	assert_cl(clSetKernelArg(kernel, 1, ints * sizeof(cl_int), NULL));
	assert_cl(clSetKernelArg(kernel, 2, value_bytes, value));
	free(value);
	run_kernel(kernel, 2 * items, items);
	assert_int_equal(first_int(sum), 2 * 3 * ints);
	assert_cl(clReleaseKernel(kernel));
}

TEST(a_variable_and_a_constant_buffer_may_have_the_largest_size)
{
	size_t variable_bytes = device_number(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE);
	size_t constant_bytes = device_number(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
	if (!variable_bytes)
		skip_because("the device has no program-scope variables");
	char options[96];
	snprintf(options, sizeof options, "-cl-std=CL3.0 -DBYTES=%zu -DLAST=%zu", variable_bytes,
	         constant_bytes - 1);
	cl_kernel kernel = build_kernel("char big[BYTES], two = 2;"
	                                "kernel void k(global int *out, constant char *in)"
	                                "{ *out = big[BYTES - 1] += two * in[LAST]; }",
	                                "k", options);
	cl_mem out = make_buffer(sizeof(cl_int), NULL);
	cl_mem in = clCreateBuffer(test_context(), CL_MEM_READ_ONLY, constant_bytes, NULL, NULL);
	assert_cl(
		clEnqueueWriteBuffer(test_queue(), in, CL_TRUE, constant_bytes - 1, 1, "\3", 0, NULL, NULL));
	set_arg(kernel, 0, out);
	set_arg(kernel, 1, in);
	run_kernel(kernel, 1, 1);
	run_kernel(kernel, 1, 1);
	assert_int_equal(first_int(out), 12);
	assert_cl(clReleaseMemObject(in));
	assert_cl(clReleaseKernel(kernel));
}

/* The loader is locked during this, as it is while a library's destructor runs. */
static int open_gate_and_poll(struct dl_phdr_info *library, size_t size, void *argument)
{
	(void)library, (void)size;
	const cl_event *events = argument;
	assert_cl(clSetUserEventStatus(events[0], CL_COMPLETE));
	while (event_status(events[1]) > CL_COMPLETE)
		sched_yield();
	return 1;
}

TEST(the_last_launch_of_a_program_ends_while_the_loader_is_locked)
{
	cl_mem data = make_buffer(sizeof(cl_int), NULL);
	cl_kernel kernel = make_add(data, 1);
	cl_event events[2] = { make_user_event() };
	assert_cl(clEnqueueTask(test_queue(), kernel, 1, &events[0], &events[1]));
	assert_cl(clReleaseKernel(kernel));
	dl_iterate_phdr(open_gate_and_poll, events);
	assert_int_equal(first_int(data), 1);
	assert_cl(clReleaseEvent(events[0]));
	assert_cl(clReleaseEvent(events[1]));
}

TEST(printf_output_is_there_when_the_kernel_ends)
{
	cl_kernel kernel = build_kernel(
		"kernel void k(float2 v) { printf(\"%s %.1v2hlf %d\", \"is\", v, -1); }", "k", NULL);
	set_arg(kernel, 0, ((cl_float2){ { 1.5f, 2 } }));
	int capture = file_in_memory("capture", (struct span){ 0 }), saved = dup(STDOUT_FILENO);
	assert_true(capture >= 0 && saved >= 0);
	fflush(stdout);
	dup2(capture, STDOUT_FILENO);
	run_kernel(kernel, 1, 1);
	dup2(saved, STDOUT_FILENO);
	struct blob text;
	assert_true(file_read(capture, SIZE_MAX, &text));
	assert_string_equal(text.data, "is 1.5,2.0 -1");
	free(text.data);
	close(capture);
	close(saved);
	assert_cl(clReleaseKernel(kernel));
}

struct native_args {
	cl_int amount;
	cl_int *data;
};

static void add_natively(void *argument)
{
	const struct native_args *args = argument;
	*args->data += args->amount;
}

TEST(a_native_kernel_gets_a_copy_with_addresses)
{
	if (!(device_number(CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL))
		skip_because("the device runs no native kernels");
	cl_mem data = make_buffer(sizeof(cl_int), &(cl_int){ 2 });
	cl_event user_event = make_user_event();
	struct native_args args = { .amount = 40 };
	assert_cl(clEnqueueNativeKernel(test_queue(), add_natively, &args, sizeof args, 1, &data,
	                                (const void *[]){ &args.data }, 1, &user_event, NULL));
	args.amount = 0;
	assert_cl(clSetUserEventStatus(user_event, CL_COMPLETE));
	assert_int_equal(first_int(data), 42);
	assert_cl(clReleaseEvent(user_event));
}

static void *launch_at_several_sizes(void *kernel)
{
	cl_int err = CL_SUCCESS;
	for (size_t size = 1; !err && size <= 64; size *= 8)
		err = launch(kernel, 1, NULL, &size, NULL);
	return (void *)(intptr_t)err;
}

TEST(threads_may_race_to_the_first_launch)
{
	cl_mem data = make_buffer(64 * sizeof(cl_int), NULL);
	cl_kernel kernel = make_add(data, 1);
	test_queue();
	pthread_t threads[4];
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		assert_false(pthread_create(&threads[i], NULL, launch_at_several_sizes, kernel));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		void *err;
		pthread_join(threads[i], &err);
		assert_cl((intptr_t)err);
	}
	assert_int_equal(first_int(data), 3 * ARRAY_SIZE(threads));
	assert_cl(clReleaseKernel(kernel));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(launches_and_clones_keep_the_arguments_of_their_moment),
		cmocka_unit_test(bad_arguments_change_nothing),
		cmocka_unit_test(bad_ranges_are_refused_and_empty_ones_do_nothing),
		cmocka_unit_test(a_kernel_does_not_keep_its_buffers),
		cmocka_unit_test(arguments_describe_themselves_without_an_option),
		cmocka_unit_test(the_last_group_may_be_smaller),
		cmocka_unit_test(sub_group_queries_agree_with_the_kernel),
		cmocka_unit_test(a_required_size_is_the_default_and_the_only_one),
		cmocka_unit_test(the_largest_group_can_use_all_local_memory_and_argument_bytes),
		cmocka_unit_test(a_variable_and_a_constant_buffer_may_have_the_largest_size),
		cmocka_unit_test(the_last_launch_of_a_program_ends_while_the_loader_is_locked),
		cmocka_unit_test(printf_output_is_there_when_the_kernel_ends),
		cmocka_unit_test(a_native_kernel_gets_a_copy_with_addresses),
		cmocka_unit_test(threads_may_race_to_the_first_launch),
	};
	return run_cl_tests(tests, argc, argv);
}
