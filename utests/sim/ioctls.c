/* What the software i915 refuses, and its clock and injected faults. */
#include "rig.h"

#include "util/host_time.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { TIMESTAMP = 0x2358 };

static struct rig rig;

static int close_rig(void **state)
{
	(void)state;
	rig_close(&rig);
	return 0;
}

/* Submits with one member changed, then puts it back. */
#define assert_refused(member, value, error)                          \
	do {                                                          \
		__typeof__(rig.member) saved = rig.member;            \
		rig.member = (value);                                 \
		assert_int_equal(rig_submit(&rig), -(error));         \
		assert_non_null(strstr(rig_complaints(), "refused")); \
		rig.member = saved;                                   \
	} while (0)

TEST(execbuffer_refuses_bad_calls)
{
	rig_open(&rig, "tgl", NULL, NULL);
	assert_refused(call.rsvd1, 99, ENOENT);
	assert_refused(call.buffer_count, 0, EINVAL);
	assert_refused(call.flags, I915_EXEC_BLT, EINVAL);
	assert_refused(call.flags, I915_EXEC_SECURE, EINVAL);
	assert_refused(call.batch_len, 4, EINVAL);
	assert_refused(call.batch_len, PAGE + 8, EINVAL);
	assert_refused(call.batch_start_offset, PAGE, EINVAL);
	assert_int_equal(rig_submit(&rig), 0);
}

TEST(execbuffer_refuses_bad_objects)
{
	const uint64_t high = UINT64_C(1) << 47;

	rig_open(&rig, "adln", NULL, NULL);
	assert_refused(objects[CODE].handle, 99, ENOENT);
	assert_refused(objects[CODE].handle, rig.objects[STATE].handle, EINVAL);
	assert_refused(objects[CODE].offset, STATE_AT, EINVAL);
	assert_refused(objects[CODE].offset, CODE_AT + 64, EINVAL);
	assert_refused(objects[CODE].offset, (UINT64_C(1) << 32) - PAGE, EINVAL);
	assert_refused(objects[CODE].alignment, 1 << 20, EINVAL);
	assert_refused(objects[CODE].relocation_count, 1, EINVAL);
	assert_refused(objects[CODE].flags, 0, EINVAL);
	assert_refused(objects[CODE].flags, EXEC_OBJECT_PINNED | EXEC_OBJECT_NEEDS_GTT, EINVAL);
	assert_refused(objects[BATCH].flags, EXEC_OBJECT_PINNED | EXEC_OBJECT_WRITE, EINVAL);
	rig.objects[CODE].flags |= EXEC_OBJECT_SUPPORTS_48B_ADDRESS;
	assert_refused(objects[CODE].offset, high, EINVAL);
	rig.objects[CODE].offset = -high;
	assert_int_equal(rig_submit(&rig), 0);
}

static int wrap(void *memory, size_t size, uint32_t flags)
{
	struct drm_i915_gem_userptr userptr = { (uintptr_t)memory, size, flags, 0 };
	int error = rig_ioctl(&rig, DRM_IOCTL_I915_GEM_USERPTR, &userptr);

	return error ? error : (int)userptr.handle;
}

TEST(userptr_takes_whole_pages_that_exist)
{
	rig_open(&rig, "tgl", NULL, NULL);
	char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_int_equal(wrap(page + 64, PAGE, 0), -EINVAL);
	assert_int_equal(wrap(page, 100, 0), -EINVAL);
	assert_int_equal(wrap(page, PAGE, I915_USERPTR_UNSYNCHRONIZED), -ENODEV);
	assert_int_equal(wrap(page, PAGE, I915_USERPTR_READ_ONLY), -ENODEV);
	int handle = wrap(page, PAGE, 0);
	assert_int_equal(
		rig_ioctl(&rig, DRM_IOCTL_I915_GEM_MMAP, &(struct drm_i915_gem_mmap){ .handle = handle }),
		-ENXIO);
	munmap(page, PAGE);
	assert_refused(objects[CODE].handle, handle, EFAULT);
}

TEST(read_only_userptr_faults_on_a_write)
{
	static _Alignas(PAGE) char page[PAGE];
	const uint32_t store_timestamp[] = { 0x12000002, TIMESTAMP, RESULT_AT, 0, BATCH_END };

	rig_open(&rig, "skl", NULL, NULL);
	rig.objects[RESULT].handle = wrap(page, PAGE, I915_USERPTR_READ_ONLY);
	memcpy(rig.memory[BATCH], store_timestamp, sizeof store_timestamp);
	assert_int_equal(rig_submit(&rig) || rig_wait(&rig, -1), 0);
	assert_non_null(strstr(rig_complaints(), "read-only"));
}

TEST(unknown_requests_are_named)
{
	rig_open(&rig, "skl", NULL, NULL);
	assert_int_equal(rig_ioctl(&rig, DRM_IOCTL_I915_GEM_PIN, &(struct drm_i915_gem_pin){ 0 }), -EINVAL);
	assert_non_null(strstr(rig_complaints(), "unknown-ioctl"));
	assert_int_equal(
		rig_ioctl(&rig, DRM_IOCTL_I915_REG_READ, &(struct drm_i915_reg_read){ .offset = 0x2290 }),
		-EINVAL);
	assert_int_equal(rig_ioctl(&rig, DRM_IOCTL_GEM_CLOSE, &(struct drm_gem_close){ .handle = 99 }),
	                 -EINVAL);
	assert_int_equal(open("/dev/dri/renderD129", O_RDWR), -1);
}

