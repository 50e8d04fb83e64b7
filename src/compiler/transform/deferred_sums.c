/*
 * Sums the additions that defer_atomics.c has marked in a small table of the thread's own, and adds that to
 * memory once the thread has run its work-groups.
 */
#include "compiler/transform/transform.h"

/* The first additions go straight to memory, so that a small launch need not clear and scan the table. */
enum { SLOTS = 1024, DIRECT_ADDITIONS = 128 };

struct table {
	uint64_t addresses[SLOTS]; /* 0 in a free slot. */
	uint32_t sums[SLOTS];
	uint32_t direct_left;
};

static LLVMValueRef direct_left_in(LLVMBuilderRef b, LLVMValueRef table)
{
	return build_offset(b, table, const_i64(offsetof(struct table, direct_left)));
}

struct entry {
	LLVMValueRef address_at, sum_at, address, sum;
};

static struct entry read_entry(LLVMBuilderRef b, LLVMValueRef table, LLVMValueRef slot)
{
	LLVMValueRef sums = build_offset(b, table, const_i64(offsetof(struct table, sums)));
	struct entry entry = { .address_at = LLVMBuildGEP2(b, LLVMInt64Type(), table, &slot, 1, ""),
		               .sum_at = LLVMBuildGEP2(b, LLVMInt32Type(), sums, &slot, 1, "") };
	entry.address = build_load(b, LLVMInt64Type(), entry.address_at, 8);
	entry.sum = build_load(b, LLVMInt32Type(), entry.sum_at, 4);
	return entry;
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

static void add_to_memory(LLVMBuilderRef b, LLVMValueRef address, LLVMValueRef amount)
{
	LLVMBuildAtomicRMW(b, LLVMAtomicRMWBinOpAdd,
	                   LLVMBuildIntToPtr(b, address, pointer_type(SPACE_GLOBAL), ""), amount,
	                   LLVMAtomicOrderingMonotonic, false);
}

static void write_back(LLVMBuilderRef b, struct entry entry)
{
	LLVMBasicBlockRef after = branch_if(b, LLVMBuildIsNotNull(b, entry.address, ""));
	add_to_memory(b, entry.address, entry.sum);
	join_at(b, after);
}

/* void (table, i64 address, i32 amount) */
static LLVMValueRef define_addition(const struct kernel *kernel)
{
	LLVMTypeRef types[] = { pointer_type(SPACE_PRIVATE), LLVMInt64Type(), LLVMInt32Type() };
	LLVMValueRef function =
		LLVMAddFunction(kernel->ir, "chronocl.add_later",
	                        LLVMFunctionType(LLVMVoidType(), types, ARRAY_SIZE(types), false));
	LLVMSetLinkage(function, LLVMInternalLinkage);
	add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
	LLVMValueRef table = LLVMGetParam(function, 0), address = LLVMGetParam(function, 1),
		     amount = LLVMGetParam(function, 2);
	LLVMBuilderRef b = builder_in(LLVMAppendBasicBlock(function, ""));

	LLVMValueRef left_at = direct_left_in(b, table), left = build_load(b, LLVMInt32Type(), left_at, 4);
	LLVMBasicBlockRef in_table = branch_if(b, LLVMBuildIsNotNull(b, left, ""));
	add_to_memory(b, address, amount);
	left = LLVMBuildSub(b, left, const_i32(1), "");
	build_store(b, left, left_at, 4);
	LLVMBasicBlockRef done = branch_if(b, LLVMBuildIsNull(b, left, ""));
	LLVMBuildMemSet(b, table, const_int(LLVMInt8Type(), 0), const_i64(offsetof(struct table, sums)), 8);
	join_at(b, done);
	LLVMBuildRetVoid(b);

	LLVMPositionBuilderAtEnd(b, in_table);
	LLVMValueRef word = LLVMBuildLShr(b, address, const_i64(2), "");
	struct entry entry = read_entry(b, table, LLVMBuildAnd(b, word, const_i64(SLOTS - 1), ""));
	LLVMBasicBlockRef missed = branch_if(b, LLVMBuildICmp(b, LLVMIntEQ, entry.address, address, ""));
	build_store(b, LLVMBuildAdd(b, entry.sum, amount, ""), entry.sum_at, 4);
	LLVMBuildBr(b, done);

	/* The first address keeps a slot. Displacing it would slow down histograms that outgrow the table. */
	LLVMPositionBuilderAtEnd(b, missed);
	LLVMBasicBlockRef taken = branch_if(b, LLVMBuildIsNull(b, entry.address, ""));
	build_store(b, address, entry.address_at, 8);
	build_store(b, amount, entry.sum_at, 4);
	LLVMBuildBr(b, done);
	LLVMPositionBuilderAtEnd(b, taken);
	add_to_memory(b, address, amount);
	LLVMBuildBr(b, done);
	return function;
}

bool sum_deferred_additions(struct kernel *kernel)
{
	LLVMValueRef addition = NULL;
	for_each_item_instruction(atomic, kernel->ir) {
		if (!LLVMIsAAtomicRMWInst(atomic) || !has_marker(atomic, DEFERRED_MARKER))
			continue;
		addition = addition ? addition : define_addition(kernel);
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
	kernel->scratch.has_deferred_sums = addition;
	return addition;
}

LLVMValueRef begin_deferred_sums(const struct kernel *kernel, LLVMBuilderRef b)
{
	if (!kernel->scratch.has_deferred_sums)
		return LLVMConstNull(pointer_type(SPACE_PRIVATE));
	LLVMValueRef table = build_entry_alloca(builder_function(b),
	                                        LLVMArrayType2(LLVMInt64Type(), sizeof(struct table) / 8));
	build_store(b, const_i32(DIRECT_ADDITIONS), direct_left_in(b, table), 4);
	return table;
}

void end_deferred_sums(const struct kernel *kernel, LLVMBuilderRef b, LLVMValueRef table)
{
	if (!kernel->scratch.has_deferred_sums)
		return;
	LLVMValueRef left = build_load(b, LLVMInt32Type(), direct_left_in(b, table), 4);
	LLVMBasicBlockRef after = branch_if(b, LLVMBuildIsNull(b, left, ""));
	struct counted_loop slots = begin_loop(b, LLVMInt64Type());
	write_back(b, read_entry(b, table, slots.index));
	end_loop(b, slots, const_i64(1), const_i64(SLOTS));
	join_at(b, after);
}
