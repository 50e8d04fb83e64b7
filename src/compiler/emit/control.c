/*
 * The control flow of a chunk.
 *
 * A block is written in up to two kinds of version. The full version runs when all lanes are active, and
 * has the branches of the original. Where lanes part ways, control passes to masked versions: these run in
 * the order of flow.blocks, each under the mask of the lanes that have reached it, and are skipped if there
 * are none. Uniform branches stay branches there too. Each version knows which later blocks may have lanes
 * waiting, and goes on to the first of them; once no other is waiting, control returns to the full versions.
 *
 * A loop is entered only at its header, so the masked versions of a block are kept apart by the depth of
 * the loop in which the lanes parted. A loop that lanes leave at different times has no full version.
 *
 * For `A; if (c) B; else C; D;`, where c differs between lanes and the plan has given B a full version:
 *
 *   A full:     if all lanes have c, go to B full. Otherwise B's mask is c and C's is !c; go to B masked.
 *   B full:     go to D full.
 *   B masked:   skipped if its mask is empty. C is waiting, so go to C masked.
 *   C masked:   skipped if its mask is empty. Only D is waiting, so go to D full.
 *
 * A masked version hands each phi of D its value by blending it into the phi's variable.
 */
#include "compiler/emit/emitter.h"

/* The level of a masked version is the depth of the loop in which the lanes parted. */
enum { FULL = -1 };

/* A branch to a masked version, and the blocks that were waiting there. */
struct arrival {
	LLVMValueRef branch;
	struct vec waiting;
};

struct version {
	LLVMBasicBlockRef ir;
	struct vec waiting;  /* Later blocks that may have lanes, the earliest last. */
	struct vec arrivals; /* struct arrival */
	bool may_be_empty;
};

struct block_versions {
	struct version *versions; /* By level + 1. */
	LLVMValueRef mask;        /* A variable, for headers and divergent blocks. */
	bool has_full;
};

struct controller {
	struct emitter e;
	struct block_versions *blocks; /* By index, from the function's first. */
	const struct loop *root;
	struct map arriving;      /* Phis to struct parts: the variables that edges write. */
	LLVMValueRef starts_full; /* NULL unless a chunk may begin with idle lanes. */

	/* The version being written. */
	struct block *block;
	int level;
};

static struct block_versions *versions_of(const struct controller *c, const struct block *block)
{
	return &c->blocks[block->index - c->root->header->index];
}

static struct version *version_of(struct controller *c, const struct block *block, int level)
{
	struct version *version = &versions_of(c, block)->versions[level + 1];
	if (!version->ir)
		version->ir = LLVMAppendBasicBlock(c->e.function, "");
	return version;
}

static LLVMValueRef current_mask(const struct controller *c)
{
	return c->e.mask ? c->e.mask : LLVMConstAllOnes(mask_type(&c->e));
}

