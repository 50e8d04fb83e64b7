/*
 * Finds the values that need not be saved across a barrier, since they follow cheaply from the ids and the
 * arguments. Those are the same each time that a chunk is resumed, and none of the operations can trap.
 *
 * A block that has a masked and an unmasked version defines each of its values twice, and phis join the two.
 * Where all that reaches a phi is the same expression, the phi is that expression too.
 *
 *   before:  %a = add %id, 1 ...  %b = add %id, 1 ...  %x = phi [%a], [%b]   barrier   use %x
 *   after:   barrier   use (add %id, 1)
 */
#include "compiler/ir/extras.h"
#include "compiler/lower/lower.h"

enum { MOST_OPERATIONS = 16, MOST_COMPARED = 256 };

static bool is_cheap(LLVMValueRef instruction)
{
	switch (opcode_of(instruction)) {
	case LLVMLoad: return has_marker(instruction, "invariant.load");
	case LLVMCall: {
		const char *name = callee_name(instruction);
		return starts_with(name, "llvm.smin.") || starts_with(name, "llvm.smax.") ||
		       starts_with(name, "llvm.umin.") || starts_with(name, "llvm.umax.");
	}
	case LLVMAdd:
	case LLVMSub:
	case LLVMMul:
	case LLVMShl:
	case LLVMLShr:
	case LLVMAShr:
	case LLVMAnd:
	case LLVMOr:
	case LLVMXor:
	case LLVMICmp:
	case LLVMSelect:
	case LLVMGetElementPtr:
	case LLVMInsertElement:
	case LLVMShuffleVector: return true;
	default: return LLVMIsACastInst(instruction);
	}
}

/* It becomes part of the instruction that uses it: the address of an argument, or half of a broadcast. */
static bool is_absorbed(LLVMValueRef instruction)
{
	LLVMValueRef first = LLVMGetOperand(instruction, 0);
	return LLVMIsAInsertElementInst(instruction)
	               ? LLVMIsUndef(first)
	               : LLVMIsAGetElementPtrInst(instruction) && item_param_of(first) == ITEM_ARGS;
}

static LLVMValueRef without_phis(struct recomputer *recomputer, LLVMValueRef value);

static bool are_the_same(struct recomputer *recomputer, LLVMValueRef a, LLVMValueRef b, int *budget)
{
	a = without_phis(recomputer, a);
	b = without_phis(recomputer, b);
	if (a == b)
		return true;
	if (!is_cheap(a) || !is_cheap(b) || !is_same_operation(a, b) || --*budget < 0)
		return false;
	for (int i = 0; i < LLVMGetNumOperands(a); i++)
		if (!are_the_same(recomputer, LLVMGetOperand(a, i), LLVMGetOperand(b, i), budget))
			return false;
	return true;
}

/* What reaches the phi, through any other phis, if that is always the same. Otherwise the phi. */
static LLVMValueRef common_source(struct recomputer *recomputer, LLVMValueRef phi)
{
	LLVMValueRef common = NULL;
	struct vec phis = { 0 };
	struct map seen = { 0 };
	int budget = MOST_COMPARED;
	vec_push(&phis, phi);
	map_add(&seen, phi);
	vec_for_each(LLVMValueRef, next, &phis)
		for (unsigned i = 0; i < LLVMCountIncoming(next); i++) {
			LLVMValueRef source = LLVMGetIncomingValue(next, i);
			if (!map_add(&seen, source))
				continue;
			LLVMValueRef known = map_get(&recomputer->sources, source);
			if (--budget < 0 || known == source)
				return phi;
			if (LLVMIsAPHINode(source) && !known)
				vec_push(&phis, source);
			else if (!common)
				common = known ? known : source;
			else if (!are_the_same(recomputer, common, source, &budget))
				return phi;
		}
	return common ? common : phi;
}

static LLVMValueRef without_phis(struct recomputer *recomputer, LLVMValueRef value)
{
	if (!LLVMIsAPHINode(value) || !recomputer->sees_through_phis)
		return value;
	if (!map_get(&recomputer->sources, value)) {
		/* Meanwhile it stands for itself, which ends the search round a loop. */
		map_put(&recomputer->sources, value, value);
		map_put(&recomputer->sources, value, common_source(recomputer, value));
	}
	return map_get(&recomputer->sources, value);
}

static bool fits(struct recomputer *recomputer, LLVMValueRef value, int *budget)
{
	value = without_phis(recomputer, value);
	if (!LLVMIsAInstruction(value))
		return true;
	if (!is_cheap(value) || (*budget -= !is_absorbed(value)) < 0)
		return false;
	for (int i = 0; i < LLVMGetNumOperands(value); i++)
		if (!fits(recomputer, LLVMGetOperand(value, i), budget))
			return false;
	return true;
}

static LLVMValueRef copy_expression(struct recomputer *recomputer, LLVMBuilderRef builder, LLVMValueRef value)
{
	recomputer->saw_through_phis |= LLVMIsAPHINode(value) != NULL;
	value = without_phis(recomputer, value);
	if (!LLVMIsAInstruction(value))
		return value;
	LLVMValueRef copy = LLVMInstructionClone(value);
	for (int i = 0; i < LLVMGetNumOperands(value); i++)
		LLVMSetOperand(copy, i, copy_expression(recomputer, builder, LLVMGetOperand(value, i)));
	LLVMInsertIntoBuilder(builder, copy);
	return copy;
}

LLVMValueRef recompute(struct recomputer *recomputer, LLVMBuilderRef builder, LLVMValueRef value)
{
	return fits(recomputer, value, &(int){ MOST_OPERATIONS })
	               ? copy_expression(recomputer, builder, value)
	               : NULL;
}
