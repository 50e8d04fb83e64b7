#include "sim/eu/surface.h"

#include <math.h>
#include <string.h>

enum tiling { LINEAR = 0, X_TILES = 2, Y_TILES = 3 };
enum number_kind { UNORM, SNORM, UINT, SINT, FLOAT, SRGB };

/* The channels are in memory order. 'l' is luminance and 'i' intensity. */
static const struct surface_format {
	uint16_t number;
	char channels[sizeof "rgba"];
	uint8_t channel_bytes, kind;
} formats[] = {
	// clang-format off
	{ 0x000, "rgba", 4, FLOAT }, { 0x001, "rgba", 4, SINT },  { 0x002, "rgba", 4, UINT },
	{ 0x080, "rgba", 2, UNORM }, { 0x081, "rgba", 2, SNORM }, { 0x082, "rgba", 2, SINT },
	{ 0x083, "rgba", 2, UINT },  { 0x084, "rgba", 2, FLOAT }, { 0x085, "rg", 4, FLOAT },
	{ 0x086, "rg", 4, SINT },    { 0x087, "rg", 4, UINT },    { 0x0c0, "bgra", 1, UNORM },
	{ 0x0c1, "bgra", 1, SRGB },  { 0x0c7, "rgba", 1, UNORM }, { 0x0c8, "rgba", 1, SRGB },
	{ 0x0c9, "rgba", 1, SNORM }, { 0x0ca, "rgba", 1, SINT },  { 0x0cb, "rgba", 1, UINT },
	{ 0x0cc, "rg", 2, UNORM },   { 0x0cd, "rg", 2, SNORM },   { 0x0ce, "rg", 2, SINT },
	{ 0x0cf, "rg", 2, UINT },    { 0x0d0, "rg", 2, FLOAT },   { 0x0d6, "r", 4, SINT },
	{ 0x0d7, "r", 4, UINT },     { 0x0d8, "r", 4, FLOAT },    { 0x0e3, "i", 4, FLOAT },
	{ 0x0e4, "l", 4, FLOAT },    { 0x0e5, "a", 4, FLOAT },    { 0x106, "rg", 1, UNORM },
	{ 0x107, "rg", 1, SNORM },   { 0x108, "rg", 1, SINT },    { 0x109, "rg", 1, UINT },
	{ 0x10a, "r", 2, UNORM },    { 0x10b, "r", 2, SNORM },    { 0x10c, "r", 2, SINT },
	{ 0x10d, "r", 2, UINT },     { 0x10e, "r", 2, FLOAT },    { 0x111, "i", 2, UNORM },
	{ 0x112, "l", 2, UNORM },    { 0x113, "a", 2, UNORM },    { 0x115, "i", 2, FLOAT },
	{ 0x116, "l", 2, FLOAT },    { 0x117, "a", 2, FLOAT },    { 0x140, "r", 1, UNORM },
	{ 0x141, "r", 1, SNORM },    { 0x142, "r", 1, SINT },     { 0x143, "r", 1, UINT },
	{ 0x144, "a", 1, UNORM },    { 0x145, "i", 1, UNORM },    { 0x146, "l", 1, UNORM },
	// clang-format on
};

static const struct surface_format *find_format(uint32_t number)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (formats[i].number == number)
			return &formats[i];
	return NULL;
}

static void read_size(struct surface *surface, const uint32_t *dw)
{
	uint64_t width = bits(dw[2], 13, 0), height = bits(dw[2], 29, 16), depth = bits(dw[3], 31, 21);
	uint64_t *size = surface->size;

	size[0] = size[1] = size[2] = 1;
	if (surface->type == SURFACE_BUFFER) {
		size[0] += (width & 0x7f) | height << 7 | depth << 21;
		return;
	}
	size[0] += width;
	size[1] += surface->type != SURFACE_1D ? height : surface->is_array ? depth : 0;
	size[2] +=
		surface->type == SURFACE_3D || (surface->type == SURFACE_2D && surface->is_array) ? depth : 0;
}

struct surface surface_bound(struct gpu *gpu, uint32_t binding_table, uint32_t index)
{
	const struct heap *heap = &gpu->state->surface;
	uint32_t entry, dw[16];

