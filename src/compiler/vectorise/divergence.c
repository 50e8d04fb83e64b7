/* What a branch that splits the lanes does to the blocks and loops after it. */
#include "compiler/vectorise/flow.h"

#include <stdlib.h>

struct spread {
	const struct block **labels; /* By index: the last parting or joining of ways that leads there. */
	unsigned open;               /* Blocks with a label that have not been visited. */
};

static void reach(struct spread *spread, struct block *block, const struct block *label)
{
	const struct block **slot = &spread->labels[block->index];
	spread->open += !*slot;
	if (*slot && *slot != label) {
		block->joins = true;
		label = block;
	}
	*slot = label;
}

static void follow_edge(struct spread *spread, const struct block *split, const struct block *from,
                        struct block *to, const struct block *label)
{
	if (!is_back_edge(from, to)) {
		reach(spread, to, label);
	} else if (loop_contains(to->loop, split)) {
		/* Some lanes go round again while others have left. */
		to->loop->divergent = true;
		vec_for_each(struct block *, exit, &to->loop->exits) {
			exit->joins = true;
			reach(spread, exit, exit);
		}
	}
}

/* Follows both ways from a branch until only one block is left open: there all the lanes meet again. */
void spread_divergence(const struct flow *flow, struct block *split)
{
	struct spread spread = { NEW(const struct block *, flow->blocks.count), 0 };
	split->splits = true;
	for (unsigned i = 0; i < split->successor_count; i++)
		follow_edge(&spread, split, split, split->successors[i], split->successors[i]);
	for (unsigned index = split->index + 1; spread.open > 1; index++) {
		struct block *block = flow->blocks.items[index];
		if (!spread.labels[index])
			continue;
		spread.open--;
		block->divergent |= loop_contains(block->loop, split);
		for (unsigned i = 0; i < block->successor_count; i++)
			follow_edge(&spread, split, block, block->successors[i], spread.labels[index]);
	}
	free(spread.labels);
}
