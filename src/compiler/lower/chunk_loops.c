/*
 * The loops over the chunks of one work-group. With barriers they go in rounds, each of which takes every
 * chunk to its next barrier. A round is one flat loop, so nothing is hoisted for each row.
 */
#include "compiler/lower/looper.h"

void set_param(struct looper *l, enum item_param param, LLVMValueRef value)
{
	l->params[param] =
		LLVMBuildIntCast2(l->b, value, LLVMTypeOf(LLVMGetParam(l->kernel->entry, param)), false, "");
}

LLVMValueRef count_lanes(struct looper *l, LLVMValueRef left)
{
	LLVMValueRef taken = build_umin(l->b, left, const_i64(l->kernel->plan->width));
	set_param(l, ITEM_ROW_LEFT, taken);
	return taken;
}

static void place_in_sub_group(struct looper *l, const struct box *box, LLVMValueRef at[3])
{
	LLVMValueRef linear = at[2], size = const_i64(kernel_sub_group_size(l->kernel->info));
	for (int d = 1; d >= 0; d--)
		linear = LLVMBuildAdd(l->b, LLVMBuildMul(l->b, linear, box->size[d], ""), at[d], "");
	set_param(l, ITEM_SUB_GROUP, LLVMBuildUDiv(l->b, linear, size, ""));
	set_param(l, ITEM_LANE, LLVMBuildURem(l->b, linear, size, ""));
}

static LLVMValueRef call_chunk(struct looper *l, const struct box *box, LLVMValueRef at[3])
{
	for (int d = 0; d < 3; d++) {
		set_param(l, ITEM_LOCAL_ID + d, at[d]);
		set_param(l, ITEM_GLOBAL_ID + d, LLVMBuildAdd(l->b, box->origin[d], at[d], ""));
	}
	if (runs_by_sub_group(l->kernel))
		place_in_sub_group(l, box, at);
	if (!l->kernel->plan->spans_groups)
		count_lanes(l, LLVMBuildSub(l->b, box->size[0], at[0], ""));
	return build_call(l->b, l->kernel->entry, l->params);
}

LLVMValueRef chunk_extent(const struct looper *l, int d)
{
	const struct plan *plan = l->kernel->plan;
	return const_i64(d == 0 ? plan->width / plan_groups(plan) : d == 1 ? plan->rows : 1);
}

void run_free_chunks(struct looper *l, const struct box *box)
{
	struct counted_loop loops[3];
	LLVMValueRef at[3];
	for (int i = 2; i >= 0; i--) {
		loops[i] = begin_loop(l->b, LLVMInt64Type());
		at[l->order[i]] = loops[i].index;
	}
	call_chunk(l, box, at);
	LLVMBasicBlockRef innermost = LLVMGetInsertBlock(l->b);
	for (int i = 0; i < 3; i++)
		end_loop(l->b, loops[i], chunk_extent(l, l->order[i]), box->size[l->order[i]]);
	unsigned items = items_per_trip(l->kernel);
	if (items > 1) {
		ask_to_unroll(LLVMGetBasicBlockTerminator(innermost), items);
		l->kernel->used_choices |= CHOICE_UNROLLED_ITEMS;
	}
}

LLVMValueRef new_run_variable(struct looper *l, LLVMValueRef initial)
{
	LLVMValueRef variable = build_entry_alloca(l->run, LLVMTypeOf(initial));
	LLVMBuildStore(l->b, initial, variable);
	return variable;
}

LLVMValueRef read_run_variable(struct looper *l, LLVMValueRef variable)
{
	return LLVMBuildLoad2(l->b, LLVMGetAllocatedType(variable), variable, "");
}

LLVMBasicBlockRef enter_block(struct looper *l)
{
	LLVMBasicBlockRef block = add_block(l->b);
	LLVMBuildBr(l->b, block);
	LLVMPositionBuilderAtEnd(l->b, block);
	return block;
}

void repeat_if(struct looper *l, LLVMValueRef condition, LLVMBasicBlockRef header)
{
	LLVMBasicBlockRef after = add_block(l->b);
	LLVMBuildCondBr(l->b, condition, header, after);
	LLVMPositionBuilderAtEnd(l->b, after);
}

