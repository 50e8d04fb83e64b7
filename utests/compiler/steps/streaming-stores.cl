// SHOWS-AFTER: export

// Only an aligned line streams, and the stores are drained before the thread reports.
// CASE: streaming sse4.2 avx2 avx512
// BEFORE: store <N x float>
// BEFORE-NOT: sfence
// AFTER: plan: store float: span, streaming; under a mask:
// AFTER-NOT: streaming
// AFTER: and i32 %_, 63
// AFTER-DAG: store <N x float> {{.*}} align 64, !nontemporal
// AFTER-DAG: store <N x float> {{.*}} align 1{{$}}
// AFTER-DAG: call void @llvm.x86.sse.sfence
//
// CASE:
// BEFORE: store <N x float>
// UNCHANGED
kernel void copy(global float *out, global const float *in) { out[get_global_id(0)] = in[get_global_id(0)]; }

// CASE: streaming
// BEFORE: store <N x float>
// UNCHANGED
kernel void in_place(global float *p) { p[get_global_id(0)] *= 2; }

// CASE: streaming
// BEFORE: store <N x float>
// BEFORE: fence
// UNCHANGED
kernel void signals_by_fence(global float *out, global int *done)
{
	out[get_global_id(0)] = 1;
	mem_fence(CLK_GLOBAL_MEM_FENCE);
	*done = 1;
}

// CASE: streaming
// BEFORE: store <N x float>
// BEFORE: atomicrmw
// UNCHANGED
kernel void signals_by_atomic(global float *out, global atomic_int *done)
{
	out[get_global_id(0)] = 1;
	atomic_fetch_add(done, 1);
}

// CASE: streaming
// BEFORE: store <N x float>
// BEFORE: store volatile i32
// UNCHANGED
kernel void signals_by_volatile(global float *out, volatile global int *done)
{
	out[get_global_id(0)] = 1;
	*done = 1;
}

// CASE: streaming forced_width=16
// BEFORE: plan: store float: strided
// UNCHANGED
kernel void with_gaps(global float *out) { out[2 * get_global_id(0)] = 1; }

// CASE: streaming
// BEFORE: store <N x float> {{.*}} ptr addrspace(3)
// UNCHANGED
kernel void in_local(local float *out) { out[get_local_id(0)] = 1; }
