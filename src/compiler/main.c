/* chronocl-cc, the CPU device's compiler. abi/compiler.h describes the command line. */
#include "compiler/frontend/frontend.h"
#include "compiler/lines/lines.h"
#include "compiler/lines/object_file.h"
#include "compiler/pipeline.h"
#include "compiler/plan/plan.h"
#include "util/host_time.h"

#include <getopt.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/Linker.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static const char usage[] =
	"usage: chronocl-cc build|compile -o MODULE [--depends FILE] [--header NAME FILE]...\n"
	"                            [--bitcode FILE] [--opencl-version NUMBER] [--source-path FILE]\n"
	"                            [--lines] [--strict-casts] SOURCE [-- OPTION...]\n"
	"       chronocl-cc prepare  -o SPIRV [--lines] SPIRV [-- OPTION...]\n"
	"       chronocl-cc link     -o MODULE [--library] MODULE...\n"
	"       chronocl-cc describe -o MODULE MODULE\n"
	"       chronocl-cc kernel   -o SHARED_OBJECT --name KERNEL --variant TEXT [--target NAME] "
	"[--explain]\n"
	"                            [--disable STEPS] [--print-before STEPS] [--print-after STEPS]\n"
	"                            [--verify-after STEPS] [--time-steps] [--lines] MODULE\n"
	"       chronocl-cc steps\n"
	"STEPS is a list of names, separated by commas, or all.";

struct command_line {
	const char *output, *name, *variant, *target, *bitcode;
	bool library, explain;
	struct pipeline_options pipeline;
	struct vec inputs;
	struct source source;
};

static struct memory_file *read_header(const char *name, const char *path)
{
	if (!path)
		fail(COMPILER_MISUSED, "--header needs a name and a file\n%s", usage);
	struct contents file = read_file(path);
	struct memory_file header = { .name = name, .data = file.data, .size = file.size };
	return COPY(header);
}

static struct command_line parse_command_line(int argc, char **argv)
{
	enum { INPUT = 1 };
	static const struct option options[] = {
		{ "bitcode", required_argument, NULL, 'b' },
		{ "depends", required_argument, NULL, 'd' },
		{ "disable", required_argument, NULL, 'D' },
		{ "explain", no_argument, NULL, 'e' },
		{ "header", required_argument, NULL, 'H' },
		{ "library", no_argument, NULL, 'l' },
		{ "lines", no_argument, NULL, 'L' },
		{ "name", required_argument, NULL, 'n' },
		{ "opencl-version", required_argument, NULL, 'O' },
		{ "print-after", required_argument, NULL, 'A' },
		{ "print-before", required_argument, NULL, 'B' },
		{ "source-path", required_argument, NULL, 's' },
		{ "strict-casts", no_argument, NULL, 'S' },
		{ "target", required_argument, NULL, 't' },
		{ "time-steps", no_argument, NULL, 'T' },
		{ "variant", required_argument, NULL, 'v' },
		{ "verify-after", required_argument, NULL, 'V' },
		{ 0 },
	};
	struct command_line line = { 0 };
	for (int option; (option = getopt_long(argc, argv, "-o:", options, NULL)) != -1;)
		switch (option) {
		case INPUT: vec_push(&line.inputs, optarg); break;
		case 'A': line.pipeline.print_after = optarg; break;
		case 'B': line.pipeline.print_before = optarg; break;
		case 'D': line.pipeline.disable = optarg; break;
		case 'H': vec_push(&line.source.headers, read_header(optarg, argv[optind++])); break;
		case 'L': line.source.keeps_lines = true; break;
		case 'O': line.source.opencl_version = optarg; break;
		case 'S': line.source.has_strict_casts = true; break;
		case 'T': line.pipeline.time_steps = true; break;
		case 'V': line.pipeline.verify_after = optarg; break;
		case 'b': line.bitcode = optarg; break;
		case 'd': line.source.depends_path = optarg; break;
		case 'e': line.explain = true; break;
		case 'l': line.library = true; break;
		case 'n': line.name = optarg; break;
		case 'o': line.output = optarg; break;
		case 's': line.source.path = optarg; break;
		case 't': line.target = optarg; break;
		case 'v': line.variant = optarg; break;
		default: fail(COMPILER_MISUSED, "the command line is not understood\n%s", usage);
		}
	for (int i = optind; i < argc; i++)
		vec_push(&line.source.options, argv[i]);
	if (!line.output || !line.inputs.count)
		fail(COMPILER_MISUSED, "an input and -o are needed\n%s", usage);
	return line;
}

static void compile_program(struct command_line *line, enum module_type type)
{
	line->source.text = read_file(line->inputs.items[0]);
	LLVMModuleRef ir = line->bitcode ? import_spirv(&line->source, read_file(line->bitcode))
	                                 : compile_source(&line->source);
	struct module module = make_module(ir, type);
	write_module_file(line->output, &module);
}

