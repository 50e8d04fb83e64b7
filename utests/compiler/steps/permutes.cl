// SHOWS-AFTER: vectorise

#define ID get_global_id(0)
#define MIX(v) (v.x * v.y + v.z * v.w)

// CASE: avx512 forced_width=16
// BEFORE: plan: load <4 x float>: strided and transposed;
// AFTER: plan: load <4 x float>: span and permuted;
// AFTER: load <64 x float>
//
// CASE: avx2 forced_width=16
// BEFORE: plan: load <4 x float>: strided and transposed;
// UNCHANGED
kernel void loads(global float *out, global const float4 *in) { out[ID] = MIX(in[ID]); }

// CASE: avx512 forced_width=16
// BEFORE: plan: store <4 x float>: strided and transposed;
// AFTER: plan: store <4 x float>: span and permuted; under a mask: span and permuted if all are active
// AFTER: store <64 x float>
kernel void stores(global float4 *out, global const float *in)
{
	float x = in[ID];
	out[ID] = (float4)(x * x, x + 1, 3 / x, sqrt(x));
}

// What lies between the vectors must stay as it is.
// CASE: avx512 forced_width=16
// BEFORE: plan: store <4 x float>: strided and transposed;
// UNCHANGED
kernel void gaps(global float4 *out, global const float *in)
{
	float x = in[ID];
	out[2 * ID] = (float4)(x * x, x + 1, 3 / x, sqrt(x));
}

// CASE: avx512 forced_width=16
// BEFORE: plan: load <3 x float>: span;
// UNCHANGED
kernel void three(global float *out, global const float *in)
{
	float3 v = vload3(ID, in);
	out[ID] = v.x * v.y + v.z;
}
