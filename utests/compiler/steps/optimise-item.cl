// CASE:
// BEFORE: phi i32
// AFTER-NOT: phi
// AFTER-COUNT-2: load i32, ptr addrspace(1)
// AFTER-NOT: phi
kernel void short_loop(global int *out, global const int *in)
{
	int sum = 0;
	for (int k = 0; k < 2; k++)
		sum += in[get_global_id(0) + k];
	out[get_global_id(0)] = sum;
}

// CASE:
// BEFORE-COUNT-2: load i32, ptr addrspace(1)
// AFTER: load i32, ptr addrspace(1)
// AFTER-NOT: load i32, ptr addrspace(1)
//
// The store may change what the second load reads.
// CASE: overlapping
// BEFORE: mul nsw i32 %_, 2
// AFTER: load i32, ptr addrspace(1)
// AFTER: shl
// AFTER: store i32
// AFTER: load i32, ptr addrspace(1)
kernel void reloads(global int *a, global int *b, global const int *in)
{
	a[get_global_id(0)] = in[get_global_id(0)] * 2;
	b[get_global_id(0)] = in[get_global_id(0)];
}

// CASE:
// BEFORE: mul nsw i32 %_, 2
// AFTER: load i32, ptr addrspace(1)
// AFTER: call {{.*}}@chronocl.barrier
// AFTER: load i32, ptr addrspace(1)
// AFTER: shl
kernel void across_barrier(global int *out, global int *in)
{
	int first = in[get_global_id(0)];
	barrier(CLK_GLOBAL_MEM_FENCE);
	out[get_global_id(0)] = first + in[get_global_id(0)] * 2;
}

// CASE:
// BEFORE: mul nsw i32 %_, 2
// AFTER-COUNT-2: load volatile i32
// AFTER: shl
kernel void volatile_loads(global int *out, volatile global int *in) { out[get_global_id(0)] = in[0] + in[0] * 2; }

// CASE:
// BEFORE: store volatile i32 1
// BEFORE: store volatile i32 2
// UNCHANGED
kernel void volatile_stores(volatile global int *p)
{
	*p = 1;
	*p = 2;
}
