#include "util/build_option.h"

#define BLANKS " \t\n\r\v\f"

static const char *end_of_word(const char *at)
{
	for (bool is_quoted = false; *at && (is_quoted || !strchr(BLANKS, *at)); at++) {
		is_quoted ^= *at == '"';
		at += *at == '\\' && at[1];
	}
	return at;
}

bool build_option_next(const char **cursor, struct build_option *option)
{
	const char *start = *cursor + strspn(*cursor, BLANKS), *value = start;
	bool has_value = start[0] == '-' && (start[1] == 'D' || start[1] == 'I');
	if (has_value)
		value += 2 + strspn(start + 2, BLANKS);
	*cursor = end_of_word(value);
	*option = (struct build_option){ { start, *cursor - start },
		                         has_value ? start[1] : '\0',
		                         { value, *cursor - value } };
	return *start;
}

bool build_option_defines(const struct build_option *option, struct span macro, struct span *body)
{
	const char *value = option->value.data;
	if (option->letter != 'D' || option->value.size < macro.size ||
	    memcmp(value, macro.data, macro.size) != 0)
		return false;
	size_t left = option->value.size - macro.size, skipped = left > 0;
	if (left && value[macro.size] != '=')
		return false;
	if (body)
		*body = (struct span){ value + macro.size + skipped, left - skipped };
	return true;
}
