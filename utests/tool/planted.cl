/* Each kernel has one slow line, which a comment names. */
#include "planted.h"

kernel void costly(global float *out, global const float *in)
{
	size_t i = get_global_id(0);
	out[i] = shade(in[i] * 0.5f);
}

kernel void scatter(global float *out, global const float *in)
{
	uint i = get_global_id(0), n = get_global_size(0), j = i;
	float sum = in[i];
	for (int k = 0; k < 4; k++) {
		j = (j * 2654435761u + k) & (n - 1);
		float far = in[j]; /* slow: scatter */
		sum = sum * far + 1.0f;
	}
	out[i] = sum;
}

kernel void diverge(global float *out, global const float *in)
{
	uint i = get_global_id(0);
	float x = in[i];
	for (int k = i % 32 ? 1 : 40; k; k--)
		x = (((x * 0.2f + 0.1f) * x - 0.3f) * x + 0.2f) / (x * x + 2.0f); /* slow: diverge */
	out[i] = x;
}

kernel void widen(global float *out, global const float *in)
{
	uint i = get_global_id(0);
	float x = in[i];
	for (int k = 0; k < 10; k++) {
		x += 0.25f;
		x = x / 1.7 + 0.1; /* slow: widen */
	}
	out[i] = x;
}

kernel void contend(global int *out, global const float *in)
{
	uint i = get_global_id(0);
	int bin = in[i] * 4;
	int ticket = atomic_inc(&out[bin]); /* slow: contend */
	if (ticket < 0)
		out[4] = ticket;
}
