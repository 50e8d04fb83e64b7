#include "compiler/ir/build.h"

#include <llvm-c/DebugInfo.h>

#include <string.h>

LLVMBuilderRef builder_before(LLVMValueRef instruction)
{
	LLVMBuilderRef builder = LLVMCreateBuilder();
	LLVMPositionBuilderBefore(builder, instruction);
	return builder;
}

LLVMBuilderRef builder_after(LLVMValueRef value, LLVMValueRef function)
{
	if (!LLVMIsAInstruction(value))
		return builder_before(first_instruction(function));
	return builder_before(LLVMIsAPHINode(value) ? first_non_phi(LLVMGetInstructionParent(value))
	                                            : LLVMGetNextInstruction(value));
}

LLVMBuilderRef builder_in(LLVMBasicBlockRef block)
{
	LLVMBuilderRef builder = LLVMCreateBuilder();
	LLVMPositionBuilderAtEnd(builder, block);
	return builder;
}

void take_location(LLVMBuilderRef builder, LLVMValueRef instruction)
{
	LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
}

LLVMValueRef builder_function(LLVMBuilderRef builder)
{
	return LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder));
}

LLVMBasicBlockRef add_block(LLVMBuilderRef builder)
{
	LLVMBasicBlockRef block = LLVMCreateBasicBlockInContext(LLVMGetGlobalContext(), "");
	LLVMInsertExistingBasicBlockAfterInsertBlock(builder, block);
	return block;
}

LLVMValueRef add_constant(LLVMModuleRef module, const char *name, LLVMValueRef value, LLVMLinkage linkage)
{
	LLVMValueRef global = LLVMAddGlobalInAddressSpace(module, LLVMTypeOf(value), name, SPACE_CONSTANT);
	LLVMSetInitializer(global, value);
	LLVMSetGlobalConstant(global, true);
	LLVMSetLinkage(global, linkage);
	return global;
}

LLVMValueRef declare_function(LLVMModuleRef module, const char *name, LLVMTypeRef type)
{
	LLVMValueRef function = LLVMGetNamedFunction(module, name);
	return function ? function : LLVMAddFunction(module, name, type);
}

LLVMValueRef build_call(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef *args)
{
	return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, args,
	                      LLVMCountParams(function), "");
}

LLVMValueRef build_adapted(LLVMBuilderRef builder, LLVMValueRef value, LLVMTypeRef type)
{
	if (is_pointer(type))
		return LLVMBuildPointerCast(builder, value, type, "");
	return is_integer(type) ? LLVMBuildIntCast2(builder, value, type, false, "") : value;
}

LLVMValueRef build_adapted_call(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef *args)
{
	for (unsigned i = 0; i < LLVMCountParams(function); i++)
		args[i] = build_adapted(builder, args[i], LLVMTypeOf(LLVMGetParam(function, i)));
	return build_call(builder, function, args);
}

LLVMValueRef build_named_call(LLVMBuilderRef builder, const char *name, LLVMTypeRef result,
                              LLVMValueRef *args, unsigned count)
{
	LLVMTypeRef types[count + 1];
	for (unsigned i = 0; i < count; i++)
		types[i] = LLVMTypeOf(args[i]);
	LLVMModuleRef module = LLVMGetGlobalParent(builder_function(builder));
	return build_call(
		builder, declare_function(module, name, LLVMFunctionType(result, types, count, false)), args);
}

LLVMValueRef declare_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef *overloads,
                               unsigned overload_count)
{
	LLVMModuleRef module = LLVMGetGlobalParent(builder_function(builder));
	return LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(name, strlen(name)), overloads,
	                                   overload_count);
}

LLVMValueRef build_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef *overloads,
                             unsigned overload_count, LLVMValueRef *args)
{
	return build_call(builder, declare_intrinsic(builder, name, overloads, overload_count), args);
}

LLVMValueRef build_umin(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b)
{
	return build_intrinsic(builder, "llvm.umin", (LLVMTypeRef[]){ LLVMTypeOf(a) }, 1,
	                       (LLVMValueRef[]){ a, b });
}

LLVMValueRef build_offset(LLVMBuilderRef builder, LLVMValueRef pointer, LLVMValueRef bytes)
{
	if (LLVMIsNull(bytes) && !is_vector(LLVMTypeOf(bytes)))
		return pointer;
	return LLVMBuildGEP2(builder, LLVMInt8Type(), pointer, &bytes, 1, "");
}

LLVMValueRef build_load(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef pointer, unsigned alignment)
{
	LLVMValueRef load = LLVMBuildLoad2(builder, type, pointer, "");
	LLVMSetAlignment(load, alignment);
	return load;
}

