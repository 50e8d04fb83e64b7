/*
 * Rewrites a module of any version in the part of SPIR-V 1.4 that every translator gets right. Hints that one
 * may not know are dropped, and an instruction that one may not know becomes a call.
 *
 *   before:  %5 = OpGroupNonUniformRotateKHR %uint %scope %value %delta
 *   after:   %5 = OpFunctionCall %uint %chronocl.operation.0 %scope %value %delta
 */
#include "compiler/frontend/spirv/spirv.h"

#include <string.h>

enum section { ANNOTATIONS /* And all before them. */, GLOBALS, IMPORTS, FUNCTIONS, SECTIONS };
enum { WRITTEN_VERSION = 0x10400, OPENCL_C_2_0 = 200000, FIRST_EXTENSION_NUMBER = 4096 };
/* Newer than Debian 12's header. */
enum { OP_EXT_INST_WITH_FORWARD_REFS = 4433, DECORATION_FP_MAX_ERROR = 6170 };

struct preparer {
	struct spirv *spirv;
	struct byte_writer sections[SECTIONS];
	enum section section;
	uint32_t bound;
	bool *is_named; /* By id: it has a name that nothing may replace. */

	bool keeps_lines;
	struct place_tracker tracker;
	struct spirv_place marked;
	uint32_t void_type, word_type, place_function;
	SpvOp previous;
};

static void emit_words(struct preparer *p, enum section section, SpvOp opcode, const uint32_t *words,
                       size_t count)
{
	write_u32(&p->sections[section], (count + 1) << SpvWordCountShift | opcode);
	write_bytes(&p->sections[section], words, count * sizeof *words);
}

#define EMIT_IN(p, section, opcode, ...) \
	emit_words(p, section, opcode, (uint32_t[]){ __VA_ARGS__ }, ARRAY_SIZE(((uint32_t[]){ __VA_ARGS__ })))
#define EMIT(p, opcode, ...) EMIT_IN(p, (p)->section, opcode, __VA_ARGS__)

static void keep(struct preparer *p, spirv_instruction at)
{
	emit_words(p, p->section, spirv_opcode(at), at + 1, word_count(at) - 1);
}

static void keep_masked(struct preparer *p, spirv_instruction at, unsigned index, uint32_t mask,
                        unsigned count)
{
	uint32_t *words = copy_bytes(at, word_count(at) * sizeof *at);
	words[index] = word_of(at, index) & mask;
	emit_words(p, p->section, spirv_opcode(at), words + 1, count - 1);
}

static void import_as(struct preparer *p, uint32_t id, const char *name)
{
	size_t name_words = strlen(name) / sizeof(uint32_t) + 1;
	uint32_t *words = NEW(uint32_t, name_words + 3);
	words[0] = id;
	words[1] = SpvDecorationLinkageAttributes;
	memcpy(words + 2, name, strlen(name) + 1);
	words[2 + name_words] = SpvLinkageTypeImport;
	emit_words(p, ANNOTATIONS, SpvOpDecorate, words, name_words + 3);
}

/* types has room for an id, then the result's type and those of the parameters. */
static uint32_t import_function(struct preparer *p, const char *name, uint32_t *types, unsigned param_count)
{
	uint32_t function = p->bound++;
	types[0] = p->bound++;
	import_as(p, function, name);
	emit_words(p, GLOBALS, SpvOpTypeFunction, types, param_count + 2);
	EMIT_IN(p, IMPORTS, SpvOpFunction, types[1], function, SpvFunctionControlMaskNone, types[0]);
	for (unsigned i = 0; i < param_count; i++) {
		uint32_t parameter = p->bound++;
		EMIT_IN(p, IMPORTS, SpvOpFunctionParameter, types[2 + i], parameter);
	}
	emit_words(p, IMPORTS, SpvOpFunctionEnd, types, 0);
	return function;
}

static spirv_instruction type_of(const struct preparer *p, uint32_t value)
{
	return definition_of(p->spirv, type_id_of(p->spirv, value));
}

