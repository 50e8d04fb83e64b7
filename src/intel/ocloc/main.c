/*
 * chronocl-ocloc: runs Intel's offline compiler once, on files in memory. The ocloc program itself can
 * neither take named headers nor write SPIR-V to a descriptor, so this calls the library behind it.
 *
 *   chronocl-ocloc SUFFIX [--file NAME PATH | --header NAME PATH]... -- OCLOC-ARGUMENT...
 *
 * The output whose name ends in SUFFIX goes to descriptor 3, a record of the library used to descriptor 4,
 * and the log to standard error. Exit statuses are those of chronocl-cc.
 */
#include "abi/compiler.h"
#include "util/file.h"
#include "util/hash.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { OUTPUT_FD = 3, DEPENDENCIES_FD = 4 };

struct files {
	uint32_t count;
	uint8_t **data;
	uint64_t *sizes;
	char **names;
};

typedef int invoke_fn(unsigned argc, char **argv, uint32_t source_count, uint8_t **sources,
                      const uint64_t *source_sizes, char **source_names, uint32_t header_count,
                      uint8_t **headers, const uint64_t *header_sizes, char **header_names,
                      uint32_t *output_count, uint8_t ***outputs, uint64_t **output_sizes,
                      char ***output_names);

_Noreturn static void give_up(const char *what, const char *detail)
{
	fprintf(stderr, "error: %s: %s\n", what, detail);
	exit(COMPILER_MISUSED);
}

static void reserve(struct files *files, size_t most)
{
	files->data = calloc(most, sizeof *files->data);
	files->sizes = calloc(most, sizeof *files->sizes);
	files->names = calloc(most, sizeof *files->names);
	if (!files->data || !files->sizes || !files->names)
		give_up("cannot start", "out of memory");
}

static bool ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length && !strcmp(text + length - suffix_length, suffix);
}

static void add_file(struct files *files, char *name, const char *path, bool is_text)
{
	struct blob contents;

	if (!file_read_path(path, &contents))
		give_up("cannot read", path);
	files->names[files->count] = name;
	files->data[files->count] = contents.data;
	files->sizes[files->count++] = contents.size + is_text;
}

/* So that a cached result does not outlive the compiler that made it. */
static void record_library(const void *symbol)
{
	Dl_info library;
	struct blob contents;

	if (!dladdr(symbol, &library) || !file_read_path(library.dli_fname, &contents))
		return;
	dprintf(DEPENDENCIES_FD, "%c%016" PRIx64 "%s%c", DEPENDENCY_FILE,
	        hash64(contents.data, contents.size), library.dli_fname, 0);
	free(contents.data);
}

/* Without blank lines, and those that only report progress or repeat the command. */
static void print_log(const uint8_t *text, size_t size)
{
	static const char *const chatter[] = { "Build succeeded", "Linker execution has succeeded",
		                               "Compilation from IR", "Command was:" };
	char *copy = strndup((const char *)text, size), *rest = copy;

	for (const char *line; (line = strsep(&rest, "\n"));) {
		bool wanted = *line;

		for (size_t i = 0; i < sizeof chatter / sizeof *chatter; i++)
			wanted &= strncmp(line, chatter[i], strlen(chatter[i])) != 0;
		if (wanted)
			fprintf(stderr, "%s\n", line);
	}
	free(copy);
}

static bool deliver(const struct files *outputs, const char *suffix)
{
	bool delivered = false;

	for (uint32_t i = 0; i < outputs->count; i++) {
		if (!strcmp(outputs->names[i], "stdout.log"))
			print_log(outputs->data[i], outputs->sizes[i]);
		else if (!delivered && ends_with(outputs->names[i], suffix))
			delivered =
				file_write(OUTPUT_FD, (struct span){ outputs->data[i], outputs->sizes[i] });
	}
	return delivered;
}

int main(int argc, char **argv)
{
	static struct files sources, headers, outputs;
	void *library = dlopen("libocloc.so", RTLD_NOW);
	invoke_fn *invoke = library ? (invoke_fn *)dlsym(library, "oclocInvoke") : NULL;
	int at = 2;

	if (!invoke)
		give_up("ocloc is missing (Debian: intel-opencl-icd)", dlerror());
	reserve(&sources, argc);
	reserve(&headers, argc);
	for (; at + 2 < argc && strcmp(argv[at], "--") != 0; at += 3) {
		bool is_header = !strcmp(argv[at], "--header");

		add_file(is_header ? &headers : &sources, argv[at + 1], argv[at + 2],
		         is_header || ends_with(argv[at + 1], ".cl"));
	}
	if (at >= argc || strcmp(argv[at], "--") != 0)
		give_up("usage", "chronocl-ocloc SUFFIX [--file|--header NAME PATH]... -- OCLOC-ARGUMENT...");
	record_library((const void *)invoke);
	/* On failure the library prints its command line here, besides putting it in the log. */
	if (!freopen("/dev/null", "w", stdout))
		give_up("cannot open", "/dev/null");

	/* "--" stands where the library expects the program's name. */
	int status = invoke(argc - at, argv + at, sources.count, sources.data, sources.sizes, sources.names,
	                    headers.count, headers.data, headers.sizes, headers.names, &outputs.count,
	                    &outputs.data, &outputs.sizes, &outputs.names);
	if (!deliver(&outputs, argv[1]) && !status)
		give_up("ocloc made no output that ends in", argv[1]);
	return status ? COMPILER_REJECTED : COMPILER_DONE;
}
