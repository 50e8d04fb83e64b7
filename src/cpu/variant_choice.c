#include "cpu/variant_choice.h"

#include "abi/image.h"
#include "util/macros.h"

#include <string.h>

enum {
	NARROWEST_CHUNK = 4,
	TILE_SIDE = 16, /* A cache line of floats. */
	/* A smaller launch with small groups is meant for the cores, not the lanes. */
	FEWEST_MERGED_ITEMS = 256,
	LARGE_BUFFER_BYTES = 4 << 20,
	/* For groups that run in lanes, each of which has its own local arguments. */
	FEWEST_GROUPS = 6,
	FEW_GROUPS = 8,
	LARGEST_LOCAL_BYTES = 32 << 10,
};

static uint64_t lowest_bit(uint64_t value)
{
	return value & -value;
}

static uint32_t largest_divisor(uint64_t size, uint32_t limit)
{
	if (size <= limit)
		return size;
	/* Whole chunks matter more than the last bit of size. */
	uint32_t step = min_u64(lowest_bit(size | VARIANT_MOST_LANES), lowest_bit(limit));
	uint32_t divisor = limit;
	while (divisor > 1 && size % divisor)
		divisor -= step;
	return divisor;
}

static void swap(uint64_t sizes[3], unsigned d)
{
	uint64_t first = sizes[0];
	sizes[0] = sizes[d];
	sizes[d] = first;
}

static void transpose(struct ndrange *range, unsigned d)
{
	swap(range->global_size, d);
	swap(range->global_offset, d);
	swap(range->group_count, d);
	uint32_t first = range->local_size[0];
	range->local_size[0] = range->local_size[d];
	range->local_size[d] = first;
}

/* The one that suits the kernel's memory, if there are enough items that way. */
static unsigned dimension_for_lanes(const struct kernel_info *kernel, const struct ndrange *range)
{
	enum { ENOUGH = 8 };
	unsigned d = kernel_dense_dimension(kernel);
	if (!d || range->global_size[d] < ENOUGH)
		return 0;
	bool merges = !(kernel->traits & (KERNEL_COOPERATES | KERNEL_SEES_GROUPS));
	return merges || range->local_size[d] >= min_u64(range->local_size[0], ENOUGH) ? d : 0;
}

static void choose_along_rows(struct ndrange *range, const struct kernel_info *kernel, unsigned workers)
{
	const uint64_t *global = range->global_size;
	uint64_t share = global[0] * global[1] * global[2] / (8 * (uint64_t)workers);
	uint32_t room = kernel->traits & KERNEL_COOPERATES ? 256 : 1024;
	while (room > VARIANT_MOST_LANES && room > share)
		room /= 2;
	/* A few rows in each group let a chunk share what they load. */
	uint32_t rows = global[0] >= VARIANT_MOST_LANES && room >= VARIANT_MOST_LANES * VARIANT_MOST_ROWS
	                        ? lowest_bit(global[1] | VARIANT_MOST_ROWS)
	                        : 1;
	if (kernel->traits & KERNEL_WALKS_BOTH_WAYS && global[1] >= TILE_SIDE &&
	    room >= TILE_SIDE * TILE_SIDE)
		rows = room / TILE_SIDE;
	for (int d = 0; d < 3; d++) {
		range->local_size[d] = largest_divisor(max_u64(global[d], 1), d ? room : room / rows);
		room /= max_u64(range->local_size[d], 1);
	}
}

void launch_choose_local_size(struct ndrange *range, const struct kernel_info *kernel, unsigned workers)
{
	unsigned d = dimension_for_lanes(kernel, range);
	transpose(range, d);
	choose_along_rows(range, kernel, workers);
	transpose(range, d);
}

static bool can_merge(const struct kernel_info *kernel, const struct ndrange *range)
{
	const uint64_t *global = range->global_size;
	bool groups_show = kernel->traits & KERNEL_SEES_GROUPS && range->local_size[0] > 1;
	return !(kernel->traits & KERNEL_COOPERATES) && !groups_show &&
	       (range->local_size[0] >= VARIANT_MOST_LANES / 4 ||
	        global[0] * global[1] * global[2] >= FEWEST_MERGED_ITEMS);
}