LLVMValueRef advance(struct looper *l, LLVMValueRef digits[3], LLVMValueRef steps[3],
                     const LLVMValueRef limits[3])
{
	LLVMValueRef carry = const_int(LLVMInt1Type(), true);
	for (int i = 0; i < 3; i++) {
		unsigned d = l->order[i];
		LLVMValueRef step = LLVMBuildSelect(l->b, carry, steps[d], const_i64(0), "");
		LLVMValueRef next = LLVMBuildAdd(l->b, read_run_variable(l, digits[d]), step, "");
		carry = LLVMBuildICmp(l->b, LLVMIntUGE, next, limits[d], "");
		LLVMBuildStore(l->b, LLVMBuildSelect(l->b, carry, const_i64(0), next, ""), digits[d]);
	}
	return LLVMBuildNot(l->b, carry, "");
}

static LLVMValueRef is_sub_group_state(struct looper *l, LLVMValueRef state)
{
	return LLVMBuildIsNotNull(l->b, LLVMBuildAnd(l->b, state, const_i32(STATE_SUB_GROUP), ""), "");
}

/* `round` is the states of the last round, or-ed together. Returns the chunk's new state. */
static LLVMValueRef resume_chunk(struct looper *l, const struct box *box, LLVMValueRef at[3],
                                 LLVMValueRef state, LLVMValueRef round)
{
	l->params[ITEM_STATE] = state;
	if (!l->kernel->scratch.has_sub_group_barriers)
		return call_chunk(l, box, at);
	/* A work-group barrier holds its chunks while any sub-group is still on its way. */
	LLVMValueRef held = LLVMBuildICmp(l->b, LLVMIntUGT, is_sub_group_state(l, round),
	                                  is_sub_group_state(l, state), "");
	l->params[ITEM_STATE] = LLVMBuildSelect(l->b, held, const_i32(STATE_FINISHED), state, "");
	return LLVMBuildSelect(l->b, held, state, call_chunk(l, box, at), "");
}

/*
 * For groups of a known size, one number stands for the chunk. Its ids follow from it in the few places that
 * need them, which costs less than stepping three.
 */
static uint64_t locate_chunk(struct looper *l, LLVMValueRef number, LLVMValueRef at[3])
{
	uint64_t total = 1;
	for (int i = 0; i < 3; i++) {
		unsigned d = l->order[i];
		uint64_t extent = LLVMConstIntGetZExtValue(chunk_extent(l, d)),
			 count = divide_up(box_size(l->kernel, d), extent);
		uint64_t slower = 1;
		for (int later = i + 1; later < 3; later++)
			slower *= box_size(l->kernel, l->order[later]);
		LLVMValueRef place = LLVMBuildUDiv(l->b, number, const_i32(total), "");
		place = count == 1    ? const_i32(0)
		        : slower == 1 ? place
		                      : LLVMBuildURem(l->b, place, const_i32(count), "");
		at[d] = LLVMBuildZExt(l->b, LLVMBuildMul(l->b, place, const_i32(extent), ""), LLVMInt64Type(),
		                      "");
		total *= count;
	}
	return total;
}

/* The variables of a round. */
struct round {
	const struct box *box;
	LLVMValueRef digits[3], number, frame; /* Of the chunk that is next. */
	LLVMValueRef waiting;                  /* The states so far, or-ed together. */
	LLVMValueRef last;                     /* No variable: what the round before left in `waiting`. */
	LLVMBasicBlockRef dispatch, end;
};

static LLVMValueRef state_address(struct looper *l, const struct round *round)
{
	return build_offset(l->b, read_run_variable(l, round->frame),
	                    const_i64(l->kernel->scratch.frame_bytes - 4));
}

static LLVMValueRef kept_state(struct looper *l, const struct round *round)
{
	return build_load(l->b, LLVMInt32Type(), state_address(l, round), 4);
}

