/* Chooses how a chunk makes each access, from its address's shape and whether all lanes are active. */
#include "compiler/analysis/objects.h"
#include "compiler/analysis/reorder.h"
#include "compiler/plan/planner.h"

#include <stdlib.h>

struct site {
	const struct kernel *kernel;
	const struct shapes *shapes;
	const struct plan *plan;
	LLVMValueRef instruction;
	struct affine affine;
	struct access_plan access;
	bool stores, masked;
	struct route route;
};

static bool choose(struct site *site, enum choice choice)
{
	site->route.choices |= choice & site->kernel->allowed_choices;
	return may_choose(site->kernel, choice);
}

bool is_scattered(const struct shapes *shapes, LLVMValueRef instruction)
{
	if (!address_of(instruction))
		return false;
	struct shape shape = shape_of(shapes, address_of(instruction));
	uint64_t distance = shape.stride < 0 ? -(uint64_t)shape.stride : (uint64_t)shape.stride;
	return shape.kind == SHAPE_VARYING ||
	       distance > costs_of(shapes)->widest_gap * allocated_size(accessed_type(instruction));
}

static bool reads_small_table(const struct site *site)
{
	LLVMValueRef table = site->affine.address.base;
	LLVMTypeRef type = LLVMTypeOf(site->instruction);
	if (!site->affine.address.offset || !LLVMIsAGlobalVariable(table) || !LLVMIsGlobalConstant(table) ||
	    (type != LLVMInt8Type() && type != LLVMInt32Type() && type != LLVMFloatType()))
		return false;
	const struct costs *costs = costs_of(site->shapes);
	uint64_t size = stored_size(type), bytes = allocated_size(LLVMGlobalGetValueType(table));
	return LLVMGetAlignment(site->instruction) >= size && LLVMGetAlignment(table) >= size &&
	       bytes >= size && bytes / size <= (size == 1 ? costs->table_bytes : costs->table_words);
}

/* As an S-box or a gamma curve is, whose index is a byte. */
static bool reads_bounded_table(const struct site *site)
{
	uint64_t reach = table_reach(site->shapes, site->instruction);
	return reach && reach <= costs_of(site->shapes)->permuted_table_bytes && site->access.size <= 4 &&
	       site->affine.shape.kind == SHAPE_VARYING && !site->plan->is_large &&
	       plan_lanes(site->plan) >= native_lanes(site->kernel);
}

static bool can_transpose(const struct site *site, unsigned components, unsigned lanes)
{
	if (is_vector(site->access.element) || !may_choose(site->kernel, CHOICE_TRANSPOSES))
		return false;
	unsigned square = SQUARE_BYTES / site->access.size;
	return components % square == 0 && lanes % square == 0;
}

static struct move plain(enum access_form form)
{
	return (struct move){ .form = form };
}

static struct move for_each_lane(struct site *site, enum access_form form, unsigned components,
                                 unsigned lanes)
{
	return (struct move){ .form = form,
		              .transposes = can_transpose(site, components, lanes) &&
		                            choose(site, CHOICE_TRANSPOSES) };
}

static bool can_permute(const struct site *site)
{
	const struct access_plan *access = &site->access;
	return site->kernel->target.has_wide_permutes && access->size >= 4 && access->components > 1 &&
	       is_power_of_two(access->components) &&
	       site->affine.shape.stride == (int64_t)access->size * access->components;
}

/* Local and private memory is soon loaded again, and a load waits long for a masked store. */
static bool spacing_pays(const struct site *site)
{
	const struct access_plan *access = &site->access;
	const struct target *target = &site->kernel->target;
	int64_t stride = site->affine.shape.stride, bytes = access->size * access->components;
	return site->stores && target->has_mask_registers &&
	       (access->size >= 4 || target->has_masked_bytes) && stride > bytes &&
	       stride % access->size == 0 && stride <= target->register_bytes / 4 &&
	       !is_in_scratch(address_of(site->instruction)) && !site->plan->is_large;
}

/* For lanes that are all active, or may be treated so, and lie at the stride. */
static struct move dense_form(struct site *site)
{
	const struct access_plan *access = &site->access;
	int64_t stride = site->affine.shape.stride;
	uint64_t bytes = access->size * access->components,
		 distance = stride < 0 ? -(uint64_t)stride : (uint64_t)stride;
	unsigned lanes = plan_lanes(site->plan);
	if (is_vector(access->element))
		return plain(stride == access->size ? FORM_SPAN : FORM_STRIDED);
	bool is_compact = site->stores
	                          ? distance == bytes
	                          : distance % access->size == 0 &&
	                                    distance <= max_u64(bytes, costs_of(site->shapes)->widest_gap *
	                                                                       access->size);
	if (can_permute(site) && choose(site, CHOICE_PERMUTES))
		return (struct move){ .form = FORM_SPAN, .permutes = true };
	if (spacing_pays(site) && choose(site, CHOICE_SPACED_STORES))
		return plain(FORM_SPACED);
	if (is_compact && !(stride && can_transpose(site, access->components, lanes)))
		return plain(FORM_SPAN);
	return for_each_lane(site, FORM_STRIDED, access->components, lanes);
}

