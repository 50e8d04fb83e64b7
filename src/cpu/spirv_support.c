#include "cpu/spirv_support.h"

#include "util/macros.h"

#include <spirv/unified1/spirv.h>

static const cl_name_version versions[] = {
	{ CL_MAKE_VERSION(1, 0, 0), "SPIR-V" }, { CL_MAKE_VERSION(1, 1, 0), "SPIR-V" },
	{ CL_MAKE_VERSION(1, 2, 0), "SPIR-V" }, { CL_MAKE_VERSION(1, 3, 0), "SPIR-V" },
	{ CL_MAKE_VERSION(1, 4, 0), "SPIR-V" }, { CL_MAKE_VERSION(1, 5, 0), "SPIR-V" },
	{ CL_MAKE_VERSION(1, 6, 0), "SPIR-V" },
};

static const char *const instruction_sets[] = { "OpenCL.std" };

static const cl_uint core_capabilities[] = {
	SpvCapabilityAddresses,
	SpvCapabilityFloat16,
	SpvCapabilityFloat16Buffer,
	SpvCapabilityFloat64,
	SpvCapabilityGenericPointer,
	SpvCapabilityGroups,
	SpvCapabilityImage1D,
	SpvCapabilityImageBasic,
	SpvCapabilityImageBuffer,
	SpvCapabilityImageReadWrite,
	SpvCapabilityInt8,
	SpvCapabilityInt16,
	SpvCapabilityInt64,
	SpvCapabilityInt64Atomics,
	SpvCapabilityKernel,
	SpvCapabilityLinkage,
	SpvCapabilityLiteralSampler,
	SpvCapabilitySampled1D,
	SpvCapabilitySampledBuffer,
	SpvCapabilitySubgroupDispatch,
	SpvCapabilityUniformDecoration,
	SpvCapabilityVector16,
};

enum { MOST_OF_A_ROW = 3 };

/* The number 0 is that of a capability for graphics, so it can end a list. */
static const struct {
	const char *needs, *extension;
	cl_uint capabilities[MOST_OF_A_ROW];
} rows[] = {
	{ "cl_ext_float_atomics",
	  "SPV_EXT_shader_atomic_float_add",
	  { SpvCapabilityAtomicFloat32AddEXT, SpvCapabilityAtomicFloat64AddEXT } },
	{ "cl_ext_float_atomics", "SPV_EXT_shader_atomic_float16_add", { SpvCapabilityAtomicFloat16AddEXT } },
	{ "cl_ext_float_atomics",
	  "SPV_EXT_shader_atomic_float_min_max",
	  { SpvCapabilityAtomicFloat16MinMaxEXT, SpvCapabilityAtomicFloat32MinMaxEXT,
	    SpvCapabilityAtomicFloat64MinMaxEXT } },
	{ "cl_intel_subgroups",
	  "SPV_INTEL_subgroups",
	  { SpvCapabilitySubgroupShuffleINTEL, SpvCapabilitySubgroupBufferBlockIOINTEL,
	    SpvCapabilitySubgroupImageBlockIOINTEL } },
	{ "cl_khr_expect_assume", "SPV_KHR_expect_assume", { SpvCapabilityExpectAssumeKHR } },
	{ "cl_khr_extended_bit_ops", "SPV_KHR_bit_instructions", { SpvCapabilityBitInstructions } },
	{ "cl_khr_integer_dot_product",
	  "SPV_KHR_integer_dot_product",
	  { SpvCapabilityDotProduct, SpvCapabilityDotProductInput4x8Bit,
	    SpvCapabilityDotProductInput4x8BitPacked } },
	{ "cl_khr_kernel_clock", "SPV_KHR_shader_clock", { SpvCapabilityShaderClockKHR } },
	{ "cl_khr_spirv_linkonce_odr", "SPV_KHR_linkonce_odr", { 0 } },
	{ "cl_khr_spirv_no_integer_wrap_decoration", "SPV_KHR_no_integer_wrap_decoration", { 0 } },
	{ "cl_khr_subgroup_ballot", NULL, { SpvCapabilityGroupNonUniformBallot } },
	{ "cl_khr_subgroup_clustered_reduce", NULL, { SpvCapabilityGroupNonUniformClustered } },
	{ "cl_khr_subgroup_non_uniform_arithmetic", NULL, { SpvCapabilityGroupNonUniformArithmetic } },
	{ "cl_khr_subgroup_non_uniform_vote",
	  NULL,
	  { SpvCapabilityGroupNonUniform, SpvCapabilityGroupNonUniformVote } },
	{ "cl_khr_subgroup_rotate", "SPV_KHR_subgroup_rotate", { SpvCapabilityGroupNonUniformRotateKHR } },
	{ "cl_khr_subgroup_shuffle", NULL, { SpvCapabilityGroupNonUniformShuffle } },
	{ "cl_khr_subgroup_shuffle_relative", NULL, { SpvCapabilityGroupNonUniformShuffleRelative } },
	{ "cl_khr_il_program",
	  "SPV_KHR_uniform_group_instructions",
	  { SpvCapabilityGroupUniformArithmeticKHR } },
};

void cpu_describe_spirv(struct device_info *info)
{
	static const char *extensions[ARRAY_SIZE(rows)];
	static cl_uint capabilities[ARRAY_SIZE(core_capabilities) + ARRAY_SIZE(rows) * MOST_OF_A_ROW];
	size_t extension_count = 0, capability_count = ARRAY_SIZE(core_capabilities);
	memcpy(capabilities, core_capabilities, sizeof core_capabilities);
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		if (!name_list_has(info->extensions, rows[i].needs))
			continue;
		if (rows[i].extension)
			extensions[extension_count++] = rows[i].extension;
		for (size_t c = 0; c < MOST_OF_A_ROW && rows[i].capabilities[c]; c++)
			capabilities[capability_count++] = rows[i].capabilities[c];
	}
	info->ils = NAME_LIST(versions);
	info->spirv = (struct spirv_support){
		.instruction_sets = { instruction_sets, sizeof instruction_sets },
		.extensions = { extensions, extension_count * sizeof *extensions },
		.capabilities = { capabilities, capability_count * sizeof *capabilities },
	};
}
