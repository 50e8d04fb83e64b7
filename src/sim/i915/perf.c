/* i915 perf: metric sets, and the one stream that switches the OA unit on. Sampling is not modelled. */
#include "sim/i915/kernel.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

enum { MAX_CONFIGS = 8, FIRST_CONFIG_ID = 2, UUID_LENGTH = 36 };

static struct config {
	char uuid[UUID_LENGTH]; /* Empty if the place is free. */
	uint32_t events[EVENT_REGISTERS + 1];
} configs[MAX_CONFIGS];

static struct {
	bool is_open;
	const struct context *context;
	struct config config;
	unsigned subslices;
} stream;

static struct config *find_config(uint64_t id)
{
	uint64_t index = id - FIRST_CONFIG_ID;

	return index < MAX_CONFIGS && configs[index].uuid[0] ? &configs[index] : NULL;
}

static bool is_uuid(const char *text)
{
	for (int i = 0; i < UUID_LENGTH; i++)
		if (i == 8 || i == 13 || i == 18 || i == 23 ? text[i] != '-'
		                                            : !isxdigit((unsigned char)text[i]))
			return false;
	return true;
}

/* -1 for any other register. */
static int flex_register_index(uint32_t offset)
{
	static const uint32_t eu_perf_controls[] = { 0xe458, 0xe558, 0xe658, 0xe758, 0xe45c, 0xe55c, 0xe65c };

	for (size_t i = 0; i < ARRAY_SIZE(eu_perf_controls); i++)
		if (offset == eu_perf_controls[i])
			return (int)i;
	return -1;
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
	struct config added = { 0 };
	memcpy(added.uuid, config->uuid, UUID_LENGTH);
	for (size_t i = 0; i < config->n_flex_regs; i++) {
		int index = flex_register_index(flex[2 * i]);

		if (index < 0)
			return refuse(EINVAL, "%#x is not a flexible EU register", flex[2 * i]);
		added.events[index] = flex[2 * i + 1];
	}
	for (int i = 0; i < MAX_CONFIGS; i++)
		if (!memcmp(configs[i].uuid, config->uuid, UUID_LENGTH))
			return -EADDRINUSE;
	for (int i = 0; i < MAX_CONFIGS; i++) {
		if (!configs[i].uuid[0]) {
			configs[i] = added;
			return FIRST_CONFIG_ID + i;
		}
	}
	return -ENOMEM;
}

int perf_remove_config(struct client *client, void *argument)
{
	struct config *config = find_config(*(uint64_t *)argument);

	(void)client;
	if (!machine.perf_allowed)
		return -EACCES;
	if (!config)
		return -ENOENT;
	config->uuid[0] = '\0';
	return 0;
}

/*
 * Unless a stream says otherwise, the kernel turns off half of Gen11's while it is open. 0 if it is
 * invalid.
 */
static unsigned subslices_for(const struct drm_i915_gem_context_param_sseu *sseu)
{
	unsigned all = machine.model.subslices;

	if (!sseu)
		return machine.model.gen == 11 ? all / 2 : all;
	bool valid = sseu->engine.engine_class == I915_ENGINE_CLASS_RENDER && sseu->slice_mask == 1 &&
	             !(sseu->subslice_mask >> all) && sseu->min_eus_per_subslice &&
	             sseu->max_eus_per_subslice == machine.model.eus_per_subslice;
	return valid ? __builtin_popcountll(sseu->subslice_mask) : 0;
}

int perf_open(struct client *client, void *argument)
{
	const struct drm_i915_perf_open_param *open = argument;
	const uint64_t *properties = (void *)(uintptr_t)open->properties_ptr;
	uint64_t values[DRM_I915_PERF_PROP_GLOBAL_SSEU + 1] = { 0 };
	const struct context *context = NULL;

	if (open->flags & ~(I915_PERF_FLAG_FD_CLOEXEC | I915_PERF_FLAG_FD_NONBLOCK))
		return refuse(EINVAL, "stream flags %#x are not modelled", open->flags);
	for (size_t i = 0; i < open->num_properties; i++) {
		uint64_t name = properties[2 * i], value = properties[2 * i + 1];

		if (!name || (name > DRM_I915_PERF_PROP_OA_FORMAT && name != DRM_I915_PERF_PROP_GLOBAL_SSEU))
			return refuse(EINVAL, "stream property %u is not modelled", (unsigned)name);
		values[name] = value;
		if (name == DRM_I915_PERF_PROP_CTX_HANDLE && !(context = context_find(client, value)))
			return -ENOENT;
	}
	bool sampled = values[DRM_I915_PERF_PROP_SAMPLE_OA];
	const struct drm_i915_gem_context_param_sseu *sseu =
		(void *)(uintptr_t)values[DRM_I915_PERF_PROP_GLOBAL_SSEU];
	const struct config *config = find_config(values[DRM_I915_PERF_PROP_OA_METRICS_SET]);
	if (!machine.perf_allowed && !(machine.model.gen == 12 && context && !sampled && !sseu))
		return -EACCES;
	if (!subslices_for(sseu))
		return refuse(EINVAL, "the part does not have these subslices");
	if (!sampled && !(machine.model.gen == 12 && context))
		return refuse(EINVAL, "this stream must ask for OA samples");
	if (!config || values[DRM_I915_PERF_PROP_OA_FORMAT] != I915_OA_FORMAT_A32u40_A4u32_B8_C8)
		return refuse(EINVAL, "a stream needs a registered metric set and the 256-byte format");
	if (stream.is_open)
		return -EBUSY;
	int fd = descriptor_open(NULL, open->flags & I915_PERF_FLAG_FD_CLOEXEC);
	stream.is_open = fd >= 0;
	stream.context = context;
	stream.config = *config;
	stream.subslices = subslices_for(sseu);
	return fd;
}

/* On Gen12 each context has a unit of its own, which only a stream for that context starts. */
void perf_describe(const struct context *context, struct counting *counting)
{
	counting->is_on = stream.is_open && (machine.model.gen < 12 || context == stream.context);
	counting->subslices = stream.is_open ? stream.subslices : machine.model.subslices;
	memcpy(counting->events, stream.config.events, sizeof counting->events);
}

void perf_close(void)
{
	stream.is_open = false;
}

void perf_power_off(void)
{
	memset(configs, 0, sizeof configs);
}
