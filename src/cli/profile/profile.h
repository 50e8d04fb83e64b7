/* `chronocl profile`, for the commands that take its options. */
#pragma once

#include "cli/driver.h"
#include "cli/report/report.h"

struct profile_options {
	const char *counters, *driver;
	bool preload;
	struct report_options report;
};

/* clang-format off */
#define PROFILE_OPTIONS(options) \
	DRIVER_OPTION((options).driver), \
	PRELOAD_OPTION((options).preload), \
	{ "counters", 0, OPTION_TEXT, &(options).counters, "LIST", "count these, as in flops,task-clock or exact", 0, 0 }, \
	REPORT_OPTIONS((options).report)
/* clang-format on */

/* Whether any option asks for a measurement or a file. */
bool profile_is_wanted(const struct profile_options *options);

/* Runs the command and reports on it, under the title if there is one. Returns the exit status. */
int profile_run(char **command, const char *title, const struct profile_options *options);
