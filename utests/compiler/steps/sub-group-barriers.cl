// CASE: sse2 sse4.2 avx2 avx512
// BEFORE: call {{.*}}@chronocl.barrier
// AFTER-NOT: call {{.*}}@chronocl.barrier
//
// The sub-group is several chunks, which must wait for each other.
// CASE: max_width=8
// BEFORE: call {{.*}}@chronocl.barrier
// UNCHANGED
kernel void votes(global int *p) { p[get_global_id(0)] = sub_group_reduce_add(p[get_global_id(0)]); }

// CASE: forced_width=32
// BEFORE: call {{.*}}@chronocl.barrier(i32 {{[1-9]}}
// BEFORE: call {{.*}}@chronocl.barrier(i32 0)
// AFTER-NOT: call {{.*}}@chronocl.barrier(i32 {{[1-9]}}
// AFTER: call {{.*}}@chronocl.barrier(i32 0)
kernel void both_kinds(global int *p)
{
	p[get_global_id(0)] = 1;
	sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
	p[get_global_id(0)] += 2;
	barrier(CLK_GLOBAL_MEM_FENCE);
}

// CASE: forced_width=32
// BEFORE: call {{.*}}@chronocl.barrier(i32 0)
// UNCHANGED
kernel void whole_group(global int *p)
{
	p[get_global_id(0)] = 1;
	barrier(CLK_GLOBAL_MEM_FENCE);
}
