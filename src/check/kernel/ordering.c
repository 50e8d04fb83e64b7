/*
 * What atomics and fences order. It is asked only about two accesses that would otherwise be a race.
 *
 * Each release of a launch gets the next sequence number, and is listed under its group with the accesses
 * that came before it. An atomic variable passes on the releases that were made to it, and all that their
 * makers knew. Knowledge has a fixed size. What does not fit is rounded up, to all releases so far, so a race
 * may be missed but none is invented.
 */
#include "check/kernel/kernel.h"
#include "check/notes.h"

#include <stdlib.h>

enum { KNOWN_VARIABLES = 4, MOST_RELEASES = 1 << 21 };

struct knowledge {
	uint32_t floor; /* Every release up to this is known. */
	uint32_t sequences[KNOWN_VARIABLES];
	uint64_t variables[KNOWN_VARIABLES];
};

/* Serial numbers: the accesses up to these come before, of one item and of all in its group. */
struct coverage {
	uint32_t own[SPACES], all[SPACES];
	bool is_for_group; /* Its scope goes no further. */
};

struct release {
	struct release *earlier;
	uint64_t variable;
	uint32_t sequence, first_item, end_item;
	struct coverage coverage;
};

/* Under the launch's ordering_lock. */
struct ordering {
	struct notes variables; /* To struct knowledge. */
	struct notes groups;    /* To their latest struct release. */
	uint32_t sequence, release_count;
};

struct item_ordering {
	struct knowledge known;
	struct knowledge seen; /* By relaxed reads. A fence makes it known. */
	struct coverage fenced;
	bool has_fenced;
};

/* A group has this once it has made a fence, or has found that something was released. */
struct group_ordering {
	struct coverage fenced; /* By any item, before the last barrier. */
	bool has_fenced;
	struct item_ordering items[];
};

static uint32_t later(uint32_t a, uint32_t b)
{
	return a > b ? a : b;
}

static void learn(struct knowledge *knowledge, uint64_t variable, uint32_t sequence)
{
	if (sequence <= knowledge->floor)
		return;
	int oldest = 0;
	for (int i = 0; i < KNOWN_VARIABLES; i++) {
		if (knowledge->variables[i] == variable) {
			knowledge->sequences[i] = later(knowledge->sequences[i], sequence);
			return;
		}
		oldest = knowledge->sequences[i] < knowledge->sequences[oldest] ? i : oldest;
	}
	knowledge->floor = later(knowledge->floor, knowledge->sequences[oldest]);
	knowledge->variables[oldest] = variable;
	knowledge->sequences[oldest] = sequence;
}

static void learn_all(struct knowledge *knowledge, const struct knowledge *from)
{
	knowledge->floor = later(knowledge->floor, from->floor);
	for (int i = 0; i < KNOWN_VARIABLES; i++)
		learn(knowledge, from->variables[i], from->sequences[i]);
}

static bool knows(const struct knowledge *knowledge, const struct release *release)
{
	for (int i = 0; i < KNOWN_VARIABLES; i++)
		if (knowledge->variables[i] == release->variable &&
		    knowledge->sequences[i] >= release->sequence)
			return true;
	return knowledge->floor >= release->sequence;
}

/* From then on, all accesses count as ordered. */
static void give_up(struct checked_launch *launch)
{
	if (!atomic_exchange(&launch->lacks_ordering, true))
		report_unchecked(kernel_title(launch->info),
		                 "it releases too often for all its races to be found");
}

static struct item_ordering *ordering_of(struct check_thread *thread, uint32_t item)
{
	if (!thread->ordering)
		thread->ordering = calloc(1, sizeof *thread->ordering +
		                                     thread->item_count * sizeof(struct item_ordering));
	if (!thread->ordering)
		give_up(thread->launch);
	return thread->ordering ? &thread->ordering->items[item] : NULL;
}

void forget_group_ordering(struct check_thread *thread)
{
	free(thread->ordering);
	thread->ordering = NULL;
}

static bool releases(uint64_t ordering)
{
	return (ordering & 0xff) >= ORDER_RELEASE;
}

static bool acquires(uint64_t ordering)
{
	return (ordering & 0xff) >= ORDER_ACQUIRE && (ordering & 0xff) != ORDER_RELEASE;
}

