// SHOWS-AFTER: vectorise

#define AT at[get_global_id(0)]

// CASE: forced_width=16 avx2 avx512
// BEFORE: plan: load float: {{(windows or )?}}unrolled; under a mask: {{(windows or )?}}loop
// AFTER: plan: load float: {{(windows or )?}}gather; under a mask: {{(windows or )?}}gather
// AFTER: getelementptr i8, ptr addrspace(1) %_, <N x i32>
// AFTER: @llvm.masked.gather
//
// CASE: forced_width=8 sse4.2
// BEFORE: plan: load float: unrolled; under a mask: loop
// UNCHANGED
kernel void words(global float *out, global const float *in, global const int *at) { out[get_global_id(0)] = in[AT]; }

// CASE: forced_width=8
// BEFORE: plan: load float: unrolled; under a mask: loop
// AFTER: call <N x float> @llvm.masked.gather{{.*}}, <N x i1> %_,
kernel void masked(global float *out, global const float *in, global const int *at)
{
	out[get_global_id(0)] = AT >= 0 ? in[AT] : 0;
}

// The aligned word around the element cannot lie on another page.
// CASE: forced_width=8
// BEFORE: plan: load i16: unrolled
// AFTER: and <N x i32> %_, <i32 -4,
// AFTER: call <N x i32> @llvm.masked.gather
// AFTER: trunc <N x i32> %_ to <N x i16>
//
// Only 32-bit offsets can be rounded down to words.
// CASE: forced_width=8 huge
// BEFORE: plan: load i16: unrolled
// UNCHANGED
kernel void shorts(global short *out, global const short *in, global const int *at) { out[get_global_id(0)] = in[AT]; }

struct __attribute__((packed)) loose { char tag; short value; };

// The element may straddle two words.
// CASE: forced_width=8
// BEFORE: plan: load i16: unrolled
// UNCHANGED
kernel void misaligned(global short *out, global const struct loose *in, global const int *at)
{
	out[get_global_id(0)] = in[AT].value;
}

// CASE: forced_width=8
// BEFORE: load volatile float
// UNCHANGED
kernel void is_volatile(global float *out, volatile global float *in, global const int *at) { out[get_global_id(0)] = in[AT]; }

// CASE: forced_width=16 avx2 avx512
// BEFORE: plan: store float: loop
// UNCHANGED
kernel void stores(global float *out, global const int *at) { out[AT] = 1; }

// CASE: sse2 sse4.2 avx2 avx512
// BEFORE: plan: load float: span;
// BEFORE: plan: store float: span;
// UNCHANGED
kernel void bounded(global float *out, global const float *in, uint n)
{
	uint x = get_global_id(0), y = get_global_id(1);
	if (x > 0 && x < n)
		out[y * n + x] = in[y * n + x - 1];
}

// Only the lanes that would change something take a bus lock.
// CASE: forced_width=16 avx512
// BEFORE: plan: atomic i32: copies
// AFTER: plan: atomic i32: filtered
// AFTER: @llvm.masked.gather
// AFTER: atomicrmw {{.*}}max
kernel void maxima(global int *most, global const int *at) { atomic_max(most + AT, (int)get_global_id(0)); }

// CASE: forced_width=16 avx512
// BEFORE: plan: atomic i32: copies
// UNCHANGED
kernel void used_maxima(global int *most, global int *at) { AT = atomic_max(most + AT, (int)get_global_id(0)); }
