#include "cli/command.h"
#include "cli/output.h"

#include <stdlib.h>
#include <string.h>

extern const struct cli_command profile_command, check_command, report_command, diff_command, capture_command,
	replay_command, counters_command, run_command, bench_command, info_command, selftest_command,
	sim_command;

static const struct cli_command *const commands[] = {
	&profile_command,
	&check_command,
	&report_command,
	&diff_command,
	&capture_command,
	&replay_command,
	&counters_command,
	&run_command,
	&bench_command,
	&info_command,
	&selftest_command,
	&sim_command,
	NULL,
};

static void print_usage(FILE *stream)
{
	fputs("Usage: chronocl COMMAND [OPTION]...\nProfile, run and measure OpenCL work, on ChronoCL or any "
	      "other driver.\n\n",
	      stream);
	for (const struct cli_command *const *command = commands; *command; command++)
		fprintf(stream, "  %-10s%s\n", (*command)->name, (*command)->summary);
	fputs("\n'chronocl COMMAND --help' describes one, and 'chronocl --version' gives the version.\n"
	      "\nExample:\n  chronocl profile -- clpeak --kernel-latency\n",
	      stream);
}

static int dispatch(const char *name, int count, char **words)
{
	if (!strcmp(name, "--version")) {
		puts("chronocl " CHRONOCL_VERSION);
		return EXIT_SUCCESS;
	}
	if (!strcmp(name, "help") && count)
		return dispatch(words[0], 1, (char *[]){ "--help", NULL });
	if (!strcmp(name, "help") || !strcmp(name, "--help") || !strcmp(name, "-h")) {
		print_usage(stdout);
		return EXIT_SUCCESS;
	}
	struct suggestion suggestion = { .wanted = name };
	suggestion_offer(&suggestion, "--help");
	suggestion_offer(&suggestion, "--version");
	for (const struct cli_command *const *command = commands; *command; command++) {
		if (!strcmp((*command)->name, name))
			return command_run(*command, count, words);
		suggestion_offer(&suggestion, (*command)->name);
	}
	print_message("there is no command '%s'%s", name, suggestion_hint(&suggestion, ""));
	fputs("Try 'chronocl --help'.\n", stderr);
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	int status = dispatch(argv[1], argc - 2, argv + 2);
	return output_close(stdout, "standard output") || status ? status : EXIT_FAILURE;
}
