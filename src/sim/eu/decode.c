/*
 * Turns machine code into instructions that are quick to interpret. One that is not modelled decodes to
 * eu_unknown, so it faults by name if it is ever reached.
 */
#include "sim/eu/eu.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum { CACHED_PROGRAMS = 64, COMPACT_BYTES = 8, FULL_BYTES = 16 };

/* An operand as the disassembler describes it. */
struct raw_operand {
	uint32_t kind, file, type;
	int32_t number, subregister;
	uint32_t vertical, width, horizontal;
	int16_t indirect_offset;
};

static unsigned type_size(enum iga_type type)
{
	switch (type) {
	case TYPE_UB:
	case TYPE_B: return 1;
	case TYPE_UW:
	case TYPE_W:
	case TYPE_HF: return 2;
	case TYPE_UD:
	case TYPE_D:
	case TYPE_F: return 4;
	case TYPE_UQ:
	case TYPE_Q:
	case TYPE_DF: return machine.model.gen == 9 ? 8 : 0;
	default: return 0;
	}
}

/* -1 for a register that is not modelled. */
static int register_offset(const struct raw_operand *raw)
{
	switch (raw->file) {
	case GRF_R: return raw->number * GRF_BYTES;
	case ARF_ACC: return REG_ACC + raw->number * GRF_BYTES;
	case ARF_MME: return REG_ACC + (raw->number + 2) * GRF_BYTES;
	case ARF_A: return REG_ADDRESS;
	case ARF_F: return REG_FLAGS + raw->number * 4;
	case ARF_CR: return REG_CONTROL;
	case ARF_SR: return REG_STATE;
	case ARF_N: return REG_NOTIFY;
	case ARF_CE: return REG_CHANNEL_ENABLE;
	case ARF_IP: return REG_IP;
	case ARF_TM: return REG_TIME;
	case ARF_NULL: return REG_NULL;
	default: return -1;
	}
}

/* Destinations and three-source instructions state only part of a region, and some operands none. */
static void complete_region(struct raw_operand *raw)
{
	if (raw->horizontal == IGA_NO_HORIZONTAL)
		raw->horizontal = raw->file == GRF_R;
	if (raw->file == ARF_NULL) {
		raw->horizontal = 0;
		raw->vertical = IGA_NO_VERTICAL;
	}
	if (raw->vertical == IGA_NO_VERTICAL || (raw->width == IGA_NO_WIDTH && !raw->vertical)) {
		raw->vertical = raw->horizontal;
		raw->width = 1;
	} else if (raw->width == IGA_NO_WIDTH) {
		raw->width = raw->horizontal ? max_u64(raw->vertical / raw->horizontal, 1) : 1;
	}
}

static bool decode_register(struct operand *operand, struct raw_operand raw, unsigned lanes)
{
	bool indirect = raw.kind == KIND_INDIRECT, address_per_row = indirect && raw.vertical == IGA_VXH;
	int base = indirect ? raw.indirect_offset : register_offset(&raw);
	int end = raw.file == GRF_R ? REG_ACC : REGISTER_BYTES;

	operand->kind = indirect ? OPERAND_INDIRECT : OPERAND_DIRECT;
	operand->type = raw.type;
	operand->size = type_size(raw.type);
	if (!operand->size || (!indirect && base < 0))
		return false;
	complete_region(&raw);
	if (raw.kind == KIND_DIRECT)
		base += raw.subregister * operand->size;
	operand->address_index = raw.subregister;
	operand->lanes_per_address = address_per_row ? raw.width : LANES;
	for (unsigned lane = 0; lane < lanes; lane++) {
		unsigned row = address_per_row ? 0 : lane / raw.width;
		unsigned element = row * raw.vertical + lane % raw.width * raw.horizontal;

		operand->offsets[lane] = (int16_t)(base + (int)(element * operand->size));
		if (!indirect && operand->offsets[lane] + operand->size > end)
			return false;
	}
	return true;
}

/* A sign, three bits of exponent and four of fraction. */
static float expand_restricted_float(uint8_t code)
{
	float magnitude = code & 0x7f ? ldexpf(16 + (code & 15), (int)bits(code, 6, 4) - 7) : 0;

	return code & 0x80 ? -magnitude : magnitude;
}

