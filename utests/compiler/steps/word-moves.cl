// SHOWS-AFTER: vectorise

// CASE: forced_width=8
// BEFORE: plan: load <4 x i8>: span
// AFTER: plan: load <4 x i8> as words: span; under a mask: masked
// AFTER: plan: store <4 x i8> as words: span
// AFTER: load <N x i32>
// AFTER: store <N x i32>
kernel void pixels(global uchar4 *p) { p[get_global_id(0)] = p[get_global_id(0)].zyxw; }

// CASE: forced_width=8
// BEFORE-COUNT-2: call <N x float> @llvm.masked.gather
// AFTER: plan: load <2 x float> as words: gather
// AFTER: call <N x i64> @llvm.masked.gather
kernel void scattered_pairs(global float *out, global const float2 *in, global const int *at)
{
	float2 v = in[at[get_global_id(0)]];
	out[get_global_id(0)] = v.x * v.y;
}

// CASE: forced_width=8
// BEFORE: plan: load <2 x float>: span
// UNCHANGED
kernel void dense_pairs(global float2 *p) { p[get_global_id(0)] = p[get_global_id(0)].yx; }

// A word would take in the next item's bytes.
// CASE: forced_width=8
// BEFORE: plan: store <3 x i8>: span
// UNCHANGED
kernel void three_bytes(global uchar *p) { vstore3(vload3(get_global_id(0), p).zyx, get_global_id(0), p); }

// CASE: forced_width=8
// BEFORE: plan: store <2 x i8>: span
// UNCHANGED
kernel void two_bytes(global uchar2 *p) { p[get_global_id(0)] = p[get_global_id(0)].yx; }

// CASE: forced_width=8
// BEFORE: store volatile <4 x i8>
// UNCHANGED
kernel void is_volatile(volatile global uchar4 *p) { p[get_global_id(0)] = (uchar4)(1, 2, 3, 4); }
