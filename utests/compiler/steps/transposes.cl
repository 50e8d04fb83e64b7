// SHOWS-AFTER: vectorise

#define AT at[get_global_id(0)]
#define MIX(v) (v.x * v.y + v.z * v.w)

// CASE: forced_width=8 sse4.2 avx2 avx512
// BEFORE: plan: load <4 x float>: {{gather|unrolled}};
// AFTER: plan: load <4 x float>: unrolled and transposed;
// AFTER-COUNT-8: load <4 x float>
// AFTER: shufflevector
//
// Too few lanes for a square.
// CASE: forced_width=2
// BEFORE: plan: load <4 x float>: gather
// UNCHANGED
kernel void loads(global float *out, global const float4 *in, global const int *at)
{
	float4 v = in[AT];
	out[get_global_id(0)] = MIX(v);
}

// CASE: forced_width=8
// BEFORE: plan: store <4 x float>: loop
// AFTER: plan: store <4 x float>: unrolled and transposed; under a mask: loop
// AFTER-COUNT-8: store <4 x float>
kernel void stores(global float4 *out, global const int *at) { out[AT] = (float4)(AT, 1, 2, 3); }

// An idle lane must store nothing.
// CASE: forced_width=8
// BEFORE: plan: store <4 x float>: loop; under a mask: loop
// UNCHANGED
kernel void masked_stores(global float4 *out, global const int *at)
{
	if (AT >= 0)
		out[AT] = (float4)(AT, 1, 2, 3);
}

// A square's side would reach past the vector.
// CASE: forced_width=8
// BEFORE: plan: load <3 x float>: gather
// UNCHANGED
kernel void three(global float *out, global const float *in, global const int *at)
{
	float3 v = vload3(AT, in);
	out[get_global_id(0)] = v.x * v.y + v.z;
}

// CASE: forced_width=8
// BEFORE: load volatile <4 x float>
// UNCHANGED
kernel void is_volatile(global float *out, volatile global float4 *in, global const int *at)
{
	float4 v = in[AT];
	out[get_global_id(0)] = MIX(v);
}
