/* What every handle starts with. An object embeds it as its first member, `base`. */
#pragma once

#include "util/debug.h"
#include "util/host_tsan.h"
#include "util/opencl.h"
#include "util/unref_batch.h"

#include <stdatomic.h>

enum object_type {
	OBJECT_DEAD,
	OBJECT_PLATFORM,
	OBJECT_DEVICE,
	OBJECT_CONTEXT,
	OBJECT_QUEUE,
	OBJECT_EVENT,
	OBJECT_MEM,
	OBJECT_SAMPLER,
	OBJECT_PROGRAM,
	OBJECT_KERNEL,
	OBJECT_COMMAND_BUFFER,
	OBJECT_MUTABLE_COMMAND,
	OBJECT_TYPES,
};

struct object {
	const cl_icd_dispatch *dispatch; /* The ICD loader calls through this. */
	unsigned tag;                    /* object_epoch plus the type. */
	atomic_uint api_refs;            /* The application's references; queries report this. */
	atomic_uint refs;                /* api_refs plus the runtime's own. */
	bool in_slab;
	/* Releases what the object holds, but not the object's own memory. May be NULL. */
	void (*destroy)(struct object *);
};
_Static_assert(offsetof(struct object, dispatch) == 0, "cl_khr_icd fixes this offset");

extern cl_icd_dispatch icd_dispatch;

/* Changes in a forked child, which makes the objects that it inherits invalid. */
extern unsigned object_epoch;

/* A zeroed object of `bytes` with one reference, the application's; or NULL. object_unref() undoes it. */
void *object_create(size_t bytes, enum object_type type, void (*destroy)(struct object *));
/* For objects that last as long as the process. */
void object_init(struct object *object, enum object_type type);
void object_destroy(struct object *object);
void objects_after_fork(void);

/* NULL unless the handle is a live object of the type. */
static inline void *object_from_handle(void *handle, enum object_type type)
{
	struct object *object = handle;
	return object && object->dispatch == &icd_dispatch && object->tag == object_epoch + type ? object
	                                                                                         : NULL;
}

/* The runtime's own references. */
static inline void object_ref(struct object *object)
{
	atomic_fetch_add_explicit(&object->refs, 1, memory_order_relaxed);
}

static inline void object_unref(struct object *object)
{
	if (refs_drop(&object->refs))
		object_destroy(object);
}

void object_unref_later(struct object *object, struct unref_batch *batch);

/* As in "command queue". */
const char *object_noun(enum object_type type);
/* Explains, and returns the CL_INVALID_* code for a bad handle of the type. */
cl_int invalid_handle(enum object_type type) __attribute__((cold));

/* The whole of clRetain* and clRelease*. */
cl_int object_retain(void *handle, enum object_type type);
cl_int object_release(void *handle, enum object_type type);

/* Ends an entry point that has an errcode_ret: stores the code, and gives the result only on success. */
static inline void *api_result(void *result, cl_int error, cl_int *errcode_ret)
{
	if (errcode_ret)
		*errcode_ret = error;
	return error ? NULL : result;
}
