/* Gives each thread of a launch its state, runs its groups, and passes on the kernel's calls. */
#include "check/check.h"
#include "check/kernel/kernel.h"
#include "util/float_mode.h"
#include "util/host_time.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
	THREAD_BYTES =
		(sizeof(struct check_thread) + CACHE_LINE_BYTES - 1) / CACHE_LINE_BYTES * CACHE_LINE_BYTES,
	/* After so many calls, a thread stops recording the footprints that no other command can yet meet. */
	CALLS_FOR_FOOTPRINTS = 1 << 13,
};

static struct check_thread *thread_of(struct check_state *state)
{
	return (struct check_thread *)((char *)state - THREAD_BYTES);
}

static void hook(struct check_state *state, uint32_t site, uint64_t context, uint64_t lanes, uint64_t x,
                 uint64_t y, uint64_t z)
{
	static void (*const handlers[])(const struct chunk *) = {
		[SITE_FAULT] = on_fault,      [SITE_ACCESS] = on_access,    [SITE_ACQUIRE] = on_acquire,
		[SITE_FENCE] = on_fence,      [SITE_ARRIVAL] = on_arrival,  [SITE_DEPARTURE] = on_departure,
		[SITE_COPY_SOURCE] = on_copy, [SITE_COPY_TARGET] = on_copy, [SITE_USE] = on_use,
		[SITE_LOOP] = on_loop,        [SITE_INDEX] = on_index,
	};
	struct check_thread *thread = thread_of(state);
	struct chunk chunk = { thread, { site, context }, &thread->launch->program->sites[site],
		               lanes,  { x, y, z },       0 };
	for (int d = 0; d < 3; d++)
		chunk.first_item += (chunk.global_id[d] - thread->origin[d]) * thread->item_steps[d];
	handlers[chunk.site->action](&chunk);
}

static uint32_t locate(struct check_state *state, uint64_t address)
{
	return locate_object(thread_of(state), address);
}

static void free_thread(struct check_thread *thread)
{
	forget_group_ordering(thread);
	free(thread->local_shadow);
	free(thread->local_cells);
	free(thread->items);
	free(thread->copies);
	free(thread);
}

static struct check_thread *create_thread(struct checked_launch *launch)
{
	size_t bytes = THREAD_BYTES + sizeof(struct check_state) +
	               launch->object_count * sizeof(struct check_object);
	struct check_thread *thread = aligned_alloc(CACHE_LINE_BYTES, align_up(bytes, CACHE_LINE_BYTES));
	if (!thread)
		return NULL;
	const uint32_t *size = launch->request.range->local_size;
	*thread = (struct check_thread){
		.launch = launch,
		.local_shadow =
			aligned_alloc(KERNEL_ALIGNMENT, launch->local_shadow_bytes + KERNEL_ALIGNMENT),
		.local_cells = calloc(launch->local_cell_count + 1, CELL_BYTES),
		.items = calloc((size_t)size[0] * size[1] * size[2], sizeof *thread->items),
		.state = (struct check_state *)((char *)thread + THREAD_BYTES),
	};
	if (!thread->local_shadow || !thread->local_cells || !thread->items) {
		free_thread(thread);
		return NULL;
	}
	*thread->state =
		(struct check_state){ .launch = *launch->request.range, .hook = hook, .locate = locate };
	return thread;
}

static struct check_thread *take_thread(struct checked_launch *launch, char *scratch)
{
	lock_acquire(&launch->lock);
	/* Preferably the one that this CPU had before. */
	struct check_thread **link = &launch->idle_threads;
	while (*link && (*link)->scratch != scratch)
		link = &(*link)->next;
	struct check_thread *thread = *link;
	if (thread)
		*link = thread->next;
	lock_release(&launch->lock);
	if (!thread && (thread = create_thread(launch))) {
		thread->scratch = scratch;
		fill_table(thread);
	}
	return thread;
}

