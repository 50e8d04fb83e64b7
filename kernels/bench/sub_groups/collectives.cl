/* Kernels that mostly call the functions of sub-groups and work-groups. */

/* Where the result depends on the size of a sub-group, all runtimes must have the same. */
#define OF_16 __attribute__((intel_reqd_sub_group_size(16)))
#define ID get_global_id(0)

// bench: sub_group_sums size=1048576x1 group=256x1 n=16 in=float out=float
OF_16 kernel void sub_group_sums(global float *out, global const float *a, global const float *b, int n)
{
	float x = a[ID];
	for (int i = 0; i < n; i++)
		x = b[ID] + sub_group_reduce_add(x) / 32;
	out[ID] = x;
}

// bench: sub_group_scans size=1048576x1 group=256x1 n=16 in=bits out=bits
OF_16 kernel void sub_group_scans(global uint *out, global const uint *a, global const uint *b, int n)
{
	uint x = a[ID];
	for (int i = 0; i < n; i++)
		x ^= sub_group_scan_exclusive_add(x);
	out[ID] = x;
}

// bench: butterflies size=1048576x1 group=256x1 n=16 in=float out=float
OF_16 kernel void butterflies(global float *out, global const float *a, global const float *b, int n)
{
	float x = a[ID];
	for (int i = 0; i < n; i++)
		for (uint distance = 8; distance; distance /= 2)
			x = 0.5f * x + 0.4f * sub_group_shuffle_xor(x, distance);
	out[ID] = x;
}

// bench: permutations size=1048576x1 group=256x1 n=16 in=bits out=bits
OF_16 kernel void permutations(global uint *out, global const uint *a, global const uint *b, int n)
{
	uint x = a[ID];
	for (int i = 0; i < n; i++)
		x = x * 3 + sub_group_shuffle(x, x >> 28);
	out[ID] = x;
}

// bench: compaction size=4194304x1 group=256x1 n=16 in=bits out=bits
OF_16 kernel void compaction(global uint *out, global const uint *a, global const uint *b, int n)
{
	uint x = a[ID];
	uint place = popcount(sub_group_ballot(x % 3 == 0).x & ~(~0u << get_sub_group_local_id()));
	if (x % 3 == 0)
		out[ID / 16 * 16 + place] = x;
}

// bench: row_sums size=524288x1 group=64x1 n=256 in=float out=float
kernel void row_sums(global float *out, global const float *a, global const float *b, int n)
{
	global const float *row = a + get_group_id(0) * n;
	local float sums[256];
	float sum = 0;
	for (int i = get_local_id(0); i < n; i += get_local_size(0))
		sum += row[i] * b[i];
	sums[get_sub_group_id()] = sub_group_reduce_add(sum);
	barrier(CLK_LOCAL_MEM_FENCE);
	if (get_local_id(0) == 0)
		for (uint i = 0; i < get_num_sub_groups(); i++)
			out[get_group_id(0)] += sums[i];
}

// bench: group_softmax size=1048576x1 group=256x1 n=16 in=float out=float
kernel void group_softmax(global float *out, global const float *a, global const float *b, int n)
{
	float x = a[ID];
	float power = exp(x - work_group_reduce_max(x));
	out[ID] = power / work_group_reduce_add(power);
}

// bench: group_scans size=1048576x1 group=256x1 n=4 in=bits out=bits
kernel void group_scans(global uint *out, global const uint *a, global const uint *b, int n)
{
	uint x = a[ID];
	for (int i = 0; i < n; i++)
		x ^= work_group_scan_inclusive_add(x);
	out[ID] = x;
}

// bench: tile_sums size=1024x1024 group=16x16 n=1024 in=bits out=bits
kernel void tile_sums(global uint *out, global const uint *a, global const uint *b, int n)
{
	size_t at = get_global_id(1) * n + ID;
	out[at] = work_group_reduce_min(a[at]) + work_group_broadcast(b[at], 3, 5);
}
