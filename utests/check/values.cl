#include "cases.h"

kernel void scalar(global float *out, int n)
{
	float sum;
	for (int k = 0; k < n; k++)
		sum += k;
	out[I] = sum; // uninitialised
}

kernel void decides_a_branch(global float *out, global float *raw)
{
	float x = raw[I];
	if (x > 0) // uninitialised
		out[I] = 1;
}

kernel void picks_an_address(global float *out, global float *in)
{
	int order[4];
	order[0] = order[1] = 1;
	out[I] = in[order[I % 4]]; // uninitialised
}

__attribute__((noinline)) float twice(float x)
{
	return 2 * x;
}

kernel void through_a_call_and_memory(global float *out, global float *raw, local float *scratch)
{
	scratch[L] = sqrt(twice(raw[I]));
	barrier(LOCAL);
	out[I] = scratch[63 - L]; // uninitialised
}

kernel void left_by_another_group(global float *out, local float *scratch)
{
	if (!G)
		scratch[L] = 1;
	out[I] = scratch[L]; // uninitialised
}

kernel void left_by_an_earlier_trip(global float *out)
{
	for (int k = 0; k < 2; k++) {
		float kept[2];
		if (!k)
			kept[I % 2] = 1;
		out[I] += kept[I % 2]; // uninitialised
	}
}

kernel void one_component(global float *out)
{
	float4 v;
	v.xyz = 1;
	out[I] = dot(v, v); // uninitialised
}

kernel void counter(global int *raw)
{
	atomic_inc(raw); // uninitialised
}

struct padded {
	char small;
	int large;
};

kernel void one_member(global struct padded *out)
{
	struct padded value;
	value.small = 1;
	if (I < 128)
		out[I] = value; // uninitialised
}

kernel void copied_in(global float *out, global float *raw, local float *scratch)
{
	event_t done = async_work_group_copy(scratch, raw, 64, 0);
	wait_group_events(1, &done);
	out[I] = scratch[L]; // uninitialised
}

kernel void texel(global float *out, read_only image2d_t blank)
{
	out[I] = read_imagef(blank, (int2)(I % 16, I / 16)).y; // uninitialised
}

kernel void sound_padding(global struct padded *raw, global float *out)
{
	struct padded value;
	value.small = value.large = 1;
	if (I < 128) {
		raw[I] = value;
		struct padded back = raw[I];
		out[I] = back.small + back.large;
	}
}

kernel void sound_unused_halo(global float *out, global float *raw, local float *scratch)
{
	scratch[L] = L % 2 ? raw[I] : 1;
	barrier(LOCAL);
	float4 v = scratch[L ^ 1];
	float4 chosen = (int4)(L % 2) != 0 ? v : 0;
	out[I] = chosen.x + select(2.0f, v.y, L % 2);
}

kernel void sound_components(global float4 *raw, global float *out)
{
	float3 three;
	three.xy = 1;
	three.z = 2;
	if (I < 32) {
		raw[I].x = 1;
		raw[I].zw = 2;
		((global float3 *)raw)[32 + I] = three;
		out[I] = raw[I].x + raw[I].w + length(((global float3 *)raw)[32 + I]);
	}
}

kernel void sound_results_through_pointers(global float *out)
{
	float whole;
	int exponent;
	out[I] = modf(1.5f, &whole) + frexp(2.0f, &exponent);
	out[I] += whole + exponent;
}

kernel void sound_exchange_first(global int *raw, global float *out)
{
	atomic_xchg(raw + I, 1);
	out[I] = atomic_inc(raw + I);
}
