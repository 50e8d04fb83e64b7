/* The hardware's side: a command streamer that runs one job at a time, on the engine's thread. */
#pragma once

#include "sim/machine.h"

#include <setjmp.h>
#include <stdatomic.h>

#define GPU_ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

struct binding {
	uint64_t address, size;
	uint8_t *memory;
	bool read_only;
};

struct gpu_job {
	uint64_t start;
	struct binding *bindings; /* By address. */
	uint32_t binding_count;
	bool observed; /* An OA stream is counting. */
	atomic_bool cancelled;
};

struct heap {
	uint64_t base, size;
	bool set;
};

enum { DESCRIPTOR_DWORDS = 8, MAX_DESCRIPTORS = 64 };

/* What a hardware context keeps from one batch to the next. */
struct gpu_state {
	bool gpgpu_selected, slm_in_l3;
	struct heap general, surface, dynamic, indirect, instruction;
	bool vfe_set;
	uint32_t max_threads, scratch_code;
	uint64_t scratch_offset;
	uint32_t descriptor_count;
	uint32_t descriptors[MAX_DESCRIPTORS][DESCRIPTOR_DWORDS];
	uint64_t run_ns, threads_dispatched;
	uint64_t eu_instructions, eu_messages;
};

struct gpu {
	const struct gpu_job *job;
	struct gpu_state *state;
	uint64_t started_ns;
	const struct binding *last_binding;
	const char *packet; /* The one being executed, for messages. */
	uint64_t packet_address, next_address, return_address;
	bool ended;
	/* A walker takes no time here, so what would still be pending on hardware is tracked instead. */
	bool walker_running, writes_unflushed, media_unflushed;
	bool stalled_last; /* The packet before this one was a stalling PIPE_CONTROL. */
	jmp_buf on_fault;
};

/* False if the job faulted, hung or was cancelled. */
bool gpu_run(const struct gpu_job *job, struct gpu_state *state);

/* Names the broken rule and abandons the job. */
_Noreturn void gpu_fault(struct gpu *gpu, const char *rule, const char *format, ...) PRINTF_LIKE(3, 4);
/* Abandons the job if it was cancelled or has run for too long. */
void gpu_check_progress(struct gpu *gpu);

enum access { READ, WRITE };

/* Faults unless the address lies in a submitted object. */
const struct binding *gpu_binding(struct gpu *gpu, uint64_t address);
/* A range may continue in a neighbouring object. */
void gpu_access(struct gpu *gpu, enum access access, uint64_t address, void *data, size_t size);
/* For a range that must lie in one object. */
void *gpu_memory(struct gpu *gpu, enum access access, uint64_t address, uint64_t size);
/* The address of a range at an offset in a heap, which must hold all of it. */
uint64_t gpu_heap_address(struct gpu *gpu, const struct heap *heap, uint64_t offset, uint64_t size);

static inline uint64_t packet_address(const uint32_t *dwords, unsigned low_bit)
{
	return ((uint64_t)dwords[1] << 32 | dwords[0]) >> low_bit << low_bit & GPU_ADDRESS_MASK;
}

/* commands.c */
void gpu_execute_packet(struct gpu *gpu);
/* Faults if a walker may still be running. */
void gpu_require_idle(struct gpu *gpu);
void gpu_log(const char *name, const uint32_t *dwords, unsigned count);

/* pipeline.c */
void run_pipe_control(struct gpu *gpu, const uint32_t *dw);
void run_pipeline_select(struct gpu *gpu, const uint32_t *dw);
void run_state_base_address(struct gpu *gpu, const uint32_t *dw);
void run_media_vfe_state(struct gpu *gpu, const uint32_t *dw);
void run_media_state_flush(struct gpu *gpu, const uint32_t *dw);
void run_descriptor_load(struct gpu *gpu, const uint32_t *dw);
void gpu_require_gpgpu(struct gpu *gpu);

/* walker.c */
void run_gpgpu_walker(struct gpu *gpu, const uint32_t *dw);
