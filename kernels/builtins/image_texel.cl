/* Loads and stores one texel in any format, in words, since each access may be a gather. */
#include "image.h"

#define CONVERT __builtin_convertvector

HELPER int channel_count(int order)
{
	switch (order) {
	case CLK_R:
	case CLK_A:
	case CLK_INTENSITY:
	case CLK_LUMINANCE: return 1;
	case CLK_RG:
	case CLK_RA: return 2;
	default: return 4;
	}
}

HELPER int channel_bits(int type)
{
	switch (type) {
	case CLK_SNORM_INT8:
	case CLK_UNORM_INT8:
	case CLK_SIGNED_INT8:
	case CLK_UNSIGNED_INT8: return 8;
	case CLK_SIGNED_INT32:
	case CLK_UNSIGNED_INT32:
	case CLK_FLOAT: return 32;
	default: return 16;
	}
}

HELPER uint largest_unsigned(int type)
{
	return UINT_MAX >> (32 - channel_bits(type));
}

HELPER int largest_signed(int type)
{
	return largest_unsigned(type) >> 1;
}

HELPER bool is_integer(int type)
{
	return type >= CLK_SIGNED_INT8 && type <= CLK_UNSIGNED_INT32;
}

HELPER int texel_bytes(image_ref image)
{
	return channel_count(channel_order(image)) * channel_bits(channel_type(image)) / 8;
}

HELPER global uchar *texel_address(image_ref image, int3 position)
{
	global uchar *row = (global uchar *)image->address + (uint)position.z * image->slice_pitch +
	                    (uint)position.y * image->row_pitch;
	return row + (long)position.x * texel_bytes(image);
}

long __chronocl_texel_offset(image_ref image, int3 position)
{
	return (ulong)texel_address(image, position) - image->address;
}

/* The application's memory may be aligned to no more than a channel. */
typedef ushort unaligned_ushort __attribute__((aligned(1)));
typedef uint unaligned_uint __attribute__((aligned(1)));
typedef uint2 unaligned_uint2 __attribute__((aligned(1)));
typedef uint4 unaligned_uint4 __attribute__((aligned(1)));

HELPER uint4 load_words(const global uchar *p, int bytes)
{
	switch (bytes) {
	case 1: return (uint4)(*p, 0, 0, 0);
	case 2: return (uint4)(*(const global unaligned_ushort *)p, 0, 0, 0);
	case 4: return (uint4)(*(const global unaligned_uint *)p, 0, 0, 0);
	case 8: return (uint4)(*(const global unaligned_uint2 *)p, 0, 0);
	default: return *(const global unaligned_uint4 *)p;
	}
}

HELPER void store_words(global uchar *p, int bytes, uint4 words)
{
	switch (bytes) {
	case 1: *p = words.x; break;
	case 2: *(global unaligned_ushort *)p = words.x; break;
	case 4: *(global unaligned_uint *)p = words.x; break;
	case 8: *(global unaligned_uint2 *)p = words.xy; break;
	default: *(global unaligned_uint4 *)p = words;
	}
}

HELPER uint4 unpack(uint4 words, int bits)
{
	switch (bits) {
	case 8: return words.xxxx >> (uint4)(0, 8, 16, 24) & 0xff;
	case 16: return words.xxyy >> (uint4)(0, 16, 0, 16) & 0xffff;
	default: return words;
	}
}

HELPER uint4 pack(uint4 channels, int bits)
{
	switch (bits) {
	case 8: channels &= 0xff; return channels.x | channels.y << 8 | channels.z << 16 | channels.w << 24;
	case 16: return ((channels.even & 0xffff) | channels.odd << 16).xyxy;
	default: return channels;
	}
}

HELPER int4 extend_sign(uint4 channels, int type)
{
	int spare = 32 - channel_bits(type);
	return as_int4(channels << spare) >> spare;
}

