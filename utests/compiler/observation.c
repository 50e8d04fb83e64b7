/* What a kernel, or the host beside it, can tell about how the work-items are run. */
#include "body.h"
#include "util/file.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

TEST(the_reference_mode_runs_items_in_order)
{
	static const char tickets[] =
		"int first = atomic_inc(out + 256); out[i] = first + atomic_inc(out + 256);";
	assert_each_with("", tickets, "-cl-opt-disable", 16, 4 * i + 1);
	setenv("CHRONOCL_CPU_REFERENCE", "1", true);
	assert_each(tickets, 16, 4 * i + 1);
	unsetenv("CHRONOCL_CPU_REFERENCE");
}

/* Pairs of items pass the same argument. In the second pass the odd ones pass a far larger one. */
TEST(a_result_does_not_depend_on_the_lanes_beside_it)
{
	static const char *const options[] = { "-DT=double -DSTART=0x1p31 -DHUGE=1e300",
		                               "-DT=float -DSTART=0x1p18f -DHUGE=1e30f" };
	for (size_t t = 0; t < ARRAY_SIZE(options); t++)
		assert_each_with(
			"T f(T x, int which) { return which == 0 ? sin(x) : which == 1 ? cos(x) :"
			"which == 2 ? tan(x) : lgamma(x); }",
			"for (int k = 0; k < 2000; k++) { T x = START * (1 + (i / 2 * 2000 + k) / (T)7777);"
			"T alone = f(x, k % 4), beside = f(i % 2 ? HUGE : x, k % 4);"
			"out[i] += i % 2 == 0 && alone != beside; }",
			options[t], 64, 0);
}

TEST(relaxed_arithmetic_is_the_same_in_every_variant)
{
	static const char body[] = "float x = i * 0.37f + 1, sum = 0;"
				   "for (int k = 0; k < get_local_size(0) / get_local_size(0) * 24; k++)"
				   "  sum += (x + k) / (x * x + 3) + 1 / sqrt(x + k) + x / 7;"
				   "out[i] = as_int(sum);";
	static const char *const widths[] = { "1", "4", "16" };
	cl_int first[ITEMS], out[ITEMS];
	run_program("", body, "-cl-fast-relaxed-math -cl-opt-disable", ITEMS, 64, first);
	for (size_t w = 0; w < ARRAY_SIZE(widths); w++) {
		setenv("CHRONOCL_CPU_WIDTH", widths[w], true);
		run_program("", body, "-cl-fast-relaxed-math", ITEMS, 64, out);
		assert_memory_equal(out, first, sizeof out);
	}
	force_lanes(false);
}

