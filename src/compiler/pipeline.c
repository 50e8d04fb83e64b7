#include "compiler/pipeline.h"

#include "compiler/check/check.h"
#include "compiler/emit/emit.h"
#include "compiler/lines/lines.h"
#include "compiler/lower/lower.h"
#include "compiler/plan/plan.h"
#include "compiler/transform/transform.h"
#include "util/host_time.h"

#include <llvm-c/Analysis.h>
#include <stdio.h>
#include <string.h>

enum need { REQUIRED, OPTIONAL };
enum when {
	ALWAYS,
	IN_LANES,
	OVER_GROUPS /* In lanes that are groups. */,
	ALONE,
	WITH_LINES,
	CHECKED,
	AFTER_A_CHANGE /* By the step before. */
};

static step_fn verify;

/*
 * An optional step can be switched off, and the reference mode has none of them. One without a function is a
 * choice of the plan's or the runtime's, and stands where that choice is made.
 */
static const struct step {
	const char *name;
	enum need need;
	enum when when;
	step_fn *run;
	enum choice choice;
	const char *summary;
} pipeline[] = {
	/* clang-format off */
	{ "load", REQUIRED, ALWAYS, load_kernel, 0, "takes the kernel and what it calls out of the program" },
	{ "block-accesses", REQUIRED, ALWAYS, lower_block_accesses, 0,
	  "writes a sub-group's block reads and writes as each item's own" },
	{ "lines", REQUIRED, WITH_LINES, collect_lines, 0, "finds the source lines, for a line profile" },
	{ "line-facts", REQUIRED, WITH_LINES, note_source_facts, 0, "notes what may make each slow" },
	{ "count", REQUIRED, ALWAYS, count_source_operations, 0, "adds the exact counters, if they are on" },
	{ "line-sites", REQUIRED, WITH_LINES, assign_sites, 0, "gives each count its line" },
	{ "roundings", REQUIRED, ALWAYS, settle_roundings, 0, "makes relaxed arithmetic the same in every variant" },
	{ "component-stores", REQUIRED, ALWAYS, store_components, 0, "stores only the components that are named" },
	{ "checks", REQUIRED, CHECKED, add_checks, 0, "adds the tests of chronocl check" },
	{ "builtins", REQUIRED, ALWAYS, add_builtins, 0, "links the builtin library" },
	{ "retarget", REQUIRED, ALWAYS, retarget, 0, "moves from spir64 to the host" },
	{ "guards", REQUIRED, ALWAYS, add_guards, 0, "keeps integer divisions from trapping" },
	{ "item", REQUIRED, ALWAYS, create_item_function, 0, "makes the entry, which runs one work-item" },
	{ "inline", OPTIONAL, ALWAYS, inline_calls, 0, "inlines functions, within a budget" },
	{ "calls", REQUIRED, ALWAYS, lower_calls, 0, "passes the work-item to the functions that remain" },
	{ "primitives", REQUIRED, ALWAYS, lower_primitives, 0, "replaces the ids, sizes and barriers" },
	{ "printf", REQUIRED, ALWAYS, lower_printf, 0, "packs the arguments of printf" },
	{ "forward-volatile", OPTIONAL, ALWAYS, forward_volatile_values, 0,
	  "keeps a volatile integer that is written once in a register" },
	{ "alias-tags", OPTIONAL, ALWAYS, tag_accesses, 0, "marks accesses that cannot meet" },
	{ "optimise-item", OPTIONAL, ALWAYS, optimise_item, 0, "runs LLVM's scalar optimisations" },
	{ "prune-checks", REQUIRED, CHECKED, prune_checks, 0, "removes those that cannot fail" },
	{ "merge-counts", REQUIRED, ALWAYS, merge_counts, 0, "leaves one count of each kind in a block" },
	{ "defer-atomics", OPTIONAL, ALWAYS, mark_deferred_additions, 0, "puts off additions that nobody reads" },

	{ STEP_GROUP_SIZE, OPTIONAL, ALWAYS, NULL, CHOICE_GROUP_SIZE, "compiles for one size of work-group" },
	{ STEP_MERGE_GROUPS, OPTIONAL, ALWAYS, NULL, CHOICE_MERGED_GROUPS, "lets a chunk span work-groups" },
	{ STEP_SWAP_DIMENSIONS, OPTIONAL, ALWAYS, NULL, CHOICE_SWAPPED_DIMENSIONS,
	  "runs lanes along the dimension in which memory is dense" },
	{ "plan-limits", REQUIRED, ALWAYS, plan_limits, 0, "finds the largest chunk that the launch allows" },
	{ "canonicalise", REQUIRED, IN_LANES, prepare_for_lanes, 0, "makes control flow reducible and two-way" },
	{ "item-lanes", OPTIONAL, IN_LANES, NULL, CHOICE_ITEM_LANES, "gives the lanes neighbouring work-items" },
	{ "group-lanes", OPTIONAL, IN_LANES, NULL, CHOICE_GROUP_LANES, "gives the lanes neighbouring work-groups" },
	{ "plan-axis", REQUIRED, IN_LANES, plan_axis, 0, "decides between those two" },
	{ "whole-vectors", OPTIONAL, IN_LANES, NULL, CHOICE_WHOLE_VECTORS, "keeps the program's vectors whole" },
	{ "plan-layout", REQUIRED, IN_LANES, plan_layout, 0, "decides what becomes of the program's vectors" },
	{ "split-vectors", OPTIONAL, IN_LANES, split_vectors, 0, "splits them into components" },
	{ "expand-copies", OPTIONAL, IN_LANES, expand_copies, 0, "writes memcpy and memset as loads and stores" },
	{ "share-tables", OPTIONAL, IN_LANES, share_tables, 0, "gives all lanes one copy of a constant array" },
	{ "plan-sub-groups", REQUIRED, IN_LANES, plan_sub_groups, 0, "decides how many sub-groups a chunk has" },
	{ "join-sub-groups", OPTIONAL, IN_LANES, join_sub_groups, CHOICE_JOINED_SUB_GROUPS,
	  "gives a chunk several sub-groups" },
	{ "interleave-private", OPTIONAL, IN_LANES, interleave_private_memory, 0,
	  "interleaves the lanes' private arrays" },
	{ "separate-private", REQUIRED, IN_LANES, separate_private_memory, 0,
	  "gives each lane its copy of other private variables" },
	{ "separate-local", REQUIRED, OVER_GROUPS, separate_local_memory, 0,
	  "gives each lane its copy of local memory" },
	{ "interleave-local", OPTIONAL, OVER_GROUPS, interleave_local_memory, 0, "interleaves those copies" },
	{ "narrow-addresses", OPTIONAL, IN_LANES, narrow_addresses, 0, "computes addresses as 32-bit offsets" },
	{ "line-facts", REQUIRED, WITH_LINES, note_shape_facts, 0, NULL },
	{ "plan-payoff", REQUIRED, IN_LANES, plan_payoff, 0, "decides between lanes and one item at a time" },
	{ "scalar", REQUIRED, ALONE, return_to_scalar, 0, "returns to the code from before canonicalise" },
	{ "exchanges", REQUIRED, ALONE, lower_exchanges, 0, "lets the items of a sub-group meet through memory" },
	{ "unroll-row-walks", OPTIONAL, IN_LANES, unroll_row_walks, 0, "unrolls loops along an item's own row" },
	{ "narrow-addresses", OPTIONAL, AFTER_A_CHANGE, narrow_addresses, 0, NULL },
	{ "merge-neighbours", OPTIONAL, IN_LANES, merge_neighbours, 0, "joins an item's adjacent accesses" },
	{ "split-shared-loads", OPTIONAL, IN_LANES, split_shared_loads, 0,
	  "loads a vector that lanes share by components" },
	{ "prefetch", OPTIONAL, IN_LANES, prefetch_ahead, 0, "prefetches for loops with long strides" },
	{ "rows", OPTIONAL, IN_LANES, NULL, CHOICE_ROWS, "takes a chunk from several rows of a group" },
	{ "plan-chunk", REQUIRED, IN_LANES, plan_chunk, 0, "chooses the chunk's width and rows" },
	{ "size-private", REQUIRED, IN_LANES, size_private_memory, 0, "makes room for all lanes' variables" },
	{ "pace-chunks", OPTIONAL, IN_LANES, pace_chunks, 0, "keeps chunks that read the same columns in step" },
	{ "sink-comparisons", OPTIONAL, IN_LANES, sink_comparisons, 0, "repeats a comparison beside its branch" },

	{ "unmasked-copies", OPTIONAL, IN_LANES, NULL, CHOICE_UNMASKED_COPIES,
	  "copies blocks for when all lanes are active" },
	{ "float-division", OPTIONAL, IN_LANES, NULL, CHOICE_FLOAT_DIVISION, "divides integers in floating point" },
	{ "small-division", OPTIONAL, IN_LANES, NULL, CHOICE_SMALL_DIVISION,
	  "divides a small integer by a constant with one product" },
	{ "combined-atomics", OPTIONAL, IN_LANES, NULL, CHOICE_COMBINED_ATOMICS,
	  "makes one atomic of the lanes' updates to one address" },
	{ "register-tables", OPTIONAL, IN_LANES, NULL, CHOICE_REGISTER_TABLES, "looks small tables up by shuffles" },
	{ "lane-patterns", OPTIONAL, IN_LANES, NULL, CHOICE_LANE_PATTERNS, "loads at x / 2 and the like by shuffles" },
	{ "stride-tests", OPTIONAL, IN_LANES, NULL, CHOICE_STRIDE_TESTS, "tests for a likely stride at run time" },
	{ "masked-strides", OPTIONAL, IN_LANES, NULL, CHOICE_MASKED_STRIDES, "leaves idle lanes out of that test" },
	{ "shared-rows", OPTIONAL, IN_LANES, NULL, CHOICE_SHARED_ROWS, "lets one row's accesses serve all rows" },
	{ "streaming-stores", OPTIONAL, IN_LANES, NULL, CHOICE_STREAMING_STORES,
	  "stores a large output past the caches" },
	{ "scratch-rows", OPTIONAL, IN_LANES, NULL, CHOICE_SCRATCH_ROWS,
	  "accesses whole rows of local or private memory under a mask" },
	{ "page-tests", OPTIONAL, IN_LANES, NULL, CHOICE_PAGE_TESTS, "loads idle lanes too if they share a page" },
	{ "gathers", OPTIONAL, IN_LANES, NULL, CHOICE_GATHERS, "uses the processor's gathers" },
	{ "scatters", OPTIONAL, IN_LANES, NULL, CHOICE_SCATTERS, "uses its scatters for stores under a mask" },
	{ "transposes", OPTIONAL, IN_LANES, NULL, CHOICE_TRANSPOSES, "moves each lane's vector whole, and transposes" },
	{ "permutes", OPTIONAL, IN_LANES, NULL, CHOICE_PERMUTES, "moves adjacent vectors in whole registers instead" },
	{ "spaced-stores", OPTIONAL, IN_LANES, NULL, CHOICE_SPACED_STORES, "stores parts of small records under a fixed mask" },
	{ "windows", OPTIONAL, IN_LANES, NULL, CHOICE_WINDOWS, "loads lanes that lie close together by a permutation" },
	{ "row-steps", OPTIONAL, IN_LANES, NULL, CHOICE_ROW_STEPS, "finds each row's address from the first's" },
	{ "word-moves", OPTIONAL, IN_LANES, NULL, CHOICE_WORD_MOVES, "moves vectors of small elements as words" },
	{ "plan", REQUIRED, IN_LANES, plan_emission, 0, "chooses the form of each access and block" },
	{ "line-facts", REQUIRED, WITH_LINES, note_code_facts, 0, NULL },
	{ "vectorise", OPTIONAL, IN_LANES, vectorise, CHOICE_LANES, "writes the functions that run a chunk" },
	{ "group-barriers", OPTIONAL, ALWAYS, drop_group_barriers, 0, "drops those of a chunk that is a whole group" },
	{ "optimise-scalar", OPTIONAL, ALONE, optimise_scalar, 0, "runs LLVM's vectorisers on an item alone" },

	{ "lower-checks", REQUIRED, CHECKED, lower_checks, 0, "calls the checker" },
	{ "lower-counts", REQUIRED, ALWAYS, lower_counts, 0, "adds the counts up in memory" },
	{ "vector-library", REQUIRED, ALWAYS, lower_vector_library_calls, 0, "calls SLEEF a register at a time" },
	{ "defer-atomics", OPTIONAL, ALWAYS, sum_deferred_additions, 0, NULL },
	{ "local-atomics", OPTIONAL, ALWAYS, unlock_local_atomics, 0, "takes no bus lock for local memory" },
	{ "ordering", REQUIRED, ALWAYS, order_atomics, 0, "keeps accesses from passing an atomic whose result is used" },
	{ "test-extremes", OPTIONAL, ALWAYS, test_extremes, 0, "skips an atomic minimum that changes nothing" },
	{ "variables", REQUIRED, ALWAYS, place_variables, 0, "places local and private variables in scratch" },
	{ "recompute-phis", OPTIONAL, ALWAYS, NULL, CHOICE_RECOMPUTED_PHIS,
	  "does not save across a barrier what is the same cheap value on every path" },
	{ "barriers", REQUIRED, ALWAYS, split_at_barriers, 0, "makes the entry a coroutine" },
	{ "debug-variables", REQUIRED, ALWAYS, place_debug_variables, 0,
	  "tells a debugger where the variables and the work-item's ids are" },
	{ "alignment", REQUIRED, ALWAYS, relax_alignment, 0, "allows for memory that the host has aligned less" },
	{ "barrier-loops", OPTIONAL, ALWAYS, NULL, CHOICE_BARRIER_LOOPS,
	  "gives the code after each barrier its own loop over the chunks" },
	{ "unroll-items", OPTIONAL, ALWAYS, NULL, CHOICE_UNROLLED_ITEMS, "runs several short items in each trip" },
	{ "group-loop", REQUIRED, ALWAYS, create_group_loop, 0, "adds the loops over groups and chunks" },
	{ "verify", REQUIRED, ALWAYS, verify, 0, "checks the IR" },
	{ "optimise-group", OPTIONAL, ALWAYS, optimise_group, 0, "runs LLVM's optimisations on those loops" },
	{ "wide-masks", OPTIONAL, IN_LANES, keep_masks_wide, 0, "passes masks between blocks as words" },
	{ "ternary-logic", OPTIONAL, ALWAYS, fuse_ternary_logic, 0, "makes one instruction of logic on three vectors" },
	{ "export", REQUIRED, ALWAYS, export_code, 0, "adds what the runtime looks up" },
	/* clang-format on */
};

