/* PIPE_CONTROL and the state packets, with the programming rules that the hardware manuals give them. */
#include "sim/gpu/gpu.h"

enum {
	PC_DC_FLUSH = 1 << 5,
	PC_TEXTURE_INVALIDATE = 1 << 10,
	PC_TLB_INVALIDATE = 1 << 18,
	PC_SNAPSHOT_RESET = 1 << 19,
	PC_STALL = 1 << 20,
	PC_STORE_DATA_INDEX = 1 << 21,
	PC_LRI_POST_SYNC = 1 << 23,
	PC_GLOBAL_GTT = 1 << 24,
};

enum post_sync { POST_SYNC_NONE, POST_SYNC_IMMEDIATE, POST_SYNC_DEPTH_COUNT, POST_SYNC_TIMESTAMP };

/* No source says what goes wrong without it, so the batch goes on. */
static void check_alder_lake_n_stall(const struct gpu *gpu)
{
	static bool has_complained;

	if (machine.model.pci_id >> 4 != 0x46d || !gpu->state->gpgpu_selected || gpu->stalled_last ||
	    has_complained)
		return;
	has_complained = true;
	complain("workaround",
	         "Wa_14014966230: Alder Lake-N needs a stalling PIPE_CONTROL before one that writes");
}

static void write_post_sync(struct gpu *gpu, const uint32_t *dw, enum post_sync operation)
{
	uint64_t address = packet_address(dw + 2, 0);

	if (operation == POST_SYNC_DEPTH_COUNT)
		gpu_fault(gpu, "not-modelled", "the depth count belongs to the 3D pipeline");
	if (address % 8)
		gpu_fault(gpu, "alignment", "a post-sync address must be a multiple of 8");
	if (machine.model.gen == 9 && gpu->state->gpgpu_selected && !gpu->stalled_last)
		gpu_fault(gpu, "post-sync-stall",
		          "Gen9 needs a stalling PIPE_CONTROL before one that writes");
	check_alder_lake_n_stall(gpu);
	gpu_require_idle(gpu);
	/* Software takes this write to mean that the results are there. */
	if (operation == POST_SYNC_IMMEDIATE && gpu->writes_unflushed)
		gpu_fault(gpu, "no-flush",
		          "completion is signalled while a kernel's writes are in the data cache");

	uint64_t value =
		operation == POST_SYNC_TIMESTAMP ? machine_timestamp() : (uint64_t)dw[5] << 32 | dw[4];
	__atomic_store_n((uint64_t *)gpu_memory(gpu, WRITE, address, sizeof value), value, __ATOMIC_RELEASE);
}

void run_pipe_control(struct gpu *gpu, const uint32_t *dw)
{
	uint32_t flags = dw[1];
	enum post_sync operation = bits(flags, 15, 14);
	uint32_t needing_stall = PC_TLB_INVALIDATE | (gpu->state->gpgpu_selected ? PC_TEXTURE_INVALIDATE : 0);

	if (flags & (PC_GLOBAL_GTT | PC_STORE_DATA_INDEX | PC_LRI_POST_SYNC))
		gpu_fault(gpu, "privileged", "a user batch can only write to its own address space");
	if (flags & PC_SNAPSHOT_RESET || (machine.model.gen < 12 && bit(dw[0], 9)))
		gpu_fault(gpu, "reserved-bit", "snapshot reset, or HDC flush before Gen12");
	if (flags & needing_stall && !(flags & PC_STALL))
		gpu_fault(gpu, "invalidate-stall", "TLB and texture invalidation need the stall bit");
	if (flags & PC_STALL)
		gpu->walker_running = gpu->media_unflushed = false;
	if (flags & PC_DC_FLUSH && !gpu->walker_running)
		gpu->writes_unflushed = false;
	if (flags & PC_TEXTURE_INVALIDATE)
		gpu->textures_invalidated = gpu->walkers;
	if (operation != POST_SYNC_NONE)
		write_post_sync(gpu, dw, operation);
	gpu->stalled_last = flags & PC_STALL;
}

static void require_flushed(struct gpu *gpu)
{
	gpu_require_idle(gpu);
	if (gpu->writes_unflushed)
		gpu_fault(gpu, "no-flush", "the data cache must be flushed first");
}

