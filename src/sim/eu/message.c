/* Messages: the data ports, the barrier gateway and the end of a thread. */
#include "sim/eu/message.h"
#include "sim/eu/surface.h"

enum unit {
	UNIT_SAMPLER = 2,
	UNIT_GATEWAY = 3,
	UNIT_SPAWNER = 7,
	UNIT_CONSTANT_CACHE = 9,
	UNIT_DATA_0 = 10,
	UNIT_DATA_1 = 12
};
enum { SURFACE_NON_COHERENT = 253, SURFACE_SLM = 254, SURFACE_STATELESS = 255 };
enum { MAX_PAYLOAD_REGISTERS = 48, OWORD_BYTES = 16 };

static void read_surface_state(struct message *message, uint32_t index)
{
	struct surface surface = surface_bound(message->gpu, message->thread->group->binding_table, index);

	if (surface.type != SURFACE_BUFFER && surface.type != SURFACE_NULL)
		eu_fault(message->thread, "surface-format", "this message needs a buffer");
	message->space = SPACE_BUFFER;
	message->base = surface.address;
	message->size = surface.type == SURFACE_NULL ? 0 : surface.size[0];
}

static void select_surface(struct message *message, uint32_t index)
{
	if (index == SURFACE_SLM) {
		message->space = SPACE_SLM;
	} else if (index == SURFACE_STATELESS || index == SURFACE_NON_COHERENT) {
		message->space = SPACE_GENERAL;
		message->base = message->header ? load_u32(message->header + 20) & ~0x3ffU : 0;
	} else {
		read_surface_state(message, index);
	}
}

/* NULL outside a buffer, where reads give 0 and writes are dropped. */
static void *locate(struct message *message, enum access access, uint64_t address, size_t size)
{
	struct gpu *gpu = message->gpu;
	struct eu_group *group = message->thread->group;

	switch (message->space) {
	case SPACE_SLM:
		address %= MAX_SLM_BYTES; /* The compiler tags the upper bits. */
		if (address + size <= group->slm_bytes)
			return group->slm + address;
		if (access == WRITE)
			eu_fault(message->thread, "slm-bound",
			         "a write beyond the group's shared local memory");
		return NULL;
	case SPACE_BUFFER:
		if (address + size > message->size)
			return NULL;
		address += message->base;
		break;
	case SPACE_GENERAL:
		address = gpu_heap_address(gpu, &gpu->state->general, (uint32_t)(message->base + address),
		                           size);
		break;
	case SPACE_FLAT: break;
	}
	return gpu_kernel_memory(gpu, access, address, size);
}

static inline void copy_element(void *to, const void *from, size_t size)
{
	if (size == 4)
		memcpy(to, from, 4);
	else
		memcpy(to, from, size);
}

/* Moves one element between memory and its offset in the reply, or in the payload for a write. */
static void transfer(struct message *message, enum access access, uint64_t address, size_t offset,
                     size_t size)
{
	void *memory = locate(message, access, address, size);

	if (access == READ && memory)
		copy_element(reply_at(message, offset, size), memory, size);
	else if (access == READ)
		memset(reply_at(message, offset, size), 0, size);
	else if (memory)
		copy_element(memory, payload_at(message, offset, size), size);
}

static size_t address_bytes(const struct message *message)
{
	return message->space == SPACE_FLAT ? 8 : 4;
}

static uint64_t lane_address(const struct message *message, unsigned lane)
{
	size_t size = address_bytes(message);
	const uint8_t *bytes = payload_at(message, lane * size, size);

	return load_u32(bytes) | (size == 8 ? (uint64_t)load_u32(bytes + 4) << 32 : 0);
}

/* Each lane has an address. Each component's data is an array of lanes, in slots of at least a dword. */
struct scatter {
	unsigned lanes, element_bytes;
	uint32_t components; /* A mask. */
	unsigned alignment;  /* Lower address bits are ignored. */
};

static void scatter(struct message *message, enum access access, struct scatter shape)
{
	size_t slot = max_u64(shape.element_bytes, 4);
	size_t first = access == WRITE ? shape.lanes * address_bytes(message) : 0;

	for (uint32_t left = message->mask & first_lanes(shape.lanes); left; left &= left - 1) {
		unsigned lane = __builtin_ctz(left);
		uint64_t address = lane_address(message, lane) & -(uint64_t)shape.alignment;
		size_t offset = first + lane * slot;

		for (uint32_t components = shape.components; components; components &= components - 1) {
			/* Hardware leaves the rest of a narrow element's dword undefined. */
			if (access == READ && shape.element_bytes < slot)
				memset(reply_at(message, offset, slot), 0, slot);
			transfer(message, access, address + __builtin_ctz(components) * shape.element_bytes,
			         offset, shape.element_bytes);
			offset += shape.lanes * slot;
		}
	}
}

