/* The CPU device's fixed sizes. Both C and OpenCL C include this. */
#pragma once

enum {
	KERNEL_MAX_GROUP_SIZE = 4096,
	/* Consecutive by local linear id. Fixed, so that no result depends on the vector width. */
	KERNEL_SUB_GROUP_SIZE = 32,
	/* Of buffers, local arguments, scratch and program-scope variables: that of long16. */
	KERNEL_ALIGNMENT = 128,
};
