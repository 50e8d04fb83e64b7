/* What each operation does to the strides of its operands. */
#include "compiler/analysis/linear.h"
#include "compiler/analysis/shapes.h"

static const struct shape varying = { .kind = SHAPE_VARYING };

static unsigned shorter_run(unsigned a, unsigned b)
{
	return a && (!b || a < b) ? a : b;
}

struct shape join_shapes(struct shape a, struct shape b)
{
	if (a.kind == SHAPE_UNKNOWN || b.kind == SHAPE_UNKNOWN)
		return a.kind == SHAPE_UNKNOWN ? b : a;
	struct shape joined = varying;
	if (a.stride == b.stride && a.kind != SHAPE_VARYING && b.kind != SHAPE_VARYING)
		joined = (struct shape){ .kind = max_u64(a.kind, b.kind),
			                 .stride = a.stride,
			                 .run = shorter_run(a.run, b.run) };
	joined.row_step = a.row_step == b.row_step ? a.row_step : NO_ROW_STEP;
	return joined;
}

/* Most chunks lie away from any border, so the side that moves is the likely one. */
struct shape blend_shapes(struct shape a, struct shape b)
{
	if (a.kind == SHAPE_UNKNOWN)
		a = b;
	if (a.kind == SHAPE_VARYING || b.kind == SHAPE_VARYING || (!a.stride && !b.stride))
		return varying;
	return (struct shape){ .kind = SHAPE_LIKELY,
		               .stride = a.stride > 0 || !b.stride ? a.stride : b.stride,
		               .run = shorter_run(a.run, b.run) };
}

static struct shape with_stride(struct shape shape, LLVMTypeRef type, uint64_t stride)
{
	unsigned bits = is_integer(type) ? LLVMGetIntTypeWidth(type) : 64;
	if (shape.kind == SHAPE_VARYING || bits < 8 || bits > 64 || !(is_integer(type) || is_pointer(type)))
		return varying;
	shape.stride = sign_extend(stride, bits);
	return shape;
}

static struct shape likely(struct shape shape, int64_t stride)
{
	return shape.kind == SHAPE_VARYING
	               ? varying
	               : (struct shape){ .kind = SHAPE_LIKELY, .stride = stride, .run = shape.run };
}

static struct shape shape_of_sum(const struct shapes *shapes, LLVMValueRef value, const struct linear *sum,
                                 struct shape all)
{
	uint64_t stride = 0;
	for (unsigned i = 0; i < sum->count; i++)
		stride += shape_of(shapes, sum->terms[i].value).stride * sum->terms[i].factor;
	if (sum->is_exact)
		return with_stride(all, LLVMTypeOf(value), stride);
	if (!has_marker(value, NARROW_MARKER))
		return with_stride(likely(all, 0), LLVMTypeOf(value), stride);
	/* The first lane stands for the others but may be idle, so it must be too near to have wrapped. */
	int64_t step = shape_of(shapes, LLVMGetOperand(value, 1)).stride;
	if (step > OFFSET_MARGIN / VARIANT_MOST_LANES || step < -OFFSET_MARGIN / VARIANT_MOST_LANES)
		return varying;
	return with_stride(all, LLVMTypeOf(value), stride);
}

static bool is_min_or_max(LLVMValueRef call)
{
	const char *name = callee_name(call);
	return starts_with(name, "llvm.smin.") || starts_with(name, "llvm.smax.") ||
	       starts_with(name, "llvm.umin.") || starts_with(name, "llvm.umax.");
}

/*
 * After how many steps of 1 the result of a division, shift or mask jumps. An unknown divisor is taken as
 * modest.
 */
static uint64_t period_of(LLVMValueRef instruction, bool *keeps_stride)
{
	enum { UNKNOWN_PERIOD = 16 };
	LLVMOpcode opcode = opcode_of(instruction);
	int64_t constant = 1;
	bool is_constant = is_const_int(LLVMGetOperand(instruction, 1), &constant);
	*keeps_stride = opcode == LLVMSRem || opcode == LLVMURem || (opcode == LLVMAnd && constant & 1);
	if (!is_constant)
		return UNKNOWN_PERIOD;
	if (opcode == LLVMLShr || opcode == LLVMAShr)
		return UINT64_C(1) << (constant & 63);
	if (opcode != LLVMAnd)
		return constant;
	uint64_t bits = *keeps_stride ? ~constant : constant;
	return bits & -bits;
}

/* A power of two that divides the value in the first lane of every row. */
static uint64_t first_lane_factor(const struct shapes *shapes, LLVMValueRef value, unsigned depth)
{
	enum { PLENTY = 1 << 16, DEEPEST = 8 };
	int64_t constant;
	if (is_const_int(value, &constant))
		return (constant | PLENTY) & -(uint64_t)(constant | PLENTY);
	if (item_param_of(value) == ITEM_LOCAL_ID)
		return shapes->width;
	if (item_param_of(value) == ITEM_GROUP_SIZE &&
	    !has_flag(shapes->kernel, VARIANT_RAGGED | VARIANT_MERGED))
		return shapes->width;
	LLVMOpcode opcode = opcode_of(value);
	if (depth == DEEPEST || !(LLVMIsABinaryOperator(value) || opcode == LLVMZExt || opcode == LLVMTrunc))
		return 1;
	uint64_t a = first_lane_factor(shapes, LLVMGetOperand(value, 0), depth + 1);
	if (LLVMIsACastInst(value))
		return a;
	if (opcode == LLVMShl)
		return is_const_int(LLVMGetOperand(value, 1), &constant)
		               ? min_u64(a << (constant & 31), PLENTY)
		               : a;
	uint64_t b = first_lane_factor(shapes, LLVMGetOperand(value, 1), depth + 1);
	if (opcode == LLVMMul)
		return min_u64(a * b, PLENTY);
	return opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMOr ? min_u64(a, b) : 1;
}

