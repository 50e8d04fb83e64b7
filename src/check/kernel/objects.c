/* The memory that a launch may reach: its arguments, the kernel's variables, and SVM allocations. */
#include "check/check.h"
#include "check/kernel/kernel.h"
#include "core/memory/image.h"
#include "core/memory/svm.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct check_object foreign = { .size = INT64_MAX };

/* The allocations of the context, and those that it has lately freed. */
struct allocations {
	struct mem **live; /* With references. */
	size_t live_count, capacity;
	bool failed;
	struct freed_allocation *freed;
	unsigned freed_count;
};

static void add_allocation(struct mem *allocation, void *list)
{
	struct allocations *all = list;
	if (all->live_count == all->capacity) {
		size_t capacity = 2 * all->capacity + 16;
		struct mem **live = reallocarray(all->live, capacity, sizeof *live);
		all->failed |= !live;
		if (!live)
			return;
		all->live = live;
		all->capacity = capacity;
	}
	object_ref(&allocation->base);
	all->live[all->live_count++] = allocation;
}

static void list_allocations(const struct checked_launch *launch, struct allocations *all)
{
	bool has_stray_pointer = false;
	for (uint32_t i = 0; i < launch->info->arg_count; i++)
		has_stray_pointer |=
			!launch_mems(command_launch(launch->request.command))[i] &&
			argument_svm_pointer(launch->request.given_arguments, &launch->info->args[i]);
	if (launch->program->addresses)
		svm_visit(launch->request.queue->context, add_allocation, all);
	if (!launch->program->addresses && !has_stray_pointer)
		return;
	all->freed = malloc(MOST_FREED_ALLOCATIONS * sizeof *all->freed);
	all->failed |= !all->freed;
	all->freed_count = all->freed ? list_freed_allocations(all->freed) : 0;
}

static void place_in_region(struct checked_launch *launch, struct launch_object *object, struct mem *root,
                            const struct check_variable *use, uint32_t searched)
{
	struct region *region = launch->regions;
	while (region < launch->regions + searched && (!root || region->root != root))
		region++;
	if (region == launch->regions + searched) {
		region = &launch->regions[launch->region_count++];
		*region = (struct region){ .root = root,
			                   .size = root ? root->size : object->entry.size,
			                   .argument = use->name ? launch->program->text + use->name
			                                         : "a pointer",
			                   .granule_shift = __builtin_ctz(use->granule) };
		if (root)
			object_ref(&root->base);
		/* Kernels and the host may talk to each other through such memory. */
		region->has_footprint = root && check_wants(FINDING_MISSING_DEPENDENCY) &&
		                        !(root->flags & CL_MEM_SVM_ATOMICS);
		region->is_contended = region->has_footprint && may_be_contended(launch->request.queue, root);
	}
	object->space = VARIABLE_GLOBAL;
	object->region = region;
	object->region_offset = root ? object->entry.address - (uintptr_t)root->data : 0;
	uint64_t bits = use->granule | object->region_offset | object->pixel_bytes;
	if (object->pixel_bytes)
		bits |= ((const struct image *)object->mem)->layout.pitch[1] |
		        ((const struct image *)object->mem)->layout.pitch[2];
	region->granule_shift = min_u64(region->granule_shift, __builtin_ctzll(bits));
	region->is_written |= use->is_written && has_check(launch, VARIANT_CHECKS_RACES);
}

static void describe_mem(struct checked_launch *launch, struct launch_object *object, struct mem *mem,
                         const struct check_variable *use, uint32_t searched)
{
	struct mem *root = mem_root(mem);
	uint8_t *shadow = memory_of(mem)->shadow;
	cl_mem_flags access = check_wants(FINDING_READ_ONLY) ? mem->flags : 0;
	object->mem = mem;
	object->is_freed = mem_is_svm_allocation(mem) && memory_of(mem)->is_freed;
	object->pixel_bytes =
		mem->type == CL_MEM_OBJECT_BUFFER ? 0 : ((const struct image *)mem)->layout.pitch[0];
	object->entry = (struct check_object){
		.address = (uintptr_t)mem->data,
		.size = object->is_freed ? 0 : mem->size,
		.shadow = shadow ? shadow + (mem->data - root->data) : NULL,
		.flags = OBJECT_IS_GLOBAL | (shadow ? OBJECT_HAS_SHADOW : 0) |
		         (access & CL_MEM_READ_ONLY ? OBJECT_DENIES_WRITES : 0) |
		         (access & CL_MEM_WRITE_ONLY ? OBJECT_DENIES_READS : 0),
	};
	if (access & CL_MEM_READ_ONLY && root->flags & CL_MEM_USE_HOST_PTR)
		object->entry.flags |= OBJECT_IS_CONSTANT;
	launch->has_shared_memory |= mem->svm != NULL;
	place_in_region(launch, object, root, use, searched);
}

