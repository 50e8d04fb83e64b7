/* Modules as today's producers write them, assembled by spirv-as. Each has the kernel k(global uint *out). */
#include "abi/extensions.h"
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ITEMS = 64 };

/* The body sees %id, the global id, and defines %result, which goes to out[%id]. */
struct parts {
	const char *modes, *decorations, *globals, *functions, *body;
};

static const char frame[] =
	"spirv-as --target-env spv1.6 -o - - <<'END'\n"
	"OpCapability Addresses OpCapability Kernel OpCapability Int64 OpCapability Int8\n"
	"OpMemoryModel Physical64 OpenCL OpEntryPoint Kernel %%k \"k\" %%ids\n"
	"%s\n OpDecorate %%ids BuiltIn GlobalInvocationId\n %s\n"
	"%%void = OpTypeVoid %%bool = OpTypeBool %%uchar = OpTypeInt 8 0 %%uint = OpTypeInt 32 0\n"
	"%%ulong = OpTypeInt 64 0 %%float = OpTypeFloat 32 %%uint2 = OpTypeVector %%uint 2\n"
	"%%uint4 = OpTypeVector %%uint 4 %%ulong3 = OpTypeVector %%ulong 3\n"
	"%%in3 = OpTypePointer Input %%ulong3 %%in1 = OpTypePointer Input %%ulong\n"
	"%%global = OpTypePointer CrossWorkgroup %%uint %%signature = OpTypeFunction %%void %%global\n"
	"%%0u = OpConstantNull %%uint %%1u = OpConstant %%uint 1 %%2u = OpConstant %%uint 2\n"
	"%%3u = OpConstant %%uint 3 %%4u = OpConstant %%uint 4 %%8u = OpConstant %%uint 8\n"
	"%%ids = OpVariable %%in3 Input\n"
	"%s\n %s\n"
	"%%k = OpFunction %%void None %%signature %%out = OpFunctionParameter %%global %%start = OpLabel\n"
	"%%first_id = OpBitcast %%in1 %%ids %%wide = OpLoad %%ulong %%first_id %%id = OpUConvert %%uint "
	"%%wide\n"
	"%%own = OpPtrAccessChain %%global %%out %%wide\n"
	"%s\n OpStore %%own %%result OpReturn OpFunctionEnd\nEND\n";

static const char *or_empty(const char *text)
{
	return text ? text : "";
}

static cl_program assembled(struct parts parts)
{
	char command[8192];
	snprintf(command, sizeof command, frame, or_empty(parts.modes), or_empty(parts.decorations),
	         or_empty(parts.globals), or_empty(parts.functions),
	         parts.body ? parts.body : "%result = OpCopyObject %uint %id");
	FILE *assembler = popen(command, "r"); /* NOLINT(cert-env33-c) */
	assert_non_null(assembler);
	uint32_t words[2048];
	size_t size = fread(words, 1, sizeof words, assembler);
	assert_int_equal(pclose(assembler), 0);
	cl_int status;
	cl_program program = clCreateProgramWithIL(test_context(), words, size, &status);
	if (status == CL_INVALID_OPERATION)
		skip_because("llvm-spirv is not installed");
	assert_cl(status);
	return program;
}

