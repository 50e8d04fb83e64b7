/*
 * The specification says little about quoting, so this follows what programs write for other runtimes:
 *
 *   -I "my dir"  -I'my dir'  -I my\ dir    quotes and escapes group, and are dropped
 *   -D TEXT=\"hi\"                         an escaped quote is kept
 *   -D LETTER='a'                          so are those of a character constant
 *   -D F(a, b)=(a + b)                     parentheses in a macro group too
 */
#include "build/options.h"

#include "util/macros.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COMPILING = 1 << STEP_BUILD | 1 << STEP_COMPILE, LINKING = 1 << STEP_LINK };

static const struct {
	const char *word;
	unsigned steps;
} known_options[] = {
	{ "-cl-denorms-are-zero", COMPILING | LINKING },
	{ "-cl-fast-relaxed-math", COMPILING | LINKING },
	{ "-cl-finite-math-only", COMPILING | LINKING },
	{ "-cl-fp32-correctly-rounded-divide-sqrt", COMPILING },
	{ "-cl-kernel-arg-info", COMPILING | LINKING },
	{ "-cl-mad-enable", COMPILING },
	{ "-cl-no-signed-zeroes", LINKING },
	{ "-cl-no-signed-zeros", COMPILING | LINKING },
	{ "-cl-no-subgroup-ifp", COMPILING | LINKING },
	{ "-cl-opt-disable", COMPILING },
	{ "-cl-single-precision-constant", COMPILING },
	{ "-cl-std=CL1.0", COMPILING },
	{ "-cl-std=CL1.1", COMPILING },
	{ "-cl-std=CL1.2", COMPILING },
	{ "-cl-std=CL2.0", COMPILING },
	{ "-cl-std=CL3.0", COMPILING },
	{ "-cl-std=CL3.1", COMPILING },
	{ "-cl-std=CLC++", COMPILING },
	{ "-cl-std=CLC++1.0", COMPILING },
	{ "-cl-std=CLC++2021", COMPILING },
	{ "-cl-strict-aliasing", COMPILING },
	{ "-cl-uniform-work-group-size", COMPILING },
	{ "-cl-unsafe-math-optimizations", COMPILING | LINKING },
	{ "-create-library", LINKING },
	{ "-enable-link-options", LINKING },
	{ "-g", COMPILING | LINKING },
	{ "-w", COMPILING | LINKING },
	{ "-Werror", COMPILING | LINKING },
};

struct splitter {
	const char *in;
	char *out;
	const char *unclosed_until; /* How far a search for a parenthesis went in vain. */
};