	gpu_access(gpu, READ, gpu_heap_address(gpu, heap, binding_table + 4 * index, 4), &entry,
	           sizeof entry);
	gpu_access(gpu, READ, gpu_heap_address(gpu, heap, entry & ~63U, sizeof dw), dw, sizeof dw);
	struct surface surface = {
		.type = bits(dw[0], 31, 29),
		.format = find_format(bits(dw[0], 27, 18)),
		.address = packet_address(dw + 8, 0),
		.row_pitch = bits(dw[3], 17, 0) + 1,
		.layer_pitch = bits(dw[1], 14, 0) * 4,
		.tiling = bits(dw[0], 13, 12),
		.is_array = bit(dw[0], 28),
		.channel_selects = dw[7],
	};
	read_size(&surface, dw);
	bool is_image = surface.type <= SURFACE_3D;
	if (is_image && (bits(dw[4], 28, 18) || bits(dw[4], 5, 3) || bits(dw[5], 7, 0) ||
	                 bits(dw[5], 31, 18) || bits(dw[6], 2, 0)))
		gpu_fault(gpu, "not-modelled", "mipmaps, samples, offsets or compression in surface %u",
		          index);
	if (is_image && (!bits(dw[0], 17, 16) || !bits(dw[0], 15, 14)) && surface.type != SURFACE_1D)
		gpu_fault(gpu, "surface-layout", "surface %u has a reserved alignment", index);
	return surface;
}

unsigned surface_texel_bytes(const struct surface *surface)
{
	return strlen(surface->format->channels) * surface->format->channel_bytes;
}

bool surface_has_integers(const struct surface *surface)
{
	return surface->format->kind == UINT || surface->format->kind == SINT;
}

static bool is_well_laid_out(const struct surface *surface)
{
	unsigned texel_bytes = surface_texel_bytes(surface);
	const uint64_t *size = surface->size;

	if (surface->address % (surface->tiling ? 4096 : texel_bytes))
		return false;
	if (surface->type == SURFACE_BUFFER)
		return !surface->tiling && surface->row_pitch >= texel_bytes;
	/* A linear array of rows counts pixels from one to the next. */
	if (surface->type == SURFACE_1D && !surface->tiling)
		return size[1] == 1 || (surface->layer_pitch >= size[0] && surface->layer_pitch % 64 == 0);
	unsigned row_alignment = surface->tiling == X_TILES   ? 512
	                         : surface->tiling == Y_TILES ? 128
	                                                      : texel_bytes;
	return surface->row_pitch % row_alignment == 0 && surface->row_pitch >= size[0] * texel_bytes &&
	       (size[2] == 1 || surface->layer_pitch >= size[1]);
}

void surface_require_image(struct gpu *gpu, const struct surface *surface, enum access access)
{
	const struct surface_format *format = surface->format;

	if (!format || (surface->type > SURFACE_3D && surface->type != SURFACE_BUFFER) ||
	    surface->tiling == 1)
		gpu_fault(gpu, "surface-format",
		          "the surface is null, or its type or format is not modelled");
	bool is_alpha = *format->channels == 'a',
	     is_grey = *format->channels == 'l' || *format->channels == 'i';
	if (access == WRITE && (is_grey || format->kind == SRGB || (is_alpha && format->channel_bytes > 1)))
		gpu_fault(gpu, "surface-format", "format %#x cannot be written", format->number);
	if (!is_well_laid_out(surface))
		gpu_fault(gpu, "surface-layout",
		          "the address or a pitch is misaligned, or a pitch is too small");
}

bool surface_holds(const struct surface *surface, const int64_t place[3])
{
	return (uint64_t)place[0] < surface->size[0] && (uint64_t)place[1] < surface->size[1] &&
	       (uint64_t)place[2] < surface->size[2];
}

/* A tile is 4 KiB: 8 rows of 512 bytes, or 32 rows of 128 that are stored in columns of 16. */
uint64_t surface_byte_address(const struct surface *surface, uint64_t byte, uint64_t row, uint64_t layer)
{
	uint64_t y = row + layer * surface->layer_pitch, pitch = surface->row_pitch;

	if (surface->tiling == X_TILES)
		return surface->address + y / 8 * 8 * pitch + byte / 512 * 4096 + y % 8 * 512 + byte % 512;
	if (surface->tiling == Y_TILES)
		return surface->address + y / 32 * 32 * pitch + byte / 16 * 512 + y % 32 * 16 + byte % 16;
	return surface->address + y * pitch + byte;
}

uint64_t surface_texel_address(const struct surface *surface, const int64_t place[3])
{
	uint64_t texel_bytes = surface_texel_bytes(surface);

	if (surface->type == SURFACE_BUFFER)
		return surface->address + place[0] * surface->row_pitch;
	if (surface->type == SURFACE_1D && !surface->tiling)
		return surface->address + (place[0] + place[1] * surface->layer_pitch) * texel_bytes;
	if (surface->type == SURFACE_1D)
		return surface_byte_address(surface, place[0] * texel_bytes, 0, place[1]);
	return surface_byte_address(surface, place[0] * texel_bytes, place[1], place[2]);
}

