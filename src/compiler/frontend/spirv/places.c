/*
 * Makes line tables of a module's OpLine instructions and debug information, in whichever dialect. Code that
 * the producer has inlined from a library's header counts as the line that called it.
 */
#include "compiler/frontend/frontend.h"
#include "compiler/frontend/spirv/spirv.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* The dialects agree on these numbers. */
enum debug_opcode {
	DEBUG_FUNCTION = 20,
	DEBUG_LEXICAL_BLOCK,
	DEBUG_DISCRIMINATOR,
	DEBUG_SCOPE,
	DEBUG_NO_SCOPE,
	DEBUG_INLINED_AT,
	DEBUG_SOURCE = 35,
	DEBUG_LINE = 103,
	DEBUG_NO_LINE
};
enum { SET_WORD = 3, OPCODE_WORD, FIRST_OPERAND, MOST_INLINED = 256 };

static const char *set_of(const struct spirv *spirv, spirv_instruction instruction)
{
	return string_at(definition_of(spirv, word_of(instruction, SET_WORD)), 2);
}

bool is_debug_instruction(const struct spirv *spirv, spirv_instruction instruction)
{
	const char *set = set_of(spirv, instruction);
	if (!strcmp(set, "OpenCL.std"))
		return false;
	if (!starts_with(set, "NonSemantic.") && !strstr(set, "DebugInfo") && strcmp(set, "SPIRV.debug") != 0)
		fail(COMPILER_REJECTED, "the instruction set %s is not supported", set);
	return true;
}

/* 0 for any other instruction. */
static enum debug_opcode debug_opcode(const struct spirv *spirv, spirv_instruction at)
{
	return spirv_opcode(at) == SpvOpExtInst && (strstr(set_of(spirv, at), "DebugInfo") ||
	                                            !strcmp(set_of(spirv, at), "SPIRV.debug"))
	               ? word_of(at, OPCODE_WORD)
	               : 0;
}

/* The NonSemantic dialects have constants where the others have literals. */
static unsigned number_at(const struct spirv *spirv, spirv_instruction at, unsigned operand)
{
	uint32_t number = word_of(at, FIRST_OPERAND + operand);
	return !starts_with(set_of(spirv, at), "NonSemantic.") || find_constant(spirv, number, &number)
	               ? number
	               : 0;
}

/* Of a string, a source or a scope. NULL if it has none. */
static const char *file_of(const struct spirv *spirv, uint32_t id)
{
	for (int depth = 0; depth < 3 && id < spirv->bound && spirv->definitions[id]; depth++) {
		spirv_instruction at = spirv->definitions[id];
		enum debug_opcode opcode = debug_opcode(spirv, at);
		if (spirv_opcode(at) == SpvOpString)
			return string_at(at, 2);
		if (opcode != DEBUG_SOURCE && (opcode < DEBUG_FUNCTION || opcode > DEBUG_DISCRIMINATOR))
			break;
		id = word_of(at, FIRST_OPERAND + (opcode == DEBUG_FUNCTION ? 2 : 0));
	}
	return NULL;
}

static bool is_library_header(const char *path)
{
	return strstr(path, "/include/sycl/") || strstr(path, "/include/c++/") ||
	       starts_with(path, "/usr/include/");
}

static struct spirv_place place_in_program(const struct spirv *spirv, const struct place_tracker *tracker)
{
	struct spirv_place place = tracker->line;
	uint32_t caller = tracker->inlined_at;
	for (int depth = 0;
	     depth < MOST_INLINED && caller && (!place.file || !place.line || is_library_header(place.file));
	     depth++) {
		spirv_instruction at = definition_of(spirv, caller);
		if (debug_opcode(spirv, at) != DEBUG_INLINED_AT)
			break;
		unsigned scope =
			FIRST_OPERAND + 1 + !!strstr(set_of(spirv, at), ".200"); /* That has a column. */
		place = (struct spirv_place){ file_of(spirv, word_of(at, scope)), number_at(spirv, at, 0),
			                      0 };
		caller = scope + 1 < word_count(at) ? at[scope + 1] : 0;
	}
	return place.file && place.line && !is_library_header(place.file) ? place : tracker->line;
}

