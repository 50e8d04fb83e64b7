// SHOWS-AFTER: group-loop

// A loop goes on as long as the next chunk waits at the same barrier.
// CASE:
// BEFORE: store <N x i32> zeroinitializer
// AFTER: icmp eq i32 %_, 2
// AFTER: icmp eq i32 %_, 3
kernel void two_barriers(global int *p, local int *tile)
{
	tile[get_local_id(0)] = p[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	p[get_global_id(0)] = tile[0];
	barrier(CLK_LOCAL_MEM_FENCE);
	tile[get_local_id(0)] = 0;
}

// CASE:
// BEFORE: store <N x i32>
// UNCHANGED
kernel void none(global int *p) { p[get_global_id(0)] = 1; }

// Chunks at a work-group barrier are then held while others go on.
// CASE: max_width=8
// ALONE: the rows of the work-group do not line up
// BEFORE: switch i32
// UNCHANGED
kernel void of_sub_groups(global int *p) { p[get_global_id(0)] = sub_group_reduce_add(p[get_global_id(0)]); }
