/*
 * The printf buffer begins with the number of bytes used, itself included. A call then leaves
 *
 *   u64 address of the format
 *   for each argument:  u32 tag,  for a vector u32 count,  the elements
 *
 * The elements are packed, but padding after them brings their room to at least 4 bytes each.
 */
#include "core/program/printf.h"

#include "intel/program.h"

#include <stdlib.h>

// clang-format off
enum tag {
	TAG_BYTE = 1, TAG_SHORT, TAG_INT, TAG_FLOAT, TAG_STRING, TAG_LONG, TAG_POINTER, TAG_DOUBLE,
	TAG_BYTES, TAG_SHORTS, TAG_INTS, TAG_LONGS, TAG_FLOATS, TAG_DOUBLES,
};
// clang-format on

void gpu_printf_reset(struct bo *buffer)
{
	*(uint32_t *)buffer->memory = sizeof(uint32_t);
}

static const char *string_at(void *strings, uint64_t address)
{
	const struct bo *image = strings;
	uint64_t offset = address - image->address;

	return offset < image->size && memchr(image->memory + offset, 0, image->size - offset)
	               ? image->memory + offset
	               : NULL;
}

static uint64_t widen_float(uint32_t bits)
{
	float narrow;
	uint64_t result;

	memcpy(&narrow, &bits, sizeof narrow);
	memcpy(&result, &(double){ narrow }, sizeof result);
	return result;
}

static void read_argument(struct byte_reader *records, struct byte_writer *values)
{
	// clang-format off
	static const uint8_t element_bytes[] = {
		[TAG_BYTE] = 4, [TAG_SHORT] = 4, [TAG_INT] = 4, [TAG_FLOAT] = 4,
		[TAG_STRING] = 8, [TAG_LONG] = 8, [TAG_POINTER] = 8, [TAG_DOUBLE] = 8,
		[TAG_BYTES] = 1, [TAG_SHORTS] = 2, [TAG_INTS] = 4, [TAG_FLOATS] = 4, [TAG_LONGS] = 8, [TAG_DOUBLES] = 8,
	};
	// clang-format on
	enum tag tag = read_u32(records);
	size_t count = tag >= TAG_BYTES ? read_u32(records) : 1, size = element_bytes[tag];
	const char *elements = read_bytes(records, count * max_u64(size, 4));

	for (size_t i = 0; elements && i < count; i++) {
		uint64_t value = 0;

		memcpy(&value, elements + i * size, size);
		write_u64(values, tag == TAG_FLOAT || tag == TAG_FLOATS ? widen_float(value) : value);
	}
}

static bool is_tag(struct byte_reader records)
{
	uint32_t next = read_u32(&records);

	return next >= TAG_BYTE && next <= TAG_DOUBLES;
}

/* Nothing counts a call's arguments, but no format's address is as small as a tag. */
static bool print_call(struct byte_reader *records, const struct bo *image, struct byte_writer *values)
{
	const char *format = string_at((void *)image, read_u64(records));

	values->size = 0;
	while (is_tag(*records))
		read_argument(records, values);
	if (!format || records->failed || values->failed)
		return false;
	printf_write(&(struct printf_call){
		.format = format,
		.values = (const uint64_t *)values->data,
		.count = values->size / sizeof(uint64_t),
		.string_at = string_at,
		.strings = (void *)image,
	});
	return true;
}

void gpu_printf_drain(const struct bo *buffer, const struct bo *image)
{
	/* Calls that did not fit are counted too. */
	struct byte_reader records = {
		.data = (const uint8_t *)buffer->memory,
		.left = min_u64(*(const uint32_t *)buffer->memory, buffer->size),
	};
	struct byte_writer values = { 0 };

	read_u32(&records);
	while (records.left && print_call(&records, image, &values))
		continue;
	free(values.data);
	printf_flush();
}
