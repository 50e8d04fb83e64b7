/* A build makes a portable module. Machine code follows a variant at a time, at the launch that needs it. */
#include "cpu/program.h"

#include "abi/module.h"
#include "core/launch.h"
#include "core/printf.h"
#include "core/queue.h"
#include "core/svm.h"
#include "cpu/job.h"
#include "cpu/machine_code.h"
#include "metrics/trace.h"

#include <stdlib.h>

#define SPIRV_TRANSLATOR ((struct tool){ .name = "llvm-spirv-15", .home = TOOL_ON_PATH })

enum { PREFERRED_GROUP_MULTIPLE = 32, WIDEST_FORCED_WIDTH = 64 };

/* Lists only grow, at their heads, so a launch reads them without the lock. */
struct kernel_variants {
	_Atomic(struct machine_code *) newest;
	struct lock
		lock; /* Held while one is compiled, so that other threads wait instead of repeating it. */
};

struct cpu_executable {
	struct executable base;
	struct module module;
	struct span module_bytes;
	uint32_t forced_width;
	struct storage variable_storage;
	void *variables;
	struct lock init_lock;
	struct machine_code *init; /* Set once the variables have their values. */
	struct kernel_variants variants[];
};

struct kernel_job {
	struct cpu_job job;
	kernel_run_fn *run;
};
_Static_assert(sizeof(struct kernel_job) <= LAUNCH_ENGINE_BYTES, "the job lies in launch->engine");

bool cpu_takes_spirv(void)
{
	return tool_is_installed(&SPIRV_TRANSLATOR);
}

static const char *target(const struct device *device)
{
	(void)device;
	return "cpu";
}

static cl_int link_modules(const struct build_request *request, struct blob *code, struct build_log *log)
{
	struct tool tool = CPU_COMPILER;
	tool_add_arguments(&tool, (const char *[]){ "link", "-o", TOOL_OUTPUT, NULL });
	if (request->result_type == CL_PROGRAM_BINARY_TYPE_LIBRARY)
		tool_add_argument(&tool, "--library");
	for (unsigned i = 0; i < request->input_count; i++)
		tool_add_input(&tool, request->inputs[i]);
	return tool_run(&tool, code, log);
}

static cl_int compile(const struct build_request *request, struct span source, struct blob *code,
                      struct build_log *log)
{
	struct tool tool = CPU_COMPILER;
	tool_add_arguments(&tool, (const char *[]){ request->step == STEP_BUILD ? "build" : "compile", "-o",
	                                            TOOL_OUTPUT, "--depends", TOOL_DEPENDENCIES, NULL });
	if (request->form == INPUT_SPIRV)
		tool_add_argument(&tool, "--bitcode");
	for (unsigned i = 0; i < request->header_count; i++) {
		tool_add_arguments(&tool, (const char *[]){ "--header", request->headers[i].name, NULL });
		tool_add_input(&tool, request->headers[i].source);
	}
	tool_add_input(&tool, source);
	tool_add_argument(&tool, "--");
	tool_add_arguments(&tool, request->options->words);
	return tool_run(&tool, code, log);
}

static cl_int compile_spirv(const struct build_request *request, struct blob *code, struct build_log *log)
{
	struct tool tool = SPIRV_TRANSLATOR;
	tool_add_arguments(&tool,
	                   (const char *[]){ "-r", "--spirv-target-env=CL2.0", "-o", TOOL_OUTPUT, NULL });
	tool_add_input(&tool, request->inputs[0]);
	struct blob bitcode;
	cl_int err = tool_run(&tool, &bitcode, log);
	if (!err)
		err = compile(request, blob_span(bitcode), code, log);
	free(bitcode.data);
	return err;
}

static cl_int translate(struct device *device, const struct build_request *request, struct blob *code,
                        struct build_log *log)
{
	(void)device;
	switch (request->form) {
	case INPUT_SOURCE: return compile(request, request->inputs[0], code, log);
	case INPUT_SPIRV: return compile_spirv(request, code, log);
	default: return link_modules(request, code, log);
	}
}

