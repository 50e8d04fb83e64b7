/* chronocl-cc, the CPU device's compiler. abi/compiler.h describes the command line. */
#include "compiler/passes/passes.h"
#include "compiler/program/program.h"

#include <llvm-c/ErrorHandling.h>
#include <llvm-c/Linker.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
	"usage: chronocl-cc build   -o MODULE [--depends FILE] [--bitcode] SOURCE [-- OPTION...]\n"
	"       chronocl-cc compile -o MODULE [--depends FILE] [--bitcode] [--header NAME FILE]... SOURCE\n"
	"                           [-- OPTION...]\n"
	"       chronocl-cc link    -o MODULE [--library] MODULE...\n"
	"       chronocl-cc describe -o MODULE MODULE\n"
	"       chronocl-cc kernel  -o SHARED_OBJECT --name KERNEL --variant TEXT [--explain]\n"
	"                           [--target sse2|sse4.2|avx2|avx512] [--print-after PASS] MODULE";

struct command_line {
	const char *output, *name, *variant, *target, *print_after;
	bool bitcode, library, explain;
	struct vec inputs;
	struct source source;
};

static const char *take_value(char ***args)
{
	if (!*++*args)
		fail(COMPILER_MISUSED, "%s needs a value\n%s", (*args)[-1], usage);
	return **args;
}

static struct memory_file *take_header(char ***args)
{
	struct memory_file *header = NEW(struct memory_file, 1);
	header->name = take_value(args);
	struct contents file = read_file(take_value(args));
	header->data = file.data;
	header->size = file.size;
	return header;
}

static struct command_line parse_command_line(char **args)
{
	struct command_line line = { 0 };
	const struct {
		const char *name, **value;
		bool *flag;
	} options[] = {
		{ "-o", &line.output, NULL },         { "--depends", &line.source.depends_path, NULL },
		{ "--name", &line.name, NULL },       { "--variant", &line.variant, NULL },
		{ "--target", &line.target, NULL },   { "--print-after", &line.print_after, NULL },
		{ "--bitcode", NULL, &line.bitcode }, { "--library", NULL, &line.library },
		{ "--explain", NULL, &line.explain },
	};
	for (; *args && strcmp(*args, "--") != 0; args++) {
		size_t i = 0;
		while (i < ARRAY_SIZE(options) && strcmp(*args, options[i].name) != 0)
			i++;
		if (i < ARRAY_SIZE(options) && options[i].flag)
			*options[i].flag = true;
		else if (i < ARRAY_SIZE(options))
			*options[i].value = take_value(&args);
		else if (!strcmp(*args, "--header"))
			vec_push(&line.source.headers, take_header(&args));
		else if (**args == '-')
			fail(COMPILER_MISUSED, "unknown option %s\n%s", *args, usage);
		else
			vec_push(&line.inputs, *args);
	}
	for (int i = 1; args[0] && args[i]; i++)
		vec_push(&line.source.options, args[i]);
	if (!line.output || !line.inputs.count)
		fail(COMPILER_MISUSED, "an input and -o are needed\n%s", usage);
	return line;
}

static void compile_program(struct command_line *line, enum module_type type)
{
	line->source.text = read_file(line->inputs.items[0]);
	LLVMModuleRef ir = line->bitcode ? import_bitcode(&line->source) : compile_source(&line->source);
	struct module module = make_module(ir, type);
	write_module_file(line->output, &module);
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
	struct kernel kernel = { .explain = line->explain, .target = target_create(line->target, false) };
	if (!line->name || !line->variant || !variant_parse(&kernel.variant, line->variant))
		fail(COMPILER_MISUSED, "--name and a valid --variant are needed\n%s", usage);
	if (has_flag(&kernel, VARIANT_REFERENCE))
		kernel.target = target_create(line->target, true);
	kernel.program = read_module_file(line->inputs.items[0]);
	kernel.info = find_kernel(&kernel.program, line->name);
	run_pipeline(&kernel, line->print_after);
	write_shared_object(kernel.ir, &kernel.target, line->output);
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

int main(int argc, char **argv)
{
	if (argc < 2)
		fail(COMPILER_MISUSED, "a command is needed\n%s", usage);
	LLVMInstallFatalErrorHandler(report_fatal_error);
	LLVMContextSetDiagnosticHandler(LLVMGetGlobalContext(), report_diagnostic, NULL);
	struct command_line line = parse_command_line(argv + 2);
	if (!strcmp(argv[1], "build"))
		compile_program(&line, MODULE_EXECUTABLE);
	else if (!strcmp(argv[1], "compile"))
		compile_program(&line, MODULE_OBJECT);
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
