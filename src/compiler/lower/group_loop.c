/*
 * Creates the kernel_run_fn: loops over the work-groups, and over the chunks of each.
 *
 * Scratch:  | margin | local variables | local arguments | frames | margin | deferred sums |
 *
 * A kernel with barriers has a frame for each chunk, which ends with the chunk's state. Others share one.
 * Where lanes are groups, the loops are those of the first lane's group, and there is local memory for all.
 */
#include "compiler/lower/looper.h"
#include "compiler/transform/transform.h"

#include <llvm-c/DebugInfo.h>

enum run_param { RUN_LAUNCH, RUN_ARGS, RUN_SCRATCH, RUN_COUNTS, RUN_FIRST_GROUP, RUN_END_GROUP, RUN_PARAMS };

/* Narrower groups that are merged run in tiles of about their own width, which keeps their locality. */
enum { WIDE_GROUP = 128, TALLEST_TILE = 64 };

/* Sets the box's extent in one dimension to `groups` groups from `group` on, less what lies past the end. */
static void cover_groups(struct looper *l, struct box *box, int d, LLVMValueRef group, LLVMValueRef groups)
{
	LLVMValueRef start =
		build_umin(l->b, LLVMBuildMul(l->b, group, l->local_size[d], ""), l->global_size[d]);
	box->origin[d] = LLVMBuildAdd(l->b, start, l->global_offset[d], "");
	box->size[d] = build_umin(l->b, LLVMBuildMul(l->b, groups, l->local_size[d], ""),
	                          LLVMBuildSub(l->b, l->global_size[d], start, ""));
}

/* Rounds a group up to one that starts a chunk. Every caller does so, so each item is run by exactly one. */
static LLVMValueRef next_chunk_boundary(struct looper *l, LLVMValueRef group)
{
	LLVMValueRef width = const_i64(l->kernel->plan->width),
		     bits = LLVMBuildOr(l->b, l->local_size[0], width, "");
	LLVMValueRef shift = build_intrinsic(l->b, "llvm.cttz", (LLVMTypeRef[]){ LLVMInt64Type() }, 1,
	                                     (LLVMValueRef[]){ bits, const_int(LLVMInt1Type(), true) });
	LLVMValueRef slack = LLVMBuildSub(l->b, LLVMBuildLShr(l->b, width, shift, ""), const_i64(1), "");
	return LLVMBuildAnd(l->b, LLVMBuildAdd(l->b, group, slack, ""), LLVMBuildNot(l->b, slack, ""), "");
}

static void run_merged_groups(struct looper *l, struct box *box, LLVMValueRef group, LLVMValueRef groups)
{
	LLVMValueRef first = next_chunk_boundary(l, group);
	LLVMValueRef end = next_chunk_boundary(l, LLVMBuildAdd(l->b, group, groups, ""));
	cover_groups(l, box, 0, first, LLVMBuildSub(l->b, end, first, ""));
	LLVMBasicBlockRef done = add_block(l->b), some = add_block(l->b);
	LLVMBuildCondBr(l->b, LLVMBuildIsNull(l->b, box->size[0], ""), done, some);
	LLVMPositionBuilderAtEnd(l->b, some);

	LLVMValueRef tiled = LLVMBuildAnd(
		l->b, LLVMBuildICmp(l->b, LLVMIntUGT, box->size[1], const_i64(l->kernel->plan->rows), ""),
		LLVMBuildICmp(l->b, LLVMIntULT, l->local_size[0], const_i64(WIDE_GROUP), ""), "");
	tiled = LLVMBuildAnd(l->b, tiled,
	                     LLVMBuildICmp(l->b, LLVMIntULE, box->size[1], const_i64(TALLEST_TILE), ""), "");
	LLVMValueRef slack = const_i64(max_u64(l->kernel->plan->width, 16) - 1);
	LLVMValueRef rounded = LLVMBuildAnd(l->b, LLVMBuildAdd(l->b, l->local_size[0], slack, ""),
	                                    LLVMBuildNot(l->b, slack, ""), "");
	LLVMValueRef tile_width = LLVMBuildSelect(l->b, tiled, rounded, box->size[0], "");
	struct counted_loop tiles = begin_loop(l->b, LLVMInt64Type());
	struct box tile = *box;
	tile.origin[0] = LLVMBuildAdd(l->b, box->origin[0], tiles.index, "");
	tile.size[0] = build_umin(l->b, tile_width, LLVMBuildSub(l->b, box->size[0], tiles.index, ""));
	run_free_chunks(l, &tile);
	end_loop(l->b, tiles, tile_width, box->size[0]);
	LLVMBuildBr(l->b, done);
	LLVMPositionBuilderAtEnd(l->b, done);
}

