/* The form that the analyses of lanes need, and the way back if a kernel turns out not to run in lanes. */
#include "compiler/lower/lower.h"

#include "compiler/ir/extras.h"
#include "compiler/ir/passes.h"

#include <llvm-c/DebugInfo.h>

#define CANONICAL_LOOPS "fix-irreducible,loop-simplify,lcssa"

/* No item gets there, so it may as well return. */
static void replace_unreachable(LLVMValueRef function)
{
	LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
	for_each_block(block, function) {
		LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
		if (!LLVMIsAUnreachableInst(terminator))
			continue;
		LLVMBuildRet(builder_before(terminator), is_void(result) ? NULL : LLVMConstNull(result));
		LLVMInstructionEraseFromParent(terminator);
	}
}

static void canonicalise(struct kernel *kernel)
{
	run_passes(kernel->ir, NULL, "function(lower-switch)");
	remove_unreachable_blocks(kernel->ir);
	for_each_item_function(function, kernel->ir)
		replace_unreachable(function);
	run_passes(kernel->ir, NULL, "function(mergereturn," CANONICAL_LOOPS ")");
	kernel->shapes = NULL;
}

bool apply_and_canonicalise(struct kernel *kernel, const char *passes)
{
	bool changed = apply_passes(kernel, passes);
	canonicalise(kernel);
	return changed;
}

void tidy_up(struct kernel *kernel)
{
	run_passes(kernel->ir, kernel->target.machine, "function(early-cse,adce," CANONICAL_LOOPS ")");
	remove_unreachable_blocks(kernel->ir);
	kernel->shapes = NULL;
}

/* So that every index is one that split_linear() can follow. */
static void widen_indices(LLVMValueRef gep)
{
	for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
		LLVMValueRef index = LLVMGetOperand(gep, i);
		if (!LLVMIsAConstantInt(index) && is_integer(LLVMTypeOf(index)) &&
		    LLVMTypeOf(index) != LLVMInt64Type())
			LLVMSetOperand(
				gep, i,
				LLVMBuildIntCast2(builder_before(gep), index, LLVMInt64Type(), true, ""));
	}
}

bool prepare_for_lanes(struct kernel *kernel)
{
	kernel->scalar_ir = LLVMCloneModule(kernel->ir);
	for_each_item_instruction(instruction, kernel->ir) {
		/* The lanes' copies of a variable do not all begin and end their lives together. */
		if (starts_with(callee_name(instruction), "llvm.lifetime."))
			LLVMInstructionEraseFromParent(instruction);
		else if (LLVMIsAGetElementPtrInst(instruction))
			widen_indices(instruction);
	}
	canonicalise(kernel);
	return true;
}

/* Whether lanes pay shows only after steps that would slow an item alone, so those are undone. */
bool return_to_scalar(struct kernel *kernel)
{
	if (!kernel->scalar_ir)
		return false;
	kernel->ir = kernel->scalar_ir;
	kernel->entry = LLVMGetNamedFunction(kernel->ir, name_of(kernel->entry));
	kernel->subprogram = LLVMGetSubprogram(kernel->entry);
	return true;
}
