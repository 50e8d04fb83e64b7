/* The sampler, for surfaces with one level. It filters in double precision, which hardware does not. */
#include "sim/eu/message.h"
#include "sim/eu/surface.h"

#include <math.h>

enum addressing { WRAP = 0, MIRROR = 1, CLAMP = 2, CLAMP_TO_BORDER = 4 };

struct sampler {
	bool is_linear, is_normalized;
	enum addressing addressing[3];
	struct texel border;
};

struct lookup {
	struct message *message;
	struct surface surface;
	struct sampler sampler;
	unsigned lanes;
};

static struct sampler read_sampler(const struct message *message)
{
	struct gpu *gpu = message->gpu;
	const struct heap *heap = &gpu->state->dynamic;
	uint32_t table = message->header ? header_dword(message, 3) : message->thread->group->sampler_table;
	uint32_t dw[4];
	struct texel border;

	gpu_access(gpu, READ,
	           gpu_heap_address(gpu, heap, (table & ~31U) + bits(message->descriptor, 11, 8) * sizeof dw,
	                            sizeof dw),
	           dw, sizeof dw);
	gpu_access(gpu, READ, gpu_heap_address(gpu, heap, dw[2] & 0xffffc0, sizeof border), &border,
	           sizeof border);
	const struct sampler sampler = {
		.is_linear = bits(dw[0], 19, 17),
		.is_normalized = !bit(dw[3], 10),
		.addressing = { bits(dw[3], 8, 6), bits(dw[3], 5, 3), bits(dw[3], 2, 0) },
		.border = border,
	};
	bool known =
		!bit(dw[0], 31) && bits(dw[0], 19, 17) <= 1 && bits(dw[0], 19, 17) == bits(dw[0], 16, 14);
	for (int d = 0; d < 3; d++)
		known &= sampler.addressing[d] <= CLAMP || sampler.addressing[d] == CLAMP_TO_BORDER;
	if (!known)
		gpu_fault(gpu, "not-modelled",
		          "a sampler is disabled, or has an unknown filter or addressing mode");
	return sampler;
}

/* The sampler has a cache of its own, which only a PIPE_CONTROL empties. */
static struct texel fetch(const struct lookup *lookup, const int64_t place[3], struct texel border)
{
	const struct surface *surface = &lookup->surface;
	struct gpu *gpu = lookup->message->gpu;

	if (!surface_holds(surface, place))
		return texel_of_border(surface, border);
	const uint8_t *bytes =
		gpu_memory(gpu, READ, surface_texel_address(surface, place), surface_texel_bytes(surface));
	uint32_t writer = gpu->last_binding->last_writer;
	if (writer > gpu->textures_invalidated && writer < gpu->walkers)
		gpu_fault(gpu, "stale-texture",
		          "an earlier walker wrote this object: invalidate the texture cache");
	return texel_unpack(surface, bytes);
}

/* The result lies outside only for the border. */
static int64_t address(enum addressing mode, int64_t index, int64_t size)
{
	int64_t period = mode == MIRROR ? 2 * size : size, within = (index % period + period) % period;

	switch (mode) {
	case WRAP: return within;
	case MIRROR: return within < size ? within : period - 1 - within;
	case CLAMP: return index < 0 ? 0 : index < size ? index : size - 1;
	default: return index;
	}
}

static int64_t whole_part(double value)
{
	return isnan(value) ? 0 : (int64_t)floor(fmin(fmax(value, -0x1p40), 0x1p40));
}

/* The one or two texels that count in one dimension. */
struct taps {
	unsigned count;
	int64_t index[2];
	double weight[2];
};

static struct taps find_taps(const struct lookup *lookup, unsigned d, float coordinate)
{
	const struct surface *surface = &lookup->surface;
	const struct sampler *sampler = &lookup->sampler;
	int64_t size = (int64_t)surface->size[d];

	if (d > (unsigned)surface->type)
		return (struct taps){ 1,
			              { address(CLAMP, whole_part(roundevenf(coordinate)), size) },
			              { 1 } };
	double at = sampler->is_normalized ? coordinate * (float)size : coordinate;
	if (!sampler->is_linear)
		return (struct taps){ 1, { address(sampler->addressing[d], whole_part(at), size) }, { 1 } };
	int64_t first = whole_part(at - 0.5);
	double fraction = fmin(fmax(at - 0.5 - (double)first, 0), 1);
	return (struct taps){ 2,
		              { address(sampler->addressing[d], first, size),
		                address(sampler->addressing[d], first + 1, size) },
		              { 1 - fraction, fraction } };
}

static struct texel blend(const struct lookup *lookup, const struct taps *taps)
{
	double sums[4] = { 0 };
	float values[4];
	struct texel texel;

