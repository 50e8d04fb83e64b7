/* The driver under the kernel's scheduler and its time limits, which the settings shorten. */
#include "process.h"

#include <fcntl.h>
#include <i915_drm.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define SOURCE                                                        \
	"kernel void work(global volatile int *out, int rounds) {"    \
	"  for (int i = 0; i < rounds; i++) out[1] += i; out[0]++; }" \
	"kernel void until(global volatile int *flags) {"             \
	"  flags[0] = 1; for (int i = 0; i < 200 && !flags[1]; i++) flags[2]++; }"

/* Kernels of 30 to 60 ms, for three times the limit. Each must run exactly once. */
static void deep_queue(void)
{
	enum { KERNELS = 150, LEAST_NS = 30 * 1000 * 1000 };
	cl_kernel kernel = build_kernel(SOURCE, "work", NULL);
	cl_mem out = make_buffer(BYTES, NULL);
	cl_event start = make_user_event(), event;
	cl_int rounds = 500, runs;

	set_arg(kernel, 0, out);
	do {
		set_arg(kernel, 1, rounds *= 2);
		assert_cl(final_status(event = enqueue_kernel(test_queue(), kernel, 1, 1)));
	} while (event_stamp(event, CL_PROFILING_COMMAND_END) -
	                 event_stamp(event, CL_PROFILING_COMMAND_START) <
	         LEAST_NS);
	fill(test_queue(), out, 0, start);
	for (int i = 0; i < KERNELS; i++)
		event = enqueue_kernel(test_queue(), kernel, 1, 1);
	assert_cl(clSetUserEventStatus(start, CL_COMPLETE));
	assert_cl(final_status(event));
	read_buffer(out, sizeof runs, &runs);
	assert_int_equal(runs, KERNELS);
}

TEST(a_queue_may_outlast_the_request_limit)
{
	in_new_process(deep_queue, "CHRONOCL_SIM_HANGCHECK_MS=1500");
}

/* Another program, which knows only the kernel's interface: it runs an empty batch and waits for it. */
static void run_second_client(void)
{
	static _Alignas(BYTES) uint32_t batch[BYTES / 4] = { 0x05000000 };
	struct drm_i915_gem_userptr memory = { .user_ptr = (uintptr_t)batch, .user_size = sizeof batch };
	int fd = open("/dev/dri/renderD128", O_RDWR);

	assert_int_equal(ioctl(fd, DRM_IOCTL_I915_GEM_USERPTR, &memory), 0);
	struct drm_i915_gem_exec_object2 object = { .handle = memory.handle,
		                                    .offset = BYTES,
		                                    .flags = EXEC_OBJECT_PINNED };
	struct drm_i915_gem_execbuffer2 call = { .buffers_ptr = (uintptr_t)&object, .buffer_count = 1 };
	struct drm_i915_gem_wait wait = { .bo_handle = memory.handle, .timeout_ns = -1 };
	assert_int_equal(ioctl(fd, DRM_IOCTL_I915_GEM_EXECBUFFER2, &call), 0);
	assert_int_equal(ioctl(fd, DRM_IOCTL_I915_GEM_WAIT, &wait), 0);
	close(fd);
}

/* The kernel's groups are slow until the host says that the other client has had its turn. */
static void long_kernel_and_second_client(void)
{
	static _Alignas(BYTES) volatile cl_int flags[BYTES / 4];
	cl_kernel kernel = build_kernel(SOURCE, "until", NULL);

	set_arg(kernel, 0, clCreateBuffer(test_context(), CL_MEM_USE_HOST_PTR, BYTES, (void *)flags, NULL));
	cl_event event = enqueue_kernel(test_queue(), kernel, 100000, 1);
	assert_cl(clFlush(test_queue()));
	while (!flags[0])
		usleep(1000);
	run_second_client();
	assert_true(event_status(event) > CL_COMPLETE);
	flags[1] = true;
	assert_cl(final_status(event));
}

TEST(a_second_client_gets_its_turn_during_a_long_kernel)
{
	in_new_process(long_kernel_and_second_client, "CHRONOCL_SIM_DEVICE=skl");
	in_new_process(long_kernel_and_second_client, "CHRONOCL_SIM_DEVICE=glk");
	in_new_process(long_kernel_and_second_client, "CHRONOCL_SIM_DEVICE=tgl");
}

/* The first batch hangs for 200 ms, by when the next ones have been submitted behind it. */
static void hang_with_batches_behind(void)
{
	enum { FILLS = 400 };
	cl_mem buffer = make_buffer(BYTES, NULL);
	cl_event start = make_user_event(), events[FILLS];
	char byte;

	for (int i = 0; i < FILLS; i++)
		events[i] = fill(test_queue(), buffer, 1, i ? NULL : start);
	assert_cl(clSetUserEventStatus(start, CL_COMPLETE));
	for (int i = 0; i < FILLS; i++)
		assert_true(final_status(events[i]) < 0);
	read_buffer(buffer, 1, &byte);
	assert_int_equal(byte, 0);
	assert_fill_works(test_queue(), buffer, 2);
}

TEST(nothing_runs_behind_a_batch_that_was_reset)
{
	in_new_process(hang_with_batches_behind, "CHRONOCL_SIM_HANG=1");
}

/* The kernel takes 2 s over the large buffer's pages. Waiting for that would leave few readings. */
static void read_clock_during_first_use(void)
{
	cl_mem small = make_buffer(BYTES, NULL),
	       large = clCreateBuffer(test_context(), 0, 200 << 20, NULL, NULL);
	cl_ulong device_ns, host_ns;
	unsigned readings = 0;

	assert_fill_works(test_queue(), small, 1);
	cl_event event = fill(test_queue(), large, 1, NULL);
	assert_cl(clFlush(test_queue()));
	for (; event_status(event) > CL_COMPLETE; readings++) {
		usleep(50 * 1000);
		assert_cl(clGetDeviceAndHostTimer(test_device(), &device_ns, &host_ns));
	}
	assert_in_range(readings, 5, 1000);
}

TEST(the_clock_can_be_read_while_pages_are_pinned)
{
	in_new_process(read_clock_during_first_use, "CHRONOCL_SIM_PIN_US=10000");
}

/* The driver's context is the first that was made on its descriptor. */
static void find_persistence(void)
{
	unsigned found = 0;

	assert_fill_works(test_queue(), make_buffer(BYTES, NULL), 1);
	for (int fd = STDERR_FILENO + 1; fd < 64; fd++) {
		struct drm_i915_gem_context_param param = { .ctx_id = 1,
			                                    .param = I915_CONTEXT_PARAM_PERSISTENCE };

		if (ioctl(fd, DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM, &param))
			continue;
		assert_int_equal(param.value, false);
		found++;
	}
	assert_int_equal(found, 1);
}

TEST(batches_end_with_their_process)
{
	in_new_process(find_persistence, "");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_queue_may_outlast_the_request_limit),
		cmocka_unit_test(a_second_client_gets_its_turn_during_a_long_kernel),
		cmocka_unit_test(nothing_runs_behind_a_batch_that_was_reset),
		cmocka_unit_test(the_clock_can_be_read_while_pages_are_pinned),
		cmocka_unit_test(batches_end_with_their_process),
	};

	return run_cl_tests(tests, argc, argv);
}
