/*
 * The i915 perf stream that keeps the OA unit counting. Nobody reads it: batches ask for their own
 * reports.
 */
#include "intel/connection.h"
#include "util/file.h"
#include "util/macros.h"

#include <errno.h>
#include <i915_drm.h>
#include <unistd.h>

static int add_metric_set(int fd, const struct metric_set *metrics)
{
	struct drm_i915_perf_oa_config set = { .n_flex_regs = metrics->count,
		                               .flex_regs_ptr = (uintptr_t)metrics->registers };
	char uuid[sizeof set.uuid + 1];

	snprintf(uuid, sizeof uuid, "c4a0c0c1-0000-4000-8000-%012x", (unsigned)getpid());
	memcpy(set.uuid, uuid, sizeof set.uuid);
	return i915_ioctl(fd, DRM_IOCTL_I915_PERF_ADD_CONFIG, &set);
}

/* A descriptor, or a negative errno. */
static int open_with_set(const struct connection *connection, int set)
{
	struct drm_i915_gem_context_param_sseu sseu = { .engine.engine_class = I915_ENGINE_CLASS_RENDER };
	struct drm_i915_gem_context_param query = { .ctx_id = connection->context_id,
		                                    .param = I915_CONTEXT_PARAM_SSEU,
		                                    .size = sizeof sseu,
		                                    .value = (uintptr_t)&sseu };
	int error = i915_ioctl(connection->fd, DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM, &query);
	// clang-format off
	const uint64_t properties[] = {
		DRM_I915_PERF_PROP_CTX_HANDLE, connection->context_id,
		DRM_I915_PERF_PROP_SAMPLE_OA, true,
		DRM_I915_PERF_PROP_OA_METRICS_SET, set,
		DRM_I915_PERF_PROP_OA_FORMAT, I915_OA_FORMAT_A32u40_A4u32_B8_C8,
		/* Without this, a stream turns off half of Gen11's subslices, for every program. */
		DRM_I915_PERF_PROP_GLOBAL_SSEU, (uintptr_t)&sseu,
	};
	// clang-format on
	struct drm_i915_perf_open_param stream = {
		.flags = I915_PERF_FLAG_FD_CLOEXEC | I915_PERF_FLAG_FD_NONBLOCK,
		.num_properties = ARRAY_SIZE(properties) / 2,
		.properties_ptr = (uintptr_t)properties,
	};

	return error ? error : i915_ioctl(connection->fd, DRM_IOCTL_I915_PERF_OPEN, &stream);
}

/* The stream keeps its own hold on the metric set, so nothing stays registered with the kernel. */
static int open_stream(struct i915 *i915)
{
	const struct connection *connection = i915->connection;
	int set = connection ? add_metric_set(connection->fd, i915->metrics) : -ENODEV;

	i915->oa_stream = -1;
	if (set < 0)
		return -set;
	int result = open_with_set(connection, set);
	i915_ioctl(connection->fd, DRM_IOCTL_I915_PERF_REMOVE_CONFIG, &(uint64_t){ set });
	if (result < 0)
		return -result;
	i915->oa_stream = file_above_standard_streams(result);
	return i915->oa_stream < 0 ? errno : 0;
}

static void close_stream(struct i915 *i915)
{
	if (i915->oa_stream >= 0)
		file_close(i915->oa_stream);
}

int i915_start_oa(struct i915 *i915, const struct metric_set *metrics)
{
	struct connection *connection = connection_hold(i915);

	lock_acquire(&i915->lock);
	i915->metrics = metrics;
	int error = i915->oa_users ? 0 : open_stream(i915);
	i915->oa_users += !error;
	lock_release(&i915->lock);
	connection_unref(connection);
	return error;
}

void i915_stop_oa(struct i915 *i915)
{
	lock_acquire(&i915->lock);
	if (!--i915->oa_users)
		close_stream(i915);
	lock_release(&i915->lock);
}

void oa_follow_connection(struct i915 *i915)
{
	close_stream(i915);
	open_stream(i915);
}
