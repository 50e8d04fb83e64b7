/*
 * Connects calls to the builtin library. A call whose symbol differs from the library's gets an adapter,
 * which casts pointers; a vector overload that the library lacks is made from the scalar one.
 */
#include "compiler/builtins/builtins.h"

#include "compiler/builtins/index.h"
#include "compiler/frontend/frontend.h"
#include "compiler/ir/build.h"
#include "compiler/lower/lower.h"

#include <llvm-c/Linker.h>
#include <stdlib.h>
#include <string.h>

static int compare_signature(const void *text, const void *function)
{
	return strcmp(text, ((const struct library_function *)function)->signature);
}

static const struct library_function *find_function(const struct signature *signature)
{
	return bsearch(signature_text(signature), library_functions, library_function_count,
	               sizeof *library_functions, compare_signature);
}

static const struct library_function *find_scalar_form(struct signature signature)
{
	for (unsigned i = 0; i < signature.param_count; i++)
		signature.params[i].count = 1;
	if (starts_with(signature.name, "convert_")) {
		size_t digits = strcspn(signature.name, "0123456789");
		const char *modes = signature.name + digits + strspn(signature.name + digits, "0123456789");
		signature.name = format_text("%.*s%s", (int)digits, signature.name, modes);
	}
	return find_function(&signature);
}

bool builtin_exists(const char *symbol)
{
	struct signature signature = parse_signature(symbol);
	return is_primitive(signature.name) ||
	       (signature.mangled && (find_function(&signature) || find_scalar_form(signature)));
}

static uint32_t add_traits(const char *symbol, struct map *seen)
{
	struct signature signature = parse_signature(symbol);
	if (is_primitive(signature.name))
		return primitive_traits(signature.name);
	const struct library_function *function = find_function(&signature);
	if (!function && !(function = find_scalar_form(signature)))
		return KERNEL_COOPERATES | KERNEL_SEES_GROUPS | KERNEL_HAS_BARRIERS |
		       KERNEL_RUNS_BY_SUB_GROUP | KERNEL_PRINTS;
	uint32_t traits = 0;
	char *calls = format_text("%s", map_add(seen, function) ? function->calls : ""), *rest;
	for (const char *call = strtok_r(calls, " ", &rest); call; call = strtok_r(NULL, " ", &rest))
		traits |= add_traits(call, seen);
	return traits;
}

uint32_t builtin_traits(const char *symbol)
{
	return add_traits(symbol, &(struct map){ 0 });
}

struct linker {
	LLVMModuleRef ir;
	LLVMModuleRef *files; /* Those that this round needs. */
	bool any_file;
};

static LLVMValueRef import_function(struct linker *linker, const struct library_function *function)
{
	LLVMValueRef declaration = LLVMGetNamedFunction(linker->ir, function->symbol);
	if (declaration && !LLVMIsDeclaration(declaration))
		return declaration;
	const struct library_file *file = &library_files[function->file];
	if (!linker->files[function->file])
		linker->files[function->file] = parse_bitcode(file->start, file->end - file->start, true);
	linker->any_file = true;
	LLVMValueRef definition = LLVMGetNamedFunction(linker->files[function->file], function->symbol);
	return declare_function(linker->ir, function->symbol, LLVMGlobalGetValueType(definition));
}

static void define_adapter(LLVMValueRef function, LLVMValueRef callee)
{
	LLVMValueRef args[SIGNATURE_MAX_PARAMS];
	LLVMGetParams(function, args);
	LLVMBuilderRef builder = builder_in(LLVMAppendBasicBlock(function, ""));
	LLVMValueRef result = build_adapted_call(builder, callee, args);
	LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
	if (is_void(type))
		LLVMBuildRetVoid(builder);
	else
		LLVMBuildRet(builder, build_adapted(builder, result, type));
}

/* What is left undefined is a primitive, or a host function that the library calls. */
static void resolve(struct linker *linker, LLVMValueRef function)
{
	struct signature signature = parse_signature(name_of(function));
	if (is_primitive(signature.name))
		return;
	const struct library_function *found = find_function(&signature);
	if (found) {
		LLVMValueRef callee = import_function(linker, found);
		if (callee != function)
			define_adapter(function, callee);
	} else if (signature.mangled) {
		found = find_scalar_form(signature);
		if (!found)
			fail(COMPILER_REJECTED, "the builtin library lacks %s", signature_text(&signature));
		/* The scalar form's body arrives at the end of this round. */
		LLVMValueRef scalar = import_function(linker, found);
		if (!LLVMIsDeclaration(scalar))
			define_from_scalar(function, scalar);
	}
}

void link_needed(LLVMModuleRef ir, LLVMModuleRef source)
{
	for_each_function(function, source)
		if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
			LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
	for_each_global(variable, source)
		if (!LLVMIsDeclaration(variable) && LLVMGetLinkage(variable) == LLVMExternalLinkage)
			LLVMSetLinkage(variable, LLVMLinkOnceODRLinkage);
	LLVMSetTarget(source, LLVMGetTarget(ir));
	LLVMSetDataLayout(source, LLVMGetDataLayoutStr(ir));
	if (LLVMLinkModules2(ir, source))
		fail(COMPILER_REJECTED, "cannot link the kernel");
}

void link_builtins(LLVMModuleRef ir)
{
	for (bool more = true; more;) {
		struct linker linker = { ir, NEW(LLVMModuleRef, library_file_count), false };
		for_each_function(function, ir)
			if (LLVMIsDeclaration(function) && !LLVMGetIntrinsicID(function))
				resolve(&linker, function);
		for (size_t i = 0; i < library_file_count; i++)
			if (linker.files[i])
				link_needed(ir, linker.files[i]);
		more = linker.any_file;
	}
}
