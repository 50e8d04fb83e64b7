/* Adds the struct kernel_code that the runtime looks up. */
#include "compiler/check/check.h"
#include "compiler/ir/calls.h"
#include "compiler/lower/lower.h"
#include "compiler/plan/plan.h"

#include <string.h>

/* At worst every value is spilled to a slot of its own. Host functions get the fixed part. */
static uint64_t stack_bound(LLVMModuleRef ir)
{
	enum { CALL_BYTES = 256 }; /* Saved registers, and alignment. */
	uint64_t bytes = 16 << 10;
	for_each_function(function, ir)
		for_each_instruction(instruction, function) {
			LLVMTypeRef type = LLVMIsAAllocaInst(instruction) ? LLVMGetAllocatedType(instruction)
			                                                  : LLVMTypeOf(instruction);
			if (defined_callee(instruction))
				bytes += 16 * LLVMGetNumOperands(instruction) + CALL_BYTES;
			if (!is_void(type))
				bytes += max_u64(allocated_size(type), 4 * element_count(type));
		}
	return bytes;
}

bool export_code(struct kernel *kernel)
{
	LLVMValueRef reason = LLVMConstNull(pointer_type(SPACE_PRIVATE));
	if (kernel->plan->scalar_reason) {
		reason = add_constant(kernel->ir, "scalar_reason",
		                      LLVMConstString(kernel->plan->scalar_reason,
		                                      strlen(kernel->plan->scalar_reason), false),
		                      LLVMPrivateLinkage);
	}
	uint64_t chunk_bytes = kernel->scratch.has_barriers ? kernel->scratch.frame_bytes : 0;
	LLVMValueRef fields[] = {
		kernel->run,
		reason,
		const_i64(2 * SCRATCH_MARGIN + kernel->scratch.local_bytes + kernel->scratch.deferred_bytes +
		          kernel->scratch.frame_bytes - chunk_bytes),
		const_i64(chunk_bytes),
		const_i64(stack_bound(kernel->ir)),
		const_i32(kernel->plan->width / plan_groups(kernel->plan)),
		const_i32(kernel->plan->rows),
		const_i32(plan_groups(kernel->plan)),
		const_i32(kernel->scratch.count_sums.count),
		kernel->lines ? line_sums_variable(kernel) : LLVMConstNull(pointer_type(SPACE_PRIVATE)),
		kernel->checks ? describe_checks(kernel) : LLVMConstNull(pointer_type(SPACE_PRIVATE)),
		const_i64(kernel->plan->keeps_order),
	};
	_Static_assert(sizeof(struct kernel_code) == 80, "fields lists every member, in order");
	add_constant(kernel->ir, KERNEL_CODE_SYMBOL, LLVMConstStruct(fields, ARRAY_SIZE(fields), false),
	             LLVMExternalLinkage);
	return true;
}