LLVMValueRef build_store(LLVMBuilderRef builder, LLVMValueRef value, LLVMValueRef pointer, unsigned alignment)
{
	LLVMValueRef store = LLVMBuildStore(builder, value, pointer);
	LLVMSetAlignment(store, alignment);
	return store;
}

LLVMValueRef build_fixed_load(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef base, uint64_t offset)
{
	LLVMValueRef load = build_load(builder, type, build_offset(builder, base, const_i64(offset)), 1);
	set_marker(load, "invariant.load");
	return load;
}

void build_prefetch(LLVMBuilderRef builder, LLVMValueRef address, bool for_writing)
{
	enum { ALL_CACHES = 3, DATA = 1 };
	build_intrinsic(
		builder, "llvm.prefetch", (LLVMTypeRef[]){ LLVMTypeOf(address) }, 1,
		(LLVMValueRef[]){ address, const_i32(for_writing), const_i32(ALL_CACHES), const_i32(DATA) });
}

LLVMValueRef build_entry_alloca(LLVMValueRef function, LLVMTypeRef type)
{
	LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
	LLVMBuilderRef builder = LLVMCreateBuilder();
	LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
	LLVMValueRef alloca = LLVMBuildAlloca(builder, type, "");
	LLVMDisposeBuilder(builder);
	return alloca;
}

LLVMValueRef build_copy_of(LLVMBuilderRef builder, LLVMValueRef instruction)
{
	LLVMValueRef copy = LLVMInstructionClone(instruction);
	LLVMInsertIntoBuilder(builder, copy);
	return copy;
}

struct counted_loop begin_loop(LLVMBuilderRef builder, LLVMTypeRef index_type)
{
	LLVMBasicBlockRef before = LLVMGetInsertBlock(builder);
	struct counted_loop loop = { .header = add_block(builder) };
	LLVMBuildBr(builder, loop.header);
	LLVMPositionBuilderAtEnd(builder, loop.header);
	loop.index = LLVMBuildPhi(builder, index_type, "");
	add_incoming(loop.index, LLVMConstNull(index_type), before);
	return loop;
}

void end_loop(LLVMBuilderRef builder, struct counted_loop loop, LLVMValueRef step, LLVMValueRef limit)
{
	LLVMValueRef next = LLVMBuildNUWAdd(builder, loop.index, step, "");
	add_incoming(loop.index, next, LLVMGetInsertBlock(builder));
	LLVMBasicBlockRef after = add_block(builder);
	LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, next, limit, ""), loop.header, after);
	LLVMPositionBuilderAtEnd(builder, after);
}

void ask_to_unroll(LLVMValueRef back_branch, unsigned trips)
{
	static const char count[] = "llvm.loop.unroll.count", kind[] = "llvm.loop";
	LLVMContextRef context = LLVMGetGlobalContext();
	LLVMMetadataRef request[] = { LLVMMDStringInContext2(context, count, strlen(count)),
		                      LLVMValueAsMetadata(const_i32(trips)) };
	/* A loop's metadata starts with a reference to itself. */
	LLVMMetadataRef self = LLVMTemporaryMDNode(context, NULL, 0);
	LLVMMetadataRef node = LLVMMDNodeInContext2(
		context, (LLVMMetadataRef[]){ self, LLVMMDNodeInContext2(context, request, 2) }, 2);
	LLVMMetadataReplaceAllUsesWith(self, node);
	LLVMSetMetadata(back_branch, LLVMGetMDKindID(kind, strlen(kind)), LLVMMetadataAsValue(context, node));
}

void take_identity(LLVMValueRef function, LLVMValueRef replaced)
{
	const char *name = format_text("%s", name_of(replaced));
	set_name(replaced, "");
	set_name(function, name);
	LLVMSetSubprogram(function, LLVMGetSubprogram(replaced));
	LLVMSetSubprogram(replaced, NULL);
}

/* The tail keeps the old block, because the phis of its successors name it and LLVM-C cannot edit those. */
LLVMBasicBlockRef split_before(LLVMValueRef instruction)
{
	LLVMBasicBlockRef tail = LLVMGetInstructionParent(instruction);
	LLVMBasicBlockRef head = LLVMInsertBasicBlock(tail, "");
	for_each_use(use, LLVMBasicBlockAsValue(tail)) {
		LLVMValueRef branch = LLVMGetUser(use);
		for (int i = 0; i < LLVMGetNumOperands(branch); i++)
			if (LLVMGetOperandUse(branch, i) == use)
				LLVMSetOperand(branch, i, LLVMBasicBlockAsValue(head));
	}
	LLVMBuilderRef builder = builder_in(head);
	for_each_instruction_in(moved, tail) {
		if (moved == instruction)
			break;
		LLVMInstructionRemoveFromParent(moved);
		LLVMInsertIntoBuilder(builder, moved);
	}
	LLVMDisposeBuilder(builder);
	return head;
}

