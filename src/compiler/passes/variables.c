/*
 * Moves __local variables and private arrays into the worker's scratch. The stack then stays small whatever
 * the kernel declares, and a private array survives a barrier.
 */
#include "compiler/passes/passes.h"

static LLVMValueRef place(LLVMBuilderRef builder, LLVMValueRef base, uint64_t *used, uint64_t size,
                          unsigned alignment)
{
	/* Larger variables start on a cache line, so that the accesses of a chunk do not straddle one. */
	*used = align_up(*used, max_u64(alignment, size >= 64 ? 64 : 8));
	LLVMValueRef address = build_offset(builder, base, const_i64(*used));
	*used += size;
	return address;
}

static void place_locals(struct kernel *kernel, LLVMBuilderRef builder)
{
	LLVMValueRef base = LLVMBuildPointerCast(builder, item_param(kernel, ITEM_LOCAL_VARIABLES),
	                                         pointer_type(SPACE_LOCAL), "");
	struct map replacements = { 0 };
	for_each_global(variable, kernel->ir)
		if (pointer_space(variable) == SPACE_LOCAL)
			map_put(&replacements, variable,
			        place(builder, base, &kernel->local_bytes,
			              allocated_size(LLVMGlobalGetValueType(variable)),
			              LLVMPreferredAlignmentOfGlobal(data_layout(), variable)));
	if (replacements.count)
		replace_globals(kernel->function, &replacements);
	kernel->local_bytes = align_up(kernel->local_bytes, KERNEL_ALIGNMENT);
}

static void place_privates(struct kernel *kernel)
{
	for_each_instruction(instruction, kernel->function) {
		if (starts_with(callee_name(instruction), "llvm.lifetime.")) {
			LLVMInstructionEraseFromParent(instruction);
		} else if (LLVMIsAAllocaInst(instruction) && !has_marker(instruction, TEMPORARY_MARKER)) {
			int64_t count;
			if (!is_const_int(LLVMGetOperand(instruction, 0), &count))
				fail(COMPILER_REJECTED, "a private array's size is not a constant");
			uint64_t size = count * allocated_size(LLVMGetAllocatedType(instruction));
			replace_and_erase(instruction,
			                  place(builder_before(instruction), item_param(kernel, ITEM_FRAME),
			                        &kernel->frame_bytes, size, LLVMGetAlignment(instruction)));
		}
	}
}

void place_variables(struct kernel *kernel)
{
	place_privates(kernel);
	place_locals(kernel, builder_before(first_instruction(kernel->function)));
}

/* The host's own memory may be aligned only to its elements, whatever the kernel's types say. */
void relax_alignment(struct kernel *kernel)
{
	for_each_instruction(instruction, kernel->function) {
		if (LLVMIsAMemIntrinsic(instruction))
			for (unsigned param = 1; param <= 2; param++)
				LLVMRemoveCallSiteEnumAttribute(instruction, param,
				                                LLVMGetEnumAttributeKindForName("align", 5));
		if (address_of(instruction) && LLVMGetAlignment(instruction) > 8 &&
		    !has_marker(instruction, "nontemporal"))
			LLVMSetAlignment(instruction, 8);
	}
}
