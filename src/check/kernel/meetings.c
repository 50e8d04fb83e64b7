/*
 * What all items of a group must reach alike: barriers, collectives and async copies. No item goes on from a
 * barrier until all have come that ever will, so the first to leave can count them.
 */
#include "check/check.h"
#include "check/kernel/kernel.h"

#include <inttypes.h>
#include <stdlib.h>

/* An access is compared with so many of the latest copies. */
enum { COMPARED_COPIES = 32 };

static const char *function_at(const struct check_thread *thread, struct place place)
{
	return thread->launch->program->text + thread->launch->program->sites[place.site].what;
}

/* Once the items are out of step, every later meeting goes wrong too. */
static bool is_first_divergence(struct check_thread *thread)
{
	bool is_first = !thread->has_diverged;
	thread->has_diverged = true;
	return is_first;
}

static void report_difference(struct check_thread *thread, const struct meeting *meeting, struct place place,
                              uint32_t item)
{
	const struct checked_launch *launch = thread->launch;
	struct reported **reported =
		is_first_divergence(thread) ? unless_known(thread, place, 0, meeting->place.site) : NULL;
	if (!reported)
		return;
	char message[MESSAGE_BYTES];
	bool is_same_call = place.site == meeting->place.site && place.context == meeting->place.context;
	snprintf(message, sizeof message,
	         is_same_call ? "work-items give %s different arguments"
	                      : "work-items wait at different calls, one of them of %s",
	         function_at(thread, place));
	struct finding finding = begin_finding(launch, FINDING_DIVERGENT_BARRIER, message, OBJECT_NOWHERE);
	/* Mostly one item has skipped the earlier call. */
	bool is_later = launch->program->sites[place.site].line.number >
	                launch->program->sites[meeting->place.site].line.number;
	describe_side(launch, &finding.sides[is_later], "reached", place,
	              item_in_group(launch, thread->group, item));
	describe_side(launch, &finding.sides[!is_later], "reached", meeting->place,
	              item_in_group(launch, thread->group, meeting->first_item));
	*reported = report_finding(&finding);
}

static void report_absence(struct check_thread *thread, const struct meeting *meeting, uint32_t expected,
                           uint32_t absent)
{
	const struct checked_launch *launch = thread->launch;
	struct reported **reported =
		is_first_divergence(thread) ? unless_known(thread, meeting->place, 1, 0) : NULL;
	if (!reported)
		return;
	char message[MESSAGE_BYTES];
	snprintf(message, sizeof message, "only %" PRIu32 " of %" PRIu32 " work-items reach %s together",
	         meeting->arrived, expected, function_at(thread, meeting->place));
	struct finding finding = begin_finding(launch, FINDING_DIVERGENT_BARRIER, message, OBJECT_NOWHERE);
	describe_side(launch, &finding.sides[0], "reached", meeting->place,
	              item_in_group(launch, thread->group, meeting->first_item));
	finding.sides[1] =
		(struct side){ .what = "not reached", .item = item_in_group(launch, thread->group, absent) };
	*reported = report_finding(&finding);
}

static void join_meeting(struct check_thread *thread, struct meeting *meeting, struct place place,
                         uint32_t item, uint64_t value)
{
	if (!meeting->arrived++) {
		meeting->place = place;
		meeting->value = value;
		meeting->first_item = item;
	} else if (place.site != meeting->place.site || place.context != meeting->place.context ||
	           value != meeting->value) {
		report_difference(thread, meeting, place, item);
	}
}

static struct meeting *meeting_of(const struct chunk *chunk, uint32_t item)
{
	struct check_thread *thread = chunk->thread;
	return chunk->site->flags & SITE_OF_SUB_GROUP ? &thread->sub_meetings[sub_group_of(thread, item)]
	                                              : &thread->meeting;
}

