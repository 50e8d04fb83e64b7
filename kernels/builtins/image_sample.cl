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

uint4 __chronocl_read_at(image_ref image, uint sampler, int axes, int3 at, int layer)
{
	bool has_border = addressing(sampler) == KERNEL_SAMPLER_ADDRESS_NONE ||
	                  addressing(sampler) == KERNEL_SAMPLER_ADDRESS_CLAMP;
	bool inside = !has_border | contains(image, axes, at);
	if (!has_border)
		at = __builtin_elementwise_min(__builtin_elementwise_max(at, (int3)0), size_of(image) - 1);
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