static void scatter_bytes(struct message *message, enum access access)
{
	uint32_t descriptor = message->descriptor;

	scatter(message, access,
	        (struct scatter){ bit(descriptor, 8) ? 16 : 8, 1U << bits(descriptor, 11, 10), 1, 1 });
}

static void scatter_untyped(struct message *message, enum access access)
{
	uint32_t descriptor = message->descriptor, mode = bits(descriptor, 13, 12);

	if (mode != 1 && mode != 2)
		unknown_message(message);
	scatter(message, access, (struct scatter){ mode == 1 ? 16 : 8, 4, ~bits(descriptor, 11, 8) & 15, 4 });
}

static void scatter_flat(struct message *message, enum access access)
{
	uint32_t descriptor = message->descriptor, kind = bits(descriptor, 9, 8);
	unsigned lanes = bit(descriptor, 12) ? 16 : 8, count = 1U << bits(descriptor, 11, 10);

	if (kind == 3)
		unknown_message(message);
	scatter(message, access,
	        kind ? (struct scatter){ lanes, 4 * kind, first_lanes(count), 4 }
	             : (struct scatter){ lanes, count, 1, 1 });
}

/* Dword by dword: part of a block may be outside its buffer, and a write follows the channel mask. */
static void transfer_block(struct message *message, enum access access, uint64_t address, size_t first,
                           size_t size)
{
	const struct instruction *send = message->thread->current;

	for (size_t i = 0; i < size / 4; i++)
		if (access == READ || send->ignores_mask || bit(message->mask, i % send->lanes))
			transfer(message, access, address + 4 * i, first + 4 * i, 4);
}

/* The sizes are one oword in the register's low half, one in its high half, then 2, 4 and 8. */
static void transfer_owords(struct message *message, enum access access, uint64_t address)
{
	uint32_t code = bits(message->descriptor, 10, 8);

	transfer_block(message, access, address, code == 1 ? OWORD_BYTES : 0,
	               OWORD_BYTES << (code ? code - 1 : 0));
}

static void transfer_flat_block(struct message *message, enum access access)
{
	enum { ALIGNED_OWORDS = 0, UNALIGNED_OWORDS = 1 };
	uint64_t address = (uint64_t)header_dword(message, 1) << 32 | header_dword(message, 0);

	switch (bits(message->descriptor, 12, 11)) {
	case ALIGNED_OWORDS:
	case UNALIGNED_OWORDS: transfer_owords(message, access, address & ~UINT64_C(3)); break;
	default: unknown_message(message);
	}
}

static void transfer_scratch(struct message *message)
{
	uint32_t descriptor = message->descriptor, offset = bits(descriptor, 11, 0) * GRF_BYTES;
	uint32_t size = GRF_BYTES << bits(descriptor, 13, 12);

	if (offset + size > 1024U << message->gpu->state->scratch_code)
		eu_fault(message->thread, "scratch-bound",
		         "beyond the scratch space that MEDIA_VFE_STATE gives a thread");
	message->space = SPACE_GENERAL;
	message->base = header_dword(message, 5) & ~0x3ffU;
	transfer_block(message, bit(descriptor, 17) ? WRITE : READ, offset, 0, size);
}

// clang-format off
enum atomic_op {
	AOP_AND = 1, AOP_OR, AOP_XOR, AOP_MOV, AOP_INC, AOP_DEC, AOP_ADD, AOP_SUB, AOP_REVSUB, AOP_IMAX, AOP_IMIN,
	AOP_UMAX, AOP_UMIN, AOP_CMPWR, AOP_PREDEC,
};
// clang-format on

