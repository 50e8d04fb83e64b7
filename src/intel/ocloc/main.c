/*
 * chronocl-ocloc: runs Intel's offline compiler once, on files in memory. The ocloc program itself can
 * neither take named headers nor write SPIR-V to a descriptor, so this calls the library behind it.
 *
 *   chronocl-ocloc --find DEVICE
 *   chronocl-ocloc DEVICE SUFFIX [--file NAME PATH | --header NAME PATH]... -- OCLOC-ARGUMENT...
 *
 * The output whose name ends in SUFFIX goes to descriptor 3, a record of the libraries used to
 * descriptor 4, and the log to standard error. Exit statuses are those of chronocl-cc.
 */
#include "abi/compiler.h"
#include "intel/ocloc/presence.h"
#include "util/file.h"
#include "util/macros.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

#define USAGE "chronocl-ocloc DEVICE SUFFIX [--file|--header NAME PATH]... -- OCLOC-ARGUMENT..."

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

/* So that a cached result outlives no part of the compiler that made it. Those come in several packages. */
static int record_library(struct dl_phdr_info *library, size_t size, void *unused)
{
	uint64_t stamp;

	(void)size;
	(void)unused;
	if (file_stamp(library->dlpi_name, &stamp))
		dprintf(DEPENDENCIES_FD, "%c%016" PRIx64 "%s%c", DEPENDENCY_STAMP, stamp, library->dlpi_name,
		        0);
	return 0;
}

static bool knows_device(invoke_fn *invoke, char *device)
{
	static struct files outputs;

	return !invoke(3, (char *[]){ "ocloc", "ids", device }, 0, NULL, NULL, NULL, 0, NULL, NULL, NULL,
	               &outputs.count, &outputs.data, &outputs.sizes, &outputs.names);
}

/* Since 24.35, Intel ships the compiler for Gen9 and Gen11 as a library of another name. */
static enum ocloc_presence find_compiler(char *device, invoke_fn **invoke)
{
	static const char *const names[] = { "libocloc.so", "libocloc_legacy1.so" };
	enum ocloc_presence presence = OCLOC_MISSING;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		void *library = dlopen(names[i], RTLD_NOW);

		if (!library || !(*invoke = (invoke_fn *)dlsym(library, "oclocInvoke")))
			continue;
		if (knows_device(*invoke, device))
			return OCLOC_KNOWS_DEVICE;
		presence = OCLOC_LACKS_DEVICE;
	}
	return presence;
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
	invoke_fn *invoke = NULL;
	int at = 3;

	if (argc < 3)
		give_up("usage", USAGE);
	/* On failure the library prints its command line here, besides putting it in the log. */
	if (!freopen("/dev/null", "w", stdout))
		give_up("cannot open", "/dev/null");
	if (!strcmp(argv[1], "--find")) {
		char presence = find_compiler(argv[2], &invoke);

		return file_write(OUTPUT_FD, (struct span){ &presence, 1 }) ? COMPILER_DONE
		                                                            : COMPILER_MISUSED;
	}
	if (find_compiler(argv[1], &invoke) != OCLOC_KNOWS_DEVICE)
		give_up("no ocloc for this GPU is installed any more", argv[1]);
	reserve(&sources, argc);
	reserve(&headers, argc);
	for (; at + 2 < argc && strcmp(argv[at], "--") != 0; at += 3) {
		bool is_header = !strcmp(argv[at], "--header");

		add_file(is_header ? &headers : &sources, argv[at + 1], argv[at + 2],
		         is_header || ends_with(argv[at + 1], ".cl"));
	}
	if (at >= argc || strcmp(argv[at], "--") != 0)
		give_up("usage", USAGE);

	/* "--" stands where the library expects the program's name. */
	int status = invoke(argc - at, argv + at, sources.count, sources.data, sources.sizes, sources.names,
	                    headers.count, headers.data, headers.sizes, headers.names, &outputs.count,
	                    &outputs.data, &outputs.sizes, &outputs.names);
	dl_iterate_phdr(record_library, NULL);
	if (!deliver(&outputs, argv[2]) && !status)
		give_up("ocloc made no output that ends in", argv[2]);
	return status ? COMPILER_REJECTED : COMPILER_DONE;
}
