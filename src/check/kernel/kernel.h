/* Between the files that check a running kernel. */
#pragma once

#include "check/host/host.h"
#include "check/launch.h"
#include "check/report.h"

#include <setjmp.h>

enum { SUB_GROUPS = KERNEL_MAX_GROUP_SIZE / KERNEL_SMALLEST_SUB_GROUP, CELL_LOCKS = 256 };
enum space { LOCAL_SPACE, GLOBAL_SPACE, SPACES };

/* Global memory that one or more of a launch's objects lie in. */
struct region {
	struct mem *root; /* With a reference. NULL for a variable of the program. */
	uint64_t size;
	const char *argument; /* The first that leads into it. */
	bool is_contended;    /* Its footprint is wanted in full. */

	/* For races. These are not looked for in a region that the kernel only reads. */
	bool is_written;
	unsigned granule_shift;
	_Atomic(struct cell *) cells;
	size_t cell_bytes;
	uint32_t stale_serial; /* Cells up to this are from earlier launches. */

	bool has_footprint;
	struct {
		_Atomic(uint64_t *) bits;
		_Atomic uint64_t start, end;
		struct storage storage;
	} touched[TOUCHES];
};

/* What all threads know of an object. */
struct launch_object {
	struct check_object entry;
	enum variable_space space;
	const struct mem *mem; /* Or NULL. */
	struct region *region; /* For global memory. */
	uint64_t region_offset;
	uint32_t pixel_bytes;
	bool is_freed;
	uint64_t freed_size;
	/* For local memory: where it is in scratch, and in the thread's shadow and cells. */
	uint64_t scratch_offset, shadow_offset, first_cell;
	unsigned granule_shift;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one for a launch. */
struct checked_launch {
	struct {
		_Alignas(CACHE_LINE_BYTES) struct lock lock;
	} cell_locks[CELL_LOCKS];

	struct check_request request;
	const struct check_program *program;
	const struct kernel_info *info;
	unsigned swapped; /* The program's dimension that runs as dimension 0. */

	struct launch_object *objects;
	uint32_t object_count; /* Those past the program's are SVM allocations, by address. */
	bool has_shared_memory;
	struct region *regions;
	uint32_t region_count;
	uint64_t local_shadow_bytes, local_cell_count;

	struct lock lock; /* For the next, and for making the regions' tables. */
	struct check_thread *idle_threads;
	uint64_t deadline_ns; /* Or 0. */
	atomic_bool is_overdue, is_abandoned;

	/* For races in global memory. A serial number stands for a stretch of one group's run. */
	_Atomic uint32_t serials;
	atomic_bool lacks_serials;
	uint32_t *group_of_serial;
	size_t serial_bytes;
	struct lock ordering_lock;
	_Atomic(struct ordering *) ordering;
	atomic_bool lacks_ordering;
};

/* The accesses of one group to one space, in time. */
struct group_clock {
	uint32_t now;     /* The latest serial number. */
	bool is_open;     /* The next access may have it too. */
	uint32_t barrier; /* Its value at the last barrier for this space, or else as the group began. */
	uint32_t sub_barriers[SUB_GROUPS];
};

/* A chain of calls and the site at its end. */
struct place {
	uint32_t site;
	uint64_t context;
};

/* A barrier that some items of a group or sub-group have reached. */
struct meeting {
	struct place place;
	uint64_t value;
	uint32_t fences, first_item, arrived;
	uint32_t number; /* How many came before. */
};

/* An async copy that has not been waited for. */
struct group_copy {
	struct meeting meeting;
	struct copy_side {
		uint32_t site, object, element, count;
		uint64_t offset, stride; /* In bytes. */
	} sides[2];                      /* The source and the target. */
};

/* What is kept for each item of the group. */
struct item_state {
	uint32_t meetings[2]; /* That it has reached, of its group and of its sub-group. */
	uint32_t copies;
};

enum { KNOWN_FINDINGS = 256, SAMPLED_LOOPS = 32 };

struct check_thread {
	struct check_thread *next;
	struct checked_launch *launch;
	char *scratch;
	uint8_t *local_shadow;
	struct cell *local_cells;
	uint64_t calls; /* Of the hook, for accesses. */
	bool spares_footprints;

	/*
	 * The group, in the dimensions of the launch as it runs. Items are numbered by their local linear id.
	 */
	uint64_t group, origin[3];
	uint32_t size[3], item_steps[3], item_count;
	struct item_state *items;
	struct group_clock clocks[SPACES];
	uint32_t next_serial, end_serial; /* Those that the thread has taken for global memory. */
	struct meeting meeting, sub_meetings[SUB_GROUPS];
	bool has_diverged;
	struct group_copy *copies;
	uint32_t copy_count, copy_capacity, counted_copies;
	struct copy_side sources[VARIANT_MOST_LANES];
	struct group_ordering *ordering;

	struct known_finding {
		uint64_t key, repeats;
		struct reported *reported;
	} known[KNOWN_FINDINGS];

	jmp_buf escape;
	struct sampled_loop {
		struct place place;
		uint64_t trips;
		struct work_item item;
	} loops[SAMPLED_LOOPS];
	uint64_t samples_left;

