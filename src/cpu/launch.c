/* Turns a launch into a job: chooses the kernel's variant, and binds the launch to its machine code. */
#include "cpu/launch.h"

#include "core/printf.h"
#include "core/queue.h"
#include "core/svm.h"
#include "cpu/job.h"
#include "cpu/program.h"
#include "cpu/variant_choice.h"

struct kernel_job {
	struct cpu_job job; /* Its `run` is NULL until the launch is bound. */
	union {
		const struct variant_slot *awaited;
		kernel_run_fn *run;
	};
};
_Static_assert(sizeof(struct kernel_job) <= LAUNCH_ENGINE_BYTES, "the job lies in launch->engine");

void cpu_choose_local_size(const struct queue *queue, const struct launch *launch,
                           struct kernel_launch *range)
{
	launch_choose_local_size(range, launch->info, queue->device->info.max_compute_units);
}

/* On the calling thread: it only stores constants, and no kernel of the program can have started. */
static cl_int run_init_kernel(struct cpu_executable *executable, struct build *build)
{
	struct kernel_launch range = {
		.global_size = { 1, 1, 1 },
		.group_count = { 1, 1, 1 },
		.local_size = { 1, 1, 1 },
		.work_dim = 1,
		.variables = executable->variables,
	};
	struct kernel_variant variant;
	variant_choose(&variant, &(struct kernel_info){ 0 }, &range,
	               &(struct launch_facts){ .largest_buffer = UINT64_MAX });
	struct machine_code *init;
	const struct variant_request request = { .build = build,
		                                 .module = executable->module_bytes,
		                                 .name = MODULE_INIT_KERNEL,
		                                 .variant = &variant };
	cl_int err = variant_load_now(&request, &init);
	if (err)
		return err;
	struct storage storage = { 0 };
	void *scratch =
		storage_alloc(&storage, kernel_scratch_bytes(init->code, &range) + 1, KERNEL_ALIGNMENT);
	if (!scratch) {
		machine_code_unload(init);
		return out_of_memory();
	}
	memset(executable->variables, 0, executable->base.variable_bytes);
	init->code->run(&range, NULL, scratch, NULL, 0, 1);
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

/* A pointer into the middle of an allocation has no known extent, as it may be indexed backwards. */
static void add_svm_facts(struct launch_facts *facts, const struct launch *launch, struct context *context)
{
	for (uint32_t i = 0; i < launch->info->arg_count; i++) {
		const struct kernel_arg_info *arg = &launch->info->args[i];
		if (launch_mems(launch)[i] ||
		    (arg->kind != KERNEL_ARG_GLOBAL && arg->kind != KERNEL_ARG_CONSTANT))
			continue;
		const void *address = (const void *)argument_word(launch->arguments, arg);
		size_t size = svm_size_at(context, address);
		facts->largest_buffer = max_u64(facts->largest_buffer, address && !size ? UINT64_MAX : size);
		facts->total_bytes += size;
	}
}

static bool overlaps_any(const struct mem *mem, const struct mem *const *others, unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		if (mem->data < others[i]->data + others[i]->size && others[i]->data < mem->data + mem->size)
			return true;
	return false;
}

static void add_memory_facts(struct launch_facts *facts, const struct launch *launch, struct context *context)
{
	enum { MOST_COMPARED = 32 };
	const struct mem *compared[MOST_COMPARED];
	unsigned count = 0;
	facts->may_overlap = launch->reaches_svm;
	for (uint32_t i = 0; i < launch->info->arg_count; i++) {
		const struct mem *mem = launch_mems(launch)[i];
		if (!mem)
			continue;
		facts->largest_buffer = max_u64(facts->largest_buffer, mem->size);
		facts->total_bytes += mem->size;
		facts->may_overlap = facts->may_overlap || mem->uses_svm || count == MOST_COMPARED ||
		                     overlaps_any(mem, compared, count);
		if (!facts->may_overlap)
			compared[count++] = mem;
	}
	if (launch->reaches_svm)
		add_svm_facts(facts, launch, context);
}

static int print(void *output, const char *format, const uint64_t *values, uint32_t count)
{
	(void)output;
	return printf_write(&(struct printf_call){ .format = format, .values = values, .count = count });
}

static void run_groups(const struct cpu_job *job, struct cpu_worker *worker, uint64_t first, uint64_t end)
{
	const struct launch *launch = (const struct launch *)job;
	kernel_run_fn *run = ((const struct kernel_job *)job)->run;
	run(&launch->range, launch->arguments, worker->scratch, worker->counts, first, end);
}

cl_int cpu_bind_launch(struct launch *launch)
{
	struct kernel_job *job = (struct kernel_job *)launch->engine;
	if (job->job.run)
		return CL_SUCCESS;
	const struct kernel_code *code = slot_code(job->awaited);
	if (!code)
		return CL_OUT_OF_RESOURCES;
	const struct kernel_launch *range = &launch->range;
	bool in_order = job->awaited->variant.flags & VARIANT_REFERENCE;
	job->run = code->run;
	job->job = (struct cpu_job){
		.run = run_groups,
		.units = range->group_count[0] * range->group_count[1] * range->group_count[2],
		.scratch_bytes = kernel_scratch_bytes(code, range),
		.stack_bytes = code->stack_bytes,
	};
	if (in_order)
		job->job.grain = job->job.units;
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
		                 request->name);
	return err;
}

