/*
 * An optimistic fixed point: every value starts unknown and can only become less regular. When a branch
 * turns out to split the lanes, the blocks up to where they meet again become divergent, and the phis where
 * their paths join become varying.
 */
#include "compiler/vectorise/shapes.h"

static const struct shape uniform = { .kind = SHAPE_STRIDED }, varying = { .kind = SHAPE_VARYING };

bool is_pure_call(LLVMValueRef call)
{
	LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
	LLVMAttributeRef memory =
		callee ? find_attribute(callee, LLVMAttributeFunctionIndex, "memory") : NULL;
	return memory && !LLVMGetEnumAttributeValue(memory);
}

bool is_ordinary_access(LLVMValueRef instruction)
{
	return (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
	       LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic;
}

struct shape shape_of(const struct shapes *shapes, LLVMValueRef value)
{
	const struct shape *shape = map_get(&shapes->values, value);
	return shape ? *shape : LLVMIsAInstruction(value) ? (struct shape){ .kind = SHAPE_UNKNOWN } : uniform;
}

static enum shape_kind worse(enum shape_kind a, enum shape_kind b)
{
	return a > b ? a : b;
}

static unsigned shorter_run(unsigned a, unsigned b)
{
	return a && (!b || a < b) ? a : b;
}

/* The shape of a value that is a in all lanes or b in all lanes. */
static struct shape join(struct shape a, struct shape b)
{
	if (a.kind == SHAPE_UNKNOWN || b.kind == SHAPE_UNKNOWN)
		return a.kind == SHAPE_UNKNOWN ? b : a;
	if (a.stride != b.stride)
		return varying;
	return (struct shape){ worse(a.kind, b.kind), a.by_row || b.by_row, a.stride,
		               shorter_run(a.run, b.run) };
}

/* The shape of a value that each lane takes from a or from b. Most chunks lie away from any border. */
static struct shape either(struct shape a, struct shape b)
{
	if (a.kind == SHAPE_UNKNOWN)
		a = b;
	if (a.kind == SHAPE_VARYING || b.kind == SHAPE_VARYING || (!a.stride && !b.stride))
		return varying;
	return (struct shape){ SHAPE_LIKELY, true, a.stride > 0 || !b.stride ? a.stride : b.stride,
		               shorter_run(a.run, b.run) };
}

static struct shape with_stride(struct shape shape, LLVMTypeRef type, uint64_t stride)
{
	unsigned bits = is_integer(type) ? LLVMGetIntTypeWidth(type) : 64;
	if (shape.kind == SHAPE_VARYING || bits < 8 || bits > 64 || !(is_integer(type) || is_pointer(type)))
		return varying;
	shape.stride = (int64_t)(stride << (64 - bits)) >> (64 - bits);
	return shape;
}

static struct shape likely(struct shape shape, int64_t stride)
{
	return shape.kind == SHAPE_VARYING ? varying
	                                   : (struct shape){ SHAPE_LIKELY, true, stride, shape.run };
}

static struct shape address_shape(const struct shapes *shapes, LLVMValueRef gep, struct shape all)
{
	uint64_t stride = shape_of(shapes, LLVMGetOperand(gep, 0)).stride;
	LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
	for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
		LLVMValueRef index = LLVMGetOperand(gep, i);
		if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
			type = LLVMStructGetTypeAtIndex(type, LLVMConstIntGetZExtValue(index));
			continue;
		}
		if (i > 1)
			type = LLVMGetElementType(type);
		/*
		 * A 32-bit offset from narrow_addresses() is in range only in the lanes that use it. The
		 * first lane may be idle, and stands for them only if it is too near to have wrapped.
		 */
		int64_t step = shape_of(shapes, index).stride;
		if (LLVMTypeOf(index) != LLVMInt64Type() && (step > 1 << 17 || step < -(1 << 17)))
			return varying;
		stride += step * allocated_size(type);
	}
	return with_stride(all, LLVMTypeOf(gep), stride);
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
	if (value == item_param(shapes->kernel, ITEM_LOCAL_ID))
		return shapes->kernel->width;
	if (value == item_param(shapes->kernel, ITEM_GROUP_SIZE) &&
	    !has_flag(shapes->kernel, VARIANT_RAGGED | VARIANT_MERGED))
		return shapes->kernel->width;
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
	unsigned width = shapes->kernel->width;
	return width > 1 && a.kind == SHAPE_STRIDED && a.stride == 1 && period % width == 0 &&
	       opcode_of(instruction) != LLVMSDiv && opcode_of(instruction) != LLVMSRem &&
	       LLVMIsAConstantInt(LLVMGetOperand(instruction, 1)) &&
	       first_lane_factor(shapes, LLVMGetOperand(instruction, 0), 0) >= width;
}