HELPER uint4 decode(uint4 channels, int type)
{
	switch (type) {
	case CLK_UNORM_INT8:
	case CLK_UNORM_INT16:
		return as_uint4(CONVERT(as_int4(channels), float4) * (1.0f / largest_unsigned(type)));
	case CLK_SNORM_INT8:
	case CLK_SNORM_INT16: {
		int4 values =
			__builtin_elementwise_max(extend_sign(channels, type), (int4)-largest_signed(type));
		return as_uint4(CONVERT(values, float4) * (1.0f / largest_signed(type)));
	}
	case CLK_SIGNED_INT8:
	case CLK_SIGNED_INT16: return as_uint4(extend_sign(channels, type));
	case CLK_HALF_FLOAT: return as_uint4(CONVERT(as_half4(CONVERT(channels, ushort4)), float4));
	default: return channels;
	}
}

/* Scales a colour from [lowest, 1] to integers. A NaN becomes 0. */
HELPER uint4 quantise(float4 colour, float lowest, float largest)
{
	if (lowest < 0)
		colour = colour == colour ? colour : 0;
	colour = AT_LEAST(colour, lowest);
	colour = AT_MOST(colour, 1);
	return as_uint4(CONVERT(__builtin_elementwise_rint(colour * largest), int4));
}

HELPER uint4 encode(uint4 colour, int type)
{
	switch (type) {
	case CLK_UNORM_INT8:
	case CLK_UNORM_INT16: return quantise(as_float4(colour), 0, largest_unsigned(type));
	case CLK_SNORM_INT8:
	case CLK_SNORM_INT16: return quantise(as_float4(colour), -1, largest_signed(type));
	case CLK_UNSIGNED_INT8:
	case CLK_UNSIGNED_INT16: return __builtin_elementwise_min(colour, (uint4)largest_unsigned(type));
	case CLK_SIGNED_INT8:
	case CLK_SIGNED_INT16: {
		int4 largest = largest_signed(type);
		return as_uint4(__builtin_elementwise_min(
			__builtin_elementwise_max(as_int4(colour), ~largest), largest));
	}
	case CLK_HALF_FLOAT: return CONVERT(as_ushort4(CONVERT(as_float4(colour), half4)), uint4);
	default: return colour;
	}
}

HELPER uint4 to_rgba(uint4 stored, int order, uint one)
{
	switch (order) {
	case CLK_R: return (uint4)(stored.x, 0, 0, one);
	case CLK_A: return (uint4)(0, 0, 0, stored.x);
	case CLK_INTENSITY: return stored.xxxx;
	case CLK_LUMINANCE: return (uint4)(stored.xxx, one);
	case CLK_RG: return (uint4)(stored.xy, 0, one);
	case CLK_RA: return (uint4)(stored.x, 0, 0, stored.y);
	case CLK_BGRA: return stored.zyxw;
	case CLK_ARGB: return stored.yzwx;
	case CLK_ABGR: return stored.wzyx;
	default: return stored;
	}
}

HELPER uint4 from_rgba(uint4 colour, int order)
{
	switch (order) {
	case CLK_A: return colour.wwww;
	case CLK_RA: return colour.xwxw;
	case CLK_BGRA: return colour.zyxw;
	case CLK_ARGB: return colour.wxyz;
	case CLK_ABGR: return colour.wzyx;
	default: return colour;
	}
}

uint4 __chronocl_load_texel(image_ref image, int3 position, bool inside)
{
	int type = channel_type(image);
	const global uchar *address = texel_address(image, position);
	/* In every format, the border colour is what a texel of zeros stands for. */
	uint4 words = inside ? load_words(address, texel_bytes(image)) : 0;
	uint4 stored = decode(unpack(words, channel_bits(type)), type);
	return to_rgba(stored, channel_order(image), is_integer(type) ? 1 : as_uint(1.0f));
}

void __chronocl_store_texel(image_ref image, int3 position, uint4 colour)
{
	int type = channel_type(image);
	uint4 channels = encode(from_rgba(colour, channel_order(image)), type);
	store_words(texel_address(image, position), texel_bytes(image), pack(channels, channel_bits(type)));
}
