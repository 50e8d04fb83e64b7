#include "compiler/ir/ir.h"

#include <string.h>

static LLVMValueRef first_instruction_from(LLVMBasicBlockRef block)
{
	while (block && !LLVMGetFirstInstruction(block))
		block = LLVMGetNextBasicBlock(block);
	return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef first_instruction(LLVMValueRef function)
{
	return first_instruction_from(LLVMGetFirstBasicBlock(function));
}

LLVMValueRef next_instruction(LLVMValueRef instruction)
{
	LLVMValueRef next = LLVMGetNextInstruction(instruction);
	return next ? next
	            : first_instruction_from(LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction)));
}

LLVMValueRef next_phi(LLVMValueRef phi)
{
	return LLVMIsAPHINode(LLVMGetNextInstruction(phi));
}

LLVMValueRef first_non_phi(LLVMBasicBlockRef block)
{
	LLVMValueRef instruction = LLVMGetFirstInstruction(block);
	while (LLVMIsAPHINode(instruction))
		instruction = LLVMGetNextInstruction(instruction);
	return instruction;
}

LLVMTypeRef pointer_type(enum address_space space)
{
	return LLVMPointerTypeInContext(LLVMGetGlobalContext(), space);
}

LLVMTypeRef element_type(LLVMTypeRef type)
{
	return is_vector(type) ? LLVMGetElementType(type) : type;
}

unsigned element_count(LLVMTypeRef type)
{
	return is_vector(type) ? LLVMGetVectorSize(type) : 1;
}

