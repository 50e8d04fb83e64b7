/*
 * Which commands OpenCL orders, whatever order they happened to run in.
 *
 * Commands are dealt into chains, in each of which one follows another, and a clock has the latest command of
 * each chain that came before. A command's clock is worked out when it retires, as all that it waited for has
 * by then. The host has one clock for all its threads, since we cannot see how they synchronise.
 */
#include "check/check.h"
#include "check/host/host.h"
#include "check/notes.h"
#include "check/report.h"

#include <inttypes.h>
#include <stdlib.h>

/* Past these, the oldest commands count as ordered. */
enum { CHAINS = 64, LONGEST_HISTORY = 64 };

struct clock {
	uint32_t ticks[CHAINS];
};

struct node {
	unsigned refs;
	struct clock clock;
	struct node **earlier; /* What it waits for. */
	unsigned earlier_count;
	/* Gathers the clocks of the commands that its queue's next marker or barrier follows. */
	struct node *era;
	struct footprint *footprints;
	struct host_place place;
};

struct checked_queue {
	struct node *barrier, *era;
	struct clock retired;
};

static struct lock lock; /* For all nodes, queues and histories. */
static struct notes nodes_of_events;
static struct clock host, latest;
static unsigned next_victim;
static atomic_uint queue_count;

static void join(struct clock *to, const struct clock *from)
{
	for (int i = 0; i < CHAINS; i++)
		to->ticks[i] = to->ticks[i] > from->ticks[i] ? to->ticks[i] : from->ticks[i];
}

static struct node *blank_node(void)
{
	struct node *node = calloc(1, sizeof *node);
	if (node)
		node->refs = 1;
	else
		report_unchecked("", "there is no memory to follow the order of commands");
	return node;
}

static struct node *hold(struct node *node)
{
	if (node)
		node->refs++;
	return node;
}

/* This frees no other node: work_out_clock() has let go of the earlier ones. */
static void release(struct node *node)
{
	if (node && !--node->refs)
		free(node);
}

struct node *node_create(void)
{
	struct node *node = blank_node();
	if (node)
		find_host_place(&node->place);
	return node;
}

void node_drop(struct node *node)
{
	lock_acquire(&lock);
	release(node);
	lock_release(&lock);
}

void order_queue_made(void)
{
	queue_count++;
}

void order_queue_ended(struct queue *queue)
{
	struct checked_queue *checked = queue->observed;
	queue_count--;
	if (!checked)
		return;
	node_drop(checked->barrier);
	node_drop(checked->era);
	free(checked);
}

void order_event_ended(struct event *event)
{
	lock_acquire(&lock);
	release(notes_take(&nodes_of_events, event));
	lock_release(&lock);
}

void order_after_fork(void)
{
	lock = (struct lock){ 0 };
	nodes_of_events = (struct notes){ 0 };
	queue_count = 0;
}

static struct node *give_node(struct event *event, struct node *node)
{
	if (node && notes_put(&nodes_of_events, event, node))
		return node;
	release(node);
	return NULL;
}

/* A user event gets its node when it is first needed. */
static struct node *node_of(struct event *event)
{
	struct node *node = notes_get(&nodes_of_events, event);
	return node || event->queue ? node : give_node(event, blank_node());
}

static void follow(struct node *node, struct node *earlier)
{
	if (earlier && node->earlier)
		node->earlier[node->earlier_count++] = hold(earlier);
}

void order_command_queued(struct queue *queue, struct command *command, const cl_event *wait_list,
                          cl_uint count)
{
	struct node *node = node_of_command(command);
	if (!node)
		return;
	lock_acquire(&lock);
	struct checked_queue *checked =
		queue->observed ? queue->observed : (queue->observed = calloc(1, sizeof *checked));
	node->earlier = checked ? calloc(count + (size_t)2, sizeof *node->earlier) : NULL;
	node->clock = node->earlier ? host : latest;
	for (cl_uint i = 0; i < count; i++)
		follow(node, node_of((struct event *)wait_list[i]));
	if (checked) {
		follow(node, checked->barrier);
		if (command->follows_all || !checked->era) {
			follow(node, checked->era);
			release(checked->era);
			checked->era = blank_node();
		}
		node->era = hold(checked->era);
		if (command->is_barrier) {
			release(checked->barrier);
			checked->barrier = hold(node);
		}
	}
	if (command->event)
		give_node(command->event, hold(node));
	lock_release(&lock);
}

