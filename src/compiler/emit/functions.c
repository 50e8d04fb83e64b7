/*
 * Replaces each item function by one that runs a chunk.
 *
 *   before:  float @f(item parameters, float %x, i32 %n)                 %x varies, and %n is uniform
 *   after:   <8 x float> @f(item parameters, mask, <8 x float> %x, i32 %n)
 *
 * A called function takes the mask of the lanes that call it, of which there is at least one. Its parameters
 * have the forms of their shapes, and its result is always wide.
 */
#include "compiler/emit/emit.h"
#include "compiler/emit/emitter.h"
#include "compiler/lower/lower.h"

static LLVMValueRef declare_chunk_function(struct emitter *e, LLVMValueRef item)
{
	LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(item));
	struct vec own = { 0 };
	if (item != e->kernel->entry) {
		vec_push(&own, mask_type(e));
		result = is_void(result) ? result : stored_type(e, result);
	}
	for (unsigned i = ITEM_PARAMS; i < LLVMCountParams(item); i++)
		for (unsigned part = 0; part < part_count(e, LLVMGetParam(item, i)); part++)
			vec_push(&own, part_type(e, LLVMGetParam(item, i)));
	LLVMValueRef function = declare_item_function(e->kernel, result, (LLVMTypeRef *)own.items, own.count);
	LLVMSetLinkage(function, LLVMGetLinkage(item));
	if (item != e->kernel->entry)
		add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
	take_identity(function, item);
	return function;
}

static void receive_parameters(struct emitter *e, LLVMValueRef item)
{
	unsigned next = MASK_PARAM + 1;
	for (unsigned i = ITEM_PARAMS; i < LLVMCountParams(item); i++) {
		struct parts parts = { 0 };
		for (unsigned part = 0; part < part_count(e, LLVMGetParam(item, i)); part++)
			parts.part[part] = LLVMGetParam(e->function, next++);
		map_put(&e->parameters, LLVMGetParam(item, i), COPY(parts));
	}
}

/* In every active lane a call's item parameters are its caller's, so the chunk's are passed on. */
void emit_function_call(struct emitter *e, LLVMValueRef call)
{
	LLVMValueRef callee = item_callee(call);
	struct vec args = { 0 };
	for (unsigned i = 0; i < ITEM_PARAMS; i++)
		vec_push(&args, LLVMGetParam(e->function, i));
	vec_push(&args, e->mask ? e->mask : LLVMConstAllOnes(mask_type(e)));
	for (unsigned i = ITEM_PARAMS; i < LLVMCountParams(callee); i++) {
		LLVMValueRef param = LLVMGetParam(callee, i), arg = LLVMGetOperand(call, i);
		for (unsigned part = 0; part < part_count(e, param); part++)
			vec_push(&args, is_wide(shape_of(e->shapes, param)) ? to_stored(e, wide_value(e, arg))
			                                                    : row_value(e, arg, part));
	}
	LLVMValueRef result =
		build_call(e->b, map_get(e->chunk_functions, callee), (LLVMValueRef *)args.items);
	if (!is_void(LLVMTypeOf(call)))
		define_wide(e, call, from_stored(e, result, LLVMTypeOf(call)));
}

void emit_return(struct emitter *e, LLVMValueRef instruction)
{
	LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(e->function));
	if (is_void(type))
		LLVMBuildRetVoid(e->b);
	else if (e->is_entry)
		LLVMBuildRet(e->b, const_i32(STATE_FINISHED));
	else
		LLVMBuildRet(e->b, instruction ? to_stored(e, wide_value(e, LLVMGetOperand(instruction, 0)))
		                               : LLVMGetUndef(type));
}

bool vectorise(struct kernel *kernel)
{
	const struct plan *plan = kernel->plan;
	struct map chunk_functions = { 0 };
	struct emitter common = { .kernel = kernel,
		                  .plan = plan,
		                  .shapes = current_shapes(kernel),
		                  .chunk_functions = &chunk_functions,
		                  .width = plan->width,
		                  .rows = plan->rows,
		                  .lanes = plan_lanes(plan) };
	const struct vec *functions = &common.shapes->flow.functions;
	vec_for_each(const struct loop *, root, functions)
		map_put(&chunk_functions, function_of_loop(root),
		        declare_chunk_function(&common, function_of_loop(root)));
	vec_for_each(const struct loop *, root, functions) {
		LLVMValueRef item = function_of_loop(root);
		struct emitter e = common;
		e.function = map_get(&chunk_functions, item);
		e.is_entry = item == kernel->entry;
		e.b = builder_in(LLVMAppendBasicBlock(e.function, ""));
		receive_parameters(&e, item);
		kernel->used_choices |= emit_blocks(&e, root);
	}
	kernel->entry = map_get(&chunk_functions, kernel->entry);
	vec_for_each(const struct loop *, root, functions)
		LLVMDeleteFunction(function_of_loop(root));
	apply_passes(kernel, "function(mem2reg,adce," UNROLL_PASS ")");
	return true;
}
