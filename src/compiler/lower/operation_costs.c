/* The weights are fixed, and fit no one processor, so that counts from different machines can be compared. */
#include "compiler/lower/operation_costs.h"

#include "compiler/builtins/signature.h"

#include <string.h>

enum { PLAIN = 1, ESTIMATE = 4, ROOT = 8, ELEMENTARY = 20, POWER = 40, BY_CONSTANT = 4, BY_VARIABLE = 20 };

static bool starts_with_any(const char *name, const char *const *prefixes)
{
	while (*prefixes && !starts_with(name, *prefixes))
		prefixes++;
	return *prefixes;
}

#define STARTS_WITH(name, ...) starts_with_any(name, (const char *const[]){ __VA_ARGS__, NULL })

/* For each element of the result, or of the first argument of a geometric function. */
static unsigned builtin_flops(const char *name, unsigned elements)
{
	if (STARTS_WITH(name, "convert_", "select", "bitselect", "fabs", "copysign", "fmin", "fmax", "min",
	                "max", "clamp", "step", "sign", "floor", "ceil", "trunc", "rint", "round", "nan",
	                "nextafter", "work_group_", "sub_group_", "intel_sub_group_"))
		return 0;
	if (!strcmp(name, "fma") || !strcmp(name, "mad") || strstr(name, "length"))
		return 2 * elements;
	if (!strcmp(name, "mix") || strstr(name, "distance") || strstr(name, "normalize"))
		return 3 * elements;
	if (!strcmp(name, "dot"))
		return 2 * elements - 1;
	return !strcmp(name, "cross") ? 9 : elements;
}

static unsigned builtin_weight(const char *name, unsigned elements, unsigned flops)
{
	if (STARTS_WITH(name, "native_", "half_"))
		return ESTIMATE * elements;
	if (STARTS_WITH(name, "sqrt", "rsqrt"))
		return ROOT * elements;
	if (STARTS_WITH(name, "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "cbrt", "hypot"))
		return ELEMENTARY * elements;
	if (STARTS_WITH(name, "pow", "rootn", "erf", "tgamma", "lgamma", "fmod", "remainder", "remquo"))
		return POWER * elements;
	bool takes_root = strstr(name, "length") || strstr(name, "distance") || strstr(name, "normalize");
	return max_u64(flops, PLAIN * elements) + ROOT * takes_root;
}

static struct operation_cost cost_of_call(LLVMValueRef call)
{
	LLVMTypeRef type = element_type(LLVMTypeOf(call));
	if (STARTS_WITH(callee_name(call), "llvm.fmuladd", "llvm.fma.")) {
		unsigned flops = 2 * element_count(LLVMTypeOf(call));
		return (struct operation_cost){ .flops = flops, .weight = flops };
	}
	struct signature signature = parse_signature(callee_name(call));
	const char *name = signature.name;
	if (!signature.mangled || !signature.param_count || signature.params[0].indirection ||
	    STARTS_WITH(name, "as_", "get_", "shuffle", "vload", "read_image") ||
	    !(is_floating(type) || is_integer(type)))
		return (struct operation_cost){ 0 };
	unsigned elements = signature.params[0].count,
		 flops = is_floating(type) ? builtin_flops(name, elements) : 0;
	return (struct operation_cost){ flops, is_integer(type) ? elements : 0,
		                        builtin_weight(name, elements, flops) };
}

static unsigned integer_division_weight(LLVMValueRef division)
{
	LLVMValueRef divisor = LLVMGetOperand(division, 1);
	int64_t constant;
	if (is_const_int(divisor, &constant) && is_power_of_two(constant))
		return PLAIN;
	return LLVMIsConstant(divisor) ? BY_CONSTANT : BY_VARIABLE;
}

static struct operation_cost cost_in_single_precision(LLVMValueRef instruction)
{
	unsigned n = element_count(LLVMTypeOf(instruction));
	switch (opcode_of(instruction)) {
	case LLVMFAdd:
	case LLVMFSub:
	case LLVMFMul: return (struct operation_cost){ .flops = n, .weight = PLAIN * n };
	case LLVMFDiv:
	case LLVMFRem: return (struct operation_cost){ .flops = n, .weight = ROOT * n };
	case LLVMFCmp:
	case LLVMFPToSI:
	case LLVMFPToUI:
	case LLVMSIToFP:
	case LLVMUIToFP:
	case LLVMFPExt:
	case LLVMFPTrunc: return (struct operation_cost){ .weight = PLAIN * n };
	case LLVMSDiv:
	case LLVMUDiv:
	case LLVMSRem:
	case LLVMURem:
		return (struct operation_cost){ .integer_ops = n,
			                        .weight = integer_division_weight(instruction) * n };
	case LLVMCall: return cost_of_call(instruction);
	default:
		if (LLVMIsABinaryOperator(instruction) || LLVMIsAICmpInst(instruction))
			return (struct operation_cost){ .integer_ops = n, .weight = PLAIN * n };
		return (struct operation_cost){ 0 };
	}
}

struct operation_cost cost_of_operation(LLVMValueRef instruction)
{
	struct operation_cost cost = cost_in_single_precision(instruction);
	if (element_type(LLVMTypeOf(instruction)) == LLVMDoubleType())
		cost.weight *= 2;
	return cost;
}