void order_user_event_set(struct event *event)
{
	lock_acquire(&lock);
	struct node *node = node_of(event);
	if (node)
		node->clock = host;
	lock_release(&lock);
}

void order_event_seen(struct event *event)
{
	lock_acquire(&lock);
	const struct node *node = notes_get(&nodes_of_events, event);
	if (node)
		join(&host, &node->clock);
	else if (event->queue && event->queue->observed) /* One of a command buffer's commands. */
		join(&host, &((struct checked_queue *)event->queue->observed)->retired);
	lock_release(&lock);
}

void order_queue_finished(struct queue *queue)
{
	lock_acquire(&lock);
	if (queue->observed)
		join(&host, &((struct checked_queue *)queue->observed)->retired);
	lock_release(&lock);
}

bool may_be_contended(const struct queue *queue, struct mem *root)
{
	lock_acquire(&lock);
	bool is_mapped = memory_of(root)->mapped;
	lock_release(&lock);
	return is_mapped || queue_count > 1 || queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
}

static bool ways_conflict(enum touch a, enum touch b)
{
	return a != b || a == TOUCH_WRITE;
}

static void describe(struct side *side, char *what, size_t room, const struct footprint *footprint,
                     const char *verb)
{
	static const char *const verbs[TOUCHES] = { "read", "written", "changed atomically" };
	verb = verb ? verb : verbs[footprint->touch];
	if (*footprint->kernel)
		snprintf(what, room, "%s by kernel %s through '%s', from %s", verb, footprint->kernel,
		         footprint->argument, footprint->place.call);
	else
		snprintf(what, room, "%s by %s", verb, footprint->place.call);
	side->what = what;
	add_host_frames(side, &footprint->place);
}

/* What to report once the lock is released: naming the host's frames takes the loader's. */
struct conflict {
	struct conflict *next;
	struct footprint *later, *earlier; /* Copies, without their runs. */
	struct run bytes;
	bool is_mapped;
};

static struct footprint *copy_heading(const struct footprint *footprint)
{
	struct footprint *copy = malloc(sizeof *copy);
	return copy ? memcpy(copy, footprint, sizeof *copy) : NULL;
}

static void compare(struct conflict **conflicts, const struct footprint *later,
                    const struct footprint *earlier, bool is_mapped)
{
	struct run bytes = ways_conflict(later->touch, earlier->touch) ? footprints_meet(later, earlier)
	                                                               : (struct run){ 0 };
	struct conflict *conflict = bytes.end ? malloc(sizeof *conflict) : NULL;
	if (!conflict)
		return;
	*conflict =
		(struct conflict){ *conflicts, copy_heading(later), copy_heading(earlier), bytes, is_mapped };
	*conflicts = conflict;
}

static void report_conflict(const struct conflict *conflict)
{
	/* The kernel comes first, whichever happened to run first. */
	bool swaps = strcmp(conflict->earlier->kernel, conflict->later->kernel) > 0;
	const struct footprint *first = swaps ? conflict->earlier : conflict->later,
			       *second = swaps ? conflict->later : conflict->earlier;
	char message[MESSAGE_BYTES], what[2][MESSAGE_BYTES];
	snprintf(message, sizeof message,
	         "%s bytes %" PRIu64 " to %" PRIu64 " of a memory object of %zu bytes%s",
	         conflict->is_mapped ? "it uses" : "nothing orders two commands that touch",
	         conflict->bytes.start, conflict->bytes.end - 1, first->root->size,
	         conflict->is_mapped ? ", which are mapped" : "");
	struct finding finding = new_finding(FINDING_MISSING_DEPENDENCY, message);
	finding.kernel = first->kernel;
	finding.object = first->argument;
	finding.has_extent = true;
	finding.offset = conflict->bytes.start;
	finding.size = first->root->size;
	describe(&finding.sides[0], what[0], sizeof what[0], first, NULL);
	describe(&finding.sides[1], what[1], sizeof what[1], second,
	         !conflict->is_mapped          ? NULL
	         : second->touch == TOUCH_READ ? "mapped for reading"
	                                       : "mapped for writing");
	report_finding(&finding);
}

