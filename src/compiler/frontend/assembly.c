/*
 * Programs write an empty asm statement to hide a value or memory from an optimiser. It has no instructions,
 * so each output is the input that is tied to it.
 *
 *   before:  %y = call i32 asm sideeffect "", "=r,0,~{memory}"(i32 %x)
 *   after:   fence syncscope("singlethread") seq_cst      and %x in place of %y
 */
#include "compiler/frontend/frontend.h"
#include "compiler/ir/build.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool is_assembly(LLVMValueRef instruction)
{
	return LLVMIsACallInst(instruction) && LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
}

static bool is_empty(LLVMValueRef assembly)
{
	size_t length;
	const char *text = LLVMGetInlineAsmAsmString(assembly, &length);
	return strspn(text, " \t\r\n") >= length;
}

/* Returns false if an input has another type than its output, which only a register could convert. */
static bool build_outputs(LLVMBuilderRef builder, LLVMValueRef call, char *constraints, LLVMValueRef *outputs)
{
	LLVMTypeRef type = LLVMTypeOf(call);
	struct vec is_returned = { 0 }; /* For each output. The others are in memory, and have an operand. */
	unsigned operand = 0;
	for (const char *constraint; (constraint = strsep(&constraints, ","));) {
		if (*constraint == '=') {
			vec_push(&is_returned, strchr(constraint, '*') ? NULL : constraint);
			operand += strchr(constraint, '*') != NULL;
			continue;
		}
		LLVMValueRef input =
			*constraint && *constraint != '~' ? LLVMGetOperand(call, operand++) : NULL;
		unsigned tied = strtoul(constraint, NULL, 10), member = 0;
		if (!isdigit((unsigned char)*constraint) || tied >= is_returned.count ||
		    !is_returned.items[tied])
			continue;
		for (unsigned i = 0; i < tied; i++)
			member += is_returned.items[i] != NULL;
		if (LLVMTypeOf(input) != (is_aggregate(type) ? LLVMStructGetTypeAtIndex(type, member) : type))
			return false;
		*outputs = is_aggregate(type) ? LLVMBuildInsertValue(builder, *outputs, input, member, "")
		                              : input;
	}
	return true;
}

static void remove_statement(LLVMValueRef call)
{
	size_t length;
	const char *text = LLVMGetInlineAsmConstraintString(LLVMGetCalledValue(call), &length);
	char *constraints = format_text("%.*s", (int)length, text);
	bool touches_memory = strstr(constraints, "~{memory}") || strchr(constraints, '*');
	LLVMBuilderRef builder = builder_before(call);
	if (!is_void(LLVMTypeOf(call))) {
		LLVMValueRef outputs = LLVMConstNull(LLVMTypeOf(call));
		if (!build_outputs(builder, call, constraints, &outputs))
			return;
		LLVMReplaceAllUsesWith(call, outputs);
	}
	if (touches_memory)
		LLVMBuildFence(builder, LLVMAtomicOrderingSequentiallyConsistent, true, "");
	LLVMInstructionEraseFromParent(call);
}

void remove_empty_assembly(LLVMModuleRef ir)
{
	for_each_function(function, ir)
		for_each_instruction(instruction, function)
			if (is_assembly(instruction) && is_empty(LLVMGetCalledValue(instruction)))
				remove_statement(instruction);
}