/*
 * Once the width is chosen: a row of local ids starts at a multiple of it, so lid / 32 cannot jump within
 * one.
 */
static bool jumps_between_rows(const struct shapes *shapes, LLVMValueRef instruction, struct shape a,
                               uint64_t period)
{
	unsigned width = shapes->width;
	return width > 1 && !shapes->spans_groups && a.kind == SHAPE_STRIDED && a.stride == 1 &&
	       period % width == 0 && opcode_of(instruction) != LLVMSDiv &&
	       opcode_of(instruction) != LLVMSRem && LLVMIsAConstantInt(LLVMGetOperand(instruction, 1)) &&
	       first_lane_factor(shapes, LLVMGetOperand(instruction, 0), 0) >= width;
}

/* Operations that keep or flatten a stride for a run of lanes, as i % width and i / width do. */
static struct shape shape_of_rounding(const struct shapes *shapes, LLVMValueRef instruction, struct shape a,
                                      struct shape b)
{
	enum { SHORTEST_RUN = 8, LONG_RUN = 64 };
	if (b.kind == SHAPE_VARYING || b.stride || a.kind == SHAPE_VARYING)
		return varying;
	bool keeps_stride;
	uint64_t period = period_of(instruction, &keeps_stride),
		 step = a.stride < 0 ? -(uint64_t)a.stride : (uint64_t)a.stride;
	bool is_shift = opcode_of(instruction) == LLVMLShr || opcode_of(instruction) == LLVMAShr;
	if (!step || !period)
		return likely(a, a.stride);
	if (is_shift && LLVMIsAConstantInt(LLVMGetOperand(instruction, 1)) && period <= INT64_MAX &&
	    step % period == 0)
		return likely(a, a.stride / (int64_t)period);
	if (jumps_between_rows(shapes, instruction, a, period))
		return (struct shape){ .kind = SHAPE_STRIDED, .stride = keeps_stride };
	uint64_t run = period / step;
	if (run < LONG_RUN) {
		run &= -run;
		if (run < SHORTEST_RUN)
			return varying;
		a.run = shorter_run(a.run, run);
	}
	return likely(a, keeps_stride ? a.stride : 0);
}

/* A comparison with a strided value changes at one place in a row at most, as the test for a border does. */
static struct shape shape_of_flag(const struct shapes *shapes, LLVMValueRef condition)
{
	if (!LLVMIsAICmpInst(condition))
		return varying;
	struct shape a = shape_of(shapes, LLVMGetOperand(condition, 0)),
		     b = shape_of(shapes, LLVMGetOperand(condition, 1));
	return a.kind == SHAPE_STRIDED && b.kind == SHAPE_STRIDED ? likely(a, 0) : varying;
}

struct shape shape_along_row(const struct shapes *shapes, LLVMValueRef instruction, struct shape all)
{
	LLVMTypeRef type = LLVMTypeOf(instruction);
	LLVMValueRef first = LLVMGetOperand(instruction, 0);
	struct shape a = shape_of(shapes, first),
		     b = shape_of(shapes, LLVMGetOperand(instruction, LLVMGetNumOperands(instruction) > 1));
	struct linear sum;
	switch (opcode_of(instruction)) {
	case LLVMSExt:
	case LLVMZExt:
		if (LLVMTypeOf(first) == LLVMInt1Type())
			return shape_of_flag(shapes, first);
		return with_stride(is_item_index(first) ? all : likely(all, 0), type, a.stride);
	case LLVMIntToPtr: return LLVMTypeOf(first) == LLVMInt64Type() ? a : varying;
	case LLVMPtrToInt:
	case LLVMFreeze: return with_stride(all, type, a.stride);
	case LLVMAnd:
	case LLVMLShr:
	case LLVMAShr:
	case LLVMSDiv:
	case LLVMUDiv:
	case LLVMSRem:
	case LLVMURem:
		return is_integer(type) && type != LLVMInt1Type()
		               ? shape_of_rounding(shapes, instruction, a, b)
		               : varying;
	case LLVMSelect: {
		struct shape c = shape_of(shapes, LLVMGetOperand(instruction, 2));
		if (is_same_in_row(b) && is_same_in_row(c) && is_integer(type) && type != LLVMInt1Type())
			return shape_of_flag(shapes, first);
		all = is_same_in_row(a) ? join_shapes(b, c) : varying;
		return all.kind == SHAPE_VARYING ? blend_shapes(b, c) : all;
	}
	case LLVMCall:
		if (starts_with(callee_name(instruction), "llvm.abs.") && a.stride > 0)
			return likely(a, a.stride);
		return is_min_or_max(instruction) ? blend_shapes(a, b) : varying;
	default:
		if (split_linear(instruction, &sum))
			return shape_of_sum(shapes, instruction, &sum, all);
		return opcode_of(instruction) == LLVMMul && !a.stride && !b.stride ? with_stride(all, type, 0)
		                                                                   : varying;
	}
}
