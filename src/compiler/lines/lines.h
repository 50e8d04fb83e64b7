/* A kernel's source lines, for the line profile. The checker uses the table too. */
#pragma once

#include "abi/lines.h"
#include "compiler/kernel.h"

struct source_line {
	unsigned index, number;
	const struct source_file *file; /* NULL if the program has no line tables. */
	const char *function;
	struct contents text;
	unsigned site; /* For what is counted once the source's blocks are gone. */

	uint32_t facts;     /* enum line_fact */
	const char *costly; /* The dearest operation that is worth naming. */
	unsigned costly_weight;
	struct vec accesses; /* Texts, as in "load gathered". */
};

struct source_file {
	const char *path, *name;
	struct map lines, texts; /* By number. */
};

struct execution_measure {
	const struct source_line *line;
	unsigned slot;
	uint64_t amount;
};

struct kernel_lines {
	struct vec files, lines;
	struct vec sites;      /* Their lines. Site 0 is for a count that has not been given one. */
	struct vec executions; /* struct execution_measure */
};

/* table.c */
step_fn collect_lines;
struct kernel_lines *find_lines(const struct kernel *kernel);
/* These give the kernel's own line for what has none. */
struct source_line *find_line(struct kernel_lines *lines, const char *path, unsigned number);
struct source_line *line_of(struct kernel_lines *lines, LLVMValueRef instruction);
unsigned add_site(struct kernel_lines *lines, const struct source_line *line);

/* sites.c */
step_fn assign_sites;

/* facts.c: each notes what can be seen at its place in the pipeline. */
step_fn note_source_facts, note_shape_facts, note_code_facts;

/* description.c: adds the description to the shared object at that path. */
void append_description(const struct kernel *kernel, const char *path);
