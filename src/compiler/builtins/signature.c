#include "compiler/builtins/signature.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SUBSTITUTIONS = 64 };

struct parser {
	const char *at;
	bool failed;
	/* The compound types so far, which S_, S0_, S1_... refer back to. */
	struct param_type earlier[MAX_SUBSTITUTIONS];
	unsigned earlier_count;
};

static bool accept(struct parser *parser, const char *text)
{
	if (!starts_with(parser->at, text))
		return false;
	parser->at += strlen(text);
	return true;
}

static size_t parse_number(struct parser *parser, int base)
{
	char *end;
	size_t number = strtoul(parser->at, &end, base);
	parser->at = end;
	return number;
}

static char *parse_name(struct parser *parser)
{
	size_t length = parse_number(parser, 10);
	parser->failed |= !length || strnlen(parser->at, length) < length;
	if (parser->failed)
		length = 0;
	parser->at += length;
	return format_text("%.*s", (int)length, parser->at - length);
}

static struct param_type remember(struct parser *parser, struct param_type type)
{
	if (parser->earlier_count < MAX_SUBSTITUTIONS)
		parser->earlier[parser->earlier_count++] = type;
	return type;
}

/* The library sees each of OpenCL's opaque types as a pointer to a struct of that name. */
static struct param_type named_type(char *name)
{
	if (!starts_with(name, "ocl_"))
		return (struct param_type){ name, 1, 0 };
	if (starts_with(name, "ocl_image"))
		name[strlen(name) - strlen("_ro")] = 0;
	return (struct param_type){ name + strlen("ocl_"), 1, 1 };
}

static bool accept_qualifiers(struct parser *parser)
{
	const char *start = parser->at;
	while (!starts_with(parser->at, "U7_Atomic") && accept(parser, "U"))
		parse_name(parser);
	parser->at += strspn(parser->at, "rVK");
	return parser->at != start;
}

static struct param_type parse_type(struct parser *parser)
{
	static const char *const scalars[][2] = {
		{ "v", "void" },  { "b", "bool" },   { "c", "char" },  { "a", "char" },   { "h", "uchar" },
		{ "s", "short" }, { "t", "ushort" }, { "i", "int" },   { "j", "uint" },   { "l", "long" },
		{ "m", "ulong" }, { "Dh", "half" },  { "f", "float" }, { "d", "double" }, { "z", "..." },
	};
	for (size_t i = 0; i < ARRAY_SIZE(scalars); i++)
		if (accept(parser, scalars[i][0]))
			return (struct param_type){ scalars[i][1], 1, 0 };
	if (isdigit((unsigned char)*parser->at))
		return remember(parser, named_type(parse_name(parser)));
	if (accept_qualifiers(parser) || accept(parser, "U7_Atomic"))
		return remember(parser, parse_type(parser));
	if (accept(parser, "P")) {
		struct param_type type = parse_type(parser);
		type.indirection++;
		return remember(parser, type);
	}
	if (accept(parser, "Dv")) {
		unsigned count = parse_number(parser, 10);
		parser->failed |= !accept(parser, "_");
		struct param_type type = parse_type(parser);
		type.count = count;
		return remember(parser, type);
	}
	if (accept(parser, "S")) {
		size_t index = *parser->at == '_' ? 0 : parse_number(parser, 36) + 1;
		if (accept(parser, "_") && index < parser->earlier_count)
			return parser->earlier[index];
	}
	parser->failed = true;
	return (struct param_type){ "", 1, 0 };
}

struct signature parse_signature(const char *symbol)
{
	struct parser parser = { .at = symbol };
	if (!accept(&parser, "_Z"))
		return (struct signature){ .name = symbol };
	accept(&parser, "L");
	struct signature signature = { .name = parse_name(&parser), .mangled = true };
	if (!strcmp(parser.at, "v"))
		return signature;
	while (*parser.at && !parser.failed && signature.param_count < SIGNATURE_MAX_PARAMS)
		signature.params[signature.param_count++] = parse_type(&parser);
	return parser.failed || *parser.at ? (struct signature){ .name = symbol } : signature;
}

unsigned element_bytes(const struct param_type *type)
{
	if (strstr(type->element, "char"))
		return 1;
	if (strstr(type->element, "short") || !strcmp(type->element, "half"))
		return 2;
	return strstr(type->element, "long") || !strcmp(type->element, "double") ? 8 : 4;
}

const char *signature_text(const struct signature *signature)
{
	if (!signature->mangled)
		return signature->name;
	const char *params = "";
	for (unsigned i = 0; i < signature->param_count; i++) {
		const struct param_type *type = &signature->params[i];
		params = format_text("%s%s%s%.0u%.*s", params, i ? ", " : "", type->element,
		                     type->count > 1 ? type->count : 0, (int)type->indirection, "***");
	}
	return format_text("%s(%s)", signature->name, params);
}

const char *readable_name(const char *symbol)
{
	struct signature signature = parse_signature(symbol);
	return signature_text(&signature);
}
