/*
 * Marks the atomic additions that may be put off until the thread has run its work-groups, as those to a
 * histogram can. deferred_sums.c then sums them in a table of the thread's own.
 *
 *   before:  atomicrmw add ptr %bin, i32 1 monotonic
 *   after:   atomicrmw add ptr %bin, i32 1 monotonic, !chronocl.deferred
 *
 * Legal if nobody can tell when they happen: they are relaxed and their results unused; the kernel touches
 * their buffer in no other way; it has no means to signal to another thread or to wait for one; and no
 * argument overlaps another or is shared with the host.
 */
#include "compiler/analysis/objects.h"
#include "compiler/transform/transform.h"

static bool is_blind_addition(LLVMValueRef instruction, LLVMTypeRef type)
{
	return LLVMIsAAtomicRMWInst(instruction) && LLVMTypeOf(instruction) == type &&
	       !LLVMGetFirstUse(instruction) && LLVMGetOrdering(instruction) == LLVMAtomicOrderingMonotonic &&
	       pointer_space(address_of(instruction)) == SPACE_GLOBAL &&
	       (LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpAdd ||
	        LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpSub);
}

/* Notes the argument that the pointer leads into. Returns false if it could be any. */
static bool note_observed(const struct kernel *kernel, LLVMValueRef pointer, struct map *observed)
{
	LLVMValueRef object = underlying_object(pointer);
	if (pointer_space(pointer) == SPACE_PRIVATE || is_in_scratch(pointer) ||
	    LLVMIsAGlobalVariable(object))
		return true;
	const struct kernel_arg_info *arg = source_argument(kernel, object);
	if (arg)
		map_add(observed, arg);
	return arg;
}

/* Whether it may tell another thread that the additions before it are done, or wait for one to see them. */
static bool may_signal(LLVMValueRef instruction)
{
	if (LLVMIsAFenceInst(instruction))
		return !LLVMIsAtomicSingleThread(instruction);
	LLVMValueRef address = address_of(instruction);
	bool is_blind_update = LLVMIsAAtomicRMWInst(instruction) && !LLVMGetFirstUse(instruction) &&
	                       LLVMGetOrdering(instruction) == LLVMAtomicOrderingMonotonic;
	return address && !is_plain_access(instruction) && !is_blind_update && !is_in_scratch(address);
}

static bool find_observed(const struct kernel *kernel, LLVMTypeRef type, struct map *observed)
{
	for_each_item_instruction(instruction, kernel->ir) {
		LLVMValueRef address = address_of(instruction);
		if (may_signal(instruction))
			return false;
		if (address && !is_blind_addition(instruction, type) &&
		    !note_observed(kernel, address, observed))
			return false;
		for (int i = 0; LLVMIsACallInst(instruction) && i < (int)LLVMGetNumArgOperands(instruction);
		     i++) {
			LLVMValueRef operand = LLVMGetOperand(instruction, i);
			if (is_pointer(LLVMTypeOf(operand)) && !note_observed(kernel, operand, observed))
				return false;
		}
	}
	return true;
}

static bool mark_additions_of(struct kernel *kernel, LLVMTypeRef type)
{
	bool changed = false;
	struct map observed = { 0 };
	if (!find_observed(kernel, type, &observed))
		return false;
	for_each_item_instruction(instruction, kernel->ir) {
		if (!is_blind_addition(instruction, type))
			continue;
		const struct kernel_arg_info *arg =
			source_argument(kernel, underlying_object(address_of(instruction)));
		if (arg && !map_get(&observed, arg)) {
			set_marker(instruction, DEFERRED_MARKER);
			changed = true;
		}
	}
	return changed;
}

/* Additions of two sizes cannot change places, so each size counts as observing the other. */
bool mark_deferred_additions(struct kernel *kernel)
{
	return !has_flag(kernel, VARIANT_OVERLAPPING) &&
	       (mark_additions_of(kernel, LLVMInt32Type()) || mark_additions_of(kernel, LLVMInt64Type()));
}
