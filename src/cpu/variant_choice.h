/* Which class a launch falls into. The classes are few, so that a new size seldom needs a new compile. */
#pragma once

#include "abi/variant.h"
#include "core/queue/ndrange.h"
#include "counters/directory.h"

/* What else the runtime knows about a launch. */
struct launch_facts {
	const void *args;        /* The argument block, with its images in place. */
	uint64_t largest_buffer; /* In bytes; UINT64_MAX if a pointer's extent is unknown. */
	uint64_t total_bytes;    /* Of all buffer arguments. */
	uint64_t cache_bytes;    /* Of the last-level cache. */
	uint64_t local_bytes;    /* Of all local arguments. */
	uint32_t workers;
	uint32_t forced_width; /* A power of two up to 64, or 0 to let the compiler choose. */
	bool may_overlap;      /* The memory of two arguments; or one is shared with the host. */
	enum counting counting;
	uint32_t checks; /* The enum variant_flag that the checker asks for. */
	bool reference;
	bool may_merge, may_swap; /* Groups, and dimensions. */
	bool may_specialise;      /* On the size of the groups. */
};

/* Picks local_size for a launch that has none, from global_size and work_dim. */
void launch_choose_local_size(struct ndrange *range, const struct kernel_info *kernel, unsigned workers);

/* The fastest variant for the launch, which it may transpose. */
void variant_choose(struct kernel_variant *variant, const struct kernel_info *kernel, struct ndrange *range,
                    const struct launch_facts *facts);

/* Lets the variant run groups of other sizes too. False if it already does. */
bool variant_forget_size(struct kernel_variant *variant);

/* Turns that choice into the one variant that runs every size of launch and buffer, and transposes back. */
void variant_generalise(struct kernel_variant *variant, const struct kernel_info *kernel,
                        struct ndrange *range, const struct launch_facts *facts);
