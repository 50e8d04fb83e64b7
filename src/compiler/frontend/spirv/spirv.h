/*
 * SPIR-V comes in through llvm-spirv, whose releases differ in what they know and in what they make of it. So
 * prepare_spirv() first reduces a module to what all of them agree on, and notes what it took out.
 * import_spirv() puts that back into the translator's IR.
 */
#pragma once

#include "compiler/ir/ir.h"
#include "util/bytes.h"

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.h>

/* What stands in, as imported functions and variables. Each name is followed by a number. */
#define OPERATION_PREFIX "chronocl.operation."
#define BUILTIN_PREFIX "chronocl.builtin."
#define PLACE_FUNCTION "chronocl.place"

/* Word 0 has its length and its opcode. */
typedef const uint32_t *spirv_instruction;

struct spirv {
	struct vec instructions;
	spirv_instruction *definitions; /* By id. */
	uint32_t bound;
	/* Filled by prepare_spirv(). */
	struct vec operations; /* Instructions that became calls. */
	struct vec places;     /* struct spirv_place */
};

struct spirv_place {
	const char *file;
	unsigned line, column;
};

/* reader.c. Each of these ends the build with a message if the module is invalid. */
struct spirv read_spirv(struct contents file);
_Noreturn void refuse_invalid(const char *format, ...) PRINTF_LIKE(1, 2);
uint32_t word_of(spirv_instruction instruction, unsigned index);
const char *string_at(spirv_instruction instruction, unsigned index);
spirv_instruction definition_of(const struct spirv *spirv, uint32_t id);
uint32_t type_id_of(const struct spirv *spirv, uint32_t value);
/* The low word of an integer constant. False if only the translator can tell. */
bool find_constant(const struct spirv *spirv, uint32_t id, uint32_t *value);

static inline SpvOp spirv_opcode(spirv_instruction instruction)
{
	return *instruction & SpvOpCodeMask;
}

static inline unsigned word_count(spirv_instruction instruction)
{
	return *instruction >> SpvWordCountShift;
}

/* prepare.c */
struct byte_writer prepare_spirv(struct spirv *spirv, bool keeps_lines);

/* operations.c */
bool is_operation(SpvOp opcode);
/* The word of an operation that is a number and not an id, or 0. */
unsigned literal_index(spirv_instruction instruction);
void lower_operations(const struct spirv *spirv, LLVMModuleRef ir);
/* `types` is the parameters' part of the symbol. */
LLVMValueRef call_builtin(LLVMBuilderRef builder, const char *name, const char *types, LLVMTypeRef result,
                          LLVMValueRef *args, unsigned count);
const char *mangled_type(LLVMTypeRef type, bool is_signed);

/* group_operations.c */
bool is_group_operation(SpvOp opcode);
bool has_group_literal(SpvOp opcode);
LLVMValueRef lower_group_operation(LLVMBuilderRef builder, spirv_instruction instruction, LLVMValueRef call);

/* builtin_variables.c */
void lower_builtin_variables(LLVMModuleRef ir);

/* contraction.c */
void contract_products(LLVMModuleRef ir);

/* modes.c */
void apply_execution_modes(const struct spirv *spirv, LLVMModuleRef ir);

/* places.c */
struct place_tracker {
	struct spirv_place line;
	uint32_t inlined_at; /* The id of a DebugInlinedAt, or 0. */
};

bool is_debug_instruction(const struct spirv *spirv, spirv_instruction instruction);
/* For each instruction of a function, in order. Gives the place of those that follow; its file may be NULL.
 */
struct spirv_place track_place(const struct spirv *spirv, struct place_tracker *tracker,
                               spirv_instruction instruction);
void apply_places(const struct spirv *spirv, LLVMModuleRef ir);
