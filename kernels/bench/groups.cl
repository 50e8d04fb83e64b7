/* Reductions, scans, sorts and atomics: work-items that co-operate. */

#define GROUP 256

// bench: reduce size=2097152x1 group=256x1 n=0 in=float out=float
kernel void reduce(global float *out, global const float *a, global const float *b, int n)
{
	local float partial[GROUP];
	uint id = get_local_id(0);
	partial[id] = a[get_global_id(0)] * b[get_global_id(0)];
	for (uint stride = GROUP / 2; stride; stride /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (id < stride)
			partial[id] += partial[id + stride];
	}
	if (id == 0)
		out[get_group_id(0)] = partial[0];
}

// bench: scan size=1048576x1 group=256x1 n=0 in=bits out=bits
kernel void scan(global uint *out, global const uint *a, global const uint *unused, int n)
{
	local uint sums[GROUP];
	uint id = get_local_id(0);
	sums[id] = a[get_global_id(0)];
	for (uint distance = 1; distance < get_local_size(0); distance *= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		uint earlier = id >= distance ? sums[id - distance] : 0;
		barrier(CLK_LOCAL_MEM_FENCE);
		sums[id] += earlier;
	}
	out[get_global_id(0)] = sums[id];
}

// bench: bitonic_sort size=262144x1 group=256x1 n=0 in=bits out=bits
kernel void bitonic_sort(global uint *out, global const uint *a, global const uint *unused, int n)
{
	local uint keys[GROUP];
	uint id = get_local_id(0), key = a[get_global_id(0)];
	for (uint run = 2; run <= GROUP; run *= 2) {
		for (uint distance = run / 2; distance; distance /= 2) {
			keys[id] = key;
			barrier(CLK_LOCAL_MEM_FENCE);
			uint other = keys[id ^ distance];
			barrier(CLK_LOCAL_MEM_FENCE);
			key = !(id & run) == !(id & distance) ? min(key, other) : max(key, other);
		}
	}
	out[get_global_id(0)] = key;
}

// bench: histogram size=65536x1 group=256x1 n=64 in=bits out=bits
kernel void histogram(global uint *out, global const uchar *bytes, global const uchar *unused, int n)
{
	local uint bins[GROUP];
	uint id = get_local_id(0);
	bins[id] = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	for (int k = 0; k < n; k++)
		atomic_inc(&bins[bytes[(get_group_id(0) * n + k) * GROUP + id]]);
	barrier(CLK_LOCAL_MEM_FENCE);
	atomic_add(&out[id], bins[id]);
}

// bench: global_histogram size=1048576x1 group=0x0 n=0 in=bits out=bits
kernel void global_histogram(global uint *out, global const uchar *bytes, global const uchar *unused, int n)
{
	atomic_inc(&out[bytes[get_global_id(0)]]);
}

// bench: scatter_max size=1048576x1 group=0x0 n=65535 in=bits out=bits
kernel void scatter_max(global uint *out, global const uint *slots, global const uint *values, int n)
{
	size_t i = get_global_id(0);
	atomic_max(&out[slots[i] & n], values[i]);
}

// bench: builtin_reduce size=2097152x1 group=256x1 n=0 in=bits out=bits
kernel void builtin_reduce(global uint *out, global const uint *terms, global const uint *unused, int n)
{
	uint sum = work_group_reduce_add(terms[get_global_id(0)]);
	if (!get_local_id(0))
		out[get_group_id(0)] = sum;
}
