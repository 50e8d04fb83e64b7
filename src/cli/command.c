#include "cli/command.h"

#include "cli/output.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_COMPARED = 127, HELP_COLUMN = 28 };
/* What getopt_long() returns besides letters. An option without a letter is FIRST_WORD plus its index. */
enum { OPERAND = 1, LACKS_VALUE = ':', MISTAKE = '?', FIRST_WORD = 256 };

static const struct cli_option help_option = { .name = "help", .letter = 'h', .help = "show this help" };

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
	print_option(&help_option);
	if (command->details)
		printf("\n%s", command->details);
	if (command->more_help)
		command->more_help();
	printf("\nExample:\n  %s\n", command->example);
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

struct parser {
	const struct cli_command *command;
	size_t option_count; /* Without --help, which comes last. */
	struct option *long_options;
	char *letters;
	char **argv;
};

static const struct cli_option *option_at(const struct parser *parser, size_t index)
{
	return index < parser->option_count ? &parser->command->options[index] : &help_option;
}

static struct parser parser_create(const struct cli_command *command, int count, char **words)
{
	struct parser parser = { .command = command, .argv = allocate(count + 2, sizeof *words) };
	parser.argv[0] = "chronocl";
	memcpy(parser.argv + 1, words, count * sizeof *words);
	while (command->options && command->options[parser.option_count].name)
		parser.option_count++;
	parser.long_options = allocate(parser.option_count + 2, sizeof *parser.long_options);
	parser.letters = allocate(2 * parser.option_count + sizeof "+:h", 1);
	/* Neither mode reorders the words, so an option can take a second value. */
	char *letters = stpcpy(parser.letters, command->wraps_command ? "+:" : "-:");
	for (size_t i = 0; i <= parser.option_count; i++) {
		const struct cli_option *option = option_at(&parser, i);
		bool has_value = option->kind != OPTION_FLAG;
		parser.long_options[i] =
			(struct option){ option->name, has_value, NULL,
			                 option->letter ? option->letter : FIRST_WORD + (int)i };
		if (option->letter)
			*letters++ = option->letter;
		if (option->letter && has_value)
			*letters++ = ':';
	}
	return parser;
}

/*
 * NULL after a message. This is stricter than getopt_long(): an abbreviation would change its meaning when an
 * option is added, and -kernel is no way to write -k ernel.
 */
static const struct cli_option *identify(const struct parser *parser, int code, const char *word)
{
	bool is_long = word[1] == '-';
	const char *start = word + 1 + is_long;
	char name[LONGEST_COMPARED];
	snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
	struct suggestion suggestion = { .wanted = name };
	const struct cli_option *found = NULL;
	for (size_t i = 0; i <= parser->option_count; i++) {
		suggestion_offer(&suggestion, option_at(parser, i)->name);
		if (parser->long_options[i].val == code)
			found = option_at(parser, i);
	}
	if (found && is_long == !strcmp(found->name, name) &&
	    (is_long || strcmp(suggestion.nearest, name) != 0))
		return found;
	print_message("%s has no option '%s'%s", parser->command->name, word,
	              suggestion_hint(&suggestion, "--"));
	return NULL;
}

static bool take_value(const struct cli_option *option, const char *value)
{
	if (!value || !*value || !strncmp(value, "--", 2))
		return fail("--%s needs %s", option->name, option->value_name);
	return store_value(option, value);
}

static bool take_option(const struct parser *parser, int code, const char *word, bool *wants_help)
{
	const struct cli_option *option =
		identify(parser, code == MISTAKE || code == LACKS_VALUE ? optopt : code, word);
	if (!option)
		return false;
	if (option->kind == OPTION_FLAG) {
		*(option == &help_option ? wants_help : (bool *)option->target) = true;
		return code != MISTAKE || fail("--%s takes no value", option->name);
	}
	return take_value(option, code == LACKS_VALUE ? NULL : optarg) &&
	       (option->kind != OPTION_PAIRS || take_value(option, parser->argv[optind++]));
}

/* Leaves the operands in words, and gives their number; or -1 after a message. */
static int parse_words(const struct cli_command *command, int count, char **words, bool *wants_help)
{
	struct parser parser = parser_create(command, count, words);
	int operands = 0;
	bool ok = true;
	optind = 0;
	while (ok && !*wants_help) {
		const char *word = parser.argv[optind ? optind : 1];
		int code = getopt_long(count + 1, parser.argv, parser.letters, parser.long_options, NULL);
		if (code == -1)
			break;
		if (code == OPERAND)
			words[operands++] = optarg;
		else
			ok = take_option(&parser, code, word, wants_help);
	}
	while (optind <= count)
		words[operands++] = parser.argv[optind++];
	words[operands] = NULL;
	free(parser.argv);
	free(parser.letters);
	free(parser.long_options);
	return ok ? operands : -1;
}

static int misused(const struct cli_command *command)
{
	fprintf(stderr, "Try 'chronocl %s --help'.\n", command->name);
	return EXIT_USAGE;
}

int command_run(const struct cli_command *command, int count, char **words)
{
	bool wants_help = false;
	int operands = parse_words(command, count, words, &wants_help);
	if (operands < 0)
		return misused(command);
	if (wants_help) {
		print_help(command);
		return EXIT_SUCCESS;
	}
	if (operands < command->min_operands)
		fail("%s needs %s", command->name, command->operands);
	else if (command->max_operands >= 0 && operands > command->max_operands)
		fail("%s does not expect '%s'", command->name, words[command->max_operands]);
	else
		return command->run(operands, words);
	return misused(command);
}
