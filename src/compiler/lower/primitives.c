/*
 * Replaces the builtins that depend on where a work-item runs.
 *
 *   before:  %id = call i64 @_Z13get_global_idj(i32 1)
 *   after:   %id = zext i32 %global_id.1 to i64
 */
#include "abi/image.h"
#include "compiler/analysis/objects.h"
#include "compiler/builtins/signature.h"
#include "compiler/check/check.h"
#include "compiler/frontend/frontend.h"
#include "compiler/lower/lower.h"
#include "util/host_time.h"

#include <string.h>

struct lowering {
	struct kernel *kernel;
	LLVMBuilderRef builder;
	LLVMValueRef call;
};

static LLVMValueRef item_param(const struct lowering *at, enum item_param param)
{
	return LLVMGetParam(builder_function(at->builder), param);
}

/* d is a dimension of the launch as it runs. */
typedef LLVMValueRef dimension_fn(const struct lowering *at, unsigned d);

static uint32_t required_size(const struct lowering *at, unsigned d)
{
	return at->kernel->info->required_size[swapped_dimension(at->kernel, d)];
}

/* Of all groups but a smaller last one, or 0. */
static uint32_t known_size(const struct lowering *at, unsigned d)
{
	uint32_t size = at->kernel->variant.local_size[d];
	return size ? size : required_size(at, d);
}

static LLVMValueRef to_size(const struct lowering *at, LLVMValueRef value)
{
	return LLVMBuildZExtOrBitCast(at->builder, value, LLVMInt64Type(), "");
}

static LLVMValueRef launch_field(const struct lowering *at, LLVMTypeRef type, size_t offset)
{
	return build_fixed_load(at->builder, type, item_param(at, ITEM_LAUNCH), offset);
}

/* Reading only the low half tells LLVM that the value is small. */
static LLVMValueRef launch_size(const struct lowering *at, size_t offset, unsigned d)
{
	LLVMTypeRef type = LLVMTypeOf(item_param(at, ITEM_GLOBAL_ID));
	return to_size(at, launch_field(at, type, offset + d * sizeof(uint64_t)));
}

/* A merged kernel that asks about its group has groups one item wide. */
static bool is_one_item_wide(const struct lowering *at, unsigned d)
{
	return known_size(at, d) == 1 || (d == 0 && has_flag(at->kernel, VARIANT_MERGED));
}

static dimension_fn local_size;

/* In a flattened group the first local id is the linear one, and the others are 0. */
static LLVMValueRef unflattened_id(const struct lowering *at, unsigned d)
{
	LLVMValueRef id = item_param(at, ITEM_LOCAL_ID);
	for (unsigned i = 0; i <= d && i < 2; i++)
		id = LLVMBuildBinOp(at->builder, i < d ? LLVMUDiv : LLVMURem, id,
		                    LLVMBuildTrunc(at->builder, local_size(at, i), LLVMInt32Type(), ""), "");
	return id;
}

static LLVMValueRef local_id(const struct lowering *at, unsigned d)
{
	if (is_one_item_wide(at, d))
		return const_i64(0);
	return to_size(at, has_flag(at->kernel, VARIANT_FLAT) ? unflattened_id(at, d)
	                                                      : item_param(at, ITEM_LOCAL_ID + d));
}

static LLVMValueRef global_id(const struct lowering *at, unsigned d)
{
	LLVMValueRef id = to_size(at, item_param(at, ITEM_GLOBAL_ID + d));
	if (!has_flag(at->kernel, VARIANT_FLAT))
		return id;
	LLVMValueRef origin =
		LLVMBuildSub(at->builder, id, to_size(at, item_param(at, ITEM_LOCAL_ID + d)), "");
	return LLVMBuildAdd(at->builder, origin, local_id(at, d), "");
}

static LLVMValueRef global_size(const struct lowering *at, unsigned d)
{
	return launch_size(at, offsetof(struct kernel_launch, global_size), d);
}

static LLVMValueRef global_offset(const struct lowering *at, unsigned d)
{
	return launch_size(at, offsetof(struct kernel_launch, global_offset), d);
}

