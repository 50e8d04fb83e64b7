/* The parts of the HTML report. */
#pragma once

#include "cli/report/report.h"

bool write_timeline(FILE *out, struct trace_set *traces, const struct summary *summary);
void write_source_view(FILE *out, const struct summary *summary);
void draw_roofline(FILE *out, const struct summary *summary);

/* The peaks of this machine's device of that name, or zeroes if it has none. */
struct peaks device_peaks(const char *model);
