/* Which bytes of each memory object have been written, and which SVM allocations are gone. */
#include "abi/check.h"
#include "check/check.h"
#include "check/host/host.h"
#include "check/report.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { MOST_FREED_BYTES = 256 << 20 };

static struct {
	struct lock lock;
	struct freed_allocation ring[MOST_FREED_ALLOCATIONS];
	unsigned first, count;
	size_t bytes;
} freed;

static uint8_t *give_shadow(struct mem *root, uint8_t fill)
{
	struct checked_memory *memory = root->observed;
	lock_acquire(&memory->lock);
	if (!memory->shadow_bytes)
		memory->shadow_bytes = storage_alloc(&memory->shadow_storage, root->size, MEM_ALIGNMENT);
	if (memory->shadow_bytes && !memory->shadow)
		memory->shadow = memset(memory->shadow_bytes, fill, root->size);
	lock_release(&memory->lock);
	if (!memory->shadow_bytes)
		report_unchecked(
			"", "there is no memory to follow which bytes of a memory object have been written");
	return memory->shadow_bytes;
}

bool memory_made(struct mem *mem)
{
	if (mem_root(mem) != mem)
		return true;
	if (!(mem->observed = calloc(1, sizeof(struct checked_memory))))
		return false;
	bool host_may_write =
		mem->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR | CL_MEM_SVM_FINE_GRAIN_BUFFER);
	if (!host_may_write && check_wants(FINDING_UNINITIALISED))
		give_shadow(mem, SHADOW_UNWRITTEN);
	return true;
}

static void hold_back(struct mem *allocation)
{
	lock_acquire(&freed.lock);
	while (freed.count == MOST_FREED_ALLOCATIONS ||
	       (freed.count && freed.bytes + allocation->size > MOST_FREED_BYTES)) {
		struct freed_allocation *oldest = &freed.ring[freed.first];
		storage_free(&oldest->storage);
		freed.bytes -= oldest->size;
		freed.first = (freed.first + 1) % MOST_FREED_ALLOCATIONS;
		freed.count--;
	}
	freed.ring[(freed.first + freed.count++) % MOST_FREED_ALLOCATIONS] =
		(struct freed_allocation){ (uintptr_t)allocation->data, allocation->size,
		                           allocation->storage };
	freed.bytes += allocation->size;
	allocation->storage = (struct storage){ 0 };
	lock_release(&freed.lock);
}

unsigned list_freed_allocations(struct freed_allocation *list)
{
	lock_acquire(&freed.lock);
	unsigned count = freed.count;
	for (unsigned i = 0; i < count; i++)
		list[i] = freed.ring[(freed.first + i) % MOST_FREED_ALLOCATIONS];
	lock_release(&freed.lock);
	return count;
}

void memory_ended(struct mem *mem)
{
	struct checked_memory *memory = mem->observed;
	if (!memory)
		return;
	if (mem_is_svm_allocation(mem))
		hold_back(mem);
	storage_free(&memory->shadow_storage);
	if (memory->cells)
		munmap(memory->cells, memory->cell_bytes);
	footprints_free(memory->history);
	footprints_free(memory->mapped);
	free(memory);
}

void memory_after_fork(void)
{
	freed.lock = (struct lock){ 0 };
	freed.count = freed.bytes = 0;
}

/* The same bytes of the shadow. Its address is NULL if there is none. */
static struct surface shadow_of(const struct surface *surface)
{
	uint8_t *shadow = surface->mem ? memory_of(surface->mem)->shadow : NULL;
	return (struct surface){ NULL,
		                 shadow ? (char *)shadow + (surface->address - mem_root(surface->mem)->data)
		                        : NULL,
		                 surface->row_pitch, surface->slice_pitch };
}

void mark_written(const struct surface *surface, struct extent extent)
{
	struct fill fill = { .to = shadow_of(surface), .extent = extent, .pattern_bytes = 1 };
	if (!fill.to.address)
		return;
	if (extent_bytes(extent) == mem_root(surface->mem)->size)
		memory_of(surface->mem)->shadow = NULL;
	else
		fill_run(&fill, 0, extent_bytes(extent), false);
}

void mark_all_written(struct mem *mem)
{
	mark_written(&(struct surface){ mem, mem->data, mem->size, mem->size },
	             (struct extent){ mem->size, 1, 1 });
}

static bool has_unwritten(const struct surface *shadow, struct extent extent)
{
	for (size_t z = 0; shadow->address && z < extent.depth; z++)
		for (size_t y = 0; y < extent.height; y++)
			if (memchr(shadow->address + z * shadow->slice_pitch + y * shadow->row_pitch,
			           SHADOW_UNWRITTEN, extent.width))
				return true;
	return false;
}

void copy_shadow(const struct copy *copy)
{
	if (!copy->to.mem)
		return;
	struct surface from = shadow_of(&copy->from);
	/* The host may write such memory at any time, and we would not hear of it. */
	bool is_shared = mem_root(copy->to.mem)->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_SVM_FINE_GRAIN_BUFFER);
	if (is_shared || !has_unwritten(&from, copy->extent))
		mark_written(&copy->to, copy->extent);
	else if (give_shadow(mem_root(copy->to.mem), 0))
		copy_run(&(struct copy){ { NULL,
		                           (char *)memory_of(copy->to.mem)->shadow_bytes +
		                                   (copy->to.address - mem_root(copy->to.mem)->data),
		                           copy->to.row_pitch, copy->to.slice_pitch },
		                         from,
		                         copy->extent },
		         0, extent_bytes(copy->extent), false);
}
