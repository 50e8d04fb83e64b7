#include "rig.h"

#include "sim/eu/iga.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

struct iga_context_options {
	size_t size;
	uint32_t platform;
};

struct iga_assemble_options {
	uint32_t size, warnings, encoder, syntax, reserved[2], scoreboard_ids, scoreboard_mode;
};

int iga_context_create(const struct iga_context_options *options, void **context);
int iga_context_assemble(void *context, const struct iga_assemble_options *options, const char *text,
                         void **code, uint32_t *size);
int iga_context_release(void *context);

static char printed[4096];
static FILE *real_stderr;

int rig_ioctl(struct rig *rig, unsigned long request, void *argument)
{
	int result = ioctl(rig->fd, request, argument);

	return result < 0 ? -errno : result;
}

/* The stream is replaced only while a rig is open, so that failures are still reported. */
static void capture_complaints(void)
{
	memset(printed, 0, sizeof printed);
	if (!real_stderr)
		real_stderr = stderr;
	stderr = fmemopen(printed, sizeof printed - 1, "w");
	setvbuf(stderr, NULL, _IONBF, 0);
}

const char *rig_complaints(void)
{
	static char taken[sizeof printed];

	memcpy(taken, printed, sizeof printed);
	memset(printed, 0, sizeof printed);
	fseek(stderr, 0, SEEK_SET);
	return taken;
}

static void add_object(struct rig *rig, enum rig_object index, uint64_t address)
{
	struct drm_i915_gem_create create = { .size = PAGE };

	assert_int_equal(rig_ioctl(rig, DRM_IOCTL_I915_GEM_CREATE, &create), 0);
	struct drm_i915_gem_mmap map = { .handle = create.handle, .size = PAGE };
	assert_int_equal(rig_ioctl(rig, DRM_IOCTL_I915_GEM_MMAP, &map), 0);
	rig->memory[index] = (uint32_t *)(uintptr_t)map.addr_ptr;
	rig->objects[index] = (struct drm_i915_gem_exec_object2){ .handle = create.handle,
		                                                  .offset = address,
		                                                  .flags = EXEC_OBJECT_PINNED };
}

void rig_open(struct rig *rig, const char *device, const char *variable, const char *value)
{
	struct drm_i915_gem_context_create context = { 0 };

	setenv("CHRONOCL_SIM_DEVICE", device, true);
	if (variable)
		setenv(variable, value, true);
	rig->fd = open("/dev/dri/renderD128", O_RDWR);
	if (variable)
		unsetenv(variable);
	assert_true(rig->fd >= 0);
	assert_int_equal(rig_ioctl(rig, DRM_IOCTL_I915_GEM_CONTEXT_CREATE, &context), 0);
	add_object(rig, STATE, STATE_AT);
	add_object(rig, CODE, CODE_AT);
	add_object(rig, RESULT, RESULT_AT);
	add_object(rig, BATCH, BATCH_AT);
	rig->context = context.ctx_id;
	rig->memory[BATCH][0] = BATCH_END;
	rig->call = (struct drm_i915_gem_execbuffer2){ .buffers_ptr = (uintptr_t)rig->objects,
		                                       .buffer_count = RIG_OBJECTS,
		                                       .rsvd1 = rig->context };
	capture_complaints();
}

void rig_close(struct rig *rig)
{
	close(rig->fd);
	for (int i = 0; i < RIG_OBJECTS; i++)
		munmap(rig->memory[i], PAGE);
	fclose(stderr);
	stderr = real_stderr;
}

int rig_submit(struct rig *rig)
{
	return rig_ioctl(rig, DRM_IOCTL_I915_GEM_EXECBUFFER2, &rig->call);
}

int rig_wait(struct rig *rig, int64_t timeout_ns)
{
	return rig_ioctl(rig, DRM_IOCTL_I915_GEM_WAIT,
	                 &(struct drm_i915_gem_wait){ .bo_handle = rig->objects[BATCH].handle,
	                                              .timeout_ns = timeout_ns });
}

struct drm_i915_reset_stats rig_reset_stats(struct rig *rig)
{
	struct drm_i915_reset_stats stats = { .ctx_id = rig->context };

	assert_int_equal(rig_ioctl(rig, DRM_IOCTL_I915_GET_RESET_STATS, &stats), 0);
	return stats;
}

void rig_load_kernel(struct rig *rig, unsigned gen, const char *text)
{
	const struct iga_context_options platform = { sizeof platform, iga_platform(gen) };
	const struct iga_assemble_options options = { .size = sizeof options, .scoreboard_ids = 16 };
	void *context, *code;
	uint32_t size;

	assert_int_equal(iga_context_create(&platform, &context), 0);
	if (iga_context_assemble(context, &options, text, &code, &size))
		fail_msg("cannot assemble:\n%s", text);
	memcpy(rig->memory[CODE], code, size);
	iga_context_release(context);
}
