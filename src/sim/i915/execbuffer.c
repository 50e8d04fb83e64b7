/* Turns an EXECBUFFER2 call into a request, or refuses it. */
#include "sim/i915/kernel.h"

#include <errno.h>
#include <stdlib.h>

#define MODELLED_FLAGS \
	(I915_EXEC_RING_MASK | I915_EXEC_NO_RELOC | I915_EXEC_HANDLE_LUT | I915_EXEC_BATCH_FIRST)
#define LOW_ZONE_END ((UINT64_C(1) << 32) - PAGE_BYTES)

void request_free(struct request *request)
{
	for (uint32_t i = 0; i < request->job.binding_count; i++)
		object_release(request->objects[i]);
	context_release(request->context);
	free(request->objects);
	free(request->job.bindings);
	free(request);
}

static int check_call(const struct drm_i915_gem_execbuffer2 *call, const struct context *context)
{
	uint64_t engine = call->flags & I915_EXEC_RING_MASK;

	if (!context)
		return refuse(ENOENT, "unknown context");
	if (!call->buffer_count)
		return refuse(EINVAL, "no objects");
	if (call->flags & ~(uint64_t)MODELLED_FLAGS || call->num_cliprects)
		return refuse(EINVAL, "execution flags %#llx or clip rectangles are not modelled",
		              call->flags);
	if (context->engine_count ? engine >= context->engine_count : engine > I915_EXEC_RENDER)
		return refuse(EINVAL, "there is only a render engine");
	if ((call->batch_start_offset | call->batch_len) % 8)
		return refuse(EINVAL, "the batch's start and length must be multiples of 8");
	return context->banned ? -EIO : 0;
}

static int check_placement(const struct drm_i915_gem_exec_object2 *entry, struct object *object)
{
	uint64_t address = entry->offset & GPU_ADDRESS_MASK;
	uint64_t canonical = address >> 47 ? address | ~GPU_ADDRESS_MASK : address;
	uint64_t end = entry->flags & EXEC_OBJECT_SUPPORTS_48B_ADDRESS
	                       ? UINT64_C(1) << machine.model.address_bits
	                       : LOW_ZONE_END;

	if (entry->flags & (__EXEC_OBJECT_UNKNOWN_FLAGS | EXEC_OBJECT_NEEDS_GTT))
		return refuse(EINVAL, "bad flags %#llx on handle %u", entry->flags, entry->handle);
	/* As on every Gen12 part but Tiger Lake. */
	if (entry->relocation_count || !(entry->flags & EXEC_OBJECT_PINNED))
		return refuse(EINVAL, "handle %u is not pinned, or has relocations", entry->handle);
	if (entry->offset != canonical || address % PAGE_BYTES)
		return refuse(EINVAL, "%#llx is not a canonical page address", entry->offset);
	if (entry->alignment && (!is_power_of_two(entry->alignment) || address % entry->alignment))
		return refuse(EINVAL, "handle %u is not aligned as it asks", entry->handle);
	if (address + object->size > end)
		return refuse(EINVAL, "handle %u ends beyond the addresses that it supports", entry->handle);
	if (object_pin(object))
		return refuse(EFAULT, "the pages of userptr handle %u are gone or read-only", entry->handle);
	return 0;
}

static int add_binding(struct request *request, struct client *client,
                       const struct drm_i915_gem_exec_object2 *entry)
{
	struct object *object = id_table_find(&client->objects, entry->handle);
	struct gpu_job *job = &request->job;

	if (!object)
		return refuse(ENOENT, "unknown handle %u", entry->handle);
	for (uint32_t i = 0; i < job->binding_count; i++)
		if (request->objects[i] == object)
			return refuse(EINVAL, "handle %u is listed twice", entry->handle);
	int result = check_placement(entry, object);
	if (result)
		return result;
	object->references++;
	request->objects[job->binding_count] = object;
	job->bindings[job->binding_count++] = (struct binding){
		.address = entry->offset & GPU_ADDRESS_MASK,
		.size = object->size,
		.memory = object->memory,
		.read_only = object->read_only,
	};
	return 0;
}

static int compare_addresses(const void *left, const void *right)
{
	const struct binding *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

static int bind_objects(struct request *request, struct client *client,
                        const struct drm_i915_gem_execbuffer2 *call)
{
	const struct drm_i915_gem_exec_object2 *entries = (void *)(uintptr_t)call->buffers_ptr;
	struct binding *bindings = request->job.bindings;
	uint32_t count = call->buffer_count, batch = call->flags & I915_EXEC_BATCH_FIRST ? 0 : count - 1;

	for (uint32_t i = 0; i < count; i++) {
		int result = add_binding(request, client, &entries[i]);

		if (result)
			return result;
	}
	if (entries[batch].flags & EXEC_OBJECT_WRITE)
		return refuse(EINVAL, "the batch is marked as written");
	if ((uint64_t)call->batch_start_offset + max_u64(call->batch_len, 1) > bindings[batch].size)
		return refuse(EINVAL, "the batch runs past the end of its object");
	request->job.start = bindings[batch].address + call->batch_start_offset;

	qsort(bindings, count, sizeof *bindings, compare_addresses);
	for (uint32_t i = 1; i < count; i++)
		if (bindings[i].address < bindings[i - 1].address + bindings[i - 1].size)
			return refuse(EINVAL, "objects overlap at %#llx",
			              (unsigned long long)bindings[i].address);
	return 0;
}

/* Other ioctls go on meanwhile. */
static void take_time_to_pin(struct client *client, const struct drm_i915_gem_execbuffer2 *call)
{
	const struct drm_i915_gem_exec_object2 *entries = (void *)(uintptr_t)call->buffers_ptr;
	uint64_t ns = 0;

	for (uint32_t i = 0; machine.pin_ns_per_mib && i < call->buffer_count; i++) {
		const struct object *object = id_table_find(&client->objects, entries[i].handle);

		ns += object && !object->last_request ? (object->size >> 20) * machine.pin_ns_per_mib : 0;
	}
	if (!ns)
		return;
	pthread_mutex_unlock(&kernel_lock);
	host_sleep(ns);
	pthread_mutex_lock(&kernel_lock);
}

int gem_execbuffer(struct client *client, void *argument)
{
	const struct drm_i915_gem_execbuffer2 *call = argument;

	take_time_to_pin(client, call);
	struct context *context = context_find(client, call->rsvd1 & I915_EXEC_CONTEXT_ID_MASK);
	int result = check_call(call, context);

	if (result)
		return result;
	struct request *request = calloc(1, sizeof *request);
	if (!request)
		return -ENOMEM;
	request->context = context;
	context->references++;
	request->objects = calloc(call->buffer_count, sizeof *request->objects);
	request->job.bindings = calloc(call->buffer_count, sizeof *request->job.bindings);
	result = request->objects && request->job.bindings ? bind_objects(request, client, call) : -ENOMEM;
	if (!result)
		result = engine_submit(request);
	if (result)
		request_free(request);
	return result;
}
