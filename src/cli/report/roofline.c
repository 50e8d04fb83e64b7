/* Each kernel's rate of arithmetic against its arithmetic per byte, under the device's two limits. */
#include "cli/report/report.h"

#include <math.h>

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

static void add_points(struct plot *plot, const struct summary *summary)
{
	for (size_t i = 0; i < summary->row_count && plot->count < MAX_POINTS; i++) {
		double gigaflops = row_gigaflops_per_second(summary, summary->rows[i]);
		double gigabytes = row_gigabytes_per_second(summary, summary->rows[i]);
		if (!(gigaflops > 0 && gigabytes > 0))
			continue;
		plot->points[plot->count++] = (struct point){ .name = summary->rows[i]->name,
			                                      .intensity = gigaflops / gigabytes,
			                                      .gigaflops = gigaflops };
		axis_include(&plot->across, gigaflops / gigabytes);
		axis_include(&plot->up, gigaflops);
	}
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

static void draw_roof(FILE *out, const struct plot *plot, double gigaflops, double gigabytes)
{
	double foot = fmax(pow(10, plot->across.low), pow(10, plot->up.low) / gigabytes);
	double top = y_of(plot, gigaflops);
	fprintf(out, "<path class=\"roof\" d=\"M%.1f %.1f L%.1f %.1f H%d\"/>\n", x_of(plot, foot),
	        y_of(plot, foot * gigabytes), x_of(plot, gigaflops / gigabytes), top, WIDTH - RIGHT);
	fprintf(out,
	        "<text class=\"name\" x=\"%d\" y=\"%.1f\" text-anchor=\"end\">Peaks: %.4g GFLOP/s, %.3g "
	        "GB/s</text>\n",
	        WIDTH - RIGHT - 4, top - 6, gigaflops, gigabytes);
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

void draw_roofline(FILE *out, const struct summary *summary)
{
	struct plot plot = { .across = { INFINITY, -INFINITY }, .up = { INFINITY, -INFINITY } };
	add_points(&plot, summary);
	if (!plot.count) {
		fputs("<p>No kernel has both arithmetic and memory traffic on record. The roofline needs the "
		      "counters flops, global-load-bytes and global-store-bytes.</p>\n",
		      out);
		return;
	}
	double gigaflops = summary->peaks.flops_per_second / 1e9,
	       gigabytes = summary->peaks.bytes_per_second / 1e9;
	bool has_roof = gigaflops > 0 && gigabytes > 0 && !summary->several_models;
	if (has_roof) {
		axis_include(&plot.across, gigaflops / gigabytes * 3);
		axis_include(&plot.across, gigaflops / gigabytes / 10);
		axis_include(&plot.up, gigaflops * 1.5);
		axis_include(&plot.up, gigaflops / 10);
	}
	fprintf(out, "<div class=\"wide\"><svg role=\"img\" aria-label=\"Roofline\" viewBox=\"0 0 %d %d\">\n",
	        WIDTH, HEIGHT);
	draw_grid(out, &plot);
	if (has_roof)
		draw_roof(out, &plot, gigaflops, gigabytes);
	for (size_t i = 0; i < plot.count; i++)
		draw_point(out, &plot, &plot.points[i]);
	fprintf(out, "</svg></div>\n<p>%s</p>\n",
	        has_roof ? "The peaks are measured: single-precision multiply-adds, and a stream through "
	                   "main memory. Bytes are those that the source asks for, so a kernel that the "
	                   "caches serve can lie above the slope."
	                 : "There are no peaks: they need the trace's one device to be present.");
}
