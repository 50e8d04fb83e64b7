/* Turns a launch into a job: chooses the kernel's variant, and binds the launch to its machine code. */
#include "cpu/launch.h"

#include "abi/image.h"
#include "check/check.h"
#include "check/launch.h"
#include "core/memory/image.h"
#include "core/program/printf.h"
#include "core/queue/queue.h"
#include "cpu/job.h"
#include "cpu/program.h"
#include "cpu/variant_choice.h"
#include "trace/board.h"
#include "util/float_mode.h"

/* A launch's encoding. */
struct kernel_job {
	struct cpu_job job; /* Its `run` is NULL until the launch is bound. */
	const struct variant_slot *slot;
	kernel_run_fn *run;
	const char *name;
	uint64_t workers;
	struct kernel_launch launch;
	/* As abi/launch.h describes them, a struct kernel_image for each image, and for the checker the
	 * kernel's own. */
	char arguments[];
};

size_t cpu_encoding_bytes(const struct kernel_info *kernel)
{
	size_t bytes = sizeof(struct kernel_job) + (checks_are_on() ? 2 : 1) * (size_t)kernel->args_bytes;
	for (uint32_t i = 0; i < kernel->arg_count; i++)
		bytes += kernel->args[i].kind == KERNEL_ARG_IMAGE ? sizeof(struct kernel_image) : 0;
	return bytes;
}

void cpu_choose_local_size(const struct device *device, const struct launch *launch, struct ndrange *range)
{
	launch_choose_local_size(range, launch->info, device->info.max_compute_units);
}

static void encode_range(struct kernel_launch *launch, const struct ndrange *range)
{
	memcpy(launch->global_size, range->global_size, sizeof launch->global_size);
	memcpy(launch->global_offset, range->global_offset, sizeof launch->global_offset);
	memcpy(launch->group_count, range->group_count, sizeof launch->group_count);
	memcpy(launch->local_size, range->local_size, sizeof launch->local_size);
	launch->work_dim = range->work_dim;
}

static int print(void *output, const char *format, const uint64_t *values, uint32_t count)
{
	(void)output;
	return printf_write(&(struct printf_call){ .format = format, .values = values, .count = count });
}

/* Stores the initial values and runs the constructors, on the calling thread: no kernel of the program has
 * started. */
static cl_int run_init_kernel(struct cpu_executable *executable, struct build *build)
{
	struct ndrange range = {
		.global_size = { 1, 1, 1 },
		.group_count = { 1, 1, 1 },
		.local_size = { 1, 1, 1 },
		.work_dim = 1,
	};
	struct kernel_launch launch = { .variables = executable->variables, .print = print };
	encode_range(&launch, &range);
	struct kernel_variant variant;
	static const struct kernel_info kernel = { .name = MODULE_INIT_KERNEL };
	variant_choose(&variant, &kernel, &range, &(struct launch_facts){ .largest_buffer = UINT64_MAX });
	struct machine_code *init;
	const struct variant_request request = {
		.build = build, .module = executable->module_bytes, .kernel = &kernel, .variant = &variant
	};
	cl_int err = variant_load_now(&request, &init);
	if (err)
		return err;
	struct storage storage = { 0 };
	void *scratch =
		storage_alloc(&storage, kernel_scratch_bytes(init->code, &launch) + 1, KERNEL_ALIGNMENT);
	if (!scratch) {
		machine_code_unload(init);
		return out_of_memory();
	}
	memset(executable->variables, 0, executable->base.variable_bytes);
	uint64_t mode = float_mode_get();
	float_mode_set(FLOAT_MODE_DEFAULT);
	init->code->run(&launch, NULL, scratch, NULL, 0, 1);
	float_mode_set(mode);
	storage_free(&storage);
	executable->init = init; /* Variables may point at its constants. */
	return CL_SUCCESS;
}

static cl_int initialise_variables(struct cpu_executable *executable, struct build *build)
{
	lock_acquire(&executable->init_lock);
	cl_int err =
		executable->variables && !executable->init ? run_init_kernel(executable, build) : CL_SUCCESS;
	lock_release(&executable->init_lock);
	return err;
}

