/* What each kind of command does to memory. A checked kernel has told that itself by the time it retires. */
#include "check/check.h"
#include "check/host/host.h"
#include "check/notes.h"
#include "check/report.h"
#include "core/memory/svm.h"
#include "core/queue/launch.h"

#include <stdlib.h>

struct checked_command {
	struct node *node;
	struct mapping
		mapping; /* Its object's `mem` is NULL if there is none, and otherwise has a reference. */
};

static struct lock lock;
/* To struct checked_command. The commands of a command buffer share that of its replay, and count as one. */
static struct notes commands;

void commands_after_fork(void)
{
	lock = (struct lock){ 0 };
	commands = (struct notes){ 0 };
}

static struct checked_command *take_note(const struct command *command)
{
	lock_acquire(&lock);
	struct checked_command *checked = notes_take(&commands, command);
	lock_release(&lock);
	return checked;
}

struct node *node_of_command(const struct command *command)
{
	lock_acquire(&lock);
	const struct checked_command *checked = notes_get(&commands, command);
	lock_release(&lock);
	return checked ? checked->node : NULL;
}

void command_copied(struct command *copy, const struct command *replay)
{
	lock_acquire(&lock);
	notes_put(&commands, copy, notes_get(&commands, replay));
	lock_release(&lock);
}

static void let_go(struct checked_command *checked)
{
	if (checked->mapping.object.mem)
		object_unref(&checked->mapping.object.mem->base);
	free(checked);
}

void check_command_made(struct command *command, const struct mapping *mapping)
{
	struct checked_command *checked = calloc(1, sizeof *checked);
	lock_acquire(&lock);
	bool is_noted = checked && notes_put(&commands, command, checked);
	lock_release(&lock);
	if (!is_noted) {
		free(checked);
		report_unchecked("", "there is no memory to follow a command");
		return;
	}
	checked->node = check_wants(FINDING_MISSING_DEPENDENCY) ? node_create() : NULL;
	if (mapping && mapping->object.mem) {
		checked->mapping = *mapping;
		object_ref(&mapping->object.mem->base);
	}
}

void check_command_dropped(struct command *command)
{
	struct checked_command *checked = take_note(command);
	if (checked) {
		node_drop(checked->node);
		let_go(checked);
	}
}

static void touch(struct node *node, const struct surface *surface, struct extent extent, enum touch touch)
{
	if (node)
		node_add_footprint(node, footprint_of_surface(surface, extent, touch));
}

/* The host's side of a read may be an SVM allocation. */
static void note_copy(struct queue *queue, struct node *node, struct copy copy)
{
	struct mem *allocation = copy.to.mem ? NULL : svm_hold(queue->context, copy.to.address);
	if (allocation && surface_span(&copy.to, copy.extent) <=
	                          (size_t)(allocation->data + allocation->size - copy.to.address))
		copy.to.mem = allocation;
	copy_shadow(&copy);
	touch(node, &copy.from, copy.extent, TOUCH_READ);
	touch(node, &copy.to, copy.extent, TOUCH_WRITE);
	if (allocation)
		object_unref(&allocation->base);
}

static void note_mapping(const struct checked_command *checked, bool opens)
{
	const struct mapping *mapping = &checked->mapping;
	enum touch way = mapping->flags == CL_MAP_READ ? TOUCH_READ : TOUCH_WRITE;
	if (opens && way == TOUCH_WRITE)
		mark_written(&mapping->object, mapping->extent);
	/* To map such memory is only to wait. */
	if (!checked->node || mem_root(mapping->object.mem)->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)
		return;
	(opens ? node_open_mapping : node_close_mapping)(
		checked->node, footprint_of_surface(&mapping->object, mapping->extent, way));
}

static void mark_allocation(struct mem *allocation, void *unused)
{
	(void)unused;
	memory_of(allocation)->shadow = NULL;
}

/* It may have written anything that it could reach. */
static void note_unchecked_launch(struct queue *queue, const struct launch *launch)
{
	bool is_on_cpu = queue->device->info.type & CL_DEVICE_TYPE_CPU,
	     is_chosen = check_variant_flags(launch->info);
	if (is_on_cpu && is_chosen)
		return;
	if (is_chosen)
		report_unchecked(kernel_title(launch->info),
		                 "only the CPU device checks kernels, and this ran on %s",
		                 queue->device->info.name);
	bool has_svm = false;
	for (uint32_t i = 0; i < launch->mem_count; i++) {
		struct mem *mem = launch_mems(launch)[i];
		has_svm |= mem && mem->svm;
		if (mem && !(mem->flags & CL_MEM_READ_ONLY))
			mark_all_written(mem);
	}
	if (has_svm)
		svm_visit(queue->context, mark_allocation, NULL);
}

static void note_work(struct queue *queue, struct command *command, const struct checked_command *checked)
{
	cl_command_type type = command->type;
	if (checked->mapping.object.mem) {
		note_mapping(checked, type != CL_COMMAND_UNMAP_MEM_OBJECT && type != CL_COMMAND_SVM_UNMAP);
	} else if (command->kind == COMMAND_COPY) {
		note_copy(queue, checked->node, *(const struct copy *)command_payload(command));
	} else if (command->kind == COMMAND_FILL) {
		const struct fill *fill = command_payload(command);
		mark_written(&fill->to, fill->extent);
		touch(checked->node, &fill->to, fill->extent, TOUCH_WRITE);
	} else if (command->kind == COMMAND_KERNEL) {
		note_unchecked_launch(queue, command_launch(command));
	}
}

void command_retired(struct queue *queue, struct command *command)
{
	static const struct checked_command none;
	struct checked_command *checked = take_note(command);
	if (!command->error)
		note_work(queue, command, checked ? checked : &none);
	else if (command->kind == COMMAND_KERNEL && command->error == CL_OUT_OF_RESOURCES &&
	         !check_timeout_ns())
		report_unchecked(kernel_title(command_launch(command)->info),
		                 "a launch failed; the program's build log may say why");
	if (!checked || command->is_copy)
		return;
	if (checked->node)
		node_settle(checked->node, queue);
	let_go(checked);
}

void check_native_kernel_argument(struct mem *buffer)
{
	mark_all_written(buffer);
}
