/*
 * OpenCL C to unoptimised IR, for spir64: that target passes vectors as vectors, keeps address spaces, and
 * lays types out the same on every host.
 */
#include "abi/features.h"
#include "compiler/frontend/frontend.h"
#include "compiler/frontend/spirv/spirv.h"

#include <inttypes.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/IRReader.h>
#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define BASE_HEADER "opencl-c-base.h"
#define DECLARATIONS_HEADER "chronocl.h"
#define VERSION_HEADER "opencl-c-3.1.h"
#define FLUSH_OPTION "-cl-denorms-are-zero"

__asm__(".section .rodata\n"
        "base_header: .incbin \"" OPENCL_BASE_HEADER "\"\n"
        ".byte 0\n"
        "declarations_header: .incbin \"" BUILTIN_DECLARATIONS "\"\n"
        ".byte 0\n"
        ".previous");
LOCAL_LABEL const char base_header[], declarations_header[];

#define ENABLE(name) ",+" #name
#define DEFINE(name) "-D" #name "=1",

static const char *const fixed_args[] = {
	"-triple=spir64-unknown-unknown",
	"-finclude-default-header",
	"-fdeclare-opencl-builtins",
	"-nostdsysteminc",
	"-nobuiltininc",
	("-isystem" STANDARD_FOLDER),
	("-I" HEADERS_FOLDER),
	("-cl-ext=-all" CPU_LANGUAGE_EXTENSIONS(ENABLE) CPU_LANGUAGE_FEATURES(ENABLE)
	         CPU_BUILTIN_EXTENSIONS(ENABLE) CPU_BUILTIN_FEATURES(ENABLE)),
	"-include",
	DECLARATIONS_HEADER,
	CPU_BUILTIN_EXTENSIONS(DEFINE) CPU_BUILTIN_FEATURES(DEFINE) "-cl-kernel-arg-info",
	"-DCL_VERSION_3_1=310",
	/* clang's header defines every optional extension for this target unless the macro is gone. */
	"-U__SPIR__",
	"-U__SPIR64__",
	/* -O2 makes clang emit inline functions; the passes run later, on the kernels that are used. */
	"-O2",
	"-disable-llvm-passes",
	"-disable-llvm-verifier",
	"-disable-free",
	"-no-enable-noundef-analysis",
	/* Kernels pun types freely, and GPU compilers let them. */
	"-relaxed-aliasing",
	"-ffp-contract=on",
	"-ferror-limit",
	"20",
	/* What older compilers only warned about. */
	"-Wno-error=incompatible-pointer-types",
	"-Wno-error=incompatible-function-pointer-types",
	"-Wno-error=int-conversion",
	"-Wno-error=implicit-int",
};

/* clang compiles OpenCL C 3.1 as 3.0, and its own header must see that. The builtins are the extensions'. */
static const char version_header[] = "#undef __OPENCL_C_VERSION__\n#define __OPENCL_C_VERSION__ 310\n";

/* Nothing could see what a destructor does once the program is released, and one thread runs the
 * constructors. */
static const char *const cxx_args[] = { "-xclcpp",
	                                LLVM_VERSION_MAJOR >= 20 ? "-fc++-static-destructors=none"
	                                                         : "-fno-c++-static-destructors",
	                                "-fno-threadsafe-statics" };

static const char *const line_table_args[] = {
	"-dwarf-version=4",
	"-fdebug-info-for-profiling", /* Names every function, and not only those that have others inlined. */
	"-fdebug-compilation-dir=.",  /* The cache and a program binary outlive the working folder. */
	"-main-file-name",
	COMPILER_SOURCE_NAME,
};

static const char *const feature_macros[] = { CPU_LANGUAGE_FEATURES(DEFINE) };

