#include "batch/packets.h"

#include <inttypes.h>

enum field_style { DECIMAL, HEXADECIMAL, FLAG, ADDRESS, POST_SYNC };

/* An ADDRESS takes two dwords, and `low` counts the low bits that are not part of it. */
struct field_layout {
	const char *name;
	enum field_style style;
	unsigned char dword, high, low;
};

struct packet_layout {
	enum packet_opcode opcode;
	const char *name;
	const struct field_layout *fields;
};

#define PACKET(opcode, ...)                                    \
	{                                                      \
		opcode, #opcode, (const struct field_layout[]) \
		{                                              \
			__VA_ARGS__, { 0 }                     \
		}                                              \
	}
#define BIT(name, dword, bit) { name, FLAG, dword, bit, bit }

static const struct packet_layout layouts[] = {
	PACKET(MI_NOOP, { 0 }),
	PACKET(MI_BATCH_BUFFER_END, { 0 }),
	PACKET(MI_LOAD_REGISTER_IMM, { "register", HEXADECIMAL, 1, 22, 0 },
	       { "value", HEXADECIMAL, 2, 31, 0 }),
	PACKET(MI_STORE_DATA_IMM, { "address", ADDRESS, 1, 0, 2 }, { "value", DECIMAL, 3, 31, 0 }),
	PACKET(MI_CONDITIONAL_BATCH_BUFFER_END, { "unless_above", DECIMAL, 1, 31, 0 },
	       { "address", ADDRESS, 2, 0, 3 }),
	PACKET(STATE_COMPUTE_MODE, { "non_coherent", DECIMAL, 1, 4, 3 }),
	PACKET(MI_STORE_REGISTER_MEM, { "register", HEXADECIMAL, 1, 22, 0 }, { "address", ADDRESS, 2, 0, 2 }),
	PACKET(MI_REPORT_PERF_COUNT, { "address", ADDRESS, 1, 0, 6 }, { "report_id", DECIMAL, 3, 31, 0 }),
	PACKET(STATE_BASE_ADDRESS, { "general", ADDRESS, 1, 0, 12 }, { "surface", ADDRESS, 4, 0, 12 },
	       { "dynamic", ADDRESS, 6, 0, 12 }, { "indirect", ADDRESS, 8, 0, 12 },
	       { "instruction", ADDRESS, 10, 0, 12 }, { "stateless_mocs", DECIMAL, 3, 22, 16 }),
	PACKET(PIPELINE_SELECT, { "pipeline", DECIMAL, 0, 1, 0 }, { "mask", HEXADECIMAL, 0, 15, 8 }),
	PACKET(MEDIA_VFE_STATE, { "scratch", ADDRESS, 1, 0, 10 }, { "scratch_log2_kib", DECIMAL, 1, 3, 0 },
	       { "thread_max", DECIMAL, 3, 31, 16 }, { "urb_entries", DECIMAL, 3, 15, 8 },
	       { "urb_entry_size", DECIMAL, 5, 31, 16 }, { "curbe_size", DECIMAL, 5, 15, 0 }),
	PACKET(MEDIA_INTERFACE_DESCRIPTOR_LOAD, { "bytes", DECIMAL, 2, 16, 0 },
	       { "offset", HEXADECIMAL, 3, 31, 0 }),
	PACKET(MEDIA_STATE_FLUSH, { "descriptor", DECIMAL, 1, 5, 0 }),
	PACKET(GPGPU_WALKER, { "descriptor", DECIMAL, 1, 5, 0 }, { "data_bytes", DECIMAL, 2, 16, 0 },
	       { "data_offset", HEXADECIMAL, 3, 31, 0 }, { "simd_code", DECIMAL, 4, 31, 30 },
	       { "thread_width_max", DECIMAL, 4, 5, 0 }, { "first_x", DECIMAL, 5, 31, 0 },
	       { "first_y", DECIMAL, 8, 31, 0 }, { "first_z", DECIMAL, 11, 31, 0 },
	       { "groups_x", DECIMAL, 7, 31, 0 }, { "groups_y", DECIMAL, 10, 31, 0 },
	       { "groups_z", DECIMAL, 12, 31, 0 }, { "right_mask", HEXADECIMAL, 13, 31, 0 },
	       { "bottom_mask", HEXADECIMAL, 14, 31, 0 }),
	PACKET(PIPE_CONTROL, BIT("cs_stall", 1, 20), BIT("dc_flush", 1, 5), BIT("hdc_flush", 0, 9),
	       BIT("state_invalidate", 1, 2), BIT("constant_invalidate", 1, 3),
	       BIT("texture_invalidate", 1, 10), BIT("instruction_invalidate", 1, 11), BIT("notify", 1, 8),
	       { "write", POST_SYNC, 1, 15, 14 }),
	PACKET(CPU_JOB, { "command", ADDRESS, 1, 0, 0 }),
	PACKET(CPU_SNAPSHOT, { "counts", ADDRESS, 1, 0, 0 }, BIT("last", 0, 8)),
};

static void print_post_sync(FILE *out, const uint32_t *packet)
{
	struct pipe_control control = unpack_pipe_control(packet);
	if (control.post_sync == POST_SYNC_NONE)
		return;
	if (control.post_sync == POST_SYNC_IMMEDIATE)
		fprintf(out, " write=%" PRIu64, control.immediate);
	else
		fputs(control.post_sync == POST_SYNC_TIMESTAMP ? " write=timestamp" : " write=depth_count",
		      out);
	fprintf(out, " address=%#" PRIx64, control.address);
}

static void print_field(FILE *out, const struct field_layout *layout, const uint32_t *packet, size_t length)
{
	size_t needed = layout->style == POST_SYNC ? 6 : layout->dword + 1 + (layout->style == ADDRESS);
	if (length < needed)
		return;
	if (layout->style == ADDRESS) {
		uint64_t address = qword_at(packet + layout->dword) >> layout->low << layout->low;
		fprintf(out, " %s=%#" PRIx64, layout->name, address);
		return;
	}
	uint32_t value = field_of(packet[layout->dword], layout->high, layout->low);
	if (layout->style == POST_SYNC)
		print_post_sync(out, packet);
	else if (layout->style != FLAG)
		fprintf(out, layout->style == DECIMAL ? " %s=%u" : " %s=%#x", layout->name, value);
	else if (value)
		fprintf(out, " %s", layout->name);
}

static void print_packet(FILE *out, const uint32_t *packet, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
		if (layouts[i].opcode != packet_opcode(packet[0]))
			continue;
		fputs(layouts[i].name, out);
		for (const struct field_layout *layout = layouts[i].fields; layout->name; layout++)
			print_field(out, layout, packet, length);
		return;
	}
	fputs("unknown", out);
	for (size_t i = 0; i < length; i++)
		fprintf(out, " %08x", packet[i]);
}

void batch_print(FILE *out, const uint32_t *dwords, size_t count)
{
	for (size_t at = 0; at < count;) {
		size_t length = packet_dwords(dwords[at]);
		fprintf(out, "  %04zx  ", at * sizeof *dwords);
		print_packet(out, dwords + at, min_u64(length, count - at));
		fputs(length > count - at ? " (cut off)\n" : "\n", out);
		at += length;
	}
}