static unsigned place_among(const struct vec *waiting, const struct block *block)
{
	unsigned low = 0, high = waiting->count;
	while (low < high) {
		unsigned middle = (low + high) / 2;
		if (((const struct block *)waiting->items[middle])->index > block->index)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool is_among(const struct vec *waiting, const struct block *block)
{
	unsigned place = place_among(waiting, block);
	return place < waiting->count && waiting->items[place] == block;
}

static void add_waiting(struct vec *waiting, const struct block *block)
{
	if (!is_among(waiting, block))
		vec_insert(waiting, place_among(waiting, block), block);
}

static const struct vec *now_waiting(const struct controller *c)
{
	return &versions_of(c, c->block)->versions[c->level + 1].waiting;
}

/* Goes on to the first block that may have lanes. `sure` is one that certainly has. */
static void go_to_next(struct controller *c, struct block *const *entered, unsigned count,
                       const struct block *sure)
{
	struct vec waiting = { 0 };
	vec_for_each(struct block *, block, now_waiting(c))
		vec_push(&waiting, block);
	for (unsigned i = 0; i < count; i++)
		add_waiting(&waiting, entered[i]);
	const struct block *next = vec_pop(&waiting);
	if (!next) {
		emit_return(&c->e, NULL);
		return;
	}

	int depth = next->loop->depth - is_header(next);
	int level = c->level == FULL ? (int)c->block->loop->depth : c->level;
	bool all_meet = !waiting.count && depth <= level && versions_of(c, next)->has_full;
	bool must_ask = c->starts_full && c->level == 0;
	if (all_meet && !must_ask) {
		LLVMBuildBr(c->e.b, version_of(c, next, FULL)->ir);
		return;
	}
	struct version *masked = version_of(c, next, depth < level ? depth : level);
	vec_for_each(struct block *, block, &waiting)
		add_waiting(&masked->waiting, block);
	masked->may_be_empty |= next != sure && waiting.count;
	struct arrival arrival = { all_meet ? LLVMBuildCondBr(c->e.b, c->starts_full,
		                                              version_of(c, next, FULL)->ir, masked->ir)
		                            : LLVMBuildBr(c->e.b, masked->ir),
		                   waiting };
	vec_push(&masked->arrivals, COPY(arrival));
}

/* Hands the phis of `to` their values, and `to` its lanes. mask is NULL for all lanes. */
static void send_lanes(struct controller *c, const struct block *to, LLVMValueRef mask)
{
	struct emitter *e = &c->e;
	bool has_others = mask && is_among(now_waiting(c), to);
	for_each_phi(phi, to->ir) {
		LLVMValueRef value = incoming_from(phi, c->block->ir);
		const struct parts *variables = map_get(&c->arriving, phi);
		if (shape_of(e->shapes, phi).kind == SHAPE_STRIDED) {
			for (unsigned row = 0; row < part_count(e, phi); row++)
				LLVMBuildStore(e->b, row_value(e, value, row), variables->part[row]);
			continue;
		}
		LLVMValueRef wide = to_stored(e, wide_value(e, value));
		if (to->joins && has_others)
			wide = select_wide(e, active_lanes(e, mask), wide,
			                   read_variable(e, variables->part[0]));
		LLVMBuildStore(e->b, wide, variables->part[0]);
	}

	LLVMValueRef variable = versions_of(c, to)->mask,
		     lanes = mask ? mask : LLVMConstAllOnes(mask_type(e));
	if (!variable || (is_back_edge(c->block, to) && !to->loop->divergent))
		return;
	LLVMBuildStore(e->b, has_others ? LLVMBuildOr(e->b, read_variable(e, variable), lanes, "") : lanes,
	               variable);
}

static LLVMBasicBlockRef loop_start(struct controller *c, const struct block *header)
{
	return version_of(c, header,
	                  (int)header->loop->depth > c->level && c->level != FULL ? c->level : FULL)
	        ->ir;
}

/* All active lanes go the same way. */
static void take_edge(struct controller *c, struct block *to)
{
	send_lanes(c, to, c->e.mask);
	if (is_back_edge(c->block, to))
		LLVMBuildBr(c->e.b, loop_start(c, to));
	else
		go_to_next(c, &to, 1, to);
}

static LLVMValueRef take_edge_if(struct controller *c, LLVMValueRef condition, struct block *to)
{
	LLVMBasicBlockRef otherwise = add_block(c->e.b), taken = add_block(c->e.b);
	LLVMValueRef branch = LLVMBuildCondBr(c->e.b, condition, taken, otherwise);
	LLVMPositionBuilderAtEnd(c->e.b, taken);
	take_edge(c, to);
	LLVMPositionBuilderAtEnd(c->e.b, otherwise);
	return branch;
}

/* Most chunks lie wholly on one side of a bounds check, and that side is faster without masks. */
static void try_full_edges(struct controller *c, LLVMValueRef condition)
{
	struct block *const *successors = c->block->successors;
	unsigned first = successors[1]->index < successors[0]->index;
	for (unsigned i = 0; i < 2; i++) {
		if (!versions_of(c, successors[i])->has_full)
			continue;
		LLVMValueRef test = test_all_lanes(&c->e, condition, i == 0, c->block->ir);
		if (!test && i == first) {
			LLVMValueRef mask = to_stored(&c->e, wide_value(&c->e, condition));
			test = all_lanes(&c->e, i == 0 ? mask : LLVMBuildNot(c->e.b, mask, ""));
		}
		if (test && !LLVMIsNull(test))
			take_edge_if(c, test, successors[i]);
	}
}

static void split_lanes(struct controller *c, LLVMValueRef condition)
{
	struct emitter *e = &c->e;
	struct block *const *successors = c->block->successors;
	if (c->level == FULL)
		try_full_edges(c, condition);
	LLVMValueRef masks[2] = { to_stored(e, wide_value(e, condition)) };
	masks[1] = LLVMBuildNot(e->b, masks[0], "");
	for (unsigned i = 0; i < 2; i++) {
		if (e->mask)
			masks[i] = LLVMBuildAnd(e->b, masks[i], e->mask, "");
		send_lanes(c, successors[i], masks[i]);
	}
	for (unsigned i = 0; i < 2; i++)
		if (is_back_edge(c->block, successors[i])) {
			LLVMBasicBlockRef finished = add_block(e->b);
			LLVMBuildCondBr(e->b, any_lane(e, masks[i]), loop_start(c, successors[i]), finished);
			LLVMPositionBuilderAtEnd(e->b, finished);
			go_to_next(c, NULL, 0, NULL);
			return;
		}
	go_to_next(c, successors, 2, NULL);
}

static void emit_terminator(struct controller *c)
{
	struct block *block = c->block;
	LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->ir);
	if (!block->successor_count) {
		emit_return(&c->e, terminator);
	} else if (block->splits) {
		split_lanes(c, LLVMGetCondition(terminator));
	} else {
		if (block->successor_count == 2) {
			LLVMValueRef condition = row_value(&c->e, LLVMGetCondition(terminator), 0);
			set_metadata(take_edge_if(c, condition, block->successors[0]), "prof",
			             get_metadata(terminator, "prof"));
		}
		take_edge(c, block->successors[block->successor_count - 1]);
	}
}

static void forget(LLVMBuilderRef builder, const struct parts *variables)
{
	for (unsigned i = 0; variables && i < VARIANT_MOST_ROWS && variables->part[i]; i++)
		LLVMBuildStore(builder, LLVMGetUndef(LLVMGetAllocatedType(variables->part[i])),
		               variables->part[i]);
}

/* Otherwise what a block held would be live from its last run: round its loop, or from the start. */
static void forget_values(struct controller *c, const struct block *block)
{
	for_each_instruction_in(instruction, block->ir)
		if (!LLVMIsAAllocaInst(instruction))
			forget(c->e.b, map_get(&c->e.variables, instruction));
}

static void start_trip(struct controller *c)
{
	const struct loop *loop = c->block->loop;
	for_each_block_of(block, &c->e.shapes->flow, loop)
		if (block->loop == loop && !is_header(block))
			forget_values(c, block);
}

/* A block that waits on one way into a version has no lanes on the other ways, and its mask must say so. */
static void empty_absent_blocks(struct controller *c, const struct version *version)
{
	vec_for_each(const struct arrival *, arrival, &version->arrivals) {
		LLVMBuilderRef builder = builder_before(arrival->branch);
		vec_for_each(const struct block *, block, &version->waiting) {
			if (is_among(&arrival->waiting, block))
				continue;
			if (versions_of(c, block)->mask)
				LLVMBuildStore(builder, LLVMConstNull(mask_type(&c->e)),
				               versions_of(c, block)->mask);
			for_each_phi(phi, block->ir)
				forget(builder, map_get(&c->arriving, phi));
		}
		LLVMDisposeBuilder(builder);
	}
}

/* The branch that leads here says that it is seldom taken. */
static LLVMValueRef rarity_of(const struct block *block)
{
	const struct block *before = block->predecessors.items[0];
	LLVMValueRef weights = get_metadata(LLVMGetBasicBlockTerminator(before->ir), "prof");
	if (block->predecessors.count != 1 || !weights || before->successor_count != 2)
		return NULL;
	unsigned count = LLVMGetMDNodeNumOperands(weights), own = before->successors[1] == block;
	LLVMValueRef swapped[] = { LLVMGetOperand(weights, 0), LLVMGetOperand(weights, count - 2 + own),
		                   LLVMGetOperand(weights, count - 1 - own) };
	return LLVMMDNode(swapped, ARRAY_SIZE(swapped));
}

static void skip_if_empty(struct controller *c)
{
	LLVMBasicBlockRef some = add_block(c->e.b), none = add_block(c->e.b);
	LLVMValueRef branch = LLVMBuildCondBr(c->e.b, any_lane(&c->e, c->e.mask), some, none);
	set_metadata(branch, "prof", rarity_of(c->block));
	LLVMPositionBuilderAtEnd(c->e.b, none);
	forget_values(c, c->block);
	go_to_next(c, NULL, 0, NULL);
	LLVMPositionBuilderAtEnd(c->e.b, some);
}

static void receive_phi(struct controller *c, LLVMValueRef phi)
{
	struct emitter *e = &c->e;
	const struct parts *variables = map_get(&c->arriving, phi);
	struct parts parts = { 0 };
	for (unsigned i = 0; i < part_count(e, phi); i++)
		parts.part[i] = read_variable(e, variables->part[i]);
	if (shape_of(e->shapes, phi).kind != SHAPE_STRIDED)
		parts.part[0] = from_stored(e, parts.part[0], LLVMTypeOf(phi));
	define(e, phi, parts);
}

static void emit_version(struct controller *c, struct version *version)
{
	struct emitter *e = &c->e;
	const struct block *block = c->block;
	LLVMMoveBasicBlockAfter(version->ir, LLVMGetLastBasicBlock(e->function));
	LLVMPositionBuilderAtEnd(e->b, version->ir);
	take_location(e->b, first_non_phi(block->ir));
	e->defined = (struct map){ 0 };
	e->active_count = e->idle_count = NULL;
	const struct block *owner = block->divergent ? block : block->loop->header;
	e->mask = c->level == FULL ? NULL : read_variable(e, versions_of(c, owner)->mask);
	if (is_header(block)) {
		if (block->loop->divergent)
			vec_for_each(const struct block *, exit, &block->loop->exits)
				add_waiting(&version->waiting, exit);
		if (block->loop->depth && c->level == FULL)
			LLVMBuildStore(e->b, current_mask(c), versions_of(c, block)->mask);
		if (block->loop->depth)
			start_trip(c);
	}
	empty_absent_blocks(c, version);
	if (e->mask && block->divergent && version->may_be_empty)
		skip_if_empty(c);
	for_each_instruction_in(instruction, block->ir) {
		take_location(e->b, instruction);
		if (LLVMIsAPHINode(instruction))
			receive_phi(c, instruction);
		else if (LLVMIsATerminatorInst(instruction))
			emit_terminator(c);
		else if (!LLVMIsAAllocaInst(instruction))
			emit_instruction(e, instruction);
	}
}

/* A value needs variables if another block than its own uses it. An alloca is made before any block. */
static void note_use(struct emitter *e, LLVMValueRef value, LLVMBasicBlockRef user)
{
	if (LLVMIsAInstruction(value) &&
	    (LLVMGetInstructionParent(value) != user || LLVMIsAAllocaInst(value)) &&
	    !map_get(&e->variables, value))
		map_put(&e->variables, value, new_variables(e, value));
}

static void add_variables(struct controller *c, LLVMValueRef instruction)
{
	struct emitter *e = &c->e;
	if (LLVMIsAPHINode(instruction))
		map_put(&c->arriving, instruction, new_variables(e, instruction));
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
		LLVMValueRef operand = LLVMGetOperand(instruction, i);
		LLVMBasicBlockRef user = LLVMIsAPHINode(instruction) ? LLVMGetIncomingBlock(instruction, i)
		                                                     : LLVMGetInstructionParent(instruction);
		note_use(e, operand, user);
		/* Accesses look through their addresses. */
		for (struct address address = split_address(operand); address.offset;
		     address = split_address(address.base)) {
			note_use(e, address.base, user);
			note_use(e, address.offset, user);
		}
	}
}

