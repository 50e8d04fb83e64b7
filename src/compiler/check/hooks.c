/*
 * The calls of the checker's hook. Until the kernel has been optimised and vectorised, each is one
 * instruction that takes no pointer, so it holds back no transform. Then a chunk makes one call for all its
 * lanes.
 *
 *   before:  call void @chronocl.check(i1 %when, i32 site, i64 %context, i32 %object, i64 %offset, i64
 * %value) after:   if (any lane has %when) { store the operands in the check_state; call its hook }
 */
#include "compiler/check/checker.h"

#include <string.h>

bool is_check(LLVMValueRef instruction)
{
	return !strcmp(callee_name(instruction), CHECK_SYMBOL);
}

void build_check(struct checker *c, LLVMValueRef when, unsigned site, struct operands operands)
{
	if (when && LLVMIsNull(when))
		return;
	LLVMValueRef args[] = {
		[CHECK_WHEN] = when ? when : const_int(LLVMInt1Type(), true),
		[CHECK_SITE] = const_i32(site),
		[CHECK_CONTEXT] = c->context,
		[CHECK_OBJECT] = operands.object ? operands.object : LLVMGetUndef(LLVMInt32Type()),
		[CHECK_OFFSET] = operands.offset ? operands.offset : LLVMGetUndef(LLVMInt64Type()),
		[CHECK_VALUE] = operands.value ? build_adapted(c->b, operands.value, LLVMInt64Type())
		                               : LLVMGetUndef(LLVMInt64Type()),
	};
	LLVMValueRef function = LLVMGetCalledValue(
		build_named_call(c->b, CHECK_SYMBOL, LLVMVoidType(), args, ARRAY_SIZE(args)));
	add_attribute(function, LLVMAttributeFunctionIndex, "memory", ONLY_INACCESSIBLE_MEMORY);
	add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
	add_attribute(function, LLVMAttributeFunctionIndex, "nomerge", 0);
}

static void note_access(struct check_variable *variable, const struct check_site *site)
{
	uint32_t bits = variable->granule | (site->flags & SITE_IS_TEXEL ? 0 : site->alignment | site->size);
	variable->granule = bits & -bits;
	variable->is_written |= (site->flags & SITE_WRITES) != 0;
}

/* By now most objects are constants, which tells what the kernel may write, and in which pieces. */
bool prune_checks(struct kernel *kernel)
{
	const struct vec *variables = &kernel->checks->variables;
	struct check_variable *any = variables->items[OBJECT_FOREIGN];
	struct map seen = { 0 };
	bool changed = false;
	for_each_item_instruction(check, kernel->ir) {
		if (!is_check(check))
			continue;
		struct check_site *site = site_of(kernel, check);
		int64_t object = OBJECT_FOREIGN;
		if (LLVMIsNull(LLVMGetOperand(check, CHECK_WHEN))) {
			LLVMInstructionEraseFromParent(check);
			changed = true;
		} else if (site->action == SITE_ACCESS || site->action == SITE_COPY_SOURCE ||
		           site->action == SITE_COPY_TARGET) {
			is_const_int(LLVMGetOperand(check, CHECK_OBJECT), &object);
			note_access(variables->items[object], site);
			bool is_same = map_add(&seen, site) || site->object == object;
			site->object = is_same && object != OBJECT_FOREIGN ? object : 0;
		}
	}
	vec_for_each(struct check_variable *, variable, variables) {
		variable->granule = min_u64(variable->granule, any->granule);
		variable->is_written |= any->is_written;
	}
	if (changed && !has_flag(kernel, VARIANT_REFERENCE))
		apply_passes(kernel, "function(adce,simplifycfg)");
	return changed;
}

static LLVMValueRef state_field(LLVMBuilderRef builder, size_t offset)
{
	return build_offset(builder, LLVMGetParam(builder_function(builder), ITEM_LAUNCH), const_i64(offset));
}

