/*
 * An optimistic fixed point: every value starts unknown and can only become less regular. When a branch
 * turns out to split the lanes, the blocks up to where they meet again become divergent, and the phis where
 * their paths join become varying.
 *
 * A called function has one set of shapes for all its calls, so callers are analysed first.
 */
#include "compiler/analysis/shapes.h"

#include "compiler/analysis/affine.h"
#include "compiler/analysis/objects.h"
#include "compiler/analysis/reorder.h"
#include "compiler/plan/plan.h"

static const struct shape uniform = { .kind = SHAPE_STRIDED },
			  varying = { .kind = SHAPE_VARYING, .row_step = NO_ROW_STEP };

struct shape shape_of(const struct shapes *shapes, LLVMValueRef value)
{
	const struct shape *shape = map_get(&shapes->values, value);
	return shape ? *shape : LLVMIsAInstruction(value) ? (struct shape){ .kind = SHAPE_UNKNOWN } : uniform;
}

static bool only_adds_and_compares(const struct flow *flow, const struct loop *loop)
{
	for_each_block_of(block, flow, loop)
		for_each_instruction_in(instruction, block->ir) {
			LLVMOpcode opcode = opcode_of(instruction);
			if (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMSelect &&
			    opcode != LLVMPHI && opcode != LLVMBr &&
			    LLVMTypeOf(instruction) != LLVMInt1Type())
				return false;
		}
	return true;
}

/*
 * For a value that lanes take out of a loop in different trips. Such a loop often reflects or wraps an index
 * until it is inside a picture, and away from the border that leaves the stride as it was.
 */
static struct shape shape_after_loop(const struct shapes *shapes, const struct loop *loop, LLVMValueRef value)
{
	if (!loop->depth || loop->has_inner || !is_integer(LLVMTypeOf(value)) ||
	    !only_adds_and_compares(&shapes->flow, loop))
		return varying;
	for_each_phi(phi, loop->header->ir) {
		unsigned next = LLVMGetIncomingBlock(phi, 1) == loop->latch->ir;
		if (LLVMCountIncoming(phi) != 2 || (phi != value && LLVMGetIncomingValue(phi, next) != value))
			continue;
		struct shape first = shape_of(shapes, LLVMGetIncomingValue(phi, !next));
		first = blend_shapes(first, first);
		first.row_step = NO_ROW_STEP;
		return first;
	}
	return varying;
}

static struct shape phi_shape(const struct shapes *shapes, LLVMValueRef phi)
{
	const struct block *block = block_of(&shapes->flow, phi);
	struct shape same = { .kind = SHAPE_UNKNOWN }, mixed = same;
	for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
		struct shape incoming = shape_of(shapes, LLVMGetIncomingValue(phi, i));
		const struct block *from = map_get(&shapes->flow.by_ir, LLVMGetIncomingBlock(phi, i));
		if (block->joins && from->loop != block->loop)
			return LLVMCountIncoming(phi) == 1
			               ? shape_after_loop(shapes, from->loop, LLVMGetIncomingValue(phi, 0))
			               : varying;
		if (LLVMIsUndef(LLVMGetIncomingValue(phi, i)) || incoming.kind == SHAPE_UNKNOWN)
			continue;
		same = join_shapes(same, incoming);
		mixed = mixed.kind == SHAPE_UNKNOWN ? incoming : blend_shapes(mixed, incoming);
	}
	if (!block->joins && (same.kind != SHAPE_VARYING || mixed.kind == SHAPE_VARYING || is_header(block)))
		return same.kind == SHAPE_UNKNOWN ? uniform : same;
	mixed = blend_shapes(mixed, mixed);
	mixed.row_step = block->joins ? NO_ROW_STEP : same.row_step;
	return mixed;
}

/* For an operation with an operand that differs between the rows. */
static int64_t row_step_of(const struct shapes *shapes, LLVMValueRef instruction)
{
	struct linear sum;
	if (!split_linear(instruction, &sum) || !sum.is_exact)
		return NO_ROW_STEP;
	uint64_t step = 0;
	for (unsigned i = 0; i < sum.count; i++) {
		int64_t term = shape_of(shapes, sum.terms[i].value).row_step;
		if (term == NO_ROW_STEP)
			return NO_ROW_STEP;
		step += term * sum.terms[i].factor;
	}
	LLVMTypeRef type = LLVMTypeOf(instruction);
	return sign_extend(step, is_integer(type) ? LLVMGetIntTypeWidth(type) : 64);
}

static struct shape exchange_shape(const struct shapes *shapes, LLVMValueRef exchange)
{
	enum exchange_kind kind = exchange_kind_of(exchange);
	if (kind == EXCHANGE_SHUFFLE &&
	    is_uniform(shape_of(shapes, LLVMGetOperand(exchange, EXCHANGE_VALUE))))
		return uniform;
	if (shapes->kernel->plan->joined_sub_groups)
		return varying;
	if (kind == EXCHANGE_SHUFFLE &&
	    is_uniform(shape_of(shapes, LLVMGetOperand(exchange, EXCHANGE_OPERAND))))
		return uniform;
	return kind == EXCHANGE_BALLOT || kind == EXCHANGE_REDUCE ? uniform : varying;
}