/* A chunk lies within one sub-group, if the kernel has their barriers. */
void on_arrival(const struct chunk *chunk)
{
	struct check_thread *thread = chunk->thread;
	const uint64_t *values = thread->state->values;
	bool of_sub_group = chunk->site->flags & SITE_OF_SUB_GROUP;
	unsigned first = __builtin_ctzll(chunk->lanes);
	struct meeting *meeting = meeting_of(chunk, item_of_lane(chunk, first));
	join_meeting(thread, meeting, chunk->place, item_of_lane(chunk, first), values[first]);
	meeting->fences = thread->state->objects[first];
	struct item_state *items = thread->items + chunk->first_item;
	uint32_t step = thread->item_steps[0], number = meeting->number + 1, count = 0;
	for_each_lane(lane, chunk) {
		items[lane * step].meetings[of_sub_group] = number;
		count++;
		if (values[lane] != values[first])
			report_difference(thread, meeting, chunk->place, item_of_lane(chunk, lane));
	}
	meeting->arrived += count - 1;
}

/* By a barrier or the group's end, every item has made the same copies. */
static void count_copies(struct check_thread *thread)
{
	for (uint32_t i = thread->counted_copies; i < thread->copy_count; i++) {
		const struct meeting *meeting = &thread->copies[i].meeting;
		uint32_t absent = 0;
		while (meeting->arrived < thread->item_count && absent + 1 < thread->item_count &&
		       thread->items[absent].copies > i)
			absent++;
		if (meeting->arrived < thread->item_count)
			report_absence(thread, meeting, thread->item_count, absent);
	}
}

static void restart_copies(struct check_thread *thread, uint32_t count)
{
	if (thread->counted_copies == thread->copy_count && count == thread->copy_count)
		return;
	count_copies(thread);
	thread->counted_copies = thread->copy_count = count;
	for (uint32_t item = 0; item < thread->item_count; item++)
		thread->items[item].copies = count;
}

void on_departure(const struct chunk *chunk)
{
	struct check_thread *thread = chunk->thread;
	bool of_sub_group = chunk->site->flags & SITE_OF_SUB_GROUP;
	uint32_t item = item_of_lane(chunk, __builtin_ctzll(chunk->lanes));
	struct meeting *meeting = meeting_of(chunk, item);
	if (thread->items[item].meetings[of_sub_group] != meeting->number + 1)
		return;
	uint32_t size = kernel_sub_group_size(thread->launch->info);
	uint32_t first = of_sub_group ? item & -size : 0;
	uint32_t end = of_sub_group ? min_u64(first + size, thread->item_count) : thread->item_count;
	if (meeting->arrived < end - first) {
		uint32_t absent = first;
		while (absent + 1 < end &&
		       thread->items[absent].meetings[of_sub_group] == meeting->number + 1)
			absent++;
		report_absence(thread, meeting, end - first, absent);
	}
	pass_barrier(thread, meeting->fences, !of_sub_group, sub_group_of(thread, item));
	if (meeting->fences)
		share_at_barrier(thread, first, end);
	if (!of_sub_group)
		restart_copies(thread, chunk->site->flags & SITE_ENDS_COPIES ? 0 : thread->copy_count);
	meeting->number++;
	meeting->arrived = 0;
}

void end_meetings(struct check_thread *thread)
{
	restart_copies(thread, 0);
	thread->has_diverged = false;
}

static void copy_shadows(const struct check_thread *thread, const struct copy_side *from,
                         const struct copy_side *to)
{
	const struct check_object *source = &thread->state->table[from->object],
				  *target = &thread->state->table[to->object];
	for (uint64_t i = 0; target->flags & OBJECT_HAS_SHADOW && i < to->count; i++) {
		uint8_t *shadow = target->shadow + to->offset + i * to->stride;
		if (source->flags & OBJECT_HAS_SHADOW)
			memcpy(shadow, source->shadow + from->offset + i * from->stride, to->element);
		else
			memset(shadow, 0, to->element);
	}
}

