// CASE: x=8 y=1 z=1 max_width=8 sse2 sse4.2 avx2 avx512 forced_width=8
// BEFORE: call {{.*}}@chronocl.barrier
// AFTER-NOT: call {{.*}}@chronocl.barrier
//
// CASE: x=1 y=1 z=1 max_width=1
// ALONE: the launch has fewer than 4
// BEFORE: call {{.*}}@chronocl.barrier
// AFTER-NOT: call {{.*}}@chronocl.barrier
//
// In these the group is several chunks, or may be.
// CASE: x=16 y=1 z=1 max_width=16 forced_width=8
// BEFORE: call {{.*}}@chronocl.barrier
// UNCHANGED
//
// CASE: x=8 y=2 z=1 max_width=8 forced_width=8
// BEFORE: call {{.*}}@chronocl.barrier
// UNCHANGED
//
// CASE: x=8 y=1 z=2 max_width=8 forced_width=8
// BEFORE: call {{.*}}@chronocl.barrier
// UNCHANGED
//
// CASE: max_width=8 forced_width=8
// BEFORE: call {{.*}}@chronocl.barrier
// UNCHANGED
//
// A chunk has one item of each group.
// CASE: x=2 y=1 z=1 max_width=1 max_groups=8 forced_width=8
// BEFORE: call {{.*}}@chronocl.barrier
// UNCHANGED
kernel void rotates(global int *p, local int *tile)
{
	tile[get_local_linear_id()] = p[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	p[get_global_id(0)] = tile[p[0]];
}
