/* The accesses to watched objects, and the footprint that they leave for other commands to meet. */
#include "check/kernel/kernel.h"

static uint64_t *bits_for(struct checked_launch *launch, struct region *region, enum touch touch)
{
	uint64_t *bits = atomic_load_explicit(&region->touched[touch].bits, memory_order_acquire);
	if (bits)
		return bits;
	lock_acquire(&launch->lock);
	if (!(bits = region->touched[touch].bits)) {
		region->touched[touch].start = region->size;
		bits = region->touched[touch].bits = storage_alloc_zeroed(
			&region->touched[touch].storage, divide_up(region->size, 64) * 8, sizeof *bits);
	}
	lock_release(&launch->lock);
	if (!bits)
		report_unchecked(kernel_title(launch->info),
		                 "there is no memory to note which bytes it touches");
	return bits;
}

void note_touch(struct checked_launch *launch, struct region *region, enum touch touch, uint64_t start,
                uint64_t end)
{
	_Atomic uint64_t *bits = (_Atomic uint64_t *)bits_for(launch, region, touch);
	bool is_new = false;
	for (uint64_t at = start; bits && at < end; at = (at | 63) + 1) {
		uint64_t length = min_u64(end - at, 64 - at % 64), mask = UINT64_MAX >> (64 - length)
		                                                                                << at % 64;
		if (!(~atomic_load_explicit(&bits[at / 64], memory_order_relaxed) & mask))
			continue;
		is_new = true;
		if (length == 64)
			atomic_store_explicit(&bits[at / 64], mask, memory_order_relaxed);
		else
			atomic_fetch_or_explicit(&bits[at / 64], mask, memory_order_relaxed);
	}
	if (!is_new)
		return;
	/* Rough bounds change seldom, and threads then share their cache line. */
	enum { STEP = 1 << 16 };
	start &= -(uint64_t)STEP;
	end = min_u64(align_up(end, STEP), region->size);
	for (uint64_t low = region->touched[touch].start; start < low;)
		if (atomic_compare_exchange_weak(&region->touched[touch].start, &low, start))
			break;
	for (uint64_t high = region->touched[touch].end; end > high;)
		if (atomic_compare_exchange_weak(&region->touched[touch].end, &high, end))
			break;
}

static void note_footprint(const struct chunk *chunk, const struct launch_object *object, uint32_t bytes)
{
	const struct check_state *state = chunk->thread->state;
	uint32_t flags = chunk->site->flags;
	enum touch touch = !(flags & SITE_WRITES)   ? TOUCH_READ
	                   : flags & SITE_IS_ATOMIC ? TOUCH_ATOMIC
	                                            : TOUCH_WRITE;
	struct run run = { 0 };
	for_each_lane(lane, chunk) {
		uint64_t start = object->region_offset + state->offsets[lane],
			 end = start + (bytes ? bytes : state->values[lane]);
		if (start < run.start || start > run.end) {
			if (run.end)
				note_touch(chunk->thread->launch, object->region, touch, run.start, run.end);
			run = (struct run){ start, end };
		}
		run.end = max_u64(run.end, end);
	}
	note_touch(chunk->thread->launch, object->region, touch, run.start, run.end);
}

static void watch_object(const struct chunk *chunk, uint32_t number)
{
	struct check_thread *thread = chunk->thread;
	const struct launch_object *object = &thread->launch->objects[number];
	const struct region *region = object->region;
	uint32_t bytes = chunk->site->flags & SITE_IS_TEXEL ? object->pixel_bytes : chunk->site->size;
	if (object->entry.flags & denials_of(chunk->site->flags))
		on_fault(chunk);
	if (region && wants_footprint(thread, region)) {
		thread->calls++;
		note_footprint(chunk, object, bytes);
	}
	if (region && !region->is_written)
		return;
	if (thread->copy_count)
		for_each_lane(lane, chunk)
			compare_with_copies(chunk, number, lane, bytes ? bytes : thread->state->values[lane]);
	find_races(chunk, number, bytes);
}

static void watch_each_object(const struct chunk *chunk)
{
	const uint32_t *objects = chunk->thread->state->objects;
	struct chunk part = *chunk;
	for (struct chunk left = *chunk; left.lanes; left.lanes &= ~part.lanes) {
		uint32_t object = objects[__builtin_ctzll(left.lanes)];
		part.lanes = 0;
		for_each_lane(lane, &left)
			part.lanes |= (uint64_t)(objects[lane] == object) << lane;
		watch_object(&part, object);
	}
}

void on_access(const struct chunk *chunk)
{
	if (chunk->site->object)
		watch_object(chunk, chunk->site->object);
	else
		watch_each_object(chunk);
	uint32_t flags = chunk->site->flags;
	if (flags & SITE_IS_ATOMIC && flags & SITE_WRITES &&
	    has_check(chunk->thread->launch, VARIANT_CHECKS_RACES))
		on_release(chunk);
}

void hand_over_footprints(struct checked_launch *launch)
{
	struct node *node = node_of_command(launch->request.command);
	for (struct region *region = launch->regions; region < launch->regions + launch->region_count;
	     region++) {
		for (enum touch touch = 0; touch < TOUCHES; touch++) {
			const uint64_t *bits = region->touched[touch].bits;
			struct run bounds = { region->touched[touch].start, region->touched[touch].end };
			struct footprint *footprint =
				bits && node ? footprint_of_bits(region->root, bits, bounds, touch) : NULL;
			storage_free(&region->touched[touch].storage);
			if (!footprint)
				continue;
			snprintf(footprint->kernel, sizeof footprint->kernel, "%s",
			         kernel_title(launch->info));
			snprintf(footprint->argument, sizeof footprint->argument, "%s", region->argument);
			node_add_footprint(node, footprint);
		}
	}
}
