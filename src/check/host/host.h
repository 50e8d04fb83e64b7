/* Between the files that check what the host does. */
#pragma once

#include "check/findings/finding.h"
#include "core/memory/mapping.h"
#include "core/queue/queue.h"

/* calls.c */
enum { MOST_HOST_FRAMES = 16 };

/* Where the application is, and in which call. */
struct host_place {
	const char *call;
	int depth;
	void *frames[MOST_HOST_FRAMES];
};

void calls_start(void);
void find_host_place(struct host_place *place);
void add_host_frames(struct side *side, const struct host_place *place);

/* leaks.c */
void leaks_add(struct object *object, enum object_type type);
void leaks_remove(struct object *object);
void leaks_report(void);
void leaks_after_fork(void);

/* footprint.c: the bytes of one memory object that a command has touched in one way. */
enum touch { TOUCH_READ, TOUCH_WRITE, TOUCH_ATOMIC, TOUCHES };

struct run {
	uint64_t start, end;
};

struct footprint {
	struct footprint *next;
	struct mem *root; /* It has a reference until the footprint is in its history. */
	enum touch touch;
	char kernel[96], argument[48]; /* Empty for other commands. */
	/* Of the command, once it has retired. */
	struct host_place place;
	uint32_t chain, tick;
	size_t count;
	struct run runs[]; /* In order, and apart. */
};

/* These give NULL if nothing is touched or memory is short. One that would be very ragged is cut short. */
struct footprint *footprint_of_surface(const struct surface *surface, struct extent extent, enum touch touch);
/* From a bit for each byte, of which only those within the bounds may be set. */
struct footprint *footprint_of_bits(struct mem *root, const uint64_t *bits, struct run bounds,
                                    enum touch touch);
/* The first run of bytes that they share. It is empty if there is none. */
struct run footprints_meet(const struct footprint *a, const struct footprint *b);
bool footprint_covers(const struct footprint *whole, const struct footprint *part);
void footprints_free(struct footprint *list);

/* memory.c: what the checker keeps for an object that owns memory. */
struct checked_memory {
	struct lock lock;
	/*
	 * NULL while all of it counts as written. The memory behind it is kept, since a launch may be using
	 * it.
	 */
	_Atomic(uint8_t *) shadow;
	uint8_t *shadow_bytes;
	struct storage shadow_storage;
	atomic_bool is_freed; /* By clSVMFree, although a command still holds it. */

	/* For the race detector, between launches. */
	void *cells;
	size_t cell_bytes;
	uint32_t stale_serial;

	/* Under the lock of order.c, and newest first. */
	struct footprint *history, *mapped;
};

static inline struct checked_memory *memory_of(struct mem *mem)
{
	return mem_root(mem)->observed;
}

/*
 * An SVM allocation that is gone. Its memory is held back for a while, so that nothing else gets its address.
 */
struct freed_allocation {
	uintptr_t address;
	size_t size;
	struct storage storage;
};

enum { MOST_FREED_ALLOCATIONS = 1024 };

bool memory_made(struct mem *mem);
void memory_ended(struct mem *mem);
void memory_after_fork(void);
/* There is room for MOST_FREED_ALLOCATIONS. Returns their number. */
unsigned list_freed_allocations(struct freed_allocation *freed);
void mark_written(const struct surface *surface, struct extent extent);
void mark_all_written(struct mem *mem);
void copy_shadow(const struct copy *copy);

/* commands.c */
/* NULL if dependencies are not checked. */
struct node *node_of_command(const struct command *command);
void command_copied(struct command *copy, const struct command *replay);
void command_retired(struct queue *queue, struct command *command);
void commands_after_fork(void);

/* order.c. A node stands for a command or an event, among those that are ordered before and after it. */
struct node;

void order_queue_made(void);
void order_queue_ended(struct queue *queue);
void order_event_ended(struct event *event);
void order_after_fork(void);
struct node *node_create(void);
void node_drop(struct node *node);
void order_command_queued(struct queue *queue, struct command *command, const cl_event *wait_list,
                          cl_uint count);
void order_user_event_set(struct event *event);
void order_event_seen(struct event *event);
void order_queue_finished(struct queue *queue);

/* Whether another command could be unordered with one on this queue that touches the object. */
bool may_be_contended(const struct queue *queue, struct mem *root);
/* These take the footprint, which may be NULL. */
void node_add_footprint(struct node *node, struct footprint *footprint);
void node_open_mapping(struct node *node, struct footprint *region);
void node_close_mapping(struct node *node, struct footprint *region);
/* The command has retired. Judges its footprints, and lets go of the node. */
void node_settle(struct node *node, struct queue *queue);
