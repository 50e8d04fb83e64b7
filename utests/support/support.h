/*
 * Fixtures for tests that go through the OpenCL API. Any of them that fails, fails the running test.
 * The caller releases what make_* and build_* return; test_* objects are shared and last for the whole run.
 */
#pragma once

#include "util/macros.h"
#include "util/random.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* Tests call the deprecated entry points too. */
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl.h>
#include <cmocka.h>

#ifdef __clang_analyzer__
/* A failed check leaves the test by longjmp, which cmocka's header does not say. */
#undef assert_true
#undef assert_false
#undef assert_non_null
#undef fail
#define assert_true(condition) ((condition) ? (void)0 : __builtin_trap())
#define assert_false(condition) assert_true(!(condition))
#define assert_non_null(pointer) assert_true(pointer)
#define fail() __builtin_trap()
#endif

/* For CHRONOCL_CPU_TARGET: one that every processor of this kind runs. */
#ifdef __x86_64__
#define BASELINE_TARGET "sse2"
#else
#define BASELINE_TARGET "armv8.0"
#endif

/* Defines a cmocka test that has no state of its own. */
#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_cl(call) assert_cl_status(call, CL_SUCCESS)
#define assert_cl_status(call, expected) check_cl_status(call, expected, #call, __FILE__, __LINE__)
void check_cl_status(cl_int status, cl_int expected, const char *call, const char *file, int line);

/* The body of main. A first argument picks tests by name, with * and ? as wildcards. */
#define run_cl_tests(tests, argc, argv) run_test_group(tests, ARRAY_SIZE(tests), argc, argv)
int run_test_group(const struct CMUnitTest *tests, size_t count, int argc, char **argv);

#define skip_because(...)                   \
	do {                                \
		print_message(__VA_ARGS__); \
		print_message("\n");        \
		skip();                     \
	} while (0)

/* `reason` goes on from "the emulator". */
#define skip_if_emulated(reason)                              \
	do {                                                  \
		if (TEST_IS_EMULATED)                         \
			skip_because("the emulator " reason); \
	} while (0)

/* The first device of the first platform, its context, and an in-order queue with profiling on. */
cl_platform_id test_platform(void);
cl_device_id test_device(void);
cl_context test_context(void);
cl_command_queue test_queue(void);
bool test_device_is_cpu(void);

cl_command_queue make_queue(cl_command_queue_properties properties);
cl_event make_user_event(void);
/* A copy of data, or zeroes if data is NULL. */
cl_mem make_buffer(size_t size, const void *data);
void read_buffer(cl_mem buffer, size_t size, void *data);

/* These print the log of a build that fails. options may be NULL. */
cl_program build_program_in(cl_context context, const char *source, const char *options);
cl_program build_program(const char *source, const char *options);
cl_kernel build_kernel(const char *source, const char *name, const char *options);

/* The value's own type gives the size: set_arg(kernel, 1, (cl_long)7). */
#define set_arg(kernel, index, value) \
	assert_cl(clSetKernelArg(kernel, index, sizeof(__typeof__(value)), (__typeof__(value)[]){ value }))

/* Runs a one-dimensional range on test_queue() and waits. A local_size of 0 lets the runtime choose. */
void run_kernel(cl_kernel kernel, size_t global_size, size_t local_size);

cl_int event_status(cl_event event);
cl_ulong event_stamp(cl_event event, cl_profiling_info stamp);

/* How many file descriptors the process has open. */
unsigned open_descriptors(void);
