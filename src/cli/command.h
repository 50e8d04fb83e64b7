/* Subcommands and their options. One description of each drives the parser, the help and completion. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { EXIT_USAGE = 2 };

/* Each kind names the type of the variable that receives the value. */
enum option_kind {
	OPTION_FLAG,   /* bool */
	OPTION_TEXT,   /* const char * */
	OPTION_COUNT,  /* uint64_t, from min to max */
	OPTION_NUMBER, /* double, not negative */
	OPTION_LIST,   /* struct words: a word for each use */
	OPTION_PAIRS,  /* struct words: two words for each use */
};

struct words {
	const char **items;
	size_t count;
};

struct cli_option {
	const char *name; /* Without the dashes. NULL ends a table. */
	char letter;
	enum option_kind kind;
	void *target; /* Keeps its value if the option is not given. */
	const char *value_name;
	const char *help;
	uint64_t min, max;
};

#define DEVICE_OPTION(index)                                                                               \
	{ "device", 'd', OPTION_COUNT, &(index), "N", "use the Nth device of 'chronocl info' (default 0)", \
	  0,        255 }
#define JSON_OPTION(flag) { "json", 0, OPTION_FLAG, &(flag), NULL, "print JSON", 0, 0 }

struct cli_command {
	const char *name;
	const char *operands; /* As the usage line shows them. */
	const char *summary;
	const char *details; /* Optional; each line ends in a newline. */
	const char *example;
	const struct cli_option *options;
	int min_operands, max_operands; /* A maximum of -1 is none. */
	bool wraps_command;             /* Options end at the first operand. */
	void (*more_help)(void);        /* Optional: prints what only the device knows. */
	/* Gets the operands, which end in NULL, and returns the exit status. */
	int (*run)(int count, char **operands);
};

/* Parses the words after the subcommand's name, and runs it or prints its help. */
int command_run(const struct cli_command *command, int count, char **words);

/* Decimal or 0x digits and nothing else. */
bool parse_count(const char *text, uint64_t *value);

/* Finds the nearest of a series of names. Starts as { .wanted = what_was_typed }. */
struct suggestion {
	const char *wanted;
	char nearest[128];
	size_t distance;
	char hint[160];
};

void suggestion_offer(struct suggestion *suggestion, const char *name);
/* "; did you mean 'PREFIXname'?", or "" if nothing came near. */
const char *suggestion_hint(struct suggestion *suggestion, const char *prefix);
