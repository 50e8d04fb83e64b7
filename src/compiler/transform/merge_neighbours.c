/*
 * Where lanes are far apart in memory but each touches a run of neighbouring elements, one vector access for
 * each lane and a transpose beat a gather for each element. This finds such runs: struct fields, pixels, and,
 * once its loop is unrolled, a row that each work-item walks along.
 *
 *   before:  load float, %q   load float, %q + 4   load float, %q + 8   load float, %q + 12
 *   after:   load <4 x float>, %q
 *
 * Loads rise to the first of their run, and stores sink to the last. Legal because may_reorder() holds for
 * each access and all that it passes. Accesses that move the same way change places only with those that they
 * pass in the present order, but a rising load could meet a sinking store. So all stores are merged first,
 * and loads are checked against the result.
 */
#include "compiler/analysis/affine.h"
#include "compiler/analysis/reorder.h"
#include "compiler/lower/lower.h"
#include "compiler/plan/plan.h"
#include "compiler/transform/transform.h"

#include <stdlib.h>

/* These bound the comparisons for each access. */
enum { MOST_COMPARED = 64, MOST_OPEN_SERIES = 64 };

struct member {
	LLVMValueRef access;
	struct address address;
	unsigned position;
};

/* Accesses that differ by constants and may still be brought together. */
struct series {
	struct vec members;
	struct vec passed; /* The other instructions that a load which joins now would have to pass. */
};

struct merger {
	const struct shapes *shapes;
	LLVMOpcode opcode; /* Of the accesses that move. */
	struct vec open;   /* struct series */
	struct vec runs;   /* struct vec of struct member */
};

static void merge_run(struct member **run, unsigned count)
{
	bool stores = LLVMIsAStoreInst(run[0]->access);
	const struct member *place = run[0];
	for (unsigned i = 1; i < count; i++)
		if ((run[i]->position > place->position) == stores)
			place = run[i];
	LLVMBuilderRef builder = builder_before(place->access);
	LLVMValueRef address = address_of(place->access);
	if (place->address.constant)
		address = LLVMGetOperand(address, 0);
	address = build_offset(builder, address, const_i64(run[0]->address.constant));

	LLVMTypeRef type = LLVMVectorType(accessed_type(place->access), count);
	unsigned alignment = LLVMGetAlignment(run[0]->access);
	LLVMValueRef whole = stores ? LLVMGetPoison(type) : build_load(builder, type, address, alignment);
	for (unsigned i = 0; i < count; i++) {
		LLVMValueRef access = run[i]->access;
		if (stores)
			whole = LLVMBuildInsertElement(builder, whole, LLVMGetOperand(access, 0),
			                               const_i32(i), "");
		else
			LLVMReplaceAllUsesWith(access, LLVMBuildExtractElement(builder_before(access), whole,
			                                                       const_i32(i), ""));
	}
	set_metadata(stores ? build_store(builder, whole, address, alignment) : whole, ALIAS_TAG,
	             get_metadata(place->access, ALIAS_TAG));
	for (unsigned i = 0; i < count; i++)
		LLVMInstructionEraseFromParent(run[i]->access);
}

static int by_constant(const void *left, const void *right)
{
	const struct member *a = *(const struct member *const *)left,
			    *b = *(const struct member *const *)right;
	return (a->address.constant > b->address.constant) - (a->address.constant < b->address.constant);
}

static void find_runs(struct merger *merger, struct vec *series)
{
	qsort(series->items, series->count, sizeof *series->items, by_constant);
	struct member **members = (struct member **)series->items;
	int64_t size = stored_size(accessed_type(members[0]->access));
	unsigned longest = longest_run(merger->shapes, members[0]->access);
	for (unsigned first = 0, end; first < series->count; first = end) {
		struct vec run = { 0 };
		for (end = first;
		     end < series->count && run.count < longest &&
		     members[end]->address.constant == members[first]->address.constant + run.count * size;
		     end++)
			vec_push(&run, members[end]);
		if (run.count > 1)
			vec_push(&merger->runs, COPY(run));
	}
}

static bool belongs_to(const struct series *series, const struct member *member)
{
	const struct member *first = series->members.items[0];
	return member && first->address.base == member->address.base &&
	       first->address.offset == member->address.offset &&
	       accessed_type(first->access) == accessed_type(member->access);
}

/* `joining` is the instruction as a member, if it is one that may be merged. */
static bool can_go_on(const struct merger *merger, const struct series *series, LLVMValueRef next,
                      const struct member *joining)
{
	if (merger->opcode == LLVMStore) {
		vec_for_each(const struct member *, member, &series->members)
			if (!may_reorder(member->access, next))
				return false;
		return series->members.count < MOST_COMPARED;
	}
	if (belongs_to(series, joining))
		vec_for_each(LLVMValueRef, passed, &series->passed)
			if (!may_reorder(passed, next))
				return false;
	return series->passed.count < MOST_COMPARED;
}

static void visit(struct merger *merger, LLVMValueRef instruction, struct member *joining)
{
	struct series *own = NULL;
	unsigned kept = 0;
	vec_for_each(struct series *, series, &merger->open) {
		bool makes_room =
			joining && merger->open.count == MOST_OPEN_SERIES && series == merger->open.items[0];
		if (makes_room || !can_go_on(merger, series, instruction, joining)) {
			find_runs(merger, &series->members);
			continue;
		}
		merger->open.items[kept++] = series;
		if (belongs_to(series, joining))
			own = series;
		else if (!LLVMIsALoadInst(instruction) || !is_plain_access(instruction))
			vec_push(&series->passed, instruction);
	}
	merger->open.count = kept;
	if (joining && !own)
		vec_push(&merger->open, own = NEW(struct series, 1));
	if (joining)
		vec_push(&own->members, joining);
}

static void scan_block(struct merger *merger, LLVMBasicBlockRef block)
{
	unsigned position = 0;
	for_each_instruction_in(instruction, block) {
		if (opcode_of(instruction) == merger->opcode &&
		    longest_run(merger->shapes, instruction) > 1) {
			struct member member = { instruction, split_address(address_of(instruction)),
				                 position++ };
			visit(merger, instruction, COPY(member));
		} else if (address_of(instruction) || orders_memory(instruction)) {
			visit(merger, instruction, NULL);
		}
	}
	for (struct series *series; (series = vec_pop(&merger->open));)
		find_runs(merger, &series->members);
}

static bool merge_all(struct kernel *kernel, LLVMOpcode opcode)
{
	struct merger merger = { .shapes = current_shapes(kernel), .opcode = opcode };
	vec_for_each(const struct block *, block, &merger.shapes->flow.blocks)
		scan_block(&merger, block->ir);
	vec_for_each(struct vec *, run, &merger.runs)
		merge_run((struct member **)run->items, run->count);
	if (merger.runs.count)
		kernel->shapes = NULL;
	return merger.runs.count;
}

bool merge_neighbours(struct kernel *kernel)
{
	bool changed = merge_all(kernel, LLVMStore);
	changed |= merge_all(kernel, LLVMLoad);
	if (changed)
		tidy_up(kernel);
	return changed;
}
