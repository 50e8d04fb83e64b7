/*
 * Makes an item function of each function that is still called, so that it can ask for its ids, reach local
 * memory and run in lanes as the entry does. Parameters that it has no use for are removed at the end.
 *
 *   before:  %y = call float @f(float %x)
 *   after:   %y = call float @f(ptr %launch, ..., i32 %state, float %x)
 *
 * Only the entry can be suspended at a barrier, so a function that reaches one is inlined whatever it asks
 * for.
 */
#include "compiler/ir/calls.h"
#include "compiler/builtins/signature.h"
#include "compiler/ir/extras.h"
#include "compiler/lower/lower.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static bool is_barrier_primitive(LLVMValueRef declaration)
{
	const char *name = parse_signature(name_of(declaration)).name;
	return is_primitive(name) && primitive_traits(name) & KERNEL_HAS_BARRIERS;
}

struct map must_be_inlined(const struct kernel *kernel)
{
	struct map functions = functions_reaching(kernel->ir, is_barrier_primitive);
	if (kernel->source)
		map_add(&functions, kernel->source);
	return functions;
}

bool is_out_of_lanes(LLVMValueRef function)
{
	return !starts_with(name_of(function), PROGRAM_PREFIX) &&
	       find_attribute(function, LLVMAttributeFunctionIndex, "noinline");
}

static bool is_called_function(const struct kernel *kernel, LLVMValueRef function)
{
	return !LLVMIsDeclaration(function) && function != kernel->entry && !is_out_of_lanes(function);
}

/* Each level of a tree of such functions may double the code. */
static void refuse_if_too_large(const struct kernel *kernel, const struct map *inlined)
{
	enum { MOST_INSTRUCTIONS = 4 << 20 };
	struct vec order = callers_first(kernel->ir);
	struct map sizes = { 0 };
	for (LLVMValueRef function; (function = vec_pop(&order));) {
		uint64_t size = 0;
		for_each_instruction(instruction, function) {
			const uint64_t *body =
				map_get(&sizes, defined_callee(instruction) ? defined_callee(instruction)
			                                                    : instruction);
			size += body ? *body : 1;
		}
		if (size > MOST_INSTRUCTIONS)
			fail(COMPILER_REJECTED,
			     "functions that reach a barrier are always inlined, and that would give '%s' "
			     "over %u instructions",
			     kernel->info->name, MOST_INSTRUCTIONS);
		if (map_get(inlined, function))
			map_put(&sizes, function, COPY(size));
	}
}

void inline_functions(struct kernel *kernel, const struct map *functions, const char *clean_up)
{
	refuse_if_too_large(kernel, functions);
	for_each_function(function, kernel->ir) {
		remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
		if (is_called_function(kernel, function) && map_get(functions, function)) {
			remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
			add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
		}
	}
	/* Callees are cleaned up first, so that the work is not repeated for each call. */
	apply_passes(kernel, format_text("cgscc(inline<only-mandatory>,function(%s)),globaldce", clean_up));
	kernel->source = NULL;
	LLVMSetSubprogram(kernel->entry, kernel->subprogram);
}

/* A structure that is passed by value is the callee's to change. */
static LLVMValueRef own_copy(LLVMValueRef param, LLVMTypeRef type, LLVMAttributeRef align)
{
	unsigned alignment = align ? LLVMGetEnumAttributeValue(align) : 1;
	LLVMValueRef copy = build_entry_alloca(function_of(param), type);
	LLVMSetAlignment(copy, max_u64(alignment, LLVMGetAlignment(copy)));
	LLVMBuildMemCpy(builder_after(copy, NULL), copy, alignment, param, alignment,
	                const_i64(allocated_size(type)));
	return copy;
}

static LLVMValueRef make_item_function(const struct kernel *kernel, LLVMValueRef function)
{
	LLVMTypeRef type = LLVMGlobalGetValueType(function);
	unsigned count = LLVMCountParams(function);
	LLVMTypeRef *own = NEW(LLVMTypeRef, count);
	LLVMGetParamTypes(type, own);
	LLVMValueRef item = declare_item_function(kernel, LLVMGetReturnType(type), own, count);
	LLVMSetLinkage(item, LLVMInternalLinkage);
	add_attribute(item, LLVMAttributeFunctionIndex, "noinline", 0);
	move_body(function, item);
	take_identity(item, function);
	for (unsigned i = 0; i < count; i++) {
		LLVMValueRef param = LLVMGetParam(item, ITEM_PARAMS + i);
		LLVMAttributeRef by_value = find_attribute(function, i + 1, "byval");
		LLVMReplaceAllUsesWith(LLVMGetParam(function, i),
		                       by_value ? own_copy(param, LLVMGetTypeAttributeValue(by_value),
		                                           find_attribute(function, i + 1, "align"))
		                                : param);
	}
	return item;
}

static _Noreturn void refuse_mismatch(LLVMValueRef function)
{
	fail(COMPILER_REJECTED, "function '%s' is called with other types than it is defined with",
	     readable_name(name_of(function) + strlen(PROGRAM_PREFIX)));
}

/* Separately compiled units may disagree about a pointer's address space. */
static void redirect_call(LLVMValueRef call, LLVMValueRef item)
{
	unsigned count = LLVMCountParams(item);
	LLVMValueRef *args = NEW(LLVMValueRef, count);
	LLVMBuilderRef builder = builder_before(call);
	bool matches = ITEM_PARAMS + LLVMGetNumArgOperands(call) == count &&
	               LLVMTypeOf(call) == LLVMGetReturnType(LLVMGlobalGetValueType(item));
	for (unsigned i = 0; matches && i < count; i++) {
		LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(item, i));
		args[i] = i < ITEM_PARAMS ? LLVMGetParam(function_of(call), i)
		                          : LLVMGetOperand(call, i - ITEM_PARAMS);
		if (is_pointer(type) && is_pointer(LLVMTypeOf(args[i])))
			args[i] = LLVMBuildPointerCast(builder, args[i], type, "");
		matches = LLVMTypeOf(args[i]) == type;
	}
	if (!matches)
		refuse_mismatch(item);
	replace_and_erase(call, build_call(builder, item, args));
}

bool lower_calls(struct kernel *kernel)
{
	if (kernel->source) {
		struct map required = must_be_inlined(kernel);
		/* A debugger can show a variable at any time only if it stays in memory. */
		inline_functions(kernel, &required,
		                 kernel->has_variables ? "no-op-function" : "sroa<preserve-cfg>");
		remove_unreachable_blocks(kernel->ir);
	}
	struct map with_barriers = must_be_inlined(kernel), items = { 0 };
	struct vec called = { 0 };
	for_each_function(function, kernel->ir)
		if (is_called_function(kernel, function))
			vec_push(&called, function);
	vec_for_each(LLVMValueRef, function, &called) {
		if (map_get(&with_barriers, function))
			refuse_mismatch(function);
		map_put(&items, function, make_item_function(kernel, function));
	}
	vec_for_each(LLVMValueRef, function, &called) {
		for_each_use(use, function)
			redirect_call(LLVMGetUser(use), map_get(&items, function));
		LLVMDeleteFunction(function);
	}
	if (called.count)
		explain(kernel, "%u functions are really called", called.count);
	return true;
}
