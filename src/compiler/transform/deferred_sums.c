/*
 * Sums the additions that defer_atomics.c has marked in a table of the thread's own, and adds that to memory
 * when it is full and once the thread has run its work-groups.
 *
 * The table is a list of sums, and an index that says where in it an address may be. The index counts only
 * where the list bears it out, so it is never cleared, and a small launch pays for the sums that it has.
 */
#include "compiler/transform/transform.h"

enum { MOST_SUMS = 1 << 15, INDEX_SLOTS = 1 << 17, PREFETCHED_SUMS = 8 };

struct sum {
	uint64_t address, amount;
};

struct table {
	uint64_t count;
	struct sum sums[MOST_SUMS];
	uint16_t index[INDEX_SLOTS];
};

static LLVMValueRef element_at(LLVMBuilderRef b, LLVMValueRef table, size_t start, size_t size,
                               LLVMValueRef number)
{
	return build_offset(b, build_offset(b, table, const_i64(start)),
	                    LLVMBuildMul(b, number, const_i64(size), ""));
}

static LLVMValueRef sum_at(LLVMBuilderRef b, LLVMValueRef table, LLVMValueRef number)
{
	return element_at(b, table, offsetof(struct table, sums), sizeof(struct sum), number);
}

static LLVMValueRef amount_at(LLVMBuilderRef b, LLVMValueRef sum)
{
	return build_offset(b, sum, const_i64(offsetof(struct sum, amount)));
}

static LLVMValueRef read_word(LLVMBuilderRef b, LLVMValueRef address)
{
	return build_load(b, LLVMInt64Type(), address, 8);
}

static LLVMValueRef target_of(LLVMBuilderRef b, LLVMValueRef sum)
{
	return LLVMBuildIntToPtr(b, read_word(b, sum), pointer_type(SPACE_GLOBAL), "");
}

/* Enters a block that runs only if the condition holds, and returns the block for the other case. */
static LLVMBasicBlockRef branch_if(LLVMBuilderRef b, LLVMValueRef condition)
{
	LLVMBasicBlockRef otherwise = add_block(b), then = add_block(b);
	LLVMBuildCondBr(b, condition, then, otherwise);
	LLVMPositionBuilderAtEnd(b, then);
	return otherwise;
}

static void join_at(LLVMBuilderRef b, LLVMBasicBlockRef block)
{
	LLVMBuildBr(b, block);
	LLVMPositionBuilderAtEnd(b, block);
}

/* An atomic waits for its line and holds up all that follows, so the lines are asked for early. */
static void build_emptying(LLVMBuilderRef b, LLVMValueRef table, LLVMTypeRef type)
{
	LLVMValueRef count = read_word(b, table);
	LLVMBasicBlockRef after = branch_if(b, LLVMBuildIsNotNull(b, count, ""));
	struct counted_loop sums = begin_loop(b, LLVMInt64Type());
	LLVMValueRef sum = sum_at(b, table, sums.index);
	LLVMValueRef later = build_umin(b, LLVMBuildAdd(b, sums.index, const_i64(PREFETCHED_SUMS), ""),
	                                LLVMBuildSub(b, count, const_i64(1), ""));
	build_prefetch(b, target_of(b, sum_at(b, table, later)), true);
	LLVMBuildAtomicRMW(b, LLVMAtomicRMWBinOpAdd, target_of(b, sum),
	                   build_load(b, type, amount_at(b, sum), 8), LLVMAtomicOrderingMonotonic, false);
	end_loop(b, sums, const_i64(1), count);
	build_store(b, const_i64(0), table, 8);
	join_at(b, after);
}

