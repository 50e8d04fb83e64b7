/* Divides a module into instructions, and finds the one that defines each id. */
#include "compiler/frontend/spirv/spirv.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Makes the header's inline definition an external one. */
extern void SpvHasResultAndType(SpvOp opcode, bool *hasResult,
                                bool *hasResultType); /* NOLINT(readability-redundant-declaration) */

enum {
	HEADER_WORDS = 5,
	VERSION_WORD = 1,
	BOUND_WORD = 3,
	LARGEST_BOUND = 1 << 22,
	NEWEST_VERSION = 0x10600
};

void refuse_invalid(const char *format, ...)
{
	char reason[256];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(reason, sizeof reason, format, arguments);
	va_end(arguments);
	fail(COMPILER_REJECTED, "the SPIR-V module is invalid: %s", reason);
}

uint32_t word_of(spirv_instruction instruction, unsigned index)
{
	if (index >= word_count(instruction))
		refuse_invalid("an instruction with opcode %u is too short", spirv_opcode(instruction));
	return instruction[index];
}

const char *string_at(spirv_instruction instruction, unsigned index)
{
	word_of(instruction, index);
	if (!memchr(instruction + index, 0, (word_count(instruction) - index) * sizeof *instruction))
		refuse_invalid("a string has no end");
	return (const char *)(instruction + index);
}

spirv_instruction definition_of(const struct spirv *spirv, uint32_t id)
{
	if (id >= spirv->bound || !spirv->definitions[id])
		refuse_invalid("%%%u is used but not defined", id);
	return spirv->definitions[id];
}

uint32_t type_id_of(const struct spirv *spirv, uint32_t value)
{
	spirv_instruction definition = definition_of(spirv, value);
	bool has_result, has_type;
	SpvHasResultAndType(spirv_opcode(definition), &has_result, &has_type);
	if (!has_type)
		refuse_invalid("%%%u is used as a value, and is none", value);
	return definition[1];
}

bool find_constant(const struct spirv *spirv, uint32_t id, uint32_t *value)
{
	spirv_instruction constant = definition_of(spirv, id);
	switch (spirv_opcode(constant)) {
	case SpvOpConstantNull: *value = 0; return true;
	case SpvOpConstant:
	case SpvOpSpecConstant: *value = word_of(constant, 3); return true;
	default: return false;
	}
}

static void note_definition(struct spirv *spirv, spirv_instruction instruction)
{
	bool has_result, has_type;
	SpvHasResultAndType(spirv_opcode(instruction), &has_result, &has_type);
	if (!has_result)
		return;
	uint32_t id = word_of(instruction, 1 + has_type);
	if (!id || id >= spirv->bound)
		refuse_invalid("%%%u is outside the module's bound of %u", id, spirv->bound);
	if (spirv->definitions[id])
		refuse_invalid("%%%u is defined twice", id);
	if (has_type)
		definition_of(spirv, instruction[1]);
	spirv->definitions[id] = instruction;
}

struct spirv read_spirv(struct contents file)
{
	const uint32_t *words = copy_bytes(file.data, file.size), *end = words + file.size / sizeof *words;
	if (end - words < HEADER_WORDS || *words != SpvMagicNumber)
		refuse_invalid("it has no header");
	if (words[VERSION_WORD] > NEWEST_VERSION)
		fail(COMPILER_REJECTED, "SPIR-V %u.%u is not supported", words[VERSION_WORD] >> 16,
		     words[VERSION_WORD] >> 8 & 0xff);
	if (words[BOUND_WORD] >= LARGEST_BOUND)
		refuse_invalid("its bound of %u is over the limit", words[BOUND_WORD]);
	struct spirv spirv = { .bound = words[BOUND_WORD],
		               .definitions = NEW(spirv_instruction, words[BOUND_WORD]) };
	for (spirv_instruction at = words + HEADER_WORDS; at < end; at += word_count(at)) {
		if (!word_count(at) || word_count(at) > end - at)
			refuse_invalid("an instruction passes its end");
		vec_push(&spirv.instructions, at);
		note_definition(&spirv, at);
	}
	return spirv;
}