/* Not isspace(), which follows the host's locale. */
static bool is_blank(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool takes_value(const char *word)
{
	return word[0] == '-' && (word[1] == 'D' || word[1] == 'I');
}

static void skip_blanks(struct splitter *splitter)
{
	while (is_blank(*splitter->in))
		splitter->in++;
}

static void copy(struct splitter *splitter, size_t length)
{
	splitter->out = mempcpy(splitter->out, splitter->in, length);
	splitter->in += length;
}

static void copy_unescaped(struct splitter *splitter)
{
	const char *in = splitter->in;
	if (in[0] == '\\' && (in[1] == '"' || in[1] == '\'' || in[1] == '\\' || is_blank(in[1])))
		splitter->in++;
	copy(splitter, 1);
}

static bool copy_quoted(struct splitter *splitter)
{
	char quote = *splitter->in++;
	while (*splitter->in && *splitter->in != quote) {
		if (quote == '"')
			copy_unescaped(splitter);
		else
			copy(splitter, 1);
	}
	if (!*splitter->in)
		return false;
	splitter->in++;
	return true;
}

static size_t character_constant_length(const char *text)
{
	if (text[0] != '\'' || !text[1])
		return 0;
	size_t end = text[1] == '\\' && text[2] ? 3 : 2;
	return text[end] == '\'' ? end + 1 : 0;
}

/* Where the parenthesis at the splitter's position closes, before the next -D or -I; or that position. */
static const char *closing_parenthesis(struct splitter *splitter)
{
	size_t depth = 0;
	const char *at = splitter->in;
	for (; *at && at >= splitter->unclosed_until && !(is_blank(*at) && takes_value(at + 1)); at++) {
		depth += *at == '(';
		if (*at == ')' && !--depth)
			return at;
	}
	if (at > splitter->unclosed_until)
		splitter->unclosed_until = at;
	return splitter->in;
}

/* Returns false at a double quote that is never closed. A lone apostrophe is just a character. */
static bool copy_word(struct splitter *splitter, bool macro)
{
	const char *start = splitter->in, *grouped_until = start;
	while (*splitter->in && (!is_blank(*splitter->in) || splitter->in < grouped_until)) {
		const char *in = splitter->in;
		size_t constant = macro && in > start ? character_constant_length(in) : 0;
		if (macro && *in == '(' && in >= grouped_until)
			grouped_until = closing_parenthesis(splitter);
		if (constant)
			copy(splitter, constant);
		else if (*in != '"' && (*in != '\'' || !strchr(in + 1, '\'')))
			copy_unescaped(splitter);
		else if (!copy_quoted(splitter))
			return false;
	}
	*splitter->out = 0;
	return true;
}

static bool is_known(const char *word, enum build_step step)
{
	if (takes_value(word))
		return step != STEP_LINK;
	for (size_t i = 0; i < ARRAY_SIZE(known_options); i++)
		if (!strcmp(word, known_options[i].word))
			return known_options[i].steps & 1 << step;
	return false;
}

/* Returns what is wrong with the option, or NULL. */
static const char *split_option(struct splitter *splitter, enum build_step step)
{
	const char *word = splitter->out;
	bool closed = copy_word(splitter, !strncmp(splitter->in, "-D", 2));
	if (closed && takes_value(word) && !word[2]) {
		skip_blanks(splitter);
		closed = copy_word(splitter, word[1] == 'D');
	}
	*splitter->out++ = 0;
	if (!closed)
		return "has a quote that is never closed";
	if (!is_known(word, step))
		return step == STEP_LINK ? "is not a linker option" : "is not a compiler option";
	return takes_value(word) && !word[2] ? "needs a value" : NULL;
}

static cl_int refuse(struct options *options, enum build_step step, const char *word, const char *fault)
{
	snprintf(options->complaint, sizeof options->complaint, "'%.100s' %s", word, fault);
	switch (step) {
	case STEP_BUILD: return CL_INVALID_BUILD_OPTIONS;
	case STEP_COMPILE: return CL_INVALID_COMPILER_OPTIONS;
	default: return CL_INVALID_LINKER_OPTIONS;
	}
}

cl_int options_parse(struct options *options, const char *text, enum build_step step)
{
	text = text ? text : "";
	size_t length = strlen(text);
	*options = (struct options){ .words = calloc(length / 2 + 2, sizeof(char *)),
		                     .storage = malloc(length + 1) };
	if (!options->words || !options->storage)
		return CL_OUT_OF_HOST_MEMORY;
	struct splitter splitter = { .in = text, .out = options->storage, .unclosed_until = text };
	for (skip_blanks(&splitter); *splitter.in; skip_blanks(&splitter)) {
		const char *word = splitter.out;
		const char *fault = split_option(&splitter, step);
		if (fault)
			return refuse(options, step, word, fault);
		/* The linker's option is spelt so in the text of OpenCL 2.2. */
		options->words[options->count++] =
			strcmp(word, "-cl-no-signed-zeroes") ? word : "-cl-no-signed-zeros";
	}
	if (options_have(options, "-enable-link-options") && !options_have(options, "-create-library"))
		return refuse(options, step, "-enable-link-options", "needs -create-library");
	return CL_SUCCESS;
}

void options_finish(struct options *options)
{
	free(options->words);
	free(options->storage);
}

bool options_have(const struct options *options, const char *word)
{
	for (unsigned i = 0; i < options->count; i++)
		if (!strcmp(options->words[i], word))
			return true;
	return false;
}