	struct check_state *state; /* It lies just after the thread. */
};

/* One call of the hook. */
struct chunk {
	struct check_thread *thread;
	struct place place;
	const struct check_site *site;
	uint64_t lanes;
	uint64_t global_id[3];
	uint32_t first_item; /* If the kernel runs group by group. */
};

#define for_each_lane(lane, chunk)                        \
	for (uint64_t lane##_left = (chunk)->lanes, lane; \
	     lane##_left && ((lane) = __builtin_ctzll(lane##_left), true); lane##_left &= lane##_left - 1)

static inline uint32_t item_of_lane(const struct chunk *chunk, unsigned lane)
{
	return chunk->first_item + lane * chunk->thread->item_steps[0];
}

static inline uint32_t sub_group_of(const struct check_thread *thread, uint32_t item)
{
	return item >> __builtin_ctz(kernel_sub_group_size(thread->launch->info));
}

/* From a dimension of the program to that of the launch as it runs. */
static inline unsigned as_run(const struct checked_launch *launch, unsigned d)
{
	return d == launch->swapped ? 0 : d ? d : launch->swapped;
}

static inline bool has_check(const struct checked_launch *launch, enum variant_flag flag)
{
	return launch->request.variant_flags & flag;
}

static inline bool wants_footprint(const struct check_thread *thread, const struct region *region)
{
	return region->is_contended || (region->has_footprint && !thread->spares_footprints);
}

/* objects.c. The first is false if out of memory. */
bool find_objects_of(struct checked_launch *launch);
void release_objects_of(struct checked_launch *launch);
void fill_table(struct check_thread *thread);
uint32_t locate_object(const struct check_thread *thread, uint64_t address);

/* wording.c */
struct work_item item_in_lane(const struct chunk *chunk, unsigned lane);
struct work_item item_in_group(const struct checked_launch *launch, uint64_t group, uint32_t item);
struct finding begin_finding(const struct checked_launch *launch, enum finding_kind kind, const char *message,
                             uint32_t object);
/* A context of UINT64_MAX is not known. */
void describe_side(const struct checked_launch *launch, struct side *side, const char *what,
                   struct place place, struct work_item item);
void add_kernel_frame(const struct checked_launch *launch, struct side *side, const struct check_line *line);

struct phrase {
	char text[160];
};

struct phrase object_phrase(const struct checked_launch *launch, uint32_t object); /* "argument 'out'" */
struct phrase access_phrase(const struct checked_launch *launch, uint32_t site,
                            uint64_t bytes); /* "write of 4 bytes" */
/*
 * Wording a finding takes far longer than finding it again. This gives NULL for a repeat, which it counts,
 * and otherwise a place for what report_finding() returns.
 */
struct reported **unless_known(struct check_thread *thread, struct place place, uint32_t object,
                               uint64_t detail);
void report_repeats(struct check_thread *thread);

/* faults.c */
void report_fault(const struct chunk *chunk, unsigned lane);
void on_fault(const struct chunk *chunk);
void on_index(const struct chunk *chunk);
void on_use(const struct chunk *chunk);

/* touches.c */
void on_access(const struct chunk *chunk);
void note_touch(struct checked_launch *launch, struct region *region, enum touch touch, uint64_t start,
                uint64_t end);
void hand_over_footprints(struct checked_launch *launch);

/* races.c */
enum { CELL_BYTES = 24 };
/* All lanes have that object. If `bytes` is 0, their values have their sizes. */
void find_races(const struct chunk *chunk, uint32_t object, uint32_t bytes);
/* For each element, on behalf of the group. */
void find_races_of_copy(const struct chunk *chunk, const struct copy_side *side, uint32_t item);
void begin_clocks(struct check_thread *thread);
/* For the group, or else for one sub-group. */
void pass_barrier(struct check_thread *thread, uint32_t fences, bool of_group, uint32_t sub_group);
void put_cells_away(struct checked_launch *launch, struct region *region);

/* An access of a race. */
struct racer {
	struct place place;
	uint64_t group;
	uint32_t item;
};

void report_race(struct check_thread *thread, uint32_t object, uint64_t offset, struct racer now,
                 struct racer before);

/* ordering.c: what atomics and fences order. */
void on_fence(const struct chunk *chunk);
void on_release(const struct chunk *chunk); /* Any atomic that writes. */
void on_acquire(const struct chunk *chunk);
void share_at_barrier(struct check_thread *thread, uint32_t first_item, uint32_t end_item);
/* Whether the item has acquired what was released after that access. */
bool has_acquired(struct check_thread *thread, uint32_t item, enum space space, uint32_t group,
                  uint32_t other_item, uint32_t serial);
void forget_group_ordering(struct check_thread *thread);
void free_ordering(struct checked_launch *launch);

/* meetings.c */
void on_arrival(const struct chunk *chunk);
void on_departure(const struct chunk *chunk);
void on_copy(const struct chunk *chunk);
void compare_with_copies(const struct chunk *chunk, uint32_t object, unsigned lane, uint64_t bytes);
void end_meetings(struct check_thread *thread);

/* timeout.c */
void on_loop(const struct chunk *chunk);
/* Between groups. False if no more are to run. */
bool has_time_left(struct check_thread *thread);