static void prepare_program(struct command_line *line)
{
	line->source.text = read_file(line->inputs.items[0]);
	struct contents prepared = spirv_for_translator(&line->source);
	write_file(line->output, prepared.data, prepared.size);
}

static void link_program(const struct command_line *line)
{
	LLVMModuleRef linked = NULL;
	vec_for_each(const char *, path, &line->inputs) {
		struct module module = read_module_file(path);
		if (module.type == MODULE_EXECUTABLE)
			fail(COMPILER_REJECTED, "an executable cannot be linked again");
		LLVMModuleRef ir = parse_bitcode(module.bitcode, module.bitcode_bytes, false);
		if (!linked)
			linked = ir;
		else if (LLVMLinkModules2(linked, ir))
			fail(COMPILER_REJECTED, "the programs cannot be linked");
	}
	struct module module = make_module(linked, line->library ? MODULE_LIBRARY : MODULE_EXECUTABLE);
	write_module_file(line->output, &module);
}

static void describe_again(const struct command_line *line)
{
	struct module module = read_module_file(line->inputs.items[0]);
	describe_kernels(parse_bitcode(module.bitcode, module.bitcode_bytes, false), &module);
	write_module_file(line->output, &module);
}

static const struct kernel_info *find_kernel(const struct module *module, const char *name)
{
	static const struct kernel_info init = { .name = MODULE_INIT_KERNEL };
	if (module->variable_bytes && !strcmp(name, init.name))
		return &init;
	for (uint32_t i = 0; i < module->kernel_count; i++)
		if (!strcmp(name, module->kernels[i].name))
			return &module->kernels[i];
	fail(COMPILER_MISUSED, "the module has no kernel named '%s'", name);
}

static void compile_kernel(const struct command_line *line)
{
	struct kernel kernel = { .explain = line->explain };
	if (!line->name || !line->variant || !variant_parse(&kernel.variant, line->variant))
		fail(COMPILER_MISUSED, "--name and a valid --variant are needed\n%s", usage);
	kernel.target = target_create(line->target, !has_flag(&kernel, VARIANT_REFERENCE));
	kernel.program = read_module_file(line->inputs.items[0]);
	kernel.info = find_kernel(&kernel.program, line->name);
	if (line->source.keeps_lines) {
		kernel.lines = NEW(struct kernel_lines, 1);
		record_block_starts(kernel.target.machine);
	}
	run_pipeline(&kernel, &line->pipeline);
	uint64_t start_ns = host_time_ns();
	write_shared_object(kernel.ir, &kernel.target, choose_shortcuts(&kernel), line->output);
	if (kernel.lines)
		append_description(&kernel, line->output);
	if (line->pipeline.time_steps)
		print_time(start_ns, "(machine code)");
}

static void report_diagnostic(LLVMDiagnosticInfoRef info, void *unused)
{
	(void)unused;
	if (LLVMGetDiagInfoSeverity(info) == LLVMDSError)
		fail(COMPILER_REJECTED, "%s", LLVMGetDiagInfoDescription(info));
}

static void report_fatal_error(const char *reason)
{
	fail(COMPILER_REJECTED, "internal compiler error: %s", reason);
}

/* Both LLVM and our own steps recurse along chains of values, which generated code makes very long. */
static void deepen_stack(void)
{
	enum { STACK_BYTES = 120 << 20 }; /* Linux leaves room for a little more, whatever the limit was. */
	struct rlimit limit;
	if (getrlimit(RLIMIT_STACK, &limit) || limit.rlim_cur >= STACK_BYTES)
		return;
	limit.rlim_cur = min_u64(STACK_BYTES, limit.rlim_max);
	setrlimit(RLIMIT_STACK, &limit);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		fail(COMPILER_MISUSED, "a command is needed\n%s", usage);
	LLVMInstallFatalErrorHandler(report_fatal_error);
	LLVMContextSetDiagnosticHandler(LLVMGetGlobalContext(), report_diagnostic, NULL);
	if (!strcmp(argv[1], "steps")) {
		list_steps();
		return fflush(stdout) ? COMPILER_MISUSED : COMPILER_DONE;
	}
	deepen_stack();
	struct command_line line = parse_command_line(argc - 1, argv + 1);
	if (!strcmp(argv[1], "build"))
		compile_program(&line, MODULE_EXECUTABLE);
	else if (!strcmp(argv[1], "compile"))
		compile_program(&line, MODULE_OBJECT);
	else if (!strcmp(argv[1], "prepare"))
		prepare_program(&line);
	else if (!strcmp(argv[1], "link"))
		link_program(&line);
	else if (!strcmp(argv[1], "describe"))
		describe_again(&line);
	else if (!strcmp(argv[1], "kernel"))
		compile_kernel(&line);
	else
		fail(COMPILER_MISUSED, "unknown command %s\n%s", argv[1], usage);
	/* LLVM's destructors would only cost time. */
	_Exit(COMPILER_DONE);
}
