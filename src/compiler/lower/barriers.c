/*
 * Makes the function a coroutine. At a barrier a chunk saves its live values in its frame and returns the
 * barrier's state; the group loop runs the other chunks, and then calls it again with that state.
 *
 *   before:  %x = ...  call void @chronocl.barrier()  use %x
 *   after:   %x = ...  store %x, frame  ret 2      resume2:  %x' = load frame  use %x'
 *
 * A value that follows cheaply from the ids and arguments is computed again instead. Each chunk has a state
 * of its own, so items that return early do not hold up the rest.
 */
#include "compiler/lower/lower.h"
#include "compiler/plan/plan.h"

struct barrier {
	LLVMBasicBlockRef suspend, resume;
	struct vec live;
	struct map slots; /* Those that hold a value across it. */
	unsigned state;
};

/* A place in the frame. Values that never wait at the same barrier share one. */
struct slot {
	uint64_t offset, size;
};

struct splitter {
	struct kernel *kernel;
	struct vec barriers;
	struct map by_resume;    /* Block to struct barrier. */
	struct map predecessors; /* Block to struct vec. */
	struct vec crossing;     /* The values that are live at any barrier. */
	struct map barriers_of;  /* Each of those to a struct vec. */
	struct map slot_of;
	struct vec slots;
	struct recomputer recomputer;
};

/* Afterwards: code, then `suspend`, then `resume`, then the code that followed the barrier. */
static void isolate_barrier(struct splitter *splitter, LLVMValueRef call)
{
	LLVMBasicBlockRef after = LLVMGetInstructionParent(call);
	LLVMBuilderRef builder = builder_in(split_before(call));
	struct barrier *barrier = NEW(struct barrier, 1);
	barrier->state = (STATE_START + 1 + splitter->barriers.count) |
	                 LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
	splitter->kernel->scratch.has_sub_group_barriers |= (barrier->state & STATE_SUB_GROUP) != 0;
	LLVMInstructionEraseFromParent(call);
	barrier->resume = add_block(builder);
	barrier->suspend = add_block(builder);
	LLVMBuildBr(builder, barrier->suspend);
	LLVMBuildBr(builder_in(barrier->suspend), barrier->resume);
	LLVMBuildBr(builder_in(barrier->resume), after);
	vec_push(&splitter->barriers, barrier);
	map_put(&splitter->by_resume, barrier->resume, barrier);
}

static void find_predecessors(struct splitter *splitter)
{
	for_each_block(block, splitter->kernel->entry)
		map_put(&splitter->predecessors, block, NEW(struct vec, 1));
	for_each_block(block, splitter->kernel->entry) {
		LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
		for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
			vec_push(map_get(&splitter->predecessors, LLVMGetSuccessor(terminator, i)), block);
	}
}

static LLVMBasicBlockRef block_of_use(LLVMValueRef user, int operand)
{
	return LLVMIsAPHINode(user) ? LLVMGetIncomingBlock(user, operand) : LLVMGetInstructionParent(user);
}

static void find_live_range(struct splitter *splitter, LLVMValueRef value)
{
	LLVMBasicBlockRef home = LLVMGetInstructionParent(value);
	struct vec blocks = { 0 };
	struct map seen = { 0 };
	for_each_use(use, value) {
		LLVMValueRef user = LLVMGetUser(use);
		for (int i = 0; i < LLVMGetNumOperands(user); i++)
			if (LLVMGetOperand(user, i) == value && block_of_use(user, i) != home &&
			    map_add(&seen, block_of_use(user, i)))
				vec_push(&blocks, block_of_use(user, i));
	}
	struct vec *crossed = NEW(struct vec, 1);
	vec_for_each(LLVMBasicBlockRef, block, &blocks) {
		struct barrier *barrier = map_get(&splitter->by_resume, block);
		if (barrier) {
			vec_push(&barrier->live, value);
			vec_push(crossed, barrier);
		}
		vec_for_each(LLVMBasicBlockRef, before, (struct vec *)map_get(&splitter->predecessors, block))
			if (before != home && map_add(&seen, before))
				vec_push(&blocks, before);
	}
	if (crossed->count) {
		vec_push(&splitter->crossing, value);
		map_put(&splitter->barriers_of, value, crossed);
	}
}

