/* The registers that a user batch may read and write, and the command streamer's arithmetic on its own. */
#include "sim/gpu/gpu.h"

enum {
	REG_COMPUTE_INVOCATIONS = 0x2290,
	REG_TIMESTAMP = 0x2358,
	REG_CONTEXT_TIMESTAMP = 0x23a8,
	REG_PREEMPTION = 0x2580,
	REG_GENERAL = 0x2600,
	REG_L3_CONTROL = 0x7034,
	REG_L3_SEQUENCER = 0xb118,
};

static uint32_t *general_register(struct gpu *gpu, uint32_t offset)
{
	uint32_t index = (offset - REG_GENERAL) / sizeof(uint32_t);

	return index < 2 * GENERAL_REGISTERS ? &gpu->state->general_registers[index / 2][index % 2] : NULL;
}

/* Those that compute drivers set. */
static bool is_writable(uint32_t offset)
{
	switch (offset) {
	case REG_PREEMPTION: return true;
	case REG_L3_CONTROL: return machine.model.gen < 12;
	case REG_L3_SEQUENCER:
	case 0xe404: return machine.model.gen == 9;                   /* Thread arbitration. */
	case 0x731c: return machine.model.pci_id >> 8 == GEMINI_LAKE; /* Barrier mode. */
	case 0xe18c:                                                  /* Sampler mode. */
	case 0xe48c:                                                  /* Thread arbitration. */
	case 0xe5f4: return machine.model.gen == 11;                  /* Coherency. */
	default: return false;
	}
}

/* Bits 2 and 1 are the level, and count only if their masks in the upper half are set. */
static void set_preemption(struct gpu *gpu, uint32_t value)
{
	static const enum preemption levels[] = { PREEMPT_THREADS, PREEMPT_GROUPS, PREEMPT_COMMANDS,
		                                  PREEMPT_COMMANDS };

	if (bits(value, 18, 17) == 3)
		gpu->state->preemption = levels[bits(value, 2, 1)];
}

static void write_register(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	uint32_t *general = general_register(gpu, offset);

	if (general) {
		*general = value;
	} else if (!is_writable(offset)) {
		gpu_fault(gpu, "privileged", "register %#x cannot be written on this generation", offset);
	} else if (offset == REG_L3_CONTROL) {
		gpu_require_idle(gpu);
		gpu->state->slm_in_l3 = bit(value, 0);
	} else if (offset == REG_PREEMPTION) {
		set_preemption(gpu, value);
	}
}

static uint32_t read_register(struct gpu *gpu, uint32_t offset)
{
	const uint32_t *general = general_register(gpu, offset);

	if (general)
		return *general;
	switch (offset) {
	case REG_TIMESTAMP: return (uint32_t)machine_timestamp();
	case REG_TIMESTAMP + 4: return machine_timestamp() >> 32;
	case REG_CONTEXT_TIMESTAMP: return (uint32_t)machine_ticks_in(gpu_context_run_ns(gpu));
	case REG_COMPUTE_INVOCATIONS: return (uint32_t)gpu->state->work_items;
	case REG_COMPUTE_INVOCATIONS + 4: return gpu->state->work_items >> 32;
	case REG_L3_SEQUENCER: return 0;
	default: gpu_fault(gpu, "not-modelled", "reading register %#x", offset);
	}
}

void run_load_register(struct gpu *gpu, const uint32_t *dw)
{
	unsigned length = bits(dw[0], 7, 0) + 2;

	if (length % 2 == 0)
		gpu_fault(gpu, "packet-length", "a register lacks its value");
	for (unsigned i = 1; i < length; i += 2)
		write_register(gpu, dw[i], dw[i + 1]);
}

void run_copy_register(struct gpu *gpu, const uint32_t *dw)
{
	write_register(gpu, dw[2], read_register(gpu, dw[1]));
}

void run_store_register(struct gpu *gpu, const uint32_t *dw)
{
	gpu_require_own_address_space(gpu, bit(dw[0], 22));
	gpu_require_idle(gpu);
	uint32_t value = read_register(gpu, dw[1]);
	gpu_access(gpu, WRITE, packet_address(dw + 2, 2), &value, sizeof value);
}

/* Each dword is an operation and two operands. */
void run_math(struct gpu *gpu, const uint32_t *dw)
{
	enum { LOAD = 0x080, AND = 0x102, OR = 0x103, STORE = 0x180, SOURCE_A = 0x20, ACCUMULATOR = 0x31 };
	uint32_t(*registers)[2] = gpu->state->general_registers;
	uint64_t sources[2] = { 0 }, result = 0;

	for (unsigned i = 1; i < bits(dw[0], 7, 0) + 2; i++) {
		uint32_t operation = bits(dw[i], 31, 20), to = bits(dw[i], 19, 10), from = bits(dw[i], 9, 0);

		if (operation == LOAD && to - SOURCE_A < 2 && from < GENERAL_REGISTERS) {
			sources[to - SOURCE_A] = (uint64_t)registers[from][1] << 32 | registers[from][0];
		} else if (operation == AND || operation == OR) {
			result = operation == AND ? sources[0] & sources[1] : sources[0] | sources[1];
		} else if (operation == STORE && to < GENERAL_REGISTERS && from == ACCUMULATOR) {
			registers[to][0] = (uint32_t)result;
			registers[to][1] = result >> 32;
		} else {
			gpu_fault(gpu, "not-modelled", "the operation %#x", dw[i]);
		}
	}
}
