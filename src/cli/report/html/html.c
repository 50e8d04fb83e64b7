/* The HTML report: one file that refers to nothing outside it. Only the timeline needs its script. */
#include "cli/report/html/html.h"

#include <inttypes.h>
#include <stdlib.h>

__asm__(".section .rodata\n"
        "report_style: .incbin \"" HTML_FOLDER "/report.css\"\n"
        ".byte 0\n"
        "report_script: .incbin \"" HTML_FOLDER "/tables.js\"\n"
        ".incbin \"" HTML_FOLDER "/timeline.js\"\n"
        ".byte 0\n"
        ".previous");
LOCAL_LABEL const char report_style[], report_script[];

static const char head[] = "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
			   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
			   "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
			   "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n";

static void write_heading(FILE *out, const struct summary *summary)
{
	fputs("<title>", out);
	print_html_text(out, summary->title);
	fputs(" - ChronoCL profile</title>\n<h1>", out);
	print_html_text(out, summary->title);
	fprintf(out, "</h1>\n<p>%s wall time &middot; %" PRIu64 " command%s &middot; %" PRIu64 " build%s%s",
	        duration_text(summary->wall_ns).text, summary->commands, plural(summary->commands),
	        summary->builds, plural(summary->builds), summary_cache_text(summary).text);
	for (void *at = json_object_iter(summary->devices); at;
	     at = json_object_iter_next(summary->devices, at)) {
		fputs(" &middot; ", out);
		print_html_text(out, json_object_iter_key(at));
	}
	fputs("</p>\n", out);
}

static void write_split(FILE *out, const struct summary *summary)
{
	fputs("<h2>Where the time went</h2>\n<div class=\"split\">", out);
	for (size_t i = 0; i < ACTIVITIES; i++)
		fprintf(out, "<div class=\"%s\" style=\"width: %.3f%%\"></div>",
		        activity_names[activities_as_shown[i]],
		        summary_percent(summary, summary->activity_ns[activities_as_shown[i]]));
	fputs("</div>\n<p class=\"key\">", out);
	for (size_t i = 0; i < ACTIVITIES; i++) {
		const char *name = activity_names[activities_as_shown[i]];
		uint64_t ns = summary->activity_ns[activities_as_shown[i]];
		fprintf(out, "<span class=\"%s\"><i></i>%s <b>%s</b> %.1f%%</span> ", name, name,
		        duration_text(ns).text, summary_percent(summary, ns));
	}
	fputs("</p>\n", out);
}

static void write_rows(FILE *out, const struct summary *summary)
{
	struct table table = { 0 };
	summary_rows_table(summary, &table);
	fputs("<h2>Kernels and transfers</h2>\n<input id=\"search\" type=\"search\" placeholder=\"Search by "
	      "name\" "
	      "aria-label=\"Search by name\" hidden>\n<div class=\"wide sortable\" id=\"commands\">",
	      out);
	table_print_html(&table, out);
	fputs("</div>\n", out);
	print_html_sentences(out, summary_notes(summary));
}

static void write_section(FILE *out, const char *heading, struct table *table)
{
	if (!table->count)
		return;
	fprintf(out, "<h2>%s</h2>\n<div class=\"wide sortable\">", heading);
	table_print_html(table, out);
	fputs("</div>\n", out);
}

static void write_calls_and_ranks(FILE *out, const struct summary *summary)
{
	struct table table = { 0 };
	calls_table(&summary->calls, summary->wall_ns, &table);
	write_section(out, "Calls in the rest", &table);
	ranks_table(&summary->ranks, &table);
	write_section(out, "Ranks", &table);
	imbalance_table(&summary->ranks, &table);
	write_section(out, "Imbalance", &table);
}

bool write_html(FILE *out, struct trace_set *traces, const struct summary *summary)
{
	fprintf(out, "%s<style>\n%s</style>\n", head, report_style);
	write_heading(out, summary);
	write_split(out, summary);
	fputs("<h2>Timeline</h2>\n", out);
	bool ok = write_timeline(out, traces, summary);
	write_rows(out, summary);
	write_calls_and_ranks(out, summary);
	fputs("<h2 id=\"source\">Source</h2>\n", out);
	write_source_view(out, summary);
	fputs("<h2>Roofline</h2>\n", out);
	draw_roofline(out, summary);
	fprintf(out, "<script>\n%s</script>\n</html>\n", report_script);
	return ok;
}
