#include "cli/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *require_memory(void *memory)
{
	if (memory)
		return memory;
	fputs("chronocl: out of memory\n", stderr);
	exit(EXIT_FAILURE);
}

char *format_list(const char *format, va_list arguments)
{
	char *text;
	return require_memory(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

void *allocate(size_t count, size_t size)
{
	return require_memory(calloc(count ? count : 1, size));
}

char *format_text(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = format_list(format, arguments);
	va_end(arguments);
	return text;
}

void keep_first(char **kept, const char *text)
{
	if (!*kept && text)
		*kept = format_text("%s", text);
}

void *grow_array(void *items, size_t count, size_t size)
{
	if (!count || is_power_of_two(count))
		items = require_memory(reallocarray(items, count ? 2 * count : 1, size));
	memset((char *)items + count * size, 0, size);
	return items;
}
