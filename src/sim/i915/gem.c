/* Buffer objects. */
#include "sim/i915/kernel.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void object_release(struct object *object)
{
	if (--object->references)
		return;
	if (!object->is_userptr)
		munmap(object->memory, object->size);
	free(object);
}

/* The system call writes the word back unchanged, and fails where a store would. */
static bool is_writable(uint8_t *page)
{
	static uint32_t unused;

	return syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, 0, page,
	               FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)) >= 0;
}

/* Only its ends are tried for writing, so that a large object takes no memory until it is used. */
int object_pin(struct object *object)
{
	if (!object->is_userptr)
		return 0;
	if (msync(object->memory, object->size, MS_ASYNC) ||
	    (!object->is_pinned && !object->read_only &&
	     !(is_writable(object->memory) && is_writable(object->memory + object->size - PAGE_BYTES))))
		return -EFAULT;
	object->is_pinned = true;
	return 0;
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
	int result = object_pin(object);
	if (!result)
		engine_wait(object, -1);
	return result;
}

/* It matters only to mappings through the aperture, which are not modelled. */
int gem_set_tiling(struct client *client, void *argument)
{
	struct drm_i915_gem_set_tiling *tiling = argument;
	uint32_t tile_width = tiling->tiling_mode == I915_TILING_Y ? 128 : 512;

	if (!id_table_find(&client->objects, tiling->handle))
		return -ENOENT;
	if (tiling->tiling_mode > I915_TILING_Y || (tiling->tiling_mode && tiling->stride % tile_width))
		return refuse(EINVAL, "the stride is not whole tiles");
	tiling->swizzle_mode = I915_BIT_6_SWIZZLE_NONE;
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
	busy->busy = engine_uses(object) ? 1U << (16 + I915_ENGINE_CLASS_RENDER) : 0;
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
	bool finished = engine_wait(object, wait->timeout_ns);
	if (wait->timeout_ns > 0)
		wait->timeout_ns -= (int64_t)min_u64(wait->timeout_ns, host_now_ns() - began_ns);
	return finished ? 0 : -ETIME;
}
