/*
 * The hardware's side: a command streamer that runs one job at a time, and yields to others between its
 * steps.
 */
#pragma once

#include "sim/machine.h"

#include <setjmp.h>
#include <stdatomic.h>

#define GPU_ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

struct binding {
	uint64_t address, size;
	uint8_t *memory;
	bool read_only;
	uint32_t last_writer; /* A walker of the job, from 1. */
};

enum { EVENT_REGISTERS = 6 };

/* What a perf stream has set. */
struct counting {
	bool is_on;
	uint32_t events[EVENT_REGISTERS];
	unsigned subslices; /* That are powered. */
};

struct gpu_job {
	uint64_t start;
	struct binding *bindings; /* By address. */
	uint32_t binding_count;
	struct counting counting;
	bool hangs; /* On purpose, at its first work. */
	uint64_t submitted_ns;
	atomic_bool cancelled;
	/* From that time on the kernel wants the engine. The call returns when the job has it again. */
	_Atomic uint64_t yield_at_ns;
	void (*yield)(struct gpu_job *);
};

struct heap {
	uint64_t base, size;
	bool set;
};

enum { DESCRIPTOR_DWORDS = 8, MAX_DESCRIPTORS = 64, GENERAL_REGISTERS = 16 };

/* The smallest step after which a job can yield. A context starts with the kernel's choice. */
enum preemption { PREEMPT_AS_THE_KERNEL_SETS, PREEMPT_COMMANDS, PREEMPT_GROUPS, PREEMPT_THREADS };

struct activity {
	uint64_t threads, instructions, messages;
};

/* Of all contexts. */
extern struct activity gpu_activity;
/* How many jobs have yielded in the middle of a walker. */
extern unsigned gpu_preempted_walkers;

/* What a hardware context keeps from one batch to the next. */
struct gpu_state {
	bool gpgpu_selected, slm_in_l3, non_coherent;
	enum preemption preemption;
	bool has_save_area, has_system_routine;
	uint32_t general_registers[GENERAL_REGISTERS][2];
	struct heap general, surface, dynamic, indirect, instruction;
	bool vfe_set;
	uint32_t max_threads, scratch_code;
	uint64_t scratch_offset;
	uint32_t descriptor_count;
	uint32_t descriptors[MAX_DESCRIPTORS][DESCRIPTOR_DWORDS];
	uint64_t run_ns, work_items;
	struct activity activity;
};

struct gpu {
	struct gpu_job *job;
	struct gpu_state *state;
	uint64_t resumed_ns;
	uint64_t holding_since_ns; /* In the thread's CPU time, since it was asked to yield; or 0. */
	struct binding *last_binding;
	const char *packet; /* The one being executed, for messages. */
	uint64_t packet_address, next_address, return_address;
	bool ended;
	/* A walker takes no time here, so what would still be pending on hardware is tracked instead. */
	bool walker_running, writes_unflushed, media_unflushed;
	uint32_t walkers,
		textures_invalidated; /* How many there have been, and were at the last invalidation. */
	bool stalled_last;            /* The packet before this one was a stalling PIPE_CONTROL. */
	jmp_buf on_fault;
};

/* False if the job faulted, hung or was cancelled. */
bool gpu_run(struct gpu_job *job, struct gpu_state *state);

/* Names the broken rule and abandons the job. */
_Noreturn void gpu_fault(struct gpu *gpu, const char *rule, const char *format, ...) PRINTF_LIKE(3, 4);
/*
 * Between two steps of that size, or 0 where it cannot yield. Yields if it may; abandons a job that is
 * cancelled or past a limit.
 */
void gpu_check_progress(struct gpu *gpu, enum preemption step);
uint64_t gpu_context_run_ns(const struct gpu *gpu);

/* The EUs have done this much. */
static inline void gpu_count(struct gpu *gpu, struct activity done)
{
	struct activity *totals[] = { &gpu_activity, &gpu->state->activity };

	for (size_t i = 0; i < ARRAY_SIZE(totals); i++) {
		totals[i]->threads += done.threads;
		totals[i]->instructions += done.instructions;
		totals[i]->messages += done.messages;
	}
}

enum access { READ, WRITE };

/* Faults unless the address lies in a submitted object. */
const struct binding *gpu_binding(struct gpu *gpu, uint64_t address);
/* A range may continue in a neighbouring object. */
void gpu_access(struct gpu *gpu, enum access access, uint64_t address, void *data, size_t size);
/* For a range that must lie in one object. */
void *gpu_memory(struct gpu *gpu, enum access access, uint64_t address, uint64_t size);
/* The same for the data port, whose writes stay in its cache. */
void *gpu_kernel_memory(struct gpu *gpu, enum access access, uint64_t address, uint64_t size);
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
void gpu_require_own_address_space(struct gpu *gpu, bool global_gtt);
void gpu_log(const char *name, const uint32_t *dwords, unsigned count);

/* registers.c */
void run_load_register(struct gpu *gpu, const uint32_t *dw);
void run_copy_register(struct gpu *gpu, const uint32_t *dw);
void run_store_register(struct gpu *gpu, const uint32_t *dw);
void run_math(struct gpu *gpu, const uint32_t *dw);

/* oa.c */
void run_report_perf_count(struct gpu *gpu, const uint32_t *dw);

/* pipeline.c */
void run_pipe_control(struct gpu *gpu, const uint32_t *dw);
void run_pipeline_select(struct gpu *gpu, const uint32_t *dw);
void run_state_base_address(struct gpu *gpu, const uint32_t *dw);
void run_compute_mode(struct gpu *gpu, const uint32_t *dw);
void run_media_vfe_state(struct gpu *gpu, const uint32_t *dw);
void run_media_state_flush(struct gpu *gpu, const uint32_t *dw);
void run_descriptor_load(struct gpu *gpu, const uint32_t *dw);
void gpu_require_gpgpu(struct gpu *gpu);

/* walker.c */
void run_gpgpu_walker(struct gpu *gpu, const uint32_t *dw);
