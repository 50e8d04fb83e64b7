/*
 * Finds two accesses to one place that nothing orders, whichever came first.
 *
 * Each granule of memory has a cell, which remembers the last write and two other accesses. Those two are
 * chosen to be as far apart as possible: from different groups, or else from different items. Then any later
 * write that is unordered with some earlier read is unordered with one of them.
 *
 * An access has the serial number that its group had at the time. That changes at each barrier and release,
 * and numbers only rise, so what earlier groups and launches left in a cell needs no clearing.
 */
#include "check/kernel/kernel.h"

#include <inttypes.h>
#include <sys/mman.h>

/* An access: its serial number in the high half, and then its place, its item and its kind. */
typedef uint64_t record;
enum { KIND_BITS = 3, ITEM_BITS = 12, PLACE_BITS = 17, PLACES = 1 << PLACE_BITS };
_Static_assert(KERNEL_MAX_GROUP_SIZE <= 1 << ITEM_BITS, "any item fits");

enum access_kind {
	WRITES = 1 << 0,
	IS_ATOMIC = 1 << 1,
	/* An atomic of that scope, or else an async copy. Either way it is safe within its group. */
	OF_GROUP = 1 << 2,
};

struct cell {
	record last_write;
	/* After a plain write the second has the hash of its value, under serial number 0. */
	record others[2];
};
_Static_assert(sizeof(struct cell) == CELL_BYTES, "local cells are allocated by that size");

/* A hash of 0 is none, so a value that is seldom stored takes that place. */
enum { HASH_MASK = 0x5ec7a39d };

enum { MOST_SERIALS = 1 << 28, SERIALS_AT_A_TIME = 64, CELLS_UNDER_A_LOCK = 256 };

/* What is the same for all lanes of an access. */
struct visit {
	struct check_thread *thread;
	struct place place;
	uint32_t object;
	enum space space;
	struct cell *cells;
	uint64_t region_offset;
	unsigned granule_shift;
	uint32_t base, now; /* Cells count from the first. Any up to `stale` are of no concern. */
	uint32_t stale;
	record own; /* Without its item and kind. */
	bool has_sub_groups;
	struct lock *held;
};

static uint32_t serial_of(record access)
{
	return access >> 32;
}

static uint32_t item_of(record access)
{
	return access >> KIND_BITS & ((1 << ITEM_BITS) - 1);
}

/* Where the chain of calls does not fit, the site alone is kept. */
static uint32_t pack_place(const struct check_program *program, struct place place)
{
	if (place.context < PLACES && (place.context + 2) * program->site_count < PLACES)
		return (place.context + 1) * program->site_count + place.site;
	return min_u64(place.site, PLACES - 1);
}

static struct place unpack_place(const struct check_program *program, record access)
{
	uint32_t packed = access >> (KIND_BITS + ITEM_BITS) & (PLACES - 1);
	if (packed == PLACES - 1)
		return (struct place){ UINT32_MAX, UINT64_MAX };
	return (struct place){ packed % program->site_count, packed / program->site_count - 1 };
}

static uint32_t group_of(const struct visit *v, record access)
{
	return v->space == LOCAL_SPACE || serial_of(access) == v->now
	               ? (uint32_t)v->thread->group
	               : v->thread->launch->group_of_serial[serial_of(access) - v->base];
}

static bool is_of_own_group(const struct visit *v, record access)
{
	return group_of(v, access) == (uint32_t)v->thread->group;
}

/* By the order of one item's code, or by a barrier. */
static inline bool comes_before(const struct visit *v, record access, uint32_t item)
{
	if (serial_of(access) <= v->stale)
		return true;
	if (serial_of(access) == v->now)
		return item_of(access) == item;
	const struct group_clock *clock = &v->thread->clocks[v->space];
	uint32_t serial = serial_of(access) - v->base, sub_group = sub_group_of(v->thread, item);
	return is_of_own_group(v, access) && (item_of(access) == item || serial <= clock->barrier ||
	                                      (sub_group_of(v->thread, item_of(access)) == sub_group &&
	                                       serial <= clock->sub_barriers[sub_group]));
}

