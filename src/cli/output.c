#include "cli/output.h"

#include "util/host_time.h"
#include "util/path.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PROGRESS_DELAY_NS = 500000000, PROGRESS_PERIOD_NS = 100000000 };

static struct {
	uint64_t due_ns;
	bool shown;
} progress_line;

void print_message(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = format_list(format, arguments);
	va_end(arguments);
	progress_end();
	fflush(stdout);
	fprintf(stderr, "%schronocl:%s ", style(stderr, STYLE_BOLD), style(stderr, STYLE_PLAIN));
	print_plain_text(stderr, text);
	fputc('\n', stderr);
	free(text);
}

static bool is_terminal(FILE *stream)
{
	const char *terminal = getenv("TERM");
	return isatty(fileno(stream)) && !(terminal && !strcmp(terminal, "dumb"));
}

const char *style(FILE *stream, enum style style)
{
	static const char *const sequences[] = {
		[STYLE_PLAIN] = "\033[0m",    [STYLE_BOLD] = "\033[1m", [STYLE_GOOD] = "\033[32m",
		[STYLE_WARNING] = "\033[33m", [STYLE_BAD] = "\033[31m",
	};
	const char *no_color = getenv("NO_COLOR");
	return is_terminal(stream) && !(no_color && *no_color) ? sequences[style] : "";
}

void progress(const char *what, uint64_t done, uint64_t total)
{
	uint64_t now = host_time_ns();
	if (!progress_line.due_ns)
		progress_line.due_ns = now + PROGRESS_DELAY_NS;
	if (now < progress_line.due_ns)
		return;
	progress_line.due_ns = now + PROGRESS_PERIOD_NS;
	if (!total || !is_terminal(stderr))
		return;
	fprintf(stderr, "\r\033[K%s: %.0f%%", what, 100.0 * done / total);
	progress_line.shown = true;
}

void progress_end(void)
{
	if (progress_line.shown)
		fputs("\r\033[K", stderr);
	progress_line.due_ns = 0;
	progress_line.shown = false;
}

/* Three significant digits, in units that step by a thousand. */
static struct short_text scaled_text(double value, const char *const units[], size_t count)
{
	size_t unit = 0;
	for (; value >= 999.5 && unit + 1 < count; unit++)
		value /= 1000;
	bool whole = value >= 99.95 || (!unit && value == floor(value));
	struct short_text result;
	snprintf(result.text, sizeof result.text, "%.*f%s",
	         whole            ? 0
	         : value >= 9.995 ? 1
	                          : 2,
	         value, units[unit]);
	return result;
}

struct short_text duration_text(double ns)
{
	static const char *const units[] = { " ns", " us", " ms", " s" };
	return scaled_text(ns, units, ARRAY_SIZE(units));
}

struct short_text amount_text(double value)
{
	static const char *const units[] = { "", " k", " M", " G", " T", " P" };
	return scaled_text(value, units, ARRAY_SIZE(units));
}

void print_html_text(FILE *stream, const char *text)
{
	for (; *text; text++) {
		if (strchr("<>&\"'", *text))
			fprintf(stream, "&#%d;", *text);
		else
			fputc(*text, stream);
	}
}

void print_plain_text(FILE *stream, const char *text)
{
	while (*text) {
		size_t length = 0;
		while (!iscntrl((unsigned char)text[length]))
			length++;
		fwrite(text, 1, length, stream);
		text += length;
		if (*text) {
			fputc('?', stream);
			text++;
		}
	}
}

void print_sentences(FILE *stream, char **sentences, const char *before, const char *bullet)
{
	for (char **sentence = sentences; *sentence; sentence++) {
		fprintf(stream, "%s%s%s", sentence == sentences ? before : "", style(stream, STYLE_WARNING),
		        bullet);
		print_plain_text(stream, *sentence);
		fprintf(stream, "%s\n", style(stream, STYLE_PLAIN));
		free(*sentence);
	}
	free(sentences);
}

void print_html_sentences(FILE *stream, char **sentences)
{
	for (char **sentence = sentences; *sentence; sentence++) {
		fputs("<p class=\"note\">", stream);
		print_html_text(stream, *sentence);
		fputs("</p>\n", stream);
		free(*sentence);
	}
	free(sentences);
}

bool path_is_stream(const char *path)
{
	struct stat status;
	return !strcmp(path, "-") || !strncmp(path, "/dev/std", strlen("/dev/std")) ||
	       (!stat(path, &status) && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

char *numbered_path(const char *path, uint64_t number)
{
	int stem = path_stem_length(path);
	return format_text("%.*s.%ju%s", stem, path, (uintmax_t)number, path + stem);
}

FILE *output_open(const char *path)
{
	FILE *stream = strcmp(path, "-") ? fopen(path, "we") : stdout;
	if (!stream)
		print_message("cannot write %s: %s", path, strerror(errno));
	return stream;
}

bool output_close(FILE *stream, const char *path)
{
	bool written = !fflush(stream) && !ferror(stream);
	if (stream != stdout)
		written &= !fclose(stream);
	else
		clearerr(stream);
	return written || fail("cannot write %s: %s", path, strerror(errno));
}

const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}