/* Whether the value may have been defined since the chunk last resumed; if not, the frame has it already. */
static struct map blocks_since_resume(const struct splitter *splitter, const struct barrier *barrier)
{
	struct map seen = { 0 };
	struct vec blocks = { 0 };
	vec_push(&blocks, barrier->suspend);
	vec_for_each(LLVMBasicBlockRef, block, &blocks)
		if (map_add(&seen, block) && !map_get(&splitter->by_resume, block))
			vec_for_each(LLVMBasicBlockRef, before,
			             (struct vec *)map_get(&splitter->predecessors, block))
				vec_push(&blocks, before);
	return seen;
}

static bool is_free_at(const struct slot *slot, const struct vec *barriers)
{
	vec_for_each(const struct barrier *, barrier, barriers)
		if (map_get(&barrier->slots, slot))
			return false;
	return true;
}

static const struct slot *free_slot(struct splitter *splitter, uint64_t size, const struct vec *barriers)
{
	vec_for_each(const struct slot *, slot, &splitter->slots)
		if (slot->size == size && is_free_at(slot, barriers))
			return slot;
	uint64_t *used = &splitter->kernel->scratch.frame_bytes;
	struct slot *slot = NEW(struct slot, 1);
	*slot = (struct slot){ align_up(*used, size >= 64 ? 64 : size >= 32 ? 32 : size >= 8 ? 8 : 4), size };
	*used = slot->offset + size;
	vec_push(&splitter->slots, slot);
	return slot;
}

static LLVMValueRef frame_slot(struct splitter *splitter, LLVMBuilderRef builder, LLVMValueRef value)
{
	const struct slot *slot = map_get(&splitter->slot_of, value);
	if (!slot) {
		const struct vec *barriers = map_get(&splitter->barriers_of, value);
		slot = free_slot(splitter, allocated_size(LLVMTypeOf(value)), barriers);
		map_put(&splitter->slot_of, value, slot);
		vec_for_each(struct barrier *, barrier, barriers)
			map_add(&barrier->slots, slot);
	}
	return build_offset(builder, LLVMGetParam(splitter->kernel->entry, ITEM_FRAME),
	                    const_i64(slot->offset));
}

/* Routes the uses in other blocks through the variable, so that mem2reg can repair the SSA form. */
static void demote(LLVMValueRef value, LLVMValueRef variable)
{
	LLVMBasicBlockRef home = LLVMGetInstructionParent(value);
	LLVMBuilderRef builder = builder_after(value, NULL);
	struct vec users = { 0 };
	for_each_use(use, value)
		vec_push(&users, LLVMGetUser(use));
	LLVMBuildStore(builder, value, variable);
	struct map at_block_end = { 0 };
	vec_for_each(LLVMValueRef, user, &users)
		for (int i = 0; i < LLVMGetNumOperands(user); i++) {
			if (LLVMGetOperand(user, i) != value || block_of_use(user, i) == home)
				continue;
			LLVMValueRef place = LLVMIsAPHINode(user)
			                             ? LLVMGetBasicBlockTerminator(block_of_use(user, i))
			                             : user;
			if (!map_get(&at_block_end, place)) {
				LLVMPositionBuilderBefore(builder, place);
				map_put(&at_block_end, place,
				        LLVMBuildLoad2(builder, LLVMTypeOf(value), variable, ""));
			}
			LLVMSetOperand(user, i, map_get(&at_block_end, place));
		}
}

static void save_and_restore(struct splitter *splitter, const struct barrier *barrier,
                             const struct map *variables)
{
	LLVMBuilderRef saver = builder_before(LLVMGetBasicBlockTerminator(barrier->suspend));
	LLVMBuilderRef restorer = builder_before(LLVMGetBasicBlockTerminator(barrier->resume));
	struct map recent = blocks_since_resume(splitter, barrier);
	vec_for_each(LLVMValueRef, value, &barrier->live) {
		LLVMValueRef variable = map_get(variables, value),
			     restored = recompute(&splitter->recomputer, restorer, value);
		if (!restored) {
			if (map_get(&recent, LLVMGetInstructionParent(value)))
				build_store(saver, LLVMBuildLoad2(saver, LLVMTypeOf(value), variable, ""),
				            frame_slot(splitter, saver, value), 1);
			restored = build_load(restorer, LLVMTypeOf(value),
			                      frame_slot(splitter, restorer, value), 1);
		}
		LLVMBuildStore(restorer, restored, variable);
	}
}

