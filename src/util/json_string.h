#pragma once

#include <stddef.h>

/* The most that a text of this length takes as a JSON string. */
#define JSON_STRING_BYTES(length) (6 * (length) + 2)

/*
 * Writes up to max_length bytes of text as a quoted JSON string, and returns the end. There is no
 * terminator. Bytes that are not UTF-8 become U+FFFD.
 */
char *json_string_put(char *out, const char *text, size_t max_length);
