#include "intel/generation.h"

#include "util/macros.h"

/* The L3 values are those that Intel's driver sets. */
#define GEN9                                                                                       \
	.number = 9, .base_address_dwords = 19, .l3_control = 0x60000321, .urb_entry_size = 0x782, \
	.has_fp64 = true
#define GEN11                                                                                            \
	.number = 11, .threads_per_eu = 7, .thread_ids_per_slice = 8 * 8 * 8, .base_address_dwords = 22, \
	.l3_control = 0xa0000720, .urb_entry_size = 0x782, .mocs_without_l3 = 5,                         \
	.has_read_write_images = true

static const struct generation gen9 = {
	GEN9,
	.threads_per_eu = 7,
	.thread_ids_per_slice = 4 * 8 * 7,
	.l3_bytes = 512 << 10,
	.round_robin_register = 0xe404,
	.round_robin_value = 0x100,
	.has_int64_atomics = true,
};

static const struct generation gen9_atom = {
	GEN9,
	.threads_per_eu = 6,
	.thread_ids_per_slice = 4 * 6 * 6,
	.l3_bytes = 384 << 10,
};

static const struct generation gen11 = {
	GEN11,
	.l3_bytes = 3 << 20,
	.round_robin_register = 0xe48c,
	.round_robin_value = 0xc0008,
	.has_int64_atomics = true,
};

static const struct generation gen11_atom = { GEN11, .l3_bytes = 1280 << 10 };

static const struct generation gen12 = {
	.number = 12,
	.threads_per_eu = 7,
	.thread_ids_per_slice = 6 * 16 * 8,
	.base_address_dwords = 22,
	.urb_entry_size = 0x400,
	.mocs_without_l3 = 5,
	.l3_bytes = 3840 << 10,
	.has_int64_atomics = true,
	.has_read_write_images = true,
};

#define PRODUCT_WITH(first_id, last_id, name, device, generation, workarounds) \
	{ first_id, last_id, name, device, "intel-" device, &(generation), workarounds }
#define PRODUCT(...) PRODUCT_WITH(__VA_ARGS__, 0)

static const struct product products[] = {
	PRODUCT(0x1900, 0x193f, "Skylake", "skl", gen9),
	PRODUCT(0x5900, 0x593f, "Kaby Lake", "kbl", gen9),
	PRODUCT(0x87c0, 0x87c0, "Amber Lake", "kbl", gen9),
	PRODUCT(0x87ca, 0x87ca, "Amber Lake", "cfl", gen9),
	PRODUCT(0x3e90, 0x3eaf, "Coffee Lake", "cfl", gen9),
	PRODUCT(0x9b00, 0x9bff, "Comet Lake", "cfl", gen9),
	PRODUCT(0x5a84, 0x5a85, "Apollo Lake", "bxt", gen9_atom),
	PRODUCT_WITH(0x3184, 0x3185, "Gemini Lake", "glk", gen9_atom, WORKAROUND_BARRIER_MODE),
	PRODUCT(0x4500, 0x457f, "Elkhart Lake", "ehl", gen11_atom),
	PRODUCT(0x4e50, 0x4e7f, "Jasper Lake", "ehl", gen11_atom),
	PRODUCT(0x8a50, 0x8a7f, "Ice Lake", "icllp", gen11),
	PRODUCT(0x9a40, 0x9aff, "Tiger Lake", "tgllp", gen12),
	PRODUCT(0x4c80, 0x4c9f, "Rocket Lake", "rkl", gen12),
	PRODUCT(0x4680, 0x469f, "Alder Lake-S", "adls", gen12),
	PRODUCT(0x4626, 0x462a, "Alder Lake-P", "adlp", gen12),
	PRODUCT(0x46a0, 0x46cf, "Alder Lake-P", "adlp", gen12),
	PRODUCT_WITH(0x46d0, 0x46df, "Alder Lake-N", "adln", gen12, WORKAROUND_STALL_BEFORE_WRITES),
	PRODUCT(0xa780, 0xa78f, "Raptor Lake-S", "adls", gen12),
	PRODUCT(0xa720, 0xa721, "Raptor Lake-P", "adlp", gen12),
	PRODUCT(0xa7a0, 0xa7af, "Raptor Lake-P", "adlp", gen12),
};

const struct product *product_find(uint32_t pci_id)
{
	for (size_t i = 0; i < ARRAY_SIZE(products); i++)
		if (pci_id >= products[i].first_id && pci_id <= products[i].last_id)
			return &products[i];
	return NULL;
}
