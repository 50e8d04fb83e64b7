/*
 * What `chronocl-cc kernel --lines` says about a kernel's source lines. It follows the shared object in the
 * same file, as JSON and then a struct lines_trailer. The runtime only passes it on to the tool.
 *
 *   "lines":       objects with file, line, function, text, facts, costly and accesses, each where known.
 *                  The first is the kernel's own, and takes whatever has no line.
 *   "in_warps":    whether the counts include those of warps.
 *   "ranges":      [offset from the load address, index of a line, enum range_kind], in order.
 *   "sites":       for each site, the index of its line.
 *   "weights":     [index of a sum, slot, what each unit of the sum adds to the slot].
 *   "executions":  [index of a line, slot, what one execution of a block with that line adds to the slot].
 *
 * A site is the part of a line that lies in one block of the source. A slot is one of a site's counters:
 * site * KERNEL_COUNTS + enum kernel_count.
 */
#pragma once

#include <stdint.h>

struct lines_trailer {
	uint64_t json_bytes;
	uint64_t code_bytes; /* From the load address to the end of the machine code. */
};

enum range_kind {
	RANGE_WITHIN_BLOCK,
	RANGE_STARTS_BLOCK, /* A jump may lead here. */
	RANGE_IN_LIBRARY,   /* A function with no lines of its own: its time is its caller's. */
};

/* What may make a line slow. Traces store the numbers. */
enum line_fact {
	LINE_IN_UNEVEN_LOOP = 1 << 0, /* What ends the loop differs between neighbouring items. */
	LINE_SCATTERS = 1 << 1,       /* Neighbouring items access global memory far apart. */
	LINE_WIDENS = 1 << 2,         /* Floats become doubles, and are computed with. */
	LINE_HAS_ATOMICS = 1 << 3,    /* On global memory. */
	LINE_ONLY_DECLARES =
		1 << 4, /* It declares the kernel, and so has the group loop and no code of its own. */
};
