#include "cli/json.h"

#include "cli/alloc.h"
#include "util/json_string.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *json_text(const char *text)
{
	if (!text)
		return json_null();
	size_t length = strlen(text);
	char *quoted = allocate(JSON_STRING_BYTES(length), 1);
	size_t size = json_string_put(quoted, text, length) - quoted;
	json_t *string = json_loadb(quoted, size, JSON_DECODE_ANY, NULL);
	free(quoted);
	return string;
}

json_t *json_figure(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_count(uint64_t value)
{
	return value <= INT64_MAX ? json_integer(value) : json_real(value);
}

void json_put(json_t *object, const char *key, json_t *value)
{
	json_t *valid_key = json_text(key);
	json_object_set_new(object, json_string_value(valid_key), value);
	json_decref(valid_key);
}

void print_json_to(FILE *stream, json_t *value)
{
	json_dumpf(require_memory(value), stream, JSON_INDENT(2));
	fputc('\n', stream);
	json_decref(value);
}

void print_json(json_t *value)
{
	print_json_to(stdout, value);
}

const char *text_member(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));
	return text ? text : "";
}

uint64_t count_member(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);
	double real = json_real_value(value);
	return json_is_integer(value) ? (uint64_t)json_integer_value(value)
	       : real >= 0x1p64       ? UINT64_MAX
	       : real > 0             ? (uint64_t)real
	                              : 0;
}
