/* Any bytes go through the reader and every output. What is merged from them must read back whole. */
#include "cli/report/report.h"
#include "util/file.h"

#include <stdlib.h>
#include <unistd.h>

static bool count_command(void *count, const struct trace_record *record)
{
	*(uint64_t *)count += trace_is_command(record->kind);
	return true;
}

static void write_outputs(struct trace_set *traces, const struct summary *summary)
{
	char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);
	if (!out || !write_merged_trace(out, traces, summary) || fflush(out))
		abort();
	FILE *merged = fmemopen(text, size, "r");
	uint64_t commands = 0;
	if (!merged || trace_parse(merged, count_command, &commands).ending != TRACE_WHOLE ||
	    commands != summary->commands)
		abort();
	fclose(merged);
	write_csv(out, traces, summary);
	write_lines_csv(out, traces, summary);
	write_baseline(out, traces, summary);
	write_html(out, traces, summary);
	lines_print(summary, out);
	summary_print(summary, out);
	print_json_to(out, summary_json(summary));
	fclose(out);
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* Hides the tool's refusals. The sanitizers write to the descriptor, and are still heard. */
	static FILE *quiet;
	if (!quiet && !(quiet = fopen("/dev/null", "w")))
		abort();
	FILE *messages = stderr;
	stderr = quiet;

	int fd = file_in_memory("trace", (struct span){ data, size });
	char *path = format_text("/dev/fd/%d", fd);
	struct trace_set traces;
	struct summary summary = { 0 };
	if (trace_set_open(&traces, &path, 1) && summary_read(&summary, &traces))
		write_outputs(&traces, &summary);
	summary_free(&summary);
	trace_set_close(&traces);
	free(path);
	close(fd);
	stderr = messages;
	return 0;
}