/* Operations that keep or flatten a stride for a run of lanes, as i % width and i / width do. */
static struct shape guess(const struct shapes *shapes, LLVMValueRef instruction, struct shape a,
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
		return (struct shape){ .kind = SHAPE_STRIDED, .by_row = a.by_row, .stride = keeps_stride };
	uint64_t run = period / step;
	if (run < LONG_RUN) {
		run &= -run;
		if (run < SHORTEST_RUN)
			return varying;
		a.run = shorter_run(a.run, run);
	}
	return likely(a, keeps_stride ? a.stride : 0);
}

/* `all` combines the kinds and rows of the operands, of which at least one is not the same along a row. */
static struct shape arithmetic_shape(const struct shapes *shapes, LLVMValueRef instruction, struct shape all)
{
	LLVMTypeRef type = LLVMTypeOf(instruction);
	LLVMValueRef first = LLVMGetOperand(instruction, 0);
	LLVMValueRef second = LLVMGetOperand(instruction, LLVMGetNumOperands(instruction) > 1);
	struct shape a = shape_of(shapes, first), b = shape_of(shapes, second);
	int64_t constant;
	switch (opcode_of(instruction)) {
	case LLVMOr:
		if (!LLVMGetIsDisjoint(instruction))
			return varying;
		__attribute__((fallthrough));
	case LLVMAdd: return with_stride(all, type, (uint64_t)a.stride + b.stride);
	case LLVMSub: return with_stride(all, type, (uint64_t)a.stride - b.stride);
	case LLVMXor:
		return is_const_int(second, &constant) && constant == -1
		               ? with_stride(all, type, -(uint64_t)a.stride)
		               : varying;
	case LLVMMul:
		if (is_const_int(second, &constant))
			return with_stride(all, type, (uint64_t)a.stride * constant);
		return a.stride || b.stride ? varying : all;
	case LLVMShl:
		return is_const_int(second, &constant)
		               ? with_stride(all, type, (uint64_t)a.stride << (constant & 63))
		               : varying;
	case LLVMSExt:
	case LLVMZExt:
		/* The ids are small. Any other value may wrap between two lanes. */
		return with_stride(LLVMIsAArgument(first) ? all : likely(all, 0), type, a.stride);
	case LLVMIntToPtr:
		return LLVMTypeOf(first) == LLVMInt64Type() ? all.kind == SHAPE_VARYING ? varying : a
		                                            : varying;
	case LLVMTrunc:
	case LLVMPtrToInt:
	case LLVMAddrSpaceCast:
	case LLVMFreeze: return with_stride(all, type, a.stride);
	case LLVMGetElementPtr: return address_shape(shapes, instruction, all);
	case LLVMAnd:
	case LLVMLShr:
	case LLVMAShr:
	case LLVMSDiv:
	case LLVMUDiv:
	case LLVMSRem:
	case LLVMURem:
		return is_integer(type) && type != LLVMInt1Type() ? guess(shapes, instruction, a, b)
		                                                  : varying;
	case LLVMSelect: {
		struct shape c = shape_of(shapes, LLVMGetOperand(instruction, 2));
		if (!is_same_in_row(a))
			return either(b, c);
		all = join(b, c);
		all.by_row |= a.by_row;
		return all.kind == SHAPE_VARYING ? either(b, c) : all;
	}
	case LLVMCall:
		if (starts_with(callee_name(instruction), "llvm.abs.") && a.stride > 0)
			return likely(a, a.stride);
		return is_min_or_max(instruction) ? either(a, b) : varying;
	default: return varying;
	}
}

