/* The command parser, and the packets that the command streamer carries out by itself. */
#include "sim/gpu/gpu.h"

enum { MAX_PACKET_DWORDS = 257, INJECTED_HANG_NS = 200 * NS_PER_MS };

void gpu_require_idle(struct gpu *gpu)
{
	if (gpu->walker_running)
		gpu_fault(gpu, "no-stall", "a walker may still be running: stall the command streamer first");
}

void gpu_require_own_address_space(struct gpu *gpu, bool global_gtt)
{
	if (global_gtt)
		gpu_fault(gpu, "privileged", "a user batch cannot reach the global GTT");
}

static void run_nothing(struct gpu *gpu, const uint32_t *dw)
{
	(void)gpu;
	(void)dw;
}

static void run_batch_end(struct gpu *gpu, const uint32_t *dw)
{
	(void)dw;
	gpu->ended = !gpu->return_address;
	gpu->next_address = gpu->return_address;
	gpu->return_address = 0;
}

static void run_batch_start(struct gpu *gpu, const uint32_t *dw)
{
	gpu_require_own_address_space(gpu, !bit(dw[0], 8));
	if (bit(dw[0], 15))
		gpu_fault(gpu, "not-modelled", "predication");
	if (bit(dw[0], 22) && !gpu->return_address)
		gpu->return_address = gpu->next_address;
	gpu->next_address = packet_address(dw + 1, 2);
}

/* The batch goes on while the dword in memory is the greater. */
static void run_conditional_end(struct gpu *gpu, const uint32_t *dw)
{
	gpu_require_own_address_space(gpu, bit(dw[0], 22));
	if (bits(dw[0], 21, 8) != 1 << 13)
		gpu_fault(gpu, "not-modelled", "any condition but a plain comparison");
	if (bits(dw[2], 2, 0))
		gpu_fault(gpu, "alignment", "the address must be a multiple of 8");
	const uint32_t *value = gpu_memory(gpu, READ, packet_address(dw + 2, 3), sizeof *value);
	gpu->ended = __atomic_load_n(value, __ATOMIC_ACQUIRE) <= dw[1];
}

static void run_store_data(struct gpu *gpu, const uint32_t *dw)
{
	gpu_require_own_address_space(gpu, bit(dw[0], 22));
	if (bit(dw[0], 21))
		gpu_fault(gpu, "packet-length", "a qword needs one more dword");
	__atomic_store_n((uint32_t *)gpu_memory(gpu, WRITE, packet_address(dw + 1, 2), sizeof *dw), dw[3],
	                 __ATOMIC_RELEASE);
}

static void run_save_area(struct gpu *gpu, const uint32_t *dw)
{
	gpu_binding(gpu, packet_address(dw + 1, 12));
	gpu->state->has_save_area = true;
}

static void run_system_routine(struct gpu *gpu, const uint32_t *dw)
{
	(void)dw;
	gpu->state->has_system_routine = true;
}

enum { MI_MASK = 0x1ff << 7, ANY_LENGTH = 0 };

