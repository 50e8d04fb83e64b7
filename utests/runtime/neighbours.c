/*
 * ChronoCL and the system's other OpenCL runtimes in one process. On the software i915 Intel's driver is
 * one of them. NEIGHBOUR_ICDS is a glob pattern for .icd files to use in place of the system's.
 */
#include "fixtures.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_PLATFORMS = 8, ITEMS = 64, ROUNDS = 3 };

/* The loader reads the folder once, at the first call. */
static cl_uint load_all_platforms(cl_platform_id platforms[MOST_PLATFORMS])
{
	char folder[] = TEST_BUILD_DIR "/vendors-XXXXXX", link[sizeof folder + 32];
	const char *pattern = getenv("NEIGHBOUR_ICDS");
	glob_t icds;
	assert_false(glob(TEST_BUILD_DIR "/chronocl.icd", 0, NULL, &icds));
	glob(pattern ? pattern : "/etc/OpenCL/vendors/*.icd", GLOB_APPEND, NULL, &icds);
	assert_non_null(mkdtemp(folder));
	for (size_t i = 0; i < icds.gl_pathc; i++) {
		snprintf(link, sizeof link, "%s/%zu.icd", folder, i);
		assert_false(symlink(icds.gl_pathv[i], link));
	}
	cl_uint count;
	setenv("OCL_ICD_VENDORS", folder, true);
	assert_cl(clGetPlatformIDs(MOST_PLATFORMS, platforms, &count));
	for (size_t i = 0; i < icds.gl_pathc; i++) {
		snprintf(link, sizeof link, "%s/%zu.icd", folder, i);
		unlink(link);
	}
	rmdir(folder);
	globfree(&icds);
	return min_u64(count, MOST_PLATFORMS);
}

static cl_kernel move_in(struct session *session)
{
	cl_int zeroes[ITEMS] = { 0 };
	session->context = clCreateContext(NULL, 1, &session->device, NULL, NULL, NULL);
	session->queue = clCreateCommandQueue(session->context, session->device, 0, NULL);
	session->buffer = clCreateBuffer(session->context, CL_MEM_COPY_HOST_PTR, sizeof zeroes, zeroes, NULL);
	cl_program program = build_program_in(
		session->context,
		"kernel void add(global int *p) { p[get_global_id(0)] += get_global_id(0); }", NULL);
	cl_kernel kernel = clCreateKernel(program, "add", NULL);
	set_arg(kernel, 0, session->buffer);
	return kernel;
}

TEST(every_runtime_in_the_process_works)
{
	cl_platform_id platforms[MOST_PLATFORMS];
	struct session sessions[MOST_PLATFORMS];
	cl_kernel kernels[MOST_PLATFORMS];
	cl_uint loaded = load_all_platforms(platforms), count = 0;
	for (cl_uint i = 0; i < loaded; i++)
		count += !clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &sessions[count].device, NULL);
	if (count < 2)
		skip_because("no other runtime has a device here");
	print_message("%u runtimes\n", count);
	for (cl_uint i = 0; i < count; i++)
		kernels[i] = move_in(&sessions[i]);
	for (cl_uint turn = 0; turn < ROUNDS * count; turn++)
		assert_cl(clEnqueueNDRangeKernel(sessions[turn % count].queue, kernels[turn % count], 1, NULL,
		                                 &(size_t){ ITEMS }, NULL, 0, NULL, NULL));
	for (cl_uint i = 0; i < count; i++) {
		cl_int sums[ITEMS];
		assert_cl(clEnqueueReadBuffer(sessions[i].queue, sessions[i].buffer, CL_TRUE, 0, sizeof sums,
		                              sums, 0, NULL, NULL));
		for (int item = 0; item < ITEMS; item++)
			assert_int_equal(sums[item], ROUNDS * item);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_runtime_in_the_process_works),
	};
	return run_cl_tests(tests, argc, argv);
}