struct spirv_place track_place(const struct spirv *spirv, struct place_tracker *tracker, spirv_instruction at)
{
	enum debug_opcode debug = debug_opcode(spirv, at);
	if (spirv_opcode(at) == SpvOpLine)
		tracker->line = (struct spirv_place){ file_of(spirv, word_of(at, 1)), word_of(at, 2),
			                              word_of(at, 3) };
	else if (debug == DEBUG_LINE)
		tracker->line = (struct spirv_place){ file_of(spirv, word_of(at, FIRST_OPERAND)),
			                              number_at(spirv, at, 1), number_at(spirv, at, 3) };
	else if (spirv_opcode(at) == SpvOpNoLine || debug == DEBUG_NO_LINE)
		tracker->line = (struct spirv_place){ 0 };
	else if (debug == DEBUG_SCOPE || debug == DEBUG_NO_SCOPE)
		tracker->inlined_at = word_count(at) > FIRST_OPERAND + 1 ? at[FIRST_OPERAND + 1] : 0;
	else if (spirv_opcode(at) == SpvOpFunctionEnd)
		*tracker = (struct place_tracker){ 0 };
	return place_in_program(spirv, tracker);
}

/* NULL unless the instruction marks a place. */
static const struct spirv_place *marked_place(const struct spirv *spirv, LLVMValueRef instruction)
{
	int64_t number;
	bool is_mark = !strcmp(callee_name(instruction), PLACE_FUNCTION) &&
	               is_const_int(LLVMGetOperand(instruction, 0), &number) &&
	               (uint64_t)number < spirv->places.count;
	return is_mark ? spirv->places.items[number] : NULL;
}

/* A function is taken to start at the first of its lines that is the program's own. */
static struct spirv_place start_of(const struct spirv *spirv, LLVMValueRef function)
{
	struct spirv_place start = { 0 };
	for_each_instruction(instruction, function) {
		const struct spirv_place *place = marked_place(spirv, instruction);
		if (place && place->file && place->line &&
		    (!start.file || (is_library_header(start.file) && !is_library_header(place->file)) ||
		     (place->file == start.file && place->line < start.line)))
			start = *place;
	}
	return start;
}

static LLVMMetadataRef file_node(LLVMDIBuilderRef builder, const char *path)
{
	return LLVMDIBuilderCreateFile(builder, path, strlen(path), ".", 1);
}

static void locate_function(const struct spirv *spirv, LLVMDIBuilderRef builder, LLVMValueRef function,
                            struct spirv_place start)
{
	LLVMMetadataRef file = file_node(builder, start.file);
	const char *name = symbol_title(name_of(function));
	LLVMMetadataRef subprogram = LLVMDIBuilderCreateFunction(
		builder, file, name, strlen(name), "", 0, file, start.line,
		LLVMDIBuilderCreateSubroutineType(builder, file, NULL, 0, LLVMDIFlagZero), false, true,
		start.line, LLVMDIFlagZero, true);
	LLVMSetSubprogram(function, subprogram);
	for_each_block(block, function) {
		LLVMMetadataRef location =
			LLVMDIBuilderCreateDebugLocation(LLVMGetGlobalContext(), 0, 0, subprogram, NULL);
		for_each_instruction_in(instruction, block) {
			const struct spirv_place *place = marked_place(spirv, instruction);
			if (place) {
				LLVMMetadataRef scope = !place->file || place->file == start.file
				                                ? subprogram
				                                : LLVMDIBuilderCreateLexicalBlockFile(
									  builder, subprogram,
									  file_node(builder, place->file), 0);
				location = LLVMDIBuilderCreateDebugLocation(LLVMGetGlobalContext(),
				                                            place->file ? place->line : 0,
				                                            place->column, scope, NULL);
			}
			LLVMInstructionSetDebugLoc(instruction, location);
		}
	}
}

void apply_places(const struct spirv *spirv, LLVMModuleRef ir)
{
	static const char version_flag[] = "Debug Info Version";
	LLVMValueRef marker = LLVMGetNamedFunction(ir, PLACE_FUNCTION);
	if (!marker)
		return;
	LLVMDIBuilderRef builder = NULL;
	for_each_function(function, ir) {
		struct spirv_place start = start_of(spirv, function);
		if (start.file && !builder) {
			builder = LLVMCreateDIBuilder(ir);
			LLVMDIBuilderCreateCompileUnit(builder, LLVMDWARFSourceLanguageOpenCL,
			                               file_node(builder, start.file), "", 0, true, "", 0, 0,
			                               "", 0, LLVMDWARFEmissionLineTablesOnly, 0, false, true,
			                               "", 0, "", 0);
		}
		if (start.file)
			locate_function(spirv, builder, function, start);
	}
	for_each_use(use, marker)
		LLVMInstructionEraseFromParent(LLVMGetUser(use));
	LLVMDeleteFunction(marker);
	if (!builder)
		return;
	LLVMDIBuilderFinalize(builder);
	if (!LLVMGetModuleFlag(ir, version_flag, strlen(version_flag)))
		LLVMAddModuleFlag(ir, LLVMModuleFlagBehaviorWarning, version_flag, strlen(version_flag),
		                  LLVMValueAsMetadata(const_i32(LLVMDebugMetadataVersion())));
}
