#pragma once

#include "core/callback.h"
#include "core/device.h"
#include "util/list.h"
#include "util/lock.h"

struct context {
	struct object base;
	cl_context_properties properties[5];
	size_t property_count; /* With the terminator; 0 if the application gave none. */
	void(CL_CALLBACK *notify)(const char *text, const void *data, size_t size, void *user_data);
	void *notify_data;
	struct destructor_stack destructors;
	cl_ulong max_mem_alloc_size; /* The largest of its devices'. */
	struct lock svm_lock;
	void *svm_tree;                  /* Its SVM allocations, for tsearch(). */
	atomic_bool has_indirect_access; /* A kernel may use allocations that its launch does not hold. */
	struct lock queues_lock;
	struct list queues; /* Oldest first, without references. */
	cl_uint device_count;
	struct device *devices[]; /* No two are the same. */
};

static inline struct context *context_from_handle(cl_context handle)
{
	return object_from_handle(handle, OBJECT_CONTEXT);
}

/* The devices are valid, and may repeat. NULL if out of memory. */
struct context *context_create(const cl_device_id *devices, cl_uint count);

/* The device's place in context->devices, or -1. */
int context_device_index(const struct context *context, const struct device *device);

/* Tells the application, if it asked, of an error that no call can return. */
void context_notify(struct context *context, const char *text);