/* Values are sign-extended, which keeps the unsigned order too. */
static int64_t atomic_result(enum atomic_op op, int64_t old, int64_t first, int64_t second)
{
	switch (op) {
	case AOP_AND: return old & first;
	case AOP_OR: return old | first;
	case AOP_XOR: return old ^ first;
	case AOP_INC: return (int64_t)((uint64_t)old + 1);
	case AOP_DEC:
	case AOP_PREDEC: return (int64_t)((uint64_t)old - 1);
	case AOP_ADD: return (int64_t)((uint64_t)old + first);
	case AOP_SUB: return (int64_t)((uint64_t)old - first);
	case AOP_REVSUB: return (int64_t)((uint64_t)first - old);
	case AOP_IMAX: return old > first ? old : first;
	case AOP_IMIN: return old < first ? old : first;
	case AOP_UMAX: return (int64_t)max_u64(old, first);
	case AOP_UMIN: return (int64_t)min_u64(old, first);
	case AOP_CMPWR: return old == first ? second : old;
	default: return first;
	}
}

static int64_t load_signed(const uint8_t *bytes, size_t size)
{
	int64_t value;

	if (size == 4)
		return (int32_t)load_u32(bytes);
	memcpy(&value, bytes, sizeof value);
	return value;
}

/* Threads take turns, so a plain update is atomic among them. */
static void update_atomically(struct message *message, unsigned lanes, size_t size)
{
	enum atomic_op op = bits(message->descriptor, 11, 8);
	unsigned operand_count = op == AOP_CMPWR ? 2 : op != AOP_INC && op != AOP_DEC && op != AOP_PREDEC;

	if (!op)
		unknown_message(message);
	for (uint32_t left = message->mask & first_lanes(lanes); left; left &= left - 1) {
		unsigned lane = __builtin_ctz(left);
		uint8_t *memory = locate(message, WRITE, lane_address(message, lane) & -size, size);
		int64_t old = memory ? load_signed(memory, size) : 0, operands[2] = { 0 };

		for (unsigned i = 0; i < operand_count; i++) {
			size_t offset = lanes * address_bytes(message) + (i * lanes + lane) * size;

			operands[i] = load_signed(payload_at(message, offset, size), size);
		}
		int64_t result = atomic_result(op, old, operands[0], operands[1]);
		if (memory)
			memcpy(memory, &result, size);
		if (bit(message->descriptor, 13))
			memcpy(reply_at(message, lane * size, size), op == AOP_PREDEC ? &result : &old, size);
	}
}

static void use_data_port_0(struct message *message)
{
	enum {
		BLOCK_READ = 0,
		UNALIGNED_BLOCK_READ = 1,
		BYTE_READ = 4,
		FENCE = 7,
		BLOCK_WRITE = 8,
		BYTE_WRITE = 12,
	};
	uint32_t type = bits(message->descriptor, 17, 14);

	if (bit(message->descriptor, 18)) {
		transfer_scratch(message);
		return;
	}
	if (type == FENCE)
		return;
	select_surface(message, bits(message->descriptor, 7, 0));
	switch (type) {
	case BLOCK_READ:
		transfer_owords(message, READ, (uint64_t)header_dword(message, 2) * OWORD_BYTES);
		break;
	case BLOCK_WRITE:
		transfer_owords(message, WRITE, (uint64_t)header_dword(message, 2) * OWORD_BYTES);
		break;
	case UNALIGNED_BLOCK_READ: transfer_owords(message, READ, header_dword(message, 2) & ~3U); break;
	case BYTE_READ: scatter_bytes(message, READ); break;
	case BYTE_WRITE: scatter_bytes(message, WRITE); break;
	default: unknown_message(message);
	}
}

