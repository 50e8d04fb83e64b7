/* Shared virtual memory. A device that has it at all sees the whole address space, so it is plain memory. */
#pragma once

#include "core/context.h"

/* What any device of the context offers. */
cl_device_svm_capabilities context_svm_capabilities(const struct context *context);

/* An allocation keeps its context alive. alignment is a power of two. NULL if out of memory. */
void *svm_alloc(struct context *context, size_t size, size_t alignment);
/* False if no allocation of the context starts there. */
bool svm_free(struct context *context, void *address);

/* The size of the allocation that starts at the address, or 0 if none does. */
size_t svm_size_at(struct context *context, const void *address);
/* The bytes from the address to the end of the allocation that holds it, or 0 if none does. */
size_t svm_bytes_from(struct context *context, const void *address);