static void prepare_blocks(struct controller *c)
{
	c->blocks = NEW(struct block_versions, c->root->end - c->root->header->index);
	for_each_block_of(block, &c->e.shapes->flow, c->root) {
		struct block_versions *own = versions_of(c, block);
		own->versions = NEW(struct version, block->loop->depth + 2);
		own->has_full = c->e.plan->has_unmasked_copy[block->index];
		require(!own->has_full || !block->loop->divergent);
		if (block->divergent || is_header(block))
			own->mask = new_variable(&c->e, mask_type(&c->e));
		for_each_instruction_in(instruction, block->ir)
			add_variables(c, instruction);
	}
}

/* The lanes that begin the function, or NULL if all do. */
static LLVMValueRef starting_mask(struct controller *c)
{
	struct emitter *e = &c->e;
	if (!e->is_entry) {
		c->starts_full = all_lanes(e, LLVMGetParam(e->function, MASK_PARAM));
		return LLVMGetParam(e->function, MASK_PARAM);
	}
	if (!e->plan->is_ragged)
		return NULL;
	LLVMValueRef left = LLVMGetParam(e->function, ITEM_ROW_LEFT);
	LLVMValueRef columns = build_slice(e->b, const_steps(LLVMInt32Type(), e->width, 0, 1), 0, e->lanes);
	c->starts_full = LLVMBuildICmp(e->b, LLVMIntEQ, left, const_i32(e->width), "");
	return to_stored(e, LLVMBuildICmp(e->b, LLVMIntSLT, columns, build_splat(e->b, left, e->lanes), ""));
}