static void unload(struct executable *base)
{
	struct cpu_executable *executable = (struct cpu_executable *)base;
	for (uint32_t i = 0; i < base->kernel_count; i++)
		for (struct machine_code *code = executable->variants[i].newest, *next; code; code = next) {
			next = code->next;
			machine_code_unload(code);
		}
	if (executable->init)
		machine_code_unload(executable->init);
	storage_free(&executable->variable_storage);
	module_finish(&executable->module);
	free(executable);
}

static uint32_t forced_width(struct build_log *log)
{
	const char *text = getenv("CHRONOCL_CPU_WIDTH");
	if (!text || !*text)
		return 0;
	char *end;
	unsigned long width = strtoul(text, &end, 10);
	if (!*end && (!width || (is_power_of_two(width) && width <= WIDEST_FORCED_WIDTH)))
		return width;
	static const char warning[] =
		"warning: CHRONOCL_CPU_WIDTH is ignored: it is not a power of two up to 64\n";
	write_bytes(&log->text, warning, strlen(warning));
	return 0;
}

static cl_int load(struct device *device, struct span code, struct executable **loaded, struct build_log *log)
{
	struct module module;
	enum module_status status = module_read(&module, code.data, code.size);
	if (status == MODULE_NO_MEMORY)
		return out_of_memory();
	if (status != MODULE_OK || module.type != MODULE_EXECUTABLE) {
		module_finish(&module);
		log_error(log, "the compiled program is not an executable module");
		return api_error(CL_INVALID_BINARY, "the binary's code is not an executable module");
	}
	struct cpu_executable *executable =
		calloc(1, sizeof *executable + module.kernel_count * sizeof(struct kernel_variants));
	if (!executable) {
		module_finish(&module);
		return out_of_memory();
	}
	executable->base = (struct executable){ module.kernels, module.kernel_count, module.variable_bytes };
	executable->module = module;
	executable->module_bytes = code;
	executable->forced_width = forced_width(log);
	if (module.variable_bytes && module.variable_bytes <= device->info.max_mem_alloc_size)
		executable->variables =
			storage_alloc(&executable->variable_storage, module.variable_bytes, KERNEL_ALIGNMENT);
	if (module.variable_bytes && !executable->variables) {
		log_error(log, "there is no memory for %zu bytes of program-scope variables",
		          (size_t)module.variable_bytes);
		unload(&executable->base);
		return out_of_memory();
	}
	*loaded = &executable->base;
	return CL_SUCCESS;
}

static struct kernel_limits kernel_limits(const struct executable *executable, uint32_t kernel_index)
{
	const uint32_t *required = executable->kernels[kernel_index].required_size;
	uint64_t items = (uint64_t)required[0] * required[1] * required[2];
	size_t group_size = items ? min_u64(items, KERNEL_MAX_GROUP_SIZE) : KERNEL_MAX_GROUP_SIZE;
	return (struct kernel_limits){
		.group_size = group_size,
		.group_multiple = min_u64(PREFERRED_GROUP_MULTIPLE, group_size),
		.sub_group_size = KERNEL_SUB_GROUP_SIZE,
	};
}

static void choose_local_size(const struct queue *queue, const struct launch *launch,
                              struct kernel_launch *range)
{
	launch_choose_local_size(range, launch->info, queue->device->info.max_compute_units);
}

static cl_int load_variant(const struct cpu_executable *executable, const char *name,
                           const struct kernel_variant *variant, struct machine_code **code,
                           struct build_log *log)
{
	uint64_t start_ns = trace_begin();
	cl_int err = machine_code_load(executable->module_bytes, name, variant, debug_enabled(DEBUG_BUILD),
	                               code, log);
	trace_build(start_ns, name, !log->ran_tool, err ? NULL : (*code)->code->scalar_reason);
	return err;
}