/* They permit what this device never does, or finish_module() carries them out. */
static bool is_not_for_clang(const char *option)
{
	static const char *const options[] = { "-cl-no-subgroup-ifp", "-cl-strict-aliasing",
		                               "-cl-opt-disable", "-g", FLUSH_OPTION };
	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (!strcmp(option, options[i]))
			return true;
	return false;
}

static bool has_option(const struct source *source, const char *wanted)
{
	vec_for_each(const char *, option, &source->options)
		if (!strcmp(option, wanted))
			return true;
	return false;
}

/* To declare them takes half as long as to build a small program. Their names may also be pasted or included.
 */
static bool may_name_intel_functions(const struct source *source)
{
	static const char *const signs[] = { "intel_sub", "include", "##", "\\\n", "\\\r", "%:", "??" };
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		if (memmem(source->text.data, source->text.size, signs[i], strlen(signs[i])))
			return true;
		vec_for_each(const char *, option, &source->options)
			if (strstr(option, signs[i]))
				return true;
	}
	return false;
}

/* What the line tables call the source. Linked units need names that differ. */
static const char *source_path(const struct source *source)
{
	if (source->path || !source->keeps_lines)
		return source->path ? source->path : COMPILER_SOURCE_NAME;
	return format_text("%016" PRIx64 "/" COMPILER_SOURCE_NAME,
	                   (uint64_t)XXH3_64bits(source->text.data, source->text.size));
}

static void add_debug_args(struct vec *args, const struct source *source)
{
	bool has_variables = has_option(source, "-g") && has_option(source, "-cl-opt-disable");
	vec_push(args, has_variables ? "-debug-info-kind=standalone" : "-debug-info-kind=line-tables-only");
	for (size_t i = 0; i < ARRAY_SIZE(line_table_args); i++)
		vec_push(args, line_table_args[i]);
	vec_push(args, format_text("-fdebug-prefix-map=" COMPILER_SOURCE_NAME "=%s", source_path(source)));
}

static void add_language_args(struct vec *args, const char *standard)
{
	bool is_cxx = starts_with(standard, "-cl-std=CLC++");
	for (size_t i = 0; is_cxx && i < ARRAY_SIZE(cxx_args); i++)
		vec_push(args, cxx_args[i]);
	if (!is_cxx)
		vec_push(args, "-xcl");
	if (!strcmp(standard, "-cl-std=CL3.1")) {
		vec_push(args, "-include");
		vec_push(args, VERSION_HEADER);
		standard = "-cl-std=CL3.0";
	}
	vec_push(args, standard);
	bool has_features = !strcmp(standard, "-cl-std=CL3.0") || !strcmp(standard, "-cl-std=CLC++2021");
	for (size_t i = 0; has_features && i < ARRAY_SIZE(feature_macros); i++)
		vec_push(args, feature_macros[i]);
}

static struct vec clang_args(const struct source *source)
{
	const struct vec *options = &source->options;
	struct vec args = { 0 };
	for (size_t i = 0; i < ARRAY_SIZE(fixed_args); i++)
		vec_push(&args, fixed_args[i]);
	const char *standard = "-cl-std=CL1.2";
	bool warnings_are_errors = false;
	vec_for_each(const char *, option, options) {
		if (starts_with(option, "-cl-std="))
			standard = option;
		warnings_are_errors |= !strcmp(option, "-Werror");
	}
	if (warnings_are_errors)
		while (starts_with(args.items[args.count - 1], "-Wno-error="))
			vec_pop(&args);
	add_language_args(&args, standard);
	vec_push(&args, format_text("-D__OPENCL_VERSION__=%s",
	                            source->opencl_version ? source->opencl_version : "310"));
	if (!source->keeps_lines)
		vec_push(&args, "-discard-value-names"); /* The checker names private variables. */
	if (has_option(source, "-g") || source->keeps_lines)
		add_debug_args(&args, source);
	vec_for_each(const char *, option, options)
		if (!is_not_for_clang(option) && !starts_with(option, "-cl-std="))
			vec_push(&args, option);
	if (may_name_intel_functions(source))
		vec_push(&args, "-D__MAY_NAME_INTEL_FUNCTIONS");
	vec_push(&args, "-I.");
	vec_push(&args, COMPILER_SOURCE_NAME);
	return args;
}