/* A chunk has whole sub-groups: part of a row, a few short rows, or else a part of the flattened group. */
static void choose_sub_groups(struct kernel_variant *variant, const struct kernel_info *kernel,
                              const struct ndrange *range, bool allows_any_chunk)
{
	const uint32_t *local = range->local_size;
	const uint64_t *global = range->global_size;
	uint32_t size = kernel_sub_group_size(kernel), rows = size / local[0];
	variant->max_width = size;
	variant->max_rows = 1;
	if ((local[0] | global[0]) % size == 0) {
		if (allows_any_chunk)
			variant->max_width = lowest_bit(local[0] | global[0] | VARIANT_MOST_LANES);
		return;
	}
	if (allows_any_chunk && rows * local[0] == size && rows <= VARIANT_MOST_ROWS &&
	    global[0] % local[0] == 0 && (local[1] | global[1]) % rows == 0) {
		variant->max_width = local[0];
		variant->max_rows = rows;
		return;
	}
	bool is_ragged = local[0] * local[1] * local[2] % size;
	for (int d = 0; d < 3; d++)
		is_ragged |= global[d] % local[d] != 0;
	variant->flags |= (is_ragged ? VARIANT_RAGGED : 0) | (local[1] * local[2] > 1 ? VARIANT_FLAT : 0);
}

static void choose_chunks(struct kernel_variant *variant, const struct kernel_info *kernel,
                          const struct ndrange *range, bool merges)
{
	uint64_t row = range->global_size[0], lengths = row;
	if (merges && can_merge(kernel, range)) {
		variant->flags |= VARIANT_MERGED;
	} else {
		row = range->local_size[0];
		lengths |= row;
	}
	variant->max_width = variant->max_rows = 1;
	if (row < NARROWEST_CHUNK)
		return;
	variant->max_rows = lowest_bit(range->local_size[1] | range->global_size[1] | VARIANT_MOST_ROWS);
	variant->max_width = lowest_bit(lengths | VARIANT_MOST_LANES);
	/* Narrow chunks that fit exactly beat wide ones with a ragged end only in short rows. */
	uint32_t wide = row >= 2 * VARIANT_MOST_LANES ? VARIANT_MOST_LANES : row > 16 ? 16 : row > 4 ? 8 : 4;
	if (variant->max_width < min_u64(wide, VARIANT_MOST_LANES / 2)) {
		variant->max_width = wide;
		variant->flags |= VARIANT_RAGGED;
	}
}

/* Only where the size would show in the code. */
static void note_groups(struct kernel_variant *variant, const struct kernel_info *kernel,
                        const struct ndrange *range, const struct launch_facts *facts)
{
	const uint64_t *count = range->group_count;
	uint64_t in_row = min_u64(count[0] * facts->workers, count[0] * count[1] * count[2]);
	bool has_many = in_row >= (uint64_t)FEWEST_GROUPS * facts->workers &&
	                facts->local_bytes <= LARGEST_LOCAL_BYTES;
	if (!has_many && !(kernel->traits & (KERNEL_COOPERATES | KERNEL_SEES_GROUPS)))
		return;
	for (int d = 0; d < 3; d++)
		if (count[d] * range->local_size[d] != range->global_size[d])
			return;
	memcpy(variant->local_size, range->local_size, sizeof variant->local_size);
	if (has_many)
		variant->max_groups = in_row >= (uint64_t)VARIANT_MOST_GROUPS * facts->workers
		                              ? VARIANT_MOST_GROUPS
		                              : FEW_GROUPS;
}

static uint32_t constant_of(const struct kernel_arg_info *arg, const void *args)
{
	uint64_t value;
	memcpy(&value, (const char *)args + arg->offset, sizeof value);
	return arg->kind == KERNEL_ARG_SAMPLER ? value
	                                       : ((const struct kernel_image *)(uintptr_t)value)->format;
}

static bool may_merge(const struct launch_facts *facts)
{
	return facts->may_merge && !(facts->checks & VARIANT_CHECKS_BY_GROUP);
}

static struct kernel_variant choose_lanes(const struct kernel_info *kernel, struct ndrange *range,
                                          const struct launch_facts *facts)
{
	struct kernel_variant variant = { .forced_width = facts->forced_width };
	unsigned along = facts->may_swap ? dimension_for_lanes(kernel, range) : 0;
	if (along) {
		transpose(range, along);
		variant.flags |= VARIANT_TRANSPOSED;
	}
	if (kernel->traits & KERNEL_RUNS_BY_SUB_GROUP)
		choose_sub_groups(&variant, kernel, range, !facts->checks);
	else
		choose_chunks(&variant, kernel, range, may_merge(facts));
	if (!(variant.flags & VARIANT_MERGED) && facts->may_specialise)
		note_groups(&variant, kernel, range, facts);
	/* The checker knows of one copy of local memory. */
	if (facts->checks & VARIANT_CHECKS_BY_GROUP || (facts->checks && kernel->traits & KERNEL_COOPERATES))
		variant.max_groups = 0;
	if (facts->checks & VARIANT_CHECKS_BY_GROUP) {
		variant.max_rows = 1;
		variant.max_width = min_u64(variant.max_width, KERNEL_SUB_GROUP_SIZE);
	}
	return variant;
}

