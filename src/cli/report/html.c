/* The HTML report: one file with no script and no outside reference. */
#include "cli/report/report.h"

#include <inttypes.h>
#include <stdlib.h>

static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
	"'unsafe-inline'\">\n"
	"<style>\n"
	":root { color-scheme: light dark; --ink: #1c2430; --dim: #5c6878; --line: #dde2e9; --page: #fff }\n"
	"@media (prefers-color-scheme: dark) {\n"
	"  :root { --ink: #e4e8ee; --dim: #9aa6b6; --line: #333c49; --page: #14181f } }\n"
	"body { font: 14px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--page);\n"
	"  max-width: 1160px; margin: 24px auto; padding: 0 20px }\n"
	"h1 { font-size: 22px; margin: 0; overflow-wrap: anywhere }\n"
	"h2 { font-size: 16px; margin: 26px 0 8px }\n"
	"p { color: var(--dim); margin: 6px 0 } .note { color: var(--ink); border-left: 3px solid #e69f00; "
	"padding-left: 8px }\n"
	".building { --colour: #e69f00 } .transfers { --colour: #009e73 }\n"
	".kernels { --colour: #2b7bd6 } .rest { --colour: #a9b2bf }\n"
	".split { display: flex; height: 26px; border-radius: 4px; overflow: hidden }\n"
	".split div, .key i { background: var(--colour) }\n"
	".key span { margin-right: 22px; white-space: nowrap } .key b { color: var(--ink) }\n"
	".key i { display: inline-block; width: 10px; height: 10px; border-radius: 2px; margin-right: 6px }\n"
	".wide { overflow-x: auto } table { border-collapse: collapse; width: 100% }\n"
	"th, td { text-align: left; padding: 4px 8px; border-bottom: 1px solid var(--line); white-space: "
	"nowrap }\n"
	".figure { text-align: right; font-variant-numeric: tabular-nums }\n"
	"svg { width: 100%; min-width: 720px; display: block }\n"
	"svg text { font-size: 12px; fill: var(--dim) }\n"
	"svg rect, svg circle { fill: var(--colour) } svg line { stroke: var(--line) }\n"
	"svg .roof { fill: none; stroke: var(--ink); stroke-width: 2 } svg .name { fill: var(--ink); stroke: "
	"var(--page); stroke-width: 3; paint-order: stroke }\n"
	"</style>\n";

static void write_heading(FILE *out, const struct summary *summary)
{
	fputs("<title>", out);
	print_html_text(out, summary->title);
	fputs(" - ChronoCL profile</title>\n<h1>", out);
	print_html_text(out, summary->title);
	fprintf(out,
	        "</h1>\n<p>%s wall time &middot; %" PRIu64 " command%s &middot; %" PRIu64 " build%s, %" PRIu64
	        " from the cache",
	        duration_text(summary->wall_ns).text, summary->commands, plural(summary->commands),
	        summary->builds, plural(summary->builds), summary->cache_hits);
	if (summary->model) {
		fputs(" &middot; ", out);
		print_html_text(out, summary->model);
		fputs(summary->several_models ? " and other devices" : "", out);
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
	fputs("<h2>Kernels and transfers</h2>\n<div class=\"wide\">", out);
	table_print_html(&table, out);
	fputs("</div>\n", out);
	char **notes = summary_notes(summary);
	for (char **note = notes; *note; note++) {
		fputs("<p class=\"note\">", out);
		print_html_text(out, *note);
		fputs("</p>\n", out);
		free(*note);
	}
	free(notes);
}

static void write_calls(FILE *out, const struct summary *summary)
{
	struct table table = { 0 };
	calls_table(&summary->calls, summary->wall_ns, &table);
	if (!table.count)
		return;
	fputs("<h2>Calls in the rest</h2>\n<div class=\"wide\">", out);
	table_print_html(&table, out);
	fputs("</div>\n", out);
}

bool write_html(FILE *out, struct trace_set *traces, const struct summary *summary)
{
	fputs(head, out);
	write_heading(out, summary);
	write_split(out, summary);
	fputs("<h2>Timeline</h2>\n", out);
	bool ok = draw_timeline(out, traces, summary);
	write_rows(out, summary);
	write_calls(out, summary);
	fputs("<h2>Roofline</h2>\n", out);
	draw_roofline(out, summary);
	fputs("</html>\n", out);
	return ok;
}