static const struct packet {
	uint16_t opcode; /* The header's upper half. */
	uint8_t dwords, first_gen, last_gen;
	const char *name;
	void (*run)(struct gpu *, const uint32_t *);
} packets[] = {
	{ 0x0000, 1, 9, 12, "MI_NOOP", run_nothing },
	{ 0x0500, 1, 9, 12, "MI_BATCH_BUFFER_END", run_batch_end },
	{ 0x0d00, ANY_LENGTH, 9, 12, "MI_MATH", run_math },
	{ 0x1000, 4, 9, 12, "MI_STORE_DATA_IMM", run_store_data },
	{ 0x1100, ANY_LENGTH, 9, 12, "MI_LOAD_REGISTER_IMM", run_load_register },
	{ 0x1200, 4, 9, 12, "MI_STORE_REGISTER_MEM", run_store_register },
	{ 0x1400, 4, 9, 12, "MI_REPORT_PERF_COUNT", run_report_perf_count },
	{ 0x1500, 3, 9, 12, "MI_LOAD_REGISTER_REG", run_copy_register },
	{ 0x1880, 3, 9, 12, "MI_BATCH_BUFFER_START", run_batch_start },
	{ 0x1b00, 4, 9, 12, "MI_CONDITIONAL_BATCH_BUFFER_END", run_conditional_end },
	{ 0x6101, 19, 9, 9, "STATE_BASE_ADDRESS", run_state_base_address },
	{ 0x6101, 22, 11, 12, "STATE_BASE_ADDRESS", run_state_base_address },
	{ 0x6102, 3, 9, 12, "STATE_SIP", run_system_routine },
	{ 0x6104, 3, 9, 12, "GPGPU_CSR_BASE_ADDRESS", run_save_area },
	{ 0x6105, 2, 12, 12, "STATE_COMPUTE_MODE", run_compute_mode },
	{ 0x6904, 1, 9, 12, "PIPELINE_SELECT", run_pipeline_select },
	{ 0x7000, 9, 9, 12, "MEDIA_VFE_STATE", run_media_vfe_state },
	{ 0x7002, 4, 9, 12, "MEDIA_INTERFACE_DESCRIPTOR_LOAD", run_descriptor_load },
	{ 0x7004, 2, 9, 12, "MEDIA_STATE_FLUSH", run_media_state_flush },
	{ 0x7105, 15, 9, 12, "GPGPU_WALKER", run_gpgpu_walker },
	{ 0x7a00, 6, 9, 12, "PIPE_CONTROL", run_pipe_control },
};

static const struct packet *identify(struct gpu *gpu, uint32_t header)
{
	uint32_t opcode = bits(header, 31, 29) ? header >> 16 : header >> 16 & MI_MASK;

	for (const struct packet *packet = packets; packet < packets + ARRAY_SIZE(packets); packet++)
		if (packet->opcode == opcode && machine.model.gen >= packet->first_gen &&
		    machine.model.gen <= packet->last_gen)
			return packet;
	gpu_fault(gpu, "unknown-packet", "header %#010x", header);
}

void gpu_log(const char *name, const uint32_t *dwords, unsigned count)
{
	if (!machine.log)
		return;
	fputs(name, machine.log);
	for (unsigned i = 0; i < count; i++)
		fprintf(machine.log, " %08x", dwords[i]);
	fputc('\n', machine.log);
}

/* A batch that is to hang gets through its preamble first. */
static void hang_if_asked(struct gpu *gpu, const struct packet *packet, const uint32_t *dw)
{
	bool writes = packet->run == run_pipe_control && bits(dw[1], 15, 14);

	if (!gpu->job->hangs || !(writes || packet->run == run_gpgpu_walker || packet->run == run_batch_end))
		return;
	host_sleep(INJECTED_HANG_NS);
	longjmp(gpu->on_fault, 1);
}

void gpu_execute_packet(struct gpu *gpu)
{
	uint32_t dw[MAX_PACKET_DWORDS];

	gpu->packet = "packet";
	gpu->packet_address = gpu->next_address;
	gpu_access(gpu, READ, gpu->packet_address, dw, sizeof dw[0]);

	const struct packet *packet = identify(gpu, dw[0]);
	unsigned length = packet->dwords == 1 ? 1 : bits(dw[0], 7, 0) + 2;

	gpu->packet = packet->name;
	if (packet->dwords != ANY_LENGTH && length != packet->dwords)
		gpu_fault(gpu, "packet-length", "%u dwords where this generation has %u", length,
		          packet->dwords);
	gpu_access(gpu, READ, gpu->packet_address, dw, length * sizeof dw[0]);
	gpu->next_address += length * sizeof dw[0];
	gpu_log(packet->name, dw, length);
	hang_if_asked(gpu, packet, dw);
	packet->run(gpu, dw);
	if (packet->run != run_pipe_control)
		gpu->stalled_last = false;
}
