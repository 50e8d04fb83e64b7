#include "cli/command.h"
#include "cli/output.h"

#include <stdlib.h>

static int run_check(int count, char **command)
{
	(void)count;
	print_message("cannot check %s: the checker is not complete", command[0]);
	return EXIT_FAILURE;
}

const struct cli_command check_command = {
	.name = "check",
	.operands = "-- COMMAND [ARGUMENT]...",
	.summary = "run a program on ChronoCL and find the bugs in its kernels and calls",
	.example = "chronocl check --json findings.json -- ./my-tests",
	.options = (const struct cli_option[]){ { 0 } },
	.min_operands = 1,
	.max_operands = -1,
	.wraps_command = true,
	.run = run_check,
};
