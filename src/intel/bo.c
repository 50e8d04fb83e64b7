/* Buffer objects, and submitting a batch with those that it reaches. */
#include "intel/connection.h"
#include "util/macros.h"

#include <errno.h>
#include <i915_drm.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void drop_handle(struct bo *bo)
{
	if (bo->handle)
		libdrm.drm_intel_bo_unreference(bo->handle);
	connection_unref(bo->connection);
}

static bool give_handle(struct bo *bo, struct connection *connection)
{
	drm_intel_bo *handle =
		bo->memory ? libdrm.drm_intel_bo_alloc_userptr(connection->manager, "host", bo->memory,
	                                                       I915_TILING_NONE, 0, bo->size, 0)
			   : libdrm.drm_intel_bo_alloc(connection->manager, "device", bo->size, 0);

	if (!handle)
		return false;
	drop_handle(bo);
	atomic_fetch_add(&connection->refs, 1);
	bo->handle = handle;
	bo->connection = connection;
	return true;
}

/* Completes an object whose size and memory, if it is the host's, are set. It may have its address. */
static bool create(struct i915 *i915, enum zone zone, struct bo *bo)
{
	struct connection *connection = connection_hold(i915);
	bool created = connection && give_handle(bo, connection);

	connection_unref(connection);
	/* libdrm rounds a private object up by as much as a quarter, and all of it takes addresses. */
	if (created)
		bo->size = bo->handle->size;
	if (created && !bo->address)
		created = bo->owns_address =
			(bo->address = address_space_take(&i915->addresses, zone, bo->size));
	if (!created)
		bo_destroy(i915, bo);
	return created;
}

/* Through userptr, since libdrm_intel maps objects by an ioctl that newer parts refuse. */
static bool create_shared(struct i915 *i915, enum zone zone, uint64_t size, struct bo *bo)
{
	size = align_up(max_u64(size, 1), GPU_PAGE_BYTES);
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		return false;
	*bo = (struct bo){ .size = size, .memory = memory, .owns_memory = true };
	return create(i915, zone, bo);
}

bool bo_create_shared(struct i915 *i915, uint64_t size, struct bo *bo)
{
	return create_shared(i915, ZONE_DATA, size, bo);
}

bool bo_create_for_code(struct i915 *i915, uint64_t size, struct bo *bo)
{
	return create_shared(i915, ZONE_CODE, size, bo);
}

bool bo_create_private(struct i915 *i915, enum zone zone, uint64_t size, struct bo *bo)
{
	*bo = (struct bo){ .size = align_up(size, GPU_PAGE_BYTES) };
	return create(i915, zone, bo);
}

static struct bo pages_of(char *start, uint64_t size)
{
	uint64_t lead = (uintptr_t)start % GPU_PAGE_BYTES;

	return (struct bo){ .size = align_up(lead + size, GPU_PAGE_BYTES), .memory = start - lead };
}

bool bo_wrap(struct i915 *i915, char *start, uint64_t size, struct bo *bo)
{
	*bo = pages_of(start, size);
	return create(i915, ZONE_DATA, bo);
}

bool bo_wrap_at_host_address(struct i915 *i915, char *start, uint64_t size, struct bo *bo)
{
	*bo = pages_of(start, size);
	bo->address = (uintptr_t)bo->memory;
	return address_space_leaves_free(&i915->addresses, bo->address, bo->size) &&
	       create(i915, ZONE_DATA, bo);
}

/* The kernel pins a userptr object's pages to answer this. */
bool bo_can_be_pinned(const struct bo *bo)
{
	struct drm_i915_gem_set_domain domain = { .handle = bo->handle->handle,
		                                  .read_domains = I915_GEM_DOMAIN_CPU };

	return i915_ioctl(bo->connection->fd, DRM_IOCTL_I915_GEM_SET_DOMAIN, &domain) != -EFAULT;
}