static void run_groups(struct looper *l)
{
	LLVMValueRef number = LLVMGetParam(l->run, RUN_FIRST_GROUP), digits[3], group[3];
	LLVMValueRef left =
		new_run_variable(l, LLVMBuildSub(l->b, LLVMGetParam(l->run, RUN_END_GROUP), number, ""));
	for (int d = 0; d < 3; d++)
		digits[d] = new_run_variable(l, const_i64(0));
	/* The divisions would be a good part of a small launch's time. */
	LLVMBasicBlockRef found = add_block(l->b), later = add_block(l->b);
	LLVMBuildCondBr(l->b, LLVMBuildIsNull(l->b, number, ""), found, later);
	LLVMPositionBuilderAtEnd(l->b, later);
	for (int i = 0; i < 3; i++) {
		unsigned d = l->order[i];
		LLVMBuildStore(l->b, i < 2 ? LLVMBuildURem(l->b, number, l->group_count[d], "") : number,
		               digits[d]);
		number = LLVMBuildUDiv(l->b, number, l->group_count[d], "");
	}
	LLVMBuildBr(l->b, found);
	LLVMPositionBuilderAtEnd(l->b, found);

	LLVMBasicBlockRef header = enter_block(l);
	LLVMValueRef steps[3] = { const_i64(1), const_i64(1), const_i64(1) };
	struct box box;
	for (int d = 0; d < 3; d++) {
		group[d] = read_run_variable(l, digits[d]);
		cover_groups(l, &box, d, group[d], const_i64(1));
		if (l->kernel->variant.local_size[d])
			box.size[d] = l->local_size[d];
		set_param(l, ITEM_GROUP_ID + d, group[d]);
		set_param(l, ITEM_GROUP_SIZE + d, box.size[d]);
	}
	for (int d = 1; d < 3 && has_flag(l->kernel, VARIANT_FLAT); d++) {
		box.size[0] = LLVMBuildMul(l->b, box.size[0], box.size[d], "");
		box.size[d] = const_i64(1);
	}
	LLVMValueRef left_in_row = build_umin(l->b, read_run_variable(l, left),
	                                      LLVMBuildSub(l->b, l->group_count[0], group[0], ""));
	if (l->kernel->plan->spans_groups)
		steps[0] = count_lanes(l, left_in_row);
	if (l->kernel->used_choices & CHOICE_MERGED_GROUPS) {
		steps[0] = left_in_row;
		run_merged_groups(l, &box, group[0], steps[0]);
	} else if (l->kernel->scratch.has_barriers) {
		run_waiting_chunks(l, &box);
	} else {
		run_free_chunks(l, &box);
	}
	advance(l, digits, steps, l->group_count);
	LLVMBuildStore(l->b, LLVMBuildSub(l->b, read_run_variable(l, left), steps[0], ""), left);
	repeat_if(l, LLVMBuildIsNotNull(l->b, read_run_variable(l, left), ""), header);
}

static void read_launch(struct looper *l)
{
	LLVMValueRef launch = l->params[ITEM_LAUNCH] = LLVMGetParam(l->run, RUN_LAUNCH);
	LLVMTypeRef i64 = LLVMInt64Type();
	for (int d = 0; d < 3; d++) {
		l->global_size[d] =
			build_fixed_load(l->b, i64, launch, offsetof(struct kernel_launch, global_size[d]));
		l->global_offset[d] =
			build_fixed_load(l->b, i64, launch, offsetof(struct kernel_launch, global_offset[d]));
		l->group_count[d] =
			build_fixed_load(l->b, i64, launch, offsetof(struct kernel_launch, group_count[d]));
		l->local_size[d] =
			LLVMBuildZExt(l->b,
		                      build_fixed_load(l->b, LLVMInt32Type(), launch,
		                                       offsetof(struct kernel_launch, local_size[d])),
		                      i64, "");
		if (l->kernel->variant.local_size[d])
			l->local_size[d] = const_i64(l->kernel->variant.local_size[d]);
	}
}

