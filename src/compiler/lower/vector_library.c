/*
 * Calls SLEEF, and the hardware's estimate of rsqrt and its dot products, a register at a time. Scalar calls
 * go the same way, so that a result does not depend on the width or on whether its argument was uniform.
 *
 *   before:  call <16 x float> @Sleef_sinf_u35.wide(<16 x float> %x)
 *   after:   two calls of <8 x float> @Sleef_finz_sinf8_u35avx2
 */
#include "compiler/ir/shuffles.h"
#include "compiler/lower/lower.h"

#include <string.h>

static bool is_estimate(const char *name)
{
	return strstr(name, "__chronocl_rsqrt_estimate");
}

/* Followed by u or s for each operand. */
#define DOT_PREFIX "__chronocl_dot_"

bool is_vector_library_call(LLVMValueRef call)
{
	const char *name = callee_name(call);
	if (!starts_with(name, "Sleef_") && !starts_with(name, DOT_PREFIX) && !is_estimate(name))
		return false;
	for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
		if (LLVMTypeOf(LLVMGetOperand(call, i)) != LLVMTypeOf(call))
			return false;
	return true;
}

const char *wide_library_name(LLVMValueRef call)
{
	return format_text("%s.wide", callee_name(call));
}

/*
 * Sleef_sinf_u35 becomes Sleef_finz_sinf8_u35avx2. Without the prefix, SLEEF picks one method for all lanes,
 * and a result would depend on the lanes beside it.
 */
static const char *sleef_name(const struct target *target, const char *scalar, LLVMTypeRef type)
{
	const char *name = scalar + strlen("Sleef_"), *accuracy = strchr(name, '_');
	return format_text("Sleef_%s_%.*s%s%u%.*s%s", target->sleef_prefix, (int)(accuracy - name), name,
	                   element_type(type) == LLVMDoubleType() ? "d" : "", element_count(type),
	                   (int)strcspn(accuracy, "."), accuracy, target->sleef_suffix);
}

static LLVMValueRef build_pure_call(LLVMBuilderRef builder, const char *name, LLVMValueRef *args,
                                    unsigned count)
{
	LLVMValueRef call = build_named_call(builder, name, LLVMTypeOf(args[0]), args, count);
	add_attribute(LLVMGetCalledValue(call), LLVMAttributeFunctionIndex, "memory", 0);
	add_attribute(LLVMGetCalledValue(call), LLVMAttributeFunctionIndex, "nounwind", 0);
	add_attribute(LLVMGetCalledValue(call), LLVMAttributeFunctionIndex, "willreturn", 0);
	return call;
}

static LLVMValueRef build_piece(const struct target *target, LLVMBuilderRef builder, const char *name,
                                LLVMValueRef *args, unsigned count)
{
	if (is_estimate(name) && count == 1)
		return build_rsqrt_estimate(builder, args[0]);
	if (starts_with(name, DOT_PREFIX) && count == 2) {
		const char *signs = name + strlen(DOT_PREFIX);
		return build_byte_dots(target, builder, args[0], signs[0] == 's', args[1], signs[1] == 's');
	}
	return build_pure_call(builder, sleef_name(target, name, LLVMTypeOf(args[0])), args, count);
}

static void lower_call(const struct target *target, LLVMValueRef call)
{
	LLVMBuilderRef builder = builder_before(call);
	const char *name = callee_name(call);
	LLVMTypeRef type = LLVMTypeOf(call);
	unsigned lanes = element_count(type),
		 step = is_estimate(name) ? rsqrt_estimate_length(target)
	                                  : target->register_bytes / stored_size(element_type(type));
	unsigned arg_count = LLVMGetNumArgOperands(call), piece_count = divide_up(lanes, step);
	LLVMValueRef pieces[piece_count], args[arg_count];
	for (unsigned p = 0; p < piece_count; p++) {
		for (unsigned i = 0; i < arg_count; i++) {
			LLVMValueRef arg = LLVMGetOperand(call, i);
			args[i] = is_vector(type) ? build_slice(builder, arg, p * step, step)
			                          : build_splat(builder, arg, step);
		}
		pieces[p] = build_piece(target, builder, name, args, arg_count);
	}
	replace_and_erase(call,
	                  is_vector(type)
	                          ? build_slice(builder, build_concat(builder, pieces, piece_count), 0, lanes)
	                          : LLVMBuildExtractElement(builder, pieces[0], const_i32(0), ""));
}

bool lower_vector_library_calls(struct kernel *kernel)
{
	for_each_item_instruction(instruction, kernel->ir)
		if (is_vector_library_call(instruction))
			lower_call(&kernel->target, instruction);
	return true;
}