static enum row_relation shared_rows(const struct site *site)
{
	return site->masked || site->plan->is_large || !may_choose(site->kernel, CHOICE_SHARED_ROWS)
	               ? ROWS_UNRELATED
	               : relate_rows(site->shapes, site->instruction);
}

static bool has_offsets(const struct site *site)
{
	const struct address *address = &site->affine.address;
	return address->offset && is_uniform(shape_of(site->shapes, address->base));
}

/* A stride that is known, or likely, says how far the lanes spread. */
static bool may_fit_windows(const struct site *site)
{
	const struct access_plan *access = &site->access;
	const struct target *target = &site->kernel->target;
	unsigned bytes = access->size * access->components;
	bool is_word = !is_vector(access->element) && (bytes <= 4 || (bytes == 8 && access->components == 1));
	return target->has_wide_permutes && !site->stores && is_word && has_offsets(site) &&
	       !site->plan->is_large && plan_lanes(site->plan) >= native_lanes(site->kernel) &&
	       !is_private(address_of(site->instruction)) &&
	       (site->affine.shape.kind == SHAPE_VARYING || !is_scattered(site->shapes, site->instruction));
}

/* An element smaller than a word is gathered with the aligned word around it, which is on the same page. */
static bool can_gather(const struct site *site)
{
	return !site->stores && site->kernel->target.has_masked_memory &&
	       may_choose(site->kernel, CHOICE_GATHERS) &&
	       (site->access.size >= 4 ||
	        (has_offsets(site) && LLVMGetAlignment(site->instruction) >= site->access.size));
}

static bool is_scalar(const struct site *site)
{
	return site->access.components == 1 && !is_vector(site->access.element);
}

/* With all lanes active a scatter is no faster than single stores. Under a mask it spares a loop of
 * unforeseeable length. */
static bool scatter_pays(const struct site *site)
{
	return site->stores && site->masked && is_scalar(site) && site->access.size >= 4 &&
	       site->kernel->target.has_fast_scatter;
}

static struct move far_form(struct site *site, bool takes_slow_gather)
{
	const struct access_plan *access = &site->access;
	const struct plan *plan = site->plan;
	enum row_relation rows = shared_rows(site);
	if (rows != ROWS_UNRELATED && choose(site, CHOICE_SHARED_ROWS)) {
		struct move move =
			for_each_lane(site, FORM_UNROLLED,
		                      rows == ROWS_ADJACENT ? plan->rows : access->components, plan->width);
		move.rows = rows;
		return move;
	}
	const struct costs *costs = costs_of(site->shapes);
	bool prefers_gather = (costs->gather < costs->load_by_lane || takes_slow_gather) && can_gather(site);
	bool loads_beat_gather = !prefers_gather && !site->masked && !site->stores && !plan->is_large;
	bool moves_vectors =
		is_vector(access->element) || can_transpose(site, access->components, plan_lanes(plan));
	if (loads_beat_gather || (moves_vectors && !(site->stores && site->masked)))
		return for_each_lane(site, FORM_UNROLLED, access->components, plan_lanes(plan));
	if (scatter_pays(site) && choose(site, CHOICE_SCATTERS))
		return plain(FORM_SCATTER);
	return plain(can_gather(site) && choose(site, CHOICE_GATHERS) ? FORM_GATHER : FORM_LOOP);
}

static struct move scattered_form(struct site *site)
{
	bool may_fit = may_fit_windows(site) && may_choose(site->kernel, CHOICE_WINDOWS);
	/* After a likely stride and the windows, a gather is seldom reached, so even a slow one serves. */
	struct move move = far_form(site, may_fit && site->affine.shape.kind != SHAPE_VARYING);
	move.tries_windows = may_fit && !move.rows && choose(site, CHOICE_WINDOWS);
	return move;
}

/* The fallback is seldom taken, so it is short where the scattered form would be long. */
static void test_for(struct site *site, enum access_test test, struct move move)
{
	site->route.test = test;
	site->route.move = move;
	site->route.fallback = is_scalar(site) ? scattered_form(site) : plain(FORM_LOOP);
}

static bool is_consecutive(const struct site *site)
{
	return is_scalar(site) && site->affine.shape.stride == site->access.size;
}

