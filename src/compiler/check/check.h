/* The steps that make a checked kernel. abi/check.h says what such a kernel does. */
#pragma once

#include "abi/check.h"
#include "compiler/ir/build.h"
#include "compiler/kernel.h"

/* A call that stands for the hook until a late step replaces it. The hook is called where `when` holds. */
#define CHECK_SYMBOL "chronocl.check"
enum check_operand { CHECK_WHEN, CHECK_SITE, CHECK_CONTEXT, CHECK_OBJECT, CHECK_OFFSET, CHECK_VALUE };

#define LAUNCH_PRIMITIVE "__chronocl_launch"

step_fn add_checks, prune_checks, lower_checks;

bool is_check(LLVMValueRef instruction);
struct check_site *site_of(const struct kernel *kernel, LLVMValueRef check);

/*
 * hooks.c: calls the hook if `lanes`, an i64, has a bit set. `operand` gives one of the check's operands for
 * all lanes, and the context as a scalar. The builder is at the end of a block, and is left at the end of
 * another.
 */
typedef LLVMValueRef operand_fn(void *caller, LLVMValueRef check, enum check_operand operand,
                                LLVMValueRef lanes);
void build_hook_call(const struct kernel *kernel, LLVMBuilderRef builder, LLVMValueRef check,
                     LLVMValueRef lanes, operand_fn *operand, void *caller);

/* description.c */
void note_local_offset(const struct kernel *kernel, LLVMValueRef variable, uint64_t offset);
/* The struct check_program. */
LLVMValueRef describe_checks(const struct kernel *kernel);
