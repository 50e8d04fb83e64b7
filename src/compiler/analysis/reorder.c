#include "compiler/analysis/reorder.h"

#include "compiler/analysis/linear.h"
#include "compiler/item.h"

bool is_pure_call(LLVMValueRef call)
{
	LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
	LLVMAttributeRef memory =
		callee ? find_attribute(callee, LLVMAttributeFunctionIndex, "memory") : NULL;
	return memory && !LLVMGetEnumAttributeValue(memory);
}

bool orders_memory(LLVMValueRef instruction)
{
	return LLVMIsAFenceInst(instruction) ||
	       (LLVMIsACallInst(instruction) && !is_pure_call(instruction) && !is_count(instruction));
}

static bool descends_from(LLVMValueRef type, LLVMValueRef ancestor)
{
	while (type != ancestor && LLVMGetMDNodeNumOperands(type) > 1)
		type = LLVMGetOperand(type, 1);
	return type == ancestor;
}

bool lie_in_different_objects(LLVMValueRef a, LLVMValueRef b)
{
	LLVMValueRef tag_a = get_metadata(a, ALIAS_TAG), tag_b = get_metadata(b, ALIAS_TAG);
	if (!tag_a || !tag_b)
		return false;
	LLVMValueRef type_a = LLVMGetOperand(tag_a, 0), type_b = LLVMGetOperand(tag_b, 0);
	return !descends_from(type_a, type_b) && !descends_from(type_b, type_a);
}

static bool lie_apart(LLVMValueRef a, LLVMValueRef b)
{
	struct address at_a = split_address(address_of(a)), at_b = split_address(address_of(b));
	uint64_t distance = (uint64_t)at_b.constant - at_a.constant;
	return at_a.base == at_b.base && at_a.offset == at_b.offset &&
	       distance >= stored_size(accessed_type(a)) && -distance >= stored_size(accessed_type(b));
}

static bool touches_memory(LLVMValueRef instruction)
{
	return address_of(instruction) || orders_memory(instruction);
}

bool may_reorder(LLVMValueRef a, LLVMValueRef b)
{
	if (!is_plain_access(a) || !is_plain_access(b))
		return !touches_memory(a) || !touches_memory(b);
	return (LLVMIsALoadInst(a) && LLVMIsALoadInst(b)) || lie_in_different_objects(a, b) ||
	       lie_apart(a, b);
}

bool is_relaxed_extreme(LLVMValueRef atomic)
{
	return LLVMIsAAtomicRMWInst(atomic) && LLVMGetOrdering(atomic) == LLVMAtomicOrderingMonotonic &&
	       LLVMGetAtomicRMWBinOp(atomic) >= LLVMAtomicRMWBinOpMax &&
	       LLVMGetAtomicRMWBinOp(atomic) <= LLVMAtomicRMWBinOpUMin;
}