static bool can_mask(const struct site *site)
{
	const struct target *target = &site->kernel->target;
	return is_consecutive(site) &&
	       (site->access.size >= 4 ? target->has_masked_memory : target->has_masked_bytes);
}

static bool masks_quickly(const struct site *site)
{
	return can_mask(site) && (!site->stores || site->kernel->target.has_mask_registers);
}

static bool loads_short_rows(const struct site *site)
{
	int64_t stride = site->affine.shape.stride;
	return !site->stores && stride >= 0 && stride <= LONGEST_IDLE_ROW &&
	       stride * (site->plan->width - 1) + site->access.size * site->access.components <=
	               LONGEST_IDLE_ROW;
}

/* At the borders of a picture some lanes are idle, and the rest mostly lie as they do inside it. */
static void route_likely(struct site *site)
{
	if (site->masked && masks_quickly(site) && choose(site, CHOICE_MASKED_STRIDES))
		test_for(site, TEST_ACTIVE_STRIDE, plain(FORM_MASKED));
	else if (site->masked && loads_short_rows(site) && choose(site, CHOICE_MASKED_STRIDES))
		test_for(site, TEST_STRIDE_AND_PAGE, dense_form(site));
	else
		test_for(site, TEST_STRIDE, dense_form(site));
}

static void route_table(struct site *site)
{
	site->route.test = TEST_TABLE_PAGE;
	site->route.move = plain(FORM_PERMUTED_TABLE);
	site->route.fallback = far_form(site, true);
}

static void route_under_mask(struct site *site)
{
	if (is_consecutive(site) && is_in_scratch(address_of(site->instruction)) &&
	    choose(site, CHOICE_SCRATCH_ROWS)) {
		site->route.move.form = FORM_SCRATCH_SPAN;
	} else if (masks_quickly(site)) {
		site->route.move.form = FORM_MASKED;
	} else if (can_mask(site)) {
		/* Without mask registers, a masked store is far slower than a test and a plain one. */
		site->route.test = TEST_ALL_ACTIVE;
		site->route.move = plain(FORM_SPAN);
		site->route.fallback = plain(FORM_MASKED);
	} else {
		bool tests_page = loads_short_rows(site) && choose(site, CHOICE_PAGE_TESTS);
		test_for(site, tests_page ? TEST_SAME_PAGE : TEST_ALL_ACTIVE, dense_form(site));
	}
}

static void choose_route(struct site *site)
{
	struct shape shape = site->affine.shape;
	struct route *route = &site->route;
	if (!site->masked && !is_vector(site->access.element) &&
	    may_choose(site->kernel, CHOICE_LANE_PATTERNS))
		route->pattern = find_pattern(site->shapes, site->instruction, site->access.size);
	bool crosses_rows = shape.kind == SHAPE_STRIDED && is_scattered(site->shapes, site->instruction) &&
	                    shared_rows(site) == ROWS_ADJACENT;
	if (is_wide(shape) && reads_small_table(site) && choose(site, CHOICE_REGISTER_TABLES))
		*route = (struct route){ .move = plain(FORM_TABLE), .choices = route->choices };
	else if (route->pattern && choose(site, CHOICE_LANE_PATTERNS))
		test_for(site, TEST_STRIDE, plain(FORM_SPAN));
	else if (reads_bounded_table(site) && choose(site, CHOICE_REGISTER_TABLES))
		route_table(site);
	else if (shape.kind == SHAPE_VARYING || (site->stores && !shape.stride) || crosses_rows ||
	         (shape.kind == SHAPE_LIKELY && !choose(site, CHOICE_STRIDE_TESTS)))
		route->move = scattered_form(site);
	else if (shape.kind == SHAPE_LIKELY)
		route_likely(site);
	else if (site->masked)
		route_under_mask(site);
	else
		route->move = dense_form(site);
}

/* Only a sum can give each lane a result of its own. */
static bool can_combine(const struct site *site)
{
	LLVMValueRef atomic = site->instruction;
	if (!LLVMIsAAtomicRMWInst(atomic) || !is_uniform(site->affine.shape) ||
	    !is_integer(LLVMTypeOf(atomic)))
		return false;
	LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(atomic);
	return operation == LLVMAtomicRMWBinOpAdd || operation == LLVMAtomicRMWBinOpSub ||
	       (!LLVMGetFirstUse(atomic) && operation != LLVMAtomicRMWBinOpXchg &&
	        operation != LLVMAtomicRMWBinOpNand && operation <= LLVMAtomicRMWBinOpUMin);
}