static uint32_t pointee_of(const struct preparer *p, uint32_t pointer)
{
	spirv_instruction type = type_of(p, pointer);
	if (spirv_opcode(type) != SpvOpTypePointer)
		refuse_invalid("%%%u is used as a pointer, and is none", pointer);
	return word_of(type, 3);
}

static void call_instead(struct preparer *p, spirv_instruction at)
{
	uint32_t *types = NEW(uint32_t, word_count(at) + 3), *call = NEW(uint32_t, word_count(at) + 3);
	unsigned count = 0;
	for (unsigned i = 3; i < word_count(at); i++)
		if (i != literal_index(at)) {
			types[2 + count] = type_id_of(p->spirv, at[i]);
			call[3 + count++] = at[i];
		}
	/* LLVM's pointers have no element type, so a value of that type goes along. */
	if (spirv_opcode(at) == SpvOpPtrDiff) {
		uint32_t element = pointee_of(p, word_of(at, 3)), value = p->bound++;
		EMIT_IN(p, GLOBALS, SpvOpUndef, element, value);
		types[2 + count] = element;
		call[3 + count++] = value;
	}
	types[1] = call[0] = at[1];
	call[1] = at[2];
	call[2] = import_function(p, format_text(OPERATION_PREFIX "%u", p->spirv->operations.count), types,
	                          count);
	vec_push(&p->spirv->operations, at);
	emit_words(p, p->section, SpvOpFunctionCall, call, count + 3);
}

/* llvm-spirv 15.0.0 takes only a composite or a pointer to be null. */
static void write_null(struct preparer *p, spirv_instruction at)
{
	spirv_instruction type = definition_of(p->spirv, at[1]);
	if (spirv_opcode(type) == SpvOpTypeBool)
		EMIT(p, SpvOpConstantFalse, at[1], at[2]);
	else if (spirv_opcode(type) != SpvOpTypeInt && spirv_opcode(type) != SpvOpTypeFloat)
		keep(p, at);
	else if (word_of(type, 2) > 32)
		EMIT(p, SpvOpConstant, at[1], at[2], 0, 0);
	else
		EMIT(p, SpvOpConstant, at[1], at[2], 0);
}

static uint32_t extract(struct preparer *p, uint32_t vector, uint32_t index)
{
	uint32_t element = p->bound++;
	EMIT(p, SpvOpCompositeExtract, word_of(type_of(p, vector), 2), element, vector, index);
	return element;
}

/* The instruction's result, built a part at a time. An id of 0 leaves its part undefined. */
static void insert_parts(struct preparer *p, spirv_instruction at, const uint32_t *parts, unsigned count)
{
	uint32_t whole = p->bound++;
	EMIT_IN(p, GLOBALS, SpvOpUndef, at[1], whole);
	for (unsigned i = 0; i < count; i++)
		if (parts[i]) {
			uint32_t next = p->bound++;
			EMIT(p, SpvOpCompositeInsert, at[1], next, parts[i], whole, i);
			whole = next;
		}
	EMIT(p, SpvOpCopyObject, at[1], at[2], whole);
}

/* llvm-spirv 15.0.0 constructs only from constants. */
static void write_construction(struct preparer *p, spirv_instruction at)
{
	enum { LONGEST_VECTOR = 16 };
	bool makes_vector = spirv_opcode(definition_of(p->spirv, at[1])) == SpvOpTypeVector;
	uint32_t *parts = NEW(uint32_t, (size_t)word_count(at) * LONGEST_VECTOR);
	unsigned count = 0;
	for (unsigned i = 3; i < word_count(at); i++) {
		spirv_instruction type = type_of(p, at[i]);
		if (!makes_vector || spirv_opcode(type) != SpvOpTypeVector)
			parts[count++] = at[i];
		else
			for (unsigned e = 0; e < min_u64(word_of(type, 3), LONGEST_VECTOR); e++)
				parts[count++] = extract(p, at[i], e);
	}
	insert_parts(p, at, parts, count);
}

