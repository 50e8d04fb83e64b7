/* The packets and state that only a GPU takes. Omitted fields are zero. */
#pragma once

#include "batch/packets.h"

enum pipeline { PIPELINE_3D = 0, PIPELINE_GPGPU = 2 };

enum gpu_register {
	REGISTER_COMPUTE_INVOCATIONS = 0x2290,
	REGISTER_CONTEXT_TIMESTAMP = 0x23a8,
	REGISTER_PREEMPTION = 0x2580,
	REGISTER_L3_CONTROL = 0x7034,
	REGISTER_BARRIER_MODE = 0x731c,
};

/* In these registers the upper half says which bits of the lower one count. */
enum { PREEMPT_BETWEEN_GROUPS = 0x60002, BARRIERS_FOR_COMPUTE = 0x800000 };

/* Every heap reaches to 4 GiB from its base. */
struct state_base_address {
	unsigned dwords; /* The generation's. */
	uint32_t mocs, stateless_mocs;
	uint64_t code_heap;  /* Instructions, and general state, which has the scratch space. */
	uint64_t state_heap; /* Surface, dynamic and indirect state. */
};

struct media_vfe_state {
	uint32_t scratch_offset; /* In general state. */
	uint32_t scratch_bytes;  /* For each thread: 0, or a power of two from 1 KiB. */
	uint32_t threads;
	uint32_t urb_entry_size;
	bool splits_fused_eus; /* Gen12 otherwise runs the threads of two EUs in step. */
};

enum { DESCRIPTOR_BYTES = 32 };

struct interface_descriptor {
	uint32_t kernel_offset;
	uint32_t sampler_table, binding_table; /* Offsets in their heaps. */
	bool no_mid_thread_preemption;         /* From Gen11. */
	uint32_t per_thread_registers, cross_thread_registers;
	uint32_t threads;
	uint32_t slm_bytes;
	bool barrier;
};

struct gpgpu_walker {
	uint32_t data_offset, data_bytes; /* In the indirect state heap. */
	uint32_t simd, threads;
	uint32_t first_group[3], end_group[3];
	uint32_t last_thread_lanes; /* Idles the lanes past the end of the work-group. */
};

void emit_pipeline_select(struct batch *batch, enum pipeline pipeline);
void emit_load_register(struct batch *batch, uint32_t offset, uint32_t value);
void emit_store_dword(struct batch *batch, uint64_t address, uint32_t value);
/* Ends the batch unless the dword at the address, a multiple of 8, is above the value. */
void emit_end_unless_above(struct batch *batch, uint64_t address, uint32_t value);
/* Gen12: data accesses need not snoop the processor's caches as they happen. */
void emit_non_coherent_mode(struct batch *batch);
/* One dword. */
void emit_store_register(struct batch *batch, uint32_t offset, uint64_t address);
void emit_report_perf_count(struct batch *batch, uint64_t address, uint32_t report_id);
void emit_state_base_address(struct batch *batch, const struct state_base_address *packet);
void emit_media_vfe_state(struct batch *batch, const struct media_vfe_state *packet);
void emit_media_state_flush(struct batch *batch);
void emit_descriptor_load(struct batch *batch, uint32_t dynamic_state_offset);
void emit_gpgpu_walker(struct batch *batch, const struct gpgpu_walker *packet);
void pack_interface_descriptor(void *to, const struct interface_descriptor *descriptor);
