/* Each kernel's rate of arithmetic against its arithmetic per byte, under the device's limits. */
#include "cli/report/html/html.h"

#include <math.h>
#include <stdlib.h>

enum { WIDTH = 1150, HEIGHT = 330, LEFT = 64, RIGHT = 24, TOP = 12, BOTTOM = 40 };
enum { MAX_POINTS = 64, LABEL_HEIGHT = 13, LETTER_WIDTH = 7, LABEL_LETTERS = 40 };

struct point {
	const char *name;
	double intensity, gigaflops;
	double label_left, label_right, label_y; /* All 0 if it has no label. */
};

/* In powers of ten. */
struct axis {
	double low, high;
};

struct plot {
	struct point points[MAX_POINTS];
	size_t count;
	struct axis across, up;
};

static void axis_include(struct axis *axis, double value)
{
	axis->low = fmin(axis->low, floor(log10(value) - 0.1));
	axis->high = fmax(axis->high, ceil(log10(value) + 0.1));
}

static double x_of(const struct plot *plot, double intensity)
{
	return LEFT + (log10(intensity) - plot->across.low) / (plot->across.high - plot->across.low) *
	                      (WIDTH - LEFT - RIGHT);
}

static double y_of(const struct plot *plot, double gigaflops)
{
	return TOP +
	       (plot->up.high - log10(gigaflops)) / (plot->up.high - plot->up.low) * (HEIGHT - TOP - BOTTOM);
}

/* In GFLOP/s and GB/s. All are 0 if there are no roofs, and `cache` is `memory` if it was not measured. */
struct roofs {
	double gigaflops, memory, cache;
};

static struct roofs roofs_of(const struct summary *summary)
{
	const struct peaks *peaks = &summary->peaks;
	if (peaks->flops_per_second <= 0 || peaks->bytes_per_second <= 0 || summary->several_models)
		return (struct roofs){ 0 };
	return (struct roofs){ peaks->flops_per_second / 1e9, peaks->bytes_per_second / 1e9,
		               fmax(peaks->bytes_per_second, peaks->cache_bytes_per_second) / 1e9 };
}

/* Returns why not, or NULL if the kernel has been added. */
static const char *add_point(struct plot *plot, const struct summary *summary, const struct summary_row *row)
{
	struct roofs roofs = roofs_of(summary);
	double gigaflops = row_gigaflops_per_second(summary, row);
	double gigabytes = (double)row->least_traffic.value / fmax(1, row->least_traffic.duration_ns);
	if (isnan(gigaflops) || !row->least_traffic.duration_ns)
		return "not counted";
	if (!gigaflops || !gigabytes)
		return gigabytes ? "no floating-point arithmetic" : "no global memory";
	if (roofs.gigaflops && (gigaflops > roofs.gigaflops || gigabytes > roofs.cache))
		return "faster than the roofs allow for what its source counts, as when work-items share "
		       "results";
	if (plot->count == MAX_POINTS)
		return "no room";
	plot->points[plot->count++] = (struct point){ .name = row->name,
		                                      .intensity = gigaflops / gigabytes,
		                                      .gigaflops = gigaflops };
	axis_include(&plot->across, gigaflops / gigabytes);
	axis_include(&plot->up, gigaflops);
	return NULL;
}

/* Returns sentences on the kernels that are left out. */
static char **add_points(struct plot *plot, const struct summary *summary)
{
	char **notes = NULL;
	size_t count = 0;
	for (size_t i = 0; i < summary->row_count; i++) {
		const struct summary_row *row = summary->rows[i];
		const char *reason = row->kind == TRACE_KERNEL ? add_point(plot, summary, row) : NULL;
		if (reason)
			*APPEND(notes, count) = format_text("%s is left out: %s.", row->name, reason);
	}
	*APPEND(notes, count) = NULL;
	return notes;
}

static void draw_grid(FILE *out, const struct plot *plot)
{
	for (int power = plot->across.low; power <= plot->across.high; power++) {
		double x = x_of(plot, pow(10, power));
		fprintf(out,
		        "<line x1=\"%.1f\" x2=\"%.1f\" y1=\"%d\" y2=\"%d\"/>"
		        "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%g</text>\n",
		        x, x, TOP, HEIGHT - BOTTOM, x, HEIGHT - BOTTOM + 16, pow(10, power));
	}
	for (int power = plot->up.low; power <= plot->up.high; power++) {
		double y = y_of(plot, pow(10, power));
		fprintf(out,
		        "<line x1=\"%d\" x2=\"%d\" y1=\"%.1f\" y2=\"%.1f\"/>"
		        "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%g</text>\n",
		        LEFT, WIDTH - RIGHT, y, y, LEFT - 6, y + 4, pow(10, power));
	}
	fprintf(out,
	        "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">FLOP per byte of global memory</text>\n"
	        "<text transform=\"translate(12 %d) rotate(-90)\" text-anchor=\"middle\">GFLOP/s</text>\n",
	        (LEFT + WIDTH) / 2, HEIGHT - 4, (HEIGHT - BOTTOM) / 2);
}