static LLVMValueRef id_without_offset(const struct lowering *at, unsigned d)
{
	return LLVMBuildSub(at->builder, global_id(at, d), global_offset(at, d), "");
}

static LLVMValueRef group_id(const struct lowering *at, unsigned d)
{
	return is_one_item_wide(at, d) ? id_without_offset(at, d)
	                               : to_size(at, item_param(at, ITEM_GROUP_ID + d));
}

static LLVMValueRef group_count(const struct lowering *at, unsigned d)
{
	return launch_size(at, offsetof(struct kernel_launch, group_count), d);
}

static LLVMValueRef enqueued_size(const struct lowering *at, unsigned d)
{
	if (known_size(at, d))
		return const_i64(known_size(at, d));
	size_t offset = offsetof(struct kernel_launch, local_size) + d * sizeof(uint32_t);
	return to_size(at, launch_field(at, LLVMInt32Type(), offset));
}

static LLVMValueRef local_size(const struct lowering *at, unsigned d)
{
	if (at->kernel->variant.local_size[d] ||
	    (required_size(at, d) && !(at->kernel->info->traits & KERNEL_ALLOWS_NON_UNIFORM)))
		return enqueued_size(at, d);
	return to_size(at, item_param(at, ITEM_GROUP_SIZE + d));
}

static LLVMValueRef by_dimension(const struct lowering *at, dimension_fn *query, int otherwise)
{
	LLVMValueRef dimension = LLVMGetOperand(at->call, 0), result = const_i64(otherwise);
	int64_t known;
	if (is_const_int(dimension, &known))
		return known >= 0 && known < 3 ? query(at, swapped_dimension(at->kernel, known)) : result;
	for (unsigned d = 0; d < 3; d++)
		result = LLVMBuildSelect(at->builder,
		                         LLVMBuildICmp(at->builder, LLVMIntEQ, dimension, const_i32(d), ""),
		                         query(at, swapped_dimension(at->kernel, d)), result, "");
	return result;
}

static LLVMValueRef linear(const struct lowering *at, dimension_fn *id, dimension_fn *size)
{
	LLVMValueRef result = id(at, swapped_dimension(at->kernel, 2));
	for (int d = 1; d >= 0; d--)
		result = LLVMBuildAdd(
			at->builder,
			LLVMBuildMul(at->builder, result, size(at, swapped_dimension(at->kernel, d)), ""),
			id(at, swapped_dimension(at->kernel, d)), "");
	return result;
}

static LLVMValueRef global_linear_id(const struct lowering *at)
{
	return linear(at, id_without_offset, global_size);
}

static LLVMValueRef local_linear_id(const struct lowering *at)
{
	return has_flag(at->kernel, VARIANT_FLAT) ? to_size(at, item_param(at, ITEM_LOCAL_ID))
	                                          : linear(at, local_id, local_size);
}

static LLVMValueRef sub_group_width(const struct lowering *at)
{
	return const_i32(kernel_sub_group_size(at->kernel->info));
}

static LLVMValueRef place_in_group(const struct lowering *at, enum item_param param, LLVMOpcode division)
{
	if (runs_by_sub_group(at->kernel))
		return item_param(at, param);
	return LLVMBuildBinOp(at->builder, division,
	                      LLVMBuildTrunc(at->builder, local_linear_id(at), LLVMInt32Type(), ""),
	                      sub_group_width(at), "");
}

static LLVMValueRef sub_group_id(const struct lowering *at)
{
	return place_in_group(at, ITEM_SUB_GROUP, LLVMUDiv);
}

static LLVMValueRef sub_group_local_id(const struct lowering *at)
{
	return place_in_group(at, ITEM_LANE, LLVMURem);
}

static LLVMValueRef work_dim(const struct lowering *at)
{
	return launch_field(at, LLVMInt32Type(), offsetof(struct kernel_launch, work_dim));
}

