/* The packets that every device's batches have, in the Gen9 encoding. Omitted fields are zero. */
#pragma once

#include "batch/batch.h"
#include "util/macros.h"

#include <assert.h>

/* A packet's first dword without its length. */
#define MI_OPCODE(opcode) ((opcode) << 23)
#define GFX_OPCODE(pipeline, opcode, sub_opcode) \
	(3 << 29 | (pipeline) << 27 | (opcode) << 24 | (sub_opcode) << 16)

enum packet_opcode {
	MI_NOOP = MI_OPCODE(0x00),
	MI_BATCH_BUFFER_END = MI_OPCODE(0x0a),
	MI_STORE_DATA_IMM = MI_OPCODE(0x20),
	MI_LOAD_REGISTER_IMM = MI_OPCODE(0x22),
	MI_STORE_REGISTER_MEM = MI_OPCODE(0x24),
	MI_REPORT_PERF_COUNT = MI_OPCODE(0x28),
	MI_CONDITIONAL_BATCH_BUFFER_END = MI_OPCODE(0x36),
	STATE_BASE_ADDRESS = GFX_OPCODE(0, 1, 0x01),
	STATE_COMPUTE_MODE = GFX_OPCODE(0, 1, 0x05),
	PIPELINE_SELECT = GFX_OPCODE(1, 1, 0x04),
	MEDIA_VFE_STATE = GFX_OPCODE(2, 0, 0x00),
	MEDIA_INTERFACE_DESCRIPTOR_LOAD = GFX_OPCODE(2, 0, 0x02),
	MEDIA_STATE_FLUSH = GFX_OPCODE(2, 0, 0x04),
	GPGPU_WALKER = GFX_OPCODE(2, 1, 0x05),
	PIPE_CONTROL = GFX_OPCODE(3, 2, 0x00),
	/* Ours, in codes that the hardware leaves unused. Only the CPU device executes them. */
	CPU_JOB = GFX_OPCODE(2, 7, 0x00),
	CPU_SNAPSHOT = GFX_OPCODE(2, 7, 0x01),
};

static inline uint32_t field_mask(int high, int low)
{
	return UINT32_MAX >> (31 - high + low);
}

/* The value must fit. Sanitizer builds, which the tests run, check that. */
static inline uint32_t field(uint64_t value, int high, int low)
{
	assert(value <= field_mask(high, low));
	return (value & field_mask(high, low)) << low;
}

static inline uint32_t field_of(uint32_t dword, int high, int low)
{
	return dword >> low & field_mask(high, low);
}

static inline uint64_t qword_at(const uint32_t *dwords)
{
	return dwords[0] | (uint64_t)dwords[1] << 32;
}

static inline uint32_t packet_header(enum packet_opcode opcode, size_t dwords)
{
	return opcode | field(dwords - 2, 7, 0);
}

static inline uint32_t packet_opcode(uint32_t header)
{
	return header & (field_of(header, 31, 29) ? 0xffff0000 : 0xff800000);
}

static inline size_t packet_dwords(uint32_t header)
{
	bool single = header < MI_OPCODE(0x10) || packet_opcode(header) == PIPELINE_SELECT;
	return single ? 1 : field_of(header, 7, 0) + 2;
}

enum pipe_control_flag {
	PIPE_STATE_INVALIDATE = 1 << 2,
	PIPE_CONSTANT_INVALIDATE = 1 << 3,
	PIPE_DC_FLUSH = 1 << 5,
	PIPE_NOTIFY = 1 << 8,
	PIPE_TEXTURE_INVALIDATE = 1 << 10,
	PIPE_INSTRUCTION_INVALIDATE = 1 << 11,
	PIPE_CS_STALL = 1 << 20,
};

enum post_sync { POST_SYNC_NONE = 0, POST_SYNC_IMMEDIATE = 1, POST_SYNC_TIMESTAMP = 3 };

struct pipe_control {
	uint32_t flags; /* enum pipe_control_flag */
	bool hdc_flush; /* Gen12 only. */
	enum post_sync post_sync;
	uint64_t address; /* Of the 8 bytes that post_sync writes. */
	uint64_t immediate;
};

static inline void pack_pipe_control(struct batch *batch, const struct pipe_control *packet)
{
	const uint32_t dwords[6] = {
		packet_header(PIPE_CONTROL, 6) | field(packet->hdc_flush, 9, 9),
		packet->flags | field(packet->post_sync, 15, 14),
		packet->address,
		packet->address >> 32,
		packet->immediate,
		packet->immediate >> 32,
	};
	batch_append(batch, dwords, ARRAY_SIZE(dwords));
}

static inline struct pipe_control unpack_pipe_control(const uint32_t *dwords)
{
	return (struct pipe_control){
		.flags = dwords[1] & ~field(3, 15, 14),
		.hdc_flush = field_of(dwords[0], 9, 9),
		.post_sync = field_of(dwords[1], 15, 14),
		.address = qword_at(dwords + 2),
		.immediate = qword_at(dwords + 4),
	};
}

static inline void emit_pipe_control(struct batch *batch, const struct pipe_control *packet)
{
	if (packet->post_sync && batch->stalls_before_writes)
		pack_pipe_control(batch, &(struct pipe_control){ .flags = PIPE_CS_STALL });
	pack_pipe_control(batch, packet);
}

static inline void emit_cpu_job(struct batch *batch, uint64_t command_address)
{
	const uint32_t dwords[3] = { packet_header(CPU_JOB, 3), command_address, command_address >> 32 };
	batch_append(batch, dwords, ARRAY_SIZE(dwords));
}

/* The jobs between two of these are counted. */
struct cpu_snapshot {
	uint64_t address; /* Of the counts. */
	bool is_last;
};

static inline void emit_cpu_snapshot(struct batch *batch, const struct cpu_snapshot *packet)
{
	const uint32_t dwords[3] = { packet_header(CPU_SNAPSHOT, 3) | field(packet->is_last, 8, 8),
		                     packet->address, packet->address >> 32 };
	batch_append(batch, dwords, ARRAY_SIZE(dwords));
}

static inline struct cpu_snapshot unpack_cpu_snapshot(const uint32_t *dwords)
{
	return (struct cpu_snapshot){ .address = qword_at(dwords + 1), .is_last = field_of(dwords[0], 8, 8) };
}

enum { BATCH_END_DWORDS = 2 };

/* The kernel takes only batches of a whole number of qwords. */
static inline void emit_batch_end(struct batch *batch)
{
	const uint32_t dwords[BATCH_END_DWORDS] = { MI_BATCH_BUFFER_END, MI_NOOP };
	batch_append(batch, dwords, batch->used % 2 ? 1 : 2);
}