static void begin_copy(const struct chunk *chunk, const struct copy_side sides[2], uint32_t item)
{
	struct check_thread *thread = chunk->thread;
	copy_shadows(thread, &sides[0], &sides[1]);
	for (const struct copy_side *side = sides; side < sides + 2; side++) {
		const struct launch_object *object = &thread->launch->objects[side->object];
		bool has_footprint = object->region && wants_footprint(thread, object->region);
		for (uint64_t i = 0; has_footprint && i < side->count; i++) {
			uint64_t start = object->region_offset + side->offset + i * side->stride;
			note_touch(thread->launch, object->region, side == sides ? TOUCH_READ : TOUCH_WRITE,
			           start, start + side->element);
		}
		if (object->region ? object->region->is_written : object->entry.flags & OBJECT_IS_WATCHED)
			find_races_of_copy(chunk, side, item);
	}
}

static bool make_room_for_copy(struct check_thread *thread)
{
	if (thread->copy_count < thread->copy_capacity)
		return true;
	uint32_t capacity = 2 * thread->copy_capacity + 4;
	struct group_copy *copies = reallocarray(thread->copies, capacity, sizeof *copies);
	if (!copies) {
		report_unchecked(kernel_title(thread->launch->info),
		                 "there is no memory to check its async copies");
		return false;
	}
	thread->copies = copies;
	thread->copy_capacity = capacity;
	return true;
}

static uint64_t hash_of(const struct copy_side *side)
{
	const uint64_t mixer = 0x9e3779b97f4a7c15;
	return (((side->object * mixer + side->offset) * mixer + side->count) * mixer + side->stride) * mixer;
}

void on_copy(const struct chunk *chunk)
{
	struct check_thread *thread = chunk->thread;
	const struct check_state *state = thread->state;
	for_each_lane(lane, chunk) {
		struct copy_side side = {
			chunk->place.site,    state->objects[lane],
			chunk->site->size,    (uint32_t)state->values[lane],
			state->offsets[lane], (state->values[lane] >> 32) * chunk->site->size
		};
		if (side.count && state->table[side.object].flags & denials_of(chunk->site->flags))
			report_fault(chunk, lane);
		if (chunk->site->action == SITE_COPY_SOURCE) {
			thread->sources[lane] = side;
			continue;
		}
		uint32_t item = item_of_lane(chunk, lane), number = thread->items[item].copies;
		if (number == thread->copy_count) {
			if (!make_room_for_copy(thread))
				return;
			thread->copies[thread->copy_count++] =
				(struct group_copy){ .sides = { thread->sources[lane], side } };
			begin_copy(chunk, thread->copies[number].sides, item);
		}
		thread->items[item].copies++;
		join_meeting(thread, &thread->copies[number].meeting, chunk->place, item,
		             3 * hash_of(&thread->sources[lane]) + hash_of(&side));
	}
}

static bool overlaps(const struct copy_side *side, uint64_t offset, uint64_t bytes)
{
	if (offset + bytes <= side->offset)
		return false;
	/* The last element that begins before the access ends. */
	uint64_t last = side->stride
	                        ? min_u64((offset + bytes - 1 - side->offset) / side->stride, side->count - 1)
	                        : 0;
	return side->count && side->offset + last * side->stride + side->element > offset;
}

void compare_with_copies(const struct chunk *chunk, uint32_t object, unsigned lane, uint64_t bytes)
{
	struct check_thread *thread = chunk->thread;
	uint64_t offset = thread->state->offsets[lane];
	uint32_t item = item_of_lane(chunk, lane);
	for (uint32_t i = thread->copy_count - min_u64(thread->copy_count, COMPARED_COPIES);
	     i < thread->copy_count; i++) {
		const struct group_copy *copy = &thread->copies[i];
		for (int target = !(chunk->site->flags & SITE_WRITES); target < 2; target++)
			if (copy->sides[target].object == object &&
			    overlaps(&copy->sides[target], offset, bytes))
				report_race(thread, object, offset,
				            (struct racer){ chunk->place, thread->group, item },
				            (struct racer){
						    { copy->sides[target].site, copy->meeting.place.context },
						    thread->group,
						    copy->meeting.first_item });
	}
}