#define for_each_step(step) \
	for (const struct step *(step) = pipeline; (step) < pipeline + ARRAY_SIZE(pipeline); (step)++)

void list_steps(void)
{
	for_each_step(step)
		if (step->summary)
			printf("%s\t%s\t%s\n", step->name, step->need == OPTIONAL ? "optional" : "required",
			       step->summary);
}

static void check_names(const char *list, bool must_be_optional)
{
	char *rest = format_text("%s", list ? list : "");
	for (const char *name; (name = strsep(&rest, ", "));) {
		const struct step *found = NULL;
		for_each_step(step)
			found = !strcmp(name, step->name) ? step : found;
		if (!found && *name && strcmp(name, "all") != 0)
			fail(COMPILER_REJECTED, "there is no step named '%s'; `chronocl-cc steps` lists them",
			     name);
		if (found && must_be_optional && found->need == REQUIRED)
			fail(COMPILER_REJECTED,
			     "the step '%s' cannot be switched off, since no kernel runs without it", name);
	}
}

static void verify_after(const struct kernel *kernel, const char *step)
{
	char *message;
	if (LLVMVerifyModule(kernel->ir, LLVMReturnStatusAction, &message))
		fail(COMPILER_REJECTED, "internal compiler error%s%s: %s", step ? " after " : "",
		     step ? step : "", message);
}