static void divide_scratch(struct looper *l)
{
	LLVMValueRef *params = l->params, frames = const_i64(l->kernel->scratch.frame_bytes);
	for (int d = 0; l->kernel->scratch.has_barriers && d < 3; d++) {
		LLVMValueRef last = LLVMBuildSub(l->b, l->local_size[d], const_i64(1), "");
		LLVMValueRef chunks = LLVMBuildAdd(l->b, LLVMBuildUDiv(l->b, last, chunk_extent(l, d), ""),
		                                   const_i64(1), "");
		frames = LLVMBuildMul(l->b, frames, chunks, "");
	}
	LLVMValueRef argument_bytes = build_fixed_load(l->b, LLVMInt64Type(), params[ITEM_LAUNCH],
	                                               offsetof(struct kernel_launch, local_bytes));
	argument_bytes = LLVMBuildMul(l->b, argument_bytes, const_i64(plan_groups(l->kernel->plan)), "");
	params[ITEM_LOCAL_VARIABLES] =
		build_offset(l->b, LLVMGetParam(l->run, RUN_SCRATCH), const_i64(SCRATCH_MARGIN));
	params[ITEM_LOCAL_ARGS] =
		build_offset(l->b, params[ITEM_LOCAL_VARIABLES], const_i64(l->kernel->scratch.local_bytes));
	params[ITEM_FRAMES_START] = params[ITEM_FRAME] =
		build_offset(l->b, params[ITEM_LOCAL_ARGS], argument_bytes);
	params[ITEM_FRAMES_END] = build_offset(l->b, params[ITEM_FRAMES_START], frames);
	LLVMValueRef table = LLVMBuildAdd(l->b, frames, const_i64(SCRATCH_MARGIN + 7), "");
	params[ITEM_DEFERRED_SUMS] =
		build_offset(l->b, params[ITEM_FRAMES_START], LLVMBuildAnd(l->b, table, const_i64(-8), ""));
}

static LLVMValueRef declare_run(const struct kernel *kernel)
{
	LLVMTypeRef types[RUN_PARAMS];
	for (int i = 0; i < RUN_PARAMS; i++)
		types[i] = i < RUN_FIRST_GROUP ? pointer_type(SPACE_PRIVATE) : LLVMInt64Type();
	LLVMValueRef run = LLVMAddFunction(kernel->ir, format_text("%s.groups", kernel->info->name),
	                                   LLVMFunctionType(LLVMVoidType(), types, RUN_PARAMS, false));
	LLVMSetVisibility(run, LLVMHiddenVisibility);
	add_frame_attributes(run);
	add_attribute(run, RUN_LAUNCH + 1, "dereferenceable", sizeof(struct kernel_launch));
	if (kernel->info->args_bytes)
		add_attribute(run, RUN_ARGS + 1, "dereferenceable", kernel->info->args_bytes);
	add_attribute(run, RUN_SCRATCH + 1, "noalias", 0);
	return run;
}

/* Gives the loops the kernel's own line, so that a profile does not charge them to its first or last. */
static void locate_loops(const struct kernel *kernel, const struct map *own)
{
	LLVMMetadataRef place = LLVMDIBuilderCreateDebugLocation(LLVMGetGlobalContext(),
	                                                         LLVMDISubprogramGetLine(kernel->subprogram),
	                                                         0, kernel->subprogram, NULL);
	for_each_instruction(instruction, kernel->run)
		if (map_get(own, instruction) && !LLVMGetDebugLocLine(instruction))
			LLVMInstructionSetDebugLoc(instruction, place);
}