/* And it shuffles only vectors of one length. */
static void write_shuffle(struct preparer *p, spirv_instruction at)
{
	uint32_t first_count = word_of(type_of(p, word_of(at, 3)), 3);
	if (first_count == word_of(type_of(p, word_of(at, 4)), 3)) {
		keep(p, at);
		return;
	}
	uint32_t *parts = NEW(uint32_t, word_count(at));
	for (unsigned i = 5; i < word_count(at); i++)
		if (at[i] != UINT32_MAX)
			parts[i - 5] = at[i] < first_count ? extract(p, at[3], at[i])
			                                   : extract(p, at[4], at[i] - first_count);
	insert_parts(p, at, parts, word_count(at) - 5);
}

static void write_bitcast(struct preparer *p, spirv_instruction at)
{
	bool from_pointer = spirv_opcode(type_of(p, word_of(at, 3))) == SpvOpTypePointer;
	bool to_pointer = spirv_opcode(definition_of(p->spirv, at[1])) == SpvOpTypePointer;
	(from_pointer == to_pointer ? keep : call_instead)(p, at);
}

/* LLVM's back end gives a stride of 32 bits, whatever the size of the count. */
static void write_async_copy(struct preparer *p, spirv_instruction at)
{
	enum { COUNT = 6, STRIDE };
	uint32_t *words = copy_bytes(at, word_count(at) * sizeof *at),
		 type = type_id_of(p->spirv, word_of(at, COUNT));
	if (type_id_of(p->spirv, word_of(at, STRIDE)) != type) {
		words[STRIDE] = p->bound++;
		EMIT(p, SpvOpUConvert, type, words[STRIDE], at[STRIDE]);
	}
	keep(p, words);
}

static uint32_t constant_or(struct preparer *p, uint32_t id, uint32_t otherwise)
{
	uint32_t value;
	if (find_constant(p->spirv, id, &value))
		return id;
	uint32_t constant = p->bound++;
	EMIT_IN(p, GLOBALS, SpvOpConstant, type_id_of(p->spirv, id), constant, otherwise);
	return constant;
}

/* Unoptimised code computes a barrier's memory scope and semantics, where a translator wants constants. */
static void write_barrier(struct preparer *p, spirv_instruction at)
{
	enum {
		STRONGEST = SpvMemorySemanticsSequentiallyConsistentMask |
		            SpvMemorySemanticsWorkgroupMemoryMask |
		            SpvMemorySemanticsCrossWorkgroupMemoryMask | SpvMemorySemanticsImageMemoryMask
	};
	bool waits = spirv_opcode(at) == SpvOpControlBarrier;
	uint32_t scope = constant_or(p, word_of(at, 1 + waits), SpvScopeCrossDevice);
	uint32_t semantics = constant_or(p, word_of(at, 2 + waits), STRONGEST);
	if (waits)
		EMIT(p, SpvOpControlBarrier, at[1], scope, semantics);
	else
		EMIT(p, SpvOpMemoryBarrier, scope, semantics);
}

struct access {
	uint32_t mask, alignment;
};

/* Reads the memory operands at *index, if there are any, and steps over them. */
static struct access read_access(spirv_instruction at, unsigned *index, struct access otherwise)
{
	enum {
		KEPT = SpvMemoryAccessVolatileMask | SpvMemoryAccessAlignedMask,
		WITH_AN_ID = SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask |
		             SpvMemoryAccessAliasScopeINTELMaskMask | SpvMemoryAccessNoAliasINTELMaskMask,
	};
	if (*index >= word_count(at))
		return otherwise;
	uint32_t mask = at[(*index)++];
	struct access access = { mask & KEPT,
		                 mask & SpvMemoryAccessAlignedMask ? word_of(at, (*index)++) : 0 };
	*index += __builtin_popcount(mask & WITH_AN_ID);
	return access;
}

