/*
 * Connects calls to the builtin library. A call whose symbol differs from the library's gets an adapter,
 * which casts pointers; a vector overload that the library lacks is made from the scalar one.
 */
#include "compiler/builtins/builtins.h"

#include "compiler/build.h"
#include "compiler/builtins/index.h"
#include "compiler/passes/passes.h"
#include "compiler/program/program.h"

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

static LLVMValueRef convert(LLVMBuilderRef builder, LLVMValueRef value, LLVMTypeRef type)
{
	if (is_pointer(type))
		return LLVMBuildPointerCast(builder, value, type, "");
	return is_integer(type) ? LLVMBuildIntCast2(builder, value, type, false, "") : value;
}

static LLVMValueRef call_converted(LLVMBuilderRef builder, LLVMValueRef callee, LLVMValueRef *args)
{
	for (unsigned i = 0; i < LLVMCountParams(callee); i++)
		args[i] = convert(builder, args[i], LLVMTypeOf(LLVMGetParam(callee, i)));
	return build_call(builder, callee, args);
}

static LLVMBuilderRef begin_adapter(LLVMValueRef function)
{
	LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
	return builder_in(LLVMAppendBasicBlock(function, ""));
}

static void define_adapter(LLVMValueRef function, LLVMValueRef callee)
{
	LLVMValueRef args[SIGNATURE_MAX_PARAMS];
	LLVMGetParams(function, args);
	LLVMBuilderRef builder = begin_adapter(function);
	LLVMValueRef result = call_converted(builder, callee, args);
	LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
	if (is_void(type))
		LLVMBuildRetVoid(builder);
	else
		LLVMBuildRet(builder, convert(builder, result, type));
}

static LLVMValueRef element_argument(LLVMBuilderRef builder, LLVMValueRef arg, const struct param_type *type,
                                     unsigned index)
{
	if (type->count == 1)
		return arg;
	if (!type->indirection)
		return LLVMBuildExtractElement(builder, arg, const_i32(index), "");
	unsigned size = !strcmp(type->element, "double") ? 8 : !strcmp(type->element, "half") ? 2 : 4;
	return build_offset(builder, arg, const_i64(size * index));
}

static void define_by_element(LLVMValueRef function, const struct signature *signature, LLVMValueRef scalar)
{
	bool is_test = starts_with(signature->name, "is") || !strcmp(signature->name, "signbit");
	LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
	if (!is_vector(type))
		fail(COMPILER_REJECTED, "the builtin library lacks %s", signature_text(signature));
	LLVMBuilderRef builder = begin_adapter(function);
	LLVMValueRef whole = LLVMGetPoison(type), args[SIGNATURE_MAX_PARAMS];
	for (unsigned e = 0; e < element_count(type); e++) {
		for (unsigned i = 0; i < signature->param_count; i++)
			args[i] = element_argument(builder, LLVMGetParam(function, i), &signature->params[i],
			                           e);
		LLVMValueRef result = call_converted(builder, scalar, args);
		if (is_test)
			result = LLVMBuildSExt(builder, LLVMBuildIsNotNull(builder, result, ""),
			                       element_type(type), "");
		whole = LLVMBuildInsertElement(builder, whole, result, const_i32(e), "");
	}
	LLVMBuildRet(builder, whole);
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
		define_by_element(function, &signature, import_function(linker, found));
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
