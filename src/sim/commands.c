/* The command parser, and the packets that the command streamer carries out by itself. */
#include "sim/gpu.h"

#include <string.h>

enum {
	MAX_PACKET_DWORDS = 257,
	REG_THREADS_DISPATCHED = 0x2290,
	REG_TIMESTAMP = 0x2358,
	REG_CONTEXT_TIMESTAMP = 0x23a8,
	REG_L3_CONTROL = 0x7034,
};

void gpu_require_idle(struct gpu *gpu)
{
	if (gpu->walker_running)
		gpu_fault(gpu, "no-stall", "a walker may still be running: stall the command streamer first");
}

static void require_own_address_space(struct gpu *gpu, bool global_gtt)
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
	require_own_address_space(gpu, !bit(dw[0], 8));
	if (bit(dw[0], 15))
		gpu_fault(gpu, "not-modelled", "predication");
	if (bit(dw[0], 22) && !gpu->return_address)
		gpu->return_address = gpu->next_address;
	gpu->next_address = packet_address(dw + 1, 2);
}

/* Those that compute drivers set, of the registers open to a user batch. */
static bool is_writable(uint32_t offset)
{
	switch (offset) {
	case 0x2580: return true; /* Preemption granularity. */
	case REG_L3_CONTROL: return machine.model.gen < 12;
	case 0xe404: return machine.model.gen == 9;  /* Thread arbitration. */
	case 0xe18c:                                 /* Sampler mode. */
	case 0xe48c:                                 /* Thread arbitration. */
	case 0xe5f4: return machine.model.gen == 11; /* Coherency. */
	default: return false;
	}
}

static void run_load_register(struct gpu *gpu, const uint32_t *dw)
{
	unsigned length = bits(dw[0], 7, 0) + 2;

	if (length % 2 == 0)
		gpu_fault(gpu, "packet-length", "a register lacks its value");
	for (unsigned i = 1; i < length; i += 2) {
		if (!is_writable(dw[i]))
			gpu_fault(gpu, "privileged", "register %#x cannot be written on this generation",
			          dw[i]);
		if (dw[i] == REG_L3_CONTROL) {
			gpu_require_idle(gpu);
			gpu->state->slm_in_l3 = bit(dw[i + 1], 0);
		}
	}
}

static uint64_t context_run_ns(const struct gpu *gpu)
{
	return gpu->state->run_ns + host_now_ns() - gpu->started_ns;
}

static uint32_t register_value(struct gpu *gpu, uint32_t offset)
{
	switch (offset) {
	case REG_TIMESTAMP: return (uint32_t)machine_timestamp();
	case REG_TIMESTAMP + 4: return machine_timestamp() >> 32;
	case REG_CONTEXT_TIMESTAMP: return (uint32_t)machine_ticks_in(context_run_ns(gpu));
	case REG_THREADS_DISPATCHED: return (uint32_t)gpu->state->threads_dispatched;
	case REG_THREADS_DISPATCHED + 4: return gpu->state->threads_dispatched >> 32;
	default: gpu_fault(gpu, "not-modelled", "reading register %#x", offset);
	}
}

static void run_store_register(struct gpu *gpu, const uint32_t *dw)
{
	require_own_address_space(gpu, bit(dw[0], 22));
	gpu_require_idle(gpu);
	uint32_t value = register_value(gpu, dw[1]);
	gpu_access(gpu, WRITE, packet_address(dw + 2, 2), &value, sizeof value);
}

/*
 * The 256-byte report: id, timestamp, context, GPU clocks, then the low halves of the 40-bit A counters,
 * whose high bytes start at byte 160. A7 sums the EUs' active clocks and A8 their stalled ones. The model
 * runs at 1 GHz and takes an instruction as one active clock and a message as one stalled clock.
 */
static void run_report_perf_count(struct gpu *gpu, const uint32_t *dw)
{
	/* Real counters never start at 0, and these will soon wrap. */
	const uint64_t origin = (UINT64_C(1) << 40) - 1000;
	const uint64_t counters[] = { origin + gpu->state->eu_instructions,
		                      origin + gpu->state->eu_messages };
	uint32_t report[64] = { dw[3], (uint32_t)machine_timestamp(), 0, (uint32_t)context_run_ns(gpu) };

	require_own_address_space(gpu, bit(dw[1], 0));
	gpu_require_idle(gpu);
	if (bits(dw[1], 5, 1))
		gpu_fault(gpu, "alignment", "a report's address must be a multiple of 64");
	if (!gpu->job->observed)
		gpu_fault(gpu, "no-perf-stream", "the OA unit is off for this context");
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		report[4 + 7 + i] = (uint32_t)counters[i];
		((uint8_t *)report)[160 + 7 + i] = (uint8_t)(counters[i] >> 32);
	}
	gpu_access(gpu, WRITE, packet_address(dw + 1, 6), report, sizeof report);
}

static void run_save_area(struct gpu *gpu, const uint32_t *dw)
{
	gpu_binding(gpu, packet_address(dw + 1, 12));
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
	{ 0x1100, ANY_LENGTH, 9, 12, "MI_LOAD_REGISTER_IMM", run_load_register },
	{ 0x1200, 4, 9, 12, "MI_STORE_REGISTER_MEM", run_store_register },
	{ 0x1400, 4, 9, 12, "MI_REPORT_PERF_COUNT", run_report_perf_count },
	{ 0x1880, 3, 9, 12, "MI_BATCH_BUFFER_START", run_batch_start },
	{ 0x6101, 19, 9, 9, "STATE_BASE_ADDRESS", run_state_base_address },
	{ 0x6101, 22, 11, 12, "STATE_BASE_ADDRESS", run_state_base_address },
	/* These three set up preemption and coherency, which a lone, coherent model has no use for. */
	{ 0x6102, 3, 9, 12, "STATE_SIP", run_nothing },
	{ 0x6104, 3, 9, 12, "GPGPU_CSR_BASE_ADDRESS", run_save_area },
	{ 0x6105, 2, 12, 12, "STATE_COMPUTE_MODE", run_nothing },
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
	packet->run(gpu, dw);
	if (packet->run != run_pipe_control)
		gpu->stalled_last = false;
}
