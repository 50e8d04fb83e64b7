/* Surfaces: how their states describe them, where their texels lie, and what those hold. */
#pragma once

#include "sim/gpu/gpu.h"

enum surface_type { SURFACE_1D, SURFACE_2D, SURFACE_3D, SURFACE_BUFFER = 4, SURFACE_NULL = 7 };

/* Red, green, blue and alpha, as a register holds them: floats, or integers for an integer format. */
struct texel {
	uint32_t channels[4];
};

struct surface {
	enum surface_type type;
	const struct surface_format *format; /* NULL if it is not modelled. */
	uint64_t address;
	uint64_t size[3]; /* An array's layers follow its last dimension. A buffer has elements. */
	uint32_t row_pitch, layer_pitch, tiling;
	bool is_array;
	uint32_t channel_selects;
};

/* The one at this index of the binding table, which is at an offset in the surface heap. */
struct surface surface_bound(struct gpu *gpu, uint32_t binding_table, uint32_t index);
/* Faults unless it is an image of a known format, laid out as the hardware needs. */
void surface_require_image(struct gpu *gpu, const struct surface *surface, enum access access);

unsigned surface_texel_bytes(const struct surface *surface);
bool surface_has_integers(const struct surface *surface);
bool surface_holds(const struct surface *surface, const int64_t place[3]);
/* Of a byte in a row of a layer or slice. */
uint64_t surface_byte_address(const struct surface *surface, uint64_t byte, uint64_t row, uint64_t layer);
uint64_t surface_texel_address(const struct surface *surface, const int64_t place[3]);

struct texel texel_unpack(const struct surface *surface, const uint8_t *bytes);
void texel_pack(const struct surface *surface, struct texel texel, uint8_t *bytes);
/* What a border colour reads as: channels that the format lacks are replaced, as they are in a texel. */
struct texel texel_of_border(const struct surface *surface, struct texel colour);
/* Applies the surface's choice of a channel, 0 or 1 for each result. */
struct texel texel_select(const struct surface *surface, struct texel texel);
