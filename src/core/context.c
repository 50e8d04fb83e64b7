#include "core/context.h"

static void context_destroy(struct object *object)
{
	struct context *context = (struct context *)object;
	for (cl_uint i = 0; i < context->device_count; i++)
		object_unref(&context->devices[i]->base);
	for (struct destructor destructor; destructor_pop(&context->destructors, &destructor);)
		destructor.of_context((cl_context)context, destructor.user_data);
}

struct context *context_create(const cl_device_id *devices, cl_uint count)
{
	struct context *context = object_create(sizeof *context + count * sizeof(struct device *),
	                                        OBJECT_CONTEXT, context_destroy);
	if (!context)
		return NULL;
	list_init(&context->queues);
	for (cl_uint i = 0; i < count; i++) {
		struct device *device = (struct device *)devices[i];
		if (context_device_index(context, device) >= 0)
			continue;
		object_ref(&device->base);
		context->devices[context->device_count++] = device;
		context->max_mem_alloc_size =
			max_u64(context->max_mem_alloc_size, device->info.max_mem_alloc_size);
	}
	return context;
}

int context_device_index(const struct context *context, const struct device *device)
{
	for (cl_uint i = 0; i < context->device_count; i++)
		if (context->devices[i] == device)
			return (int)i;
	return -1;
}

void context_notify(struct context *context, const char *text)
{
	debug_print(DEBUG_API, "%s", text);
	if (context->notify)
		context->notify(text, NULL, 0, context->notify_data);
}
