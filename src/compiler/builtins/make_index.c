/*
 * A build tool: make_index OUTPUT.c SYMBOLS BITCODE...
 * SYMBOLS is what `llvm-nm --print-file-name --defined-only --extern-only` says of the bitcode files.
 */
#include "compiler/builtins/index.h"
#include "compiler/builtins/signature.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int by_signature(const void *a, const void *b)
{
	return strcmp((*(const struct library_function *const *)a)->signature,
	              (*(const struct library_function *const *)b)->signature);
}

static struct vec read_functions(const char *path, char **files, int file_count)
{
	struct vec functions = { 0 };
	char *rest = (char *)read_file(path).data;
	for (const char *line; (line = strsep(&rest, "\n"));)
		for (int i = 0; i < file_count; i++) {
			if (!starts_with(line, files[i]) || line[strlen(files[i])] != ':')
				continue;
			struct library_function *function = NEW(struct library_function, 1);
			function->symbol = strrchr(line, ' ') + 1;
			function->signature = readable_name(function->symbol);
			function->file = i;
			vec_push(&functions, function);
		}
	if (functions.count)
		qsort(functions.items, functions.count, sizeof *functions.items, by_signature);
	return functions;
}

int main(int argc, char **argv)
{
	if (argc < 3 || !freopen(argv[1], "w", stdout))
		fail(COMPILER_MISUSED, "usage: make_index OUTPUT.c SYMBOLS BITCODE...");
	char **files = argv + 3;
	int file_count = argc - 3;
	puts("#include \"compiler/builtins/index.h\"");
	for (int i = 0; i < file_count; i++)
		printf("__asm__(\".section .rodata; .balign 8; start%d: .incbin \\\"%s\\\"; end%d: "
		       ".previous\");\n"
		       "extern const char start%d[], end%d[];\n",
		       i, files[i], i, i, i);
	puts("const struct library_file library_files[] = {");
	for (int i = 0; i < file_count; i++)
		printf("{ start%d, end%d },\n", i, i);
	puts("};\nconst struct library_function library_functions[] = {");
	struct vec functions = read_functions(argv[2], files, file_count);
	const char *previous = "";
	vec_for_each(const struct library_function *, function, &functions) {
		if (!strcmp(function->signature, previous))
			fail(COMPILER_MISUSED, "the builtin library defines %s twice", previous);
		previous = function->signature;
		printf("{ \"%s\", \"%s\", %u },\n", function->signature, function->symbol, function->file);
	}
	printf("};\nconst size_t library_file_count = %d, library_function_count = %u;\n", file_count,
	       functions.count);
	return fclose(stdout) != 0;
}
