/* What the targets share. */
#include "compiler/targets/common.h"

#include <limits.h>

const struct costs measured_costs = {
	.in_lanes = 2,
	.alone = 8,
	.dependent_load = 40,
	.gather = 24,
	.load_by_lane = 24,
	.store_by_lane = 28,
	.interleaving = 24,
	.byte_packing = 32,
	.barrier = 80,
	.shuffle = 4,

	.cache_line = 64,
	.chunk_private_bytes = 24 << 10,
	.item_private_bytes = 256 << 10,
	.group_local_bytes = 32 << 10,
	.chunk_local_bytes = 64 << 10,
	.near_frames = 128,
	.walk_bytes = 32,
	.cache_set_stride = 1024,
	.cache_ways = 8,
	.prefetch_stride = 512,
	.prefetch_trips = 4,
	.paced_trips = 64,
	.widest_gap = 4,

	.straight_code = 2400,
	.loop_code = 6000,
	.decoded_code = 2800, /* Of 4,096 entries. Spills and scalar code take the rest. */
	.copied_code = 3000,

	.widest_chunk_code = UINT_MAX,
	.call = 24,
	.inlined_values = 1000,
	.inlined_memory = 20000,
	.unrolled_window = 300,
	.walk_body = 48,

	.inlined_entry = 3000,
	.short_item = 24,
	.short_items = 4,
	.barrier_loops = 64,
	.copied_regions = 2000,
	.huge_graph = 1500,
	.pointer_chain = 16,
};

LLVMTargetMachineRef create_machine(const char *triple, const char *cpu, const char *features, bool optimises)
{
	LLVMTargetRef back_end;
	char *message;
	if (LLVMGetTargetFromTriple(triple, &back_end, &message))
		fail(COMPILER_MISUSED, "%s", message);
	return LLVMCreateTargetMachine(back_end, triple, cpu, features,
	                               optimises ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone,
	                               LLVMRelocPIC, LLVMCodeModelSmall);
}
