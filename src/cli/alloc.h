/* The tool's memory. All of these end the tool with a message when it runs out. */
#pragma once

#include "util/macros.h"

#include <stdarg.h>

/* For what another allocator has returned. */
void *require_memory(void *memory) __attribute__((returns_nonnull));
/* Zeroed. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
char *format_text(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *format_list(const char *format, va_list arguments) __attribute__((returns_nonnull));
/* Stores a copy of the text, unless that is NULL or one is kept already. */
void keep_first(char **kept, const char *text);
/* Makes room for one more item, and zeroes it. The capacity follows from the count. */
void *grow_array(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
/* Adds a zeroed item to an array that only APPEND has grown, and gives its address. */
#define APPEND(items, count) ((items) = grow_array(items, count, sizeof *(items)), &(items)[(count)++])
