/* Shared virtual memory, and unified shared memory, which is the same here. An allocation is a buffer that
 * the application never sees. */
#pragma once

#include "core/memory/mem.h"

/* What any device of the context offers. */
cl_device_svm_capabilities context_svm_capabilities(const struct context *context);

/* Refuses a context in which no device has unified shared memory. */
cl_int context_check_usm(const struct context *context);

/*
 * The context's list has the only reference. An allocation keeps its context alive. alignment is 0 or a power
 * of two. NULL if out of memory.
 */
struct mem *svm_create(struct context *context, struct allocation allocation, cl_mem_flags flags, size_t size,
                       size_t alignment);
/* Takes it off the list, and drops that reference. Its memory lasts while a command holds it. */
void svm_withdraw(struct mem *allocation);
/* The same, for the application. False unless an allocation starts there which is not a buffer's. */
bool svm_free(struct context *context, void *address);

/* A reference to the allocation that holds the address, or NULL. */
struct mem *svm_hold(struct context *context, const void *address);
/* The bytes from the address to the end of the allocation that holds it, or 0 if none does. */
size_t svm_bytes_from(struct context *context, const void *address);
/* For each allocation, under the lock of the list. */
void svm_visit(struct context *context, void (*visit)(struct mem *allocation, void *closure), void *closure);