static const char *build_log(cl_program program)
{
	static char log[8192];
	assert_cl(clGetProgramBuildInfo(program, test_device(), CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
	return log;
}

static cl_kernel kernel_of(struct parts parts)
{
	cl_program program = assembled(parts);
	if (clBuildProgram(program, 0, NULL, NULL, NULL, NULL))
		fail_msg("%s", build_log(program));
	cl_kernel kernel = clCreateKernel(program, "k", NULL);
	assert_non_null(kernel);
	assert_cl(clReleaseProgram(program));
	return kernel;
}

static const cl_uint *results_of(struct parts parts)
{
	static cl_uint results[ITEMS];
	cl_kernel kernel = kernel_of(parts);
	cl_mem out = make_buffer(sizeof results, NULL);
	set_arg(kernel, 0, out);
	run_kernel(kernel, ITEMS, ITEMS);
	read_buffer(out, sizeof results, results);
	assert_cl(clReleaseMemObject(out));
	assert_cl(clReleaseKernel(kernel));
	return results;
}

/* `expected` is an expression in the id, i. */
#define assert_results(expected, ...)                                               \
	do {                                                                        \
		const cl_uint *results = results_of((struct parts){ __VA_ARGS__ }); \
		for (cl_uint i = 0; i < ITEMS; i++)                                 \
			assert_int_equal(results[i], (cl_uint)(expected));          \
	} while (0)

static void assert_refused(const char *words, struct parts parts)
{
	cl_program program = assembled(parts);
	assert_cl_status(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
	const char *log = build_log(program);
	if (!strstr(log, words) || strstr(log, "Stack dump"))
		fail_msg("the log should have '%s', and no stack dump: %s", words, log);
	assert_cl(clReleaseProgram(program));
}

TEST(nulls_and_composites_of_any_form_work)
{
	assert_results(
		3 * i + 1,
		.globals = "%false = OpConstantNull %bool %0l = OpConstantNull %ulong "
			   "%pair = OpTypeStruct %uint %ulong %twin = OpTypeStruct %uint %ulong",
		.body = "%two = OpCompositeConstruct %uint2 %id %1u %four = OpCompositeConstruct %uint4 %0u "
			"%two %id "
			"%mixed = OpVectorShuffle %uint2 %two %four 5 4 %sums = OpIAdd %uint2 %mixed %two "
			"%x = OpCompositeExtract %uint %sums 0 %p = OpCompositeConstruct %pair %x %0l "
			"%t = OpCopyLogical %twin %p %y = OpCompositeExtract %uint %t 0 "
			"%z = OpCompositeExtract %uint %four 2 %a = OpSelect %uint %false %0u %id "
			"%b = OpIAdd %uint %y %z %result = OpIAdd %uint %a %b");
}

TEST(pointers_are_compared_subtracted_and_cast)
{
	assert_results(i ? i : 8,
	               .body = "%bits = OpBitcast %uint2 %own %again = OpBitcast %global %bits "
	                       "%same = OpPtrEqual %bool %again %out %apart = OpPtrDiff %uint %again %out "
	                       "%result = OpSelect %uint %same %8u %apart");
}

TEST(bit_fields_and_dot_products_work)
{
	assert_results((i >> 1 & 7) << 4 | 3 | (i & 2 ? 1u << 31 : 0),
	               .body = "%field = OpBitFieldUExtract %uint %id %1u %3u "
	                       "%low = OpBitFieldInsert %uint %3u %field %4u %3u %bit = OpBitwiseAnd %uint "
	                       "%field %1u "
	                       "%high = OpBitReverse %uint %bit %result = OpBitwiseOr %uint %low %high");
	assert_results(8 - 2 * i, .globals = "%bytes = OpConstant %uint 0x7f0101fe",
	               .body = "%result = OpSDotAccSat %uint %id %bytes %8u PackedVectorFormat4x8Bit");
}

TEST(sub_groups_have_the_required_size_in_every_instruction)
{
	const char *of_8 = "OpExecutionMode %k SubgroupSize 8";
	assert_results((i & ~7u) + (i + 3) % 8 + (i ^ 1) + (i & ~3u) * 4 + 6, .modes = of_8,
	               .body = "%a = OpGroupNonUniformRotateKHR %uint %3u %id %3u %two = "
	                       "OpCompositeConstruct %uint2 %0u %id "
	                       "%moved = OpGroupNonUniformShuffleXor %uint2 %3u %two %1u %b = "
	                       "OpCompositeExtract %uint %moved 1 "
	                       "%c = OpGroupNonUniformIAdd %uint %3u ClusteredReduce %id %4u "
	                       "%ab = OpIAdd %uint %a %b %result = OpIAdd %uint %ab %c");
	assert_results(
		i < 3   ? i + 1
		: i < 8 ? 3
			: 8,
		.modes = of_8,
		.body = "%few = OpULessThan %bool %id %3u %ballot = OpGroupNonUniformBallot %uint4 %3u %few "
			"%count = OpGroupNonUniformBallotBitCount %uint %3u InclusiveScan %ballot "
			"%any = OpGroupNonUniformAny %bool %3u %few %result = OpSelect %uint %any %count "
			"%8u");
}

TEST(work_groups_combine_narrow_integers)
{
	assert_results(i ? 1 - i : 127,
	               .body = "%negative = OpSNegate %uint %id %byte = OpUConvert %uchar %negative "
	                       "%least = OpGroupSMin %uchar %2u ExclusiveScan %byte %result = OpSConvert "
	                       "%uint %least");
}

TEST(work_groups_multiply_and_combine_bits)
{
	assert_results(i < 41 ? 0 : 8 ^ 63, .globals = "%limit = OpConstant %uint 40",
	               .body = "%few = OpULessThan %bool %id %3u %factor = OpSelect %uint %few %2u %1u "
	                       "%product = OpGroupIMulKHR %uint %2u Reduce %factor %bits = "
	                       "OpGroupBitwiseOrKHR %uint %2u Reduce %id "
	                       "%other = OpINotEqual %bool %id %limit %so_far = OpGroupLogicalAndKHR %bool "
	                       "%2u ExclusiveScan %other "
	                       "%both = OpBitwiseXor %uint %product %bits %result = OpSelect %uint %so_far "
	                       "%0u %both");
}

TEST(floats_are_added_atomically)
{
	assert_results(
		i,
		.globals = "%floats = OpTypePointer Workgroup %float %sum = OpVariable %floats Workgroup "
			   "%0f = OpConstantNull %float %1f = OpConstant %float 1 %fence = OpConstant %uint "
			   "0x108 "
			   "%items = OpConstant %uint 64",
		.body = "OpAtomicStore %sum %2u %0u %0f OpControlBarrier %2u %2u %fence "
			"%old = OpAtomicFAddEXT %float %sum %2u %0u %1f %scope = OpIAdd %uint %1u %1u "
			"%computed = OpBitwiseOr %uint %fence %8u OpControlBarrier %2u %scope %computed "
			"%all = OpLoad %float %sum %count = OpConvertFToU %uint %all "
			"%extra = OpISub %uint %count %items %result = OpIAdd %uint %id %extra");
}

TEST(a_contracted_difference_keeps_its_signs)
{
	assert_results(200 - 4 * i + i * i,
	               .decorations =
	                       "OpDecorate %square FPFastMathMode Fast OpDecorate %times FPFastMathMode Fast "
	                       "OpDecorate %less FPFastMathMode Fast OpDecorate %sum FPFastMathMode Fast",
	               .globals = "%4f = OpConstant %float 4 %200f = OpConstant %float -200",
	               .body = "%x = OpConvertUToF %float %id %square = OpFMul %float %x %x %times = OpFMul "
	                       "%float %4f %x "
	                       "%less = OpFSub %float %square %200f %sum = OpFSub %float %less %times "
	                       "%result = OpConvertFToU %uint %sum");
}

TEST(the_clock_runs_forwards)
{
	assert_results(
		1, .body = "%before = OpReadClockKHR %ulong %1u %halves = OpReadClockKHR %uint2 %1u "
			   "%after = OpBitcast %ulong %halves %later = OpULessThanEqual %bool %before %after "
			   "%result = OpSelect %uint %later %1u %0u");
}

TEST(an_initializer_runs_first_and_once)
{
	assert_results(
		4, .modes = "OpEntryPoint Kernel %init \"init\" OpExecutionMode %init Initializer",
		.globals = "%value = OpVariable %global CrossWorkgroup %1u %plain = OpTypeFunction %void",
		.functions = "%init = OpFunction %void None %plain %top = OpLabel %old = OpLoad %uint %value "
			     "%new = OpIAdd %uint %old %3u OpStore %value %new OpReturn OpFunctionEnd",
		.body = "%result = OpLoad %uint %value");
}

TEST(required_sizes_are_reported_and_enforced)
{
	size_t sizes[3];
	cl_kernel kernel =
		kernel_of((struct parts){ .modes = "OpExecutionModeId %k LocalSizeId %8u %2u %1u" });
	assert_cl(clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof sizes,
	                                   sizes, NULL));
	assert_memory_equal(sizes, ((size_t[]){ 8, 2, 1 }), sizeof sizes);
	assert_cl(clReleaseKernel(kernel));

	kernel = kernel_of((struct parts){
		.modes = "OpExecutionMode %k SubgroupsPerWorkgroup 2 OpExecutionMode %k SubgroupSize 8" });
	assert_cl(clGetKernelSubGroupInfo(kernel, NULL, CL_KERNEL_COMPILE_NUM_SUB_GROUPS, 0, NULL,
	                                  sizeof *sizes, sizes, NULL));
	assert_int_equal(*sizes, 2);
	set_arg(kernel, 0, (cl_mem)NULL);
	const size_t items = ITEMS;
	assert_cl_status(clEnqueueNDRangeKernel(test_queue(), kernel, 1, NULL, &items, &items, 0, NULL, NULL),
	                 CL_INVALID_WORK_GROUP_SIZE);
	__typeof__(clGetKernelSuggestedLocalWorkSizeKHR) *suggest = clGetExtensionFunctionAddressForPlatform(
		test_platform(), "clGetKernelSuggestedLocalWorkSizeKHR");
	assert_cl(suggest(test_queue(), kernel, 1, NULL, &items, sizes));
	assert_int_equal(*sizes, 16);
	assert_cl(clReleaseKernel(kernel));
}

TEST(what_cannot_be_honoured_is_named)
{
	assert_refused("SubgroupSize", (struct parts){ .modes = "OpExecutionMode %k SubgroupSize 4" });
	assert_refused("Finalizer", (struct parts){ .modes = "OpExecutionMode %k Finalizer" });
	assert_refused("RoundingModeRTZ", (struct parts){ .modes = "OpExecutionMode %k RoundingModeRTZ 32" });
	assert_refused("FunctionRoundingModeINTEL",
	               (struct parts){ .decorations = "OpDecorate %k FunctionRoundingModeINTEL 32 RTZ" });
}

TEST(an_invalid_module_gets_a_message)
{
	assert_refused("is used but not defined",
	               (struct parts){ .body = "%result = OpBitReverse %uint %nothing" });
	assert_refused("invalid", (struct parts){ .body = "%result = OpIAdd %uint %id %nothing" });
	assert_refused("invalid", (struct parts){ .body = "%result = OpIAdd %uint %id %out" });
	assert_refused("scope", (struct parts){ .body = "%result = OpGroupIAdd %uint %id Reduce %id" });
}

TEST(the_queries_list_what_is_taken)
{
	assert_cl(clReleaseProgram(assembled((struct parts){ 0 })));
	const char *names[32];
	size_t size, found = 0;
	assert_cl(clGetDeviceInfo(test_device(), DEVICE_SPIRV_EXTENSIONS, sizeof names, names, &size));
	for (size_t i = 0; i < size / sizeof *names; i++)
		found += !strcmp(names[i], "SPV_KHR_subgroup_rotate");
	assert_int_equal(found, 1);
	cl_version version;
	assert_cl(clGetDeviceInfo(test_device(), CL_DEVICE_NUMERIC_VERSION, sizeof version, &version, NULL));
	assert_int_equal(version, CL_MAKE_VERSION(3, 1, 0));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nulls_and_composites_of_any_form_work),
		cmocka_unit_test(pointers_are_compared_subtracted_and_cast),
		cmocka_unit_test(bit_fields_and_dot_products_work),
		cmocka_unit_test(sub_groups_have_the_required_size_in_every_instruction),
		cmocka_unit_test(work_groups_combine_narrow_integers),
		cmocka_unit_test(work_groups_multiply_and_combine_bits),
		cmocka_unit_test(floats_are_added_atomically),
		cmocka_unit_test(a_contracted_difference_keeps_its_signs),
		cmocka_unit_test(the_clock_runs_forwards),
		cmocka_unit_test(an_initializer_runs_first_and_once),
		cmocka_unit_test(required_sizes_are_reported_and_enforced),
		cmocka_unit_test(what_cannot_be_honoured_is_named),
		cmocka_unit_test(an_invalid_module_gets_a_message),
		cmocka_unit_test(the_queries_list_what_is_taken),
	};
	return run_cl_tests(tests, argc, argv);
}
