#define X (get_group_id(0) * 16 + get_local_id(0))
#define Y get_global_id(1)
#define SUM(count, element) \
	float sum = 0; \
	for (int k = 0; k < count; k++) \
		sum += element; \
	out[Y * n + X] = sum

// CASE: large_buffers x=16 y=8 z=1 max_width=16 avx2 avx512
// BEFORE-NOT: @chronocl.barrier
// BEFORE: load float
// AFTER: and i32 %_, 63
// AFTER: call void @chronocl.barrier(i32 0)
// AFTER: load float
//
// It all fits the caches.
// CASE: x=16 y=8 z=1 max_width=16
// BEFORE: load float
// UNCHANGED
//
// No chunk comes after the first.
// CASE: large_buffers x=16 y=1 z=1 max_width=16
// BEFORE: load float
// UNCHANGED
kernel void columns(global float *out, global const float *in, int n) { SUM(n, in[k * n + X]); }

// CASE: large_buffers x=16 y=8 z=1 max_width=16
// BEFORE: load float
// UNCHANGED
kernel void own_columns(global float *out, global const float *in, int n) { SUM(n, in[(Y * n + k) * n + X]); }

// CASE: large_buffers x=16 y=8 z=1 max_width=16
// BEFORE: load float
// UNCHANGED
kernel void uneven(global float *out, global const float *in, int n) { SUM(X, in[k * n + X]); }

// A chunk that paused would be taken to have reached the kernel's own barrier.
// CASE: large_buffers x=16 y=8 z=1 max_width=16
// BEFORE: load float
// UNCHANGED
kernel void with_barrier(global float *out, global const float *in, int n)
{
	SUM(n, in[k * n + X]);
	barrier(CLK_GLOBAL_MEM_FENCE);
	out[X] = 0;
}