	for (unsigned corner = 0; corner < 8; corner++) {
		unsigned x = corner & 1, y = corner >> 1 & 1, z = corner >> 2;

		if (x >= taps[0].count || y >= taps[1].count || z >= taps[2].count)
			continue;
		double weight = taps[0].weight[x] * taps[1].weight[y] * taps[2].weight[z];
		texel = fetch(lookup, (int64_t[]){ taps[0].index[x], taps[1].index[y], taps[2].index[z] },
		              lookup->sampler.border);
		memcpy(values, &texel, sizeof values);
		for (int i = 0; weight > 0 && i < 4; i++)
			sums[i] += weight * values[i];
	}
	for (int i = 0; i < 4; i++)
		values[i] = (float)sums[i];
	memcpy(&texel, values, sizeof texel);
	return texel;
}

static struct texel sample(const struct lookup *lookup, const uint32_t *words)
{
	float coordinates[3];
	struct taps taps[3];

	memcpy(coordinates, words, sizeof coordinates);
	for (unsigned d = 0; d < 3; d++)
		taps[d] = find_taps(lookup, d, coordinates[d]);
	if (lookup->sampler.is_linear && !surface_has_integers(&lookup->surface))
		return blend(lookup, taps);
	return fetch(lookup, (int64_t[]){ taps[0].index[0], taps[1].index[0], taps[2].index[0] },
	             lookup->sampler.border);
}

/* A coordinate that the surface does not have is ignored. */
static struct texel load(const struct lookup *lookup, const uint32_t *words)
{
	const struct surface *surface = &lookup->surface;
	unsigned used = surface->type == SURFACE_BUFFER ? 1 : surface->type + 1 + surface->is_array;
	int64_t place[3];

	for (unsigned d = 0; d < 3; d++)
		place[d] = d < used ? (int32_t)words[d] : 0;
	return fetch(lookup, place, (struct texel){ 0 });
}

/* Trailing parameters may be left out, and are then 0. */
static uint32_t parameter(const struct lookup *lookup, unsigned index, unsigned lane)
{
	size_t offset = (index * lookup->lanes + lane) * sizeof(uint32_t);

	return offset < lookup->message->payload_bytes ? load_u32(lookup->message->payload + offset) : 0;
}

/* A header may turn channels off. The reply has room for the others, or without one for the first few. */
static void reply(const struct lookup *lookup, unsigned lane, struct texel texel)
{
	const struct message *message = lookup->message;
	uint32_t off = message->header ? bits(header_dword(message, 2), 15, 12) : 0;
	size_t size = bit(message->descriptor, 30) ? 2 : 4, stride = max_u64(lookup->lanes * size, GRF_BYTES);
	size_t offset = lane * size;

	for (unsigned i = 0; i < 4 && offset < message->reply_bytes; i++) {
		float value;

		if (bit(off, i))
			continue;
		memcpy(&value, &texel.channels[i], sizeof value);
		if (size == 2 && !surface_has_integers(&lookup->surface))
			memcpy(&texel.channels[i], &(_Float16){ (_Float16)value }, size);
		memcpy(reply_at(message, offset, size), &texel.channels[i], size);
		offset += stride;
	}
}

void use_sampler(struct message *message)
{
	enum { FLUSH_CACHE = 31 };
	/* Each kind of message, and where its three coordinates are among its parameters. */
	static const struct kind {
		uint8_t type, is_load, places[3];
	} kinds[] = { { 2, false, { 1, 2, 3 } },
		      { 24, false, { 0, 1, 2 } },
		      { 7, true, { 0, 1, 3 } },
		      { 26, true, { 0, 1, 2 } } };
	uint32_t descriptor = message->descriptor, simd = bits(descriptor, 18, 17);
	const struct kind *kind = kinds;

	/* The reply only says that it is done. */
	if (bits(descriptor, 16, 12) == FLUSH_CACHE) {
		message->gpu->textures_invalidated = message->gpu->walkers - 1;
		return;
	}
	while (kind < kinds + ARRAY_SIZE(kinds) && kind->type != bits(descriptor, 16, 12))
		kind++;
	if (kind == kinds + ARRAY_SIZE(kinds) || (simd != 1 && simd != 2) || bit(descriptor, 29) ||
	    (message->header && bits(header_dword(message, 2), 11, 0)))
		unknown_message(message);
	struct lookup lookup = {
		.message = message,
		.surface = surface_bound(message->gpu, message->thread->group->binding_table,
		                         bits(descriptor, 7, 0)),
		.lanes = 8 * simd,
	};
	surface_require_image(message->gpu, &lookup.surface, READ);
	if (!kind->is_load && lookup.surface.type == SURFACE_BUFFER)
		gpu_fault(message->gpu, "surface-format", "a buffer can be loaded from, but not sampled");
	if (!kind->is_load)
		lookup.sampler = read_sampler(message);
	for (uint32_t left = message->mask & first_lanes(lookup.lanes); left; left &= left - 1) {
		unsigned lane = __builtin_ctz(left);
		uint32_t words[3];

		for (unsigned d = 0; d < 3; d++)
			words[d] = parameter(&lookup, kind->places[d], lane);
		reply(&lookup, lane,
		      texel_select(&lookup.surface, (kind->is_load ? load : sample)(&lookup, words)));
	}
}
