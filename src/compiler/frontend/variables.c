/*
 * Each kernel becomes a shared object of its own, so program-scope variables cannot be ELF symbols. They
 * move into one block that the runtime owns, and a generated kernel stores their initial values.
 *
 *   before:  @count = addrspace(1) global i32 7
 *   after:   uses become getelementptr (i8, ptr @chronocl.variables, i64 16)
 */
#include "compiler/frontend/frontend.h"
#include "compiler/ir/build.h"

#include <string.h>

/* On the block: for each variable its name, offset and size. */
#define LIST_METADATA "chronocl.list"
enum { LIST_NAME, LIST_OFFSET, LIST_SIZE, LIST_PARTS };

/* A constant that points to a variable is known only at run time, so it moves too. */
static void add_holders(struct vec *moved, LLVMValueRef constant)
{
	for_each_use(use, constant) {
		LLVMValueRef user = LLVMGetUser(use);
		if (!LLVMIsAGlobalVariable(user) && LLVMIsAConstant(user))
			add_holders(moved, user);
		else if (LLVMIsAGlobalVariable(user) && !vec_contains(moved, user))
			vec_push(moved, user);
	}
}

static bool holds_address(LLVMValueRef constant)
{
	if (LLVMIsAGlobalValue(constant))
		return true;
	for (int i = 0; i < LLVMGetNumOperands(constant); i++)
		if (holds_address(LLVMGetOperand(constant, i)))
			return true;
	return false;
}

static void store_initial(LLVMBuilderRef builder, LLVMValueRef address, LLVMValueRef value)
{
	LLVMTypeRef type = LLVMTypeOf(value);
	if (LLVMIsNull(value) || LLVMIsUndef(value))
		return;
	if (!is_aggregate(type)) {
		build_store(builder, value, address, 1);
	} else if (holds_address(value)) {
		for (int i = 0; i < LLVMGetNumOperands(value); i++)
			store_initial(builder,
			              LLVMBuildGEP2(builder, type, address,
			                            (LLVMValueRef[]){ const_i32(0), const_i32(i) }, 2, ""),
			              LLVMGetOperand(value, i));
	} else {
		LLVMModuleRef ir = LLVMGetGlobalParent(builder_function(builder));
		LLVMValueRef image = add_constant(ir, "initial", value, LLVMInternalLinkage);
		LLVMBuildMemCpy(builder, address, 1, image, 1, const_i64(stored_size(type)));
	}
}

uint64_t gather_variables(LLVMModuleRef ir)
{
	struct vec moved = { 0 };
	for_each_global(variable, ir)
		if (declared_space(variable) == SPACE_GLOBAL)
			vec_push(&moved, variable);
	if (!moved.count)
		return 0;
	vec_for_each(LLVMValueRef, variable, &moved)
		add_holders(&moved, variable);

	LLVMValueRef init =
		LLVMAddFunction(ir, MODULE_INIT_KERNEL, LLVMFunctionType(LLVMVoidType(), NULL, 0, false));
	LLVMSetFunctionCallConv(init, LLVMSPIRKERNELCallConv);
	LLVMBuilderRef builder = builder_in(LLVMAppendBasicBlock(init, ""));
	vec_for_each(LLVMValueRef, variable, &moved)
		store_initial(builder, variable, LLVMGetInitializer(variable));
	LLVMBuildRetVoid(builder);

	LLVMValueRef block = LLVMAddGlobalInAddressSpace(ir, LLVMArrayType2(LLVMInt8Type(), 0),
	                                                 VARIABLES_SYMBOL, SPACE_GLOBAL);
	uint64_t size = 0;
	struct vec list = { 0 };
	vec_for_each(LLVMValueRef, variable, &moved) {
		size = align_up(size, LLVMPreferredAlignmentOfGlobal(data_layout(), variable));
		LLVMValueRef address =
			LLVMConstGEP2(LLVMInt8Type(), block, (LLVMValueRef[]){ const_i64(size) }, 1);
		uint64_t own_size = allocated_size(LLVMGlobalGetValueType(variable));
		vec_push(&list, LLVMMDString(name_of(variable), strlen(name_of(variable))));
		vec_push(&list, const_i64(size));
		vec_push(&list, const_i64(own_size));
		size += max_u64(own_size, 1);
		LLVMReplaceAllUsesWith(variable, LLVMConstPointerCast(address, LLVMTypeOf(variable)));
		LLVMDeleteGlobal(variable);
	}
	LLVMGlobalSetMetadata(block, LLVMGetMDKindID(LIST_METADATA, strlen(LIST_METADATA)),
	                      LLVMValueAsMetadata(LLVMMDNode((LLVMValueRef *)list.items, list.count)));
	return size;
}

struct vec list_variables(LLVMValueRef block)
{
	struct vec variables = { 0 };
	LLVMValueRef list = global_metadata(block, LIST_METADATA);
	for (int i = 0; list && i + LIST_PARTS <= LLVMGetNumOperands(list); i += LIST_PARTS) {
		unsigned length;
		const char *name = LLVMGetMDString(LLVMGetOperand(list, i + LIST_NAME), &length);
		struct gathered_variable variable = {
			format_text("%.*s", (int)length, name),
			LLVMConstIntGetZExtValue(LLVMGetOperand(list, i + LIST_OFFSET)),
			LLVMConstIntGetZExtValue(LLVMGetOperand(list, i + LIST_SIZE))
		};
		vec_push(&variables, COPY(variable));
	}
	return variables;
}
