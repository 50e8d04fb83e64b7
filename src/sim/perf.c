/* i915 perf: metric sets, and the one stream that switches the OA unit on. Sampling is not modelled. */
#include "sim/kernel.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

enum { MAX_CONFIGS = 8, FIRST_CONFIG_ID = 2, UUID_LENGTH = 36 };

static char config_uuids[MAX_CONFIGS][UUID_LENGTH];
static bool stream_is_open;
static const struct context *stream_context;

static char *config_uuid(uint64_t id)
{
	uint64_t index = id - FIRST_CONFIG_ID;

	return index < MAX_CONFIGS && config_uuids[index][0] ? config_uuids[index] : NULL;
}

static bool is_uuid(const char *text)
{
	for (int i = 0; i < UUID_LENGTH; i++)
		if (i == 8 || i == 13 || i == 18 || i == 23 ? text[i] != '-'
		                                            : !isxdigit((unsigned char)text[i]))
			return false;
	return true;
}

static bool is_flex_register(uint32_t offset)
{
	static const uint32_t eu_perf_controls[] = { 0xe458, 0xe558, 0xe658, 0xe758, 0xe45c, 0xe55c, 0xe65c };

	for (size_t i = 0; i < ARRAY_SIZE(eu_perf_controls); i++)
		if (offset == eu_perf_controls[i])
			return true;
	return false;
}

int perf_add_config(struct client *client, void *argument)
{
	const struct drm_i915_perf_oa_config *config = argument;
	const uint32_t *flex = (void *)(uintptr_t)config->flex_regs_ptr;

	(void)client;
	if (!machine.perf_allowed)
		return -EACCES;
	if (!is_uuid(config->uuid) || !(config->n_mux_regs || config->n_boolean_regs || config->n_flex_regs))
		return refuse(EINVAL, "a metric set needs a UUID and registers");
	for (size_t i = 0; i < config->n_flex_regs; i++)
		if (!is_flex_register(flex[2 * i]))
			return refuse(EINVAL, "%#x is not a flexible EU register", flex[2 * i]);
	for (int i = 0; i < MAX_CONFIGS; i++)
		if (!memcmp(config_uuids[i], config->uuid, UUID_LENGTH))
			return -EADDRINUSE;
	for (int i = 0; i < MAX_CONFIGS; i++) {
		if (!config_uuids[i][0]) {
			memcpy(config_uuids[i], config->uuid, UUID_LENGTH);
			return FIRST_CONFIG_ID + i;
		}
	}
	return -ENOMEM;
}

int perf_remove_config(struct client *client, void *argument)
{
	char *uuid = config_uuid(*(uint64_t *)argument);

	(void)client;
	if (!machine.perf_allowed)
		return -EACCES;
	if (!uuid)
		return -ENOENT;
	uuid[0] = '\0';
	return 0;
}

int perf_open(struct client *client, void *argument)
{
	const struct drm_i915_perf_open_param *open = argument;
	const uint64_t *properties = (void *)(uintptr_t)open->properties_ptr;
	uint64_t values[DRM_I915_PERF_PROP_OA_EXPONENT] = { 0 };
	const struct context *context = NULL;

	if (open->flags & ~(I915_PERF_FLAG_FD_CLOEXEC | I915_PERF_FLAG_FD_NONBLOCK))
		return refuse(EINVAL, "stream flags %#x are not modelled", open->flags);
	for (size_t i = 0; i < open->num_properties; i++) {
		uint64_t name = properties[2 * i], value = properties[2 * i + 1];

		if (!name || name >= ARRAY_SIZE(values))
			return refuse(EINVAL, "stream property %u is not modelled", (unsigned)name);
		values[name] = value;
		if (name == DRM_I915_PERF_PROP_CTX_HANDLE && !(context = context_find(client, value)))
			return -ENOENT;
	}
	bool sampled = values[DRM_I915_PERF_PROP_SAMPLE_OA];
	if (!machine.perf_allowed && !(machine.model.gen == 12 && context && !sampled))
		return -EACCES;
	if (!sampled && !(machine.model.gen == 12 && context))
		return refuse(EINVAL, "this stream must ask for OA samples");
	if (!config_uuid(values[DRM_I915_PERF_PROP_OA_METRICS_SET]) ||
	    values[DRM_I915_PERF_PROP_OA_FORMAT] != I915_OA_FORMAT_A32u40_A4u32_B8_C8)
		return refuse(EINVAL, "a stream needs a registered metric set and the 256-byte format");
	if (stream_is_open)
		return -EBUSY;
	int fd = descriptor_open(NULL, open->flags & I915_PERF_FLAG_FD_CLOEXEC);
	stream_is_open = fd >= 0;
	stream_context = context;
	return fd;
}

/* On Gen12 each context has a unit of its own, which only a stream for that context starts. */
bool perf_observes(const struct context *context)
{
	return stream_is_open && (machine.model.gen < 12 || context == stream_context);
}

void perf_close(void)
{
	stream_is_open = false;
}

void perf_power_off(void)
{
	memset(config_uuids, 0, sizeof config_uuids);
}