static struct kernel_image encode_image(const struct image *image)
{
	struct image_size size = image_size_of(image);
	return (struct kernel_image){
		.address = (uintptr_t)image->mem.data,
		.row_pitch = image->layout.pitch[1],
		.slice_pitch = image->layout.pitch[image->mem.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2],
		.width = size.width,
		.height = size.height,
		.depth = size.depth,
		.layers = size.layers,
		.format = KERNEL_IMAGE_FORMAT(image->format.image_channel_order,
		                              image->format.image_channel_data_type),
		.pixel_bytes = image->layout.pitch[0],
	};
}

static unsigned encode_sampler(struct sampler_modes modes)
{
	/* Both lists have the addressing modes in the same order. */
	return (modes.normalized ? KERNEL_SAMPLER_NORMALIZED : 0) |
	       (modes.addressing - CL_ADDRESS_NONE) * KERNEL_SAMPLER_ADDRESS_CLAMP_TO_EDGE |
	       (modes.filter == CL_FILTER_LINEAR ? KERNEL_SAMPLER_LINEAR : KERNEL_SAMPLER_NEAREST);
}

static void encode_arguments(struct kernel_job *job, const struct launch *launch, const char *arguments)
{
	const struct kernel_info *info = launch->info;
	struct kernel_image *next_image = (struct kernel_image *)(job->arguments + info->args_bytes);
	memcpy(job->arguments, arguments, info->args_bytes);
	job->launch.local_bytes = 0;
	for (uint32_t i = 0; i < info->arg_count; i++) {
		const struct kernel_arg_info *arg = &info->args[i];
		const struct mem *mem = launch_mems(launch)[i];
		uint64_t word;
		if (arg->kind == KERNEL_ARG_IMAGE) {
			*next_image = encode_image((const struct image *)mem);
			word = (uintptr_t)next_image++;
		} else if (mem && !mem_is_svm_allocation(mem)) {
			word = (uintptr_t)mem->data;
		} else if (arg->kind == KERNEL_ARG_LOCAL) {
			word = job->launch.local_bytes;
			/* For the checker, a pointer to the end of one is then none to the next. */
			job->launch.local_bytes +=
				align_up(argument_word(arguments, arg) + checks_are_on(), KERNEL_ALIGNMENT);
		} else if (arg->kind == KERNEL_ARG_SAMPLER) {
			word = encode_sampler(argument_sampler(arguments, arg));
		} else {
			continue;
		}
		memcpy(job->arguments + arg->offset, &word, sizeof word);
	}
	if (checks_are_on())
		memcpy(next_image, arguments, info->args_bytes);
}

static bool overlaps_any(const struct mem *mem, const struct mem *const *others, unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		if (mem->data < others[i]->data + others[i]->size && others[i]->data < mem->data + mem->size)
			return true;
	return false;
}

static void add_memory_facts(struct launch_facts *facts, const struct launch *launch, const char *arguments)
{
	enum { MOST_COMPARED = 32 };
	const struct mem *compared[MOST_COMPARED];
	unsigned count = 0;
	for (uint32_t i = 0; i < launch->info->arg_count; i++) {
		const struct mem *mem = launch_mems(launch)[i];
		const void *pointer = argument_svm_pointer(arguments, &launch->info->args[i]);
		/* The checker takes the arguments of other variants to start where their objects do. */
		if (pointer && (!mem || (pointer != mem->data && checks_are_on()))) {
			facts->largest_buffer = UINT64_MAX;
			facts->may_overlap = true;
		} else if (mem) {
			facts->largest_buffer = max_u64(facts->largest_buffer, mem->size);
			facts->total_bytes += mem->size;
			/* In unified memory the host sees only atomics of the widest scope, which are never
			 * deferred. */
			facts->may_overlap = facts->may_overlap || mem_lies_in_svm(mem) ||
			                     count == MOST_COMPARED || overlaps_any(mem, compared, count);
			if (!facts->may_overlap)
				compared[count++] = mem;
		}
	}
}

