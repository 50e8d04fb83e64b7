#include "compiler/vectorise/emitter.h"

#include <string.h>

enum overloads { ON_ARGUMENT, ON_RESULT_AND_ARGUMENT };

/* The intrinsics that work element by element. */
static const struct elementwise {
	const char *name;
	enum overloads overloads;
} elementwise[] = {
	{ .name = "abs" },
	{ .name = "bitreverse" },
	{ .name = "bswap" },
	{ .name = "canonicalize" },
	{ .name = "ceil" },
	{ .name = "copysign" },
	{ .name = "ctlz" },
	{ .name = "ctpop" },
	{ .name = "cttz" },
	{ .name = "fabs" },
	{ .name = "floor" },
	{ .name = "fma" },
	{ .name = "fmuladd" },
	{ .name = "fshl" },
	{ .name = "fshr" },
	{ .name = "is.fpclass" },
	{ .name = "maximum" },
	{ .name = "maxnum" },
	{ .name = "minimum" },
	{ .name = "minnum" },
	{ .name = "nearbyint" },
	{ .name = "rint" },
	{ .name = "round" },
	{ .name = "roundeven" },
	{ .name = "sadd" },
	{ .name = "smax" },
	{ .name = "smin" },
	{ .name = "smul" },
	{ .name = "sqrt" },
	{ .name = "ssub" },
	{ .name = "trunc" },
	{ .name = "uadd" },
	{ .name = "umax" },
	{ .name = "umin" },
	{ .name = "umul" },
	{ .name = "usub" },
	{ "fptosi.sat", ON_RESULT_AND_ARGUMENT },
	{ "fptoui.sat", ON_RESULT_AND_ARGUMENT },
	{ "scmp", ON_RESULT_AND_ARGUMENT },
	{ "ucmp", ON_RESULT_AND_ARGUMENT },
};

static const struct elementwise *find_elementwise(const char *name)
{
	if (!starts_with(name, "llvm."))
		return NULL;
	name += strlen("llvm.");
	for (size_t i = 0; i < ARRAY_SIZE(elementwise); i++)
		if (starts_with(name, elementwise[i].name) && name[strlen(elementwise[i].name)] == '.')
			return &elementwise[i];
	return NULL;
}

/* NULL if the call has no vector form. */
static LLVMValueRef widen_call(struct emitter *e, LLVMValueRef call)
{
	const struct elementwise *intrinsic = find_elementwise(callee_name(call));
	if ((!intrinsic && !is_vector_library_call(call)) || is_vector(LLVMTypeOf(LLVMGetOperand(call, 0))))
		return NULL;
	LLVMValueRef callee = LLVMGetCalledValue(call);
	unsigned count = LLVMGetNumArgOperands(call);
	LLVMValueRef args[count];
	for (unsigned i = 0; i < count; i++)
		args[i] = find_attribute(callee, i + 1, "immarg") ? LLVMGetOperand(call, i)
		                                                  : wide_value(e, LLVMGetOperand(call, i));
	LLVMTypeRef types[] = { wide_type(e, LLVMTypeOf(call)), LLVMTypeOf(args[0]) };
	if (!intrinsic)
		return build_named_call(e->b, wide_library_name(call), types[0], args, count);
	unsigned overloads = intrinsic->overloads == ON_ARGUMENT ? 1 : 2;
	LLVMValueRef wide = build_call(e->b,
	                               LLVMGetIntrinsicDeclaration(e->kernel->ir, LLVMGetIntrinsicID(callee),
	                                                           types + 2 - overloads, overloads),
	                               args);
	if (LLVMCanValueUseFastMathFlags(call))
		LLVMSetFastMathFlags(wide, LLVMGetFastMathFlags(call));
	return wide;
}

static void emit_count(struct emitter *e, LLVMValueRef call)
{
	LLVMValueRef kind = LLVMGetOperand(call, 0), amount = LLVMGetOperand(call, 1), total;
	if (is_uniform(shape_of(e->shapes, amount))) {
		LLVMValueRef mask = kind == const_i32(KERNEL_COUNT_ISSUED_LANES) ? NULL : e->mask;
		total = LLVMBuildMul(e->b, row_value(e, amount, 0), count_lanes(e, mask_bits(e, mask)), "");
	} else {
		LLVMValueRef amounts = wide_value(e, amount);
		LLVMTypeRef type = LLVMTypeOf(amounts);
		if (e->mask)
			amounts = LLVMBuildSelect(e->b, active_lanes(e, e->mask), amounts,
			                          LLVMConstNull(type), "");
		total = build_intrinsic(e->b, "llvm.vector.reduce.add", &type, 1, &amounts);
	}
	build_call(e->b, LLVMGetCalledValue(call), (LLVMValueRef[]){ kind, total });
}

/* One for each cache line of a row. Only a hint, so any other shape of address gets none. */
static void emit_prefetch(struct emitter *e, LLVMValueRef call)
{
	LLVMValueRef address = LLVMGetOperand(call, 0);
	struct shape shape = shape_of(e->shapes, address);
	if (shape.kind != SHAPE_STRIDED || shape.stride > CACHE_LINE)
		return;
	for (unsigned row = 0; row < part_count(e, address); row++)
		for (int64_t at = 0; at < shape.stride * e->width; at += CACHE_LINE) {
			LLVMValueRef line = build_offset(e->b, row_value(e, address, row), const_i64(at));
			LLVMSetOperand(build_copy_of(e->b, call), 0, line);
		}
}

void emit_call(struct emitter *e, LLVMValueRef call)
{
	const char *name = callee_name(call);
	if (starts_with(name, "llvm.assume") || starts_with(name, "llvm.experimental.noalias"))
		return;
	if (starts_with(name, "llvm.prefetch")) {
		emit_prefetch(e, call);
	} else if (!strcmp(name, COUNT_SYMBOL)) {
		emit_count(e, call);
	} else if (!strcmp(name, BARRIER_SYMBOL) || shape_of(e->shapes, call).kind == SHAPE_STRIDED) {
		emit_scalar_copies(e, call);
	} else {
		LLVMValueRef wide = widen_call(e, call);
		define_wide(e, call, wide ? wide : emit_for_each_lane(e, call));
	}
}