static LLVMValueRef build_convergent_call(LLVMBuilderRef builder, const char *name, LLVMTypeRef result,
                                          LLVMValueRef *args, unsigned count)
{
	LLVMValueRef call = build_named_call(builder, name, result, args, count);
	add_attribute(LLVMGetCalledValue(call), LLVMAttributeFunctionIndex, "convergent", 0);
	add_attribute(LLVMGetCalledValue(call), LLVMAttributeFunctionIndex, "nounwind", 0);
	add_attribute(LLVMGetCalledValue(call), LLVMAttributeFunctionIndex, "nomerge", 0);
	add_attribute(builder_function(builder), LLVMAttributeFunctionIndex, "convergent", 0);
	return call;
}

LLVMValueRef build_barrier(LLVMBuilderRef builder, unsigned kind)
{
	return build_convergent_call(builder, BARRIER_SYMBOL, LLVMVoidType(),
	                             (LLVMValueRef[]){ const_i32(kind) }, 1);
}

/* It is no pure call: its result depends on which items are active, so it may neither move nor be reused. */
static LLVMValueRef exchange(const struct lowering *at)
{
	LLVMTypeRef type = LLVMTypeOf(at->call);
	LLVMValueRef args[EXCHANGE_OPERANDS];
	for (unsigned i = 0; i < EXCHANGE_OPERANDS; i++)
		args[i] = LLVMGetOperand(at->call, i);
	LLVMValueRef call = build_convergent_call(
		at->builder, format_text(EXCHANGE_PREFIX "%s", LLVMPrintTypeToString(type)), type, args,
		EXCHANGE_OPERANDS);
	add_attribute(LLVMGetCalledValue(call), LLVMAttributeFunctionIndex, "memory",
	              ONLY_INACCESSIBLE_MEMORY);
	add_attribute(LLVMGetCalledValue(call), LLVMAttributeFunctionIndex, "willreturn", 0);
	return call;
}

/* One thread runs the whole group, so its items see each other's writes without a fence. */
static LLVMValueRef barrier(const struct lowering *at, unsigned kind)
{
	enum { MEMORY_SCOPE_DEVICE = 2, MEMORY_SCOPE_ALL_DEVICES = 3 };
	int64_t scope = 0;
	if (LLVMGetNumArgOperands(at->call) > 1 &&
	    (!is_const_int(LLVMGetOperand(at->call, 1), &scope) || scope == MEMORY_SCOPE_DEVICE ||
	     scope == MEMORY_SCOPE_ALL_DEVICES))
		LLVMBuildFence(at->builder, LLVMAtomicOrderingAcquireRelease, false, "");
	return build_barrier(at->builder, kind);
}

static LLVMValueRef work_group_barrier(const struct lowering *at)
{
	return barrier(at, 0);
}

static LLVMValueRef sub_group_barrier(const struct lowering *at)
{
	return barrier(at, STATE_SUB_GROUP);
}

static LLVMValueRef lies_between(const struct lowering *at, enum item_param start, enum item_param end)
{
	LLVMBuilderRef b = at->builder;
	LLVMValueRef address = LLVMBuildPtrToInt(b, LLVMGetOperand(at->call, 0), LLVMInt64Type(), "");
	LLVMValueRef low = LLVMBuildPtrToInt(b, item_param(at, start), LLVMInt64Type(), "");
	LLVMValueRef high = LLVMBuildPtrToInt(b, item_param(at, end), LLVMInt64Type(), "");
	return LLVMBuildICmp(b, LLVMIntULT, LLVMBuildSub(b, address, low, ""), LLVMBuildSub(b, high, low, ""),
	                     "");
}

/* Local and private memory are all in the worker's scratch, so an address tells its space. */
static LLVMValueRef points_into(const struct lowering *at, enum address_space space)
{
	enum address_space known = pointer_space(LLVMGetOperand(at->call, 0));
	LLVMValueRef object = underlying_object(LLVMGetOperand(at->call, 0));
	if (known != SPACE_GENERIC && (known != SPACE_PRIVATE || LLVMIsAAllocaInst(object)))
		return const_int(LLVMInt1Type(), known == space);
	if (space == SPACE_LOCAL)
		return lies_between(at, ITEM_LOCAL_VARIABLES, ITEM_FRAMES_START);
	if (space == SPACE_PRIVATE)
		return lies_between(at, ITEM_FRAMES_START, ITEM_FRAMES_END);
	return LLVMBuildNot(at->builder, lies_between(at, ITEM_LOCAL_VARIABLES, ITEM_FRAMES_END), "");
}

