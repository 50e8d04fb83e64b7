/* The execution units: decoded instructions, and the threads that interpret them. */
#pragma once

#include "sim/eu/iga.h"
#include "sim/gpu/gpu.h"

#include <string.h>

enum { LANES = 32, GRF_BYTES = 32, GRF_COUNT = 128 };

/* Every register has a place in one array of bytes, so that an operand is a list of offsets. */
enum register_offset {
	REG_ACC = GRF_COUNT * GRF_BYTES,
	REG_ADDRESS = REG_ACC + 10 * GRF_BYTES,
	REG_FLAGS = REG_ADDRESS + GRF_BYTES,
	REG_CONTROL = REG_FLAGS + GRF_BYTES,
	REG_STATE = REG_CONTROL + GRF_BYTES,
	REG_NOTIFY = REG_STATE + GRF_BYTES,
	REG_CHANNEL_ENABLE = REG_NOTIFY + GRF_BYTES,
	REG_IP = REG_CHANNEL_ENABLE + GRF_BYTES,
	REG_TIME = REG_IP + GRF_BYTES,
	REG_NULL = REG_TIME + GRF_BYTES,
	REGISTER_BYTES = REG_NULL + GRF_BYTES,
};

enum operand_kind { OPERAND_NONE, OPERAND_DIRECT, OPERAND_INDIRECT, OPERAND_IMMEDIATE };

struct operand {
	uint8_t kind, type, size;
	bool negate, absolute;
	/* Indirect: the address register of the first lane, and how many lanes share one. */
	uint8_t address_index, lanes_per_address;
	/* Of each lane's element: in the registers, in immediate, or from its address register's value. */
	int16_t offsets[LANES];
	uint8_t immediate[16];
};

struct eu_thread;
struct instruction;
/* mask has the lanes that are enabled and pass the predicate, from the instruction's first. */
typedef void execute_fn(struct eu_thread *thread, const struct instruction *instruction, uint32_t mask);

struct instruction {
	execute_fn *execute;
	uint32_t offset; /* In its program. */
	uint8_t op, function, lanes, first_channel, source_count;
	uint8_t predicate, condition, flag_index; /* flag_index counts 16-bit halves. */
	bool inverted, ignores_mask, saturates, writes_acc, ends_thread, reads_position;
	int32_t jip, uip; /* Offsets in the program; jip is -1 where a register holds the target. */
	/* An index is that of an address register's dword, or -1 if the descriptor is immediate. */
	uint32_t descriptor, extended_descriptor;
	int8_t descriptor_index, extended_index;
	struct operand destination, sources[3];
};

/* Instructions from an entry point up to the padding that follows them. */
struct program {
	struct program *next;
	uint32_t start, size; /* From the instruction base address. */
	uint8_t gen;
	uint8_t *code;
	struct iga_view *view;
	struct instruction *instructions; /* One more than there are; the last faults. */
	uint32_t *index_at;               /* For each 8 bytes of code; UINT32_MAX inside an instruction. */
};

/* Integers of every type fit this one, so no operation needs to know about signs. */
typedef __int128 wide;

enum { MAX_GROUP_THREADS = 64, MAX_SLM_BYTES = 64 << 10 };

/* The threads of one work-group, and what they share. */
struct eu_group {
	struct gpu *gpu;
	uint32_t binding_table, sampler_table, slm_bytes, thread_count;
	bool has_barrier;
	uint32_t arrived, barriers_passed;
	/* The sources of the instruction that is running. */
	wide integers[3][LANES];
	double floats[3][LANES];
	_Alignas(8) uint8_t slm[MAX_SLM_BYTES];
};

enum thread_status { THREAD_RUNNING, THREAD_WAITING, THREAD_ENDED };

struct eu_thread {
	_Alignas(32) uint8_t registers[REGISTER_BYTES];
	struct eu_group *group;
	enum thread_status status;
	const struct program *program;
	const struct instruction *current, *next;
	/* A channel that branched away is parked until the thread reaches its resume address. */
	uint32_t active, parked, resume[LANES];
	uint32_t barriers_signalled;
};

/* Bits of cr0.0. */
enum { CR0_ROUNDING_SHIFT = 4, CR0_DOUBLE_DENORMALS = 6, CR0_FLOAT_DENORMALS = 7, CR0_HALF_DENORMALS = 10 };

static inline uint32_t load_u32(const uint8_t *bytes)
{
	uint32_t value;

	memcpy(&value, bytes, sizeof value);
	return value;
}

static inline void store_u32(uint8_t *bytes, uint32_t value)
{
	memcpy(bytes, &value, sizeof value);
}

static inline uint32_t first_lanes(unsigned count)
{
	return count < LANES ? (1U << count) - 1 : UINT32_MAX;
}

static inline bool is_float(enum iga_type type)
{
	return type == TYPE_HF || type == TYPE_F || type == TYPE_DF;
}

/* decode.c: the program that starts at this offset from the instruction base. It is decoded once. */
const struct program *eu_program(struct gpu *gpu, uint32_t start);

/* thread.c */
void eu_start(struct eu_thread *thread, const struct program *program, uint32_t channels);
/* Until it waits, ends or has had its turn. */
void eu_run(struct eu_thread *thread);
_Noreturn void eu_fault(struct eu_thread *thread, const char *rule, const char *problem);
/* The predicate's verdict on each of the instruction's lanes. */
uint32_t eu_predicate(const struct eu_thread *thread, const struct instruction *instruction);
void eu_set_flags(struct eu_thread *thread, const struct instruction *instruction, uint32_t mask,
                  uint32_t values);
execute_fn eu_unknown, eu_nop, eu_wait, eu_branch, eu_jump, eu_call, eu_return;

/* operand.c */
void eu_read_integers(struct eu_thread *thread, const struct operand *operand, unsigned lanes, wide *values);
void eu_read_floats(struct eu_thread *thread, const struct operand *operand, unsigned lanes, double *values);
/* These convert to the operand's type, and leave in values what was stored. */
void eu_write_integers(struct eu_thread *thread, const struct operand *operand, uint32_t mask, bool saturate,
                       wide *values);
void eu_write_floats(struct eu_thread *thread, const struct operand *operand, uint32_t mask, bool saturate,
                     double *values);
/* A move that changes no bit. */
execute_fn eu_copy;

/* alu.c */
execute_fn eu_integer, eu_float;

/* message.c */
execute_fn eu_send;