static void emit_prologue(struct controller *c)
{
	struct emitter *e = &c->e;
	for_each_instruction(instruction, function_of_loop(c->root))
		if (LLVMIsAAllocaInst(instruction))
			define(e, instruction, (struct parts){ { build_copy_of(e->b, instruction) } });
	const struct block *entry = c->root->header;
	LLVMValueRef mask = starting_mask(c);
	LLVMBuildStore(e->b, mask ? mask : LLVMConstAllOnes(mask_type(e)), versions_of(c, entry)->mask);
	if (mask && versions_of(c, entry)->has_full)
		LLVMBuildCondBr(e->b, c->starts_full, version_of(c, entry, FULL)->ir,
		                version_of(c, entry, 0)->ir);
	else
		LLVMBuildBr(e->b, version_of(c, entry, mask ? 0 : FULL)->ir);
}

uint32_t emit_blocks(const struct emitter *e, const struct loop *function)
{
	struct controller c = { .e = *e, .root = function };
	prepare_blocks(&c);
	emit_prologue(&c);
	for_each_block_of(block, &e->shapes->flow, function) {
		c.block = block;
		for (c.level = FULL; c.level <= (int)block->loop->depth; c.level++)
			if (versions_of(&c, block)->versions[c.level + 1].ir)
				emit_version(&c, &versions_of(&c, block)->versions[c.level + 1]);
	}
	return c.e.used_choices;
}