static bool decode_immediate(struct operand *operand, const struct instruction *instruction, uint32_t type,
                             uint64_t value)
{
	unsigned count = 1, step = 1;

	operand->kind = OPERAND_IMMEDIATE;
	operand->type = type;
	if (type == TYPE_V || type == TYPE_UV) {
		const struct operand *to = &instruction->destination;

		operand->type = type == TYPE_V ? TYPE_W : TYPE_UW;
		count = 8;
		/* Each nibble feeds a word of the destination, so a dword takes every second one. */
		step = to->size == 4 ? 2 : 1;
		for (unsigned i = 0; i < count; i++) {
			int nibble = (int)(value >> 4 * i & 15);
			int16_t word = (int16_t)(type == TYPE_V && nibble > 7 ? nibble - 16 : nibble);

			memcpy(operand->immediate + i * sizeof word, &word, sizeof word);
		}
	} else if (type == TYPE_VF) {
		operand->type = TYPE_F;
		count = 4;
		for (unsigned i = 0; i < count; i++) {
			float element = expand_restricted_float((uint8_t)(value >> 8 * i));

			memcpy(operand->immediate + i * sizeof element, &element, sizeof element);
		}
	} else {
		memcpy(operand->immediate, &value, sizeof value);
	}
	operand->size = type_size(operand->type);
	for (unsigned lane = 0; lane < instruction->lanes; lane++)
		operand->offsets[lane] = (int16_t)(lane * step % count * operand->size);
	return operand->size;
}

static bool is_message(enum iga_op op)
{
	return op == OP_SEND || op == OP_SENDC || op == OP_SENDS || op == OP_SENDSC;
}

/* Messages and calls name whole registers or pairs of dwords, whatever type and region they show. */
static bool decode_operand(struct instruction *instruction, struct operand *operand, struct raw_operand raw)
{
	enum iga_op op = instruction->op;
	bool untyped = is_message(op) || op == OP_CALL || op == OP_CALLA || op == OP_RET || op == OP_SYNC;

	if (untyped)
		raw.type = TYPE_D;
	instruction->reads_position |= raw.file == ARF_IP || raw.file == ARF_CE || raw.file == ARF_TM;
	return decode_register(operand, raw, untyped ? 1 : instruction->lanes);
}

static bool decode_destination(struct instruction *instruction, const struct iga_view *view, int32_t pc)
{
	struct raw_operand raw = {
		.kind = kv_get_destination_register_kind(view, pc),
		.file = kv_get_destination_register_type(view, pc),
		.type = kv_get_destination_data_type(view, pc),
		.number = kv_get_destination_register(view, pc),
		.subregister = kv_get_destination_sub_register(view, pc),
		.vertical = IGA_NO_VERTICAL,
	};

	kv_get_destination_region(view, pc, &raw.horizontal);
	kv_get_destination_indirect_imm_off(view, pc, &raw.indirect_offset);
	instruction->saturates = kv_get_destination_modifier(view, pc);
	return decode_operand(instruction, &instruction->destination, raw);
}

static bool decode_source(struct instruction *instruction, const struct iga_view *view, int32_t pc,
                          uint32_t index)
{
	struct operand *operand = &instruction->sources[index];
	struct raw_operand raw = {
		.kind = kv_get_source_register_kind(view, pc, index),
		.file = kv_get_source_register_type(view, pc, index),
		.type = kv_get_source_data_type(view, pc, index),
		.number = kv_get_source_register(view, pc, index),
		.subregister = kv_get_source_sub_register(view, pc, index),
	};

	if (raw.kind == KIND_LABEL)
		return true;
	if (raw.kind == KIND_IMMEDIATE) {
		uint64_t value = 0;

		kv_get_source_immediate(view, pc, index, &value);
		return decode_immediate(operand, instruction, raw.type, value);
	}
	uint32_t modifier = kv_get_source_modifier(view, pc, index);
	operand->absolute = modifier & IGA_ABSOLUTE;
	operand->negate = modifier & IGA_NEGATE;
	kv_get_source_region(view, pc, index, &raw.vertical, &raw.width, &raw.horizontal);
	kv_get_source_indirect_imm_off(view, pc, index, &raw.indirect_offset);
	return decode_operand(instruction, operand, raw);
}

