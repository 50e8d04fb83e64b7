/* SPIR-V's instructions for sub-groups and work-groups, as calls of OpenCL C's builtins. */
#include "compiler/frontend/spirv/spirv.h"
#include "compiler/ir/build.h"

enum form {
	PLAIN,         /* A builtin of the operands, as they are. */
	MOVES,         /* The same, for each element of the first. */
	COMBINES,      /* It has a GroupOperation, and every item takes part. */
	COMBINES_SOME, /* Only the active ones do. */
	COUNTS_BITS,
};

static const struct group_operation {
	SpvOp opcode;
	enum form form;
	const char *name;
	bool is_signed;
} operations[] = {
	{ SpvOpGroupAll, PLAIN, "all", true },
	{ SpvOpGroupAny, PLAIN, "any", true },
	{ SpvOpGroupBroadcast, MOVES, "broadcast", false },
	{ SpvOpGroupIAdd, COMBINES, "add", false },
	{ SpvOpGroupFAdd, COMBINES, "add", false },
	{ SpvOpGroupFMin, COMBINES, "min", false },
	{ SpvOpGroupUMin, COMBINES, "min", false },
	{ SpvOpGroupSMin, COMBINES, "min", true },
	{ SpvOpGroupFMax, COMBINES, "max", false },
	{ SpvOpGroupUMax, COMBINES, "max", false },
	{ SpvOpGroupSMax, COMBINES, "max", true },
	{ SpvOpGroupNonUniformElect, PLAIN, "elect", false },
	{ SpvOpGroupNonUniformAll, PLAIN, "non_uniform_all", true },
	{ SpvOpGroupNonUniformAny, PLAIN, "non_uniform_any", true },
	{ SpvOpGroupNonUniformAllEqual, MOVES, "non_uniform_all_equal", false },
	{ SpvOpGroupNonUniformBroadcast, MOVES, "non_uniform_broadcast", false },
	{ SpvOpGroupNonUniformBroadcastFirst, MOVES, "broadcast_first", false },
	{ SpvOpGroupNonUniformBallot, PLAIN, "ballot", true },
	{ SpvOpGroupNonUniformInverseBallot, PLAIN, "inverse_ballot", false },
	{ SpvOpGroupNonUniformBallotBitExtract, PLAIN, "ballot_bit_extract", false },
	{ SpvOpGroupNonUniformBallotBitCount, COUNTS_BITS, "ballot", false },
	{ SpvOpGroupNonUniformBallotFindLSB, PLAIN, "ballot_find_lsb", false },
	{ SpvOpGroupNonUniformBallotFindMSB, PLAIN, "ballot_find_msb", false },
	{ SpvOpGroupNonUniformShuffle, MOVES, "shuffle", false },
	{ SpvOpGroupNonUniformShuffleXor, MOVES, "shuffle_xor", false },
	{ SpvOpGroupNonUniformShuffleUp, MOVES, "shuffle_up", false },
	{ SpvOpGroupNonUniformShuffleDown, MOVES, "shuffle_down", false },
	{ SpvOpGroupNonUniformRotateKHR, MOVES, "rotate", false },
#define COMBINING(opcode, name, is_signed) { SpvOpGroup##opcode, COMBINES_SOME, name, is_signed }
	COMBINING(NonUniformIAdd, "add", false),
	COMBINING(NonUniformFAdd, "add", false),
	COMBINING(NonUniformIMul, "mul", false),
	COMBINING(NonUniformFMul, "mul", false),
	COMBINING(NonUniformSMin, "min", true),
	COMBINING(NonUniformUMin, "min", false),
	COMBINING(NonUniformFMin, "min", false),
	COMBINING(NonUniformSMax, "max", true),
	COMBINING(NonUniformUMax, "max", false),
	COMBINING(NonUniformFMax, "max", false),
	COMBINING(NonUniformBitwiseAnd, "and", false),
	COMBINING(NonUniformBitwiseOr, "or", false),
	COMBINING(NonUniformBitwiseXor, "xor", false),
	COMBINING(NonUniformLogicalAnd, "and", false),
	COMBINING(NonUniformLogicalOr, "or", false),
	COMBINING(NonUniformLogicalXor, "xor", false),
	COMBINING(IMulKHR, "mul", false),
	COMBINING(FMulKHR, "mul", false),
	COMBINING(BitwiseAndKHR, "and", false),
	COMBINING(BitwiseOrKHR, "or", false),
	COMBINING(BitwiseXorKHR, "xor", false),
	COMBINING(LogicalAndKHR, "and", false),
	COMBINING(LogicalOrKHR, "or", false),
	COMBINING(LogicalXorKHR, "xor", false),
};

enum { MOST_ARGS = 4 };

struct group_call {
	LLVMBuilderRef builder;
	const struct group_operation *operation;
	bool is_of_work_group;
	const char *name;
	LLVMValueRef args[MOST_ARGS];
	unsigned arg_count;
	const char *later_types; /* Of the arguments after the first, as the symbol has them. */
};

static const struct group_operation *find_operation(SpvOp opcode)
{
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++)
		if (operations[i].opcode == opcode)
			return &operations[i];
	return NULL;
}

bool is_group_operation(SpvOp opcode)
{
	return find_operation(opcode);
}

bool has_group_literal(SpvOp opcode)
{
	return find_operation(opcode)->form >= COMBINES;
}

