// SHOWS-AFTER: barriers

// The code up to the end of the `if` has a masked and an unmasked version.
// CASE: ragged max_width=16 avx2 avx512
// BEFORE: a chunk keeps {{[1-9][0-9]+}} bytes
// AFTER: a chunk keeps {{[0-9]|6[4-9]}} bytes
kernel void both_versions(global int *out, global const int *in, local int *tile, int n)
{
	int at = min((int)get_global_id(0), n);
	if (get_global_id(0) < n)
		tile[get_local_id(0)] = in[at];
	barrier(CLK_LOCAL_MEM_FENCE);
	out[at] = tile[n];
}

// CASE: max_width=16
// BEFORE: a chunk keeps 4 bytes
// UNCHANGED
kernel void different(global int *out, int n)
{
	int step = n + 1;
	if (n > 7) {
		out[get_global_id(0)] = 0;
		step = n * 5;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0) + 1] = step;
}

// Each trip has the same expression, but not the same value.
// CASE: max_width=16
// BEFORE: a chunk keeps 4 bytes
// UNCHANGED
kernel void counter(global int *out, int n)
{
	int i = 0;
	do {
		barrier(CLK_LOCAL_MEM_FENCE);
		out[get_global_id(0)] = i;
	} while (++i != n);
}
