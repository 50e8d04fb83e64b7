/* Asks addr2line, once for each module. Without it the frames keep their addresses. */
#include "cli/check/findings.h"
#include "cli/output.h"
#include "util/file.h"
#include "util/process.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Two lines for each address: the function, and then the file and the line. NULL if it cannot be had. */
static char *ask(const char *module, const char *addresses)
{
	enum { MOST_SECONDS = 30 };
	int files[] = { file_in_memory("addresses", (struct span){ addresses, strlen(addresses) }),
		        file_in_memory("lines", (struct span){ "", 0 }), -1 };
	char *input = format_text("--exe=%s", module);
	const struct process process = {
		.path = "/usr/bin/env",
		.argv = (const char *[]){ "env", "addr2line", "--functions", "--demangle", input, NULL },
		.files = files,
		.file_count = ARRAY_SIZE(files),
		.max_seconds = MOST_SECONDS,
		.max_resident_bytes = UINT64_MAX,
	};
	struct blob answer = { 0 };
	if (files[0] >= 0 && files[1] >= 0 && !lseek(files[0], 0, SEEK_SET) &&
	    process_run(&process).end == PROCESS_EXITED)
		file_read(files[1], SIZE_MAX - 1, &answer);
	file_close(files[0]);
	file_close(files[1]);
	free(input);
	return answer.data;
}

static void take_answer(struct frame *frame, char **rest)
{
	const char *function = strsep(rest, "\n");
	char *place = strsep(rest, "\n"), *colon = place ? strrchr(place, ':') : NULL;
	/* Without debug information it guesses the nearest exported function. */
	if (!colon || !(frame->line = strtoul(colon + 1, NULL, 10)))
		return;
	*colon = '\0';
	frame->function = function;
	frame->file = place;
}

static void look_up(struct findings *findings, const char *module)
{
	char *addresses = NULL;
	size_t size;
	FILE *list = open_memstream(&addresses, &size);
	if (!list)
		return;
	for_each_frame(frame, findings)
		if (!strcmp(frame->module, module))
			fprintf(list, "%#" PRIx64 "\n", frame->address);
	char *rest = fclose(list) ? NULL : ask(module, addresses);
	free(addresses);
	findings_keep(findings, rest);
	for_each_frame(frame, findings)
		if (rest && !strcmp(frame->module, module))
			take_answer(frame, &rest);
}

void find_host_lines(struct findings *findings)
{
	const char **asked = NULL;
	size_t count = 0;
	for_each_frame(frame, findings) {
		size_t i = 0;
		while (i < count && strcmp(asked[i], frame->module) != 0)
			i++;
		if (i == count && *frame->module)
			look_up(findings, *APPEND(asked, count) = frame->module);
	}
	free(asked);
}
