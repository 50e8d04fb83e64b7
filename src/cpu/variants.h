/* The machine code of a kernel's variants: loaded, or on its way. */
#pragma once

#include "core/program/program.h"
#include "core/queue/event.h"
#include "cpu/machine_code.h"

#include <string.h>

struct variant_slot {
	struct variant_slot *next;
	_Atomic(struct machine_code *) loaded;
	struct kernel_variant variant;
	char text[VARIANT_TEXT_BYTES];
	struct event *code_ready; /* Under the lock: set while a thread compiles it in the background. */
	bool was_awaited;         /* Under the lock: a launch has waited for its compiler or the cache. */

	/* Once a variant is postponed, the general one stands in for it until it is loaded. */
	atomic_bool is_postponed;
	_Atomic uint64_t usage;
	_Atomic(struct compilation *) ready; /* Compiled, for the next launch to load. */
};

/* Starts zeroed. The list only grows, at its head, so a launch reads it without the lock. */
struct kernel_variants {
	_Atomic(struct variant_slot *) newest;
	struct lock lock; /* Held while one is added, so that no other thread repeats it. */
};

static inline struct variant_slot *variants_find(struct kernel_variants *variants,
                                                 const struct kernel_variant *variant)
{
	struct variant_slot *slot = atomic_load_explicit(&variants->newest, memory_order_acquire);
	host_tsan_acquire(&variants->newest);
	while (slot && memcmp(&slot->variant, variant, sizeof *variant) != 0)
		slot = slot->next;
	return slot;
}

/* NULL unless it is loaded. */
static inline const struct kernel_code *slot_code(const struct variant_slot *slot)
{
	const struct machine_code *loaded = atomic_load_explicit(&slot->loaded, memory_order_acquire);
	host_tsan_acquire(&slot->loaded);
	return loaded ? loaded->code : NULL;
}

struct variant_request {
	struct build *build; /* Its log gets what the compiler says. */
	struct span module;
	const struct kernel_info *kernel;
	const struct kernel_variant *variant;
	/* How many compilers may run at once. With more than one, this one need not be waited for. */
	unsigned most_compilers;
	bool may_postpone;
};

cl_int variant_load_now(const struct variant_request *request, struct machine_code **loaded);

/*
 * On success the slot is loaded or postponed, or *code_ready is a reference to an event that completes once
 * the compiler has ended. If the slot is not loaded by then, the compiler failed.
 */
cl_int variants_add(struct kernel_variants *variants, const struct variant_request *request,
                    struct variant_slot **slot, struct event **code_ready);

/*
 * For each launch of a postponed variant. Compiles it once it is much used, and then loads it. Returns
 * whether that has begun.
 */
bool variant_note_use(struct variant_slot *slot, const struct variant_request *request, uint64_t items);

void variants_after_fork(void);

void variants_finish(struct kernel_variants *variants);
