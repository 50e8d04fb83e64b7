/* The input is tried as a zebin, and as the YAML inside one. What is accepted must be safe to launch. */
#include "intel/zebin.h"
#include "intel/libraries.h"

#include <stdlib.h>

static void check_kernel(const struct gpu_kernel *kernel, const struct kernel_info *info)
{
	for (const struct payload_item *item = kernel->items; item < kernel->items + kernel->item_count;
	     item++) {
		if ((uint64_t)item->offset + item->size > kernel->cross_thread_bytes)
			abort();
		if (item->kind >= PAYLOAD_VALUE &&
		    (uint64_t)info->args[item->argument].offset + info->args[item->argument].size >
		            info->args_bytes)
			abort();
	}
}

static void check_and_finish(struct zebin *zebin, bool valid)
{
	uint8_t *memory = malloc(zebin->image.size + 1);

	for (uint32_t i = 0; valid && i < zebin->kernel_count; i++)
		check_kernel(&zebin->kernels[i], &zebin->infos[i]);
	if (valid && memory)
		zebin_place(zebin, memory, 1 << 20);
	free(memory);
	zebin_finish(zebin);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct span input = { data, size };
	struct zebin whole, description = { 0 };

	if (!libelf.elf_end && libraries_load())
		abort();
	check_and_finish(&whole, zebin_read(&whole, input));
	check_and_finish(&description, ze_info_read(&description, input));
	return 0;
}
