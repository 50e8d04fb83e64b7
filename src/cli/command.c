#include "cli/command.h"

#include "cli/output.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_COMPARED = 127, HELP_COLUMN = 28 };

/* Insertions, deletions, changes and swaps of neighbours, whatever the case. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t a_length = strnlen(a, LONGEST_COMPARED), b_length = strnlen(b, LONGEST_COMPARED);
	uint8_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			uint64_t best = cost[i - 1][j - 1] + (strncasecmp(&a[i - 1], &b[j - 1], 1) != 0);
			best = min_u64(best, min_u64(cost[i - 1][j], cost[i][j - 1]) + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = min_u64(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[a_length][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
	size_t length = strlen(suggestion->wanted), tolerated = 1 + length / 3;
	size_t distance = edit_distance(suggestion->wanted, name);
	if (length >= 3 && strcasestr(name, suggestion->wanted))
		distance = min_u64(distance, tolerated);
	if (distance > tolerated || (suggestion->nearest[0] && distance >= suggestion->distance))
		return;
	suggestion->distance = distance;
	snprintf(suggestion->nearest, sizeof suggestion->nearest, "%s", name);
}

const char *suggestion_hint(struct suggestion *suggestion, const char *prefix)
{
	if (!suggestion->nearest[0])
		return "";
	snprintf(suggestion->hint, sizeof suggestion->hint, "; did you mean '%s%s'?", prefix,
	         suggestion->nearest);
	return suggestion->hint;
}

bool parse_count(const char *text, uint64_t *value)
{
	char *end;
	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return isdigit((unsigned char)*text) && !*end && !errno;
}

static void print_option(const struct cli_option *option)
{
	int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
	width += printf("--%s %s", option->name, option->value_name ? option->value_name : "");
	printf("%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", option->help);
}

static void print_help(const struct cli_command *command)
{
	printf("Usage: chronocl %s [OPTION]...%s%s\n%c%s.\n\n", command->name, *command->operands ? " " : "",
	       command->operands, toupper(*command->summary), command->summary + 1);
	for (const struct cli_option *option = command->options; option && option->name; option++)
		print_option(option);
	print_option(&(struct cli_option){ .name = "help", .letter = 'h', .help = "show this help" });
	if (command->details)
		printf("\n%s", command->details);
	if (command->more_help)
		command->more_help();
	printf("\nExample:\n  %s\n", command->example);
}

/* Sets *attached to a value that is part of the word, as in --name=VALUE and -nVALUE. */
static const struct cli_option *find_option(const struct cli_command *command, const char *word,
                                            const char **attached)
{
	bool is_long = word[1] == '-';
	const char *start = word + 1 + is_long;
	size_t length = strcspn(start, "=");
	char name[LONGEST_COMPARED];
	snprintf(name, sizeof name, "%.*s", (int)length, start);

	struct suggestion suggestion = { .wanted = name };
	const struct cli_option *by_letter = NULL;
	suggestion_offer(&suggestion, "help");
	for (const struct cli_option *option = command->options; option && option->name; option++) {
		if (is_long && !strcmp(option->name, name)) {
			*attached = start[length] ? start + length + 1 : NULL;
			return option;
		}
		if (!is_long && option->letter == *start)
			by_letter = option;
		suggestion_offer(&suggestion, option->name);
	}
	bool lacks_a_dash = !strcmp(suggestion.nearest, name);
	if (by_letter && !lacks_a_dash) {
		*attached = start[1] ? start + 1 : NULL;
		return by_letter;
	}
	fail("%s has no option '%s'%s", command->name, word, suggestion_hint(&suggestion, "--"));
	return NULL;
}

static bool store_value(const struct cli_option *option, const char *value)
{
	if (option->kind == OPTION_TEXT) {
		*(const char **)option->target = value;
	} else if (option->kind == OPTION_COUNT) {
		uint64_t *count = option->target;
		if (!parse_count(value, count) || *count < option->min || *count > option->max)
			return fail("--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
			            option->name, option->min, option->max, value);
	} else if (option->kind == OPTION_NUMBER) {
		char *end;
		double *number = option->target;
		*number = strtod(value, &end);
		if (end == value || *end || !isfinite(*number) || *number < 0)
			return fail("--%s takes a number such as 2.5, not '%s'", option->name, value);
	} else {
		struct words *list = option->target;
		*APPEND(list->items, list->count) = value;
	}
	return true;
}

/* Takes the option at **next and its values, and leaves *next on the last word used. */
static bool take_option(const struct cli_command *command, char ***next)
{
	const char *value;
	const struct cli_option *option = find_option(command, **next, &value);
	if (!option)
		return false;
	if (option->kind == OPTION_FLAG) {
		*(bool *)option->target = true;
		return !value || fail("--%s takes no value", option->name);
	}
	for (int left = option->kind == OPTION_PAIRS ? 2 : 1; left; left--, value = NULL) {
		if (!value)
			value = *++*next;
		if (!value || !*value || !strncmp(value, "--", 2))
			return fail("--%s needs %s", option->name, option->value_name);
		if (!store_value(option, value))
			return false;
	}
	return true;
}

static int misused(const struct cli_command *command)
{
	fprintf(stderr, "Try 'chronocl %s --help'.\n", command->name);
	return EXIT_USAGE;
}

int command_run(const struct cli_command *command, int count, char **words)
{
	int operands = 0;
	bool options_ended = false;
	for (char **next = words; next < words + count; next++) {
		const char *word = *next;
		if (options_ended || word[0] != '-' || !word[1]) {
			words[operands++] = *next;
			options_ended |= command->wraps_command;
		} else if (!strcmp(word, "--")) {
			options_ended = true;
		} else if (!strcmp(word, "--help") || !strcmp(word, "-h")) {
			print_help(command);
			return EXIT_SUCCESS;
		} else if (!take_option(command, &next)) {
			return misused(command);
		}
	}
	words[operands] = NULL;
	if (operands < command->min_operands)
		fail("%s needs %s", command->name, command->operands);
	else if (command->max_operands >= 0 && operands > command->max_operands)
		fail("%s does not expect '%s'", command->name, words[command->max_operands]);
	else
		return command->run(operands, words);
	return misused(command);
}