static const char *name_for(const struct group_call *c, spirv_instruction instruction)
{
	static const char *const steps[] = { "reduce", "scan_inclusive", "scan_exclusive",
		                             "clustered_reduce" };
	static const char *const counts[] = { "bit_count", "inclusive_scan", "exclusive_scan" };
	const struct group_operation *operation = c->operation;
	if (operation->opcode == SpvOpGroupNonUniformRotateKHR && word_count(instruction) > 6)
		return "clustered_rotate";
	if (operation->form < COMBINES)
		return operation->name;
	uint32_t step = word_of(instruction, 4);
	if (step >= (operation->form == COUNTS_BITS ? ARRAY_SIZE(counts) : ARRAY_SIZE(steps)))
		fail(COMPILER_REJECTED, "the group operation %u is not supported", step);
	if (operation->form == COUNTS_BITS)
		return format_text("%s_%s", operation->name, counts[step]);
	bool is_non_uniform = operation->form == COMBINES_SOME && !c->is_of_work_group &&
	                      step != SpvGroupOperationClusteredReduce;
	return format_text("%s%s_%s", is_non_uniform ? "non_uniform_" : "", steps[step], operation->name);
}

/* An item's id in a work-group has up to three parts. */
static void add_index(struct group_call *c, LLVMValueRef index)
{
	LLVMTypeRef type = c->is_of_work_group ? LLVMInt64Type() : LLVMInt32Type();
	for (unsigned i = 0; i < element_count(LLVMTypeOf(index)) && c->arg_count < MOST_ARGS; i++) {
		LLVMValueRef part = is_vector(LLVMTypeOf(index))
		                            ? LLVMBuildExtractElement(c->builder, index, const_i32(i), "")
		                            : index;
		bool is_signed = c->operation->opcode == SpvOpGroupNonUniformRotateKHR && c->arg_count == 1;
		c->args[c->arg_count++] = LLVMBuildIntCast2(c->builder, part, type, false, "");
		c->later_types = format_text("%s%s", c->later_types, mangled_type(type, is_signed));
	}
}

/* A signed minimum or maximum of no values is an end of the wider type's range. */
static LLVMValueRef saturate(LLVMBuilderRef builder, LLVMValueRef wide, unsigned bits)
{
	LLVMTypeRef type = LLVMTypeOf(wide);
	int64_t limit = INT64_C(1) << (bits - 1);
	wide = build_intrinsic(builder, "llvm.smin", &type, 1,
	                       (LLVMValueRef[]){ wide, const_int(type, limit - 1) });
	return build_intrinsic(builder, "llvm.smax", &type, 1,
	                       (LLVMValueRef[]){ wide, const_int(type, -limit) });
}

/* OpenCL C has no narrow integers for work-groups, and no bool, for which the lowest bit of an int serves. */
static LLVMTypeRef passed_as(const struct group_call *c, LLVMTypeRef type)
{
	bool is_narrow = LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) < 32;
	return type == LLVMInt1Type() || (is_narrow && c->is_of_work_group) ? LLVMInt32Type() : type;
}

static LLVMValueRef call_for(struct group_call *c, LLVMValueRef value, LLVMTypeRef type)
{
	bool is_signed = c->operation->is_signed;
	const char *types = "";
	if (value) {
		LLVMTypeRef given = LLVMTypeOf(value), passed = passed_as(c, given);
		c->args[0] = passed == given ? value
		                             : LLVMBuildIntCast2(c->builder, value, passed,
		                                                 is_signed && given != LLVMInt1Type(), "");
		types = format_text("%s%s", mangled_type(passed, is_signed), c->later_types);
	}
	LLVMValueRef result =
		call_builtin(c->builder, c->name, types, passed_as(c, type), c->args, c->arg_count);
	if (type == LLVMInt1Type() && c->operation->form < COMBINES)
		return LLVMBuildIsNotNull(c->builder, result, "");
	if (LLVMTypeOf(result) == type)
		return result;
	return LLVMBuildTrunc(c->builder,
	                      is_signed ? saturate(c->builder, result, LLVMGetIntTypeWidth(type)) : result,
	                      type, "");
}

static LLVMValueRef call_for_elements(struct group_call *c, LLVMValueRef vector, LLVMTypeRef type)
{
	LLVMValueRef result = is_vector(type) ? LLVMGetPoison(type) : LLVMConstAllOnes(type);
	for (unsigned i = 0; i < element_count(LLVMTypeOf(vector)); i++) {
		LLVMValueRef element = call_for(
			c, LLVMBuildExtractElement(c->builder, vector, const_i32(i), ""), element_type(type));
		result = is_vector(type)
		                 ? LLVMBuildInsertElement(c->builder, result, element, const_i32(i), "")
		                 : LLVMBuildAnd(c->builder, result, element, "");
	}
	return result;
}

LLVMValueRef lower_group_operation(LLVMBuilderRef builder, spirv_instruction instruction, LLVMValueRef call)
{
	unsigned count = LLVMGetNumArgOperands(call);
	int64_t scope;
	if (!count || !is_const_int(LLVMGetOperand(call, 0), &scope) ||
	    (scope != SpvScopeSubgroup && scope != SpvScopeWorkgroup))
		refuse_invalid("the scope of %%%u is not the constant Subgroup or Workgroup", instruction[2]);
	struct group_call c = { .builder = builder,
		                .operation = find_operation(spirv_opcode(instruction)),
		                .is_of_work_group = scope == SpvScopeWorkgroup,
		                .arg_count = count > 1,
		                .later_types = "" };
	c.name = format_text("%s_group_%s", c.is_of_work_group ? "work" : "sub", name_for(&c, instruction));
	for (unsigned i = 2; i < count; i++)
		add_index(&c, LLVMGetOperand(call, i));
	LLVMValueRef value = count > 1 ? LLVMGetOperand(call, 1) : NULL;
	bool takes_a_ballot = c.operation->form == PLAIN || c.operation->form == COUNTS_BITS;
	return value && is_vector(LLVMTypeOf(value)) && !takes_a_ballot
	               ? call_for_elements(&c, value, LLVMTypeOf(call))
	               : call_for(&c, value, LLVMTypeOf(call));
}