static void emit_access(struct preparer *p, SpvOp opcode, const uint32_t *operands, unsigned count,
                        struct access access)
{
	uint32_t words[5];
	memcpy(words, operands, count * sizeof *words);
	words[count] = access.mask;
	words[count + 1] = access.alignment;
	emit_words(p, p->section, opcode, words, count + !!access.mask + !!access.alignment);
}

static void write_access(struct preparer *p, spirv_instruction at, unsigned operand_count)
{
	word_of(at, operand_count);
	unsigned index = operand_count + 1;
	struct access to = read_access(at, &index, (struct access){ 0 }), from = read_access(at, &index, to);
	if (spirv_opcode(at) == SpvOpCopyMemory) {
		uint32_t value = p->bound++;
		emit_access(p, SpvOpLoad, (uint32_t[]){ pointee_of(p, at[2]), value, at[2] }, 3, from);
		emit_access(p, SpvOpStore, (uint32_t[]){ at[1], value }, 2, to);
		return;
	}
	struct access both = { (to.mask | from.mask) & SpvMemoryAccessVolatileMask,
		               min_u64(to.alignment, from.alignment) };
	both.mask |= both.alignment ? SpvMemoryAccessAlignedMask : 0;
	emit_access(p, spirv_opcode(at), at + 1, operand_count, both);
}

/* The library returns a texel's bits whatever the signedness, so only the level is left. */
static void write_image_access(struct preparer *p, spirv_instruction at, unsigned index)
{
	enum {
		DROPPED = SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask |
		          SpvImageOperandsNontemporalMask
	};
	if (index >= word_count(at))
		keep(p, at);
	else
		keep_masked(p, at, index, ~DROPPED, at[index] & ~DROPPED ? word_count(at) : index);
}

static bool is_named(const struct preparer *p, uint32_t id)
{
	return id < p->spirv->bound && p->is_named[id];
}

static const char *unsupported_decoration(uint32_t decoration)
{
	switch (decoration) {
	case SpvDecorationFunctionRoundingModeINTEL: return "FunctionRoundingModeINTEL";
	case SpvDecorationFunctionDenormModeINTEL: return "FunctionDenormModeINTEL";
	case SpvDecorationFunctionFloatingPointModeINTEL: return "FunctionFloatingPointModeINTEL";
	case DECORATION_FP_MAX_ERROR: return "FPMaxErrorDecorationINTEL";
	default: return NULL;
	}
}

static void write_decoration(struct preparer *p, spirv_instruction at)
{
	uint32_t decoration = word_of(at, 2), alignment;
	if (unsupported_decoration(decoration))
		fail(COMPILER_REJECTED, "the decoration %s is not supported",
		     unsupported_decoration(decoration));
	if (decoration == SpvDecorationBuiltIn) {
		import_as(p, at[1], format_text(BUILTIN_PREFIX "%u.%u", word_of(at, 3), at[1]));
	} else if (decoration == SpvDecorationAlignmentId) {
		if (!find_constant(p->spirv, word_of(at, 3), &alignment))
			fail(COMPILER_REJECTED,
			     "the decoration AlignmentId is not supported with a computed operand");
		EMIT(p, SpvOpDecorate, at[1], SpvDecorationAlignment, alignment);
	} else if (decoration == SpvDecorationLinkageAttributes) {
		if (spirv_opcode(definition_of(p->spirv, at[1])) != SpvOpVariable || !is_named(p, at[1]))
			keep(p, at);
	} else if (spirv_opcode(at) == SpvOpDecorate && decoration != SpvDecorationUniform &&
	           (decoration < FIRST_EXTENSION_NUMBER || decoration == SpvDecorationNoSignedWrap ||
	            decoration == SpvDecorationNoUnsignedWrap)) {
		keep(p, at);
	}
}