static void report_conflicts(struct conflict *conflict)
{
	for (struct conflict *next; conflict; conflict = next) {
		next = conflict->next;
		if (conflict->later && conflict->earlier)
			report_conflict(conflict);
		free(conflict->later);
		free(conflict->earlier);
		free(conflict);
	}
}

void node_add_footprint(struct node *node, struct footprint *footprint)
{
	if (!footprint)
		return;
	struct conflict *conflicts = NULL;
	footprint->place = node->place;
	lock_acquire(&lock);
	for (const struct footprint *region = memory_of(footprint->root)->mapped;
	     *footprint->kernel && region; region = region->next)
		compare(&conflicts, footprint, region, true);
	footprint->next = node->footprints;
	node->footprints = footprint;
	lock_release(&lock);
	report_conflicts(conflicts);
}

void node_open_mapping(struct node *node, struct footprint *region)
{
	size_t bytes = region ? sizeof *region + region->count * sizeof *region->runs : 0;
	struct footprint *open = region ? malloc(bytes) : NULL;
	if (open) {
		memcpy(open, region, bytes);
		open->place = node->place;
		struct checked_memory *memory = memory_of(open->root);
		lock_acquire(&lock);
		open->next = memory->mapped;
		memory->mapped = open;
		lock_release(&lock);
	}
	node_add_footprint(node, region);
}

/* Only the start of the region counts, since that is all which clEnqueueSVMUnmap gives. */
void node_close_mapping(struct node *node, struct footprint *region)
{
	if (!region)
		return;
	lock_acquire(&lock);
	struct footprint **link = &memory_of(region->root)->mapped;
	while (*link && (*link)->runs[0].start != region->runs[0].start)
		link = &(*link)->next;
	struct footprint *open = *link;
	if (open)
		*link = open->next;
	lock_release(&lock);
	/* The region's reference passes to the mapping. */
	if (open)
		node_add_footprint(node, open);
	else
		object_unref(&region->root->base);
	free(region);
}

static unsigned take_chain(struct clock *clock)
{
	unsigned chain = 0;
	while (chain < CHAINS && clock->ticks[chain] != latest.ticks[chain])
		chain++;
	if (chain == CHAINS)
		chain = next_victim++ % CHAINS;
	clock->ticks[chain] = ++latest.ticks[chain];
	return chain;
}

/*
 * A footprint is forgotten once a later one stands for it: whatever would conflict with it, does with that.
 */
static void enter_history(struct footprint *footprint, const struct clock *clock, struct conflict **conflicts)
{
	struct checked_memory *memory = memory_of(footprint->root);
	unsigned length = 0;
	for (struct footprint **link = &memory->history, *earlier; (earlier = *link);) {
		bool is_ordered = clock->ticks[earlier->chain] >= earlier->tick;
		if (!is_ordered)
			compare(conflicts, footprint, earlier, false);
		bool is_stronger = footprint->touch == TOUCH_WRITE || footprint->touch == earlier->touch;
		if ((is_ordered && is_stronger && footprint_covers(footprint, earlier)) ||
		    ++length == LONGEST_HISTORY) {
			*link = earlier->next;
			free(earlier);
		} else {
			link = &earlier->next;
		}
	}
	footprint->next = memory->history;
	memory->history = footprint;
}

static void work_out_clock(struct node *node)
{
	for (unsigned i = 0; i < node->earlier_count; i++) {
		join(&node->clock, &node->earlier[i]->clock);
		release(node->earlier[i]);
	}
	free(node->earlier);
}

void node_settle(struct node *node, struct queue *queue)
{
	lock_acquire(&lock);
	work_out_clock(node);
	unsigned chain = node->footprints ? take_chain(&node->clock) : 0;
	if (node->era)
		join(&node->era->clock, &node->clock);
	release(node->era);
	if (queue->observed)
		join(&((struct checked_queue *)queue->observed)->retired, &node->clock);
	while (node->footprints) {
		struct footprint *footprint = node->footprints;
		struct mem *root = footprint->root;
		struct conflict *conflicts = NULL;
		node->footprints = footprint->next;
		footprint->chain = chain;
		footprint->tick = node->clock.ticks[chain];
		enter_history(footprint, &node->clock, &conflicts);
		lock_release(&lock);
		report_conflicts(conflicts);
		object_unref(&root->base);
		lock_acquire(&lock);
	}
	release(node);
	lock_release(&lock);
}
