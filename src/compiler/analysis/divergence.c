/*
 * What a branch that splits the lanes does to the blocks and loops after it. Each way from the branch carries
 * a label, which is the block where that way began. Where two labels meet, lanes join, and a new way begins.
 */
#include "compiler/analysis/flow.h"

#include <stdlib.h>

struct way {
	struct block *block;
	const struct block *label;
};

/* The blocks that have been reached and not visited, sorted so that the earliest is last. */
struct frontier {
	struct vec ways;
};

static void reach(struct frontier *frontier, struct block *block, const struct block *label)
{
	struct way **ways = (struct way **)frontier->ways.items;
	unsigned at = frontier->ways.count;
	while (at && ways[at - 1]->block->index < block->index)
		at--;
	if (at && ways[at - 1]->block == block) {
		if (ways[at - 1]->label != label) {
			block->joins = true;
			ways[at - 1]->label = block;
		}
		return;
	}
	struct way *way = NEW(struct way, 1);
	*way = (struct way){ block, label };
	vec_insert(&frontier->ways, at, way);
}

static void follow_edge(struct frontier *frontier, const struct block *split, const struct block *from,
                        struct block *to, const struct block *label)
{
	if (!is_back_edge(from, to)) {
		reach(frontier, to, label);
	} else if (loop_contains(to->loop, split)) {
		/* Some lanes go round again while others have left. */
		to->loop->divergent = true;
		vec_for_each(struct block *, exit, &to->loop->exits) {
			exit->joins = true;
			reach(frontier, exit, exit);
		}
	}
}

/* Follows both ways from a branch until only one block is left open: there all the lanes meet again. */
void spread_divergence(struct block *split)
{
	struct frontier frontier = { 0 };
	split->splits = true;
	for (unsigned i = 0; i < split->successor_count; i++)
		follow_edge(&frontier, split, split, split->successors[i], split->successors[i]);
	while (frontier.ways.count > 1) {
		struct way *way = vec_pop(&frontier.ways);
		way->block->divergent |= loop_contains(way->block->loop, split);
		for (unsigned i = 0; i < way->block->successor_count; i++)
			follow_edge(&frontier, split, way->block, way->block->successors[i], way->label);
		free(way);
	}
}
