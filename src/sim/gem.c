/* Buffer objects. */
#include "sim/kernel.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

void object_release(struct object *object)
{
	if (--object->references)
		return;
	if (!object->is_userptr)
		munmap(object->memory, object->size);
	free(object);
}

static int add_object(struct client *client, struct object description, uint32_t *handle)
{
	struct object *object = count_down(&machine.fail_allocation) ? NULL : malloc(sizeof *object);

	if (!object || !(*handle = id_table_add(&client->objects, object))) {
		free(object);
		return -ENOMEM;
	}
	*object = description;
	object->references = 1;
	return 0;
}

int gem_create(struct client *client, void *argument)
{
	struct drm_i915_gem_create *create = argument;
	uint64_t size = align_up(create->size, PAGE_BYTES);

	if (!size)
		return refuse(EINVAL, "an object cannot be empty");
	/* Shared, so that gem_mmap can map the same pages again. */
	void *memory =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (memory == MAP_FAILED)
		return -ENOMEM;
	int result = add_object(client, (struct object){ .memory = memory, .size = size }, &create->handle);
	if (result)
		munmap(memory, size);
	create->size = size;
	return result;
}

int gem_userptr(struct client *client, void *argument)
{
	struct drm_i915_gem_userptr *userptr = argument;
	struct object description = {
		.memory = (void *)(uintptr_t)userptr->user_ptr,
		.size = userptr->user_size,
		.is_userptr = true,
		.read_only = userptr->flags & I915_USERPTR_READ_ONLY,
	};

	if (userptr->flags & I915_USERPTR_UNSYNCHRONIZED)
		return refuse(ENODEV, "unsynchronized userptr objects no longer exist");
	if (userptr->flags & ~I915_USERPTR_READ_ONLY)
		return refuse(EINVAL, "unknown userptr flags %#x", userptr->flags);
	if (!userptr->user_size || (userptr->user_ptr | userptr->user_size) % PAGE_BYTES)
		return refuse(EINVAL, "a userptr object must be whole pages");
	/* These generations cannot protect a page from the GPU. */
	if (description.read_only && machine.model.gen >= 11)
		return -ENODEV;
	return add_object(client, description, &userptr->handle);
}

int gem_close(struct client *client, void *argument)
{
	struct drm_gem_close *close = argument;
	struct object *object = id_table_remove(&client->objects, close->handle);

	if (!object)
		return refuse(EINVAL, "closing unknown handle %u", close->handle);
	object_release(object);
	return 0;
}

int gem_mmap(struct client *client, void *argument)
{
	struct drm_i915_gem_mmap *map = argument;
	struct object *object = id_table_find(&client->objects, map->handle);

	if (!object)
		return -ENOENT;
	if (object->is_userptr)
		return refuse(ENXIO, "a userptr object cannot be mapped");
	if (map->flags & ~I915_MMAP_WC || map->offset > object->size ||
	    map->size > object->size - map->offset)
		return refuse(EINVAL, "bad flags or range for a mapping");
	void *view = mremap(object->memory + map->offset, 0, map->size, MREMAP_MAYMOVE);
	if (view == MAP_FAILED)
		return -errno;
	map->addr_ptr = (uintptr_t)view;
	return 0;
}

int gem_set_domain(struct client *client, void *argument)
{
	struct drm_i915_gem_set_domain *domain = argument;
	struct object *object = id_table_find(&client->objects, domain->handle);

	if (!object)
		return -ENOENT;
	engine_wait(object->last_request, -1);
	return 0;
}

int gem_sw_finish(struct client *client, void *argument)
{
	struct drm_i915_gem_sw_finish *finish = argument;

	return id_table_find(&client->objects, finish->handle) ? 0 : -ENOENT;
}

int gem_busy(struct client *client, void *argument)
{
	struct drm_i915_gem_busy *busy = argument;
	struct object *object = id_table_find(&client->objects, busy->handle);

	if (!object)
		return -ENOENT;
	busy->busy = engine_finished(object->last_request) ? 0 : 1U << (16 + I915_ENGINE_CLASS_RENDER);
	return 0;
}

int gem_wait(struct client *client, void *argument)
{
	struct drm_i915_gem_wait *wait = argument;
	struct object *object = id_table_find(&client->objects, wait->bo_handle);
	uint64_t began_ns = host_now_ns();

	if (wait->flags)
		return -EINVAL;
	if (!object)
		return -ENOENT;
	bool finished = engine_wait(object->last_request, wait->timeout_ns);
	if (wait->timeout_ns > 0)
		wait->timeout_ns -= (int64_t)min_u64(wait->timeout_ns, host_now_ns() - began_ns);
	return finished ? 0 : -ETIME;
}
