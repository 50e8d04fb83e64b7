#include "core/object.h"

#include "core/observer.h"
#include "util/slab.h"

#include <stdlib.h>
#include <string.h>

/* Arbitrary, so that stray memory seldom passes for an object. */
unsigned object_epoch = 0xc1c10000;

/*
 * The memory of the objects destroyed last. The loader reads a handle before we can check it, so this is
 * what turns a second release, or a use just after the last one, into an error code.
 */
static _Atomic(struct object *) quarantine[256];
static atomic_uint quarantined;

static struct slab small_objects;

const struct observer *observer;

void object_init(struct object *object, enum object_type type)
{
	*object = (struct object){
		.dispatch = &icd_dispatch, .tag = object_epoch + type, .api_refs = 1, .refs = 1
	};
}

void *object_create(size_t bytes, enum object_type type, void (*destroy)(struct object *))
{
	bool in_slab = bytes <= SLAB_BLOCK_BYTES;
	struct object *object = in_slab ? slab_alloc(&small_objects) : malloc(bytes);
	if (!object)
		return NULL;
	memset(object + 1, 0, bytes - sizeof *object);
	object_init(object, type);
	object->in_slab = in_slab;
	object->destroy = destroy;
	if (is_observed())
		observer->object_made(object, type);
	return object;
}

void object_destroy(struct object *object)
{
	if (is_observed())
		observer->object_ended(object, object->tag - object_epoch);
	object->tag = OBJECT_DEAD;
	if (object->destroy)
		object->destroy(object);
	unsigned place =
		atomic_fetch_add_explicit(&quarantined, 1, memory_order_relaxed) % ARRAY_SIZE(quarantine);
	host_tsan_release(&quarantine[place]);
	struct object *oldest = atomic_exchange(&quarantine[place], object);
	host_tsan_acquire(&quarantine[place]);
	if (oldest && oldest->in_slab)
		slab_free(&small_objects, oldest);
	else
		free(oldest);
}

static void unref_untyped(void *object)
{
	object_unref(object);
}

void object_unref_later(struct object *object, struct unref_batch *batch)
{
	unref_batch_add(batch, object, &object->refs, unref_untyped);
}

void objects_after_fork(void)
{
	object_epoch += OBJECT_TYPES;
	/* Another thread may have been halfway through either. */
	small_objects = (struct slab){ 0 };
	memset((void *)quarantine, 0, sizeof quarantine);
}

#define REFUSAL(code, noun) { code, #code, noun }
static const struct {
	cl_int code;
	const char *code_name, *noun;
} refusals[OBJECT_TYPES] = {
	[OBJECT_PLATFORM] = REFUSAL(CL_INVALID_PLATFORM, "platform"),
	[OBJECT_DEVICE] = REFUSAL(CL_INVALID_DEVICE, "device"),
	[OBJECT_CONTEXT] = REFUSAL(CL_INVALID_CONTEXT, "context"),
	[OBJECT_QUEUE] = REFUSAL(CL_INVALID_COMMAND_QUEUE, "command queue"),
	[OBJECT_EVENT] = REFUSAL(CL_INVALID_EVENT, "event"),
	[OBJECT_MEM] = REFUSAL(CL_INVALID_MEM_OBJECT, "memory object"),
	[OBJECT_SAMPLER] = REFUSAL(CL_INVALID_SAMPLER, "sampler"),
	[OBJECT_PROGRAM] = REFUSAL(CL_INVALID_PROGRAM, "program"),
	[OBJECT_KERNEL] = REFUSAL(CL_INVALID_KERNEL, "kernel"),
	[OBJECT_COMMAND_BUFFER] = REFUSAL(CL_INVALID_COMMAND_BUFFER_KHR, "command buffer"),
	[OBJECT_MUTABLE_COMMAND] = REFUSAL(CL_INVALID_MUTABLE_COMMAND_KHR, "mutable command"),
};
#undef REFUSAL

const char *object_noun(enum object_type type)
{
	return refusals[type].noun;
}

cl_int invalid_handle(enum object_type type)
{
	debug_explain(refusals[type].code_name,
	              "the %s is null, released, of another kind, or from before a fork",
	              refusals[type].noun);
	return refusals[type].code;
}

cl_int object_retain(void *handle, enum object_type type)
{
	struct object *object = object_from_handle(handle, type);
	if (!object)
		return invalid_handle(type);
	object_ref(object);
	atomic_fetch_add_explicit(&object->api_refs, 1, memory_order_relaxed);
	return CL_SUCCESS;
}

cl_int object_release(void *handle, enum object_type type)
{
	struct object *object = object_from_handle(handle, type);
	if (!object)
		return invalid_handle(type);
	/* One release too many must not take a reference that is the runtime's. */
	unsigned count = atomic_load_explicit(&object->api_refs, memory_order_relaxed);
	do {
		if (!count)
			return invalid_handle(type);
	} while (!atomic_compare_exchange_weak(&object->api_refs, &count, count - 1));
	object_unref(object);
	return CL_SUCCESS;
}
