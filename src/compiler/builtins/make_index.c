/* A build tool that lists the builtin library's functions: make_index OUTPUT.c BITCODE... */
#include "compiler/builtins/index.h"
#include "compiler/builtins/signature.h"
#include "compiler/ir/ir.h"

#include <llvm-c/BitReader.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int by_signature(const void *a, const void *b)
{
	return strcmp((*(const struct library_function *const *)a)->signature,
	              (*(const struct library_function *const *)b)->signature);
}

/* The work-item queries are declared pure too, but unlike the host's math functions they are overloaded. */
static bool is_arithmetic(LLVMValueRef function)
{
	LLVMAttributeRef memory = find_attribute(function, LLVMAttributeFunctionIndex, "memory");
	return LLVMGetIntrinsicID(function) ||
	       (memory && !LLVMGetEnumAttributeValue(memory) && !parse_signature(name_of(function)).mangled);
}

static const char *list_calls(LLVMValueRef function)
{
	const char *calls = "";
	struct vec reached = { 0 };
	vec_push(&reached, function);
	vec_for_each(LLVMValueRef, caller, &reached) {
		if (LLVMIsDeclaration(caller) && !is_arithmetic(caller))
			calls = format_text("%s %s", calls, name_of(caller));
		for_each_instruction(call, caller)
			if (*callee_name(call) && !vec_contains(&reached, LLVMGetCalledValue(call)))
				vec_push(&reached, LLVMGetCalledValue(call));
	}
	return calls;
}

static struct vec read_functions(char **files, int file_count)
{
	struct vec functions = { 0 };
	for (int i = 0; i < file_count; i++) {
		struct contents file = read_file(files[i]);
		LLVMModuleRef ir;
		if (LLVMParseBitcode2(LLVMCreateMemoryBufferWithMemoryRange(file.data, file.size, "", false),
		                      &ir))
			fail(COMPILER_MISUSED, "%s is not bitcode", files[i]);
		for_each_function(defined, ir) {
			if (LLVMIsDeclaration(defined) || LLVMGetLinkage(defined) == LLVMInternalLinkage)
				continue;
			struct library_function *function = NEW(struct library_function, 1);
			*function = (struct library_function){ readable_name(name_of(defined)),
				                               name_of(defined), i, list_calls(defined) };
			vec_push(&functions, function);
		}
	}
	if (functions.count)
		qsort(functions.items, functions.count, sizeof *functions.items, by_signature);
	return functions;
}

int main(int argc, char **argv)
{
	if (argc < 3 || !freopen(argv[1], "w", stdout))
		fail(COMPILER_MISUSED, "usage: make_index OUTPUT.c BITCODE...");
	char **files = argv + 2;
	int file_count = argc - 2;
	puts("#include \"compiler/builtins/index.h\"\n#include \"util/macros.h\"");
	for (int i = 0; i < file_count; i++)
		printf("__asm__(\".section .rodata; .balign 8; start%d: .incbin \\\"%s\\\"; end%d: "
		       ".previous\");\n"
		       "LOCAL_LABEL const char start%d[], end%d[];\n",
		       i, files[i], i, i, i);
	puts("const struct library_file library_files[] = {");
	for (int i = 0; i < file_count; i++)
		printf("{ start%d, end%d },\n", i, i);
	puts("};\nconst struct library_function library_functions[] = {");
	struct vec functions = read_functions(files, file_count);
	const char *previous = "";
	vec_for_each(const struct library_function *, function, &functions) {
		if (!strcmp(function->signature, previous))
			fail(COMPILER_MISUSED, "the builtin library defines %s twice", previous);
		previous = function->signature;
		printf("{ \"%s\", \"%s\", %u, \"%s\" },\n", function->signature, function->symbol,
		       function->file, function->calls);
	}
	printf("};\nconst size_t library_file_count = %d, library_function_count = %u;\n", file_count,
	       functions.count);
	return fclose(stdout) != 0;
}
