/* A build makes a portable module. Machine code follows a variant at a time, at the launch that needs it. */
#include "cpu/program.h"

#include "abi/compiler.h"
#include "build/cache.h"
#include "check/check.h"
#include "cpu/launch.h"
#include "cpu/translator.h"

#include <stdlib.h>

enum { PREFERRED_GROUP_MULTIPLE = 32 };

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

static cl_int run_on_source(struct tool *tool, const struct build_request *request, struct blob *output,
                            struct build_log *log)
{
	if (wants_lines())
		tool_add_argument(tool, "--lines");
	tool_add_input(tool, request->inputs[0]);
	tool_add_argument(tool, "--");
	tool_add_arguments(tool, request->options->words);
	return tool_run(tool, output, log);
}

/* For SPIR-V, `bitcode` is its translation. */
static cl_int compile(const struct device *device, const struct build_request *request, struct span bitcode,
                      struct blob *code, struct build_log *log)
{
	struct tool tool = CPU_COMPILER;
	tool_add_arguments(&tool, (const char *[]){ request->step == STEP_BUILD ? "build" : "compile", "-o",
	                                            TOOL_OUTPUT, "--depends", TOOL_DEPENDENCIES, NULL });
	if (request->form == INPUT_SPIRV) {
		tool_add_argument(&tool, "--bitcode");
		tool_add_input(&tool, bitcode);
	}
	if (device->info.numeric_version < OPENCL_3_1)
		tool_add_argument(&tool, "--opencl-version=300");
	if (wants_strict_casts())
		tool_add_argument(&tool, "--strict-casts");
	char path[PATH_MAX];
	if (request->form == INPUT_SOURCE && options_have(request->options, "-g") &&
	    cache_keep_source(request->inputs[0], path))
		tool_add_arguments(&tool, (const char *[]){ "--source-path", path, NULL });
	for (unsigned i = 0; i < request->header_count; i++) {
		tool_add_arguments(&tool, (const char *[]){ "--header", request->headers[i].name, NULL });
		tool_add_input(&tool, request->headers[i].source);
	}
	return run_on_source(&tool, request, code, log);
}

static cl_int compile_spirv(const struct device *device, const struct build_request *request,
                            struct blob *code, struct build_log *log)
{
	struct tool tool = CPU_COMPILER;
	tool_add_arguments(&tool, (const char *[]){ "prepare", "-o", TOOL_OUTPUT, NULL });
	struct blob prepared, bitcode = { 0 };
	cl_int err = run_on_source(&tool, request, &prepared, log);
	if (!err)
		err = translator_run(request->inputs[0], blob_span(prepared), &bitcode, log);
	if (!err)
		err = compile(device, request, blob_span(bitcode), code, log);
	free(prepared.data);
	free(bitcode.data);
	return err;
}

static cl_int translate(struct device *device, const struct build_request *request, struct blob *code,
                        struct build_log *log)
{
	switch (request->form) {
	case INPUT_SOURCE: return compile(device, request, (struct span){ 0 }, code, log);
	case INPUT_SPIRV: return compile_spirv(device, request, code, log);
	default: return link_modules(request, code, log);
	}
}

/* What an earlier release concluded about the kernels may be wrong, and launches depend on it. */
static cl_int renew(struct span stored, struct blob *code, struct build_log *log)
{
	struct tool tool = CPU_COMPILER;
	tool_add_arguments(&tool, (const char *[]){ "describe", "-o", TOOL_OUTPUT, NULL });
	tool_add_input(&tool, stored);
	return tool_run(&tool, code, log);
}

static void unload(struct executable *base)
{
	struct cpu_executable *executable = (struct cpu_executable *)base;
	for (uint32_t i = 0; i < base->kernel_count; i++)
		variants_finish(&executable->variants[i]);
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
	if (!*end && (!width || (is_power_of_two(width) && width <= VARIANT_MOST_LANES)))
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
	executable->reference = is_switched_on("CHRONOCL_CPU_REFERENCE");
	executable->awaits_all = is_switched_on("CHRONOCL_CPU_AWAIT_VARIANTS");
	executable->may_specialise = !names_step(getenv("CHRONOCL_CPU_DISABLE"), STEP_GROUP_SIZE);
	executable->may_merge = !names_step(getenv("CHRONOCL_CPU_DISABLE"), STEP_MERGE_GROUPS);
	executable->may_swap = !names_step(getenv("CHRONOCL_CPU_DISABLE"), STEP_SWAP_DIMENSIONS);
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
		.sub_group_size = kernel_sub_group_size(&executable->kernels[kernel_index]),
		.required_sub_group_size = kernel_required_sub_group_size(&executable->kernels[kernel_index]),
		.encoding_bytes = cpu_encoding_bytes(&executable->kernels[kernel_index]),
	};
}

const struct program_ops cpu_program_ops = {
	.target = target,
	.translate = translate,
	.renew = renew,
	.load = load,
	.unload = unload,
	.kernel_limits = kernel_limits,
	.choose_local_size = cpu_choose_local_size,
	.encode = cpu_encode_launch,
	.variant = cpu_launch_variant,
	.finish = cpu_finish_launch,
};
