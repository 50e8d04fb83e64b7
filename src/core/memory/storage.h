/* Host memory for buffers, SVM and scratch. */
#pragma once

#include <stddef.h>

/* Memory from storage_alloc(). Zeroed, it is none. */
struct storage {
	void *block;
	size_t mapped_bytes; /* 0 if the block is from malloc. */
};

/*
 * NULL on failure. alignment is a power of two. The size is rounded up to it. The contents
 * are undefined.
 */
void *storage_alloc(struct storage *storage, size_t size, size_t alignment);
/* The same, but it reads as zeros. */
void *storage_alloc_zeroed(struct storage *storage, size_t size, size_t alignment);
/* Undefined contents, in pages of their own whatever the size. */
void *storage_map(struct storage *storage, size_t size);
void storage_free(struct storage *storage);