static uint32_t bits_of_float(float value)
{
	uint32_t word;

	memcpy(&word, &value, sizeof word);
	return word;
}

static uint32_t one_for(const struct surface *surface)
{
	return surface_has_integers(surface) ? 1 : bits_of_float(1);
}

static float from_srgb(float value)
{
	return value <= 0.04045F ? value / 12.92F : powf((value + 0.055F) / 1.055F, 2.4F);
}

static uint32_t unpack_channel(const struct surface_format *format, char channel, const uint8_t *bytes)
{
	unsigned spare = 32 - 8 * format->channel_bytes;
	uint32_t raw = 0;
	_Float16 half;

	memcpy(&raw, bytes, format->channel_bytes);
	int32_t extended = (int32_t)(raw << spare) >> spare;
	float fraction = (float)raw / (float)(UINT32_MAX >> spare);
	switch (format->kind) {
	case UNORM: return bits_of_float(fraction);
	case SRGB: return bits_of_float(channel == 'a' ? fraction : from_srgb(fraction));
	case SNORM: return bits_of_float(fmaxf((float)extended / (float)(INT32_MAX >> spare), -1));
	case SINT: return extended;
	case FLOAT: memcpy(&half, bytes, sizeof half); return spare ? bits_of_float(half) : raw;
	default: return raw;
	}
}

static unsigned channel_index(char channel)
{
	return channel == 'g' ? 1 : channel == 'b' ? 2 : channel == 'a' ? 3 : 0;
}

static void set_channel(struct texel *texel, char channel, uint32_t value)
{
	unsigned count = channel == 'i' ? 4 : channel == 'l' ? 3 : 1;

	for (unsigned i = 0; i < count; i++)
		texel->channels[channel_index(channel) + i] = value;
}

struct texel texel_unpack(const struct surface *surface, const uint8_t *bytes)
{
	const struct surface_format *format = surface->format;
	struct texel texel = { { 0, 0, 0, one_for(surface) } };

	for (const char *channel = format->channels; *channel; channel++, bytes += format->channel_bytes)
		set_channel(&texel, *channel, unpack_channel(format, *channel, bytes));
	return texel;
}

struct texel texel_of_border(const struct surface *surface, struct texel colour)
{
	struct texel texel = { { 0, 0, 0, one_for(surface) } };

	for (const char *channel = surface->format->channels; *channel; channel++)
		set_channel(&texel, *channel, colour.channels[channel_index(*channel)]);
	return texel;
}

struct texel texel_select(const struct surface *surface, struct texel texel)
{
	enum { SELECT_ONE = 1, SELECT_RED = 4 };
	struct texel result;

	for (unsigned i = 0; i < 4; i++) {
		uint32_t select = bits(surface->channel_selects, 27 - 3 * i, 25 - 3 * i);

		result.channels[i] = select >= SELECT_RED   ? texel.channels[select - SELECT_RED]
		                     : select == SELECT_ONE ? one_for(surface)
		                                            : 0;
	}
	return result;
}

static int32_t scale(float value, float least, uint32_t most)
{
	return isnan(value) ? 0 : (int32_t)roundeven((double)fminf(fmaxf(value, least), 1) * most);
}

static uint32_t pack_channel(const struct surface_format *format, uint32_t word)
{
	unsigned spare = 32 - 8 * format->channel_bytes;
	int32_t most = INT32_MAX >> spare, integer = (int32_t)word;
	float value;

	memcpy(&value, &word, sizeof value);
	switch (format->kind) {
	case UNORM: return scale(value, 0, UINT32_MAX >> spare);
	case SNORM: return scale(value, -1, most);
	case UINT: return min_u64(word, UINT32_MAX >> spare);
	case SINT: return integer > most ? most : integer < -most - 1 ? -most - 1 : integer;
	default:
		if (spare)
			memcpy(&word, &(_Float16){ (_Float16)value }, sizeof(_Float16));
		return word;
	}
}

void texel_pack(const struct surface *surface, struct texel texel, uint8_t *bytes)
{
	const struct surface_format *format = surface->format;

	for (const char *channel = format->channels; *channel; channel++, bytes += format->channel_bytes)
		memcpy(bytes, &(uint32_t){ pack_channel(format, texel.channels[channel_index(*channel)]) },
		       format->channel_bytes);
}