static bool can_filter(const struct site *site)
{
	return is_relaxed_extreme(site->instruction) && !LLVMGetFirstUse(site->instruction) &&
	       is_wide(site->affine.shape) && !is_in_scratch(address_of(site->instruction)) &&
	       site->kernel->target.has_mask_registers;
}

static enum access_form atomic_form(struct site *site)
{
	if (can_combine(site) && choose(site, CHOICE_COMBINED_ATOMICS))
		return FORM_COMBINED;
	return can_filter(site) && choose(site, CHOICE_GATHERS) ? FORM_FILTERED : FORM_COPIES;
}

/* Returns whether the access has one form, whatever the mask. */
static bool choose_fixed_form(struct site *site)
{
	LLVMValueRef instruction = site->instruction;
	LLVMTypeRef type = accessed_type(instruction), element = element_type(type);
	uint64_t size = is_aggregate(type) ? 0 : LLVMSizeOfTypeInBits(data_layout(), element) / 8;
	/* Other threads can tell how often shared memory is accessed, and no vector form says volatile. */
	bool is_watched = LLVMGetVolatile(instruction) && !is_in_scratch(address_of(instruction));
	if (is_atomic_access(instruction))
		site->route.move.form = atomic_form(site);
	else if (is_same_in_row(site->affine.shape) &&
	         (!site->stores || is_same_in_row(shape_of(site->shapes, LLVMGetOperand(instruction, 0)))))
		site->route.move.form = FORM_SHARED;
	else if (is_watched || !is_power_of_two(size) || size > 8 || size != stored_size(element) ||
	         (!site->stores && !LLVMGetFirstUse(instruction)))
		site->route.move.form = FORM_COPIES;
	else
		return false;
	return true;
}

/* Pixels and runs of bytes move as words, which gathers, masked accesses and transposes can take. */
static void choose_elements(struct site *site)
{
	struct access_plan *access = &site->access;
	LLVMTypeRef type = accessed_type(site->instruction);
	access->element = site->plan->packs_vectors ? type : element_type(type);
	access->size = stored_size(access->element);
	access->components = site->plan->packs_vectors ? 1 : element_count(type);
	unsigned bytes = access->size * access->components;
	access->as_words =
		access->components > 1 && bytes % 4 == 0 &&
		(access->size < 4 || (bytes == 8 && is_scattered(site->shapes, site->instruction))) &&
		choose(site, CHOICE_WORD_MOVES);
	if (access->as_words) {
		access->size = access->size == 4 ? 8 : 4;
		access->element = LLVMIntType(8 * access->size);
		access->components = bytes / access->size;
	}
}

static unsigned cost_of(const struct site *site, const struct route *route)
{
	const struct costs *costs = costs_of(site->shapes);
	if (is_atomic_access(site->instruction))
		return is_uniform(site->affine.shape) ? costs->in_lanes : costs->store_by_lane;
	if (route->move.form == FORM_PERMUTED_TABLE)
		return costs->in_lanes * divide_up(table_reach(site->shapes, site->instruction),
		                                   4 * site->kernel->target.register_bytes);
	if (route->move.form == FORM_TABLE || route->pattern ||
	    !is_scattered(site->shapes, site->instruction))
		return costs->in_lanes;
	unsigned cost = site->stores                      ? costs->store_by_lane
	                : route->move.form == FORM_GATHER ? costs->gather
	                                                  : costs->load_by_lane;
	if (is_private(address_of(site->instruction)))
		cost += costs->interleaving;
	if (LLVMTypeOf(site->instruction) == LLVMInt8Type() && route->move.form != FORM_GATHER &&
	    !block_of(&site->shapes->flow, site->instruction)->loop->depth)
		cost += costs->byte_packing;
	return cost;
}

struct access_plan classify_access(const struct shapes *shapes, const struct plan *plan,
                                   LLVMValueRef instruction, bool may_stream)
{
	struct site site = { shapes->kernel,
		             shapes,
		             plan,
		             instruction,
		             affine_address(shapes, instruction),
		             .stores = LLVMIsAStoreInst(instruction) };
	bool is_fixed = choose_fixed_form(&site);
	if (!is_fixed)
		choose_elements(&site);
	const struct route common = site.route;
	for (int masked = 0; masked < 2; masked++) {
		site.masked = masked;
		site.route = common;
		if (!is_fixed)
			choose_route(&site);
		bool is_whole = site.route.move.form == FORM_SPAN ||
		                is_vector(site.access.element ? site.access.element : LLVMInt8Type());
		site.route.streams = may_stream && !masked && !is_fixed && is_whole &&
		                     choose(&site, CHOICE_STREAMING_STORES);
		site.access.routes[masked] = site.route;
	}
	site.access.cost = cost_of(&site, &site.access.routes[0]);
	return site.access;
}
