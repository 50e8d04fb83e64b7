/*
 * The printf buffer begins with the number of bytes used, itself included. A call then leaves
 *
 *   u64 address of the format
 *   for each argument:  u32 tag,  for a vector u32 count,  the elements, each at least 4 bytes
 */
#include "core/printf.h"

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

static uint64_t read_element(struct byte_reader *records, enum tag tag)
{
	switch (tag) {
	case TAG_BYTE:
	case TAG_BYTES:
	case TAG_SHORT:
	case TAG_SHORTS:
	case TAG_INT:
	case TAG_INTS: return read_u32(records);
	case TAG_FLOAT:
	case TAG_FLOATS: return widen_float(read_u32(records));
	case TAG_STRING:
	case TAG_POINTER:
	case TAG_LONG:
	case TAG_LONGS:
	case TAG_DOUBLE:
	case TAG_DOUBLES: return read_u64(records);
	}
	records->failed = true;
	return 0;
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
	while (is_tag(*records)) {
		enum tag tag = read_u32(records);

		for (uint32_t left = tag >= TAG_BYTES ? read_u32(records) : 1; left && !records->failed;
		     left--)
			write_u64(values, read_element(records, tag));
	}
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