void bo_destroy(struct i915 *i915, struct bo *bo)
{
	drop_handle(bo);
	if (bo->owns_address)
		address_space_give_back(&i915->addresses, bo->address, bo->size);
	if (bo->owns_memory)
		munmap(bo->memory, bo->size);
	*bo = (struct bo){ 0 };
}

bool bo_list_add(struct bo_list *list, struct bo *bo)
{
	if (list->count == list->capacity) {
		size_t capacity = 2 * list->capacity + 64;
		struct bo **items = reallocarray(list->items, capacity, sizeof *items);

		if (!items)
			return false;
		list->items = items;
		list->capacity = capacity;
	}
	list->items[list->count++] = bo;
	return true;
}

static int by_address(const void *left, const void *right)
{
	const struct bo *a = *(struct bo *const *)left, *b = *(struct bo *const *)right;

	return (a->address > b->address) - (a->address < b->address);
}

static void remove_repeats(struct bo_list *list)
{
	size_t kept = 0;

	qsort(list->items, list->count, sizeof *list->items, by_address);
	for (size_t i = 0; i < list->count; i++)
		if (!kept || list->items[i] != list->items[kept - 1])
			list->items[kept++] = list->items[i];
	list->count = kept;
}

/* The batch comes last. */
static int list_objects(struct i915 *i915, struct connection *connection, struct bo *batch,
                        const struct bo_list *list, struct drm_i915_gem_exec_object2 *objects)
{
	lock_acquire(&i915->lock);
	int error = connection == i915->connection ? 0 : EIO;
	for (size_t i = 0; !error && i <= list->count; i++) {
		struct bo *bo = i < list->count ? list->items[i] : batch;

		if (bo->connection != connection && !give_handle(bo, connection))
			error = ENOMEM;
		objects[i] = (struct drm_i915_gem_exec_object2){
			.handle = bo->handle->handle,
			.offset = bo->address,
			.flags = EXEC_OBJECT_PINNED | EXEC_OBJECT_SUPPORTS_48B_ADDRESS,
		};
	}
	lock_release(&i915->lock);
	return error;
}

/* No lock is held in the kernel, which takes long over the pages of an object that it sees first. */
static int submit(struct i915 *i915, struct bo *batch, size_t bytes, const struct bo_list *list,
                  struct drm_i915_gem_exec_object2 *objects)
{
	struct connection *connection = connection_hold(i915);

	if (!connection)
		return ENODEV;
	struct drm_i915_gem_execbuffer2 call = {
		.buffers_ptr = (uintptr_t)objects,
		.buffer_count = list->count + 1,
		.batch_len = bytes,
		.flags = I915_EXEC_RENDER | I915_EXEC_NO_RELOC,
		.rsvd1 = connection->context_id,
	};
	int error = list_objects(i915, connection, batch, list, objects);
	if (!error)
		error = -i915_ioctl(connection->fd, DRM_IOCTL_I915_GEM_EXECBUFFER2, &call);
	if (error == EIO)
		connection_abandon(i915, connection);
	connection_unref(connection);
	return error;
}

int i915_execute(struct i915 *i915, struct bo *batch, size_t bytes, struct bo_list *list)
{
	remove_repeats(list);
	struct drm_i915_gem_exec_object2 *objects = malloc((list->count + 1) * sizeof *objects);
	if (!objects)
		return ENOMEM;
	int error = submit(i915, batch, bytes, list, objects);
	/* Every batch sets all the state that it needs, so a new context will do. */
	if (error == EIO)
		error = submit(i915, batch, bytes, list, objects);
	free(objects);
	return error;
}

bool bo_wait(struct bo *batch, uint64_t timeout_ns)
{
	int error = -libdrm.drm_intel_gem_bo_wait(batch->handle, (int64_t)timeout_ns);

	if (!error || error == ETIME)
		return !error;
	/* The wait itself failed, which says nothing of the GPU. */
	usleep(timeout_ns / 1000);
	return !libdrm.drm_intel_bo_busy(batch->handle);
}
