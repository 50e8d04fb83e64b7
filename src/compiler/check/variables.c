/* Numbers the objects that a kernel declares, and makes values of the variables that need no memory. */
#include "compiler/check/checker.h"
#include "compiler/frontend/frontend.h"
#include "compiler/ir/extras.h"
#include "compiler/ir/passes.h"

#include <string.h>

/* clang puts the function's name before that of its variable. */
static const char *source_name(const char *symbol)
{
	const char *dot = strrchr(symbol, '.');
	return strstr(symbol, ".str") ? "a string" : dot ? dot + 1 : symbol;
}

static void describe_program_variables(struct kernel_checks *checks, LLVMValueRef block)
{
	struct vec variables = list_variables(block);
	vec_for_each(const struct gathered_variable *, variable, &variables)
		add_variable(checks,
		             (struct check_variable){ .name = add_text(checks, source_name(variable->name)),
		                                      .space = VARIABLE_GLOBAL,
		                                      .size = variable->size,
		                                      .offset = variable->offset },
		             NULL);
}

void describe_globals(const struct kernel *kernel)
{
	struct kernel_checks *checks = kernel->checks;
	for (unsigned i = 0; i < OBJECT_FIRST_ARGUMENT; i++)
		add_variable(checks, (struct check_variable){ 0 }, NULL);
	for (unsigned i = 0; i < kernel->info->arg_count; i++)
		add_variable(checks,
		             (struct check_variable){ .name = add_text(checks, kernel->info->args[i].name),
		                                      .size = kernel->info->args[i].size },
		             NULL);
	for_each_global(global, kernel->ir) {
		if (LLVMIsDeclaration(global)) {
			describe_program_variables(checks, global);
			continue;
		}
		struct check_variable variable = {
			.name = add_text(checks, source_name(name_of(global))),
			.space = declared_space(global) == SPACE_LOCAL ? VARIABLE_LOCAL : VARIABLE_CONSTANT,
			.size = allocated_size(LLVMGlobalGetValueType(global)),
			.offset = UINT64_MAX,
		};
		unsigned object = add_variable(checks, variable, name_of(global));
		map_put(&checks->of_globals, global, COPY(object));
	}
}

static bool begins_life(LLVMValueRef instruction)
{
	return starts_with(callee_name(instruction), "llvm.lifetime.start");
}

static bool can_be_value(LLVMValueRef variable)
{
	LLVMTypeRef type = LLVMGetAllocatedType(variable);
	for_each_use(use, variable) {
		LLVMValueRef user = LLVMGetUser(use);
		if (!starts_with(callee_name(user), "llvm.lifetime.") &&
		    !(is_plain_access(user) && accessed_type(user) == type &&
		      LLVMGetOperandUse(user, address_index(user)) == use))
			return false;
	}
	return !is_aggregate(type);
}

static unsigned describe_private(struct kernel_checks *checks, LLVMValueRef variable)
{
	LLVMValueRef function = function_of(variable), declaration = function;
	for_each_use(use, variable)
		declaration = begins_life(LLVMGetUser(use)) ? LLVMGetUser(use) : declaration;
	int64_t count = 1;
	is_const_int(LLVMGetOperand(variable, 0), &count);
	const char *name = name_of(variable);
	return add_variable(
		checks,
		(struct check_variable){
			.line = describe_line(checks, function, declaration),
			.name = add_text(checks, format_text("%.*s", (int)strcspn(name, "."), name)),
			.space = VARIABLE_PRIVATE,
			.size = count * allocated_size(LLVMGetAllocatedType(variable)),
		},
		NULL);
}

static void mark_unset(LLVMValueRef variable, LLVMValueRef after, const unsigned *object, struct map *objects)
{
	LLVMBuilderRef builder = builder_after(after, NULL);
	LLVMTypeRef type = LLVMGetAllocatedType(variable);
	LLVMValueRef unset = build_named_call(
		builder, format_text(UNSET_SYMBOL ".%s", LLVMPrintTypeToString(type)), type, NULL, 0);
	LLVMBuildStore(builder, unset, variable);
	LLVMDisposeBuilder(builder);
	map_put(objects, unset, object);
}

/* The callee's copy of a structure becomes a variable like any other. */
static void copy_by_value_parameters(LLVMValueRef function)
{
	for (unsigned i = 0; i < LLVMCountParams(function); i++) {
		LLVMAttributeRef by_value = find_attribute(function, i + 1, "byval");
		if (!by_value)
			continue;
		LLVMTypeRef type = LLVMGetTypeAttributeValue(by_value);
		LLVMValueRef param = LLVMGetParam(function, i), copy = build_entry_alloca(function, type);
		LLVMSetAlignment(copy, KERNEL_ALIGNMENT);
		set_name(copy, format_text("%s.copy", name_of(param)));
		LLVMReplaceAllUsesWith(param, copy);
		LLVMBuildMemCpy(builder_after(copy, NULL), copy, 1, param, 1,
		                const_i64(allocated_size(type)));
		remove_attribute(function, i + 1, "byval");
	}
}

void prepare_variables(const struct kernel *kernel, struct map *objects)
{
	remove_unreachable_blocks(kernel->ir);
	for_each_function(function, kernel->ir) {
		if (LLVMIsDeclaration(function))
			continue;
		remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
		if (function != kernel->source)
			copy_by_value_parameters(function);
		for_each_instruction(variable, function) {
			if (!LLVMIsAAllocaInst(variable))
				continue;
			unsigned number = describe_private(kernel->checks, variable), *object = COPY(number);
			map_put(objects, variable, object);
			if (!can_be_value(variable))
				continue;
			for_each_use(use, variable)
				if (begins_life(LLVMGetUser(use)))
					mark_unset(variable, LLVMGetUser(use), object, objects);
			mark_unset(variable, variable, object, objects);
		}
	}
	run_passes(kernel->ir, NULL, "function(mem2reg)");
}

/* Zeroes keep LLVM from drawing conclusions from an undefined value, which could take the finding away. */
void reset_variable(struct checker *c, LLVMValueRef variable)
{
	if (!c->follows_values || !LLVMIsAAllocaInst(variable))
		return;
	struct provenance place = provenance_of(c, variable);
	unsigned alignment = LLVMGetAlignment(variable);
	LLVMBuildMemSet(c->b, variable, const_int(LLVMInt8Type(), 0), place.size, alignment);
	LLVMBuildMemSet(c->b, place.shadow, const_int(LLVMInt8Type(), SHADOW_UNWRITTEN), place.size,
	                alignment);
}
