#include "cli/values/values_output.h"

#include "cli/values/npy.h"

#include <math.h>

static long double number_at(const struct values *values, const struct cursor *at)
{
	return scalar_load(cursor_member(at)->scalar, values->data + cursor_offset(at));
}

static void print_groups(FILE *out, const struct values *values, size_t limit, size_t per_group,
                         const char *separator)
{
	for (struct cursor at = { .type = &values->type }; at.value < min_u64(values->count, limit);
	     cursor_advance(&at)) {
		if (!cursor_starts_value(&at) || at.value % per_group)
			fputs(", ", out);
		else if (at.value)
			fputs(separator, out);
		fputs(scalar_text(cursor_member(&at)->scalar, number_at(values, &at)).text, out);
	}
}

void values_print(FILE *out, const struct values *values, size_t limit)
{
	print_groups(out, values, limit, 1, values->type.numbers > 1 ? "; " : " ");
}

json_t *values_json(const struct values *values, size_t limit)
{
	json_t *array = json_array();
	for (struct cursor at = { .type = &values->type }; at.value < min_u64(values->count, limit);
	     cursor_advance(&at)) {
		const struct scalar *scalar = cursor_member(&at)->scalar;
		long double value = number_at(values, &at);
		if (!isfinite(value) || (scalar->class != NUMBER_FLOAT && value > INT64_MAX))
			json_array_append_new(array, json_text(scalar_text(scalar, value).text));
		else
			json_array_append_new(array, scalar->class == NUMBER_FLOAT ? json_real(value)
			                                                           : json_integer(value));
	}
	return array;
}

bool values_save(const struct values *values, const char *path, size_t per_line)
{
	FILE *out = output_open(path);
	if (!out)
		return false;
	switch (file_format(path)) {
	case FILE_RAW: fwrite(values->data, 1, values_bytes(values), out); break;
	case FILE_NPY: npy_write(out, values); break;
	case FILE_TEXT: print_groups(out, values, SIZE_MAX, per_line, "\n"); fputc('\n', out);
	}
	return output_close(out, path);
}