static void decode_descriptors(struct instruction *instruction, const struct iga_view *view, int32_t pc)
{
	uint8_t extended_register, extended_index, descriptor_register, descriptor_index;

	kv_get_send_descs(view, pc, &instruction->extended_descriptor, &instruction->descriptor);
	kv_get_send_indirect_descs(view, pc, &extended_register, &extended_index, &descriptor_register,
	                           &descriptor_index);
	instruction->descriptor_index = descriptor_register == IGA_NO_REGISTER ? -1 : 0;
	instruction->extended_index =
		(int8_t)(extended_register == IGA_NO_REGISTER ? -1 : extended_index / 2);
}

static bool is_plain_copy(const struct instruction *instruction)
{
	const struct operand *from = &instruction->sources[0], *to = &instruction->destination;
	bool same_bits = from->type == to->type ||
	                 (from->size == to->size && !is_float(from->type) && !is_float(to->type));

	return instruction->op == OP_MOV && same_bits && !from->negate && !from->absolute &&
	       !instruction->saturates && !instruction->condition && !instruction->writes_acc;
}

static execute_fn *choose_executor(const struct instruction *instruction)
{
	if (is_message(instruction->op))
		return eu_send;
	switch (instruction->op) {
	case OP_NOP: return eu_nop;
	/* Results are there at once, so only the barrier is worth waiting for. */
	case OP_SYNC: return instruction->function == IGA_SYNC_BARRIER ? eu_wait : eu_nop;
	case OP_WAIT: return eu_wait;
	case OP_IF:
	case OP_ELSE:
	case OP_ENDIF:
	case OP_WHILE:
	case OP_BREAK:
	case OP_CONT:
	case OP_GOTO:
	case OP_JOIN: return eu_branch;
	case OP_JMPI: return eu_jump;
	case OP_CALL:
	case OP_CALLA: return eu_call;
	case OP_RET: return eu_return;
	default: break;
	}
	if (!instruction->destination.kind || !instruction->sources[0].kind)
		return eu_unknown;
	if (is_plain_copy(instruction))
		return eu_copy;
	return is_float(instruction->sources[0].type) ? eu_float : eu_integer;
}

static void decode_instruction(struct instruction *instruction, const struct iga_view *view, int32_t pc)
{
	uint32_t function = 0;
	int32_t targets[3] = { -1, -1, -1 };

	kv_get_subfunction(view, pc, &function);
	kv_get_inst_targets(view, pc, targets);
	*instruction = (struct instruction){
		.offset = pc,
		.op = kv_get_opcode(view, pc),
		.function = function,
		.lanes = max_u64(kv_get_execution_size(view, pc), 1),
		.first_channel = 4 * kv_get_channel_offset(view, pc),
		.source_count = min_u64(kv_get_number_sources(view, pc), 3),
		.predicate = kv_get_predicate(view, pc),
		.inverted = kv_get_is_inverse_predicate(view, pc),
		.condition = kv_get_flag_modifier(view, pc),
		.flag_index = (2 * kv_get_flag_register(view, pc) + kv_get_flag_sub_register(view, pc)) & 3,
		.ignores_mask = kv_get_mask_control(view, pc),
		.writes_acc = kv_has_inst_opt(view, pc, IGA_OPTION_ACC_WRITE),
		.ends_thread = kv_has_inst_opt(view, pc, IGA_OPTION_END_OF_THREAD),
		.jip = targets[0],
		.uip = targets[1] < 0 ? targets[0] : targets[1],
	};
	bool modelled = instruction->predicate <= PRED_ALL32H;

	if (kv_get_has_destination(view, pc) == 1)
		modelled &= decode_destination(instruction, view, pc);
	for (uint32_t i = 0; i < instruction->source_count; i++)
		modelled &= decode_source(instruction, view, pc, i);
	if (is_message(instruction->op))
		decode_descriptors(instruction, view, pc);
	instruction->execute = modelled ? choose_executor(instruction) : eu_unknown;
}

static unsigned instruction_bytes(const uint8_t *code)
{
	return bit(load_u32(code), 29) ? COMPACT_BYTES : FULL_BYTES;
}