bool is_vector(LLVMTypeRef type)
{
	return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

bool is_pointer(LLVMTypeRef type)
{
	return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

bool is_integer(LLVMTypeRef type)
{
	return LLVMGetTypeKind(type) == LLVMIntegerTypeKind;
}

bool is_floating(LLVMTypeRef type)
{
	LLVMTypeKind kind = LLVMGetTypeKind(type);
	return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

bool is_aggregate(LLVMTypeRef type)
{
	return LLVMGetTypeKind(type) == LLVMStructTypeKind || LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

bool is_void(LLVMTypeRef type)
{
	return LLVMGetTypeKind(type) == LLVMVoidTypeKind;
}

LLVMTargetDataRef data_layout(void)
{
	static LLVMTargetDataRef layout;
	if (!layout)
		layout = LLVMCreateTargetData("e-i64:64-i128:128");
	return layout;
}

uint64_t stored_size(LLVMTypeRef type)
{
	return LLVMStoreSizeOfType(data_layout(), type);
}

uint64_t allocated_size(LLVMTypeRef type)
{
	return LLVMABISizeOfType(data_layout(), type);
}

LLVMValueRef const_int(LLVMTypeRef type, int64_t value)
{
	if (is_vector(type))
		return const_steps(element_type(type), element_count(type), value, 0);
	return LLVMConstInt(type, value, true);
}

LLVMValueRef const_i32(int64_t value)
{
	return const_int(LLVMInt32Type(), value);
}

LLVMValueRef const_i64(int64_t value)
{
	return const_int(LLVMInt64Type(), value);
}

LLVMValueRef const_steps(LLVMTypeRef element, unsigned count, int64_t first, int64_t step)
{
	LLVMValueRef values[count];
	for (unsigned i = 0; i < count; i++)
		values[i] = LLVMConstInt(element, first + (uint64_t)step * i, true);
	return LLVMConstVector(values, count);
}

bool is_const_int(LLVMValueRef value, int64_t *result)
{
	if (!LLVMIsAConstantInt(value) || LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64)
		return false;
	*result = LLVMConstIntGetSExtValue(value);
	return true;
}

const char *name_of(LLVMValueRef value)
{
	size_t length;
	const char *name = LLVMGetValueName2(value, &length);
	return length ? name : "";
}

void set_name(LLVMValueRef value, const char *name)
{
	LLVMSetValueName2(value, name, strlen(name));
}

LLVMOpcode opcode_of(LLVMValueRef value)
{
	return LLVMGetInstructionOpcode(value);
}

bool is_division(LLVMOpcode opcode)
{
	return opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMURem;
}

const char *callee_name(LLVMValueRef value)
{
	LLVMValueRef callee = LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
	return callee ? name_of(callee) : "";
}

LLVMValueRef incoming_from(LLVMValueRef phi, LLVMBasicBlockRef block)
{
	unsigned i = 0;
	while (LLVMGetIncomingBlock(phi, i) != block)
		i++;
	return LLVMGetIncomingValue(phi, i);
}

void add_incoming(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef block)
{
	LLVMAddIncoming(phi, &value, &block, 1);
}

void replace_and_erase(LLVMValueRef instruction, LLVMValueRef replacement)
{
	LLVMReplaceAllUsesWith(instruction, replacement);
	LLVMInstructionEraseFromParent(instruction);
}

LLVMValueRef function_of(LLVMValueRef value)
{
	return LLVMIsAArgument(value) ? LLVMGetParamParent(value)
	                              : LLVMGetBasicBlockParent(LLVMGetInstructionParent(value));
}

LLVMValueRef get_metadata(LLVMValueRef instruction, const char *kind)
{
	return LLVMGetMetadata(instruction, LLVMGetMDKindID(kind, strlen(kind)));
}

LLVMValueRef global_metadata(LLVMValueRef global, const char *kind)
{
	size_t count;
	LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
	for (size_t i = 0; i < count; i++)
		if (LLVMValueMetadataEntriesGetKind(entries, i) == LLVMGetMDKindID(kind, strlen(kind)))
			return LLVMMetadataAsValue(LLVMGetGlobalContext(),
			                           LLVMValueMetadataEntriesGetMetadata(entries, i));
	return NULL;
}

void set_metadata(LLVMValueRef instruction, const char *kind, LLVMValueRef node)
{
	LLVMSetMetadata(instruction, LLVMGetMDKindID(kind, strlen(kind)), node);
}

bool has_marker(LLVMValueRef instruction, const char *kind)
{
	return get_metadata(instruction, kind);
}

void set_marker(LLVMValueRef instruction, const char *kind)
{
	set_metadata(instruction, kind, LLVMMDNode(NULL, 0));
}

int address_index(LLVMValueRef instruction)
{
	switch (opcode_of(instruction)) {
	case LLVMLoad:
	case LLVMAtomicRMW:
	case LLVMAtomicCmpXchg: return 0;
	case LLVMStore: return 1;
	default: return -1;
	}
}

LLVMValueRef address_of(LLVMValueRef instruction)
{
	int index = address_index(instruction);
	return index < 0 ? NULL : LLVMGetOperand(instruction, index);
}

LLVMTypeRef accessed_type(LLVMValueRef instruction)
{
	if (opcode_of(instruction) == LLVMLoad)
		return LLVMTypeOf(instruction);
	return LLVMTypeOf(LLVMGetOperand(instruction, 1 - address_index(instruction)));
}

bool is_byte_offset(LLVMValueRef pointer)
{
	return LLVMIsAGetElementPtrInst(pointer) && LLVMGetNumOperands(pointer) == 2 &&
	       LLVMGetGEPSourceElementType(pointer) == LLVMInt8Type();
}

bool is_plain_access(LLVMValueRef instruction)
{
	LLVMOpcode opcode = opcode_of(instruction);
	return (opcode == LLVMLoad || opcode == LLVMStore) && !LLVMGetVolatile(instruction) &&
	       LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic;
}

bool is_atomic_access(LLVMValueRef instruction)
{
	LLVMOpcode opcode = opcode_of(instruction);
	return opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg ||
	       ((opcode == LLVMLoad || opcode == LLVMStore) &&
	        LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic);
}

enum address_space declared_space(LLVMValueRef pointer)
{
	return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

static unsigned attribute_kind(const char *name)
{
	return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMAttributeRef find_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
	unsigned kind = attribute_kind(name);
	return kind ? LLVMGetEnumAttributeAtIndex(function, index, kind)
	            : LLVMGetStringAttributeAtIndex(function, index, name, strlen(name));
}

void add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name, uint64_t value)
{
	LLVMAddAttributeAtIndex(function, index,
	                        LLVMCreateEnumAttribute(LLVMGetGlobalContext(), attribute_kind(name), value));
}

void remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
	if (attribute_kind(name))
		LLVMRemoveEnumAttributeAtIndex(function, index, attribute_kind(name));
	else
		LLVMRemoveStringAttributeAtIndex(function, index, name, strlen(name));
}

void remove_call_attribute(LLVMValueRef call, const char *name)
{
	LLVMRemoveCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, attribute_kind(name));
}

/* instcombine writes && and || as selects where the second operand may be poison. */
LLVMOpcode logical_operands(LLVMValueRef condition, LLVMValueRef operands[2])
{
	LLVMOpcode opcode = opcode_of(condition);
	if (opcode != LLVMAnd && opcode != LLVMOr && opcode != LLVMSelect)
		return 0;
	operands[0] = LLVMGetOperand(condition, 0);
	operands[1] = LLVMGetOperand(condition, 1);
	if (opcode != LLVMSelect)
		return opcode;
	if (LLVMIsNull(LLVMGetOperand(condition, 2)))
		return LLVMAnd;
	bool is_or = operands[1] == const_int(LLVMInt1Type(), true);
	operands[1] = LLVMGetOperand(condition, 2);
	return is_or ? LLVMOr : 0;
}