/* void (table, i64 address, amount) */
static LLVMValueRef define_addition(LLVMModuleRef ir, LLVMTypeRef type)
{
	LLVMTypeRef types[] = { pointer_type(SPACE_PRIVATE), LLVMInt64Type(), type };
	LLVMValueRef function = LLVMAddFunction(
		ir, "chronocl.add_later", LLVMFunctionType(LLVMVoidType(), types, ARRAY_SIZE(types), false));
	LLVMSetLinkage(function, LLVMInternalLinkage);
	add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
	LLVMValueRef table = LLVMGetParam(function, 0), address = LLVMGetParam(function, 1),
		     amount = LLVMGetParam(function, 2);
	LLVMBuilderRef b = builder_in(LLVMAppendBasicBlock(function, ""));

	LLVMValueRef word = LLVMBuildUDiv(b, address, const_i64(stored_size(type)), "");
	LLVMValueRef slot = element_at(b, table, offsetof(struct table, index), sizeof(uint16_t),
	                               LLVMBuildAnd(b, word, const_i64(INDEX_SLOTS - 1), ""));
	LLVMValueRef number = LLVMBuildZExt(
		b, LLVMBuildFreeze(b, build_load(b, LLVMInt16Type(), slot, 2), ""), LLVMInt64Type(), "");
	LLVMValueRef count = read_word(b, table);
	LLVMBasicBlockRef absent = branch_if(b, LLVMBuildICmp(b, LLVMIntULT, number, count, ""));
	LLVMValueRef sum = sum_at(b, table, number);
	LLVMBasicBlockRef other = branch_if(b, LLVMBuildICmp(b, LLVMIntEQ, read_word(b, sum), address, ""));
	build_store(b, LLVMBuildAdd(b, build_load(b, type, amount_at(b, sum), 8), amount, ""),
	            amount_at(b, sum), 8);
	LLVMBuildRetVoid(b);

	LLVMPositionBuilderAtEnd(b, other);
	join_at(b, absent);
	sum = sum_at(b, table, count);
	build_store(b, address, sum, 8);
	build_store(b, amount, amount_at(b, sum), 8);
	build_store(b, LLVMBuildTrunc(b, count, LLVMInt16Type(), ""), slot, 2);
	count = LLVMBuildAdd(b, count, const_i64(1), "");
	build_store(b, count, table, 8);
	LLVMBasicBlockRef has_room =
		branch_if(b, LLVMBuildICmp(b, LLVMIntEQ, count, const_i64(MOST_SUMS), ""));
	build_emptying(b, table, type);
	join_at(b, has_room);
	LLVMBuildRetVoid(b);
	return function;
}

bool sum_deferred_additions(struct kernel *kernel)
{
	LLVMValueRef addition = NULL;
	for_each_item_instruction(atomic, kernel->ir) {
		if (!LLVMIsAAtomicRMWInst(atomic) || !has_marker(atomic, DEFERRED_MARKER))
			continue;
		if (!addition) {
			kernel->scratch.deferred_type = LLVMTypeOf(atomic);
			kernel->scratch.deferred_bytes = sizeof(struct table) + _Alignof(struct table);
			addition = define_addition(kernel->ir, LLVMTypeOf(atomic));
		}
		LLVMBuilderRef b = builder_before(atomic);
		LLVMValueRef amount = LLVMGetOperand(atomic, 1);
		if (LLVMGetAtomicRMWBinOp(atomic) == LLVMAtomicRMWBinOpSub)
			amount = LLVMBuildNeg(b, amount, "");
		build_call(b, addition,
		           (LLVMValueRef[]){ LLVMGetParam(atomic_function, ITEM_DEFERRED_SUMS),
		                             LLVMBuildPtrToInt(b, address_of(atomic), LLVMInt64Type(), ""),
		                             amount });
		LLVMInstructionEraseFromParent(atomic);
	}
	return addition;
}

void begin_deferred_sums(const struct kernel *kernel, LLVMBuilderRef b, LLVMValueRef table)
{
	if (kernel->scratch.deferred_type)
		build_store(b, const_i64(0), table, 8);
}

void end_deferred_sums(const struct kernel *kernel, LLVMBuilderRef b, LLVMValueRef table)
{
	if (kernel->scratch.deferred_type)
		build_emptying(b, table, kernel->scratch.deferred_type);
}