void report_race(struct check_thread *thread, uint32_t object, uint64_t offset, struct racer now,
                 struct racer before)
{
	const struct checked_launch *launch = thread->launch;
	struct reported **reported =
		unless_known(thread, now.place, object, before.place.context << 20 ^ before.place.site);
	if (!reported)
		return;
	const struct racer racers[] = { now, before };
	struct phrase what[2] = { { "access" }, { "access" } };
	bool is_copy = false;
	for (int i = 0; i < 2; i++) {
		if (racers[i].place.site >= launch->program->site_count)
			continue;
		const struct check_site *site = &launch->program->sites[racers[i].place.site];
		what[i] = access_phrase(launch, racers[i].place.site, site->size);
		is_copy |= site->action != SITE_ACCESS;
	}
	char message[MESSAGE_BYTES];
	snprintf(message, sizeof message, "nothing orders two accesses at offset %" PRIu64 " of %s, %s",
	         offset, object_phrase(launch, object).text,
	         (uint32_t)now.group != (uint32_t)before.group ? "in different work-groups"
	         : is_copy                                     ? "one of them by an async copy"
	                                                       : "within a work-group");
	struct finding finding = begin_finding(launch, FINDING_RACE, message, object);
	finding.has_extent = true;
	finding.offset = offset;
	for (int i = 0; i < 2; i++)
		describe_side(launch, &finding.sides[i], what[i].text, racers[i].place,
		              item_in_group(launch, racers[i].group, racers[i].item));
	*reported = report_finding(&finding);
}

static bool is_copy(record access)
{
	return (access & (IS_ATOMIC | OF_GROUP)) == OF_GROUP;
}

/* For an access that does not come before. */
static __attribute__((noinline)) void judge(const struct visit *v, const struct cell *cell, record earlier,
                                            record own)
{
	bool is_own_group = is_of_own_group(v, earlier);
	if (earlier & own & IS_ATOMIC && (is_own_group || !((earlier | own) & OF_GROUP)))
		return;
	/* meetings.c knows whether the copy has been waited for. */
	if (is_own_group && is_copy(earlier))
		return;
	uint32_t group = group_of(v, earlier);
	if (has_acquired(v->thread, item_of(own), v->space, group, item_of(earlier),
	                 serial_of(earlier) - v->base))
		return;
	uint64_t offset =
		max_u64((uint64_t)(cell - v->cells) << v->granule_shift, v->region_offset) - v->region_offset;
	report_race(
		v->thread, v->object, offset, (struct racer){ v->place, v->thread->group, item_of(own) },
		(struct racer){ unpack_place(v->thread->launch->program, earlier), group, item_of(earlier) });
}

static inline void compare(const struct visit *v, const struct cell *cell, record earlier, record own)
{
	if ((earlier | own) & WRITES && !comes_before(v, earlier, item_of(own)))
		judge(v, cell, earlier, own);
}

static inline void remember(const struct visit *v, struct cell *cell, record access, uint32_t item)
{
	record first = cell->others[0], second = cell->others[1];
	if (comes_before(v, first, item)) {
		cell->others[0] = access;
	} else if (comes_before(v, second, item)) {
		cell->others[1] = access;
	} else if ((v->space == GLOBAL_SPACE || v->has_sub_groups) &&
	           group_of(v, first) == group_of(v, second)) {
		bool share_sub_group =
			sub_group_of(v->thread, item_of(first)) == sub_group_of(v->thread, item_of(second));
		if (group_of(v, first) != group_of(v, access) || (v->has_sub_groups && share_sub_group))
			cell->others[1] = access;
	}
}

static inline void visit_cell(const struct visit *v, struct cell *cell, record own, record hash)
{
	uint32_t item = item_of(own);
	record last = cell->last_write;
	bool is_plain_write = (own & (WRITES | IS_ATOMIC)) == WRITES;
	if (is_plain_write && hash && cell->others[1] == hash && !comes_before(v, last, item) &&
	    (!serial_of(cell->others[0]) || cell->others[0] & WRITES)) {
		cell->others[0] = own; /* It writes what is there. */
		return;
	}
	compare(v, cell, last, own);
	compare(v, cell, cell->others[0], own);
	compare(v, cell, cell->others[1], own);
	if (is_plain_write) {
		*cell = (struct cell){ own, { 0, hash } };
	} else if (!(own & WRITES)) {
		remember(v, cell, own, item);
	} else {
		if (!comes_before(v, last, item))
			remember(v, cell, last, item);
		else if (!serial_of(cell->others[1]))
			cell->others[1] = 0;
		cell->last_write = own;
	}
}

static inline void hold_lock_for(struct visit *v, uint64_t index)
{
	struct lock *lock = &v->thread->launch->cell_locks[index / CELLS_UNDER_A_LOCK % CELL_LOCKS].lock;
	if (lock == v->held)
		return;
	if (v->held)
		lock_release(v->held);
	lock_acquire(v->held = lock);
}

