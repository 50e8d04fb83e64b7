/*
 * Writing and reading little-endian records. Both sides remember their first failure, so a caller
 * checks once, at the end.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. The caller frees data. */
struct byte_writer {
	uint8_t *data;
	size_t size, capacity;
	bool failed; /* Out of memory. */
};

void write_bytes(struct byte_writer *writer, const void *data, size_t size);
void write_u32(struct byte_writer *writer, uint32_t value);
void write_u64(struct byte_writer *writer, uint64_t value);
/* With its terminator. */
void write_string(struct byte_writer *writer, const char *text);

struct byte_reader {
	const uint8_t *data;
	size_t left;
	bool failed; /* Ran past the end; from then on reads give NULL, 0 and "". */
};

/* Pointers lead into the reader's data. */
const void *read_bytes(struct byte_reader *reader, size_t size);
uint32_t read_u32(struct byte_reader *reader);
uint64_t read_u64(struct byte_reader *reader);
const char *read_string(struct byte_reader *reader);
