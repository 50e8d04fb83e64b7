/* The data port's ways into an image: texels by their coordinates, and rectangles of bytes. */
#include "sim/eu/message.h"
#include "sim/eu/surface.h"

enum { TYPED_LANES = 8 };

static struct surface image_of(const struct message *message, enum access access)
{
	struct surface surface = surface_bound(message->gpu, message->thread->group->binding_table,
	                                       bits(message->descriptor, 7, 0));

	surface_require_image(message->gpu, &surface, access);
	return surface;
}

/* Coordinates that the message leaves out, or that the surface does not have, are 0. */
static void read_place(const struct message *message, const struct surface *surface, unsigned given,
                       unsigned lane, int64_t place[3])
{
	unsigned used = surface->type == SURFACE_BUFFER ? 1 : surface->type + 1 + surface->is_array;

	for (unsigned d = 0; d < 3; d++)
		place[d] = d < used && d < given ? load_u32(payload_at(message, d * GRF_BYTES + 4 * lane, 4))
		                                 : 0;
}

/* A register for each coordinate, then for a write one for each channel that is not masked. */
void transfer_texels(struct message *message, enum access access)
{
	const struct surface surface = image_of(message, access);
	uint32_t channels = ~bits(message->descriptor, 11, 8) & 15;
	size_t data_bytes = access == WRITE ? __builtin_popcount(channels) * GRF_BYTES : 0;

	payload_at(message, data_bytes, GRF_BYTES);
	size_t first = access == WRITE ? message->payload_bytes - data_bytes : 0;
	for (uint32_t left = message->mask & first_lanes(TYPED_LANES); left; left &= left - 1) {
		unsigned lane = __builtin_ctz(left);
		struct texel texel = { 0 };
		int64_t place[3];

		read_place(message, &surface, (message->payload_bytes - data_bytes) / GRF_BYTES, lane, place);
		uint8_t *bytes = surface_holds(&surface, place)
		                         ? gpu_kernel_memory(message->gpu, access,
		                                             surface_texel_address(&surface, place),
		                                             surface_texel_bytes(&surface))
		                         : NULL;
		if (access == READ && bytes)
			texel = texel_select(&surface, texel_unpack(&surface, bytes));
		size_t offset = first + 4 * lane;
		for (uint32_t rest = channels; rest; rest &= rest - 1, offset += GRF_BYTES) {
			uint32_t *channel = &texel.channels[__builtin_ctz(rest)];

			if (access == READ)
				store_u32(reply_at(message, offset, 4), *channel);
			else
				*channel = load_u32(payload_at(message, offset, 4));
		}
		if (access == WRITE && bytes)
			texel_pack(&surface, texel, bytes);
	}
}

static int64_t clamp_to(int64_t value, int64_t size)
{
	return value < 0 ? 0 : value < size ? value : size - 1;
}

/*
 * In the registers, a row takes a power of two of bytes. Reads repeat the edge's texels, and writes stop
 * there.
 */
void transfer_media_block(struct message *message, enum access access)
{
	const struct surface surface = image_of(message, READ);
	int64_t left = (int32_t)header_dword(message, 0), top = (int32_t)header_dword(message, 1);
	unsigned width = bits(header_dword(message, 2), 5, 0) + 1,
		 height = bits(header_dword(message, 2), 21, 16) + 1;
	int64_t texel_bytes = surface_texel_bytes(&surface),
		row_bytes = (int64_t)surface.size[0] * texel_bytes;
	unsigned stride = 4;

	if (surface.type != SURFACE_2D || surface.row_pitch % 64)
		gpu_fault(message->gpu, "surface-layout",
		          "a block needs a 2D surface with rows at multiples of 64 bytes");
	while (stride < width)
		stride *= 2;
	for (unsigned i = 0; i < width * height; i++) {
		int64_t x = left + i % width, y = top + i / width, within = x & (texel_bytes - 1);
		int64_t byte =
			clamp_to((x - within) / texel_bytes, (int64_t)surface.size[0]) * texel_bytes + within;
		int64_t row = clamp_to(y, (int64_t)surface.size[1]);
		size_t offset = i / width * stride + i % width;

		if (access == WRITE && (x < 0 || x >= row_bytes || y != row))
			continue;
		uint8_t *memory = gpu_kernel_memory(message->gpu, access,
		                                    surface_byte_address(&surface, byte, row, 0), 1);
		if (access == READ)
			*reply_at(message, offset, 1) = *memory;
		else
			*memory = *payload_at(message, offset, 1);
	}
}
