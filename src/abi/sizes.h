/* The CPU device's fixed sizes. Both C and OpenCL C include this. */
#pragma once

enum {
	KERNEL_MAX_GROUP_SIZE = 4096,
	/* Consecutive by local linear id. Fixed, so that no result depends on the vector width. */
	KERNEL_SUB_GROUP_SIZE = 32,
	KERNEL_SMALLEST_SUB_GROUP = 8, /* A kernel may require any power of two from this up. */
	/* Of buffers, local arguments, scratch and program-scope variables: that of long16. */
	KERNEL_ALIGNMENT = 128,
};
