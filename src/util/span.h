#pragma once

#include <stddef.h>
#include <string.h>

/* Bytes that belong to someone else. */
struct span {
	const void *data;
	size_t size;
};

/* Without the terminator. */
static inline struct span span_of_text(const char *text)
{
	return (struct span){ text, strlen(text) };
}
