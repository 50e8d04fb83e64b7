#include "util/json_string.h"

#include <stdint.h>
#include <string.h>

/* The length of the well-formed multi-byte sequence that starts here, or 0. */
static size_t sequence_length(const unsigned char *text)
{
	static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	if (text[0] < 0xc0 || text[0] > 0xf4)
		return 0;
	size_t length = text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
	uint32_t code = text[0] & (0x7f >> length);
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	return code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0 : length;
}

char *json_string_put(char *out, const char *text, size_t max_length)
{
	static const char digits[] = "0123456789abcdef";
	const unsigned char *bytes = (const unsigned char *)text;
	*out++ = '"';
	for (size_t i = 0; i < max_length && bytes[i]; i++) {
		unsigned char byte = bytes[i];
		if (byte >= 0x80) {
			size_t length = sequence_length(bytes + i);
			if (length > max_length - i)
				break;
			out = length ? mempcpy(out, bytes + i, length) : mempcpy(out, "\\ufffd", 6);
			i += length ? length - 1 : 0;
		} else if (byte < 0x20) {
			out = mempcpy(out, "\\u00", 4);
			*out++ = digits[byte >> 4];
			*out++ = digits[byte & 15];
		} else {
			if (byte == '"' || byte == '\\')
				*out++ = '\\';
			*out++ = byte;
		}
	}
	*out++ = '"';
	return out;
}