static void note_clock_use(struct byte_writer *depends, const char *data, size_t size)
{
	if (memmem(data, size, "__DATE__", 8) || memmem(data, size, "__TIME", 6))
		write_string(depends, (char[]){ DEPENDENCY_CLOCK, 0 });
}

static void note_file(void *depends, const char *path, const char *data, size_t size)
{
	if (starts_with(path, STANDARD_FOLDER) || starts_with(path, HEADERS_FOLDER))
		return;
	if (!data) {
		write_string(depends, format_text("%c%s", DEPENDENCY_ABSENT, path));
		return;
	}
	write_string(depends, format_text("%c%016" PRIx64 "%s", DEPENDENCY_FILE,
	                                  (uint64_t)XXH3_64bits(data, size), path));
	note_clock_use(depends, data, size);
}

static void write_dependencies(const struct source *source, const struct byte_writer *depends)
{
	if (depends->failed)
		fail(COMPILER_REJECTED, "the compiler ran out of memory");
	if (source->depends_path)
		write_file(source->depends_path, depends->data, depends->size);
}

/* The types of images, samplers and events crash the host's back end. Only text can change a type. */
static LLVMModuleRef replace_opaque_types(LLVMModuleRef ir)
{
	static const char opaque[] = "target(\"spirv.";
	bool found = false;
	for_each_function(function, ir) {
		LLVMTypeRef type = LLVMGlobalGetValueType(function);
		found |= LLVMGetTypeKind(LLVMGetReturnType(type)) == LLVMTargetExtTypeKind;
		for (unsigned i = 0; i < LLVMCountParams(function); i++)
			found |= LLVMGetTypeKind(LLVMTypeOf(LLVMGetParam(function, i))) ==
			         LLVMTargetExtTypeKind;
		for_each_instruction(instruction, function) {
			type = LLVMIsAAllocaInst(instruction) ? LLVMGetAllocatedType(instruction)
			                                      : LLVMInt8Type();
			while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
				type = LLVMGetElementType(type);
			found |= LLVMGetTypeKind(type) == LLVMTargetExtTypeKind;
		}
	}
	if (!found)
		return ir;

	struct byte_writer text = { 0 };
	const char *rest = LLVMPrintModuleToString(ir);
	for (const char *type; (type = strstr(rest, opaque)); rest = strchr(type, ')') + 1) {
		write_bytes(&text, rest, type - rest);
		write_bytes(&text, "ptr", 3);
	}
	write_string(&text, rest);
	char *message = "out of memory";
	LLVMContextSetDiscardValueNames(LLVMGetGlobalContext(), false);
	if (text.failed || LLVMParseIRInContext(LLVMGetGlobalContext(),
	                                        LLVMCreateMemoryBufferWithMemoryRange(
							(char *)text.data, text.size - 1, "", true),
	                                        &ir, &message))
		fail(COMPILER_REJECTED, "cannot lower the program's images, samplers or events: %s", message);
	return ir;
}

static LLVMModuleRef finish_module(LLVMModuleRef ir, const struct source *source)
{
	for_each_function(function, ir) {
		/* A C99 inline definition serves every call, unless another unit has the external one. */
		if (LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage)
			LLVMSetLinkage(function, LLVMWeakODRLinkage);
		if (is_kernel(function) && has_option(source, "-cl-uniform-work-group-size"))
			LLVMAddTargetDependentFunctionAttr(function, "uniform-work-group-size", "true");
		if (is_kernel(function) && has_option(source, FLUSH_OPTION))
			LLVMAddTargetDependentFunctionAttr(function, FLUSH_ATTRIBUTE, "");
		if (is_kernel(function) && has_option(source, "-g"))
			LLVMAddTargetDependentFunctionAttr(function, LINES_ATTRIBUTE, "");
		if (!LLVMIsDeclaration(function) && has_option(source, "-cl-opt-disable"))
			LLVMAddTargetDependentFunctionAttr(function, REFERENCE_ATTRIBUTE, "");
	}
	return replace_opaque_types(ir);
}

