/*
 * Writes the block reads and writes of cl_intel_subgroups as each item's own accesses, which the counters and
 * the checker then see. Component k lies k sub-groups further on in a buffer, and k rows down in an image.
 *
 *   before:  %v = call <2 x i32> @intel_sub_group_block_read2(ptr %p)
 *   after:   %v = { p[lane], p[lane + size] }
 */
#include "compiler/builtins/signature.h"
#include "compiler/lower/lower.h"

bool is_block_access(const char *name)
{
	return starts_with(name, BLOCK_PREFIX "read") || starts_with(name, BLOCK_PREFIX "write");
}

struct block_access {
	LLVMBuilderRef b;
	LLVMValueRef call, lane;
	LLVMTypeRef element;
};

static LLVMValueRef ask(LLVMBuilderRef builder, const char *symbol)
{
	return build_named_call(builder, symbol, LLVMInt32Type(), NULL, 0);
}

/* Each of these two writes the value, or reads if that is NULL. */
static LLVMValueRef move_in_buffer(const struct block_access *at, unsigned k, LLVMValueRef value)
{
	LLVMValueRef skipped =
		LLVMBuildNUWMul(at->b, ask(at->b, "_Z22get_max_sub_group_sizev"), const_i32(k), "");
	LLVMValueRef index =
		LLVMBuildZExt(at->b, LLVMBuildNUWAdd(at->b, at->lane, skipped, ""), LLVMInt64Type(), "");
	LLVMValueRef address =
		LLVMBuildInBoundsGEP2(at->b, at->element, LLVMGetOperand(at->call, 0), &index, 1, "");
	unsigned bytes = stored_size(at->element);
	return value ? build_store(at->b, value, address, bytes)
	             : build_load(at->b, at->element, address, bytes);
}

static LLVMValueRef move_in_image(const struct block_access *at, unsigned k, LLVMValueRef value)
{
	LLVMBuilderRef b = at->b;
	LLVMValueRef image =
		LLVMBuildPointerCast(b, LLVMGetOperand(at->call, 0), pointer_type(SPACE_GENERIC), "");
	LLVMValueRef corner = LLVMGetOperand(at->call, 1), bytes = const_i32(stored_size(at->element));
	LLVMValueRef place[] = {
		image,
		LLVMBuildAdd(b, LLVMBuildExtractElement(b, corner, const_i32(0), ""),
		             LLVMBuildMul(b, at->lane, bytes, ""), ""),
		LLVMBuildAdd(b, LLVMBuildExtractElement(b, corner, const_i32(1), ""), const_i32(k), ""),
		bytes,
	};
	LLVMValueRef args[] = {
		image,
		build_named_call(b, value ? "__chronocl_locate_block_write" : "__chronocl_locate_block_read",
		                 LLVMInt64Type(), place, ARRAY_SIZE(place)),
		bytes,
		value ? build_adapted(b, value, LLVMInt64Type()) : NULL,
	};
	return value ? build_named_call(b, IMAGE_BLOCK_WRITE, LLVMVoidType(), args, 4)
	             : build_adapted(b, build_named_call(b, IMAGE_BLOCK_READ, LLVMInt64Type(), args, 3),
	                             at->element);
}

static void lower_access(LLVMValueRef call, const struct signature *signature)
{
	bool writes = is_void(LLVMTypeOf(call)),
	     of_image = starts_with(signature->params[0].element, "image");
	LLVMValueRef whole =
		writes ? LLVMGetOperand(call, signature->param_count - 1) : LLVMGetPoison(LLVMTypeOf(call));
	LLVMTypeRef type = LLVMTypeOf(whole);
	if (signature->param_count != 1u + writes + of_image || !is_integer(element_type(type)))
		fail(COMPILER_REJECTED, "the builtin library lacks %s", signature_text(signature));
	struct block_access at = { .b = builder_before(call), .call = call, .element = element_type(type) };
	at.lane = ask(at.b, "_Z22get_sub_group_local_idv");
	for (unsigned k = 0; k < element_count(type); k++) {
		LLVMValueRef value = !writes ? NULL
		                     : is_vector(type)
		                             ? LLVMBuildExtractElement(at.b, whole, const_i32(k), "")
		                             : whole;
		value = (of_image ? move_in_image : move_in_buffer)(&at, k, value);
		if (!writes)
			whole = is_vector(type) ? LLVMBuildInsertElement(at.b, whole, value, const_i32(k), "")
			                        : value;
	}
	if (!writes)
		LLVMReplaceAllUsesWith(call, whole);
	LLVMInstructionEraseFromParent(call);
}

bool lower_block_accesses(struct kernel *kernel)
{
	bool changed = false;
	for_each_function(function, kernel->ir) {
		struct signature signature = parse_signature(name_of(function));
		if (!is_block_access(signature.name) || !signature.param_count)
			continue;
		for_each_use(use, function)
			lower_access(LLVMGetUser(use), &signature);
		changed = true;
	}
	return changed;
}
