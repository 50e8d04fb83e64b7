/* Images and samplers as CPU kernels see them. Both C and OpenCL C include this. */
#pragma once

/* The bits of OpenCL C's sampler constants. */
enum {
	KERNEL_SAMPLER_NORMALIZED = 0x1,
	KERNEL_SAMPLER_ADDRESS_NONE = 0x0,
	KERNEL_SAMPLER_ADDRESS_CLAMP_TO_EDGE = 0x2,
	KERNEL_SAMPLER_ADDRESS_CLAMP = 0x4,
	KERNEL_SAMPLER_ADDRESS_REPEAT = 0x6,
	KERNEL_SAMPLER_ADDRESS_MIRRORED_REPEAT = 0x8,
	KERNEL_SAMPLER_ADDRESS_MASK = 0xe,
	KERNEL_SAMPLER_NEAREST = 0x10,
	KERNEL_SAMPLER_LINEAR = 0x20,
};

#define KERNEL_IMAGE_FORMAT(channel_order, channel_type) ((channel_order) << 16 | (channel_type))

/*
 * Where a checked kernel finds a texel: at a byte offset, in the border, or outside. Then the sign bit is
 * set, and the lower bits have the coordinates, each as near as its bits allow.
 */
enum {
	KERNEL_TEXEL_BORDER = -1,
	KERNEL_TEXEL_X_BITS = 28,
	KERNEL_TEXEL_Y_BITS = 18,
	KERNEL_TEXEL_Z_BITS = 16
};

struct kernel_image {
	unsigned long address;
	unsigned long row_pitch;
	unsigned long slice_pitch; /* Between the slices of a 3D image, or the layers of any array. */
	int width, height, depth;  /* 1 where the image has no such dimension. */
	int layers;                /* 1 unless the image is an array. */
	unsigned format;           /* KERNEL_IMAGE_FORMAT */
	unsigned pixel_bytes;
};