static void describe_freed(struct launch_object *object, const struct freed_allocation *freed)
{
	*object = (struct launch_object){ .entry.address = freed->address,
		                          .space = VARIABLE_GLOBAL,
		                          .is_freed = true,
		                          .freed_size = freed->size };
}

static void describe_local(struct checked_launch *launch, struct launch_object *object, uint64_t size,
                           uint64_t scratch_offset, const struct check_variable *use)
{
	bool finds_races = has_check(launch, VARIANT_CHECKS_RACES),
	     follows_values = has_check(launch, VARIANT_CHECKS_VALUES);
	*object = (struct launch_object){
		.entry = { .size = size,
		           .flags = (finds_races ? OBJECT_IS_WATCHED : 0) |
		                    (follows_values ? OBJECT_HAS_SHADOW : 0) },
		.space = VARIABLE_LOCAL,
		.scratch_offset = scratch_offset,
		.shadow_offset = launch->local_shadow_bytes,
		.first_cell = launch->local_cell_count,
		.granule_shift = __builtin_ctz(use->granule),
	};
	launch->local_shadow_bytes += follows_values ? align_up(size, KERNEL_ALIGNMENT) : 0;
	launch->local_cell_count += finds_races ? divide_up(size, use->granule) : 0;
}

static void describe_argument(struct checked_launch *launch, uint32_t index, const struct allocations *all)
{
	const struct kernel_arg_info *arg = &launch->info->args[index];
	const struct check_variable *use = &launch->program->variables[OBJECT_FIRST_ARGUMENT + index];
	struct launch_object *object = &launch->objects[OBJECT_FIRST_ARGUMENT + index];
	struct mem *mem = launch_mems(command_launch(launch->request.command))[index];
	uintptr_t pointer = (uintptr_t)argument_svm_pointer(launch->request.given_arguments, arg);
	if (arg->kind == KERNEL_ARG_LOCAL) {
		describe_local(launch, object, argument_word(launch->request.given_arguments, arg),
		               launch->program->local_arguments +
		                       argument_word(launch->request.arguments, arg),
		               use);
	} else if (mem) {
		describe_mem(launch, object, mem, use, launch->region_count);
	} else if (pointer) {
		object->entry = foreign;
		launch->has_shared_memory = true;
		for (unsigned i = 0; i < all->freed_count; i++)
			if (pointer - all->freed[i].address < all->freed[i].size)
				describe_freed(object, &all->freed[i]);
	} else if (arg->kind == KERNEL_ARG_VALUE) {
		object->entry.size = arg->size;
	}
	object->entry.start = pointer ? pointer - object->entry.address : 0;
}

static void describe_variable(struct checked_launch *launch, uint32_t number)
{
	const struct check_variable *variable = &launch->program->variables[number];
	struct launch_object *object = &launch->objects[number];
	*object = (struct launch_object){ .entry.size = variable->size, .space = variable->space };
	if (variable->space == VARIABLE_LOCAL) {
		describe_local(launch, object, variable->size, variable->offset, variable);
	} else if (variable->space == VARIABLE_CONSTANT) {
		object->entry.address =
			launch->program->addresses ? (uintptr_t)launch->program->addresses[number] : 0;
		object->entry.flags = OBJECT_IS_CONSTANT;
	} else if (variable->space == VARIABLE_GLOBAL) {
		object->entry.address = (uintptr_t)launch->request.range->variables + variable->offset;
		object->entry.flags = OBJECT_IS_GLOBAL;
		place_in_region(launch, object, NULL, variable, launch->region_count);
	}
}

static int by_address(const void *left, const void *right)
{
	uint64_t a = ((const struct launch_object *)left)->entry.address,
		 b = ((const struct launch_object *)right)->entry.address;
	return (a > b) - (a < b);
}

static void describe_allocations(struct checked_launch *launch, const struct allocations *all)
{
	struct launch_object *first = &launch->objects[launch->object_count];
	uint32_t searched = launch->region_count;
	for (size_t i = 0; i < all->live_count; i++)
		describe_mem(launch, &launch->objects[launch->object_count++], all->live[i],
		             &launch->program->variables[OBJECT_FOREIGN], searched);
	for (unsigned i = 0; i < all->freed_count; i++)
		describe_freed(&launch->objects[launch->object_count++], &all->freed[i]);
	qsort(first, all->live_count + all->freed_count, sizeof *first, by_address);
}

