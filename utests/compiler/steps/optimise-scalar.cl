// CASE: sse2 sse4.2 avx2 avx512
// ALONE: the work-items' memory or branches lie far apart
// BEFORE: fmul float
// BEFORE-NOT: fmul <
// AFTER: fmul <N x float>
//
// CASE: forced_width=8
// BEFORE: fmul <N x float>
// UNCHANGED
kernel void blocks(global float *out, global const float *in, int n)
{
	for (int k = 0; k < n; k++)
		out[get_global_id(0) * n + k] = 3 * in[get_global_id(0) * n + k];
}

// The sum keeps its order. Only the counter is widened.
// CASE: forced_width=1
// ALONE: a width of 1
// BEFORE: phi i32
// AFTER-NOT: x float>
// AFTER: phi i64
// AFTER: fadd float
// AFTER-NOT: x float>
kernel void ordered_sum(global float *out, global const float *in, int n)
{
	float sum = 0;
	for (int k = 0; k < n; k++)
		sum += in[k];
	*out = sum;
}

// CASE: forced_width=1
// ALONE: a width of 1
// BEFORE-COUNT-4: store float
// AFTER: store <4 x float>
kernel void neighbours(global float *p) { p[0] = 1, p[1] = 2, p[2] = 3, p[3] = 4; }

// CASE: forced_width=1
// ALONE: a width of 1
// BEFORE-COUNT-4: store volatile float
// UNCHANGED
kernel void is_volatile(volatile global float *p) { p[0] = 1, p[1] = 2, p[2] = 3, p[3] = 4; }