static struct shape instruction_shape(const struct shapes *shapes, LLVMValueRef instruction)
{
	if (LLVMIsAPHINode(instruction))
		return phi_shape(shapes, instruction);
	if (is_exchange(instruction))
		return exchange_shape(shapes, instruction);
	if (is_atomic_access(instruction) || (LLVMIsACallInst(instruction) && !is_pure_call(instruction)))
		return varying;
	if (shapes->spans_groups && !shapes->kernel->lanes_own_local_memory && LLVMIsALoadInst(instruction) &&
	    pointer_space(address_of(instruction)) == SPACE_LOCAL)
		return varying;

	struct shape all = uniform;
	bool same_in_row = true, same_in_all_rows = true;
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
		struct shape operand = shape_of(shapes, LLVMGetOperand(instruction, i));
		all.kind = max_u64(all.kind, operand.kind);
		if (operand.run && (!all.run || operand.run < all.run))
			all.run = operand.run;
		same_in_row &= is_same_in_row(operand);
		same_in_all_rows &= !operand.row_step;
	}
	if (!same_in_row && address_of(instruction) && LLVMGetVolatile(instruction))
		return varying;
	struct shape shape = same_in_row ? all : shape_along_row(shapes, instruction, all);
	shape.row_step = same_in_all_rows ? 0 : row_step_of(shapes, instruction);
	return shape;
}

static bool raise_shape(struct shapes *shapes, LLVMValueRef value, struct shape found)
{
	struct shape *shape = map_get(&shapes->values, value);
	if (!shape)
		map_put(&shapes->values, value, shape = NEW(struct shape, 1));
	struct shape old = *shape;
	/* A likely stride may differ from the proved one before it. No kind improves, so this ends. */
	if (old.kind == SHAPE_STRIDED && found.kind == SHAPE_LIKELY)
		shape->stride = found.stride;
	*shape = join_shapes(*shape, found);
	return shape->kind != old.kind || shape->row_step != old.row_step || shape->run != old.run;
}

static bool visit_block(struct shapes *shapes, struct block *block)
{
	bool changed = false;
	for_each_instruction_in(instruction, block->ir)
		if (!is_void(LLVMTypeOf(instruction)))
			changed |= raise_shape(shapes, instruction, instruction_shape(shapes, instruction));
	if (block->successor_count < 2 || block->splits ||
	    is_uniform(shape_of(shapes, LLVMGetCondition(LLVMGetBasicBlockTerminator(block->ir)))))
		return changed;
	spread_divergence(block);
	return true;
}

static void shape_parameters(struct shapes *shapes, LLVMValueRef function)
{
	struct shape along_row = { .kind = SHAPE_STRIDED, .stride = 1 },
		     down_rows = { .kind = SHAPE_STRIDED, .row_step = shapes->with_rows },
		     lane = { .kind = SHAPE_STRIDED,
		              .stride = 1,
		              .row_step = shapes->with_rows ? NO_ROW_STEP : 0 };
	raise_shape(shapes, LLVMGetParam(function, shapes->spans_groups ? ITEM_GROUP_ID : ITEM_LOCAL_ID),
	            along_row);
	if (shapes->spans_groups)
		along_row.stride = shapes->kernel->variant.local_size[0];
	raise_shape(shapes, LLVMGetParam(function, ITEM_GLOBAL_ID), along_row);
	raise_shape(shapes, LLVMGetParam(function, ITEM_LOCAL_ID + 1), down_rows);
	raise_shape(shapes, LLVMGetParam(function, ITEM_GLOBAL_ID + 1), down_rows);
	raise_shape(shapes, LLVMGetParam(function, ITEM_LANE), lane);
	for_each_use(use, function)
		for (unsigned i = ITEM_PARAMS; i < LLVMCountParams(function); i++)
			raise_shape(shapes, LLVMGetParam(function, i),
			            shape_of(shapes, LLVMGetOperand(LLVMGetUser(use), i)));
}

const struct shapes *analyse_shapes(const struct kernel *kernel, bool with_rows, unsigned width)
{
	struct shapes *shapes = NEW(struct shapes, 1);
	*shapes = (struct shapes){ .kernel = kernel,
		                   .flow = analyse_flow(kernel->ir),
		                   .with_rows = with_rows,
		                   .spans_groups = kernel->plan->spans_groups,
		                   .width = width };
	vec_for_each(const struct loop *, function, &shapes->flow.functions) {
		shape_parameters(shapes, function_of_loop(function));
		for (bool changed = true; changed;) {
			changed = false;
			for_each_block_of(block, &shapes->flow, function)
				changed |= visit_block(shapes, block);
		}
	}
	find_trip_steps(shapes);
	return shapes;
}