static struct shape phi_shape(const struct shapes *shapes, LLVMValueRef phi)
{
	const struct block *block = block_of(&shapes->flow, phi);
	struct shape same = { .kind = SHAPE_UNKNOWN }, mixed = same;
	for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
		struct shape incoming = shape_of(shapes, LLVMGetIncomingValue(phi, i));
		const struct block *from = map_get(&shapes->flow.by_ir, LLVMGetIncomingBlock(phi, i));
		if (block->joins && from->loop != block->loop)
			return varying;
		if (LLVMIsUndef(LLVMGetIncomingValue(phi, i)) || incoming.kind == SHAPE_UNKNOWN)
			continue;
		same = join(same, incoming);
		mixed = mixed.kind == SHAPE_UNKNOWN ? incoming : either(mixed, incoming);
	}
	if (block->joins)
		return either(mixed, mixed);
	return same.kind == SHAPE_UNKNOWN ? uniform : same;
}

static struct shape instruction_shape(const struct shapes *shapes, LLVMValueRef instruction)
{
	LLVMOpcode opcode = opcode_of(instruction);
	if (opcode == LLVMPHI)
		return phi_shape(shapes, instruction);
	if ((address_of(instruction) && !is_ordinary_access(instruction)) ||
	    (opcode == LLVMCall && !is_pure_call(instruction)))
		return varying;

	struct shape all = uniform;
	bool same_in_row = true;
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
		struct shape operand = shape_of(shapes, LLVMGetOperand(instruction, i));
		all.kind = worse(all.kind, operand.kind);
		all.by_row |= operand.by_row;
		all.run = shorter_run(all.run, operand.run);
		same_in_row &= is_same_in_row(operand);
	}
	return same_in_row ? all : arithmetic_shape(shapes, instruction, all);
}

static bool raise_shape(struct shapes *shapes, LLVMValueRef value, struct shape found)
{
	struct shape *shape = map_get(&shapes->values, value);
	if (!shape)
		map_put(&shapes->values, value, shape = NEW(struct shape, 1));
	struct shape old = *shape;
	/* A guess may replace a proof with another stride; that can happen only once. */
	*shape = old.kind == SHAPE_STRIDED && found.kind == SHAPE_LIKELY ? found : join(old, found);
	if (shape->kind == SHAPE_VARYING)
		*shape = varying;
	return shape->kind != old.kind || shape->by_row != old.by_row || shape->run != old.run;
}

static bool visit_block(struct shapes *shapes, struct block *block)
{
	bool changed = false;
	for_each_instruction_in(instruction, block->ir)
		if (!is_void(LLVMTypeOf(instruction)))
			changed |= raise_shape(shapes, instruction, instruction_shape(shapes, instruction));
	if (block->successor_count < 2 || block->splits)
		return changed;
	struct shape condition = shape_of(shapes, LLVMGetCondition(LLVMGetBasicBlockTerminator(block->ir)));
	if (is_uniform(condition))
		return changed;
	spread_divergence(&shapes->flow, block);
	return true;
}

struct shapes analyse_shapes(const struct kernel *kernel, bool with_rows)
{
	struct shapes shapes = { kernel, analyse_flow(kernel->function), with_rows, { 0 } };
	struct shape along_row = { .kind = SHAPE_STRIDED, .stride = 1 },
		     down_rows = { .kind = SHAPE_STRIDED, .by_row = with_rows };
	raise_shape(&shapes, item_param(kernel, ITEM_LOCAL_ID), along_row);
	raise_shape(&shapes, item_param(kernel, ITEM_GLOBAL_ID), along_row);
	raise_shape(&shapes, item_param(kernel, ITEM_LOCAL_ID + 1), down_rows);
	raise_shape(&shapes, item_param(kernel, ITEM_GLOBAL_ID + 1), down_rows);
	raise_shape(&shapes, item_param(kernel, ITEM_LANE),
	            (struct shape){ .kind = SHAPE_STRIDED, .by_row = with_rows, .stride = 1 });
	for (bool changed = true; changed;) {
		changed = false;
		vec_for_each(struct block *, block, &shapes.flow.blocks)
			changed |= visit_block(&shapes, block);
	}
	return shapes;
}
