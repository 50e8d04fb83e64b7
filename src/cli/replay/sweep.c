#include "cli/replay/sweep.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TRIALS = 4096, LARGEST_SWEPT_GROUP = 1024 };

static void add_size(struct sweep *sweep, struct range size)
{
	for (size_t i = 0; i < sweep->size_count; i++)
		if (sweep->sizes[i].dimensions == size.dimensions &&
		    !memcmp(sweep->sizes[i].size, size.size, sizeof size.size))
			return;
	*APPEND(sweep->sizes, sweep->size_count) = size;
}

static void add_powers_of_two(struct sweep *sweep, const struct range *global, struct range size)
{
	if (size.dimensions == global->dimensions) {
		add_size(sweep, size);
		return;
	}
	size_t dimension = size.dimensions++, items = size.items;
	for (size_t side = 1; items * side <= LARGEST_SWEPT_GROUP && global->size[dimension] % side == 0;
	     side *= 2) {
		size.size[dimension] = side;
		size.items = items * side;
		add_powers_of_two(sweep, global, size);
	}
}

static bool add_sizes(struct sweep *sweep, const char *text, const struct saved_launch *launch)
{
	struct range size = { 0 };
	if (!strcmp(text, "all")) {
		add_size(sweep, launch->local);
		add_powers_of_two(sweep, &launch->global, (struct range){ .items = 1 });
		return true;
	}
	if (strcmp(text, "auto") != 0 && !parse_range("--local", text, &size))
		return false;
	unsigned dimensions = launch->global.dimensions;
	if (size.dimensions && size.dimensions != dimensions)
		return fail("the launch has %u dimension%s, and --local %s has %u; give --local once for "
		            "each size",
		            dimensions, plural(dimensions), text, size.dimensions);
	add_size(sweep, size);
	return true;
}

/* Up to a comma outside parentheses. */
static size_t value_length(const char *text)
{
	size_t length = 0;
	for (int depth = 0; text[length] && (depth > 0 || text[length] != ','); length++)
		depth += (text[length] == '(') - (text[length] == ')');
	return length;
}

static bool add_macro(struct sweep *sweep, const char *text)
{
	int length = 0;
	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	if (!length || (text[length] && text[length] != '=') || strpbrk(text, " \t\n"))
		return fail("--define takes NAME=VALUE or NAME=VALUE,VALUE... with no spaces, not '%s'",
		            text);
	for (size_t i = 0; i < sweep->macro_count; i++)
		if (!strncmp(sweep->macros[i].items[0], text, length) &&
		    sweep->macros[i].items[0][length] == '=')
			return fail("%.*s is defined twice; list its values once, as in %.*s=1,2", length,
			            text, length, text);
	struct words *choices = APPEND(sweep->macros, sweep->macro_count);
	const char *value = text[length] ? text + length + 1 : "1";
	do {
		int value_bytes = value_length(value);
		*APPEND(choices->items, choices->count) =
			format_text("%.*s=%.*s", length, text, value_bytes, value);
		value += value_bytes;
	} while (*value++);
	return true;
}

bool sweep_plan(struct sweep *sweep, const struct replay_options *options, const struct saved_launch *launch)
{
	*sweep = (struct sweep){ 0 };
	if (!options->local_sizes.count)
		add_size(sweep, launch->local);
	for (size_t i = 0; i < options->local_sizes.count; i++)
		if (!add_sizes(sweep, options->local_sizes.items[i], launch))
			return false;
	sweep->trial_count = sweep->size_count;
	for (size_t i = 0; i < options->defines.count && sweep->trial_count <= MOST_TRIALS; i++) {
		if (!add_macro(sweep, options->defines.items[i]))
			return false;
		sweep->trial_count *= sweep->macros[i].count;
	}
	if (options->defines.count && !launch->programs->source)
		return fail("%s is SPIR-V, which has no macros for --define to set", launch->programs->path);
	return sweep->trial_count <= MOST_TRIALS ||
	       fail("that sweep has more than %d trials; give fewer sizes or values", MOST_TRIALS);
}

void sweep_choose(const struct sweep *sweep, size_t index, struct trial *trial)
{
	trial->local = sweep->sizes[index % sweep->size_count];
	index /= sweep->size_count;
	trial->defines.count = sweep->macro_count;
	for (size_t i = sweep->macro_count; i--;) {
		trial->defines.items[i] = sweep->macros[i].items[index % sweep->macros[i].count];
		index /= sweep->macros[i].count;
	}
}

void sweep_free(struct sweep *sweep)
{
	for (size_t i = 0; i < sweep->macro_count; i++) {
		for (size_t j = 0; j < sweep->macros[i].count; j++)
			free((char *)sweep->macros[i].items[j]);
		free(sweep->macros[i].items);
	}
	free(sweep->macros);
	free(sweep->sizes);
}
