#include "util/bytes.h"

#include "util/macros.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

static bool reserve(struct byte_writer *writer, size_t more)
{
	if (more <= writer->capacity - writer->size)
		return true;
	if (more > SIZE_MAX / 2 - writer->size)
		return false;
	size_t capacity = max_u64(writer->size + more, max_u64(2 * writer->capacity, 256));
	uint8_t *data = realloc(writer->data, capacity);
	if (!data)
		return false;
	writer->data = data;
	writer->capacity = capacity;
	return true;
}

void write_bytes(struct byte_writer *writer, const void *data, size_t size)
{
	if (writer->failed || !size)
		return;
	writer->failed = !reserve(writer, size);
	if (writer->failed)
		return;
	memcpy(writer->data + writer->size, data, size);
	writer->size += size;
}

void write_u32(struct byte_writer *writer, uint32_t value)
{
	value = htole32(value);
	write_bytes(writer, &value, sizeof value);
}

void write_u64(struct byte_writer *writer, uint64_t value)
{
	value = htole64(value);
	write_bytes(writer, &value, sizeof value);
}

void write_string(struct byte_writer *writer, const char *text)
{
	write_bytes(writer, text, strlen(text) + 1);
}

const void *read_bytes(struct byte_reader *reader, size_t size)
{
	reader->failed |= size > reader->left;
	if (reader->failed)
		return NULL;
	const void *start = reader->data;
	reader->data += size;
	reader->left -= size;
	return start;
}

uint32_t read_u32(struct byte_reader *reader)
{
	uint32_t value = 0;
	const void *bytes = read_bytes(reader, sizeof value);
	if (bytes)
		memcpy(&value, bytes, sizeof value);
	return le32toh(value);
}

uint64_t read_u64(struct byte_reader *reader)
{
	uint64_t low = read_u32(reader);
	return low | (uint64_t)read_u32(reader) << 32;
}

const char *read_string(struct byte_reader *reader)
{
	size_t length = reader->left ? strnlen((const char *)reader->data, reader->left) : 0;
	const char *text = read_bytes(reader, length + 1);
	return text ? text : "";
}