static void check_capability(uint32_t capability)
{
	if (capability == SpvCapabilityShader)
		fail(COMPILER_REJECTED, "the module has the capability Shader, so it is for a graphics API");
	if (capability == SpvCapabilityPipes || capability == SpvCapabilityDeviceEnqueue)
		fail(COMPILER_REJECTED, "the capability %s is not supported",
		     capability == SpvCapabilityPipes ? "Pipes" : "DeviceEnqueue");
}

static bool is_dropped(const struct preparer *p, spirv_instruction at)
{
	switch ((unsigned)spirv_opcode(at)) {
	case SpvOpName: return is_named(p, word_of(at, 1));
	case SpvOpCapability: check_capability(word_of(at, 1)); return at[1] > SpvCapabilitySubgroupDispatch;
	case SpvOpMemberDecorate: return word_of(at, 3) >= FIRST_EXTENSION_NUMBER;
	case SpvOpExtInstImport: return strcmp(string_at(at, 2), "OpenCL.std") != 0;
	case SpvOpExtInst: return is_debug_instruction(p->spirv, at);
	case OP_EXT_INST_WITH_FORWARD_REFS:
	case SpvOpNop:
	case SpvOpLine:
	case SpvOpNoLine:
	case SpvOpSourceContinued:
	case SpvOpModuleProcessed:
	case SpvOpExtension:
	case SpvOpExecutionMode:
	case SpvOpExecutionModeId:
	case SpvOpDecorateString:
	case SpvOpMemberDecorateString:
	case SpvOpAssumeTrueKHR:
	case SpvOpLoopControlINTEL:
	case SpvOpAliasDomainDeclINTEL:
	case SpvOpAliasScopeDeclINTEL:
	case SpvOpAliasScopeListDeclINTEL: return true;
	default: return false;
	}
}

static bool is_for_translator(SpvOp opcode)
{
	return opcode <= SpvOpAtomicFlagClear ||
	       (opcode >= SpvOpSubgroupShuffleINTEL && opcode <= SpvOpSubgroupImageBlockWriteINTEL) ||
	       (opcode >= SpvOpTypeStructContinuedINTEL &&
	        opcode <= SpvOpSpecConstantCompositeContinuedINTEL);
}

static void write_instruction(struct preparer *p, spirv_instruction at)
{
	switch (spirv_opcode(at)) {
	case SpvOpSource: EMIT(p, SpvOpSource, SpvSourceLanguageOpenCL_C, OPENCL_C_2_0); break;
	case SpvOpDecorate:
	case SpvOpDecorateId: write_decoration(p, at); break;
	case SpvOpConstantNull: write_null(p, at); break;
	case SpvOpFunction:
		keep_masked(p, at, 3, SpvFunctionControlInlineMask | SpvFunctionControlDontInlineMask,
		            word_count(at));
		break;
	case SpvOpLoopMerge:
		keep_masked(p, at, 3, SpvLoopControlUnrollMask | SpvLoopControlDontUnrollMask, 4);
		break;
	case SpvOpExpectKHR: EMIT(p, SpvOpCopyObject, at[1], at[2], word_of(at, 3)); break;
	case SpvOpCompositeConstruct: write_construction(p, at); break;
	case SpvOpVectorShuffle: write_shuffle(p, at); break;
	case SpvOpBitcast: write_bitcast(p, at); break;
	case SpvOpGroupAsyncCopy: write_async_copy(p, at); break;
	case SpvOpControlBarrier:
	case SpvOpMemoryBarrier: write_barrier(p, at); break;
	case SpvOpStore:
	case SpvOpCopyMemory: write_access(p, at, 2); break;
	case SpvOpLoad:
	case SpvOpCopyMemorySized: write_access(p, at, 3); break;
	case SpvOpImageWrite: write_image_access(p, at, 4); break;
	case SpvOpImageRead:
	case SpvOpImageSampleExplicitLod: write_image_access(p, at, 5); break;
	default:
		if (is_operation(spirv_opcode(at)))
			call_instead(p, at);
		else if (is_for_translator(spirv_opcode(at)))
			keep(p, at);
		else
			fail(COMPILER_REJECTED, "the SPIR-V instruction with opcode %u is not supported",
			     spirv_opcode(at));
	}
}

