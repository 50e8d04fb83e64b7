#define OWN(p) (p + 4 * get_global_id(0))

// CASE: forced_width=8
// BEFORE-COUNT-4: load float
// AFTER-NOT: load float
// AFTER: load <4 x float>
// AFTER-NOT: load float
kernel void loads(global float *out, global const float *in)
{
	out[get_global_id(0)] = OWN(in)[2] + OWN(in)[0] + OWN(in)[3] + OWN(in)[1];
}

// CASE: sse2 sse4.2 avx2 avx512
// BEFORE-COUNT-4: store float
// AFTER-DAG: load <N x float>
// AFTER-DAG: store <N x float>
kernel void row_scan(global float *out, global const float *in, int n)
{
	float sum = 0;
	for (int k = 0; k < n; k++)
		out[get_global_id(0) * n + k] = sum += in[get_global_id(0) * n + k];
}

// CASE: forced_width=8
// BEFORE-COUNT-2: load float
// AFTER: load <2 x float>
// AFTER: store <2 x float>
//
// The first store may change what the second load reads.
// CASE: forced_width=8 overlapping
// BEFORE: load float
// BEFORE: store float
// BEFORE: load float
// BEFORE: store float
// UNCHANGED
kernel void alternates(global float *out, global const float *in)
{
	OWN(out)[0] = OWN(in)[0];
	OWN(out)[1] = OWN(in)[1];
}

// CASE: forced_width=8
// BEFORE: load float
// BEFORE: store float
// BEFORE: load float
// UNCHANGED
kernel void store_between_loads(global float *out, global float *p, int n)
{
	float first = OWN(p)[0];
	p[n] = 1;
	out[get_global_id(0)] = first + OWN(p)[1];
}

// CASE: forced_width=8
// BEFORE: store float
// BEFORE: load float
// BEFORE: store float
// UNCHANGED
kernel void load_between_stores(global float *p, int n)
{
	OWN(p)[0] = 1;
	OWN(p)[1] = p[n];
}

// CASE: forced_width=8
// BEFORE-COUNT-3: store float
// UNCHANGED
kernel void store_between_stores(global float *p, int n)
{
	OWN(p)[0] = 1;
	p[n] = 2;
	OWN(p)[1] = 3;
}

// The stores sink past the first load, so the second cannot rise to it: it reads part of one.
// CASE: forced_width=8
// BEFORE: load i32, ptr addrspace(1)
// BEFORE-COUNT-2: store i16
// BEFORE: load i32, ptr addrspace(1)
// AFTER: load i32, ptr addrspace(1)
// AFTER: store <2 x i16>
// AFTER: load i32, ptr addrspace(1)
kernel void merged_store_between(global int *out, global int *p)
{
	int first = OWN(p)[0];
	((global short *)OWN(p))[2] = 1;
	((global short *)OWN(p))[3] = 2;
	out[get_global_id(0)] = first + OWN(p)[1];
}

__attribute__((noinline)) void clear(global float *p, int n) { p[n] = 0; }

#define AROUND(between) \
	float first = OWN(p)[0]; \
	OWN(out)[0] = 1; \
	between; \
	OWN(out)[1] = first + OWN(p)[1]

// CASE: forced_width=8
// BEFORE: load float
// BEFORE: fence
// BEFORE: load float
// UNCHANGED
kernel void fence_between(global float *out, global float *p) { AROUND(mem_fence(CLK_GLOBAL_MEM_FENCE)); }

// CASE: forced_width=8
// BEFORE: load float
// BEFORE: call {{.*}}@chronocl.barrier
// BEFORE: load float
// UNCHANGED
kernel void barrier_between(global float *out, global float *p) { AROUND(barrier(CLK_GLOBAL_MEM_FENCE)); }

// CASE: forced_width=8
// BEFORE: load float
// BEFORE: atomicrmw
// BEFORE: load float
// UNCHANGED
kernel void atomic_between(global float *out, global float *p, global int *flag) { AROUND(atomic_xchg(flag, 1)); }

// CASE: forced_width=8
// BEFORE: load float
// BEFORE: call {{.*}}clear(
// BEFORE: load float
// UNCHANGED
kernel void call_between(global float *out, global float *p, int n) { AROUND(clear(p, n)); }

// CASE: forced_width=8
// BEFORE-COUNT-2: load volatile float
// BEFORE-COUNT-2: store volatile float
// UNCHANGED
kernel void is_volatile(volatile global float *p)
{
	float sum = OWN(p)[0] + OWN(p)[1];
	OWN(p)[0] = sum;
	OWN(p)[1] = sum;
}

// CASE: forced_width=8
// BEFORE-COUNT-2: store float
// UNCHANGED
kernel void with_gap(global float *p) { OWN(p)[0] = 1, OWN(p)[2] = 2; }

// CASE: forced_width=8
// BEFORE: store float
// BEFORE: br i1
// BEFORE: store float
// UNCHANGED
kernel void conditional(global float *p)
{
	OWN(p)[0] = 1;
	if (get_global_id(0) & 1)
		OWN(p)[1] = 2;
}

// Each of these is already one load for all lanes.
// CASE:
// BEFORE-COUNT-2: load float
// UNCHANGED
kernel void stencil(global float *out, global const float *in) { out[get_global_id(0)] = in[get_global_id(0)] + in[get_global_id(0) + 1]; }

// The last index reaches this step as lid | 3.
// CASE: forced_width=16 x=32 y=1 z=1
// BEFORE-COUNT-4: load float
// AFTER: load <4 x float>
// AFTER-NOT: load float
kernel void aligned_run(global float *out, local const float *tile)
{
	int lid = get_local_id(0), first = lid / 4 * 4;
	local const float *row = tile + lid % 4 * 256;
	out[get_global_id(0)] = row[first] * row[first + 1] + row[first + 2] * row[first + 3];
}