/* For a variant that is not loaded. `slot` has what variants_find() gave, and gets the one that is to run. */
static cl_int find_code(const struct queue *queue, struct launch *launch, struct build *build,
                        const struct launch_facts *facts, struct kernel_variant *variant,
                        struct variant_slot **slot)
{
	struct cpu_executable *executable = (struct cpu_executable *)launch->code->executable;
	struct variant_request request = {
		.build = build,
		.module = executable->module_bytes,
		.name = launch->info->name,
		.variant = variant,
		/* The next launch of a program with one kernel would need the same code. */
		.most_compilers = executable->base.kernel_count > 1
		                          ? device_root(queue->device)->info.max_compute_units
		                          : 1,
		.may_postpone = !facts->reference,
	};
	cl_int err = *slot && (*slot)->is_postponed ? CL_SUCCESS : request_variant(launch, &request, slot);
	if (err || !(*slot)->is_postponed)
		return err;
	const uint64_t *size = launch->range.global_size;
	variant_note_use(*slot, &request, size[0] * size[1] * size[2]);
	if (slot_code(*slot))
		return CL_SUCCESS;
	variant_generalise(variant, launch->info, &launch->range, facts);
	request.may_postpone = false;
	*slot = variants_find(&executable->variants[launch_kernel_index(launch)], variant);
	return *slot && slot_code(*slot) ? CL_SUCCESS : request_variant(launch, &request, slot);
}

cl_int cpu_prepare_launch(struct queue *queue, struct launch *launch, struct build *build)
{
	struct cpu_executable *executable = (struct cpu_executable *)launch->code->executable;
	struct launch_facts facts = {
		.args = launch->arguments,
		.largest_buffer = executable->base.variable_bytes,
		.cache_bytes = queue->device->info.global_mem_cache_size,
		.forced_width = executable->forced_width,
		.counting = launch->counting,
		.may_merge = executable->may_merge,
		.may_swap = executable->may_swap,
		.reference = executable->reference || launch->info->traits & KERNEL_WANTS_REFERENCE,
	};
	add_memory_facts(&facts, launch, queue->context);
	struct kernel_variant variant;
	variant_choose(&variant, launch->info, &launch->range, &facts);
	struct variant_slot *slot =
		variants_find(&executable->variants[launch_kernel_index(launch)], &variant);
	cl_int err = slot && slot_code(slot) ? CL_SUCCESS
	                                     : find_code(queue, launch, build, &facts, &variant, &slot);
	if (err)
		return err;
	launch->range.variables = executable->variables;
	launch->range.print = print;
	struct kernel_job *job = (struct kernel_job *)launch->engine;
	job->job.run = NULL;
	job->awaited = slot;
	return launch->code_ready ? CL_SUCCESS : cpu_bind_launch(launch);
}

void cpu_finish_launch(struct launch *launch)
{
	if (launch->info->traits & KERNEL_PRINTS)
		printf_flush();
}
