/*
 * The exact counters. They are inserted into the program's own, unoptimised functions, before the builtin
 * library arrives, so they count what the source says whatever happens to the code afterwards.
 *
 *   before:  %x = load float, ptr addrspace(1) %p
 *   after:   call void @chronocl.count(i32 KERNEL_COUNT_GLOBAL_LOAD_BYTES, i64 4)
 *
 * The vectoriser multiplies each amount by the number of active lanes.
 */
#include "abi/image.h"
#include "compiler/analysis/objects.h"
#include "compiler/builtins/signature.h"
#include "compiler/ir/shuffles.h"
#include "compiler/lower/lower.h"
#include "compiler/lower/operation_costs.h"

#include <stdlib.h>
#include <string.h>

enum direction { LOAD, STORE };

struct count_sum {
	uint64_t weights[KERNEL_COUNTS];
};

void build_count(LLVMBuilderRef builder, enum kernel_count kind, LLVMValueRef amount)
{
	/* The bits of memory(inaccessiblemem: readwrite): counting does not hold back loads and stores. */
	enum { ONLY_INACCESSIBLE_MEMORY = 3 << 2 };
	LLVMValueRef args[] = { const_i32(kind),
		                LLVMBuildZExtOrBitCast(builder, amount, LLVMInt64Type(), "") };
	LLVMValueRef function =
		LLVMGetCalledValue(build_named_call(builder, COUNT_SYMBOL, LLVMVoidType(), args, 2));
	add_attribute(function, LLVMAttributeFunctionIndex, "memory", ONLY_INACCESSIBLE_MEMORY);
	add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
	add_attribute(function, LLVMAttributeFunctionIndex, "willreturn", 0);
}

static LLVMValueRef bytes_if_in(LLVMBuilderRef builder, const char *cast, enum address_space space,
                                LLVMValueRef pointer, LLVMValueRef bytes)
{
	LLVMValueRef inside = build_named_call(builder, cast, pointer_type(space), &pointer, 1);
	return LLVMBuildSelect(builder, LLVMBuildIsNull(builder, inside, ""),
	                       LLVMConstNull(LLVMTypeOf(bytes)), bytes, "");
}

static void count_bytes(LLVMBuilderRef builder, enum direction direction, LLVMValueRef pointer,
                        LLVMValueRef bytes)
{
	enum kernel_count global = KERNEL_COUNT_GLOBAL_LOAD_BYTES + direction;
	enum kernel_count local = KERNEL_COUNT_LOCAL_LOAD_BYTES + direction;
	/* clang fills private arrays from constants of its own, which the source does not read. */
	if (starts_with(name_of(underlying_object(pointer)), "program.__const."))
		return;
	switch (pointer_space(pointer)) {
	case SPACE_GLOBAL:
	case SPACE_CONSTANT: build_count(builder, global, bytes); break;
	case SPACE_LOCAL: build_count(builder, local, bytes); break;
	case SPACE_GENERIC:
		build_count(builder, global,
		            bytes_if_in(builder, "__to_global", SPACE_GLOBAL, pointer, bytes));
		build_count(builder, local, bytes_if_in(builder, "__to_local", SPACE_LOCAL, pointer, bytes));
		break;
	case SPACE_PRIVATE: break;
	}
}

static unsigned pointee_bytes(const struct param_type *type)
{
	return element_bytes(type) * (type->count == 3 ? 4 : type->count);
}

static void count_vector_access(LLVMBuilderRef builder, LLVMValueRef call, const struct signature *signature)
{
	unsigned last = signature->param_count - 1;
	unsigned elements = strtoul(signature->name + strcspn(signature->name, "0123456789"), NULL, 10);
	count_bytes(builder, starts_with(signature->name, "vstore") ? STORE : LOAD,
	            LLVMGetOperand(call, last),
	            const_i64(max_u64(elements, 1) * element_bytes(&signature->params[last])));
}

/* The group copies once, however many items make the call. */
static void count_group_copy(LLVMBuilderRef builder, LLVMValueRef call, const struct signature *signature)
{
	LLVMValueRef id = build_named_call(builder, "_Z19get_local_linear_idv", LLVMInt64Type(), NULL, 0);
	LLVMValueRef bytes = LLVMBuildMul(builder, LLVMGetOperand(call, 2),
	                                  const_i64(pointee_bytes(&signature->params[0])), "");
	bytes = LLVMBuildSelect(builder, LLVMBuildIsNull(builder, id, ""), bytes, const_i64(0), "");
	count_bytes(builder, STORE, LLVMGetOperand(call, 0), bytes);
	count_bytes(builder, LOAD, LLVMGetOperand(call, 1), bytes);
}

