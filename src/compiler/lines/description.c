/* Writes what abi/lines.h describes. */
#include "compiler/lines/lines.h"
#include "compiler/lines/object_file.h"
#include "compiler/lower/lower.h"
#include "compiler/plan/plan.h"
#include "util/json_string.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_TEXT = 1024 };

struct range {
	uint64_t address;
	const struct source_line *line; /* Or NULL. */
	enum range_kind kind;
};

struct ranges {
	struct kernel_lines *lines;
	struct vec all;
};

static void add_range(void *context, const struct code_range *found)
{
	struct ranges *ranges = context;
	struct range range = { found->address,
		               found->line ? find_line(ranges->lines, found->path, found->line) : NULL,
		               found->kind };
	vec_push(&ranges->all, COPY(range));
}

/* Spills and merged instructions have no line. They get that of a neighbour in their block, if one has any.
 */
static void fill_gaps(struct ranges *ranges)
{
	struct range **all = (struct range **)ranges->all.items;
	for (unsigned i = 1; i < ranges->all.count; i++)
		if (!all[i]->line && all[i]->kind == RANGE_WITHIN_BLOCK)
			all[i]->line = all[i - 1]->line;
	for (unsigned i = ranges->all.count; i-- > 1;)
		if (!all[i - 1]->line && all[i]->kind == RANGE_WITHIN_BLOCK)
			all[i - 1]->line = all[i]->line;
}

static void put_text(FILE *out, const char *key, const char *text, size_t size)
{
	char quoted[JSON_STRING_BYTES(LONGEST_TEXT)];
	if (text)
		fprintf(out, ",\"%s\":%.*s", key,
		        (int)(json_string_put(quoted, text, min_u64(size, LONGEST_TEXT)) - quoted), quoted);
}

static void put_line(FILE *out, const struct source_line *line)
{
	const char *accesses = NULL;
	vec_for_each(const char *, access, &line->accesses)
		accesses = accesses ? format_text("%s, %s", accesses, access) : access;
	fprintf(out, "%s{\"line\":%u,\"facts\":%u", line->index ? "," : "", line->number, line->facts);
	put_text(out, "file", line->file ? line->file->name : NULL, SIZE_MAX);
	put_text(out, "function", line->function, SIZE_MAX);
	put_text(out, "text", line->text.data, line->text.size);
	put_text(out, "costly", line->costly, SIZE_MAX);
	put_text(out, "accesses", accesses, SIZE_MAX);
	fputc('}', out);
}

struct list {
	FILE *out;
	const char *comma;
};

static struct list next_list(FILE *out, const char *key)
{
	fprintf(out, "],\"%s\":[", key);
	return (struct list){ out, "" };
}

static void put_triple(struct list *list, uint64_t a, uint64_t b, uint64_t c)
{
	fprintf(list->out, "%s[%" PRIu64 ",%" PRIu64 ",%" PRIu64 "]", list->comma, a, b, c);
	list->comma = ",";
}

static void put_description(FILE *out, const struct kernel *kernel, const struct vec *ranges)
{
	const struct kernel_lines *lines = kernel->lines;
	fputs("{\"lines\":[", out);
	vec_for_each(const struct source_line *, line, &lines->lines)
		put_line(out, line);
	struct list list = next_list(out, "ranges");
	vec_for_each(const struct range *, range, ranges)
		put_triple(&list, range->address, range->line ? range->line->index : 0, range->kind);
	next_list(out, "sites");
	for (unsigned i = 0; i < lines->sites.count; i++)
		fprintf(out, "%s%u", i ? "," : "",
		        ((const struct source_line *)lines->sites.items[i])->index);
	list = next_list(out, "weights");
	const struct vec *sums = &kernel->scratch.count_sums;
	for (unsigned i = 0; i < sums->count; i++)
		vec_for_each(const struct slot_amount *, weight,
		             &((struct slot_amounts *)sums->items[i])->all)
			put_triple(&list, i, weight->slot, weight->amount);
	list = next_list(out, "executions");
	vec_for_each(const struct execution_measure *, measure, &lines->executions)
		put_triple(&list, measure->line->index, measure->slot, measure->amount);
	fprintf(out, "],\"in_warps\":%s}",
	        has_flag(kernel, VARIANT_WARPS) && !kernel->plan->scalar_reason ? "true" : "false");
}

void append_description(const struct kernel *kernel, const char *path)
{
	struct contents object = read_file(path);
	struct ranges ranges = { .lines = kernel->lines };
	struct lines_trailer trailer = { .code_bytes = visit_code_ranges(object.data, object.size, add_range,
		                                                         &ranges) };
	fill_gaps(&ranges);
	FILE *out = fopen(path, "a");
	if (out) {
		put_description(out, kernel, &ranges.all);
		trailer.json_bytes = ftell(out) - object.size;
		fwrite(&trailer, sizeof trailer, 1, out);
	}
	if (!out || ferror(out) || fclose(out))
		fail(COMPILER_MISUSED, "cannot write %s: %s", path, strerror(errno));
}
