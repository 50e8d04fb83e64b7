#include "compiler/vectorise/flow.h"

#include "compiler/build.h"
#include "compiler/target.h"

bool loop_contains(const struct loop *loop, const struct block *block)
{
	const struct loop *inner = block->loop;
	while (inner->depth > loop->depth)
		inner = inner->parent;
	return inner == loop;
}

static void canonicalise(LLVMValueRef function)
{
	LLVMModuleRef ir = LLVMGetGlobalParent(function);
	run_passes(ir, NULL, "function(lower-switch)");
	for_each_block(block, function) {
		LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
		if (LLVMIsAUnreachableInst(terminator)) {
			LLVMInstructionEraseFromParent(terminator);
			LLVMBuildRet(builder_in(block), const_i32(0));
		}
	}
	run_passes(ir, NULL, "function(mergereturn,fix-irreducible,loop-simplify,lcssa)");
}

struct search {
	struct flow *flow;
	struct map on_path;
	struct vec finished;
};

/* In a reducible graph, an edge to a block on the search's path is a back edge. */
static struct block *discover(struct search *search, LLVMBasicBlockRef ir)
{
	struct block *block = NEW(struct block, 1);
	block->ir = ir;
	map_put(&search->flow->by_ir, ir, block);
	map_put(&search->on_path, block, block);
	LLVMValueRef terminator = LLVMGetBasicBlockTerminator(ir);
	for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
		struct block *next = map_get(&search->flow->by_ir, LLVMGetSuccessor(terminator, i));
		if (!next) {
			next = discover(search, LLVMGetSuccessor(terminator, i));
		} else if (map_get(&search->on_path, next)) {
			next->loop = NEW(struct loop, 1);
			*next->loop = (struct loop){ .header = next, .latch = block };
		}
		if (i && next == block->successors[0])
			continue;
		block->successors[block->successor_count++] = next;
		vec_push(&next->predecessors, block);
	}
	map_put(&search->on_path, block, NULL);
	vec_push(&search->finished, block);
	return block;
}

/* Walks back from the latch. Inner loops have claimed their blocks already, and are adopted whole. */
static void claim_blocks(struct loop *loop)
{
	struct vec work = { 0 };
	vec_push(&work, loop->latch);
	vec_for_each(struct block *, block, &work) {
		struct loop *outermost = block->loop;
		while (outermost && outermost->parent)
			outermost = outermost->parent;
		if (outermost == loop)
			continue;
		if (outermost) {
			outermost->parent = loop;
			block = outermost->header;
		} else {
			block->loop = loop;
		}
		vec_for_each(struct block *, before, &block->predecessors)
			vec_push(&work, before);
	}
}

static void find_loops(struct flow *flow, const struct vec *postorder, struct block *entry)
{
	vec_for_each(struct block *, block, postorder)
		if (block->loop && is_header(block))
			claim_blocks(block->loop);
	struct loop *root = NEW(struct loop, 1);
	root->header = entry;
	vec_push(&flow->loops, root);
	for (unsigned i = postorder->count; i--;) {
		struct block *block = postorder->items[i];
		if (!block->loop) {
			block->loop = root;
		} else if (is_header(block)) {
			struct loop *loop = block->loop;
			loop->parent = loop->parent ? loop->parent : root;
			loop->parent->has_inner = true;
			loop->depth = loop->parent->depth + 1;
			vec_push(&flow->loops, loop);
		}
	}
	vec_for_each(struct block *, block, postorder)
		for (unsigned i = 0; i < block->successor_count; i++)
			for (struct loop *left = block->loop; !loop_contains(left, block->successors[i]);
			     left = left->parent)
				if (!vec_contains(&left->exits, block->successors[i]))
					vec_push(&left->exits, block->successors[i]);
}

static void place(struct flow *flow, struct block *block)
{
	block->index = flow->blocks.count;
	vec_push(&flow->blocks, block);
}

/* A topological sort that finishes a loop before it goes on. ready has a stack for each loop depth. */
static void order_blocks(struct flow *flow, struct block *entry)
{
	struct vec *ready = NEW(struct vec, flow->loops.count);
	struct block *returning = NULL;
	vec_push(&ready[0], entry);
	for (int depth = 0; depth >= 0;) {
		struct block *block = vec_pop(&ready[depth]);
		if (!block) {
			depth--;
			continue;
		}
		depth = block->loop->depth;
		if (block->successor_count)
			place(flow, block);
		else
			returning = block;
		for (unsigned i = block->successor_count; i--;) {
			struct block *next = block->successors[i];
			/* Until a block is placed, its index counts the predecessors that have been. */
			if (!is_back_edge(block, next) &&
			    ++next->index == next->predecessors.count - is_header(next))
				vec_push(&ready[next->loop->depth - is_header(next)], next);
		}
	}
	/* After endless loops too: the last block is taken to have whatever lanes no other had. */
	if (returning)
		place(flow, returning);
}

struct flow analyse_flow(LLVMValueRef function)
{
	canonicalise(function);
	struct flow flow = { 0 };
	struct search search = { .flow = &flow };
	struct block *entry = discover(&search, LLVMGetEntryBasicBlock(function));
	find_loops(&flow, &search.finished, entry);
	order_blocks(&flow, entry);
	return flow;
}