/* Nothing here may depend on the machine or on a setting. Nor on the groups, unless the kernel sees them. */
static struct kernel_variant choose_warps(const struct kernel_info *kernel, const struct ndrange *range,
                                          const struct launch_facts *facts)
{
	struct kernel_variant variant = { .max_width = KERNEL_WARP_SIZE,
		                          .max_rows = 1,
		                          .forced_width = KERNEL_WARP_SIZE };
	if (kernel->traits & KERNEL_RUNS_BY_SUB_GROUP) {
		choose_sub_groups(&variant, kernel, range, false);
		return variant;
	}
	bool merges = !(kernel->traits & (KERNEL_COOPERATES | KERNEL_SEES_GROUPS)) &&
	              !(facts->checks & VARIANT_CHECKS_BY_GROUP);
	variant.flags = merges ? VARIANT_MERGED : 0;
	if ((range->global_size[0] | (merges ? 0 : range->local_size[0])) % KERNEL_WARP_SIZE)
		variant.flags |= VARIANT_RAGGED;
	return variant;
}

static uint32_t instrument_flags(const struct launch_facts *facts)
{
	return facts->checks | (facts->counting ? VARIANT_COUNTING : 0) |
	       (facts->counting == COUNTING_WARPS ? VARIANT_WARPS : 0);
}

void variant_choose(struct kernel_variant *variant, const struct kernel_info *kernel, struct ndrange *range,
                    const struct launch_facts *facts)
{
	if (facts->reference) {
		*variant = (struct kernel_variant){ .flags = VARIANT_REFERENCE | VARIANT_HUGE |
			                                     VARIANT_OVERLAPPING | instrument_flags(facts),
			                            .max_width = 1,
			                            .max_rows = 1 };
		return;
	}
	*variant = facts->counting == COUNTING_WARPS ? choose_warps(kernel, range, facts)
	                                             : choose_lanes(kernel, range, facts);
	uint64_t extent = facts->largest_buffer;
	for (int d = 0; d < 3; d++)
		extent = max_u64(extent, range->global_size[d] + range->global_offset[d]);
	if (extent >= VARIANT_HUGE_SIZE)
		variant->flags |= VARIANT_HUGE;
	if (facts->largest_buffer >= LARGE_BUFFER_BYTES)
		variant->flags |= VARIANT_LARGE_BUFFERS;
	/* Taking it that each item reads a word and writes one. */
	uint64_t items = range->global_size[0] * range->global_size[1] * range->global_size[2];
	if (facts->cache_bytes && min_u64(facts->total_bytes / 8, items) >= facts->cache_bytes / 8)
		variant->flags |= VARIANT_STREAMING;
	if (facts->may_overlap)
		variant->flags |= VARIANT_OVERLAPPING;
	variant->flags |= instrument_flags(facts);
	unsigned known = 0;
	for (uint32_t i = 0; i < kernel->arg_count && known < VARIANT_MAX_CONSTANTS; i++)
		if (kernel->args[i].kind == KERNEL_ARG_IMAGE || kernel->args[i].kind == KERNEL_ARG_SAMPLER)
			variant->constants[known++] = constant_of(&kernel->args[i], facts->args);
}

bool variant_forget_size(struct kernel_variant *variant)
{
	bool had_size = variant->local_size[0];
	memset(variant->local_size, 0, sizeof variant->local_size);
	variant->max_groups = 0;
	return had_size;
}

void variant_generalise(struct kernel_variant *variant, const struct kernel_info *kernel,
                        struct ndrange *range, const struct launch_facts *facts)
{
	enum { GENERAL_WIDTH = 16 };
	if (variant->flags & VARIANT_TRANSPOSED)
		transpose(range, kernel_dense_dimension(kernel));
	bool merges = may_merge(facts) && !(kernel->traits & (KERNEL_COOPERATES | KERNEL_SEES_GROUPS));
	variant->flags = (variant->flags & VARIANT_COUNTING) | facts->checks | VARIANT_GENERAL |
	                 VARIANT_RAGGED | VARIANT_HUGE | VARIANT_OVERLAPPING | (merges ? VARIANT_MERGED : 0);
	variant->max_width = GENERAL_WIDTH;
	variant->max_rows = 1;
	if (kernel->traits & KERNEL_RUNS_BY_SUB_GROUP) {
		variant->flags |= VARIANT_FLAT;
		variant->max_width = kernel_sub_group_size(kernel);
	}
}