static LLVMValueRef to_space(const struct lowering *at)
{
	LLVMTypeRef type = LLVMTypeOf(at->call);
	return LLVMBuildSelect(at->builder, points_into(at, LLVMGetPointerAddressSpace(type)),
	                       LLVMBuildPointerCast(at->builder, LLVMGetOperand(at->call, 0), type, ""),
	                       LLVMConstNull(type), "");
}

static LLVMValueRef fence_flags(const struct lowering *at)
{
	enum { LOCAL_MEM_FENCE = 1, GLOBAL_MEM_FENCE = 2 };
	return LLVMBuildSelect(at->builder, points_into(at, SPACE_LOCAL), const_i32(LOCAL_MEM_FENCE),
	                       const_i32(GLOBAL_MEM_FENCE), "");
}

static LLVMValueRef sampler_literal(const struct lowering *at)
{
	return LLVMBuildIntToPtr(at->builder, to_size(at, LLVMGetOperand(at->call, 0)), LLVMTypeOf(at->call),
	                         "");
}

static LLVMValueRef image_format(const struct lowering *at)
{
	LLVMValueRef field = build_offset(at->builder, LLVMGetOperand(at->call, 0),
	                                  const_i64(offsetof(struct kernel_image, format)));
	return build_load(at->builder, LLVMInt32Type(), field, 4);
}

LLVMValueRef group_variable(LLVMModuleRef ir, const char *name, uint64_t bytes)
{
	LLVMValueRef variable = LLVMGetNamedGlobal(ir, name);
	if (!variable) {
		LLVMTypeRef type = LLVMArrayType2(LLVMInt8Type(), bytes);
		variable = LLVMAddGlobalInAddressSpace(ir, type, name, SPACE_LOCAL);
		LLVMSetInitializer(variable, LLVMGetUndef(type));
		LLVMSetLinkage(variable, LLVMInternalLinkage);
		LLVMSetAlignment(variable, KERNEL_ALIGNMENT);
	}
	return variable;
}

static LLVMValueRef group_scratch(const struct lowering *at)
{
	return group_variable(at->kernel->ir, "chronocl.group_scratch",
	                      16 * KERNEL_MAX_GROUP_SIZE / kernel_sub_group_size(at->kernel->info));
}

/* It fills in a struct timespec. */
static LLVMValueRef read_clock(const struct lowering *at)
{
	LLVMValueRef args[] = { const_i32(HOST_CLOCK), LLVMGetOperand(at->call, 0) };
	return build_named_call(at->builder, "clock_gettime", LLVMInt32Type(), args, ARRAY_SIZE(args));
}

static LLVMValueRef launch(const struct lowering *at)
{
	return item_param(at, ITEM_LAUNCH);
}

enum {
	OBSERVES_NOTHING,
	MEETS_SUB_GROUP = KERNEL_COOPERATES | KERNEL_HAS_BARRIERS | KERNEL_RUNS_BY_SUB_GROUP,
};

