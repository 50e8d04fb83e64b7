#include "core/memory/image_format.h"

#include "util/float_mode.h"
#include "util/macros.h"

#include <CL/cl_half.h>
#include <math.h>
#include <string.h>

/* Which channel types an order can have. */
enum type_class {
	BYTE = 1 << 0,
	FRACTION = 1 << 1, /* Normalised or floating-point. */
	INTEGER = 1 << 2,
	PACKED_RGB = 1 << 3,
	PACKED_RGBA = 1 << 4,
	DEPTH = 1 << 5,
	SRGB = 1 << 6,
	PLAIN = FRACTION | INTEGER,
};

static const struct channel_type {
	cl_channel_type name;
	unsigned bytes; /* Of a channel, or of a whole packed pixel. */
	unsigned classes;
} types[] = {
	{ CL_SNORM_INT8, 1, FRACTION | BYTE },
	{ CL_SNORM_INT16, 2, FRACTION },
	{ CL_UNORM_INT8, 1, FRACTION | BYTE | SRGB },
	{ CL_UNORM_INT16, 2, FRACTION | DEPTH },
	{ CL_SIGNED_INT8, 1, INTEGER | BYTE },
	{ CL_SIGNED_INT16, 2, INTEGER },
	{ CL_SIGNED_INT32, 4, INTEGER },
	{ CL_UNSIGNED_INT8, 1, INTEGER | BYTE },
	{ CL_UNSIGNED_INT16, 2, INTEGER },
	{ CL_UNSIGNED_INT32, 4, INTEGER },
	{ CL_HALF_FLOAT, 2, FRACTION },
	{ CL_FLOAT, 4, FRACTION | DEPTH },
	{ CL_UNORM_SHORT_565, 2, PACKED_RGB },
	{ CL_UNORM_SHORT_555, 2, PACKED_RGB },
	{ CL_UNORM_INT_101010, 4, PACKED_RGB },
	{ CL_UNORM_INT_101010_2, 4, PACKED_RGBA },
};

static const struct channel_order {
	cl_channel_order name;
	const char *channels; /* In memory order. */
	unsigned allowed, supported;
} orders[] = {
	{ CL_R, "r", PLAIN, PLAIN },
	{ CL_A, "a", PLAIN, PLAIN },
	{ CL_RG, "rg", PLAIN, PLAIN },
	{ CL_RA, "ra", PLAIN, PLAIN },
	{ CL_RGBA, "rgba", PLAIN | PACKED_RGBA, PLAIN },
	{ CL_BGRA, "bgra", BYTE, BYTE },
	{ CL_ARGB, "argb", BYTE, BYTE },
	{ CL_INTENSITY, "r", FRACTION, FRACTION },
	{ CL_LUMINANCE, "r", FRACTION, FRACTION },
	{ CL_ABGR, "abgr", BYTE, 0 },
	{ CL_Rx, "rx", PLAIN, 0 },
	{ CL_RGx, "rgx", PLAIN, 0 },
	{ CL_RGB, "rgb", PACKED_RGB, 0 },
	{ CL_RGBx, "rgbx", PACKED_RGB, 0 },
	{ CL_DEPTH, "r", DEPTH, DEPTH },
	{ CL_sRGB, "rgb", SRGB, 0 },
	{ CL_sRGBx, "rgbx", SRGB, 0 },
	{ CL_sRGBA, "rgba", SRGB, SRGB },
	{ CL_sBGRA, "bgra", SRGB, SRGB },
};

/* An unknown name gets an entry that goes with nothing. */
static struct channel_type type_of(cl_image_format format)
{
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (types[i].name == format.image_channel_data_type)
			return types[i];
	return (struct channel_type){ 0 };
}

static struct channel_order order_of(cl_image_format format)
{
	for (size_t i = 0; i < ARRAY_SIZE(orders); i++)
		if (orders[i].name == format.image_channel_order)
			return orders[i];
	return (struct channel_order){ .channels = "" };
}

size_t format_pixel_bytes(cl_image_format format)
{
	struct channel_type type = type_of(format);
	struct channel_order order = order_of(format);
	if (!(type.classes & order.allowed))
		return 0;
	return type.classes & PLAIN ? type.bytes * strlen(order.channels) : type.bytes;
}

bool format_is_supported(cl_image_format format, cl_mem_object_type type)
{
	if (format.image_channel_order == CL_DEPTH && type != CL_MEM_OBJECT_IMAGE2D &&
	    type != CL_MEM_OBJECT_IMAGE2D_ARRAY)
		return false;
	return type_of(format).classes & order_of(format).supported;
}

bool format_next(size_t *place, cl_image_format *format)
{
	while (*place < ARRAY_SIZE(orders) * ARRAY_SIZE(types)) {
		const struct channel_order *order = &orders[*place / ARRAY_SIZE(types)];
		const struct channel_type *type = &types[(*place)++ % ARRAY_SIZE(types)];
		*format = (cl_image_format){ order->name, type->name };
		if (type->classes & order->supported)
			return true;
	}
	return false;
}

union component {
	float as_float;
	int32_t as_int;
	uint32_t as_uint;
};

static int32_t normalise(float value, float least, float scale)
{
	return isnan(value) ? 0 : (int32_t)lrintf(fminf(fmaxf(value, least), 1) * scale);
}

/* Not inlined, so that its arithmetic stays between the caller's changes of mode. */
__attribute__((noinline)) static uint32_t pack_channel(struct channel_type type, union component value)
{
	uint32_t most = UINT32_MAX >> (32 - 8 * type.bytes);
	int32_t most_signed = most / 2;
	switch (type.name) {
	case CL_SNORM_INT8:
	case CL_SNORM_INT16: return normalise(value.as_float, -1, most_signed);
	case CL_UNORM_INT8:
	case CL_UNORM_INT16: return normalise(value.as_float, 0, most);
	case CL_SIGNED_INT8:
	case CL_SIGNED_INT16:
		return value.as_int > most_signed    ? most_signed
		       : value.as_int < -most_signed ? -most_signed - 1
		                                     : value.as_int;
	case CL_HALF_FLOAT: return cl_half_from_float(value.as_float, CL_HALF_RTE);
	default: return min_u64(value.as_uint, most);
	}
}

__attribute__((noinline)) static float linear_to_srgb(float value)
{
	return value >= 0.0031308f ? (float)(1.055 * pow(value, 1 / 2.4) - 0.055) : value * 12.92f;
}

void format_pack(cl_image_format format, const void *colour, void *pixel)
{
	static const char components[] = "rgba";
	struct channel_type type = type_of(format);
	uint64_t mode = float_mode_get();
	float_mode_set(FLOAT_MODE_DEFAULT);
	for (const char *channel = order_of(format).channels; *channel; channel++) {
		union component value;
		memcpy(&value,
		       (const char *)colour + (strchr(components, *channel) - components) * sizeof value,
		       sizeof value);
		if (order_of(format).allowed == SRGB && *channel != 'a')
			value.as_float = linear_to_srgb(value.as_float);
		uint32_t bits = pack_channel(type, value);
		pixel = mempcpy(pixel, &bits, type.bytes);
	}
	float_mode_set(mode);
}