static bool verify(struct kernel *kernel)
{
	verify_after(kernel, NULL);
	return false;
}

static void print(const struct kernel *kernel, const char *moment, const struct step *step)
{
	fprintf(stderr, "; %s %s\n%s", moment, step->name, LLVMPrintModuleToString(kernel->ir));
}

static bool is_due(const struct kernel *kernel, const struct step *step, bool last_changed)
{
	if (step->when == WITH_LINES)
		return kernel->lines;
	if (step->when == CHECKED)
		return has_flag(kernel, VARIANT_CHECKED);
	if (step->when == OVER_GROUPS)
		return kernel->plan->spans_groups;
	if (step->when == IN_LANES || step->when == ALONE)
		return !kernel->plan->scalar_reason == (step->when == IN_LANES);
	return step->when == ALWAYS || last_changed;
}

void print_time(uint64_t start_ns, const char *what)
{
	fprintf(stderr, "%9.2f ms  %s\n", (host_time_ns() - start_ns) * 1e-6, what);
}

static bool run_step(struct kernel *kernel, const struct step *step, const struct pipeline_options *options)
{
	uint64_t start_ns = host_time_ns();
	bool changed = step->run(kernel);
	if (changed)
		kernel->shapes = NULL;
	if (options->time_steps)
		print_time(start_ns, step->name);
	if (names_step(options->verify_after, step->name))
		verify_after(kernel, step->name);
	return changed;
}

