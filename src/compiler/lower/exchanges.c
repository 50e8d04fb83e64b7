/*
 * Exchanges and sub-group barriers, for items that run one at a time. Those that would have been active
 * together in a chunk must meet, so they follow a chunk's rule: of the places at which the items of a
 * sub-group wait, the earliest in the flow goes first. A loop's latch is such a place too, or an item could
 * get a trip ahead of the others.
 *
 *   before:  %y = exchange(%x)
 *   after:   values[item] = %x;  places[item] = 3;
 *            do {  barrier;  active = places == 3;  %y = from values;  goes = all(places >= 3);  barrier;
 *            } while (!goes);
 *            places[item] = NOWHERE;
 *
 * Each try takes two rounds of the group loop: the items of a sub-group all read in one, and write in the
 * other.
 */
#include "compiler/analysis/flow.h"
#include "compiler/ir/shuffles.h"
#include "compiler/lower/lower.h"

enum { NOWHERE = -1, VALUE_BYTES = 8, PLACE_BYTES = 4 };

/* A sub-group's part of the two arrays. */
struct board {
	LLVMValueRef values, places, lane, is_present;
	unsigned lanes;
};

static LLVMValueRef element_of(LLVMBuilderRef b, LLVMValueRef array, LLVMValueRef index, unsigned bytes)
{
	return build_offset(b, array, LLVMBuildMul(b, index, const_i32(bytes), ""));
}

static void post_place(LLVMBuilderRef b, const struct board *board, int place)
{
	build_store(b, const_i32(place), element_of(b, board->places, board->lane, PLACE_BYTES), PLACE_BYTES);
}

static struct board find_board(const struct kernel *kernel, LLVMBuilderRef b)
{
	struct board board = { .lane = LLVMGetParam(kernel->entry, ITEM_LANE),
		               .lanes = kernel_sub_group_size(kernel->info) };
	LLVMValueRef first =
		LLVMBuildMul(b, LLVMGetParam(kernel->entry, ITEM_SUB_GROUP), const_i32(board.lanes), "");
	board.values = element_of(
		b, group_variable(kernel->ir, "chronocl.values", VALUE_BYTES * KERNEL_MAX_GROUP_SIZE), first,
		VALUE_BYTES);
	board.places = element_of(
		b, group_variable(kernel->ir, "chronocl.places", PLACE_BYTES * KERNEL_MAX_GROUP_SIZE), first,
		PLACE_BYTES);
	LLVMValueRef items = const_i32(1);
	for (int d = 0; d < 3; d++)
		items = LLVMBuildMul(b, items, LLVMGetParam(kernel->entry, ITEM_GROUP_SIZE + d), "");
	board.is_present = LLVMBuildICmp(b, LLVMIntULT, const_steps(LLVMInt32Type(), board.lanes, 0, 1),
	                                 build_splat(b, LLVMBuildSub(b, items, first, ""), board.lanes), "");
	return board;
}

static LLVMValueRef read_result(LLVMBuilderRef b, const struct board *board, LLVMValueRef exchange,
                                LLVMValueRef active)
{
	LLVMTypeRef type = LLVMTypeOf(exchange);
	LLVMValueRef operand = LLVMGetOperand(exchange, EXCHANGE_OPERAND);
	if (exchange_kind_of(exchange) == EXCHANGE_SHUFFLE) {
		LLVMValueRef lane =
			LLVMBuildAnd(b, LLVMBuildFreeze(b, operand, ""), const_i32(board->lanes - 1), "");
		return build_load(b, type, element_of(b, board->values, lane, VALUE_BYTES), VALUE_BYTES);
	}
	unsigned step = VALUE_BYTES / stored_size(type);
	LLVMValueRef slots =
		build_load(b, LLVMVectorType(type, step * board->lanes), board->values, VALUE_BYTES);
	LLVMValueRef result =
		build_collective(b, exchange, build_pick(b, slots, 0, step, board->lanes), active, operand);
	return is_vector(LLVMTypeOf(result)) ? LLVMBuildExtractElement(b, result, board->lane, "") : result;
}

static void meet_before(const struct kernel *kernel, LLVMValueRef instruction, unsigned place)
{
	LLVMBuilderRef b = builder_in(split_before(instruction));
	take_location(b, instruction);
	struct board board = find_board(kernel, b);
	if (is_exchange(instruction))
		build_store(b, LLVMGetOperand(instruction, EXCHANGE_VALUE),
		            element_of(b, board.values, board.lane, VALUE_BYTES), VALUE_BYTES);
	post_place(b, &board, place);
	LLVMBasicBlockRef attempt = add_block(b);
	LLVMBuildBr(b, attempt);
	LLVMPositionBuilderAtEnd(b, attempt);

	build_barrier(b, STATE_SUB_GROUP);
	board = find_board(kernel, b);
	LLVMTypeRef type = LLVMVectorType(LLVMInt32Type(), board.lanes);
	LLVMValueRef places =
		LLVMBuildSelect(b, board.is_present, build_load(b, type, board.places, PLACE_BYTES),
	                        const_int(type, NOWHERE), "");
	LLVMValueRef earliest = build_intrinsic(b, "llvm.vector.reduce.umin", &type, 1, &places);
	if (is_exchange(instruction))
		LLVMReplaceAllUsesWith(instruction, read_result(b, &board, instruction,
		                                                LLVMBuildICmp(b, LLVMIntEQ, places,
		                                                              const_int(type, place), "")));
	build_barrier(b, STATE_SUB_GROUP);
	LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntEQ, earliest, const_i32(place), ""),
	                LLVMGetInstructionParent(instruction), attempt);
	post_place(builder_before(instruction), &board, NOWHERE);
	if (!LLVMIsATerminatorInst(instruction))
		LLVMInstructionEraseFromParent(instruction);
}

/* In the order of the flow. A loop's latch is the last of its blocks. */
static struct vec find_places(const struct flow *flow)
{
	struct vec places = { 0 };
	unsigned last_index = 0;
	vec_for_each(const struct block *, block, &flow->blocks) {
		for_each_instruction_in(instruction, block->ir)
			if (is_exchange(instruction) || is_sub_group_barrier(instruction)) {
				vec_push(&places, instruction);
				last_index = block->index;
			}
		if (block == block->loop->latch && places.count && last_index >= block->loop->header->index)
			vec_push(&places, LLVMGetBasicBlockTerminator(block->ir));
	}
	return places;
}

bool lower_exchanges(struct kernel *kernel)
{
	if (!runs_by_sub_group(kernel))
		return false;
	apply_and_canonicalise(kernel, "no-op-module");
	struct flow flow = analyse_flow(kernel->ir);
	struct vec places = find_places(&flow);
	for (unsigned i = 0; i < places.count; i++)
		meet_before(kernel, places.items[i], i);
	if (places.count) {
		LLVMBuilderRef builder = builder_before(first_instruction(kernel->entry));
		struct board board = find_board(kernel, builder);
		post_place(builder, &board, NOWHERE);
	}
	return true;
}