static LLVMValueRef pixel_bytes(LLVMBuilderRef builder, LLVMValueRef image)
{
	LLVMValueRef field =
		build_offset(builder, image, const_i64(offsetof(struct kernel_image, pixel_bytes)));
	return build_load(builder, LLVMInt32Type(), field, 4);
}

static void count_builtin(LLVMBuilderRef builder, LLVMValueRef call)
{
	struct signature signature = parse_signature(callee_name(call));
	const char *name = signature.name;
	if (!signature.mangled || !signature.param_count)
		return;
	if (strstr(name, "barrier")) {
		build_count(builder, KERNEL_COUNT_BARRIERS, const_i64(1));
	} else if (starts_with(name, "atom")) {
		if (!strstr(name, "fence"))
			build_count(builder, KERNEL_COUNT_ATOMICS, const_i64(1));
	} else if (starts_with(name, "vload") || starts_with(name, "vstore")) {
		count_vector_access(builder, call, &signature);
	} else if (starts_with(name, "read_image") || starts_with(name, "write_image")) {
		build_count(builder, KERNEL_COUNT_IMAGE_LOAD_BYTES + (*name == 'w' ? STORE : LOAD),
		            pixel_bytes(builder, LLVMGetOperand(call, 0)));
	} else if (starts_with(name, "async_work_group")) {
		count_group_copy(builder, call, &signature);
	} else if (is_floating(element_type(LLVMTypeOf(call))) && !signature.params[0].indirection) {
		unsigned last = signature.param_count - 1;
		if (signature.params[last].indirection)
			count_bytes(builder, STORE, LLVMGetOperand(call, last),
			            const_i64(pointee_bytes(&signature.params[last])));
	}
}

static void count_call(LLVMBuilderRef builder, LLVMValueRef call)
{
	if (LLVMIsAMemIntrinsic(call)) {
		count_bytes(builder, STORE, LLVMGetOperand(call, 0), LLVMGetOperand(call, 2));
		if (!LLVMIsAMemSetInst(call))
			count_bytes(builder, LOAD, LLVMGetOperand(call, 1), LLVMGetOperand(call, 2));
	} else {
		count_builtin(builder, call);
	}
}

static void count_operation(LLVMBuilderRef builder, struct operation_cost cost)
{
	if (cost.flops)
		build_count(builder, KERNEL_COUNT_FLOPS, const_i64(cost.flops));
	if (cost.integer_ops)
		build_count(builder, KERNEL_COUNT_INTEGER_OPS, const_i64(cost.integer_ops));
	if (cost.weight)
		build_count(builder, KERNEL_COUNT_WEIGHTED_OPS, const_i64(cost.weight));
}

static void count_instruction(LLVMBuilderRef builder, LLVMValueRef instruction)
{
	count_operation(builder, cost_of_operation(instruction));
	switch (opcode_of(instruction)) {
	case LLVMLoad:
	case LLVMStore:
		count_bytes(builder, LLVMIsAStoreInst(instruction) ? STORE : LOAD, address_of(instruction),
		            const_i64(allocated_size(accessed_type(instruction))));
		break;
	case LLVMAtomicRMW:
	case LLVMAtomicCmpXchg: build_count(builder, KERNEL_COUNT_ATOMICS, const_i64(1)); break;
	case LLVMCall: count_call(builder, instruction); break;
	default: break;
	}
}

bool count_source_operations(struct kernel *kernel)
{
	if (!has_flag(kernel, VARIANT_COUNTING))
		return false;
	LLVMBuilderRef builder = LLVMCreateBuilder();
	for_each_function(function, kernel->ir)
		for_each_instruction(instruction, function) {
			LLVMPositionBuilderBefore(builder, instruction);
			count_instruction(builder, instruction);
		}
	return true;
}

/* Leaves one call for each counter in a block, and adds the block's length to the lane counters. */
static void merge_block(const struct kernel *kernel, LLVMBasicBlockRef block)
{
	uint64_t amounts[KERNEL_COUNTS] = { [KERNEL_COUNT_WORK_ITEMS] =
		                                    block == LLVMGetEntryBasicBlock(kernel->entry) };
	for_each_instruction_in(instruction, block) {
		int64_t kind, amount;
		if (!is_count(instruction)) {
			amounts[KERNEL_COUNT_ACTIVE_LANES] += !LLVMIsAPHINode(instruction);
		} else if (is_const_int(LLVMGetOperand(instruction, 0), &kind) &&
		           is_const_int(LLVMGetOperand(instruction, 1), &amount)) {
			amounts[kind] += amount;
			LLVMInstructionEraseFromParent(instruction);
		}
	}
	amounts[KERNEL_COUNT_ISSUED_LANES] = amounts[KERNEL_COUNT_ACTIVE_LANES];
	if (has_flag(kernel, VARIANT_WARPS))
		amounts[KERNEL_COUNT_WASTED_OPS] = amounts[KERNEL_COUNT_WEIGHTED_OPS];
	LLVMBuilderRef builder = builder_before(LLVMGetBasicBlockTerminator(block));
	for (int kind = 0; kind < KERNEL_COUNTS; kind++)
		if (amounts[kind])
			build_count(builder, kind, const_i64(amounts[kind]));
}