static void cover(struct coverage *coverage, struct check_thread *thread, uint32_t item, uint32_t fences,
                  uint64_t ordering)
{
	for (enum space space = 0; space < SPACES; space++) {
		struct group_clock *clock = &thread->clocks[space];
		if (!(fences & (space == LOCAL_SPACE ? FENCE_LOCAL : FENCE_GLOBAL)))
			continue;
		coverage->own[space] = clock->now;
		coverage->all[space] =
			later(coverage->all[space],
		              later(clock->barrier, clock->sub_barriers[sub_group_of(thread, item)]));
		clock->is_open = false;
	}
	if (fences & FENCE_GLOBAL)
		coverage->is_for_group = ordering >> 8 != SCOPE_DEVICE && ordering >> 8 != SCOPE_ALL_DEVICES;
}

void on_fence(const struct chunk *chunk)
{
	struct check_thread *thread = chunk->thread;
	for_each_lane(lane, chunk) {
		uint64_t ordering = thread->state->values[lane];
		struct item_ordering *item = ordering_of(thread, item_of_lane(chunk, lane));
		if (item && acquires(ordering))
			learn_all(&item->known, &item->seen);
		if (item && releases(ordering)) {
			cover(&item->fenced, thread, item_of_lane(chunk, lane), thread->state->objects[lane],
			      ordering);
			item->has_fenced = true;
		}
	}
}

/* Each group has local memory of its own, at the same addresses. */
static uint64_t variable_in_lane(const struct check_thread *thread, unsigned lane)
{
	const struct check_state *state = thread->state;
	const struct launch_object *object = &thread->launch->objects[state->objects[lane]];
	if (object->space == VARIABLE_LOCAL)
		return UINT64_C(1) << 63 | thread->group << 24 |
		       (object->scratch_offset + state->offsets[lane]);
	return object->entry.address + state->offsets[lane];
}

static const void *key_of(uint64_t number)
{
	return (const void *)(uintptr_t)number;
}

static bool is_same_coverage(const struct coverage *a, const struct coverage *b)
{
	return !memcmp(a->own, b->own, sizeof a->own) && !memcmp(a->all, b->all, sizeof a->all) &&
	       a->is_for_group == b->is_for_group;
}

static bool list_release(struct ordering *ordering, uint32_t group, const struct release *release)
{
	struct release *latest = notes_get(&ordering->groups, key_of(group));
	if (latest && latest->variable == release->variable &&
	    is_same_coverage(&latest->coverage, &release->coverage) &&
	    release->first_item >= latest->first_item && release->first_item <= latest->end_item) {
		latest->end_item = later(latest->end_item, release->end_item);
		return true;
	}
	struct release *listed = ordering->release_count++ < MOST_RELEASES ? malloc(sizeof *listed) : NULL;
	if (!listed || !notes_put(&ordering->groups, key_of(group), listed)) {
		free(listed);
		return false;
	}
	*listed = *release;
	listed->earlier = latest;
	return true;
}

static bool publish(struct check_thread *thread, struct release *release, const struct item_ordering *item)
{
	struct checked_launch *launch = thread->launch;
	if (!launch->ordering && !(launch->ordering = calloc(1, sizeof(struct ordering))))
		return false;
	struct ordering *ordering = launch->ordering;
	struct knowledge *variable = notes_get(&ordering->variables, key_of(release->variable));
	if (!variable && (!(variable = calloc(1, sizeof *variable)) ||
	                  !notes_put(&ordering->variables, key_of(release->variable), variable))) {
		free(variable);
		return false;
	}
	release->sequence = ++ordering->sequence;
	if (item)
		learn_all(variable, &item->known);
	learn(variable, release->variable, release->sequence);
	return ordering->sequence < UINT32_MAX && list_release(ordering, thread->group, release);
}

static void widen(struct coverage *coverage, const struct coverage *fenced, bool had_any)
{
	for (enum space space = 0; space < SPACES; space++) {
		coverage->own[space] = later(coverage->own[space], fenced->own[space]);
		coverage->all[space] = later(coverage->all[space], fenced->all[space]);
	}
	coverage->is_for_group = fenced->is_for_group && (!had_any || coverage->is_for_group);
}

