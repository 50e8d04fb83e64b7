/*
 * An edit moves the lines below it, so a line is known by its text. One whose text is new is compared with
 * what stood in its place, if that is gone.
 */
#include "cli/diff/grown_lines.h"

#include "cli/output.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_LINES = 3, LEAST_PERCENT = 15 };

static uint64_t value_of(const json_t *line, const char *counter)
{
	return count_member(json_object_get(line, "counters"), counter);
}

/* The folder of an included file differs between checkouts, so it is in no key. */
static struct short_text key_of(const json_t *line, const char *member)
{
	struct short_text key;
	snprintf(key.text, sizeof key.text, "%" PRIu64, count_member(line, member));
	return key;
}

/* The lines that have each text add up, and the largest stands for them. */
static json_t *sum_by_text(const json_t *command, const char *counter)
{
	json_t *sums = json_object(), *line;
	size_t i;
	json_array_foreach(json_object_get(command, "lines"), i, line) {
		json_t *sum = json_object_get(sums, key_of(line, "text_hash").text);
		if (!sum)
			json_object_set_new(sums, key_of(line, "text_hash").text, sum = json_object());
		if (value_of(line, counter) >= value_of(json_object_get(sum, "line"), counter))
			json_object_set(sum, "line", line);
		json_object_set_new(sum, "value",
		                    json_count(count_member(sum, "value") + value_of(line, counter)));
	}
	return sums;
}

static json_t *gone_by_number(json_t *old, const json_t *new)
{
	json_t *gone = json_object(), *sum;
	const char *key;
	json_object_foreach(old, key, sum)
		if (!json_object_get(new, key))
			json_object_set(gone, key_of(json_object_get(sum, "line"), "line").text, sum);
	return gone;
}

struct growth {
	const json_t *line;
	uint64_t old, new;
};

static int most_first(const void *left, const void *right)
{
	const struct growth *a = left, *b = right;
	uint64_t one = a->new - a->old, other = b->new - b->old;
	if (one != other)
		return one < other ? 1 : -1;
	uint64_t a_line = count_member(a->line, "line"), b_line = count_member(b->line, "line");
	return (a_line > b_line) - (a_line < b_line);
}

void find_grown_lines(json_t *found, const json_t *old, const json_t *new, const char *counter)
{
	json_t *before = sum_by_text(old, counter), *after = sum_by_text(new, counter);
	json_t *gone = gone_by_number(before, after), *sum;
	struct growth *grown = allocate(json_object_size(after) + 1, sizeof *grown);
	size_t count = 0;
	double total = 0;
	const char *key;
	json_object_foreach(after, key, sum) {
		const json_t *line = json_object_get(sum, "line"), *earlier = json_object_get(before, key);
		earlier = earlier ? earlier : json_object_get(gone, key_of(line, "line").text);
		struct growth growth = { line, count_member(earlier, "value"), count_member(sum, "value") };
		if (growth.new > growth.old) {
			grown[count++] = growth;
			total += growth.new - growth.old;
		}
	}
	qsort(grown, count, sizeof *grown, most_first);
	for (size_t i = 0; i < min_u64(count, MOST_LINES); i++)
		if (!i || grown[i].new - grown[i].old >= total * LEAST_PERCENT / 100)
			json_array_append_new(
				found, json_pack("{s:s, s:s, s:s, s:o, s:O?, s:o, s:o}", "name",
			                         text_member(new, "name"), "metric", counter, "file",
			                         text_member(grown[i].line, "file"), "line",
			                         json_count(count_member(grown[i].line, "line")), "text",
			                         json_object_get(grown[i].line, "text"), "old",
			                         json_count(grown[i].old), "new", json_count(grown[i].new)));
	free(grown);
	json_decref(gone);
	json_decref(before);
	json_decref(after);
}
