/*
 * Where lanes are far apart in memory but each touches a run of neighbouring elements, one vector access for
 * each lane and a transpose beat a gather for each element. This finds such runs: struct fields, pixels, and,
 * once its loop is unrolled, a row that each work-item walks along.
 *
 *   before:  load float, %q   load float, %q + 4   load float, %q + 8   load float, %q + 12
 *   after:   load <4 x float>, %q
 */
#include "compiler/vectorise/steps.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_RUN = 16 };

bool may_have_neighbours(const struct shapes *shapes, LLVMValueRef access)
{
	if (!is_plain_access(access) || is_vector(accessed_type(access)) ||
	    is_aggregate(accessed_type(access)))
		return false;
	struct shape shape = shape_of(shapes, address_of(access));
	uint64_t size = stored_size(accessed_type(access));
	return is_power_of_two(size) && size <= 8 && accessed_type(access) != LLVMInt1Type() &&
	       (shape.kind == SHAPE_VARYING || shape.stride > (int64_t)size);
}

bool orders_memory(LLVMValueRef instruction)
{
	return LLVMIsAFenceInst(instruction) || (LLVMIsACallInst(instruction) && !is_pure_call(instruction) &&
	                                         strcmp(callee_name(instruction), COUNT_SYMBOL) != 0);
}

struct member {
	LLVMValueRef access;
	struct address address;
	unsigned position;
};

static bool same_series(const struct member *a, const struct member *b)
{
	return a->address.base == b->address.base && a->address.offset == b->address.offset &&
	       accessed_type(a->access) == accessed_type(b->access) &&
	       opcode_of(a->access) == opcode_of(b->access);
}

static int by_constant(const void *left, const void *right)
{
	const struct member *a = *(const struct member *const *)left,
			    *b = *(const struct member *const *)right;
	return (a->address.constant > b->address.constant) - (a->address.constant < b->address.constant);
}

/* A load moves up to the first of its run, a store down to the last. */
static void merge_run(struct member **run, unsigned count)
{
	bool stores = LLVMIsAStoreInst(run[0]->access);
	const struct member *place = run[0];
	for (unsigned i = 1; i < count; i++)
		if ((run[i]->position > place->position) == stores)
			place = run[i];
	LLVMBuilderRef builder = builder_before(place->access);
	struct address first = run[0]->address;
	LLVMValueRef address = address_of(place->access);
	if (place->address.constant)
		address = LLVMGetOperand(address, 0);
	address = build_offset(builder, address, const_i64(first.constant));

	LLVMTypeRef type = LLVMVectorType(accessed_type(place->access), count);
	unsigned alignment = LLVMGetAlignment(run[0]->access);
	LLVMValueRef whole = stores ? LLVMGetPoison(type) : build_load(builder, type, address, alignment);
	for (unsigned i = 0; i < count; i++) {
		if (stores)
			whole = LLVMBuildInsertElement(builder, whole, LLVMGetOperand(run[i]->access, 0),
			                               const_i32(i), "");
		else
			LLVMReplaceAllUsesWith(run[i]->access,
			                       LLVMBuildExtractElement(builder_before(run[i]->access), whole,
			                                               const_i32(i), ""));
	}
	LLVMValueRef merged = stores ? build_store(builder, whole, address, alignment) : whole;
	unsigned tag = LLVMGetMDKindID("tbaa", 4);
	LLVMSetMetadata(merged, tag, LLVMGetMetadata(place->access, tag));
	for (unsigned i = 0; i < count; i++)
		LLVMInstructionEraseFromParent(run[i]->access);
}

struct merger {
	const struct shapes *shapes;
	LLVMOpcode opcode; /* Of the accesses that move. */
	struct vec runs;   /* struct vec of struct member */
};

static void find_runs(struct merger *merger, struct vec *series)
{
	if (series->count < 2)
		return;
	qsort(series->items, series->count, sizeof *series->items, by_constant);
	struct member **members = (struct member **)series->items;
	int64_t size = stored_size(accessed_type(members[0]->access));
	struct shape shape = shape_of(merger->shapes, address_of(members[0]->access));
	unsigned longest =
		shape.kind == SHAPE_VARYING ? LONGEST_RUN : min_u64(shape.stride / size, LONGEST_RUN);
	for (unsigned first = 0, end; first < series->count; first = end) {
		struct vec *run = NEW(struct vec, 1);
		for (end = first;
		     end < series->count && run->count < longest &&
		     members[end]->address.constant == members[first]->address.constant + run->count * size;
		     end++)
			vec_push(run, members[end]);
		if (run->count > 1)
			vec_push(&merger->runs, run);
	}
}