/* The kernel's own code has the name that perf and gdb show. A suffix keeps it apart from C's names. */
static void settle_entry(struct kernel *kernel)
{
	LLVMValueRef entry = kernel->entry;
	LLVMSetLinkage(entry, LLVMInternalLinkage);
	set_name(entry, format_text("%s.kernel", kernel->info->name));
	remove_attribute(entry, LLVMAttributeFunctionIndex, "convergent");
	for (int param = ITEM_LOCAL_ID; param < ITEM_PARAMS; param++)
		remove_attribute(entry, param + 1, "range");
	if (!inlines_entry(kernel))
		return;
	/* Or else each call would get a copy of every variable. */
	if (kernel->used_choices & CHOICE_BARRIER_LOOPS)
		apply_passes(kernel, "function(sroa<preserve-cfg>)");
	add_attribute(entry, LLVMAttributeFunctionIndex, "alwaysinline", 0);
	LLVMSetSubprogram(entry, NULL);
	struct map own = { 0 };
	for_each_instruction(instruction, kernel->run)
		if (kernel->lines && kernel->subprogram)
			map_add(&own, instruction);
	apply_passes(kernel, "always-inline,globaldce");
	if (own.count)
		locate_loops(kernel, &own);
	set_name(kernel->run, format_text("%s.kernel", kernel->info->name));
	LLVMSetSubprogram(kernel->run, kernel->subprogram);
}

static LLVMValueRef zeroed_words(struct looper *l, unsigned count)
{
	LLVMValueRef words = build_entry_alloca(l->run, LLVMArrayType2(LLVMInt64Type(), count));
	LLVMBuildMemSet(l->b, words, const_int(LLVMInt8Type(), 0), const_i64(8 * (uint64_t)count), 8);
	return words;
}

bool create_group_loop(struct kernel *kernel)
{
	/* A frame ends with the chunk's state. Frames that hold nothing else share their cache lines. */
	struct scratch *scratch = &kernel->scratch;
	scratch->frame_bytes = align_up(scratch->frame_bytes + (scratch->has_barriers ? 4 : 0),
	                                scratch->frame_bytes ? KERNEL_ALIGNMENT : 4);

	struct looper l = { .kernel = kernel, .run = declare_run(kernel) };
	for (unsigned i = 0; i < 3; i++)
		l.order[i] = kernel->plan->keeps_order ? swapped_dimension(kernel, i) : i;
	l.b = builder_in(LLVMAppendBasicBlock(l.run, ""));
	l.params[ITEM_ARGS] = LLVMGetParam(l.run, RUN_ARGS);
	l.params[ITEM_COUNTS] = zeroed_words(&l, kernel->scratch.count_sums.count);
	l.params[ITEM_WINDOW_MISSES] =
		zeroed_words(&l, kernel->used_choices & CHOICE_WINDOWS ? WINDOW_COUNTERS / 8 : 0);
	l.params[ITEM_LANE] = l.params[ITEM_SUB_GROUP] = const_i32(0);
	l.params[ITEM_LANE_COUNT] = const_i32(kernel->plan->width * kernel->plan->rows);
	l.params[ITEM_STATE] = const_i32(STATE_START);
	if (kernel->flushes_subnormals)
		build_float_mode(l.b, true);
	read_launch(&l);
	divide_scratch(&l);
	begin_deferred_sums(kernel, l.b, l.params[ITEM_DEFERRED_SUMS]);
	run_groups(&l);
	end_deferred_sums(kernel, l.b, l.params[ITEM_DEFERRED_SUMS]);
	if (has_flag(kernel, VARIANT_COUNTING))
		add_up_counts(kernel, l.b, l.params[ITEM_COUNTS], LLVMGetParam(l.run, RUN_COUNTS),
		              LLVMBuildSub(l.b, LLVMGetParam(l.run, RUN_END_GROUP),
		                           LLVMGetParam(l.run, RUN_FIRST_GROUP), ""));
	if (kernel->used_choices & CHOICE_STREAMING_STORES)
		build_store_drain(l.b);
	if (kernel->flushes_subnormals)
		build_float_mode(l.b, false);
	LLVMBuildRetVoid(l.b);
	kernel->run = l.run;
	settle_entry(kernel);
	kernel->entry = NULL;
	return true;
}
