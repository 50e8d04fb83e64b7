/* Shared virtual memory. An allocation is a buffer that the application never sees. */
#pragma once

#include "core/context.h"

/* What any device of the context offers. */
cl_device_svm_capabilities context_svm_capabilities(const struct context *context);

/* An allocation keeps its context alive. alignment is a power of two. NULL if out of memory. */
void *svm_alloc(struct context *context, cl_svm_mem_flags flags, size_t size, size_t alignment);
/* False if no allocation of the context starts there. Its memory lasts while a command holds it. */
bool svm_free(struct context *context, void *address);

/* A reference to the allocation that holds the address, or NULL. */
struct mem *svm_hold(struct context *context, const void *address);
/* The bytes from the address to the end of the allocation that holds it, or 0 if none does. */
size_t svm_bytes_from(struct context *context, const void *address);
/* For each allocation, under the lock of the list. */
void svm_visit(struct context *context, void (*visit)(struct mem *allocation, void *closure), void *closure);
