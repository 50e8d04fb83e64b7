// CASE:
// BEFORE: getelementptr inbounds float, ptr addrspace(1) %_, i64
// BEFORE-NOT: !chronocl.narrow
// AFTER: %[[ROW:[0-9]+]] = getelementptr i8, ptr addrspace(1) %_, i32 %_, !chronocl.narrow
// AFTER: %[[AT:[0-9]+]] = getelementptr i8, ptr addrspace(1) %[[ROW]], i64 4
// AFTER: store float {{.*}} %[[AT]]
//
// CASE: huge
// BEFORE: store float
// UNCHANGED
kernel void next(global float *p) { p[(uint)get_global_id(0) + 1] = 1; }

// Local memory is small, whatever the buffers are.
// CASE: huge
// BEFORE: store float {{.*}} ptr addrspace(3)
// AFTER: getelementptr i8, ptr addrspace(3) {{.*}} !chronocl.narrow
kernel void in_local(local float *p) { p[get_local_id(0)] = 1; }

// A large constant stays in the offset, where it wraps with the rest.
// CASE:
// BEFORE: store i8
// AFTER: add i32 %_, 2000000000
// AFTER: %[[AT:[0-9]+]] = getelementptr i8, {{.*}} !chronocl.narrow
// AFTER: store i8 1, ptr addrspace(1) %[[AT]]
kernel void large_constant(global char *p, uint n) { p[(uint)get_global_id(0) + n + 2000000000u] = 1; }

// The copies that unrolling makes get one offset and a constant each.
// CASE: forced_width=8
// BEFORE: load float
// AFTER2: %[[ROW:[0-9]+]] = getelementptr i8, {{.*}} !chronocl.narrow
// AFTER2: getelementptr i8, ptr addrspace(1) %[[ROW]], i64 8
kernel void unrolled(global float *out, global const float *in, int n)
{
	float sum = 0;
	for (int k = 0; k < n; k++)
		sum += in[get_global_id(0) * n + k];
	out[get_global_id(0)] = sum;
}

// The runtime has not checked the size of this memory.
// CASE:
// BEFORE: inttoptr
// BEFORE: store float
// UNCHANGED
kernel void from_integer(ulong address) { ((global float *)address)[get_global_id(0)] = 1; }

// CASE:
// BEFORE: load ptr addrspace(1), ptr addrspace(1)
// BEFORE: store float
// UNCHANGED
kernel void from_memory(global float *global *p) { (*p)[get_global_id(0)] = 1; }

__attribute__((noinline)) void mark(global float *p) { p[get_global_id(0)] = 1; }

// One caller's unchecked memory is enough.
// CASE:
// BEFORE-COUNT-2: call {{.*}}mark(
// UNCHANGED
kernel void unchecked_caller(global float *p, ulong address)
{
	mark(p);
	mark((global float *)address);
}

// CASE: forced_width=8
// BEFORE: select i1 %_, ptr addrspace(1)
// UNCHANGED
kernel void base_differs(global float *a, global float *b) { (get_global_id(0) & 1 ? a : b)[get_global_id(0)] = 1; }

// CASE:
// BEFORE: store float
// UNCHANGED
kernel void same_for_all(global float *p, uint n) { p[n + 1] = 1; }