void run_pipeline(struct kernel *kernel, const struct pipeline_options *options)
{
	check_names(options->disable, true);
	check_names(options->print_before, false);
	check_names(options->print_after, false);
	check_names(options->verify_after, false);
	const char *disable = has_flag(kernel, VARIANT_REFERENCE) ? "all" : options->disable;
	for_each_step(step)
		kernel->allowed_choices |= names_step(disable, step->name) ? 0 : step->choice;

	bool changed[ARRAY_SIZE(pipeline)] = { false }, last_changed = false;
	for_each_step(step) {
		bool runs = step->run && is_due(kernel, step, last_changed) &&
		            !(step->need == OPTIONAL && names_step(disable, step->name));
		if (kernel->ir && names_step(options->print_before, step->name))
			print(kernel, "before", step);
		last_changed = changed[step - pipeline] = runs && run_step(kernel, step, options);
		if (names_step(options->print_after, step->name))
			print(kernel, "after", step);
		if (runs && step->run == plan_emission && names_step(options->print_after, step->name))
			print_plan(kernel);
	}

	const char *applied = "";
	bool was_undone = kernel->plan->scalar_reason;
	for_each_step(step)
		if (step->need == OPTIONAL && step->summary &&
		    !(was_undone && (step->when == IN_LANES || step->when == OVER_GROUPS)) &&
		    (changed[step - pipeline] || kernel->used_choices & step->choice))
			applied = format_text("%s %s", applied, step->name);
	explain(kernel, "applied:%s", applied);
}
