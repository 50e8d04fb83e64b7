/*
 * Readable names for C++ symbols. A SYCL kernel is named after its type, which is often a lambda within
 * others.
 *
 *   demangled:  typeinfo name for blur(sycl::_V1::queue&)::'lambda'(sycl::_V1::handler&)::operator()(...)
 * const::rows title:      blur::lambda::rows
 */
#include "compiler/frontend/frontend.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LONGEST_TITLE = 90 };

/* The length of what stands at the start of the text and says nothing, or 0. */
static size_t noise_at(const char *text)
{
	static const char *const noise[] = { "typeinfo name for ", "(anonymous namespace)::", "::operator()",
		                             "::_V1", "'" };
	for (size_t i = 0; i < ARRAY_SIZE(noise); i++)
		if (starts_with(text, noise[i]))
			return strlen(noise[i]);
	if (*text != '(')
		return 0;
	size_t length = 1;
	for (unsigned depth = 1; depth && text[length]; length++)
		depth += (text[length] == '(') - (text[length] == ')');
	return length + (starts_with(text + length, " const") ? strlen(" const") : 0);
}

/* The length of the template argument at the start of the text, if it is a library's type that names no
 * lambda. */
static size_t library_argument_at(const char *text)
{
	size_t length = 0;
	for (int depth = 0; text[length] && (depth || !strchr(",>", text[length])); length++)
		depth += (text[length] == '<') - (text[length] == '>');
	bool is_of_library = starts_with(text, "sycl::") || starts_with(text, "std::");
	return is_of_library && !memmem(text, length, "lambda", strlen("lambda")) ? length : 0;
}

/* For the kernels that SYCL's own templates make, as for a reduction. A hash keeps them apart. */
static const char *abbreviated(const char *title, const char *symbol)
{
	static const char library[] = "sycl::detail::";
	char *text = NEW(char, strlen(title) + 1), *out = text;
	for (const char *in = title; *in;) {
		size_t dropped = out > text && strchr("< ", out[-1]) ? library_argument_at(in) : 0;
		if (dropped)
			in += dropped + strspn(in + dropped, ", ");
		else if (starts_with(in, library))
			in += strlen(library);
		else
			*out++ = *in++;
	}
	return format_text("%.*s~%06x", LONGEST_TITLE - (int)strlen("~123456"), text,
	                   (unsigned)XXH3_64bits(symbol, strlen(symbol)) & 0xffffff);
}

/* A function template's name comes after its result's type. */
static char *without_result_type(char *text)
{
	char *start = text;
	int depth = 0;
	for (char *at = text; *at && !starts_with(at, "operator"); at++) {
		depth += (*at == '<') - (*at == '>');
		if (*at == ' ' && !depth)
			start = at + 1;
	}
	return start;
}

const char *symbol_title(const char *symbol)
{
	char *text = starts_with(symbol, "_Z") ? demangle(symbol) : NULL, *out = text;
	if (!text)
		return symbol;
	for (const char *in = text; *in;) {
		size_t noise = noise_at(in);
		in += noise;
		if (!noise)
			*out++ = *in++;
	}
	*out = 0;
	text = without_result_type(text);
	return out - text > LONGEST_TITLE ? abbreviated(text, symbol) : text;
}

void give_titles(struct kernel_info *kernels, unsigned count)
{
	const char **titles = NEW(const char *, count);
	for (unsigned i = 0; i < count; i++)
		titles[i] = symbol_title(kernels[i].name);
	for (unsigned i = 0; i < count; i++) {
		if (titles[i] == kernels[i].name)
			continue;
		kernels[i].title = titles[i];
		/* Overloads differ only in what a title leaves out. */
		for (unsigned other = 0; other < count && kernels[i].title == titles[i]; other++)
			if (other != i && !strcmp(titles[i], titles[other]))
				kernels[i].title = demangle(kernels[i].name);
	}
}