static void run_groups(const struct cpu_job *job, struct cpu_worker *worker, uint64_t first, uint64_t end)
{
	const struct kernel_job *kernel = (const struct kernel_job *)job;
	kernel->run(&kernel->launch, kernel->arguments, worker->scratch, worker->counts, first, end);
}

static void run_in_view(const struct cpu_job *job, struct cpu_worker *worker, uint64_t first, uint64_t end)
{
	struct board_seat *seat = board_enter(((const struct kernel_job *)job)->name);
	run_groups(job, worker, first, end);
	board_leave(seat);
}

/* For a kernel that was to run in warps, and cannot run in lanes. */
static void run_without_warps(const struct cpu_job *job, struct cpu_worker *worker, uint64_t first,
                              uint64_t end)
{
	(tool_board ? run_in_view : run_groups)(job, worker, first, end);
	worker->counts[KERNEL_COUNT_CACHE_LINES] = worker->counts[KERNEL_COUNT_WASTED_OPS] =
		CL_COUNTER_NO_VALUE_CHRONOCL;
}

struct checked_job {
	struct cpu_job job;
	struct checked_launch *launch;
};

static void run_checked_groups(const struct cpu_job *job, struct cpu_worker *worker, uint64_t first,
                               uint64_t end)
{
	checked_launch_run(((const struct checked_job *)job)->launch, worker->scratch, worker->counts, first,
	                   end);
}

bool cpu_run_checked(const struct runner *runner, struct queue *queue, struct command *command,
                     struct counts *counts)
{
	const struct launch *launch = command_launch(command);
	const struct kernel_job *job = (const struct kernel_job *)launch->encoding;
	const struct kernel_code *code = slot_code(job->slot);
	if (!code->checks)
		return job_run(runner, &job->job, counts);
	const struct check_request request = {
		.queue = queue,
		.command = command,
		.code = code,
		.range = &job->launch,
		.variant_flags = job->slot->variant.flags,
		.arguments = job->arguments,
		.given_arguments = launch->encoding + launch->encoding_bytes - launch->info->args_bytes,
	};
	struct checked_job checked = { job->job, checked_launch_begin(&request) };
	if (!checked.launch)
		return false;
	checked.job.run = run_checked_groups;
	bool has_started = job_run(runner, &checked.job, counts);
	if (!checked_launch_end(checked.launch))
		command->error = CL_OUT_OF_RESOURCES;
	return has_started;
}

cl_int cpu_bind_launch(struct launch *launch)
{
	struct kernel_job *job = (struct kernel_job *)launch->encoding;
	if (job->job.run)
		return CL_SUCCESS;
	const struct kernel_code *code = slot_code(job->slot);
	if (!code)
		return CL_OUT_OF_RESOURCES;
	const struct kernel_launch *range = &job->launch;
	bool in_order = job->slot->variant.flags & VARIANT_REFERENCE;
	uint64_t groups = range->group_count[0] * range->group_count[1] * range->group_count[2];
	uint64_t grain = code->groups > 1 ? min_u64(code->groups, divide_up(groups, job->workers)) : 1;
	job->run = code->run;
	job->name = kernel_title(launch->info);
	job->job = (struct cpu_job){
		.run = job->slot->variant.flags & VARIANT_WARPS && code->scalar_reason ? run_without_warps
		       : tool_board                                                    ? run_in_view
		                                                                       : run_groups,
		.units = groups,
		.grain = in_order ? groups : grain,
		.scratch_bytes = kernel_scratch_bytes(code, range),
		.stack_bytes = code->stack_bytes,
	};
	return CL_SUCCESS;
}

static cl_int request_variant(struct launch *launch, const struct variant_request *request,
                              struct variant_slot **slot)
{
	struct cpu_executable *executable = (struct cpu_executable *)launch->code->executable;
	cl_int err = initialise_variables(executable, request->build);
	if (!err)
		err = variants_add(&executable->variants[launch_kernel_index(launch)], request, slot,
		                   &launch->code_ready);
	if (err == CL_BUILD_PROGRAM_FAILURE)
		return api_error(CL_OUT_OF_RESOURCES, "%s has no machine code; the build log says why",
		                 kernel_title(request->kernel));
	return err;
}

