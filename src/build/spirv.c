#include "build/spirv.h"

#include "util/debug.h"

enum { SPIRV_MAGIC = 0x07230203, HEADER_WORDS = 5, DECORATION_SPEC_ID = 1 };

enum opcode {
	OP_SOURCE = 3,              /* language, version */
	OP_TYPE_INT = 21,           /* result, width, signedness */
	OP_TYPE_FLOAT = 22,         /* result, width */
	OP_SPEC_CONSTANT_TRUE = 48, /* type, result */
	OP_SPEC_CONSTANT_FALSE = 49,
	OP_SPEC_CONSTANT = 50, /* type, result, value... */
	OP_DECORATE = 71,      /* target, decoration, operands... */
};

static uint32_t word_at(struct span module, size_t index)
{
	uint32_t word;
	memcpy(&word, (const char *)module.data + index * sizeof word, sizeof word);
	return word;
}

static size_t length_of(uint32_t first_word)
{
	return first_word >> 16;
}

static uint32_t opcode_of(uint32_t first_word)
{
	return first_word & 0xffff;
}

bool spirv_is_well_formed(struct span module)
{
	size_t words = module.size / sizeof(uint32_t), at = HEADER_WORDS;
	if (module.size % sizeof(uint32_t) || words <= HEADER_WORDS || word_at(module, 0) != SPIRV_MAGIC)
		return false;
	while (at < words && length_of(word_at(module, at)))
		at += length_of(word_at(module, at));
	return at == words;
}

uint32_t spirv_source_version(struct span module)
{
	for (size_t at = HEADER_WORDS; at < module.size / sizeof(uint32_t);
	     at += length_of(word_at(module, at)))
		if (opcode_of(word_at(module, at)) == OP_SOURCE && length_of(word_at(module, at)) > 2)
			return word_at(module, at + 2);
	return 0;
}

/* The instruction after this one, or the first after NULL. */
static uint32_t *next_instruction(struct blob module, uint32_t *instruction)
{
	uint32_t *words = module.data;
	instruction = instruction ? instruction + length_of(*instruction) : words + HEADER_WORDS;
	return instruction < words + module.size / sizeof *words ? instruction : NULL;
}

/* Finds an instruction of three words or more whose opcode is in the range, by one of its first operands. */
static uint32_t *find(struct blob module, enum opcode first, enum opcode last, unsigned operand, uint32_t id)
{
	for (uint32_t *at = NULL; (at = next_instruction(module, at));)
		if (opcode_of(*at) >= first && opcode_of(*at) <= last && length_of(*at) > 2 &&
		    at[operand] == id)
			return at;
	return NULL;
}

static cl_int set_default(struct blob module, uint32_t *constant, struct span value)
{
	if (opcode_of(*constant) != OP_SPEC_CONSTANT) {
		if (value.size != 1)
			return api_error(CL_INVALID_VALUE, "a boolean constant has 1 byte");
		bool set = *(const uint8_t *)value.data;
		*constant =
			length_of(*constant) << 16 | (set ? OP_SPEC_CONSTANT_TRUE : OP_SPEC_CONSTANT_FALSE);
		return CL_SUCCESS;
	}
	const uint32_t *type = find(module, OP_TYPE_INT, OP_TYPE_FLOAT, 1, constant[1]);
	size_t room = (length_of(*constant) - 3) * sizeof *constant;
	if (!type || value.size != type[2] / 8 || value.size > room)
		return api_error(CL_INVALID_VALUE, "the constant does not have %zu bytes", value.size);
	memset(&constant[3], 0, room);
	memcpy(&constant[3], value.data, value.size);
	return CL_SUCCESS;
}

cl_int spirv_specialise(struct blob module, uint32_t spec_id, struct span value)
{
	cl_int err = CL_INVALID_SPEC_ID;
	for (uint32_t *at = NULL; err != CL_INVALID_VALUE && (at = next_instruction(module, at));) {
		if (opcode_of(*at) != OP_DECORATE || length_of(*at) != 4 || at[2] != DECORATION_SPEC_ID ||
		    at[3] != spec_id)
			continue;
		uint32_t *constant = find(module, OP_SPEC_CONSTANT_TRUE, OP_SPEC_CONSTANT, 2, at[1]);
		if (constant)
			err = set_default(module, constant, value);
	}
	return err == CL_INVALID_SPEC_ID ? api_error(CL_INVALID_SPEC_ID, "no constant has the id %u", spec_id)
	                                 : err;
}
