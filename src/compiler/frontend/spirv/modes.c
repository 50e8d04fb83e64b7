/* Gives each kernel its execution modes as clang would its attributes, or ends the build and names the mode.
 */
#include "compiler/frontend/frontend.h"
#include "compiler/frontend/spirv/spirv.h"

#include <string.h>

static const char *mode_name(uint32_t mode)
{
#define NAME(name) \
	case SpvExecutionMode##name: return #name
	switch (mode) {
		NAME(LocalSize);
		NAME(LocalSizeId);
		NAME(Finalizer);
		NAME(SubgroupSize);
		NAME(SubgroupsPerWorkgroup);
		NAME(SubgroupsPerWorkgroupId);
		NAME(DenormFlushToZero);
		NAME(RoundingModeRTZ);
		NAME(RoundingModeRTPINTEL);
		NAME(RoundingModeRTNINTEL);
		NAME(FloatingPointModeALTINTEL);
		NAME(SharedLocalMemorySizeINTEL);
		NAME(MaxWorkgroupSizeINTEL);
		NAME(MaxWorkDimINTEL);
		NAME(NoGlobalOffsetINTEL);
		NAME(NumSIMDWorkitemsINTEL);
		NAME(SchedulerTargetFmaxMhzINTEL);
		NAME(NamedBarrierCountINTEL);
	default: return format_text("%u", mode);
	}
}

static _Noreturn void refuse_mode(LLVMValueRef kernel, spirv_instruction mode, const char *detail)
{
	fail(COMPILER_REJECTED, "kernel '%s' has the execution mode %s, which is not supported%s",
	     name_of(kernel), mode_name(mode[2]), detail);
}

static void set_numbers(const struct spirv *spirv, LLVMValueRef kernel, spirv_instruction mode,
                        const char *kind, unsigned count)
{
	LLVMMetadataRef numbers[3];
	for (unsigned i = 0; i < count; i++) {
		uint32_t number = word_of(mode, 3 + i);
		if (spirv_opcode(mode) == SpvOpExecutionModeId && !find_constant(spirv, number, &number))
			refuse_mode(kernel, mode, " with a computed operand");
		if (!number)
			refuse_invalid("the execution mode %s has an operand of 0", mode_name(mode[2]));
		if (mode[2] == SpvExecutionModeSubgroupSize && number != 8 && number != 16 && number != 32)
			refuse_mode(kernel, mode, format_text(" with %u, but with 8, 16 and 32", number));
		numbers[i] = LLVMValueAsMetadata(const_i32(number));
	}
	LLVMGlobalSetMetadata(kernel, LLVMGetMDKindID(kind, strlen(kind)),
	                      LLVMMDNodeInContext2(LLVMGetGlobalContext(), numbers, count));
}

static void apply_mode(const struct spirv *spirv, LLVMValueRef kernel, spirv_instruction mode)
{
	switch (word_of(mode, 2)) {
	case SpvExecutionModeLocalSize:
	case SpvExecutionModeLocalSizeId: set_numbers(spirv, kernel, mode, "reqd_work_group_size", 3); break;
	case SpvExecutionModeSubgroupSize:
		set_numbers(spirv, kernel, mode, "intel_reqd_sub_group_size", 1);
		break;
	case SpvExecutionModeSubgroupsPerWorkgroup:
	case SpvExecutionModeSubgroupsPerWorkgroupId:
		set_numbers(spirv, kernel, mode, SUB_GROUP_COUNT_METADATA, 1);
		break;
	case SpvExecutionModeInitializer:
		LLVMAddTargetDependentFunctionAttr(kernel, CONSTRUCTOR_ATTRIBUTE, "");
		break;
	/* Hints, and what holds anyway. */
	case SpvExecutionModeLocalSizeHint:
	case SpvExecutionModeLocalSizeHintId:
	case SpvExecutionModeVecTypeHint:
	case SpvExecutionModeContractionOff:
	case SpvExecutionModeDenormPreserve:
	case SpvExecutionModeSignedZeroInfNanPreserve:
	case SpvExecutionModeRoundingModeRTE:
	case SpvExecutionModeFloatingPointModeIEEEINTEL: break;
	default: refuse_mode(kernel, mode, "");
	}
}

void apply_execution_modes(const struct spirv *spirv, LLVMModuleRef ir)
{
	struct map kernels = { 0 };
	vec_for_each(spirv_instruction, at, &spirv->instructions) {
		if (spirv_opcode(at) == SpvOpEntryPoint) {
			LLVMValueRef kernel = LLVMGetNamedFunction(ir, string_at(at, 3));
			if (!kernel || !is_kernel(kernel))
				fail(COMPILER_REJECTED,
				     "the translator made no kernel of the entry point '%s'",
				     string_at(at, 3));
			map_put(&kernels, definition_of(spirv, at[2]), kernel);
		} else if (spirv_opcode(at) == SpvOpExecutionMode ||
		           spirv_opcode(at) == SpvOpExecutionModeId) {
			LLVMValueRef kernel = map_get(&kernels, definition_of(spirv, word_of(at, 1)));
			if (!kernel)
				refuse_invalid("%%%u has an execution mode, and is no entry point", at[1]);
			apply_mode(spirv, kernel, at);
		}
	}
}
