/*
 * Reads JSON a token at a time, in fixed memory. Traces run to gigabytes, may be cut anywhere, and hold
 * times with more digits than a double, none of which suits a library that builds trees.
 *
 * The first error sticks: from then on reads give false, 0 and "".
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Starts as { .file = file, .line = 1 }. */
struct json_stream {
	FILE *file;
	uint64_t line;
	const char *error;
	const unsigned char *next, *end;
	unsigned char buffer[1 << 16];
};

void json_stream_fail(struct json_stream *json, const char *error);
/* The next character that is not white space, or EOF. */
int json_stream_peek(struct json_stream *json);
/* Takes that character if it is the one given. */
bool json_stream_take(struct json_stream *json, char wanted);
/* Cuts a string that does not fit. */
void json_stream_string(struct json_stream *json, char *text, size_t size);
/* The size of a number, times ten to the power of decimals. Sets *negative. */
uint64_t json_stream_number(struct json_stream *json, unsigned decimals, bool *negative);
void json_stream_skip(struct json_stream *json);

/* Reads an object's key. index counts from 0; false at the object's end. */
bool json_stream_member(struct json_stream *json, size_t index, char *key, size_t size);

/* After an error: whether nothing but padding follows the line that it is on. */
bool json_stream_on_last_line(struct json_stream *json);
