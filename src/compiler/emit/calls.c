#include "compiler/check/check.h"
#include "compiler/emit/emitter.h"
#include "compiler/lower/lower.h"

static LLVMValueRef widen_library_call(struct emitter *e, LLVMValueRef call)
{
	unsigned count = LLVMGetNumArgOperands(call);
	LLVMValueRef args[count];
	for (unsigned i = 0; i < count; i++)
		args[i] = wide_value(e, LLVMGetOperand(call, i));
	return build_named_call(e->b, wide_library_name(call), wide_type(e, LLVMTypeOf(call)), args, count);
}

/* One for each cache line of a row. Only a hint, so any other shape of address gets none. */
static void emit_prefetch(struct emitter *e, LLVMValueRef call)
{
	LLVMValueRef address = LLVMGetOperand(call, 0);
	struct shape shape = shape_of(e->shapes, address);
	int64_t line_bytes = e->kernel->target.costs.cache_line;
	if (shape.kind != SHAPE_STRIDED || shape.stride > line_bytes)
		return;
	for (unsigned row = 0; row < part_count(e, address); row++)
		for (int64_t at = 0; !at || at < shape.stride * e->width; at += line_bytes) {
			LLVMValueRef line = build_offset(e->b, row_value(e, address, row), const_i64(at));
			LLVMSetOperand(build_copy_of(e->b, call), 0, line);
		}
}

void emit_call(struct emitter *e, LLVMValueRef call)
{
	const char *name = callee_name(call);
	if (starts_with(name, "llvm.assume") || starts_with(name, "llvm.experimental.noalias"))
		return;
	/* A chunk has whole sub-groups, and its lanes run in lockstep, so all have arrived when one has. */
	if (is_sub_group_barrier(call))
		return;
	if (is_exchange(call)) {
		emit_exchange(e, call);
	} else if (starts_with(name, "llvm.prefetch")) {
		emit_prefetch(e, call);
	} else if (item_callee(call)) {
		emit_function_call(e, call);
	} else if (is_count(call)) {
		emit_count(e, call);
	} else if (is_check(call)) {
		emit_check(e, call);
	} else if (is_barrier(call) || shape_of(e->shapes, call).kind == SHAPE_STRIDED) {
		emit_scalar_copies(e, call);
	} else {
		LLVMValueRef wide =
			is_vector_library_call(call) ? widen_library_call(e, call) : widen(e, call);
		define_wide(e, call, wide ? wide : emit_for_each_lane(e, call));
	}
}
