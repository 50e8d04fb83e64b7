// SHOWS-AFTER: vectorise

// CASE: sse2 sse4.2 avx2 avx512
// BEFORE: shufflevector
// BEFORE-COUNT-8: fmul <N x float>
// AFTER: vectors are kept whole
// AFTER: plan: load <8 x float>: span;
// AFTER: fmul <N x float>
// AFTER-NOT: fmul
kernel void scale(global float8 *p) { p[get_global_id(0)] *= 3; }

// CASE:
// BEFORE: plan: load <4 x float>
// UNCHANGED
kernel void mixes(global float4 *p, global const float4 *q) { p[get_global_id(0)] = cross(p[get_global_id(0)], q[get_global_id(0)]); }

// CASE:
// BEFORE: plan: load <2 x float>
// UNCHANGED
kernel void too_short(global float2 *p) { p[get_global_id(0)] *= 3; }