static inline void visit_bytes(struct visit *v, uint64_t offset, uint64_t bytes, record own, record hash)
{
	offset += v->region_offset;
	/* A misaligned access shares its cells with its neighbours, and would seem to race with them. */
	if ((offset | bytes) & ((1u << v->granule_shift) - 1))
		return;
	for (uint64_t index = offset >> v->granule_shift, end = (offset + bytes) >> v->granule_shift;
	     index < end; index++) {
		if (v->space == GLOBAL_SPACE)
			hold_lock_for(v, index);
		visit_cell(v, &v->cells[index], own, hash);
	}
}

static void *reserve(size_t bytes)
{
	void *memory =
		mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	return memory == MAP_FAILED ? NULL : memory;
}

/* Those of the last launch, if no other has them now. Fresh pages cost more than the checks do. */
static void get_cells(struct region *region)
{
	size_t bytes =
		(divide_up(region->size, UINT64_C(1) << region->granule_shift) + 1) * sizeof(struct cell);
	struct checked_memory *memory = region->root ? memory_of(region->root) : NULL;
	void *cells = NULL;
	if (memory) {
		lock_acquire(&memory->lock);
		if (memory->cells && memory->cell_bytes >= bytes) {
			cells = memory->cells;
			bytes = memory->cell_bytes;
			region->stale_serial = memory->stale_serial;
			memory->cells = NULL;
		}
		lock_release(&memory->lock);
	}
	if (!cells && (cells = reserve(bytes)))
		madvise(cells, bytes, MADV_HUGEPAGE);
	region->cell_bytes = bytes;
	atomic_store_explicit(&region->cells, cells, memory_order_release);
}

void put_cells_away(struct checked_launch *launch, struct region *region)
{
	/* Cells for single bytes are too many to keep. */
	enum { MOST_KEPT_BY_SIZE = 8, ALWAYS_KEPT = 1 << 20 };
	void *cells = region->cells;
	size_t bytes = region->cell_bytes;
	uint64_t stale_serial = region->stale_serial + min_u64(launch->serials, MOST_SERIALS);
	if (cells && region->root && bytes <= MOST_KEPT_BY_SIZE * region->size + ALWAYS_KEPT &&
	    stale_serial < UINT32_MAX - MOST_SERIALS) {
		struct checked_memory *memory = memory_of(region->root);
		lock_acquire(&memory->lock);
		cells = memory->cells;
		bytes = memory->cell_bytes;
		memory->cells = region->cells;
		memory->cell_bytes = region->cell_bytes;
		memory->stale_serial = stale_serial;
		lock_release(&memory->lock);
	}
	if (cells)
		munmap(cells, bytes);
}

static bool prepare_region(struct checked_launch *launch, struct region *region)
{
	lock_acquire(&launch->lock);
	if (!launch->group_of_serial)
		launch->group_of_serial =
			reserve(launch->serial_bytes = MOST_SERIALS * sizeof *launch->group_of_serial);
	if (launch->group_of_serial && !region->cells)
		get_cells(region);
	lock_release(&launch->lock);
	if (!region->cells)
		report_unchecked(kernel_title(launch->info),
		                 "there is no memory to look for races through '%s'", region->argument);
	return region->cells;
}

static bool open_global_clock(struct check_thread *thread)
{
	struct checked_launch *launch = thread->launch;
	if (thread->next_serial == thread->end_serial) {
		uint32_t first = launch->serials < MOST_SERIALS
		                         ? atomic_fetch_add(&launch->serials, SERIALS_AT_A_TIME)
		                         : MOST_SERIALS;
		if (first >= MOST_SERIALS) {
			if (!atomic_exchange(&launch->lacks_serials, true))
				report_unchecked(kernel_title(launch->info),
				                 "it has too many groups, barriers and releases for all its "
				                 "races in global memory to be found");
			return false;
		}
		thread->next_serial = first ? first : 1;
		thread->end_serial = first + SERIALS_AT_A_TIME;
	}
	thread->clocks[GLOBAL_SPACE].now = thread->next_serial++;
	launch->group_of_serial[thread->clocks[GLOBAL_SPACE].now] = thread->group;
	return true;
}