/* For a variant that is not loaded. `slot` has what variants_find() gave, and gets the one that is to run. */
static cl_int find_code(struct launch *launch, const struct launch_request *wanted,
                        const struct launch_facts *facts, struct kernel_variant *variant,
                        struct variant_slot **slot)
{
	struct cpu_executable *executable = (struct cpu_executable *)launch->code->executable;
	struct variant_request request = {
		.build = wanted->build,
		.module = executable->module_bytes,
		.kernel = launch->info,
		.variant = variant,
		/* The next launch of a program with one kernel would need the same code. */
		.most_compilers = executable->base.kernel_count > 1
		                          ? device_root(wanted->queue->device)->info.max_compute_units
		                          : 1,
		.may_postpone =
			!facts->reference && facts->counting != COUNTING_WARPS && !executable->awaits_all,
	};
	const uint64_t *size = wanted->range->global_size;
	/* Once better code is on its way, nothing is compiled just to stand in for it. */
	for (bool is_on_its_way = false;;) {
		cl_int err =
			*slot && (*slot)->is_postponed ? CL_SUCCESS : request_variant(launch, &request, slot);
		if (err || !(*slot)->is_postponed)
			return err;
		is_on_its_way =
			is_on_its_way || variant_note_use(*slot, &request, size[0] * size[1] * size[2]);
		if (slot_code(*slot))
			return CL_SUCCESS;
		if (!variant_forget_size(variant)) {
			variant_generalise(variant, launch->info, wanted->range, facts);
			request.may_postpone = false;
		}
		*slot = variants_find(&executable->variants[launch_kernel_index(launch)], variant);
		if (*slot && slot_code(*slot))
			return CL_SUCCESS;
	}
}

cl_int cpu_encode_launch(struct launch *launch, const struct launch_request *request)
{
	struct cpu_executable *executable = (struct cpu_executable *)launch->code->executable;
	struct kernel_job *job = (struct kernel_job *)launch->encoding;
	encode_arguments(job, launch, request->arguments);
	struct launch_facts facts = {
		.args = job->arguments,
		.largest_buffer = executable->base.variable_bytes,
		.cache_bytes = request->queue->device->info.global_mem_cache_size,
		.local_bytes = job->launch.local_bytes,
		.workers = request->queue->device->info.max_compute_units,
		.may_specialise = executable->may_specialise,
		.forced_width = executable->forced_width,
		.counting = request->counting,
		.may_merge = executable->may_merge,
		.may_swap = executable->may_swap,
		.reference = executable->reference || launch->info->traits & KERNEL_WANTS_REFERENCE,
	};
	add_memory_facts(&facts, launch, request->arguments);
	if (checks_are_on())
		facts.checks = check_variant_flags(launch->info);
	struct kernel_variant variant;
	variant_choose(&variant, launch->info, request->range, &facts);
	struct variant_slot *slot =
		variants_find(&executable->variants[launch_kernel_index(launch)], &variant);
	cl_int err =
		slot && slot_code(slot) ? CL_SUCCESS : find_code(launch, request, &facts, &variant, &slot);
	if (err)
		return err;
	encode_range(&job->launch, request->range);
	job->launch.variables = executable->variables;
	job->launch.print = print;
	job->launch.print_output = NULL;
	job->job.run = NULL;
	job->slot = slot;
	job->workers = facts.workers;
	return launch->code_ready ? CL_SUCCESS : cpu_bind_launch(launch);
}

const char *cpu_launch_variant(const struct launch *launch)
{
	return ((const struct kernel_job *)launch->encoding)->slot->text;
}

void cpu_finish_launch(struct launch *launch)
{
	if (launch->info->traits & KERNEL_PRINTS)
		printf_flush();
}
