/* The outputs that have a line for each record: the merged trace and the CSV files. */
#include "cli/report/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct writing {
	FILE *out;
	const struct summary *summary;
	uint64_t records;
};

void write_trace_record(FILE *out, const struct trace_record *record, uint64_t index)
{
	char *line = allocate(trace_record_bytes(record), 1);
	fputs(index ? ",\n" : "[\n", out);
	fwrite(line, 1, trace_record_put(line, record) - line, out);
	free(line);
}

static bool copy_record(void *context, const struct trace_record *record)
{
	struct writing *writing = context;
	if (record->kind == TRACE_PEAKS)
		return true;
	write_trace_record(writing->out, record, writing->records++);
	const struct peaks *peaks = &writing->summary->peaks;
	if (writing->records == 1 && peaks->flops_per_second) {
		struct trace_record measured = {
			.kind = TRACE_PEAKS,
			.pid = record->pid,
			.track = record->track,
			.start_ns = record->start_ns,
			.model = writing->summary->model,
			.flops_per_second = peaks->flops_per_second,
			.bytes_per_second = peaks->bytes_per_second,
			.cache_bytes_per_second = peaks->cache_bytes_per_second,
		};
		write_trace_record(writing->out, &measured, writing->records++);
	}
	return true;
}

bool write_merged_trace(FILE *out, struct trace_set *traces, const struct summary *summary)
{
	struct writing writing = { .out = out, .summary = summary };
	bool ok = trace_set_read(traces, copy_record, &writing);
	fputs(writing.records ? TRACE_FILE_END : "[" TRACE_FILE_END, out);
	return ok;
}

static void write_csv_text(FILE *out, const char *text)
{
	/* A spreadsheet would take these for formulas; the apostrophe marks them as text. */
	bool looks_like_formula = *text && strchr("=+-@\t\r", *text);
	if (!looks_like_formula && !strpbrk(text, ",;\"\r\n")) {
		fputs(text, out);
		return;
	}
	fputs(looks_like_formula ? "\"'" : "\"", out);
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', out);
		fputc(*text, out);
	}
	fputc('"', out);
}

static bool write_csv_row(void *context, const struct trace_record *record)
{
	const struct writing *writing = context;
	FILE *out = writing->out;
	if (!trace_is_command(record->kind))
		return true;
	write_csv_text(out, record->name);
	fprintf(out, ",%s,", trace_kinds[record->kind].category);
	write_csv_text(out, record->device ? record->device : "");
	fprintf(out, ",%" PRId64, record->start_ns - record->queued_ns);
	if (record->status || record->bad_stamps)
		fputs(",,,", out);
	else
		fprintf(out, ",%" PRId64 ",%" PRId64 ",%" PRId64, record->start_ns - record->submit_ns,
		        record->start_ns, record->start_ns + record->duration_ns);

	const struct trace_counter *columns[TRACE_MAX_COUNTERS + 1] = { NULL };
	for (size_t i = 0; i < record->counter_count; i++)
		columns[summary_find_counter(writing->summary, record->counters[i].name)] =
			&record->counters[i];
	for (size_t i = 0; i < writing->summary->counter_count; i++) {
		fputc(',', out);
		if (columns[i])
			fprintf(out, "%" PRIu64, columns[i]->value);
	}
	fputc('\n', out);
	return true;
}

static void end_csv_heading(FILE *out, const struct summary *summary)
{
	for (size_t i = 0; i < summary->counter_count; i++) {
		fputc(',', out);
		write_csv_text(out, summary->counter_names[i]);
	}
	fputc('\n', out);
}

bool write_csv(FILE *out, struct trace_set *traces, const struct summary *summary)
{
	fputs("name,type,device,queued_ns,submit_ns,start_ns,end_ns", out);
	end_csv_heading(out, summary);
	return trace_set_read(traces, write_csv_row, &(struct writing){ .out = out, .summary = summary });
}

static void write_csv_count(FILE *out, bool is_known, uint64_t count)
{
	fputc(',', out);
	if (is_known)
		fprintf(out, "%" PRIu64, count);
}

static void write_line_row(FILE *out, const struct summary *summary, const char *kernel,
                           const struct line_row *line)
{
	write_csv_text(out, kernel);
	fputc(',', out);
	write_csv_text(out, line->file ? line->file : "");
	write_csv_count(out, line->file, line->number);
	write_csv_count(out, summary->sampling_method, line->samples);
	for (size_t i = 0; i < summary->counter_count; i++) {
		uint64_t value;
		bool is_known =
			line_counter(&summary->line_counters, line, summary->counter_names[i], &value);
		write_csv_count(out, is_known, value);
	}
	fputc('\n', out);
}

bool write_lines_csv(FILE *out, struct trace_set *traces, const struct summary *summary)
{
	(void)traces;
	fputs("kernel,file,line,samples", out);
	end_csv_heading(out, summary);
	for (size_t i = 0; i < summary->row_count; i++) {
		const struct summary_row *row = summary->rows[i];
		struct ranked_line *ranked = rank_lines(&summary->line_counters, &row->lines);
		for (size_t j = 0; j < row->lines.count; j++)
			if (line_has_figures(ranked[j].line))
				write_line_row(out, summary, row->name, ranked[j].line);
		free(ranked);
	}
	return true;
}