static void check_sub_group_counts(cl_program program)
{
	enum { WIDTH = 200, HEIGHT = 64, GROUP = 96 };
	static cl_int out[HEIGHT][WIDTH];
	assert_cl(clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
	cl_kernel kernel = clCreateKernel(program, "k", NULL);
	cl_mem buffer = make_buffer(sizeof out, NULL);
	set_arg(kernel, 0, buffer);
	assert_cl(clEnqueueNDRangeKernel(test_queue(), kernel, 2, NULL, (size_t[]){ WIDTH, HEIGHT },
	                                 (size_t[]){ GROUP, 1 }, 0, NULL, NULL));
	read_buffer(buffer, sizeof out, out);
	for (int y = 0; y < HEIGHT; y++)
		for (int x = 0; x < WIDTH; x++)
			assert_int_equal(out[y][x], x < 2 * GROUP ? GROUP / 32 : 1);
	assert_cl(clReleaseMemObject(buffer));
	assert_cl(clReleaseKernel(kernel));
	assert_cl(clReleaseProgram(program));
}

TEST(the_last_group_of_a_row_has_its_own_sub_groups)
{
	struct blob source, binary;
	assert_true(file_read_path(TEST_SOURCE_DIR "/samples/sub_groups.cl", &source));
	assert_true(file_read_path(TEST_SOURCE_DIR "/samples/sub_groups.bin", &binary));
	check_sub_group_counts(clCreateProgramWithSource(test_context(), 1, (const char *[]){ source.data },
	                                                 &source.size, NULL));
	check_sub_group_counts(
		clCreateProgramWithBinary(test_context(), 1, (cl_device_id[]){ test_device() }, &binary.size,
	                                  (const unsigned char *[]){ binary.data }, NULL, NULL));
	free(source.data);
	free(binary.data);
}

static atomic_int *shared_words(size_t count)
{
	atomic_int *words = clSVMAlloc(test_context(), CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS,
	                               count * sizeof *words, 0);
	assert_non_null(words);
	memset(words, 0, count * sizeof *words);
	return words;
}

static void start_kernel(cl_kernel kernel, size_t items)
{
	assert_cl(clEnqueueNDRangeKernel(test_queue(), kernel, 1, NULL, &items, &items, 0, NULL, NULL));
	assert_cl(clFlush(test_queue()));
}

/* The host sets the flags once the loop has begun. If the loop has ended by then, a longer one is tried. */
TEST(a_volatile_load_is_repeated_in_every_trip)
{
	enum { FLAGS = 16, BEGUN = 2 * FLAGS };
	static const char *const indices[] = { "-DAT=i", "-DAT=2*i", "-DAT=i*i%16" };
	force_lanes(true);
	for (size_t form = 0; form < ARRAY_SIZE(indices); form++) {
		cl_kernel kernel =
			build_kernel("kernel void k(volatile global int *p, global int *seen, int trips) {"
		                     "int i = get_global_id(0), v = 0; p[32] = 1; for (int n = 0; n < trips; "
		                     "n++) v |= p[AT];"
		                     "seen[i] = v; }",
		                     "k", indices[form]);
		atomic_int *words = shared_words(BEGUN + 1), *results = shared_words(FLAGS);
		assert_cl(clSetKernelArgSVMPointer(kernel, 0, words));
		assert_cl(clSetKernelArgSVMPointer(kernel, 1, results));
		int seen = 0;
		for (cl_int trips = 1 << 20; trips < 1 << 30 && seen < FLAGS; trips *= 2) {
			memset(words, 0, (BEGUN + 1) * sizeof *words);
			set_arg(kernel, 2, trips);
			start_kernel(kernel, FLAGS);
			while (!words[BEGUN])
				;
			usleep(200);
			for (int i = 0; i < BEGUN; i++)
				words[i] = 1;
			assert_cl(clFinish(test_queue()));
			seen = 0;
			for (int i = 0; i < FLAGS; i++)
				seen += results[i];
		}
		assert_int_equal(seen, FLAGS);
		clSVMFree(test_context(), words);
		clSVMFree(test_context(), results);
		assert_cl(clReleaseKernel(kernel));
	}
	force_lanes(false);
}

/* The kernel waits for the host, which waits for the additions. A failure is a hang. */
TEST(the_host_sees_the_additions_of_a_running_kernel)
{
	static const char *const additions[] = {
		"-cl-std=CL3.0 -DADD=atomic_fetch_add(count,1)",
		"-cl-std=CL3.0 "
		"-DADD=atomic_fetch_add_explicit(count,1,memory_order_relaxed,memory_scope_all_devices)",
		"-cl-std=CL3.0 "
		"-DADD=atomic_fetch_add_explicit(count,1,memory_order_relaxed,memory_scope_device)",
	};
	for (size_t i = 0; i < 2 * ARRAY_SIZE(additions); i++) {
		cl_kernel kernel =
			build_kernel("kernel void k(global atomic_int *count, global atomic_int *go) {"
		                     "for (int n = 0; n < 2000; n++) ADD; while (!atomic_load(go)) {} }",
		                     "k", additions[i / 2]);
		_Alignas(128) atomic_int system_words[64] = { 0 };
		atomic_int *words = i % 2 ? system_words : shared_words(64);
		cl_mem count = clCreateBuffer(test_context(), CL_MEM_USE_HOST_PTR, 128, words, NULL),
		       go = clCreateBuffer(test_context(), CL_MEM_USE_HOST_PTR, 128, words + 32, NULL);
		set_arg(kernel, 0, count);
		set_arg(kernel, 1, go);
		start_kernel(kernel, 1);
		while (words[0] < 2000)
			;
		words[32] = 1;
		assert_cl(clFinish(test_queue()));
		assert_int_equal(words[0], 2000);
		assert_cl(clReleaseMemObject(count));
		assert_cl(clReleaseMemObject(go));
		assert_cl(clReleaseKernel(kernel));
		if (words != system_words)
			clSVMFree(test_context(), words);
	}
}

/* OpenCL promises no such progress, but other CPU runtimes make it. A failure is a hang. */
TEST(an_item_may_wait_for_an_earlier_one)
{
	static const char *const waits[] = {
		"while (!(before = *flag)) {}",
		"while (!(before = atomic_or(flag, 0))) {}",
		"while (!(before = atomic_cmpxchg(flag, -i, -i))) {}",
		"while (atomic_cmpxchg(flag, before, before) == before) {} before = *flag;",
		"while (!(before = atomic_load_explicit((global atomic_int *)flag, memory_order_relaxed)));",
		"while (!(before = out[i - 1])) mem_fence(CLK_GLOBAL_MEM_FENCE);",
		"for (int done = 0; !done;) if (*flag) { before = *flag; atomic_inc(row); done = 1; }",
		"do row[i % 3] = *flag; while (!(before = row[i * 4 % 3]));",
		"for (int tries = 0; tries < 100 && !(before = *flag); tries++) {}",
		"while (!((volatile global int *)out)[0]) {} before = i;",
	};
	force_lanes(true);
	for (size_t w = 0; w < ARRAY_SIZE(waits); w++) {
		char body[512];
		snprintf(body, sizeof body,
		         "volatile global int *flag = out + i - 1; int before = 0; if (i) { %s } "
		         "atomic_xchg(out + i, before + 1);",
		         waits[w]);
		assert_each(body, ITEMS, i + 1);
	}
	force_lanes(false);
}

/* As in a scan with look-back. Groups one item wide are the likeliest to be put in lanes. */
TEST(a_group_may_wait_for_an_earlier_one)
{
	static const char chain[] = "local int before;"
				    "do {"
				    "  barrier(CLK_LOCAL_MEM_FENCE);"
				    "  if (!get_local_id(0)) before = i ? atomic_or(out + i - 1, 0) : -1;"
				    "  barrier(CLK_LOCAL_MEM_FENCE);"
				    "} while (!before);"
				    "atomic_xchg(out + i, max(before, 0) + get_local_id(0) + 1);";
	force_lanes(true);
	for (size_t size = 1; size <= 2; size++)
		assert_each(chain, size, i + 1);
	force_lanes(false);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_reference_mode_runs_items_in_order),
		cmocka_unit_test(a_result_does_not_depend_on_the_lanes_beside_it),
		cmocka_unit_test(relaxed_arithmetic_is_the_same_in_every_variant),
		cmocka_unit_test(the_last_group_of_a_row_has_its_own_sub_groups),
		cmocka_unit_test(a_volatile_load_is_repeated_in_every_trip),
		cmocka_unit_test(the_host_sees_the_additions_of_a_running_kernel),
		cmocka_unit_test(an_item_may_wait_for_an_earlier_one),
		cmocka_unit_test(a_group_may_wait_for_an_earlier_one),
	};
	return run_cl_tests(tests, argc, argv);
}
