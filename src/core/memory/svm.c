#include "core/memory/svm.h"

#include "core/memory/mem.h"
#include "core/observer.h"

#include <search.h>

/* Allocations never overlap, so a range of one byte is equal to the allocation that holds it. */
static int by_address(const void *left, const void *right)
{
	const struct mem *a = left, *b = right;
	uintptr_t a_start = (uintptr_t)a->data, b_start = (uintptr_t)b->data;
	return (a_start >= b_start + b->size) - (b_start >= a_start + a->size);
}

/* Under the lock. */
static struct mem *find(struct context *context, const void *address)
{
	const struct mem byte = { .data = (char *)address, .size = 1 };
	struct mem **node = tfind(&byte, &context->svm_tree, by_address);
	return node ? *node : NULL;
}

cl_device_svm_capabilities context_svm_capabilities(const struct context *context)
{
	cl_device_svm_capabilities capabilities = 0;
	for (cl_uint i = 0; i < context->device_count; i++)
		capabilities |= context->devices[i]->info.svm_capabilities;
	return capabilities;
}

void *svm_alloc(struct context *context, cl_svm_mem_flags flags, size_t size, size_t alignment)
{
	const struct mem_request request = { .object_bytes = sizeof(struct mem),
		                             .type = CL_MEM_OBJECT_BUFFER,
		                             .flags = flags,
		                             .size = size,
		                             .alignment = alignment,
		                             .is_svm_allocation = true };
	struct mem *allocation;
	if (mem_create(context, &request, &allocation))
		return NULL;
	void *address = allocation->data;
	lock_acquire(&context->svm_lock);
	bool listed = tsearch(allocation, &context->svm_tree, by_address);
	lock_release(&context->svm_lock);
	if (!listed)
		object_unref(&allocation->base);
	return listed ? address : NULL;
}

bool svm_free(struct context *context, void *address)
{
	lock_acquire(&context->svm_lock);
	struct mem *allocation = find(context, address);
	bool found = allocation && allocation->data == address;
	if (found)
		tdelete(allocation, &context->svm_tree, by_address);
	lock_release(&context->svm_lock);
	if (found && is_observed())
		observer->svm_freed(allocation);
	if (found)
		object_unref(&allocation->base);
	return found;
}

struct mem *svm_hold(struct context *context, const void *address)
{
	lock_acquire(&context->svm_lock);
	struct mem *allocation = find(context, address);
	if (allocation)
		object_ref(&allocation->base);
	lock_release(&context->svm_lock);
	return allocation;
}

size_t svm_bytes_from(struct context *context, const void *address)
{
	lock_acquire(&context->svm_lock);
	const struct mem *allocation = find(context, address);
	size_t bytes = allocation ? allocation->data + allocation->size - (const char *)address : 0;
	lock_release(&context->svm_lock);
	return bytes;
}

struct visitor {
	void (*visit)(struct mem *allocation, void *context);
	void *context;
};

static void visit_node(const void *node, VISIT when, void *closure)
{
	const struct visitor *visitor = closure;
	if (when == postorder || when == leaf)
		visitor->visit(*(struct mem *const *)node, visitor->context);
}

void svm_visit(struct context *context, void (*visit)(struct mem *allocation, void *closure), void *closure)
{
	lock_acquire(&context->svm_lock);
	twalk_r(context->svm_tree, visit_node, &(struct visitor){ visit, closure });
	lock_release(&context->svm_lock);
}