static LLVMValueRef has_run_out_of_trips(LLVMBuilderRef builder)
{
	LLVMValueRef field = state_field(builder, offsetof(struct check_state, trips_left));
	LLVMValueRef left =
		LLVMBuildSub(builder, build_load(builder, LLVMInt32Type(), field, 4), const_i32(1), "");
	build_store(builder, left, field, 4);
	return LLVMBuildICmp(builder, LLVMIntSLT, left, const_i32(0), "");
}

void build_hook_call(const struct kernel *kernel, LLVMBuilderRef builder, LLVMValueRef check,
                     LLVMValueRef lanes, operand_fn *operand, void *caller)
{
	static const size_t places[] = { [CHECK_OBJECT] = offsetof(struct check_state, objects),
		                         [CHECK_OFFSET] = offsetof(struct check_state, offsets),
		                         [CHECK_VALUE] = offsetof(struct check_state, values) };
	enum site_action action = site_of(kernel, check)->action;
	LLVMBasicBlockRef after = NULL;
	if (action == SITE_LOOP || !LLVMIsAConstantInt(LLVMGetOperand(check, CHECK_WHEN))) {
		after = add_block(builder);
		LLVMBasicBlockRef calling = add_block(builder);
		LLVMValueRef branch =
			LLVMBuildCondBr(builder,
		                        action == SITE_LOOP ? has_run_out_of_trips(builder)
		                                            : LLVMBuildIsNotNull(builder, lanes, ""),
		                        calling, after);
		if (action != SITE_ACCESS)
			mark_unlikely(branch, 0);
		LLVMPositionBuilderAtEnd(builder, calling);
	}
	for (enum check_operand i = CHECK_OBJECT; i <= CHECK_VALUE; i++)
		if (!LLVMIsUndef(LLVMGetOperand(check, i)))
			build_store(builder, operand(caller, check, i, lanes),
			            state_field(builder, places[i]), 4);

	LLVMValueRef function = builder_function(builder), state = LLVMGetParam(function, ITEM_LAUNCH);
	LLVMValueRef args[7] = { state, LLVMGetOperand(check, CHECK_SITE),
		                 operand(caller, check, CHECK_CONTEXT, lanes), lanes };
	LLVMTypeRef types[ARRAY_SIZE(args)];
	for (int d = 0; d < 3; d++)
		args[4 + d] =
			build_adapted(builder, LLVMGetParam(function, ITEM_GLOBAL_ID + d), LLVMInt64Type());
	for (size_t i = 0; i < ARRAY_SIZE(args); i++)
		types[i] = LLVMTypeOf(args[i]);
	LLVMBuildCall2(builder, LLVMFunctionType(LLVMVoidType(), types, ARRAY_SIZE(types), false),
	               build_load(builder, LLVMTypeOf(state),
	                          state_field(builder, offsetof(struct check_state, hook)), 8),
	               args, ARRAY_SIZE(args), "");
	if (after) {
		LLVMBuildBr(builder, after);
		LLVMPositionBuilderAtEnd(builder, after);
	}
}

static LLVMValueRef scalar_operand(void *caller, LLVMValueRef check, enum check_operand operand,
                                   LLVMValueRef lanes)
{
	(void)caller, (void)lanes;
	return LLVMGetOperand(check, operand);
}

/* For a kernel that runs one item at a time. The vectoriser leaves none of these calls. */
bool lower_checks(struct kernel *kernel)
{
	struct vec checks = { 0 };
	for_each_item_instruction(check, kernel->ir)
		if (is_check(check))
			vec_push(&checks, check);
	vec_for_each(LLVMValueRef, check, &checks) {
		if (!LLVMIsNull(LLVMGetOperand(check, CHECK_WHEN))) {
			LLVMBuilderRef builder = builder_in(split_before(check));
			take_location(builder, check);
			build_hook_call(kernel, builder, check,
			                LLVMBuildZExt(builder, LLVMGetOperand(check, CHECK_WHEN),
			                              LLVMInt64Type(), ""),
			                scalar_operand, NULL);
			LLVMBuildBr(builder, LLVMGetInstructionParent(check));
		}
		LLVMInstructionEraseFromParent(check);
	}
	return checks.count;
}
