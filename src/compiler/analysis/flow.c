#include "compiler/analysis/flow.h"

#include "compiler/ir/calls.h"
#include "compiler/ir/extras.h"

enum { TRIPS_GUESSED = 8, DEEPEST_WEIGHED = 4, HEAVIEST_FUNCTION = 1 << 12 };

static void link_successors(const struct flow *flow, struct block *block)
{
	LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->ir);
	require(LLVMIsAReturnInst(terminator) || LLVMIsABranchInst(terminator));
	for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
		struct block *next = map_get(&flow->by_ir, LLVMGetSuccessor(terminator, i));
		if (i && next == block->successors[0])
			continue;
		block->successors[block->successor_count++] = next;
		vec_push(&next->predecessors, block);
	}
}

/* Returns how many loops the function has. */
static unsigned add_blocks(struct flow *flow, LLVMValueRef function, struct loop *root)
{
	unsigned count = LLVMCountBasicBlocks(function), made = 0, loop_count = 0;
	struct block *blocks = NEW(struct block, count);
	struct block_facts *facts = NEW(struct block_facts, count);
	analyse_blocks(function, facts);
	for_each_block(ir, function) {
		bool starts_loop = facts[made].header == ir;
		loop_count += starts_loop;
		blocks[made] = (struct block){ .ir = ir,
			                       .loop = starts_loop ? NEW(struct loop, 1) : root,
			                       .dominance_first = facts[made].dominance_first,
			                       .dominance_last = facts[made].dominance_last };
		map_put(&flow->by_ir, ir, &blocks[made++]);
	}
	root->header = blocks;
	for (unsigned i = 0; i < count; i++) {
		link_successors(flow, &blocks[i]);
		if (!facts[i].header)
			continue;
		struct block *header = map_get(&flow->by_ir, facts[i].header),
			     *outer = facts[i].outer_header ? map_get(&flow->by_ir, facts[i].outer_header)
		                                            : NULL;
		require(facts[i].latch);
		blocks[i].loop = header->loop;
		*header->loop = (struct loop){ .parent = outer ? outer->loop : root,
			                       .header = header,
			                       .latch = map_get(&flow->by_ir, facts[i].latch) };
	}
	return loop_count;
}

static void place(struct flow *flow, struct block *block)
{
	block->index = flow->blocks.count;
	vec_push(&flow->blocks, block);
	if (is_header(block))
		vec_push(&flow->loops, block->loop);
	for (struct loop *loop = block->loop; loop; loop = loop->parent)
		loop->end = flow->blocks.count;
}

static void enter_loop(struct loop *loop)
{
	loop->parent->has_inner = true;
	loop->depth = loop->parent->depth + 1;
	loop->weight = loop->parent->weight * (loop->depth <= DEEPEST_WEIGHED ? TRIPS_GUESSED : 1);
}

/* A topological sort that finishes a loop before it goes on. ready has a stack for each loop depth. */
static void order_blocks(struct flow *flow, struct block *entry, unsigned loop_count)
{
	struct vec *ready = NEW(struct vec, loop_count + 1);
	struct block *returning = NULL;
	vec_push(&ready[0], entry);
	for (int depth = 0; depth >= 0;) {
		struct block *block = vec_pop(&ready[depth]);
		if (!block) {
			depth--;
			continue;
		}
		depth = block->loop->depth;
		require(block->successor_count || !returning);
		if (block->successor_count)
			place(flow, block);
		else
			returning = block;
		for (unsigned i = block->successor_count; i--;) {
			struct block *next = block->successors[i];
			/* Until a block is placed, its index counts the predecessors that have been. */
			if (is_back_edge(block, next) ||
			    ++next->index < next->predecessors.count - is_header(next))
				continue;
			if (is_header(next))
				enter_loop(next->loop);
			vec_push(&ready[next->loop->depth - is_header(next)], next);
		}
	}
	/* After endless loops too: the last block is taken to have whatever lanes no other had. */
	if (returning)
		place(flow, returning);
}

static void find_exits(const struct flow *flow, const struct loop *root)
{
	for_each_block_of(block, flow, root)
		for (unsigned i = 0; i < block->successor_count; i++)
			for (struct loop *left = block->loop; !loop_contains(left, block->successors[i]);
			     left = left->parent)
				if (!vec_contains(&left->exits, block->successors[i]))
					vec_push(&left->exits, block->successors[i]);
}

static uint64_t weight_of_calls(const struct flow *flow, LLVMValueRef function)
{
	uint64_t weight = 0;
	for_each_use(use, function)
		weight += block_of(flow, LLVMGetUser(use))->loop->weight;
	return weight ? min_u64(weight, HEAVIEST_FUNCTION) : 1;
}

struct flow analyse_flow(LLVMModuleRef ir)
{
	struct flow flow = { 0 };
	struct vec functions = callers_first(ir);
	vec_for_each(LLVMValueRef, function, &functions) {
		if (!is_item_function(function))
			continue;
		struct loop *root = NEW(struct loop, 1);
		root->weight = weight_of_calls(&flow, function);
		vec_push(&flow.functions, root);
		unsigned loop_count = add_blocks(&flow, function, root);
		order_blocks(&flow, root->header, loop_count);
		/* An irreducible cycle leaves blocks out. */
		require(root->end - root->header->index == LLVMCountBasicBlocks(function));
		find_exits(&flow, root);
	}
	return flow;
}