/* Nothing states a kernel's length, but compilers pad it with opcode 0, which is illegal. */
static uint32_t measure_code(const uint8_t *code, uint64_t available)
{
	uint32_t size = 0;

	while (size + COMPACT_BYTES <= available && bits(code[size], 6, 0) &&
	       size + instruction_bytes(code + size) <= available)
		size += instruction_bytes(code + size);
	return size;
}

static void check_opcode_numbers(struct gpu *gpu)
{
#define IGA_OP_NAME(name, number) [number] = #name,
	static const char *const names[] = { IGA_OPS(IGA_OP_NAME) };

	for (uint32_t op = 0; op < ARRAY_SIZE(names); op++) {
		struct iga_opspec *spec;
		char mnemonic[32] = "";
		size_t size = sizeof mnemonic;

		if (!names[op] || iga_opspec_from_op(iga_platform(machine.model.gen), op, &spec))
			continue;
		iga_opspec_mnemonic(spec, mnemonic, &size);
		if (*mnemonic && strcasecmp(mnemonic, names[op]) != 0)
			gpu_fault(gpu, "iga-version", "this libiga64 calls opcode %u %s, not %s", op,
			          mnemonic, names[op]);
	}
}

static void program_free(struct program *program)
{
	if (program->view)
		kv_delete(program->view);
	free(program->code);
	free(program->instructions);
	free(program->index_at);
	free(program);
}

static void decode_instructions(struct program *program)
{
	uint32_t count = 0;

	memset(program->index_at, 0xff, (program->size / COMPACT_BYTES + 1) * sizeof *program->index_at);
	for (uint32_t pc = 0; pc < program->size; pc += instruction_bytes(program->code + pc)) {
		program->index_at[pc / COMPACT_BYTES] = count;
		decode_instruction(&program->instructions[count++], program->view, (int32_t)pc);
	}
	program->index_at[program->size / COMPACT_BYTES] = count;
	program->instructions[count] = (struct instruction){
		.execute = eu_unknown, .offset = program->size, .lanes = 1, .ignores_mask = true
	};
}

static struct program *program_decode(struct gpu *gpu, uint32_t start, const uint8_t *code, uint32_t size)
{
	struct program *program = calloc(1, sizeof *program);
	size_t most = size / COMPACT_BYTES + 1;
	char errors[200] = "out of memory";
	int status = -1;

	if (!program)
		gpu_fault(gpu, "unknown-instruction", "%s", errors);
	*program = (struct program){
		.start = start, .size = size, .gen = machine.model.gen, .code = malloc(size)
	};
	program->instructions = calloc(most, sizeof *program->instructions);
	program->index_at = calloc(most, sizeof *program->index_at);
	if (program->code && program->instructions && program->index_at) {
		memcpy(program->code, code, size);
		program->view = kv_create(iga_platform(program->gen), program->code, size, &status, errors,
		                          sizeof errors, 0);
	}
	if (status || !program->view) {
		program_free(program);
		gpu_fault(gpu, "unknown-instruction", "cannot decode the kernel: %s", errors);
	}
	decode_instructions(program);
	return program;
}

const struct program *eu_program(struct gpu *gpu, uint32_t start)
{
	/* The most recently used comes first, so the one that is evicted has no running thread in it. */
	static struct program *cache;
	uint64_t address = gpu_heap_address(gpu, &gpu->state->instruction, start, COMPACT_BYTES);
	const struct binding *binding = gpu_binding(gpu, address);
	const uint8_t *code = binding->memory + (address - binding->address);
	uint32_t size = measure_code(code, binding->address + binding->size - address);
	struct program *program, **link = &cache;

	if (!size)
		gpu_fault(gpu, "unknown-instruction", "no code at instruction offset %#x", start);
	if (!cache)
		check_opcode_numbers(gpu);
	for (unsigned age = 0; (program = *link); age++, link = &program->next) {
		bool same = program->start == start && program->size == size &&
		            program->gen == machine.model.gen && !memcmp(program->code, code, size);

		if (same || (age >= CACHED_PROGRAMS && !gpu_preempted_walkers)) {
			*link = program->next;
			if (!same) {
				program_free(program);
				program = NULL;
			}
			break;
		}
	}
	if (!program)
		program = program_decode(gpu, start, code, size);
	program->next = cache;
	return cache = program;
}
