#include "cases.h"

kernel void before_the_start(global float *out)
{
	out[I - 1] = 1; // out-of-bounds
}

kernel void lands_in_a_neighbour(global float *out, global float *words)
{
	out[words - out + I] = 1; // out-of-bounds
}

kernel void back_into_the_parent(global float *out, global float *part)
{
	out[I] = part[I - 1]; // out-of-bounds
}

kernel void wraps_in_32_bits(global float *out, int n)
{
	out[((long)n << 30) + I] = 1; // out-of-bounds
}

kernel void through_null(global float *out, int n)
{
	global float *none = n ? 0 : out;
	out[I] = none[I]; // out-of-bounds
}

kernel void local_argument(global float *out, local float *scratch)
{
	scratch[L + 1] = 1; // out-of-bounds
}

kernel void into_the_next_tile(global float *out)
{
	local float first[64], second[64];
	first[L] = second[L] = 1;
	barrier(LOCAL);
	out[I] = first[L + 1] + second[L]; // out-of-bounds
}

kernel void into_the_next_row(global float *out)
{
	float rows[2][4] = { 0 };
	out[I] = rows[0][I % 5]; // out-of-bounds
}

kernel void into_the_next_member(global float *out)
{
	struct {
		float few[2], after;
	} both = { 0 };
	both.few[I % 3] = 1; // out-of-bounds
	out[I] = both.after;
}

kernel void sound_flat_rows(global float *out)
{
	float rows[2][4] = { 0 }, *flat = &rows[0][0], *end = &rows[0][4];
	out[I] = flat[I % 8] + end[-1] + vload2(3, rows[0]).y;
}

constant float table[] = { 1, 2, 3 };

kernel void constant_table(global float *out)
{
	out[I] = table[I % 4]; // out-of-bounds
}

kernel void constant_index(global float *out)
{
	float few[2] = { 1, 2 };
	for (int k = 0; k <= 2; k++)
		out[I] += few[k]; // out-of-bounds
}

__attribute__((noinline)) float *shifted(float *p, int by)
{
	return p + by;
}

__attribute__((noinline)) void put(float *p, int at)
{
	*shifted(p, at) = 1; // out-of-bounds
}

kernel void through_calls(global float *out)
{
	float few[4] = { 0 };
	put(few, I % 4);
	put(few, I % 5);
	out[I] = few[I % 4];
}

kernel void chosen_pointer(global float *out, global float *in, global float *part)
{
	global float *from = I % 2 ? in : part + 1;
	out[I] = from[I + 1]; // out-of-bounds
}

struct view {
	global float *data;
	int step;
};

float get(const struct view *view, int at)
{
	return view->data[at * view->step]; // out-of-bounds
}

kernel void pointer_in_a_struct(global float *out, global float *in)
{
	struct view view = { in, 2 };
	out[I] = get(&view, I);
}

kernel void pointer_from_an_integer(global float *out)
{
	global float *p = (global float *)(((ulong)out + 15) & ~15ul);
	p[I + 1] = 1; // out-of-bounds
}

kernel void vector_load(global float *out, global float *in)
{
	out[I] = vload3(0, in + I).x; // out-of-bounds
}

kernel void half_store(global float *out)
{
	vstore_half2((float2)(1), I + 1, (global half *)out); // out-of-bounds
}

kernel void atomic_past_the_end(global int *words)
{
	atomic_inc(words + I + 1); // out-of-bounds
}

kernel void second_result(global float *out, global float *words)
{
	out[I] = sincos(1.0f, words + I + 1); // out-of-bounds
}

struct pair {
	float a, b, c;
};

kernel void struct_copy(global struct pair *out)
{
	struct pair pair = { 1, 2, 3 };
	out[I] = pair; // out-of-bounds
}

kernel void copy_too_long(global float *out, global float *in, local float *scratch)
{
	event_t done = async_work_group_strided_copy(scratch, in, 64, 5, 0); // out-of-bounds
	wait_group_events(1, &done);
}

kernel void image_write(write_only image2d_t picture)
{
	write_imagef(picture, (int2)(I % 16 + 1, I / 16), 1); // out-of-bounds
}

kernel void image_read(global float *out, read_only image2d_t picture)
{
	out[I] = read_imagef(picture, (int2)(I % 16, I / 16 - 1)).x; // out-of-bounds
}

kernel void misaligned_word(global float *out, global float *in)
{
	out[I] = *(global float *)((global char *)in + I); // misaligned
}

kernel void misaligned_in_a_tile(global float *out, int n)
{
	local float tile[8];
	if (get_local_id(0) == 0) {
		*(local float4 *)&tile[4] = 1;
		*(local float4 *)&tile[(n & 2) + 1] = 2; // misaligned
		out[I] = tile[7];
	}
}

kernel void misaligned_in_private_bytes(global float *out)
{
	uchar bytes[16] = { 1 };
	out[I] = ((uint *)(bytes + 2))[I % 2]; // misaligned
}

typedef uint __attribute__((aligned(1))) loose_word;
typedef struct __attribute__((packed)) {
	uint word;
} packed_word;

kernel void types_that_need_no_alignment(global float *out)
{
	uchar bytes[16] = { 1 };
	out[I] = *(loose_word *)&bytes[I % 8] + ((packed_word *)(bytes + 1))->word;
}

kernel void misaligned_atomic(global char *words)
{
	atomic_inc((global int *)(words + 2)); // misaligned
}

kernel void reads_the_sink(global float *sink)
{
	sink[I] += 1; // read-only
}

kernel void counts_in_its_input(global int *in)
{
	atomic_inc(in); // read-only
}

kernel void sound_pointers_outside(global float *out, global float *in, int n)
{
	struct view before = { in - 1, 1 }, end = { in + n, -1 };
	global float *far = in + 1000000;
	out[I] = before.data[I + 1] + end.data[-1 - I] + far[I - 1000000];
}

kernel void sound_unaligned_vectors(global float *out, global float *in, global float4 *sink)
{
	out[I] = I < 250 ? vload4(0, in + I).w : 0;
	if (I < 64)
		sink[I].y = 1;
}

kernel void sound_sampling(global float *out, read_only image2d_t picture)
{
	const sampler_t border = CLK_ADDRESS_CLAMP, edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
	out[I] = read_imagef(picture, border, (int2)(I - 100, 0)).x +
	         read_imagef(picture, edge, (float2)(I, -I)).x;
}

struct holder {
	float *inner;
};

kernel void sound_private_pointer_in_a_struct(global float *out)
{
	float values[2];
	struct holder holder = { values };
	holder.inner[I % 2] = 1;
	out[I] = values[I % 2];
}

#if __OPENCL_C_VERSION__ >= 200
global int counters[4], after[4];

kernel void program_variable(global float *out)
{
	out[I] = counters[I % 5] + after[I % 4]; // out-of-bounds
}
#endif
