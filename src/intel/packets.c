#include "intel/packets.h"

/* The dwords after the header, which gets their count. */
#define EMIT(batch, opcode, ...) \
	emit_packet(batch, opcode, (const uint32_t[]){ __VA_ARGS__ }, sizeof((uint32_t[]){ __VA_ARGS__ }) / 4)

enum { MODIFY = 1 };

static void emit_packet(struct batch *batch, enum packet_opcode opcode, const uint32_t *body, size_t count)
{
	const uint32_t header = packet_header(opcode, count + 1);

	batch_append(batch, &header, 1);
	batch_append(batch, body, count);
}

/* Rounded up to a power of two, and counted from 0 at 1 KiB. */
static uint32_t kibibytes_log2(uint32_t bytes)
{
	return bytes <= 1024 ? 0 : 22 - __builtin_clz(bytes - 1);
}

void emit_pipeline_select(struct batch *batch, enum pipeline pipeline)
{
	/* The upper byte says which bits of the lower one count. */
	const uint32_t sampler_clock_gating = field(1, 4, 4), changed = sampler_clock_gating | field(3, 1, 0);
	const uint32_t dword =
		PIPELINE_SELECT | field(changed, 15, 8) | sampler_clock_gating | field(pipeline, 1, 0);

	batch_append(batch, &dword, 1);
}

void emit_load_register(struct batch *batch, uint32_t offset, uint32_t value)
{
	EMIT(batch, MI_LOAD_REGISTER_IMM, offset, value);
}

void emit_store_dword(struct batch *batch, uint64_t address, uint32_t value)
{
	EMIT(batch, MI_STORE_DATA_IMM, address, address >> 32, value);
}

void emit_end_unless_above(struct batch *batch, uint64_t address, uint32_t value)
{
	const uint32_t compare = field(1, 21, 21);
	const uint32_t dwords[] = { packet_header(MI_CONDITIONAL_BATCH_BUFFER_END, 4) | compare, value,
		                    address, address >> 32 };

	batch_append(batch, dwords, ARRAY_SIZE(dwords));
}

void emit_non_coherent_mode(struct batch *batch)
{
	enum { FORCE_GPU_NON_COHERENT = 2 };

	EMIT(batch, STATE_COMPUTE_MODE, field(3, 20, 19) | field(FORCE_GPU_NON_COHERENT, 4, 3));
}

void emit_store_register(struct batch *batch, uint32_t offset, uint64_t address)
{
	EMIT(batch, MI_STORE_REGISTER_MEM, offset, address, address >> 32);
}

void emit_report_perf_count(struct batch *batch, uint64_t address, uint32_t report_id)
{
	EMIT(batch, MI_REPORT_PERF_COUNT, address, address >> 32, report_id);
}

void emit_state_base_address(struct batch *batch, const struct state_base_address *packet)
{
	const uint32_t settings = field(packet->mocs, 10, 5) | MODIFY,
		       whole = field(0xfffff, 31, 12) | MODIFY;
	const uint32_t code = packet->code_heap | settings, code_high = packet->code_heap >> 32;
	const uint32_t heap = packet->state_heap | settings, heap_high = packet->state_heap >> 32;
	// clang-format off
	const uint32_t body[21] = {
		code, code_high,                       /* General state */
		field(packet->stateless_mocs, 22, 17),
		heap, heap_high,                       /* Surface state */
		heap, heap_high,                       /* Dynamic state */
		heap, heap_high,                       /* Indirect data */
		code, code_high,                       /* Instructions */
		whole, whole, whole, whole,            /* The sizes of all but surface state */
	};
	// clang-format on

	emit_packet(batch, STATE_BASE_ADDRESS, body, packet->dwords - 1);
}

void emit_media_vfe_state(struct batch *batch, const struct media_vfe_state *packet)
{
	const uint32_t size = kibibytes_log2(packet->scratch_bytes), urb_entries = 1;

	EMIT(batch, MEDIA_VFE_STATE, packet->scratch_offset | field(size, 7, 4) | field(size, 3, 0), 0,
	     field(packet->threads - 1, 31, 16) | field(urb_entries, 15, 8) |
	             field(packet->splits_fused_eus, 6, 6),
	     0, field(packet->urb_entry_size, 31, 16), 0, 0, 0);
}

void emit_media_state_flush(struct batch *batch)
{
	EMIT(batch, MEDIA_STATE_FLUSH, 0);
}

void emit_descriptor_load(struct batch *batch, uint32_t dynamic_state_offset)
{
	EMIT(batch, MEDIA_INTERFACE_DESCRIPTOR_LOAD, 0, DESCRIPTOR_BYTES, dynamic_state_offset);
}

void emit_gpgpu_walker(struct batch *batch, const struct gpgpu_walker *packet)
{
	const uint32_t bottom_mask = UINT32_MAX;

	EMIT(batch, GPGPU_WALKER, 0, field(packet->data_bytes, 16, 0), packet->data_offset,
	     field(packet->simd / 16, 31, 30) | field(packet->threads - 1, 5, 0), packet->first_group[0], 0,
	     packet->end_group[0], packet->first_group[1], 0, packet->end_group[1], packet->first_group[2],
	     packet->end_group[2], packet->last_thread_lanes, bottom_mask);
}

void pack_interface_descriptor(void *to, const struct interface_descriptor *descriptor)
{
	const uint32_t slm_code = descriptor->slm_bytes ? kibibytes_log2(descriptor->slm_bytes) + 1 : 0;
	const uint32_t dwords[DESCRIPTOR_BYTES / 4] = {
		[0] = descriptor->kernel_offset,
		[2] = field(descriptor->no_mid_thread_preemption, 20, 20),
		/* Their counts only ask for a prefetch. */
		[3] = descriptor->sampler_table,
		[4] = field(descriptor->binding_table >> 5, 15, 5),
		[5] = field(descriptor->per_thread_registers, 31, 16),
		[6] = field(descriptor->barrier, 21, 21) | field(slm_code, 20, 16) |
		      field(descriptor->threads, 9, 0),
		[7] = field(descriptor->cross_thread_registers, 7, 0),
	};

	memcpy(to, dwords, sizeof dwords);
}
