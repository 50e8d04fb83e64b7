#include "core/svm.h"

#include "core/mem.h"

#include <search.h>
#include <stdlib.h>

enum { STORAGE_MAX_ALIGNMENT = 4096 };

struct allocation {
	uintptr_t start, end;
	struct storage storage;
};

/* Allocations never overlap, so a range of one byte is equal to the allocation that holds it. */
static int by_address(const void *left, const void *right)
{
	const struct allocation *a = left, *b = right;
	return (a->start >= b->end) - (b->start >= a->end);
}

static struct allocation *find(struct context *context, const void *address)
{
	const struct allocation byte = { .start = (uintptr_t)address, .end = (uintptr_t)address + 1 };
	struct allocation **node = tfind(&byte, &context->svm_tree, by_address);
	return node ? *node : NULL;
}

cl_device_svm_capabilities context_svm_capabilities(const struct context *context)
{
	cl_device_svm_capabilities capabilities = 0;
	for (cl_uint i = 0; i < context->device_count; i++)
		capabilities |= context->devices[i]->info.svm_capabilities;
	return capabilities;
}

static void free_allocation(struct allocation *allocation)
{
	storage_free(&allocation->storage);
	free(allocation);
}

void *svm_alloc(struct context *context, size_t size, size_t alignment)
{
	struct allocation *allocation = calloc(1, sizeof *allocation);
	if (!allocation)
		return NULL;
	alignment = max_u64(alignment, MEM_ALIGNMENT);
	size_t slack = alignment > STORAGE_MAX_ALIGNMENT ? alignment : 0;
	void *block = storage_alloc_zeroed(&allocation->storage, size + slack,
	                                   min_u64(alignment, STORAGE_MAX_ALIGNMENT));
	allocation->start = align_up((uintptr_t)block, alignment);
	allocation->end = allocation->start + size;
	lock_acquire(&context->svm_lock);
	bool listed = block && tsearch(allocation, &context->svm_tree, by_address);
	lock_release(&context->svm_lock);
	if (!listed) {
		free_allocation(allocation);
		return NULL;
	}
	object_ref(&context->base);
	return (void *)allocation->start;
}

bool svm_free(struct context *context, void *address)
{
	lock_acquire(&context->svm_lock);
	struct allocation *allocation = find(context, address);
	bool found = allocation && allocation->start == (uintptr_t)address;
	if (found)
		tdelete(allocation, &context->svm_tree, by_address);
	lock_release(&context->svm_lock);
	if (found) {
		free_allocation(allocation);
		object_unref(&context->base);
	}
	return found;
}

/* A copy of the allocation that holds the address, or an empty one there. */
static struct allocation look_up(struct context *context, const void *address)
{
	struct allocation copy = { .start = (uintptr_t)address, .end = (uintptr_t)address };
	lock_acquire(&context->svm_lock);
	const struct allocation *allocation = find(context, address);
	if (allocation)
		copy = *allocation;
	lock_release(&context->svm_lock);
	return copy;
}

size_t svm_size_at(struct context *context, const void *address)
{
	struct allocation allocation = look_up(context, address);
	return allocation.start == (uintptr_t)address ? allocation.end - allocation.start : 0;
}

size_t svm_bytes_from(struct context *context, const void *address)
{
	return look_up(context, address).end - (uintptr_t)address;
}
