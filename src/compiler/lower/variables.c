/*
 * Moves __local variables and private arrays into the worker's scratch. The stack then stays small whatever
 * the kernel declares, and a private array survives a barrier.
 */
#include "compiler/analysis/objects.h"
#include "compiler/check/check.h"
#include "compiler/ir/debug_variables.h"
#include "compiler/lower/lower.h"
#include "compiler/plan/plan.h"

static LLVMValueRef place(LLVMBuilderRef builder, LLVMValueRef base, uint64_t *used, uint64_t size,
                          unsigned alignment)
{
	/* Larger variables start on a cache line, so that the accesses of a chunk do not straddle one. */
	*used = align_up(*used, max_u64(alignment, size >= 64 ? 64 : 8));
	LLVMValueRef address = build_offset(builder, base, const_i64(*used));
	*used += size;
	return address;
}

static void place_locals(struct kernel *kernel, LLVMValueRef function)
{
	LLVMBuilderRef builder = builder_before(first_instruction(function));
	LLVMValueRef base = NULL;
	struct map replacements = { 0 };
	uint64_t used = 0;
	for_each_global(variable, kernel->ir) {
		if (declared_space(variable) != SPACE_LOCAL)
			continue;
		if (!base)
			base = LLVMBuildPointerCast(builder, LLVMGetParam(function, ITEM_LOCAL_VARIABLES),
			                            pointer_type(SPACE_LOCAL), "");
		uint64_t size = kernel->plan->spans_groups ? local_size_of(variable) * kernel->plan->width
		                                           : allocated_size(LLVMGlobalGetValueType(variable));
		map_put(&replacements, variable,
		        place(builder, base, &used, size,
		              LLVMPreferredAlignmentOfGlobal(data_layout(), variable)));
		if (kernel->checks) {
			note_local_offset(kernel, variable, used - size);
			used++; /* A pointer to its end is then none to the next variable. */
		}
		if (kernel->has_variables)
			describe_moved_global(function, variable, map_get(&replacements, variable));
	}
	if (base)
		replace_globals(function, &replacements);
	kernel->scratch.local_bytes = align_up(used, KERNEL_ALIGNMENT);
}

/* No function is recursive, so each can have a place of its own in the frame. */
static void place_privates(struct kernel *kernel, LLVMValueRef function)
{
	for_each_instruction(instruction, function) {
		if (starts_with(callee_name(instruction), "llvm.lifetime.")) {
			LLVMInstructionEraseFromParent(instruction);
		} else if (LLVMIsAAllocaInst(instruction) && !has_marker(instruction, TEMPORARY_MARKER)) {
			int64_t count;
			if (!is_const_int(LLVMGetOperand(instruction, 0), &count))
				fail(COMPILER_REJECTED, "a private array's size is not a constant");
			uint64_t size = count * allocated_size(LLVMGetAllocatedType(instruction));
			replace_and_erase(instruction, place(builder_before(instruction),
			                                     LLVMGetParam(function, ITEM_FRAME),
			                                     &kernel->scratch.frame_bytes, size,
			                                     LLVMGetAlignment(instruction)));
		}
	}
}

bool place_variables(struct kernel *kernel)
{
	for_each_item_function(function, kernel->ir) {
		place_privates(kernel, function);
		place_locals(kernel, function);
	}
	return true;
}

/* The host's own memory may be aligned only to its elements, whatever the kernel's types say. */
bool relax_alignment(struct kernel *kernel)
{
	for_each_item_instruction(instruction, kernel->ir) {
		if (LLVMIsAMemIntrinsic(instruction))
			for (unsigned param = 1; param <= 2; param++)
				LLVMRemoveCallSiteEnumAttribute(instruction, param,
				                                LLVMGetEnumAttributeKindForName("align", 5));
		if (address_of(instruction) && LLVMGetAlignment(instruction) > 8 &&
		    !has_marker(instruction, "nontemporal"))
			LLVMSetAlignment(instruction, 8);
	}
	return true;
}