/* The batch jumps to itself until the test lets it go. */
TEST(batches_run_while_the_caller_goes_on)
{
	const uint32_t loop[] = { 0, 0x18800101, BATCH_AT, 0 };

	rig_open(&rig, "icl", NULL, NULL);
	struct drm_i915_gem_busy busy = { .handle = rig.objects[RESULT].handle };
	memcpy(rig.memory[BATCH], loop, sizeof loop);
	assert_int_equal(rig_submit(&rig), 0);
	assert_int_equal(rig_wait(&rig, 1000000), -ETIME);
	rig_ioctl(&rig, DRM_IOCTL_I915_GEM_BUSY, &busy);
	assert_true(busy.busy);
	rig.memory[BATCH][0] = BATCH_END;
	assert_int_equal(rig_wait(&rig, -1), 0);
	rig_ioctl(&rig, DRM_IOCTL_I915_GEM_BUSY, &busy);
	assert_false(busy.busy);
}

TEST(third_hang_bans_a_context)
{
	rig_open(&rig, "skl", NULL, NULL);
	rig.memory[BATCH][0] = UINT32_MAX;
	for (int i = 0; i < 3; i++)
		assert_int_equal(rig_submit(&rig) || rig_wait(&rig, -1), 0);
	assert_int_equal(rig_submit(&rig), -EIO);
	assert_int_equal(rig_reset_stats(&rig).batch_active, 3);
}

/* A ban scores 3, a hang soon after another 1, and 9 is too many. */
TEST(second_ban_bans_the_descriptor)
{
	struct drm_i915_gem_context_create context = { 0 };

	rig_open(&rig, "skl", NULL, NULL);
	rig.memory[BATCH][0] = UINT32_MAX;
	for (int ban = 1; ban <= 2; ban++) {
		for (int i = 0; i < 3; i++)
			assert_int_equal(rig_submit(&rig) || rig_wait(&rig, -1), 0);
		assert_int_equal(rig_ioctl(&rig, DRM_IOCTL_I915_GEM_CONTEXT_CREATE, &context),
		                 ban == 1 ? 0 : -EIO);
		rig.call.rsvd1 = context.ctx_id;
	}
}

TEST(injected_hang_bans_an_unrecoverable_context)
{
	rig_open(&rig, "skl", "CHRONOCL_SIM_HANG", "2");
	struct drm_i915_gem_context_param param = { .ctx_id = rig.context,
		                                    .param = I915_CONTEXT_PARAM_RECOVERABLE };

	assert_int_equal(rig_ioctl(&rig, DRM_IOCTL_I915_GEM_CONTEXT_SETPARAM, &param), 0);
	assert_int_equal(rig_submit(&rig) || rig_wait(&rig, -1), 0);
	assert_int_equal(rig_reset_stats(&rig).batch_active, 0);
	assert_int_equal(rig_submit(&rig) || rig_wait(&rig, -1), 0);
	assert_int_equal(rig_submit(&rig), -EIO);
}

TEST(injected_allocation_failure_happens_once)
{
	rig_open(&rig, "skl", "CHRONOCL_SIM_FAIL_ALLOCATION", "5");
	assert_int_equal(
		rig_ioctl(&rig, DRM_IOCTL_I915_GEM_CREATE, &(struct drm_i915_gem_create){ .size = 1 }),
		-ENOMEM);
	assert_int_equal(
		rig_ioctl(&rig, DRM_IOCTL_I915_GEM_CREATE, &(struct drm_i915_gem_create){ .size = 1 }), 0);
}

TEST(injected_ioctl_failure_happens_once)
{
	rig_open(&rig, "skl", "CHRONOCL_SIM_FAIL_IOCTL", "GEM_EXECBUFFER2");
	assert_int_equal(rig_submit(&rig), -EIO);
	assert_int_equal(rig_submit(&rig), 0);
}

static uint64_t timestamp(void)
{
	struct drm_i915_reg_read read = { .offset = TIMESTAMP | I915_REG_READ_8B_WA };

	assert_int_equal(rig_ioctl(&rig, DRM_IOCTL_I915_REG_READ, &read), 0);
	return read.val;
}

TEST(timestamp_has_36_bits)
{
	const uint64_t lap = UINT64_C(1) << 36, ticks_per_second = 12000000;

	rig_open(&rig, "skl", "CHRONOCL_SIM_WRAP_MS", "100");
	uint64_t before = timestamp();
	usleep(100 * 1000);
	uint64_t after = timestamp();
	assert_in_range((before + ticks_per_second / 10) % lap, 0, after + ticks_per_second / 10);
	assert_in_range(before, 0, lap - 1);
	assert_in_range(after, 0, 60 * ticks_per_second);
}

