/*
 * Decides which functions are inlined. A call spills every vector register and hides its arguments, so all
 * are, while the kernel stays within a multiple of its source. Past that, those that would add the most code
 * stay calls. Compile time then grows as the source does.
 */
#include "compiler/builtins/signature.h"
#include "compiler/ir/calls.h"
#include "compiler/lower/lower.h"
#include "compiler/plan/planner.h"

#include <string.h>

enum { GROWTH_BY_VALUES = 2, GROWTH_BY_MEMORY = 8 };
#define NO_LIMIT (UINT64_C(1) << 32)

enum inlining {
	BY_VALUES, /* It takes only values, so a call costs no more than its spills. */
	BY_MEMORY, /* A call would keep the caller's variables in memory, or it is always_inline. */
	ALWAYS,
	NEVER,
};

struct candidate {
	LLVMValueRef function;
	enum inlining inlining;
	uint64_t own_size;
	unsigned calls;
	unsigned components; /* Of its widest parameter. A call costs that many times more. */
	struct vec callees;  /* struct candidate, for each call */

	/* As of the last trial. */
	uint64_t size;
	bool is_inlined;
};

/* The program's code is not optimised yet, so what only moves its variables does not count. */
static unsigned size_of(LLVMValueRef instruction)
{
	LLVMValueRef address = address_of(instruction);
	if (LLVMIsAAllocaInst(instruction) || LLVMIsACastInst(instruction) ||
	    LLVMIsAGetElementPtrInst(instruction) || LLVMIsAReturnInst(instruction) ||
	    LLVMIsAExtractElementInst(instruction) ||
	    (LLVMIsABranchInst(instruction) && !LLVMIsConditional(instruction)) ||
	    defined_callee(instruction) ||
	    (address &&
	     LLVMIsAAllocaInst(LLVMIsAAddrSpaceCastInst(address) ? LLVMGetOperand(address, 0) : address)) ||
	    starts_with(callee_name(instruction), "llvm.lifetime.") || is_count(instruction))
		return 0;
	return LLVMIsABinaryOperator(instruction) || LLVMIsACallInst(instruction)
	               ? element_count(LLVMTypeOf(instruction))
	               : 1;
}

static bool takes_private_memory(LLVMValueRef function)
{
	for (unsigned i = 0; i < LLVMCountParams(function); i++) {
		LLVMValueRef param = LLVMGetParam(function, i);
		if (is_pointer(LLVMTypeOf(param)) &&
		    (declared_space(param) == SPACE_PRIVATE || declared_space(param) == SPACE_GENERIC))
			return true;
	}
	return false;
}

static bool asks_for_image_format(LLVMValueRef declaration)
{
	return !strcmp(parse_signature(name_of(declaration)).name, "__chronocl_image_format");
}

static struct candidate describe(LLVMValueRef function, const struct map *required,
                                 const struct map *with_images)
{
	/* The image functions have code for every format, of which little is left once they are inlined. */
	enum { FORMATS_FOLDED = 16 };
	struct candidate candidate = { .function = function, .components = 1 };
	for (unsigned i = 0; i < LLVMCountParams(function); i++)
		candidate.components =
			max_u64(candidate.components, element_count(LLVMTypeOf(LLVMGetParam(function, i))));
	bool is_library = !starts_with(name_of(function), PROGRAM_PREFIX),
	     has_images = map_get(with_images, function);
	if (map_get(required, function) || (is_library && has_images))
		candidate.inlining = ALWAYS;
	else if (find_attribute(function, LLVMAttributeFunctionIndex, "noinline"))
		candidate.inlining = NEVER;
	else if (takes_private_memory(function) || has_images ||
	         find_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline"))
		candidate.inlining = BY_MEMORY;
	for_each_instruction(instruction, function)
		candidate.own_size += size_of(instruction);
	if (is_library && has_images)
		candidate.own_size /= FORMATS_FOLDED;
	return candidate;
}

/* Callees come first. */
static struct vec find_candidates(const struct kernel *kernel, const struct map *required)
{
	struct vec order = callers_first(kernel->ir), candidates = { 0 };
	struct map with_images = functions_reaching(kernel->ir, asks_for_image_format), by_function = { 0 };
	for (LLVMValueRef function; (function = vec_pop(&order));) {
		struct candidate candidate = describe(function, required, &with_images);
		if (function == kernel->entry)
			candidate.inlining = NEVER;
		for_each_instruction(call, function) {
			struct candidate *callee =
				defined_callee(call) ? map_get(&by_function, defined_callee(call)) : NULL;
			if (callee) {
				callee->calls++;
				vec_push(&candidate.callees, callee);
			}
		}
		map_put(&by_function, function, COPY(candidate));
		vec_push(&candidates, map_get(&by_function, function));
	}
	return candidates;
}

/* Inlines each function that adds no more than the limit for its kind, and returns the kernel's size. */
static uint64_t try_limits(const struct vec *candidates, const uint64_t limits[2], unsigned call_size)
{
	uint64_t total = 0;
	vec_for_each(struct candidate *, candidate, candidates) {
		uint64_t size = candidate->own_size;
		vec_for_each(const struct candidate *, callee, &candidate->callees)
			size += callee->is_inlined ? callee->size : call_size / 4;
		candidate->size = size = min_u64(size, NO_LIMIT);
		uint64_t growth = size * (max_u64(candidate->calls, 1) - 1);
		candidate->is_inlined = candidate->inlining == ALWAYS ||
		                        (candidate->inlining != NEVER &&
		                         (size <= (uint64_t)call_size * candidate->components ||
		                          growth <= limits[candidate->inlining]));
		total += candidate->is_inlined ? 0 : size;
	}
	return total;
}

struct map choose_inlined(const struct kernel *kernel, const struct map *required)
{
	const struct costs *costs = &kernel->target.costs;
	struct vec candidates = find_candidates(kernel, required);
	uint64_t limits[2] = { 0, 0 };
	for (enum inlining kind = BY_VALUES; kind <= BY_MEMORY; kind++) {
		uint64_t size = try_limits(&candidates, limits, costs->call);
		uint64_t budget = kind == BY_VALUES ? GROWTH_BY_VALUES * size + costs->inlined_values
		                                    : GROWTH_BY_MEMORY * size + costs->inlined_memory;
		for (limits[kind] = budget;
		     try_limits(&candidates, limits, costs->call) > budget && limits[kind];)
			limits[kind] /= 2;
	}
	struct map chosen = { 0 };
	vec_for_each(const struct candidate *, candidate, &candidates)
		if (candidate->is_inlined || map_get(required, candidate->function))
			map_add(&chosen, candidate->function);
	return chosen;
}