static bool is_load(const struct member *member)
{
	return LLVMIsALoadInst(member->access);
}

/* Whether two plain accesses must keep their order. */
static bool conflicts(const struct member *a, const struct member *b)
{
	if ((is_load(a) && is_load(b)) || lie_in_different_objects(a->access, b->access))
		return false;
	if (a->address.base != b->address.base || a->address.offset != b->address.offset)
		return true;
	return a->address.constant < b->address.constant + (int64_t)stored_size(accessed_type(b->access)) &&
	       b->address.constant < a->address.constant + (int64_t)stored_size(accessed_type(a->access));
}

static bool conflicts_with_any(const struct member *member, const struct vec *others)
{
	vec_for_each(const struct member *, other, others)
		if (conflicts(member, other))
			return true;
	return false;
}

/* Loads, or stores, that differ by constants and may still be brought together. */
struct series {
	struct vec members;
	struct vec stores_passed; /* By a load that joins now. */
};

static bool must_end(const struct series *series, const struct member *next)
{
	enum { MOST_COMPARED = 64 };
	const struct member *first = series->members.items[0];
	if (!is_load(first))
		return series->members.count == MOST_COMPARED || conflicts_with_any(next, &series->members);
	return series->stores_passed.count == MOST_COMPARED ||
	       (same_series(first, next) && conflicts_with_any(next, &series->stores_passed));
}

/* Ends the series that cannot go on past the access, or all if it is NULL. */
static void end_series(struct merger *merger, struct vec *open, const struct member *next)
{
	unsigned kept = 0;
	vec_for_each(struct series *, series, open) {
		if (!next || must_end(series, next))
			find_runs(merger, &series->members);
		else
			open->items[kept++] = series;
	}
	open->count = kept;
}

static void add_to_series(const struct merger *merger, struct vec *open, struct member *member)
{
	struct series *own = NULL;
	vec_for_each(struct series *, series, open) {
		if (same_series(series->members.items[0], member))
			own = series;
		else if (!is_load(member) && is_load(series->members.items[0]))
			vec_push(&series->stores_passed, member);
	}
	if (opcode_of(member->access) != merger->opcode ||
	    !may_have_neighbours(merger->shapes, member->access))
		return;
	if (!own)
		vec_push(open, own = NEW(struct series, 1));
	vec_push(&own->members, member);
}

static void scan_block(struct merger *merger, LLVMBasicBlockRef block)
{
	struct vec open = { 0 };
	unsigned position = 0;
	for_each_instruction_in(instruction, block) {
		if (is_plain_access(instruction)) {
			struct member *member = NEW(struct member, 1);
			*member = (struct member){ instruction, split_address(address_of(instruction)),
				                   position++ };
			end_series(merger, &open, member);
			add_to_series(merger, &open, member);
		} else if (address_of(instruction) || orders_memory(instruction)) {
			end_series(merger, &open, NULL);
		}
	}
	end_series(merger, &open, NULL);
}

static bool merge_all(const struct shapes *shapes, LLVMOpcode opcode)
{
	struct merger merger = { .shapes = shapes, .opcode = opcode };
	for_each_block(block, shapes->kernel->function)
		scan_block(&merger, block);
	vec_for_each(struct vec *, run, &merger.runs)
		merge_run((struct member **)run->items, run->count);
	return merger.runs.count;
}

/*
 * Accesses that all move the same way change places only with those that they pass in the present order, and
 * each of those has been checked. A load that rises could meet a store that sinks, so the two take turns.
 */
bool merge_neighbours(const struct shapes *shapes)
{
	bool stores = merge_all(shapes, LLVMStore);
	struct shapes now = stores ? analyse_shapes(shapes->kernel, shapes->with_rows) : *shapes;
	return merge_all(&now, LLVMLoad) || stores;
}
