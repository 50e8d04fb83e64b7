/* Adds the struct kernel_code that the runtime looks up. */
#include "compiler/passes/passes.h"

#include <string.h>

/* At worst every value is spilled to a slot of its own. Host functions get the fixed part. */
static uint64_t stack_bound(LLVMValueRef function)
{
	uint64_t bytes = 16 << 10;
	for_each_instruction(instruction, function) {
		LLVMTypeRef type = LLVMIsAAllocaInst(instruction) ? LLVMGetAllocatedType(instruction)
		                                                  : LLVMTypeOf(instruction);
		if (!is_void(type))
			bytes += max_u64(allocated_size(type), 4 * element_count(type));
	}
	return bytes;
}

void export_code(struct kernel *kernel)
{
	LLVMValueRef reason = LLVMConstNull(pointer_type(SPACE_PRIVATE));
	if (kernel->scalar_reason) {
		reason = add_constant(
			kernel->ir, "scalar_reason",
			LLVMConstString(kernel->scalar_reason, strlen(kernel->scalar_reason), false),
			LLVMPrivateLinkage);
	}
	uint64_t chunk_bytes = kernel->has_barriers ? kernel->frame_bytes : 0;
	LLVMValueRef fields[] = {
		kernel->function,
		reason,
		const_i64(2 * SCRATCH_MARGIN + kernel->local_bytes + kernel->frame_bytes - chunk_bytes),
		const_i64(chunk_bytes),
		const_i64(stack_bound(kernel->function)),
		const_i32(kernel->width),
		const_i32(kernel->rows),
	};
	_Static_assert(sizeof(struct kernel_code) == 48, "fields lists every member, in order");
	add_constant(kernel->ir, KERNEL_CODE_SYMBOL, LLVMConstStruct(fields, ARRAY_SIZE(fields), false),
	             LLVMExternalLinkage);
}