static bool may_follow_a_call(SpvOp opcode, SpvOp previous)
{
	return opcode != SpvOpFunction && opcode != SpvOpFunctionParameter && opcode != SpvOpFunctionEnd &&
	       opcode != SpvOpLabel && opcode != SpvOpPhi && opcode != SpvOpVariable &&
	       previous != SpvOpLoopMerge && previous != SpvOpSelectionMerge;
}

/* Calls PLACE_FUNCTION with the number of the place, wherever that changes. */
static void mark_place(struct preparer *p, struct spirv_place place)
{
	if (place.file == p->marked.file && place.line == p->marked.line && place.column == p->marked.column)
		return;
	if (!p->place_function) {
		p->void_type = p->bound++;
		p->word_type = p->bound++;
		EMIT_IN(p, GLOBALS, SpvOpTypeVoid, p->void_type);
		EMIT_IN(p, GLOBALS, SpvOpTypeInt, p->word_type, 32, 0);
		p->place_function =
			import_function(p, PLACE_FUNCTION, (uint32_t[]){ 0, p->void_type, p->word_type }, 1);
	}
	uint32_t number = p->bound++, call = p->bound++;
	EMIT_IN(p, GLOBALS, SpvOpConstant, p->word_type, number, p->spirv->places.count);
	EMIT(p, SpvOpFunctionCall, p->void_type, call, p->place_function, number);
	vec_push(&p->spirv->places, COPY(place));
	p->marked = place;
}

static void prepare_instruction(struct preparer *p, spirv_instruction at)
{
	SpvOp opcode = spirv_opcode(at);
	if (opcode == SpvOpFunction)
		p->section = FUNCTIONS;
	else if (p->section == ANNOTATIONS && opcode >= SpvOpTypeVoid && opcode <= SpvOpTypeForwardPointer)
		p->section = GLOBALS;
	bool has_place = p->keeps_lines && p->section == FUNCTIONS;
	struct spirv_place place = has_place ? track_place(p->spirv, &p->tracker, at) : p->marked;
	if (is_dropped(p, at))
		return;
	if (opcode == SpvOpLabel)
		p->marked = (struct spirv_place){ 0 };
	if (has_place && may_follow_a_call(opcode, p->previous))
		mark_place(p, place);
	write_instruction(p, at);
	p->previous = opcode;
}

static void find_named(struct preparer *p)
{
	vec_for_each(spirv_instruction, at, &p->spirv->instructions) {
		uint32_t id = spirv_opcode(at) == SpvOpEntryPoint ? word_of(at, 2)
		              : spirv_opcode(at) == SpvOpDecorate && word_of(at, 2) == SpvDecorationBuiltIn
		                      ? at[1]
		                      : 0;
		if (id && definition_of(p->spirv, id))
			p->is_named[id] = true;
	}
}

struct byte_writer prepare_spirv(struct spirv *spirv, bool keeps_lines)
{
	struct preparer p = { .spirv = spirv,
		              .bound = spirv->bound,
		              .is_named = NEW(bool, spirv->bound),
		              .keeps_lines = keeps_lines };
	find_named(&p);
	vec_for_each(spirv_instruction, at, &spirv->instructions)
		prepare_instruction(&p, at);
	const uint32_t header[] = { SpvMagicNumber, WRITTEN_VERSION, 0, p.bound, 0 };
	struct byte_writer out = { 0 };
	write_bytes(&out, header, sizeof header);
	for (int i = 0; i < SECTIONS; i++) {
		write_bytes(&out, p.sections[i].data, p.sections[i].size);
		if (out.failed || p.sections[i].failed)
			fail(COMPILER_REJECTED, "the compiler ran out of memory");
	}
	return out;
}