void on_release(const struct chunk *chunk)
{
	struct check_thread *thread = chunk->thread;
	for_each_lane(lane, chunk) {
		uint32_t number = item_of_lane(chunk, lane);
		const struct item_ordering *item = thread->ordering ? &thread->ordering->items[number] : NULL;
		bool is_release = releases(thread->state->values[lane]);
		bool follows_fence = item && item->has_fenced,
		     follows_barrier = item && thread->ordering->has_fenced;
		if ((!is_release && !follows_fence && !follows_barrier) || thread->launch->lacks_ordering)
			continue;
		struct release release = { .variable = variable_in_lane(thread, lane),
			                   .first_item = number,
			                   .end_item = number + 1 };
		if (is_release)
			cover(&release.coverage, thread, number, FENCE_LOCAL | FENCE_GLOBAL,
			      thread->state->values[lane]);
		if (follows_fence)
			widen(&release.coverage, &item->fenced, is_release);
		if (follows_barrier)
			widen(&release.coverage, &thread->ordering->fenced, is_release || follows_fence);
		lock_acquire(&thread->launch->ordering_lock);
		bool is_published = publish(thread, &release, item);
		lock_release(&thread->launch->ordering_lock);
		if (!is_published)
			give_up(thread->launch);
	}
}

void on_acquire(const struct chunk *chunk)
{
	struct check_thread *thread = chunk->thread;
	struct checked_launch *launch = thread->launch;
	if (!launch->ordering)
		return;
	for_each_lane(lane, chunk) {
		struct knowledge found = { 0 };
		lock_acquire(&launch->ordering_lock);
		const struct knowledge *variable = notes_get(&atomic_load(&launch->ordering)->variables,
		                                             key_of(variable_in_lane(thread, lane)));
		if (variable)
			found = *variable;
		lock_release(&launch->ordering_lock);
		struct item_ordering *item = variable ? ordering_of(thread, item_of_lane(chunk, lane)) : NULL;
		if (item)
			learn_all(acquires(thread->state->values[lane]) ? &item->known : &item->seen, &found);
	}
}

/* Programs from before OpenCL 2.0 let all items fence, and then one of them signal after a barrier. */
void share_at_barrier(struct check_thread *thread, uint32_t first_item, uint32_t end_item)
{
	struct group_ordering *group = thread->ordering;
	if (!group)
		return;
	struct knowledge all = { 0 };
	for (struct item_ordering *item = group->items + first_item; item < group->items + end_item; item++) {
		learn_all(&all, &item->known);
		if (!item->has_fenced)
			continue;
		struct coverage shared = item->fenced;
		memcpy(shared.all, shared.own, sizeof shared.all);
		widen(&group->fenced, &shared, group->has_fenced);
		group->has_fenced = true;
	}
	for (uint32_t i = first_item; i < end_item; i++)
		group->items[i].known = all;
}

bool has_acquired(struct check_thread *thread, uint32_t item, enum space space, uint32_t group,
                  uint32_t other_item, uint32_t serial)
{
	struct checked_launch *launch = thread->launch;
	if (launch->lacks_ordering)
		return true;
	if (!thread->ordering || !launch->ordering)
		return false;
	bool is_ordered = false;
	lock_acquire(&launch->ordering_lock);
	for (const struct release *release =
	             notes_get(&atomic_load(&launch->ordering)->groups, key_of(group));
	     release && !is_ordered; release = release->earlier) {
		const struct coverage *coverage = &release->coverage;
		bool is_own = other_item >= release->first_item && other_item < release->end_item;
		is_ordered = (serial <= coverage->all[space] || (is_own && serial <= coverage->own[space])) &&
		             (!coverage->is_for_group || group == (uint32_t)thread->group) &&
		             knows(&thread->ordering->items[item].known, release);
	}
	lock_release(&launch->ordering_lock);
	return is_ordered;
}

static void free_releases(void *latest)
{
	for (struct release *release = latest, *earlier; release; release = earlier) {
		earlier = release->earlier;
		free(release);
	}
}

void free_ordering(struct checked_launch *launch)
{
	struct ordering *ordering = launch->ordering;
	if (!ordering)
		return;
	notes_clear(&ordering->variables, free);
	notes_clear(&ordering->groups, free_releases);
	free(ordering);
}