/* The constant with its globals replaced, as instructions where it has any. */
static LLVMValueRef rebuild_constant(LLVMBuilderRef builder, LLVMValueRef constant,
                                     const struct map *replacements)
{
	if (LLVMIsAGlobalValue(constant)) {
		LLVMValueRef replacement = map_get(replacements, constant);
		return replacement ? replacement : constant;
	}
	int count = LLVMGetNumOperands(constant);
	if (count <= 0)
		return constant;
	LLVMValueRef *operands = NEW(LLVMValueRef, count);
	bool changed = false;
	for (int i = 0; i < count; i++) {
		operands[i] = rebuild_constant(builder, LLVMGetOperand(constant, i), replacements);
		changed |= operands[i] != LLVMGetOperand(constant, i);
	}
	if (!changed)
		return constant;

	LLVMTypeRef type = LLVMTypeOf(constant);
	if (!LLVMIsAConstantExpr(constant)) {
		LLVMValueRef whole = LLVMGetUndef(type);
		for (int i = 0; i < count; i++)
			whole = is_vector(type) ? LLVMBuildInsertElement(builder, whole, operands[i],
			                                                 const_i32(i), "")
			                        : LLVMBuildInsertValue(builder, whole, operands[i], i, "");
		return whole;
	}
	LLVMOpcode opcode = LLVMGetConstOpcode(constant);
	if (opcode == LLVMGetElementPtr)
		return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(constant), operands[0],
		                     operands + 1, count - 1, "");
	return count == 1 ? LLVMBuildCast(builder, opcode, operands[0], type, "")
	                  : LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
}

void replace_globals(LLVMValueRef function, const struct map *replacements)
{
	LLVMBuilderRef builder = LLVMCreateBuilder();
	for_each_instruction(instruction, function) {
		for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
			LLVMValueRef operand = LLVMGetOperand(instruction, i);
			if (!LLVMIsAConstant(operand))
				continue;
			bool phi = LLVMIsAPHINode(instruction);
			LLVMPositionBuilderBefore(builder, phi ? LLVMGetBasicBlockTerminator(
									 LLVMGetIncomingBlock(instruction, i))
			                                       : instruction);
			LLVMValueRef rebuilt = rebuild_constant(builder, operand, replacements);
			LLVMSetOperand(instruction, i, rebuilt);
			/* A phi must give one value for all its edges from one block. */
			for (int k = i + 1; phi && k < LLVMGetNumOperands(instruction); k++)
				if (LLVMGetIncomingBlock(instruction, k) ==
				    LLVMGetIncomingBlock(instruction, i))
					LLVMSetOperand(instruction, k, rebuilt);
		}
	}
}

LLVMValueRef build_update(LLVMBuilderRef builder, LLVMAtomicRMWBinOp operation, LLVMValueRef old,
                          LLVMValueRef operand)
{
	LLVMIntPredicate keeps_old;
	switch (operation) {
	case LLVMAtomicRMWBinOpXchg: return operand;
	case LLVMAtomicRMWBinOpAdd: return LLVMBuildAdd(builder, old, operand, "");
	case LLVMAtomicRMWBinOpSub: return LLVMBuildSub(builder, old, operand, "");
	case LLVMAtomicRMWBinOpFAdd: return LLVMBuildFAdd(builder, old, operand, "");
	case LLVMAtomicRMWBinOpFSub: return LLVMBuildFSub(builder, old, operand, "");
	case LLVMAtomicRMWBinOpFMin:
	case LLVMAtomicRMWBinOpFMax:
		return build_intrinsic(
			builder, operation == LLVMAtomicRMWBinOpFMin ? "llvm.minnum" : "llvm.maxnum",
			(LLVMTypeRef[]){ LLVMTypeOf(old) }, 1, (LLVMValueRef[]){ old, operand });
	case LLVMAtomicRMWBinOpAnd: return LLVMBuildAnd(builder, old, operand, "");
	case LLVMAtomicRMWBinOpOr: return LLVMBuildOr(builder, old, operand, "");
	case LLVMAtomicRMWBinOpXor: return LLVMBuildXor(builder, old, operand, "");
	case LLVMAtomicRMWBinOpMax: keeps_old = LLVMIntSGT; break;
	case LLVMAtomicRMWBinOpMin: keeps_old = LLVMIntSLT; break;
	case LLVMAtomicRMWBinOpUMax: keeps_old = LLVMIntUGT; break;
	case LLVMAtomicRMWBinOpUMin: keeps_old = LLVMIntULT; break;
	default: return NULL;
	}
	return LLVMBuildSelect(builder, LLVMBuildICmp(builder, keeps_old, old, operand, ""), old, operand,
	                       "");
}
