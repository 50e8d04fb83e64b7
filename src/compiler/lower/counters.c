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
#include "compiler/lower/lower.h"
#include "compiler/lower/operation_costs.h"

#include <stdlib.h>
#include <string.h>

enum direction { LOAD, STORE };

void build_count(LLVMBuilderRef builder, unsigned slot, LLVMValueRef amount)
{
	/* The bits of memory(inaccessiblemem: readwrite): counting does not hold back loads and stores. */
	enum { ONLY_INACCESSIBLE_MEMORY = 3 << 2 };
	LLVMValueRef args[] = { const_i32(slot),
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
	} else if (!strcmp(callee_name(call), IMAGE_BLOCK_READ)) {
		build_count(builder, KERNEL_COUNT_IMAGE_LOAD_BYTES, LLVMGetOperand(call, 2));
	} else if (!strcmp(callee_name(call), IMAGE_BLOCK_WRITE)) {
		build_count(builder, KERNEL_COUNT_IMAGE_LOAD_BYTES + STORE, LLVMGetOperand(call, 2));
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