static inline __attribute__((always_inline)) bool begin_visit(struct visit *v, struct check_thread *thread,
                                                              struct place place, uint32_t number)
{
	struct checked_launch *launch = thread->launch;
	const struct launch_object *object = &launch->objects[number];
	struct region *region = object->region;
	*v = (struct visit){ .thread = thread,
		             .place = place,
		             .object = number,
		             .space = region ? GLOBAL_SPACE : LOCAL_SPACE,
		             .has_sub_groups = launch->info->traits & KERNEL_RUNS_BY_SUB_GROUP };
	struct group_clock *clock = &thread->clocks[v->space];
	if (region) {
		if ((!atomic_load_explicit(&region->cells, memory_order_acquire) &&
		     !prepare_region(launch, region)) ||
		    (!clock->is_open && !open_global_clock(thread)))
			return false;
		v->cells = region->cells;
		v->region_offset = object->region_offset;
		v->granule_shift = region->granule_shift;
		v->base = v->stale = region->stale_serial;
	} else {
		clock->now += !clock->is_open;
		v->cells = thread->local_cells + object->first_cell;
		v->granule_shift = object->granule_shift;
		v->stale = clock->barrier;
	}
	clock->is_open = true;
	v->now = v->base + clock->now;
	v->own = (record)v->now << 32 | pack_place(launch->program, place) << (KIND_BITS + ITEM_BITS);
	return true;
}

static void end_visit(const struct visit *v)
{
	if (v->held)
		lock_release(v->held);
}

/* A third item of one sub-group adds nothing to what two have done at one place. */
static uint64_t first_two(uint64_t lanes)
{
	uint64_t rest = lanes & (lanes - 1);
	return (lanes & -lanes) | (rest & -rest);
}

static uint64_t lanes_that_matter(const struct chunk *chunk)
{
	const uint64_t *offsets = chunk->thread->state->offsets;
	unsigned first = __builtin_ctzll(chunk->lanes), last = 63 - __builtin_clzll(chunk->lanes);
	uint64_t differences = offsets[first] ^ offsets[last];
	for (unsigned lane = first; !differences && lane < last; lane++)
		differences |= offsets[lane] ^ offsets[first];
	return differences ? chunk->lanes : first_two(chunk->lanes);
}

/*
 * Most accesses take one cell, and find that all in it is stale, or has only been read since the last
 * barrier. These two deal with such cells as visit_cell() would, and return the other lanes.
 */
static inline uint64_t read_quickly(const struct visit *v, const struct chunk *chunk, uint64_t lanes)
{
	const uint64_t *offsets = chunk->thread->state->offsets;
	const uint64_t start = v->region_offset, fresh = (record)(v->stale + 1) << 32,
		       now = (record)v->now << 32;
	const record first_own = v->own | chunk->first_item << KIND_BITS,
		     step = chunk->thread->item_steps[0] << KIND_BITS;
	const unsigned shift = v->granule_shift;
	struct cell *cells = v->cells;
	uint64_t left = 0;
	for (; lanes; lanes &= lanes - 1) {
		unsigned lane = __builtin_ctzll(lanes);
		struct cell *cell = &cells[(start + offsets[lane]) >> shift];
		record own = first_own + lane * step, first = cell->others[0], second = cell->others[1];
		bool is_only_read = cell->last_write < fresh && !(first & WRITES);
		bool is_being_read = is_only_read && first >> 32 == now >> 32 && !v->has_sub_groups;
		if (is_only_read && first < fresh && second < fresh)
			cell->others[0] = own;
		else if (is_being_read && second < fresh)
			cell->others[1] = item_of(first) == item_of(own) ? second : own;
		else if (!is_being_read || second >> 32 != now >> 32 || second & WRITES)
			left |= lanes & -lanes;
	}
	return left;
}

static inline uint64_t write_quickly(const struct visit *v, const struct chunk *chunk, uint64_t lanes)
{
	const struct check_state *state = chunk->thread->state;
	const uint64_t start = v->region_offset, fresh = (record)(v->stale + 1) << 32,
		       now = (record)v->now << 32;
	const record first_own = v->own | chunk->first_item << KIND_BITS | WRITES,
		     step = chunk->thread->item_steps[0] << KIND_BITS;
	const record who = (record)UINT32_MAX << 32 | ((1 << ITEM_BITS) - 1) << KIND_BITS;
	const unsigned shift = v->granule_shift;
	struct cell *cells = v->cells;
	for (; lanes; lanes &= lanes - 1) {
		unsigned lane = __builtin_ctzll(lanes);
		struct cell *cell = &cells[(start + state->offsets[lane]) >> shift];
		record own = first_own + lane * step, self = now | (own & who);
		if ((cell->last_write >= fresh && (cell->last_write & who) != self) ||
		    (cell->others[0] >= fresh && (cell->others[0] & who) != self) || cell->others[1] >= fresh)
			break;
		*cell = (struct cell){ own, { 0, (uint32_t)state->values[lane] ^ HASH_MASK } };
	}
	return lanes;
}

