#define ID (get_global_id(1) * 1000 + get_global_id(0))

// The lane no longer chooses a copy of 128 bytes, but a word in each element.
// CASE: x=1 y=16 z=1 max_width=1 max_groups=8
// BEFORE: mul i64 %_, 128
// BEFORE: store float
// AFTER-NOT: mul i64 %_, 128
// AFTER: store float
kernel void columns(global float *p)
{
	local float column[16];
	column[get_local_id(1)] = p[ID];
	barrier(CLK_LOCAL_MEM_FENCE);
	p[ID] = column[15 - get_local_id(1)];
}

// CASE: x=1 y=16 z=1 max_width=1 max_groups=8
// BEFORE: !chronocl.own
// AFTER-NOT: !chronocl.own
kernel void argument(global float *p, local float *column)
{
	column[get_local_id(1)] = p[ID];
	barrier(CLK_LOCAL_MEM_FENCE);
	p[ID] = column[15 - get_local_id(1)];
}

// CASE: x=1 y=16 z=1 max_width=1 max_groups=8 forced_width=8
// BEFORE: ptrtoint
// UNCHANGED
kernel void escapes(global ulong *p)
{
	local ulong column[16];
	column[get_local_id(1)] = p[ID];
	barrier(CLK_LOCAL_MEM_FENCE);
	p[ID] = column[15 - get_local_id(1)] + (ulong)column % p[0];
}

__attribute__((noinline)) float mirror(local float *column) { return column[15 - get_local_id(1)]; }

// CASE: x=1 y=16 z=1 max_width=1 max_groups=8 forced_width=8
// BEFORE: call {{.*}}mirror(
// UNCHANGED
kernel void passes_it_on(global float *p)
{
	local float column[16];
	column[get_local_id(1)] = p[ID];
	barrier(CLK_LOCAL_MEM_FENCE);
	p[ID] = mirror(column);
}