/* On the calling thread: it only stores constants, and no kernel of the program can have started. */
static cl_int run_init_kernel(struct cpu_executable *executable, struct build_log *log)
{
	const struct kernel_launch range = {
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
	cl_int err = load_variant(executable, MODULE_INIT_KERNEL, &variant, &init, log);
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

static cl_int initialise_variables(struct cpu_executable *executable, struct build_log *log)
{
	lock_acquire(&executable->init_lock);
	cl_int err =
		executable->variables && !executable->init ? run_init_kernel(executable, log) : CL_SUCCESS;
	lock_release(&executable->init_lock);
	return err;
}

static struct machine_code *find_variant(struct kernel_variants *variants,
                                         const struct kernel_variant *variant)
{
	struct machine_code *code = atomic_load_explicit(&variants->newest, memory_order_acquire);
	while (code && memcmp(&code->variant, variant, sizeof *variant) != 0)
		code = code->next;
	return code;
}

static cl_int add_variant(struct cpu_executable *executable, uint32_t index,
                          const struct kernel_variant *variant, struct machine_code **code,
                          struct build_log *log)
{
	struct kernel_variants *variants = &executable->variants[index];
	cl_int err = initialise_variables(executable, log);
	lock_acquire(&variants->lock);
	if (!err && !(*code = find_variant(variants, variant))) {
		err = load_variant(executable, executable->base.kernels[index].name, variant, code, log);
		if (!err) {
			(*code)->next = variants->newest;
			atomic_store_explicit(&variants->newest, *code, memory_order_release);
		}
	}
	lock_release(&variants->lock);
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

static void add_memory_facts(struct launch_facts *facts, const struct launch *launch, struct context *context)
{
	struct mem *const *mems = launch_mems(launch);
	for (uint32_t i = 0; i < launch->info->arg_count; i++) {
		size_t size = mems[i] ? mems[i]->size : 0;
		facts->largest_buffer = max_u64(facts->largest_buffer, size);
		facts->total_bytes += size;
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
	((const struct kernel_job *)job)
		->run(&launch->range, launch->arguments, worker->scratch, worker->counts, first, end);
}

static cl_int prepare(struct queue *queue, struct launch *launch, struct build_log *log)
{
	struct cpu_executable *executable = (struct cpu_executable *)launch->code->executable;
	struct kernel_launch *range = &launch->range;
	struct launch_facts facts = {
		.args = launch->arguments,
		.largest_buffer = executable->base.variable_bytes,
		.cache_bytes = queue->device->info.global_mem_cache_size,
		.forced_width = executable->forced_width,
		.counting = launch->counting,
	};
	add_memory_facts(&facts, launch, queue->context);
	struct kernel_variant variant;
	variant_choose(&variant, launch->info, range, &facts);
	uint32_t index = launch_kernel_index(launch);
	struct machine_code *machine_code = find_variant(&executable->variants[index], &variant);
	cl_int err = machine_code ? CL_SUCCESS : add_variant(executable, index, &variant, &machine_code, log);
	if (err)
		return err;
	const struct kernel_code *code = machine_code->code;
	launch->scalar_reason = code->scalar_reason;
	range->variables = executable->variables;
	range->print = print;
	struct kernel_job *job = (struct kernel_job *)launch->engine;
	job->run = code->run;
	job->job = (struct cpu_job){
		.run = run_groups,
		.units = range->group_count[0] * range->group_count[1] * range->group_count[2],
		.scratch_bytes = kernel_scratch_bytes(code, range),
		.stack_bytes = code->stack_bytes,
	};
	return CL_SUCCESS;
}

static cl_int finish(struct launch *launch)
{
	if (launch->info->traits & KERNEL_PRINTS)
		printf_flush();
	return CL_SUCCESS;
}

const struct program_ops cpu_program_ops = {
	.target = target,
	.translate = translate,
	.load = load,
	.unload = unload,
	.kernel_limits = kernel_limits,
	.choose_local_size = choose_local_size,
	.prepare = prepare,
	.finish = finish,
};
