/* Running a kernel on the GPGPU pipeline. */
#pragma once

#include "core/queue/ndrange.h"
#include "intel/program.h"
#include "intel/state.h"

enum { GPU_MAX_SCRATCH_BYTES = 2 << 20 };

struct dispatch {
	struct gpu_executable *executable;
	uint32_t kernel_index;
	const struct ndrange *range;
	uint32_t slm_bytes; /* The kernel's own, then its arguments'. */
	/*
	 * A local pointer is an offset, and a sampler its modes. Any other pointer is a host address in its
	 * memory object, or without one a GPU address.
	 */
	const char *arguments;
	struct mem *const *mems; /* As launch_mems() has them. */
	uint32_t mem_count;
	struct bo *printf_buffer;
};

static inline const struct gpu_kernel *dispatch_kernel(const struct dispatch *dispatch)
{
	return &dispatch->executable->zebin.kernels[dispatch->kernel_index];
}

static inline const struct kernel_arg_info *dispatch_argument(const struct dispatch *dispatch, uint32_t index)
{
	return &dispatch->executable->zebin.infos[dispatch->kernel_index].args[index];
}

cl_int emit_dispatch(struct gpu_batch *batch, const struct dispatch *dispatch);
