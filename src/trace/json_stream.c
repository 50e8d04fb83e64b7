#include "trace/json_stream.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 64 };

static bool refill(struct json_stream *json)
{
	json->next = json->buffer;
	json->end = json->buffer + fread(json->buffer, 1, sizeof json->buffer, json->file);
	return json->next != json->end;
}

static inline int current(struct json_stream *json)
{
	return json->next != json->end || refill(json) ? *json->next : EOF;
}

void json_stream_fail(struct json_stream *json, const char *error)
{
	if (!json->error)
		json->error = error;
}

int json_stream_peek(struct json_stream *json)
{
	if (json->error)
		return EOF;
	for (;; json->next++) {
		int character = current(json);
		if (character > ' ' ||
		    (character != ' ' && character != '\n' && character != '\r' && character != '\t'))
			return character;
		json->line += character == '\n';
	}
}

bool json_stream_take(struct json_stream *json, char wanted)
{
	if (json_stream_peek(json) != (unsigned char)wanted)
		return false;
	json->next++;
	return true;
}

static int string_character(struct json_stream *json)
{
	int character = current(json);
	if (character >= ' ')
		return *json->next++;
	json_stream_fail(json, "a string does not end");
	return '"';
}

static uint32_t hex_digits(struct json_stream *json)
{
	char digits[5] = "", *end;
	for (int i = 0; i < 4; i++)
		digits[i] = string_character(json);
	uint32_t code = strtoul(digits, &end, 16);
	if (*end)
		json_stream_fail(json, "a \\u escape is malformed");
	return code;
}

/* The code point of the escape whose backslash has been read. */
static uint32_t escape(struct json_stream *json)
{
	static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
	int character = string_character(json);
	const char *letter = strchr(letters, character);
	if (letter)
		return meanings[letter - letters];
	if (character != 'u')
		json_stream_fail(json, "a string has an unknown escape");
	uint32_t code = hex_digits(json);
	if (code < 0xd800 || code >= 0xdc00)
		return code;
	int backslash = string_character(json);
	if (backslash != '\\' || string_character(json) != 'u')
		json_stream_fail(json, "a string has half a surrogate pair");
	return 0x10000 + ((code & 0x3ff) << 10 | (hex_digits(json) & 0x3ff));
}

static size_t put_utf8(char *out, uint32_t code)
{
	static const unsigned char leads[] = { 0, 0, 0xc0, 0xe0, 0xf0 };
	size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
	for (size_t i = length - 1; i; i--, code >>= 6)
		out[i] = 0x80 | (code & 0x3f);
	out[0] = leads[length] | code;
	return length;
}

void json_stream_string(struct json_stream *json, char *text, size_t size)
{
	size_t length = 0;
	if (!json_stream_take(json, '"'))
		json_stream_fail(json, "a string was expected");
	for (int character; !json->error && (character = string_character(json)) != '"';) {
		if (character == '\\') {
			uint32_t code = escape(json);
			if (length + 4 < size)
				length += put_utf8(text + length, code);
		} else if (length + 1 < size) {
			text[length++] = character;
		}
	}
	text[json->error ? 0 : length] = '\0';
}

static bool is_digit(int character)
{
	return character >= '0' && character <= '9';
}

/* Adds digits to the mantissa while they fit, and counts those that do and those that do not. */
static void add_digits(struct json_stream *json, uint64_t *mantissa, int64_t *kept, int64_t *dropped)
{
	if (!is_digit(current(json)))
		json_stream_fail(json, "a number was expected");
	for (*kept = *dropped = 0; is_digit(current(json)); json->next++) {
		uint64_t more;
		if (*dropped || __builtin_mul_overflow(*mantissa, 10, &more) ||
		    __builtin_add_overflow(more, *json->next - '0', &more)) {
			++*dropped;
		} else {
			*mantissa = more;
			++*kept;
		}
	}
}

static bool take_adjacent(struct json_stream *json, char wanted)
{
	bool found = current(json) == wanted;
	json->next += found;
	return found;
}

/* A number is its mantissa times ten to the power of its exponent. */
static uint64_t read_decimal(struct json_stream *json, int64_t *exponent, bool *negative)
{
	*negative = json_stream_take(json, '-');
	uint64_t mantissa = 0, power = 0;
	int64_t kept, dropped;
	add_digits(json, &mantissa, &kept, exponent);
	if (take_adjacent(json, '.')) {
		add_digits(json, &mantissa, &kept, &dropped);
		*exponent -= kept;
	}
	if (take_adjacent(json, 'e') || take_adjacent(json, 'E')) {
		int sign = !take_adjacent(json, '+') && take_adjacent(json, '-') ? -1 : 1;
		add_digits(json, &power, &kept, &dropped);
		*exponent += sign * (int64_t)(power < INT32_MAX ? power : INT32_MAX);
	}
	return mantissa;
}

uint64_t json_stream_number(struct json_stream *json, unsigned decimals, bool *negative)
{
	int64_t exponent;
	uint64_t value = read_decimal(json, &exponent, negative);
	for (exponent += decimals; value && exponent < -1; exponent++)
		value /= 10;
	if (exponent == -1)
		value = value / 10 + (value % 10 >= 5);
	for (; value && exponent > 0 && !json->error; exponent--)
		if (__builtin_mul_overflow(value, 10, &value))
			json_stream_fail(json, "a number is too large");
	return json->error ? 0 : value;
}

bool json_stream_member(struct json_stream *json, size_t index, char *key, size_t size)
{
	if (!index && !json_stream_take(json, '{'))
		json_stream_fail(json, "an object was expected");
	if (json_stream_take(json, '}'))
		return false;
	if (index && !json_stream_take(json, ','))
		json_stream_fail(json, "a comma or a closing brace was expected");
	json_stream_string(json, key, size);
	if (!json_stream_take(json, ':'))
		json_stream_fail(json, "a colon was expected");
	return !json->error;
}

static void skip_nested(struct json_stream *json, unsigned depth)
{
	char nothing;
	int first = json_stream_peek(json);
	if (depth > MAX_DEPTH) {
		json_stream_fail(json, "values are nested too deeply");
	} else if (first == '"') {
		json_stream_string(json, &nothing, 1);
	} else if (first == '{') {
		for (size_t i = 0; json_stream_member(json, i, &nothing, 1); i++)
			skip_nested(json, depth + 1);
	} else if (json_stream_take(json, '[')) {
		for (size_t i = 0; !json->error && !json_stream_take(json, ']'); i++) {
			if (i && !json_stream_take(json, ','))
				json_stream_fail(json, "a comma or a closing bracket was expected");
			skip_nested(json, depth + 1);
		}
	} else if (first == 't' || first == 'f' || first == 'n') {
		for (const char *word = first == 't'   ? "true"
		                        : first == 'f' ? "false"
		                                       : "null";
		     *word; word++)
			if (!take_adjacent(json, *word))
				json_stream_fail(json, "a word is misspelt");
	} else {
		int64_t exponent;
		bool negative;
		read_decimal(json, &exponent, &negative);
	}
}

void json_stream_skip(struct json_stream *json)
{
	skip_nested(json, 0);
}

bool json_stream_on_last_line(struct json_stream *json)
{
	while (current(json) != EOF && *json->next != '\n')
		json->next++;
	/* strchr finds the zero bytes too, which a file system leaves after a power cut. */
	while (current(json) != EOF && strchr(" \r\n]", *json->next))
		json->next++;
	return current(json) == EOF;
}