void gpu_require_gpgpu(struct gpu *gpu)
{
	if (!gpu->state->gpgpu_selected)
		gpu_fault(gpu, "wrong-pipeline", "PIPELINE_SELECT has not chosen GPGPU");
}

void run_pipeline_select(struct gpu *gpu, const uint32_t *dw)
{
	enum { SELECT_GPGPU = 2 };

	/* The selection is masked: without its enable bits it changes nothing. */
	if (bits(dw[0], 9, 8) != 3)
		return;
	bool gpgpu = bits(dw[0], 1, 0) == SELECT_GPGPU;
	if (gpgpu != gpu->state->gpgpu_selected)
		require_flushed(gpu);
	gpu->state->gpgpu_selected = gpgpu;
}

static void set_heap(struct heap *heap, const uint32_t *base, uint32_t size)
{
	if (bit(base[0], 0)) {
		heap->base = packet_address(base, 12);
		heap->set = true;
	}
	if (bit(size, 0))
		heap->size = size & ~0xfffU;
}

/* Wa_1607854226: these two drop non-pipelined state in GPGPU mode. */
static void require_3d_if_needed(struct gpu *gpu)
{
	unsigned product = machine.model.pci_id >> 8;

	if (machine.model.gen == 12 && (product == TIGER_LAKE || product == ROCKET_LAKE) &&
	    gpu->state->gpgpu_selected)
		gpu_fault(gpu, "wrong-pipeline", "this part takes the packet only with 3D selected");
}

void run_compute_mode(struct gpu *gpu, const uint32_t *dw)
{
	enum { FORCE_GPU_NON_COHERENT = 2 };

	require_3d_if_needed(gpu);
	if (bits(dw[1], 20, 19) == 3)
		gpu->state->non_coherent = bits(dw[1], 4, 3) == FORCE_GPU_NON_COHERENT;
}

void run_state_base_address(struct gpu *gpu, const uint32_t *dw)
{
	struct gpu_state *state = gpu->state;

	require_flushed(gpu);
	require_3d_if_needed(gpu);
	set_heap(&state->general, dw + 1, dw[12]);
	set_heap(&state->surface, dw + 4, UINT32_MAX); /* It has no bound. */
	set_heap(&state->dynamic, dw + 6, dw[13]);
	set_heap(&state->indirect, dw + 8, dw[14]);
	set_heap(&state->instruction, dw + 10, dw[15]);
	state->descriptor_count = 0;
}

void run_media_vfe_state(struct gpu *gpu, const uint32_t *dw)
{
	enum { MAX_SCRATCH_CODE = 11 /* 2 MiB */ };
	struct gpu_state *state = gpu->state;

	gpu_require_gpgpu(gpu);
	gpu_require_idle(gpu);
	state->scratch_code = bits(dw[1], 3, 0);
	state->scratch_offset = packet_address(dw + 1, 10);
	state->max_threads = bits(dw[3], 31, 16) + 1;
	if (state->scratch_code > MAX_SCRATCH_CODE || state->max_threads > machine.model.thread_ids ||
	    !bits(dw[3], 15, 8))
		gpu_fault(gpu, "vfe-range", "scratch size, thread count or URB entry count is out of range");
	state->vfe_set = true;
}

void run_media_state_flush(struct gpu *gpu, const uint32_t *dw)
{
	(void)dw;
	gpu_require_gpgpu(gpu);
	gpu->media_unflushed = false;
}

void run_descriptor_load(struct gpu *gpu, const uint32_t *dw)
{
	struct gpu_state *state = gpu->state;
	uint32_t length = bits(dw[2], 16, 0), each = sizeof state->descriptors[0];

	gpu_require_gpgpu(gpu);
	if (gpu->media_unflushed)
		gpu_fault(gpu, "no-media-flush",
		          "a walker may still use the descriptors: MEDIA_STATE_FLUSH first");
	if (!length || length % each || length > sizeof state->descriptors || dw[3] % 64)
		gpu_fault(gpu, "alignment",
		          "descriptors are 32 bytes each, at most 64, from a multiple of 64");
	gpu_access(gpu, READ, gpu_heap_address(gpu, &state->dynamic, dw[3], length), state->descriptors,
	           length);
	state->descriptor_count = length / each;
}
