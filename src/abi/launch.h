/*
 * How the CPU device calls a compiled kernel. Machine code lives only in the disposable cache, so this
 * may change from one release to the next.
 *
 * In the argument block, a buffer is its address, an image the address of a struct kernel_image, a sampler
 * its KERNEL_SAMPLER_* bits, and a local pointer an offset into the launch's local_bytes. Each takes 8 bytes.
 */
#pragma once

#include "abi/counts.h"
#include "abi/kernel_info.h"
#include "abi/sizes.h"

#include <stdint.h>

/*
 * One printf call of one work-item. Each argument, or each component of a vector, takes one value:
 * integers zero-extended, floating-point numbers as the bits of a double, pointers as they are.
 * Returns what printf returns.
 */
typedef int kernel_print_fn(void *output, const char *format, const uint64_t *values, uint32_t count);

/* Unused dimensions have size 1 and offset 0. */
struct kernel_launch {
	uint64_t global_size[3];
	uint64_t global_offset[3];
	uint64_t group_count[3]; /* Rounded up: the last group may be smaller. */
	uint32_t local_size[3];
	uint32_t work_dim;
	uint64_t local_bytes; /* All local arguments, each padded to KERNEL_ALIGNMENT. */
	void *variables;      /* The program's variable_bytes. */
	kernel_print_fn *print;
	void *print_output;
};

/*
 * Runs the work-groups from first_group up to end_group, numbered with dimension 0 fastest. scratch has
 * kernel_scratch_bytes() and belongs to the calling thread, as does counts, which only a counting variant
 * touches. It finds and leaves the default floating-point modes, but may raise exception flags.
 * Streaming stores are drained before it returns.
 */
typedef void kernel_run_fn(const struct kernel_launch *launch, const void *args, void *scratch,
                           uint64_t counts[KERNEL_COUNTS], uint64_t first_group, uint64_t end_group);

/* The one symbol that the runtime looks up in a kernel's shared object. */
#define KERNEL_CODE_SYMBOL "chronocl_code"

/* A chunk is the work-items that run together in SIMD lanes: `width` neighbours from each of `rows` rows. */
struct kernel_code {
	kernel_run_fn *run;
	const char *scalar_reason; /* Why the kernel is not vectorised, or NULL if it is. */
	uint64_t fixed_bytes;      /* Scratch that any launch needs. */
	uint64_t chunk_bytes;      /* Scratch for each chunk of a group, if chunks wait at barriers. */
	uint64_t stack_bytes;      /* An upper bound for what run() needs of its caller's stack. */
	uint32_t width, rows;
	uint32_t groups; /* Above 1, a chunk is instead one item from each of so many neighbouring groups. */
	/* With --lines: where a counting variant also adds its sums, and how many; see abi/lines.h. */
	uint32_t line_sum_count;
	uint64_t **line_sums;               /* NULL until the runtime gives them a place. */
	const struct check_program *checks; /* NULL unless the variant is checked. */
	uint64_t keeps_order; /* Groups are numbered by the program's dimensions, even if the launch is
	                         transposed. */
};

static inline uint64_t kernel_scratch_bytes(const struct kernel_code *code,
                                            const struct kernel_launch *launch)
{
	uint64_t bytes = code->fixed_bytes + launch->local_bytes * code->groups;
	if (!code->chunk_bytes)
		return bytes;
	const uint32_t *size = launch->local_size;
	uint64_t across = (size[0] + code->width - 1) / code->width;
	uint64_t down = (size[1] + code->rows - 1) / code->rows;
	return bytes + across * down * size[2] * code->chunk_bytes;
}

static inline unsigned kernel_sub_group_size(const struct kernel_info *kernel)
{
	unsigned required = kernel_required_sub_group_size(kernel);
	return required ? required : KERNEL_SUB_GROUP_SIZE;
}