bool find_objects_of(struct checked_launch *launch)
{
	const struct check_program *program = launch->program;
	struct allocations all = { 0 };
	list_allocations(launch, &all);
	size_t shared = all.live_count;
	for (uint32_t i = 0; i < program->variable_count; i++)
		shared += program->variables[i].space == VARIABLE_GLOBAL ||
		          program->variables[i].space == VARIABLE_NONE;
	launch->objects = calloc(program->variable_count + all.live_count + all.freed_count + 1,
	                         sizeof *launch->objects);
	launch->regions = calloc(shared + 1, sizeof *launch->regions);
	bool has_memory = launch->objects && launch->regions && !all.failed;
	if (has_memory) {
		launch->object_count = program->variable_count;
		launch->objects[OBJECT_FOREIGN].entry = foreign;
		for (uint32_t i = 0; i < launch->info->arg_count; i++)
			describe_argument(launch, i, &all);
		for (uint32_t i = OBJECT_FIRST_ARGUMENT + launch->info->arg_count;
		     i < program->variable_count; i++)
			describe_variable(launch, i);
		if (program->addresses)
			describe_allocations(launch, &all);
	}
	for (size_t i = 0; i < all.live_count; i++)
		object_unref(&all.live[i]->base);
	free(all.live);
	free(all.freed);
	return has_memory;
}

void release_objects_of(struct checked_launch *launch)
{
	for (struct region *region = launch->regions; region < launch->regions + launch->region_count;
	     region++) {
		put_cells_away(launch, region);
		if (region->root)
			object_unref(&region->root->base);
	}
	free(launch->regions);
	free(launch->objects);
}

void fill_table(struct check_thread *thread)
{
	const struct checked_launch *launch = thread->launch;
	for (uint32_t i = 0; i < launch->object_count; i++) {
		const struct launch_object *object = &launch->objects[i];
		const struct region *region = object->region;
		struct check_object *entry = &thread->state->table[i];
		*entry = object->entry;
		if (object->space == VARIABLE_LOCAL) {
			entry->address = object->scratch_offset == UINT64_MAX
			                         ? 0
			                         : (uintptr_t)thread->scratch + object->scratch_offset;
			entry->shadow = thread->local_shadow + object->shadow_offset;
		} else if (region && (region->is_written || wants_footprint(thread, region))) {
			entry->flags |= OBJECT_IS_WATCHED;
		}
	}
}

static uint64_t extent_of(const struct check_thread *thread, uint32_t object)
{
	return max_u64(thread->state->table[object].size, thread->launch->objects[object].freed_size);
}

/* 0 within the object, 1 at its end, and more further off. */
static uint64_t distance_from(const struct check_thread *thread, uint32_t object, uint64_t address)
{
	uint64_t start = thread->state->table[object].address, end = start + extent_of(thread, object);
	return !start            ? UINT64_MAX
	       : address < start ? start - address + 1
	       : address < end   ? 0
	                         : address - end + 1;
}

static uint32_t find_allocation(const struct check_thread *thread, uint64_t address)
{
	uint32_t first = thread->launch->program->variable_count, low = first,
		 high = thread->launch->object_count;
	while (low < high) {
		uint32_t middle = low + (high - low) / 2;
		if (thread->state->table[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low > first ? low - 1 : OBJECT_NOWHERE;
}

static bool is_mapped(uint64_t address)
{
	unsigned char is_resident;
	return !mincore((void *)(uintptr_t)(address & -(uint64_t)getpagesize()), 1, &is_resident);
}

/*
 * A program may keep a pointer that is a little outside its object, such as to the halo of a picture. But
 * where the host shares memory, anything may lie beside an object. Of two that overlap, the larger is the
 * safer guess.
 */
uint32_t locate_object(const struct check_thread *thread, uint64_t address)
{
	enum { NEAR = 64 << 10 };
	const struct checked_launch *launch = thread->launch;
	uint32_t nearest = find_allocation(thread, address);
	uint64_t least = distance_from(thread, nearest, address);
	for (uint32_t object = OBJECT_FIRST_ARGUMENT; object < launch->program->variable_count; object++) {
		uint64_t distance = distance_from(thread, object, address);
		if (distance < least ||
		    (distance == least && extent_of(thread, object) >= extent_of(thread, nearest))) {
			nearest = object;
			least = distance;
		}
	}
	if (least <= 1)
		return nearest;
	uint64_t frames = launch->program->local_arguments + launch->request.range->local_bytes,
		 at = address - (uintptr_t)thread->scratch;
	if (at >= frames && at < kernel_scratch_bytes(launch->request.code, launch->request.range))
		return OBJECT_FOREIGN;
	if (least <= NEAR && !launch->has_shared_memory)
		return nearest;
	return is_mapped(address) ? OBJECT_FOREIGN : OBJECT_NOWHERE;
}
