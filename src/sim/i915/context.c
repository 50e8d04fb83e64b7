/* Hardware contexts and their parameters. */
#include "sim/i915/kernel.h"

#include <errno.h>
#include <stdlib.h>

enum { SCORE_THAT_BANS_A_CLIENT = 9 };

struct context *context_new(struct client *client)
{
	struct context *context = calloc(1, sizeof *context);

	if (context) {
		context->references = 1;
		context->client = client;
		context->recoverable = context->persistent = true;
	}
	return context;
}

struct context *context_find(struct client *client, uint32_t id)
{
	return id ? id_table_find(&client->contexts, id) : client->default_context;
}

void context_release(struct context *context)
{
	if (!--context->references)
		free(context);
}

/* The kernel lets a persistent context's work run on, but it has pinned the pages and we cannot. */
void context_close(struct context *context)
{
	context->banned = true;
	context->client = NULL;
	engine_cancel(context);
	context_release(context);
}

static int set_engines(struct context *context, const struct drm_i915_gem_context_param *param)
{
	const struct i915_context_param_engines *map = (void *)(uintptr_t)param->value;
	uint32_t count = param->size < sizeof *map ? 0 : (param->size - sizeof *map) / sizeof map->engines[0];

	for (uint32_t i = 0; i < count; i++)
		if (map->engines[i].engine_class != I915_ENGINE_CLASS_RENDER ||
		    map->engines[i].engine_instance)
			return -ENOENT;
	context->engine_count = count;
	return 0;
}

static int set_param(struct client *client, struct context *context,
                     const struct drm_i915_gem_context_param *param)
{
	switch (param->param) {
	case I915_CONTEXT_PARAM_RECOVERABLE: context->recoverable = param->value; return 0;
	case I915_CONTEXT_PARAM_PERSISTENCE: context->persistent = param->value; return 0;
	case I915_CONTEXT_PARAM_SSEU: return machine.model.gen == 11 ? 0 : -ENODEV;
	case I915_CONTEXT_PARAM_ENGINES: return set_engines(context, param);
	case I915_CONTEXT_PARAM_VM:
		return param->value && param->value <= client->address_spaces ? 0 : -ENOENT;
	case I915_CONTEXT_PARAM_PRIORITY: return (int64_t)param->value > 0 ? -EPERM : 0;
	default: return -EINVAL;
	}
}

static int apply_extensions(struct client *client, struct context *context, uint64_t next)
{
	while (next) {
		const struct drm_i915_gem_context_create_ext_setparam *extension = (void *)(uintptr_t)next;

		if (extension->base.name != I915_CONTEXT_CREATE_EXT_SETPARAM)
			return -EINVAL;
		int result = set_param(client, context, &extension->param);
		if (result)
			return result;
		next = extension->base.next_extension;
	}
	return 0;
}

int context_create(struct client *client, void *argument)
{
	struct drm_i915_gem_context_create_ext *create = argument;

	if (create->flags & I915_CONTEXT_CREATE_FLAGS_UNKNOWN)
		return refuse(EINVAL, "unknown context flags %#x", create->flags);
	if (client->ban_score >= SCORE_THAT_BANS_A_CLIENT)
		return -EIO;
	struct context *context = context_new(client);
	if (!context)
		return -ENOMEM;
	bool extended = create->flags & I915_CONTEXT_CREATE_FLAGS_USE_EXTENSIONS;
	int result = apply_extensions(client, context, extended ? create->extensions : 0);
	if (!result && !(create->ctx_id = id_table_add(&client->contexts, context)))
		result = -ENOMEM;
	if (result)
		context_release(context);
	return result;
}

int context_destroy(struct client *client, void *argument)
{
	struct drm_i915_gem_context_destroy *destroy = argument;
	struct context *context = id_table_remove(&client->contexts, destroy->ctx_id);

	if (!context)
		return -ENOENT;
	context_close(context);
	return 0;
}

int context_set_param(struct client *client, void *argument)
{
	struct drm_i915_gem_context_param *param = argument;
	struct context *context = context_find(client, param->ctx_id);

	return context ? set_param(client, context, param) : -ENOENT;
}

static int get_subslices(struct drm_i915_gem_context_param *param)
{
	struct drm_i915_gem_context_param_sseu *sseu = (void *)(uintptr_t)param->value;
	uint32_t room = param->size;

	param->size = sizeof *sseu;
	if (!room)
		return 0;
	if (room < sizeof *sseu || sseu->engine.engine_class != I915_ENGINE_CLASS_RENDER)
		return -EINVAL;
	sseu->slice_mask = 1;
	sseu->subslice_mask = (1U << machine.model.subslices) - 1;
	sseu->min_eus_per_subslice = sseu->max_eus_per_subslice = machine.model.eus_per_subslice;
	return 0;
}

int context_get_param(struct client *client, void *argument)
{
	struct drm_i915_gem_context_param *param = argument;
	struct context *context = context_find(client, param->ctx_id);

	if (!context)
		return -ENOENT;
	switch (param->param) {
	case I915_CONTEXT_PARAM_GTT_SIZE: param->value = UINT64_C(1) << machine.model.address_bits; break;
	case I915_CONTEXT_PARAM_SSEU: return get_subslices(param);
	case I915_CONTEXT_PARAM_RECOVERABLE: param->value = context->recoverable; break;
	case I915_CONTEXT_PARAM_PERSISTENCE: param->value = context->persistent; break;
	default: return -EINVAL;
	}
	param->size = 0;
	return 0;
}

int context_reset_stats(struct client *client, void *argument)
{
	struct drm_i915_reset_stats *stats = argument;
	struct context *context = context_find(client, stats->ctx_id);

	if (stats->flags || stats->pad)
		return -EINVAL;
	if (!context)
		return -ENOENT;
	stats->reset_count = 0; /* Only an administrator sees it. */
	stats->batch_active = context->hangs;
	stats->batch_pending = context->lost_batches;
	return 0;
}