static const struct primitive {
	const char *name;
	uint32_t traits;
	int otherwise; /* What a query gives for a dimension above 2. */
	dimension_fn *query;
	/* NULL for a query, or if another step lowers it. */
	LLVMValueRef (*lower)(const struct lowering *at);
} primitives[] = {
	{ "get_global_id", OBSERVES_NOTHING, .query = global_id },
	{ "get_local_id", KERNEL_SEES_GROUPS, .query = local_id },
	{ "get_group_id", KERNEL_SEES_GROUPS, .query = group_id },
	{ "get_global_offset", OBSERVES_NOTHING, .query = global_offset },
	{ "get_global_size", OBSERVES_NOTHING, .query = global_size, .otherwise = 1 },
	{ "get_local_size", KERNEL_SEES_GROUPS, .query = local_size, .otherwise = 1 },
	{ "get_enqueued_local_size", OBSERVES_NOTHING, .query = enqueued_size, .otherwise = 1 },
	{ "get_num_groups", OBSERVES_NOTHING, .query = group_count, .otherwise = 1 },
	{ "get_global_linear_id", OBSERVES_NOTHING, .lower = global_linear_id },
	{ "get_local_linear_id", KERNEL_SEES_GROUPS, .lower = local_linear_id },
	{ "get_work_dim", OBSERVES_NOTHING, .lower = work_dim },
	{ "barrier", KERNEL_COOPERATES | KERNEL_HAS_BARRIERS, .lower = work_group_barrier },
	{ "work_group_barrier", KERNEL_COOPERATES | KERNEL_HAS_BARRIERS, .lower = work_group_barrier },
	{ "sub_group_barrier", MEETS_SUB_GROUP, .lower = sub_group_barrier },
	{ "__chronocl_exchange", MEETS_SUB_GROUP, .lower = exchange },
	{ "__chronocl_sub_group_width", OBSERVES_NOTHING, .lower = sub_group_width },
	{ "get_sub_group_id", KERNEL_SEES_GROUPS, .lower = sub_group_id },
	{ "get_sub_group_local_id", KERNEL_SEES_GROUPS, .lower = sub_group_local_id },
	{ BLOCK_PREFIX, KERNEL_COOPERATES | KERNEL_RUNS_BY_SUB_GROUP, .lower = NULL },
	{ "__chronocl_clock", OBSERVES_NOTHING, .lower = read_clock },
	{ "__to_global", OBSERVES_NOTHING, .lower = to_space },
	{ "__to_local", OBSERVES_NOTHING, .lower = to_space },
	{ "__to_private", OBSERVES_NOTHING, .lower = to_space },
	{ "get_fence", OBSERVES_NOTHING, .lower = fence_flags },
	{ "printf", KERNEL_PRINTS, .lower = NULL },
	{ "__translate_sampler_initializer", OBSERVES_NOTHING, .lower = sampler_literal },
	{ "__chronocl_image_format", OBSERVES_NOTHING, .lower = image_format },
	{ "__chronocl_group_scratch", KERNEL_COOPERATES, .lower = group_scratch },
	{ LAUNCH_PRIMITIVE, OBSERVES_NOTHING, .lower = launch },
};

static const struct primitive *find_primitive(const char *name)
{
	if (is_block_access(name))
		name = BLOCK_PREFIX;
	for (size_t i = 0; i < ARRAY_SIZE(primitives); i++)
		if (!strcmp(name, primitives[i].name))
			return &primitives[i];
	return NULL;
}

bool is_primitive(const char *name)
{
	return find_primitive(name);
}

uint32_t primitive_traits(const char *name)
{
	return find_primitive(name)->traits;
}

static void lower_program_variables(struct kernel *kernel)
{
	LLVMValueRef block = LLVMGetNamedGlobal(kernel->ir, VARIABLES_SYMBOL);
	if (!block)
		return;
	for_each_item_function(function, kernel->ir) {
		struct lowering at = { kernel, builder_before(first_instruction(function)), NULL };
		struct map replacements = { 0 };
		map_put(&replacements, block,
		        launch_field(&at, LLVMTypeOf(block), offsetof(struct kernel_launch, variables)));
		replace_globals(function, &replacements);
	}
}

bool lower_primitives(struct kernel *kernel)
{
	for_each_function(function, kernel->ir) {
		const struct primitive *primitive = find_primitive(parse_signature(name_of(function)).name);
		if (!primitive || !(primitive->lower || primitive->query))
			continue;
		for_each_use(use, function) {
			LLVMValueRef call = LLVMGetUser(use);
			struct lowering at = { kernel, builder_before(call), call };
			replace_and_erase(call, primitive->query ? by_dimension(&at, primitive->query,
			                                                        primitive->otherwise)
			                                         : primitive->lower(&at));
		}
	}
	lower_program_variables(kernel);
	return true;
}