/* False unless the lanes each take one whole cell, and one lock covers them all. That is then held. */
static inline bool begin_quickly(struct visit *v, const struct chunk *chunk, uint32_t bytes)
{
	if (bytes != 1u << v->granule_shift || !has_check(v->thread->launch, VARIANT_CHECKS_ALIGNMENT))
		return false;
	if (v->space == LOCAL_SPACE)
		return true;
	const uint64_t *offsets = chunk->thread->state->offsets;
	uint64_t first = v->region_offset + offsets[__builtin_ctzll(chunk->lanes)], differences = 0;
	for_each_lane(lane, chunk)
		differences |= (v->region_offset + offsets[lane]) ^ first;
	if (differences >> v->granule_shift >= CELLS_UNDER_A_LOCK)
		return false;
	hold_lock_for(v, first >> v->granule_shift);
	return true;
}

static void visit_lanes(struct visit *v, const struct chunk *chunk, uint32_t bytes)
{
	const struct check_state *state = chunk->thread->state;
	uint32_t flags = chunk->site->flags;
	for_each_lane(lane, chunk) {
		uint64_t value = flags == SITE_READS && bytes ? 0 : state->values[lane], scope = value >> 8;
		record own =
			v->own | item_of_lane(chunk, lane) << KIND_BITS | (flags & SITE_WRITES ? WRITES : 0);
		if (flags & SITE_IS_ATOMIC)
			own |= IS_ATOMIC |
			       (scope == SCOPE_DEVICE || scope == SCOPE_ALL_DEVICES ? 0 : OF_GROUP);
		record hash = flags & SITE_HAS_HASH ? (uint32_t)value ^ HASH_MASK : 0;
		visit_bytes(v, state->offsets[lane], bytes ? bytes : value, own, hash);
	}
}

void find_races(const struct chunk *chunk, uint32_t object, uint32_t bytes)
{
	uint32_t flags = chunk->site->flags & ~SITE_IS_TEXEL;
	struct visit v;
	if (!begin_visit(&v, chunk->thread, chunk->place, object))
		return;
	uint64_t lanes = flags == SITE_READS && bytes ? lanes_that_matter(chunk) : chunk->lanes;
	if (flags == SITE_READS && begin_quickly(&v, chunk, bytes))
		lanes = read_quickly(&v, chunk, lanes);
	else if (flags == (SITE_WRITES | SITE_HAS_HASH) && begin_quickly(&v, chunk, bytes))
		lanes = write_quickly(&v, chunk, lanes);
	if (lanes) {
		struct chunk rest = *chunk;
		rest.lanes = lanes;
		visit_lanes(&v, &rest, bytes);
	}
	end_visit(&v);
}

void find_races_of_copy(const struct chunk *chunk, const struct copy_side *side, uint32_t item)
{
	struct visit v;
	if (!begin_visit(&v, chunk->thread, (struct place){ side->site, chunk->place.context }, side->object))
		return;
	record own = v.own | item << KIND_BITS | OF_GROUP |
	             (chunk->thread->launch->program->sites[side->site].flags & SITE_WRITES ? WRITES : 0);
	for (uint64_t i = 0; i < side->count; i++)
		visit_bytes(&v, side->offset + i * side->stride, side->element, own, 0);
	end_visit(&v);
}

void pass_barrier(struct check_thread *thread, uint32_t fences, bool of_group, uint32_t sub_group)
{
	for (enum space space = 0; space < SPACES; space++) {
		struct group_clock *clock = &thread->clocks[space];
		if (!(fences & (space == LOCAL_SPACE ? FENCE_LOCAL : FENCE_GLOBAL)))
			continue;
		*(of_group ? &clock->barrier : &clock->sub_barriers[sub_group]) = clock->now;
		clock->is_open = false;
	}
}

void begin_clocks(struct check_thread *thread)
{
	struct group_clock *local = &thread->clocks[LOCAL_SPACE];
	if (local->now > INT32_MAX) {
		memset(thread->local_cells, 0, thread->launch->local_cell_count * sizeof(struct cell));
		*local = (struct group_clock){ 0 };
	}
	pass_barrier(thread, FENCE_LOCAL | FENCE_GLOBAL, true, 0);
}