/* Runs the next chunk from that state, and goes on in a new block unless it was the last. */
static void take_turn(struct looper *l, const struct round *round, LLVMValueRef state)
{
	LLVMValueRef at[3], steps[3], digits[3], number = read_run_variable(l, round->number);
	for (int d = 0; d < 3; d++) {
		digits[d] = round->digits[d];
		at[d] = read_run_variable(l, digits[d]);
		steps[d] = chunk_extent(l, d);
	}
	uint64_t known_chunks = l->kernel->variant.local_size[0] ? locate_chunk(l, number, at) : 0;
	LLVMValueRef frame = l->params[ITEM_FRAME] = read_run_variable(l, round->frame);
	if (state != const_i32(STATE_FINISHED)) {
		state = resume_chunk(l, round->box, at, state, round->last);
		build_store(l->b, state, state_address(l, round), 4);
		LLVMBuildStore(l->b, LLVMBuildOr(l->b, read_run_variable(l, round->waiting), state, ""),
		               round->waiting);
	}
	LLVMBuildStore(l->b, build_offset(l->b, frame, const_i64(l->kernel->scratch.frame_bytes)),
	               round->frame);
	number = LLVMBuildAdd(l->b, number, const_i32(1), "");
	LLVMBuildStore(l->b, number, round->number);
	LLVMValueRef has_more = known_chunks
	                                ? LLVMBuildICmp(l->b, LLVMIntULT, number, const_i32(known_chunks), "")
	                                : advance(l, digits, steps, round->box->size);
	LLVMBasicBlockRef more = add_block(l->b);
	LLVMBuildCondBr(l->b, has_more, more, round->end);
	LLVMPositionBuilderAtEnd(l->b, more);
}

/*
 * Nearly always all chunks wait at the same barrier. So each state gets a loop of its own, with just the code
 * that it reaches, and the switch runs once a round.
 */
static void loop_for_each_state(struct looper *l, const struct round *round, LLVMValueRef state)
{
	LLVMBasicBlockRef finished = add_block(l->b);
	LLVMValueRef dispatch = LLVMBuildSwitch(l->b, state, finished, 0);
	LLVMPositionBuilderAtEnd(l->b, finished);
	take_turn(l, round, const_i32(STATE_FINISHED));
	LLVMBuildBr(l->b, round->dispatch);
	for (unsigned own = STATE_START; own <= STATE_START + l->kernel->scratch.barrier_count; own++) {
		LLVMBasicBlockRef loop = add_block(l->b);
		LLVMAddCase(dispatch, const_i32(own), loop);
		LLVMPositionBuilderAtEnd(l->b, loop);
		take_turn(l, round, const_i32(own));
		if (own == STATE_START)
			LLVMBuildBr(l->b, loop);
		else
			LLVMBuildCondBr(
				l->b,
				LLVMBuildICmp(l->b, LLVMIntEQ, kept_state(l, round), const_i32(own), ""),
				loop, round->dispatch);
	}
}

void run_waiting_chunks(struct looper *l, const struct box *box)
{
	struct round round = { .box = box, .waiting = new_run_variable(l, const_i32(STATE_FINISHED)) };
	LLVMBasicBlockRef start = enter_block(l);
	round.last = read_run_variable(l, round.waiting);
	LLVMBuildStore(l->b, const_i32(STATE_FINISHED), round.waiting);
	for (int d = 0; d < 3; d++)
		round.digits[d] = new_run_variable(l, const_i64(0));
	round.number = new_run_variable(l, const_i32(0));
	round.frame = new_run_variable(l, l->params[ITEM_FRAMES_START]);
	round.end = add_block(l->b);

	round.dispatch = enter_block(l);
	LLVMValueRef state = LLVMBuildSelect(l->b, LLVMBuildIsNull(l->b, round.last, ""),
	                                     const_i32(STATE_START), kept_state(l, &round), "");
	if (has_loop_for_each_state(l->kernel)) {
		l->kernel->used_choices |= CHOICE_BARRIER_LOOPS;
		loop_for_each_state(l, &round, state);
	} else {
		take_turn(l, &round, state);
		LLVMBuildBr(l->b, round.dispatch);
	}
	LLVMPositionBuilderAtEnd(l->b, round.end);
	repeat_if(l, LLVMBuildIsNotNull(l->b, read_run_variable(l, round.waiting), ""), start);
}
