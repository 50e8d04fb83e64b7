/* Buffers and images. All live in host memory, so maps are zero-copy and devices share one copy. */
#pragma once

#include "core/context.h"
#include "core/memory/storage.h"
#include "util/lock.h"

enum {
	MEM_ALIGNMENT = 128,
	MEM_KERNEL_ACCESS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
	MEM_HOST_ACCESS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
	MEM_HOST_POINTER = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
};

/* Memory that the application names by its address. See svm.h. */
enum allocation_kind {
	ALLOCATION_NONE,
	ALLOCATION_SVM,
	ALLOCATION_OF_BUFFER, /* It belongs to a buffer with a device address. */
	ALLOCATION_HOST = CL_MEM_TYPE_HOST_INTEL,
	ALLOCATION_DEVICE = CL_MEM_TYPE_DEVICE_INTEL,
	ALLOCATION_SHARED = CL_MEM_TYPE_SHARED_INTEL,
};

struct allocation {
	enum allocation_kind kind;
	cl_mem_alloc_flags_intel hints;
	struct device *device; /* One of the context's, or NULL. */
};

/* An image embeds this as its first member. */
struct mem {
	struct object base;
	struct context *context;
	cl_mem_object_type type;
	cl_mem_flags flags;
	size_t size;
	char *data; /* Aligned to MEM_ALIGNMENT, unless it is the application's. */
	/*
	 * With CL_MEM_USE_HOST_PTR. It is `data` unless a device needs a copy, which maps bring up to
	 * date.
	 */
	char *host_ptr;
	struct mem *parent;              /* The buffer that a sub-buffer or an image is a view of. */
	size_t offset;                   /* In the parent. */
	bool has_properties;             /* It was given a property list. */
	bool names_address, has_address; /* The list has the one property that there is, and it is true. */
	struct mem *svm;                 /* The allocation that it lies in, if any. One is its own. */
	struct allocation allocation;    /* If it is one. */
	struct storage storage;
	void *attachments[MAX_ROOT_DEVICES]; /* The drivers' own; see mem_root(). */
	unsigned attached;                   /* A bit for each root device. */
	struct destructor_stack destructors;
	void *observed; /* The observer's own. */

	struct lock lock;
	struct mapping *mappings;
	size_t map_count, map_capacity;
};

static inline struct mem *mem_from_handle(cl_mem handle)
{
	return object_from_handle(handle, OBJECT_MEM);
}

static inline struct mem *buffer_from_handle(cl_mem handle)
{
	struct mem *mem = mem_from_handle(handle);
	return mem && mem->type == CL_MEM_OBJECT_BUFFER ? mem : NULL;
}

static inline bool mem_is_a_copy(const struct mem *mem)
{
	return mem->host_ptr && mem->host_ptr != mem->data;
}

static inline bool mem_is_svm_allocation(const struct mem *mem)
{
	return mem->svm == mem;
}

/* As opposed to the other kinds of allocation, and to none. */
static inline bool mem_lies_in_svm(const struct mem *mem)
{
	return mem->svm && mem->svm->allocation.kind == ALLOCATION_SVM;
}

/* The object that owns the memory, and has the attachments. */
static inline struct mem *mem_root(struct mem *mem)
{
	while (mem->parent)
		mem = mem->parent;
	return mem->svm ? mem->svm : mem;
}

struct mem_request {
	size_t object_bytes; /* Of the struct that embeds struct mem. */
	cl_mem_object_type type;
	cl_mem_flags flags;
	size_t size;
	void *host_ptr;     /* Used only with CL_MEM_USE_HOST_PTR. The caller does any copying. */
	bool needs_copy;    /* The object is not to lie at host_ptr. */
	struct mem *parent; /* If set, the new object is a view of it from `offset`. */
	size_t offset;
	size_t alignment; /* For memory of its own: 0, or a power of two. */
	struct allocation allocation;
	bool has_address; /* Kernels may be given the buffer's address. */
};

/* The request is valid. */
cl_int mem_create(struct context *context, const struct mem_request *request, struct mem **result);
