#define SUM(element) \
	float sum = 0; \
	for (int k = 0; k < n; k++) \
		sum += element; \
	out[get_global_id(0)] = sum

// CASE: large_buffers
// BEFORE: load float
// AFTER: call void @llvm.prefetch
// AFTER-NEXT: load float
//
// CASE:
// BEFORE: load float
// UNCHANGED
kernel void columns(global float *out, global const float *in, int n) { SUM(in[k * n + get_global_id(0)]); }

// CASE: large_buffers
// BEFORE: load float
// AFTER: call void @llvm.prefetch
// AFTER-NEXT: load float
kernel void shared(global float *out, global const float *in, int n) { SUM(in[k * n] * get_global_id(0)); }

// CASE: large_buffers
// BEFORE-COUNT-2: load float
// AFTER: call void @llvm.prefetch
// AFTER-NOT: call void @llvm.prefetch
kernel void neighbours(global float *out, global const float *in, int n)
{
	SUM(in[k * n + get_global_id(0) + 1] * in[k * n + get_global_id(0) + 2]);
}

// CASE: large_buffers
// BEFORE: load float
// UNCHANGED
kernel void short_steps(global float *out, global const float *in, int n) { SUM(in[k + get_global_id(0)]); }

// CASE: large_buffers forced_width=8
// BEFORE: load float
// UNCHANGED
kernel void irregular(global float *out, global const float *in, int n) { SUM(in[k * k + get_global_id(0)]); }

// CASE: large_buffers forced_width=8
// BEFORE: load volatile float
// UNCHANGED
kernel void is_volatile(global float *out, volatile global float *in, int n) { SUM(in[k * n + get_global_id(0)]); }

// CASE: large_buffers
// BEFORE: load float, ptr addrspace(3)
// UNCHANGED
kernel void in_local(global float *out, local float *in, int n) { SUM(in[k * n + get_local_id(0)]); }