static void use_data_port_1(struct message *message)
{
	enum {
		UNTYPED_READ = 0x1,
		ATOMIC = 0x2,
		MEDIA_BLOCK_READ = 0x4,
		TYPED_READ = 0x5,
		UNTYPED_WRITE = 0x9,
		MEDIA_BLOCK_WRITE = 0xa,
		TYPED_WRITE = 0xd,
		FLAT_READ = 0x10,
		FLAT_UNTYPED_READ = 0x11,
		FLAT_ATOMIC = 0x12,
		FLAT_BLOCK_READ = 0x14,
		FLAT_BLOCK_WRITE = 0x15,
		FLAT_UNTYPED_WRITE = 0x19,
		FLAT_WRITE = 0x1a,
	};
	uint32_t descriptor = message->descriptor, type = bits(descriptor, 18, 14);

	if (type == UNTYPED_READ || type == UNTYPED_WRITE || type == ATOMIC)
		select_surface(message, bits(descriptor, 7, 0));
	switch (type) {
	case UNTYPED_READ:
	case FLAT_UNTYPED_READ: scatter_untyped(message, READ); break;
	case UNTYPED_WRITE:
	case FLAT_UNTYPED_WRITE: scatter_untyped(message, WRITE); break;
	case ATOMIC: update_atomically(message, bit(descriptor, 12) ? 8 : 16, 4); break;
	case FLAT_ATOMIC: update_atomically(message, 8, bit(descriptor, 12) ? 8 : 4); break;
	case TYPED_READ: transfer_texels(message, READ); break;
	case TYPED_WRITE: transfer_texels(message, WRITE); break;
	case MEDIA_BLOCK_READ: transfer_media_block(message, READ); break;
	case MEDIA_BLOCK_WRITE: transfer_media_block(message, WRITE); break;
	case FLAT_READ: scatter_flat(message, READ); break;
	case FLAT_WRITE: scatter_flat(message, WRITE); break;
	case FLAT_BLOCK_READ: transfer_flat_block(message, READ); break;
	case FLAT_BLOCK_WRITE: transfer_flat_block(message, WRITE); break;
	default: unknown_message(message);
	}
}

static void signal_barrier(const struct message *message)
{
	enum { GATEWAY_BARRIER = 4 };
	struct eu_group *group = message->thread->group;

	if (bits(message->descriptor, 2, 0) != GATEWAY_BARRIER)
		unknown_message(message);
	if (!group->has_barrier)
		eu_fault(message->thread, "no-barrier",
		         "the interface descriptor does not enable the barrier");
	message->thread->barriers_signalled++;
	if (++group->arrived == group->thread_count) {
		group->arrived = 0;
		group->barriers_passed++;
	}
}

static uint8_t *message_registers(struct eu_thread *thread, const struct operand *operand, size_t size)
{
	if (size && (operand->kind != OPERAND_DIRECT || operand->offsets[0] + size > REG_ACC))
		eu_fault(thread, "message-length", "the message runs past the last register");
	return thread->registers + (size ? operand->offsets[0] : 0);
}

static uint32_t descriptor_value(const struct eu_thread *thread, int index, uint32_t immediate)
{
	return index < 0 ? immediate : load_u32(thread->registers + REG_ADDRESS + 4 * (size_t)index);
}

void eu_send(struct eu_thread *thread, const struct instruction *send, uint32_t mask)
{
	uint32_t descriptor = descriptor_value(thread, send->descriptor_index, send->descriptor);
	uint32_t extended = descriptor_value(thread, send->extended_index, send->extended_descriptor);
	size_t first = bits(descriptor, 28, 25) * GRF_BYTES,
	       header = bit(descriptor, 19) && first ? GRF_BYTES : 0;
	size_t second = send->source_count > 1 ? bits(extended, 10, 6) * GRF_BYTES : 0;
	size_t reply = send->destination.offsets[0] == REG_NULL ? 0 : bits(descriptor, 24, 20) * GRF_BYTES;
	/* A copy joins the two parts, and lets the reply overwrite them. */
	uint8_t payload[MAX_PAYLOAD_REGISTERS * GRF_BYTES];
	struct message message = {
		.thread = thread,
		.gpu = thread->group->gpu,
		.descriptor = descriptor,
		.mask = mask,
		.header = header ? payload : NULL,
		.payload = payload + header,
		.payload_bytes = first + second - header,
		.reply = message_registers(thread, &send->destination, reply),
		.reply_bytes = reply,
	};

	if (send->ends_thread)
		thread->status = THREAD_ENDED;
	if (!mask)
		return;
	memcpy(payload, message_registers(thread, &send->sources[0], first), first);
	memcpy(payload + first, message_registers(thread, &send->sources[1], second), second);
	gpu_count(message.gpu, (struct activity){ .messages = 1 });
	switch (machine.model.gen == 12 ? send->function : bits(extended, 3, 0)) {
	case UNIT_CONSTANT_CACHE:
	case UNIT_DATA_0: use_data_port_0(&message); break;
	case UNIT_DATA_1: use_data_port_1(&message); break;
	case UNIT_SAMPLER: use_sampler(&message); break;
	case UNIT_GATEWAY: signal_barrier(&message); break;
	case UNIT_SPAWNER:
		if (!send->ends_thread)
			unknown_message(&message);
		break;
	default: unknown_message(&message);
	}
}