/* Returns the new entry block, which holds the allocas and has no terminator yet. */
static LLVMBasicBlockRef hoist_allocas(LLVMValueRef function)
{
	LLVMBasicBlockRef start = LLVMGetEntryBasicBlock(function), entry = LLVMInsertBasicBlock(start, "");
	LLVMBuilderRef builder = builder_in(entry);
	for_each_instruction_in(instruction, start)
		if (LLVMIsAAllocaInst(instruction)) {
			LLVMInstructionRemoveFromParent(instruction);
			LLVMInsertIntoBuilder(builder, instruction);
		}
	return entry;
}

static void add_dispatch(const struct splitter *splitter, LLVMBasicBlockRef entry)
{
	LLVMBuilderRef builder = builder_in(entry);
	LLVMBasicBlockRef start = LLVMGetNextBasicBlock(entry), finished = add_block(builder);
	LLVMValueRef dispatch =
		LLVMBuildSwitch(builder, LLVMGetParam(splitter->kernel->entry, ITEM_STATE), finished, 0);
	LLVMBuildRet(builder_in(finished), const_i32(STATE_FINISHED));
	LLVMAddCase(dispatch, const_i32(STATE_START), start);
	vec_for_each(const struct barrier *, barrier, &splitter->barriers) {
		LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(barrier->suspend));
		LLVMBuildRet(builder_in(barrier->suspend), const_i32(barrier->state));
		LLVMAddCase(dispatch, const_i32(barrier->state), barrier->resume);
	}
}

/* Of the blocks that can run after this one, before the function returns. */
static uint64_t length_from(LLVMBasicBlockRef start)
{
	uint64_t length = 0;
	struct map seen = { 0 };
	struct vec blocks = { 0 };
	vec_push(&blocks, start);
	vec_for_each(LLVMBasicBlockRef, block, &blocks) {
		for_each_instruction_in(instruction, block)
			length++;
		LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
		for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
			if (map_add(&seen, LLVMGetSuccessor(terminator, i)))
				vec_push(&blocks, LLVMGetSuccessor(terminator, i));
	}
	return length;
}

static void measure_states(struct kernel *kernel)
{
	LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(kernel->entry);
	LLVMValueRef dispatch = LLVMGetBasicBlockTerminator(entry);
	kernel->scratch.entry_length = length_from(entry);
	for (unsigned i = 0; i < LLVMGetNumSuccessors(dispatch); i++)
		kernel->scratch.length_by_states += length_from(LLVMGetSuccessor(dispatch, i));
}

bool split_at_barriers(struct kernel *kernel)
{
	LLVMValueRef marker = LLVMGetNamedFunction(kernel->ir, BARRIER_SYMBOL);
	kernel->scratch.has_barriers = marker && LLVMGetFirstUse(marker);
	if (!kernel->scratch.has_barriers)
		return false;
	struct splitter splitter = { .kernel = kernel,
		                     .recomputer.sees_through_phis =
		                             kernel->allowed_choices & CHOICE_RECOMPUTED_PHIS };
	for_each_use(use, marker)
		isolate_barrier(&splitter, LLVMGetUser(use));
	find_predecessors(&splitter);
	for_each_instruction(instruction, kernel->entry)
		if (!LLVMIsAAllocaInst(instruction))
			find_live_range(&splitter, instruction);

	struct map variables = { 0 };
	vec_for_each(LLVMValueRef, value, &splitter.crossing)
		map_put(&variables, value, build_entry_alloca(kernel->entry, LLVMTypeOf(value)));
	vec_for_each(const struct barrier *, barrier, &splitter.barriers)
		save_and_restore(&splitter, barrier, &variables);
	vec_for_each(LLVMValueRef, value, &splitter.crossing)
		demote(value, map_get(&variables, value));
	add_dispatch(&splitter, hoist_allocas(kernel->entry));
	kernel->scratch.barrier_count = splitter.barriers.count;
	kernel->used_choices |= splitter.recomputer.saw_through_phis ? CHOICE_RECOMPUTED_PHIS : 0;
	measure_states(kernel);
	explain(kernel, "%u barriers; a chunk keeps %llu bytes across them", splitter.barriers.count,
	        (unsigned long long)kernel->scratch.frame_bytes);
	return true;
}
