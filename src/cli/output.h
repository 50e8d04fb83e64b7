/* What every subcommand needs to talk to its user: messages, colour, progress and files. */
#pragma once

#include "cli/alloc.h"
#include "cli/json.h"

#include <stdio.h>

/* Prints "chronocl: message" on standard error. */
void print_message(const char *format, ...) PRINTF_LIKE(1, 2);
/* The same, as an expression that is false. */
#define fail(...) (print_message(__VA_ARGS__), failed())
static inline bool failed(void)
{
	return false;
}

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_GOOD, STYLE_WARNING, STYLE_BAD };
/* The escape sequence, or "" unless the stream is a terminal and NO_COLOR is unset. */
const char *style(FILE *stream, enum style style);

/* One line on standard error, if that is a terminal, once the work has taken half a second. */
void progress(const char *what, uint64_t done, uint64_t total);
void progress_end(void);

/* Returned by value, so that several fit in one printf. */
struct short_text {
	char text[40];
};
struct short_text duration_text(double ns);  /* "12.3 ms" */
struct short_text amount_text(double value); /* "12.3 M" */
const char *plural(uint64_t count);

void print_html_text(FILE *stream, const char *text);
/* With control characters replaced, so that a name cannot steer the terminal. */
void print_plain_text(FILE *stream, const char *text);

/* These take a list that ends in NULL, and free it and its texts. `before` comes once, if there is any. */
void print_sentences(FILE *stream, char **sentences, const char *before, const char *bullet);
void print_html_sentences(FILE *stream, char **sentences);

/* "-" and the likes of /dev/stdout, whose names must stay as they are. */
bool path_is_stream(const char *path);
/* "out.2.txt" from "out.txt". The caller frees it. */
char *numbered_path(const char *path, uint64_t number);
/* These say what went wrong. "-" is standard output. */
FILE *output_open(const char *path);
bool output_close(FILE *stream, const char *path);