static void begin_group(struct check_thread *thread, uint64_t group)
{
	const struct checked_launch *launch = thread->launch;
	const struct kernel_launch *range = launch->request.range;
	struct work_item first = item_in_group(launch, group, 0);
	thread->group = group;
	thread->item_count = 1;
	for (unsigned given = 0; given < 3; given++) {
		unsigned d = as_run(launch, given);
		thread->origin[d] = first.global_id[given];
		thread->size[d] =
			min_u64(range->local_size[d],
		                range->global_offset[d] + range->global_size[d] - thread->origin[d]);
		thread->item_steps[d] = thread->item_count;
		thread->item_count *= thread->size[d];
	}
	if (has_check(launch, VARIANT_CHECKS_VALUES))
		memset(thread->local_shadow, SHADOW_UNWRITTEN, launch->local_shadow_bytes);
	begin_clocks(thread);
}

static __attribute__((noinline)) void run_groups(struct check_thread *thread, uint64_t *counts,
                                                 uint64_t first, uint64_t end)
{
	const struct check_request *request = &thread->launch->request;
	if (!has_check(thread->launch, VARIANT_CHECKS_BY_GROUP)) {
		if (has_time_left(thread))
			request->code->run(&thread->state->launch, request->arguments, thread->scratch,
			                   counts, first, end);
		return;
	}
	for (uint64_t group = first; group < end && has_time_left(thread); group++) {
		bool had_calls_left = thread->calls < CALLS_FOR_FOOTPRINTS;
		begin_group(thread, group);
		request->code->run(&thread->state->launch, request->arguments, thread->scratch, counts, group,
		                   group + 1);
		end_meetings(thread);
		forget_group_ordering(thread);
		if (had_calls_left && thread->calls >= CALLS_FOR_FOOTPRINTS) {
			thread->spares_footprints = true;
			fill_table(thread);
		}
	}
}

static void run_until_abandoned(struct check_thread *thread, uint64_t *counts, uint64_t first, uint64_t end)
{
	if (!_setjmp(thread->escape))
		run_groups(thread, counts, first, end);
	else
		float_mode_set(FLOAT_MODE_DEFAULT);
}

void checked_launch_run(struct checked_launch *launch, void *scratch, uint64_t *counts, uint64_t first_group,
                        uint64_t end_group)
{
	struct check_thread *thread = take_thread(launch, scratch);
	if (!thread) {
		report_unchecked(launch->info->name, "there is no memory to check the launch, so it fails");
		launch->is_abandoned = true;
		return;
	}
	run_until_abandoned(thread, counts, first_group, end_group);
	if (thread->samples_left)
		has_time_left(thread);
	lock_acquire(&launch->lock);
	thread->next = launch->idle_threads;
	launch->idle_threads = thread;
	lock_release(&launch->lock);
}

struct checked_launch *checked_launch_begin(const struct check_request *request)
{
	struct checked_launch *launch = aligned_alloc(_Alignof(struct checked_launch), sizeof *launch);
	if (!launch)
		return NULL;
	memset(launch, 0, sizeof *launch);
	launch->request = *request;
	launch->program = request->code->checks;
	launch->info = command_launch(request->command)->info;
	launch->swapped = has_check(launch, VARIANT_TRANSPOSED) ? kernel_dense_dimension(launch->info) : 0;
	if (!find_objects_of(launch)) {
		checked_launch_end(launch);
		return NULL;
	}
	report_checked_launch();
	launch->deadline_ns = check_timeout_ns() ? host_time_ns() + check_timeout_ns() : 0;
	return launch;
}

bool checked_launch_end(struct checked_launch *launch)
{
	for (struct check_thread *thread = launch->idle_threads, *next; thread; thread = next) {
		next = thread->next;
		report_repeats(thread);
		free_thread(thread);
	}
	hand_over_footprints(launch);
	release_objects_of(launch);
	free_ordering(launch);
	if (launch->group_of_serial)
		munmap(launch->group_of_serial, launch->serial_bytes);
	bool has_ended = !launch->is_abandoned;
	free(launch);
	return has_ended;
}
