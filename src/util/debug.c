#include "util/debug.h"

#include "util/word_list.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

unsigned debug_topics;
void (*debug_listener)(const char *code, const char *format, va_list arguments);

void debug_init(void)
{
	const char *list = secure_getenv("CHRONOCL_DEBUG");
	debug_topics = (word_list_has(list, "api") ? DEBUG_API : 0) |
	               (word_list_has(list, "batch") ? DEBUG_BATCH : 0) |
	               (word_list_has(list, "build") ? DEBUG_BUILD : 0);
}

static void print_line(const char *subject, const char *format, va_list arguments)
{
	flockfile(stderr);
	fputs("chronocl: ", stderr);
	if (subject)
		fprintf(stderr, "%s: ", subject);
	vfprintf(stderr, format, arguments);
	fputc('\n', stderr);
	funlockfile(stderr);
}

void debug_print(enum debug_topic topic, const char *format, ...)
{
	if (!debug_enabled(topic))
		return;
	va_list arguments;
	va_start(arguments, format);
	print_line(NULL, format, arguments);
	va_end(arguments);
}

void debug_explain(const char *code, const char *format, ...)
{
	va_list arguments;
	if (debug_listener) {
		va_start(arguments, format);
		debug_listener(code, format, arguments);
		va_end(arguments);
	}
	if (!debug_enabled(DEBUG_API))
		return;
	va_start(arguments, format);
	print_line(code, format, arguments);
	va_end(arguments);
}