LLVMModuleRef compile_source(const struct source *source)
{
	struct byte_writer depends = { 0 };
	const struct memory_file text = { .name = COMPILER_SOURCE_NAME,
		                          .data = source->text.data,
		                          .size = source->text.size };
	note_clock_use(&depends, text.data, text.size);
	struct memory_file *headers = NEW(struct memory_file, source->headers.count + 3);
	unsigned count = 0;
	vec_for_each(const struct memory_file *, header, &source->headers) {
		headers[count] = *header;
		headers[count++].path = format_text(HEADERS_FOLDER "/%s", header->name);
		note_clock_use(&depends, header->data, header->size);
	}
	vec_for_each(const char *, option, &source->options)
		note_clock_use(&depends, option, strlen(option));
	headers[count++] = (struct memory_file){ BASE_HEADER, STANDARD_FOLDER "/" BASE_HEADER, base_header,
		                                 strlen(base_header) };
	headers[count++] = (struct memory_file){ DECLARATIONS_HEADER, STANDARD_FOLDER "/" DECLARATIONS_HEADER,
		                                 declarations_header, strlen(declarations_header) };
	headers[count++] = (struct memory_file){ VERSION_HEADER, STANDARD_FOLDER "/" VERSION_HEADER,
		                                 version_header, strlen(version_header) };

	struct vec args = clang_args(source);
	LLVMModuleRef ir = run_clang((const char *const *)args.items, args.count, &text, headers, count,
	                             source->has_strict_casts, note_file, &depends);
	if (!ir)
		_Exit(COMPILER_REJECTED);
	write_dependencies(source, &depends);
	restore_kernel_bodies(ir);
	ir = finish_module(ir, source);
	if (source->keeps_lines)
		attach_passages(ir, source_path(source));
	return ir;
}

static bool keeps_places(const struct source *source)
{
	return source->keeps_lines || has_option(source, "-g");
}

struct contents spirv_for_translator(const struct source *source)
{
	struct spirv spirv = read_spirv(source->text);
	struct byte_writer prepared = prepare_spirv(&spirv, keeps_places(source));
	return (struct contents){ (const char *)prepared.data, prepared.size };
}

LLVMModuleRef import_spirv(const struct source *source, struct contents bitcode)
{
	struct spirv spirv = read_spirv(source->text);
	prepare_spirv(&spirv, keeps_places(source));
	LLVMModuleRef ir = parse_bitcode(bitcode.data, bitcode.size, false);
	if (!starts_with(LLVMGetTarget(ir), "spir64"))
		fail(COMPILER_REJECTED, "the module is for %s, and this device has 64-bit addresses",
		     LLVMGetTarget(ir));
	apply_places(&spirv, ir);
	apply_execution_modes(&spirv, ir);
	lower_builtin_variables(ir);
	lower_operations(&spirv, ir);
	char *fault;
	if (LLVMVerifyModule(ir, LLVMReturnStatusAction, &fault))
		refuse_invalid("%.*s", (int)strcspn(fault, "\n"), fault);
	contract_products(ir);
	ir = finish_module(ir, source);

	struct byte_writer depends = { 0 };
	struct vec files = { 0 };
	vec_for_each(const struct spirv_place *, place, &spirv.places)
		if (place->file && !vec_contains(&files, place->file))
			vec_push(&files, place->file);
	if (source->keeps_lines)
		attach_files(ir, &files, note_file, &depends);
	write_dependencies(source, &depends);
	return ir;
}