bool merge_counts(struct kernel *kernel)
{
	if (!has_flag(kernel, VARIANT_COUNTING))
		return false;
	for_each_item_function(function, kernel->ir)
		for_each_block(block, function)
			merge_block(kernel, block);
	/* Or else the lines of a table would depend on where the linker puts it. */
	for_each_global(table, kernel->ir)
		if (has_flag(kernel, VARIANT_WARPS) && declared_space(table) == SPACE_CONSTANT &&
		    !LLVMIsDeclaration(table))
			LLVMSetAlignment(table, max_u64(LLVMGetAlignment(table), KERNEL_ALIGNMENT));
	return true;
}

/* The calls in a block have constant amounts, or constants times the number of active lanes. */
static void lower_block(struct kernel *kernel, LLVMBasicBlockRef block)
{
	struct map by_factor = { 0 };
	for_each_instruction_in(call, block) {
		if (!is_count(call))
			continue;
		LLVMValueRef factor = LLVMGetOperand(call, 1);
		int64_t weight = 1;
		if (is_const_int(factor, &weight))
			factor = const_i64(1);
		else if (opcode_of(factor) == LLVMMul && is_const_int(LLVMGetOperand(factor, 1), &weight))
			factor = LLVMGetOperand(factor, 0);
		struct count_sum *sum = map_get(&by_factor, factor);
		if (!sum) {
			LLVMBuilderRef builder = builder_before(call);
			LLVMValueRef total =
				build_offset(builder, LLVMGetParam(function_of(call), ITEM_COUNTS),
			                     const_i64(8 * kernel->scratch.count_sums.count));
			build_store(builder,
			            LLVMBuildAdd(builder, build_load(builder, LLVMInt64Type(), total, 8),
			                         factor, ""),
			            total, 8);
			map_put(&by_factor, factor, sum = NEW(struct count_sum, 1));
			vec_push(&kernel->scratch.count_sums, sum);
		}
		sum->weights[LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0))] += weight;
		LLVMInstructionEraseFromParent(call);
	}
}

/* A block adds to one or two sums, whatever it counts; add_up_counts() weighs them at the end. */
bool lower_counts(struct kernel *kernel)
{
	if (!has_flag(kernel, VARIANT_COUNTING))
		return false;
	for_each_item_function(function, kernel->ir)
		for_each_block(block, function)
			lower_block(kernel, block);
	return true;
}

static LLVMValueRef weight_table(const struct kernel *kernel)
{
	struct vec weights = { 0 };
	vec_for_each(const struct count_sum *, sum, &kernel->scratch.count_sums)
		for (int kind = 0; kind < KERNEL_COUNTS; kind++)
			vec_push(&weights, const_i64(sum->weights[kind]));
	LLVMValueRef table = LLVMConstArray2(LLVMInt64Type(), (LLVMValueRef *)weights.items, weights.count);
	return add_constant(kernel->ir, "weights", table, LLVMPrivateLinkage);
}

void add_up_counts(const struct kernel *kernel, LLVMBuilderRef builder, LLVMValueRef sums,
                   LLVMValueRef counts, LLVMValueRef groups)
{
	LLVMTypeRef all = LLVMVectorType(LLVMInt64Type(), KERNEL_COUNTS);
	LLVMValueRef added = LLVMBuildInsertElement(builder, LLVMConstNull(all), groups,
	                                            const_i32(KERNEL_COUNT_WORK_GROUPS), "");
	build_store(builder, LLVMBuildAdd(builder, build_load(builder, all, counts, 8), added, ""), counts,
	            8);

	struct counted_loop loop = begin_loop(builder, LLVMInt64Type());
	LLVMValueRef row = build_offset(builder, weight_table(kernel),
	                                LLVMBuildMul(builder, loop.index, const_i64(KERNEL_COUNTS), ""));
	LLVMValueRef sum = build_load(builder, LLVMInt64Type(), build_offset(builder, sums, loop.index), 8);
	added = LLVMBuildMul(builder, build_load(builder, all, row, 8),
	                     build_splat(builder, sum, KERNEL_COUNTS), "");
	build_store(builder, LLVMBuildAdd(builder, build_load(builder, all, counts, 8), added, ""), counts,
	            8);
	end_loop(builder, loop, const_i64(8), const_i64(8 * kernel->scratch.count_sums.count));
}
