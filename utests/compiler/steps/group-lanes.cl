// SHOWS-AFTER: group-loop

#define ID (get_global_id(1) * 1000 + get_global_id(0))

// CASE: x=1 y=16 z=1 max_width=1 max_groups=8 sse2 sse4.2 avx2 avx512
// BEFORE: not vectorised: the launch has fewer than 4 work-items in a row
// AFTER: each lane runs a work-group
// AFTER: load <N x float>
// AFTER: store <N x float>
//
// Too few groups for the threads.
// CASE: x=1 y=16 z=1 max_width=1
// ALONE: the launch has fewer than 4
// BEFORE: load float
// UNCHANGED
kernel void columns(global float *p)
{
	local float column[16];
	column[get_local_id(1)] = p[ID];
	barrier(CLK_LOCAL_MEM_FENCE);
	p[ID] = column[15 - get_local_id(1)];
}

// With items in lanes, each of these indices would need a gather.
// CASE: x=16 y=1 z=1 max_width=16 max_groups=32
// BEFORE-NOT: each lane runs a work-group
// BEFORE: ret void
// AFTER: each lane runs a work-group
kernel void shuffles(global float *p, int rounds)
{
	local float tile[64];
	uint me = get_local_id(0);
	float x = p[get_global_id(0)];
	for (int i = 0; i < rounds; i++) {
		tile[me * 3] = x;
		tile[me * 3 + 1] = -x;
		barrier(CLK_LOCAL_MEM_FENCE);
		x = tile[(me * me + i) % 16 * 3] * tile[(me * 7 ^ i) % 16 * 3 + 1];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	p[get_global_id(0)] = x;
}

// CASE: x=16 y=1 z=1 max_width=16 max_groups=32
// BEFORE: store <N x i32>
// UNCHANGED
kernel void dense(global int *p) { p[get_global_id(0)] = get_local_id(0); }

// The barrier keeps a group's items together, but not one group from waiting for the one before.
// CASE: x=1 y=16 z=1 max_width=1 max_groups=8
// ALONE: the launch has fewer than 4
// BEFORE: load volatile i32
// UNCHANGED
kernel void waits(volatile global int *done)
{
	while (!done[get_group_id(0)])
		barrier(CLK_GLOBAL_MEM_FENCE);
	done[get_group_id(0) + 1] = 1;
}

// CASE: x=1 y=16 z=1 max_width=1 max_groups=8
// ALONE: the launch has fewer than 4
// BEFORE: load volatile float
// UNCHANGED
kernel void without_barriers(global float *p)
{
	volatile local float column[16];
	column[get_local_id(1)] = p[ID];
	p[ID] = column[get_local_id(1) / 2];
}

// A row that returns at once would let its chunk skip the barrier that only some groups have.
// CASE: x=1 y=16 z=1 max_width=1 max_groups=8
// ALONE: the launch has fewer than 4
// BEFORE: store i32 3
// UNCHANGED
kernel void rounds_differ(global int *p, global const int *ends)
{
	if (get_local_id(1) >= ends[get_group_id(0)])
		return;
	if (ends[get_group_id(0)] % 2) {
		p[ID] = 1;
		barrier(CLK_GLOBAL_MEM_FENCE);
	}
	p[ID + 1000] += 2;
	barrier(CLK_GLOBAL_MEM_FENCE);
	p[ID] = 3;
}

// Little happens between the barriers, and the frames of so many items would not stay in the cache.
// CASE: x=256 y=1 z=1 max_groups=32 avx2 avx512
// BEFORE-NOT: each lane runs a work-group
// BEFORE: ret void
// UNCHANGED
kernel void exchanges(global uint *p, uint rounds)
{
	local uint keys[256];
	uint me = get_local_id(0), key = p[get_global_id(0)];
	for (uint distance = rounds; distance; distance /= 2) {
		keys[me] = key;
		barrier(CLK_LOCAL_MEM_FENCE);
		uint other = keys[me ^ distance];
		barrier(CLK_LOCAL_MEM_FENCE);
		key = me & distance ? min(key, other) : max(key, other);
	}
	p[get_global_id(0)] = key;
}

// The rows of sixteen groups would evict each other, unless the whole buffer stays in the caches.
// CASE: x=1 y=16 z=1 max_width=1 max_groups=32 large_buffers avx512
// BEFORE: not vectorised
// AFTER: : 8 lanes
//
// CASE: x=1 y=16 z=1 max_width=1 max_groups=32 avx512
// BEFORE: not vectorised
// AFTER: : 16 lanes
kernel void far_rows(global const float4 *rows, global float *sums, int length)
{
	float sum = 0;
	for (int i = 0; i < length; i++) {
		float4 part = rows[ID * length + i];
		sum = (sum * part.x + part.y) * part.z + part.w;
	}
	sums[ID] = sum;
}