static void draw_roof(FILE *out, const struct plot *plot, double gigaflops, double gigabytes,
                      const char *style)
{
	double foot = fmax(pow(10, plot->across.low), pow(10, plot->up.low) / gigabytes);
	fprintf(out, "<path class=\"%s\" d=\"M%.1f %.1f L%.1f %.1f H%d\"/>\n", style, x_of(plot, foot),
	        y_of(plot, foot * gigabytes), x_of(plot, gigaflops / gigabytes), y_of(plot, gigaflops),
	        WIDTH - RIGHT);
}

static void draw_roofs(FILE *out, const struct plot *plot, struct roofs roofs)
{
	draw_roof(out, plot, roofs.gigaflops, roofs.cache, "roof");
	draw_roof(out, plot, roofs.gigaflops, roofs.memory, "roof memory");
	fprintf(out,
	        "<text class=\"name\" x=\"%d\" y=\"%.1f\" text-anchor=\"end\">Peaks: %.4g GFLOP/s, %.3g GB/s",
	        WIDTH - RIGHT - 4, y_of(plot, roofs.gigaflops) - 6, roofs.gigaflops, roofs.memory);
	if (roofs.cache > roofs.memory)
		fprintf(out, " from memory (dashed), %.3g GB/s from the caches", roofs.cache);
	fputs("</text>\n", out);
}

static bool label_fits(const struct plot *plot, const struct point *point, double left, double width,
                       double y)
{
	for (const struct point *other = plot->points; other < point; other++)
		if (fabs(other->label_y - y) < LABEL_HEIGHT && left < other->label_right &&
		    other->label_left < left + width)
			return false;
	return left >= LEFT && left + width <= WIDTH;
}

/* A label with room on neither side is left to the tooltip. Longer-running kernels choose first. */
static void draw_label(FILE *out, struct plot *plot, struct point *point, double x, double y)
{
	char text[LABEL_LETTERS + 1];
	double width = fmin(LABEL_LETTERS, snprintf(text, sizeof text, "%s", point->name)) * LETTER_WIDTH;
	bool to_left = !label_fits(plot, point, x + 9, width, y);
	double left = to_left ? x - 9 - width : x + 9;
	if (!label_fits(plot, point, left, width, y))
		return;
	point->label_left = left;
	point->label_right = left + width;
	point->label_y = y;
	fprintf(out, "<text class=\"name\" x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", to_left ? x - 9 : left,
	        y + 4, to_left ? "end" : "start");
	print_html_text(out, text);
	fputs("</text>\n", out);
}

static void draw_point(FILE *out, struct plot *plot, struct point *point)
{
	double x = x_of(plot, point->intensity), y = y_of(plot, point->gigaflops);
	fprintf(out, "<circle class=\"kernels\" cx=\"%.1f\" cy=\"%.1f\" r=\"5\"><title>", x, y);
	print_html_text(out, point->name);
	fprintf(out, ": %.4g GFLOP/s at %.3g FLOP per byte</title></circle>\n", point->gigaflops,
	        point->intensity);
	draw_label(out, plot, point, x, y);
}

static void draw_plot(FILE *out, struct plot *plot, struct roofs roofs)
{
	if (roofs.gigaflops) {
		axis_include(&plot->across, roofs.gigaflops / roofs.memory * 3);
		axis_include(&plot->across, roofs.gigaflops / roofs.cache / 10);
		axis_include(&plot->up, roofs.gigaflops * 1.5);
		axis_include(&plot->up, roofs.gigaflops / 10);
	}
	fprintf(out, "<div class=\"wide\"><svg role=\"img\" aria-label=\"Roofline\" viewBox=\"0 0 %d %d\">\n",
	        WIDTH, HEIGHT);
	draw_grid(out, plot);
	if (roofs.gigaflops)
		draw_roofs(out, plot, roofs);
	for (size_t i = 0; i < plot->count; i++)
		draw_point(out, plot, &plot->points[i]);
	fprintf(out,
	        "</svg></div>\n<p>A launch's bytes are those that its source asks for, but no more than its "
	        "buffers have. %s</p>\n",
	        roofs.gigaflops
	                ? "The peaks are measured, with single-precision multiply-adds and with streams."
	                : "There are no peaks: they need the trace's one device to be present.");
}

void draw_roofline(FILE *out, const struct summary *summary)
{
	if (summary_find_counter(summary, "flops") == summary->counter_count) {
		fputs("<p>The roofline needs the counters flops, global-load-bytes and global-store-bytes, "
		      "and for images image-load-bytes and image-store-bytes.</p>\n",
		      out);
		return;
	}
	struct plot plot = { .across = { INFINITY, -INFINITY }, .up = { INFINITY, -INFINITY } };
	char **left_out = add_points(&plot, summary);
	if (plot.count)
		draw_plot(out, &plot, roofs_of(summary));
	print_html_sentences(out, left_out);
}