TEST(timestamp_can_jump)
{
	const uint64_t ticks_per_minute = 60 * UINT64_C(12000000);

	setenv("CHRONOCL_SIM_JUMP_IN_MS", "0", true);
	rig_open(&rig, "skl", "CHRONOCL_SIM_JUMP_MS", "-120000");
	unsetenv("CHRONOCL_SIM_JUMP_IN_MS");
	uint64_t jumped = timestamp();
	rig_close(&rig);
	rig_open(&rig, "skl", NULL, NULL);
	assert_in_range(timestamp() - jumped, ticks_per_minute, 3 * ticks_per_minute);
}

/* Both readings are bracketed by the host's clock, so load cannot spoil the comparison. */
TEST(timestamp_follows_the_skewed_frequency)
{
	const double ticks_per_ns = 19.2e6 * 1.05 / 1e9;

	rig_open(&rig, "tgl", "CHRONOCL_SIM_SKEW_PPM", "50000");
	uint64_t outer_ns = host_time_ns(), first = timestamp(), inner_ns = host_time_ns();
	usleep(20 * 1000);
	inner_ns = host_time_ns() - inner_ns;
	uint64_t ticks = timestamp() - first;
	outer_ns = host_time_ns() - outer_ns;
	assert_in_range(ticks, inner_ns * ticks_per_ns * 0.999, outer_ns * ticks_per_ns * 1.001);
}

static int open_stream(uint64_t metric_set)
{
	const uint64_t properties[] = {
		DRM_I915_PERF_PROP_SAMPLE_OA,      1,
		DRM_I915_PERF_PROP_OA_METRICS_SET, metric_set,
		DRM_I915_PERF_PROP_OA_FORMAT,      I915_OA_FORMAT_A32u40_A4u32_B8_C8
	};

	return rig_ioctl(&rig, DRM_IOCTL_I915_PERF_OPEN,
	                 &(struct drm_i915_perf_open_param){ .num_properties = 3,
	                                                     .properties_ptr = (uintptr_t)properties });
}

static int add_metric_set(uint32_t flex_register)
{
	const uint32_t registers[] = { flex_register, 0 };
	struct drm_i915_perf_oa_config set = { .n_flex_regs = 1, .flex_regs_ptr = (uintptr_t)registers };

	memcpy(set.uuid, "01234567-89ab-cdef-0123-456789abcdef", sizeof set.uuid);
	return rig_ioctl(&rig, DRM_IOCTL_I915_PERF_ADD_CONFIG, &set);
}

TEST(there_is_one_perf_stream)
{
	rig_open(&rig, "skl", NULL, NULL);
	assert_int_equal(open_stream(2), -EINVAL);
	assert_int_equal(add_metric_set(0x2030), -EINVAL);
	int set = add_metric_set(0xe458), stream = open_stream(set);
	assert_true(stream >= 0);
	assert_int_equal(add_metric_set(0xe458), -EADDRINUSE);
	assert_int_equal(open_stream(set), -EBUSY);
	close(stream);
	assert_int_equal(close(open_stream(set)), 0);
}

static int moved(int fd)
{
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);

	assert_int_equal(close(fd), 0);
	return copy;
}

TEST(a_duplicate_keeps_the_node_or_the_stream_open)
{
	rig_open(&rig, "skl", NULL, NULL);
	rig.fd = moved(rig.fd);
	assert_int_equal(rig_submit(&rig), 0);
	int set = add_metric_set(0xe458), stream = moved(open_stream(set));
	assert_int_equal(open_stream(set), -EBUSY);
	close(stream);
	assert_int_equal(close(open_stream(set)), 0);
}

TEST(perf_can_be_denied)
{
	rig_open(&rig, "skl", "CHRONOCL_SIM_DENY_PERF", "1");
	assert_int_equal(add_metric_set(0xe458), -EACCES);
	assert_int_equal(open_stream(2), -EACCES);
}

#define RIG_TEST(name) cmocka_unit_test_teardown(name, close_rig)

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(execbuffer_refuses_bad_calls),
		RIG_TEST(execbuffer_refuses_bad_objects),
		RIG_TEST(userptr_takes_whole_pages_that_exist),
		RIG_TEST(read_only_userptr_faults_on_a_write),
		RIG_TEST(unknown_requests_are_named),
		RIG_TEST(batches_run_while_the_caller_goes_on),
		RIG_TEST(third_hang_bans_a_context),
		RIG_TEST(second_ban_bans_the_descriptor),
		RIG_TEST(injected_hang_bans_an_unrecoverable_context),
		RIG_TEST(injected_allocation_failure_happens_once),
		RIG_TEST(injected_ioctl_failure_happens_once),
		RIG_TEST(timestamp_has_36_bits),
		RIG_TEST(timestamp_can_jump),
		RIG_TEST(timestamp_follows_the_skewed_frequency),
		RIG_TEST(there_is_one_perf_stream),
		RIG_TEST(a_duplicate_keeps_the_node_or_the_stream_open),
		RIG_TEST(perf_can_be_denied),
	};

	return run_cl_tests(tests, argc, argv);
}
