/*
 * Addressing and filtering. Where the specification leaves an access outside the image undefined, a read
 * gives the border colour and a write does nothing.
 */
#include "image.h"

HELPER uint addressing(uint sampler)
{
	return sampler & KERNEL_SAMPLER_ADDRESS_MASK;
}

HELPER int3 size_of(image_ref image)
{
	return (int3)(image->width, image->height, image->depth);
}

HELPER bool contains(image_ref image, int axes, int3 at)
{
	int3 inside = as_uint3(at) < as_uint3(size_of(image));
	return (inside.x != 0) & ((axes < 2) | (inside.y != 0)) & ((axes < 3) | (inside.z != 0));
}

HELPER int3 position_of(int axes, int3 at, int layer)
{
	return (int3)(at.x, axes < 2 ? 0 : at.y, axes < 3 ? layer : at.z);
}

HELPER bool is_addressed(image_ref image, uint sampler, int axes, private int3 *at)
{
	bool has_border = addressing(sampler) == KERNEL_SAMPLER_ADDRESS_NONE ||
	                  addressing(sampler) == KERNEL_SAMPLER_ADDRESS_CLAMP;
	bool inside = !has_border | contains(image, axes, *at);
	if (!has_border)
		*at = __builtin_elementwise_min(__builtin_elementwise_max(*at, (int3)0), size_of(image) - 1);
	return inside;
}

uint4 __chronocl_read_at(image_ref image, uint sampler, int axes, int3 at, int layer)
{
	bool inside = is_addressed(image, sampler, axes, &at);
	return __chronocl_load_texel(image, position_of(axes, at, layer), inside);
}

void __chronocl_write_at(image_ref image, int axes, int3 at, int layer, uint4 colour)
{
	if (contains(image, axes, at) & ((uint)layer < (uint)image->layers))
		__chronocl_store_texel(image, position_of(axes, at, layer), colour);
}

HELPER float3 in_texels(float3 at, float3 size, uint sampler)
{
	if (!(sampler & KERNEL_SAMPLER_NORMALIZED))
		return at;
	if (addressing(sampler) == KERNEL_SAMPLER_ADDRESS_REPEAT)
		at -= __builtin_elementwise_floor(at);
	else if (addressing(sampler) == KERNEL_SAMPLER_ADDRESS_MIRRORED_REPEAT)
		at = __builtin_elementwise_abs(at - 2 * __builtin_elementwise_rint(0.5f * at));
	return at * size;
}

/* Everything far outside the image reads alike, so it is brought near enough for an int. */
HELPER int3 to_index(float3 whole)
{
	whole = AT_LEAST(whole, -2);
	return __builtin_convertvector(AT_MOST(whole, 0x1p30f), int3);
}

/* For an index at most one texel outside the image. */
HELPER int3 wrap(int3 index, int3 size, uint sampler)
{
	if (addressing(sampler) != KERNEL_SAMPLER_ADDRESS_REPEAT)
		return index;
	return index < 0 ? size - 1 : index >= size ? 0 : index;
}

/* The loop below is unrolled in the kernel, once `axes` is known and the switches on the format are gone. */
#pragma clang diagnostic ignored "-Wpass-failed"

/* Weighs the texels at the corners of the box around a point. */
HELPER float4 interpolate(image_ref image, uint sampler, int axes, float3 at, int layer)
{
	float3 whole = __builtin_elementwise_floor(at - 0.5f), share = at - 0.5f - whole;
	int3 low = wrap(to_index(whole), size_of(image), sampler);
	int3 high = wrap(to_index(whole) + 1, size_of(image), sampler);
	float4 sum = -0.0f;
#pragma clang loop unroll(full)
	for (int corner = 0; corner < 1 << axes; corner++) {
#pragma OPENCL FP_CONTRACT ON
		int3 is_high = (corner & (int3)(1, 2, 4)) != 0;
		float3 weights = is_high ? share : 1 - share;
		float weight = weights.x * (axes < 2 ? 1 : weights.y) * (axes < 3 ? 1 : weights.z);
		sum += weight *
		       as_float4(__chronocl_read_at(image, sampler, axes, is_high ? high : low, layer));
	}
	return sum;
}

uint4 __chronocl_sample(image_ref image, uint sampler, int axes, float3 at, int layer)
{
	int3 size = size_of(image);
	at = in_texels(at, __builtin_convertvector(size, float3), sampler);
	if (sampler & KERNEL_SAMPLER_LINEAR)
		return as_uint4(interpolate(image, sampler, axes, at, layer));
	int3 nearest = wrap(to_index(__builtin_elementwise_floor(at)), size, sampler);
	return __chronocl_read_at(image, sampler, axes, nearest, layer);
}

/* The rest is for checked kernels. The third coordinate of an array is its layer. */

HELPER long coordinate_bits(int coordinate, int bits)
{
	int largest = (1 << (bits - 1)) - 1;
	return __builtin_elementwise_min(__builtin_elementwise_max(coordinate, ~largest), largest) &
	       ((1 << bits) - 1);
}

HELPER long locate(image_ref image, int3 at, bool inside)
{
	long outside = LONG_MIN | coordinate_bits(at.x, KERNEL_TEXEL_X_BITS) |
	               coordinate_bits(at.y, KERNEL_TEXEL_Y_BITS) << KERNEL_TEXEL_X_BITS |
	               coordinate_bits(at.z, KERNEL_TEXEL_Z_BITS)
	                       << (KERNEL_TEXEL_X_BITS + KERNEL_TEXEL_Y_BITS);
	return inside ? __chronocl_texel_offset(image, at) : outside;
}

long __chronocl_locate_write(image_ref image, UNUSED uint sampler, int axes, int3 at)
{
	return locate(image, at,
	              contains(image, axes, at) & ((axes == 3) | ((uint)at.z < (uint)image->layers)));
}

long __chronocl_locate_read(image_ref image, uint sampler, int axes, int3 at)
{
	int layer = __builtin_elementwise_max(__builtin_elementwise_min(at.z, image->layers - 1), 0);
	bool inside = is_addressed(image, sampler, axes, &at);
	long place = locate(image, position_of(axes, at, layer), inside);
	return (inside | (addressing(sampler) == KERNEL_SAMPLER_ADDRESS_NONE)) ? place : KERNEL_TEXEL_BORDER;
}

/* A filter's texels are judged by the nearest. */
long __chronocl_locate_sample(image_ref image, uint sampler, int axes, float3 at)
{
	int3 size = size_of(image);
	int3 nearest = wrap(to_index(__builtin_elementwise_floor(
				    in_texels(at, __builtin_convertvector(size, float3), sampler))),
	                    size, sampler);
	if (axes < 3)
		nearest.z = to_index(__builtin_elementwise_rint(at)).z;
	return __chronocl_locate_read(image, sampler, axes, nearest);
}
