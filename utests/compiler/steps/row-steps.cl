// SHOWS-AFTER: vectorise

#define X get_global_id(0)
#define Y get_global_id(1)

// CASE: sse2 avx2 avx512 max_width=8 max_rows=4 forced_width=32
// BEFORE: in 4 rows
// AFTER: getelementptr i8, ptr addrspace(1) %_, i64 400
// AFTER: getelementptr i8, ptr addrspace(1) %_, i64 800
// AFTER: getelementptr i8, ptr addrspace(1) %_, i64 1200
kernel void fixed_pitch(global int *out) { out[Y * 100 + X] = 1; }

// CASE: max_width=8 max_rows=4 forced_width=32
// BEFORE: in 4 rows
// UNCHANGED
kernel void any_pitch(global int *out, int pitch) { out[Y * pitch + X] = 1; }

// So long a step could wrap the offset round.
// CASE: max_width=8 max_rows=4 forced_width=32
// BEFORE: in 4 rows
// UNCHANGED
kernel void long_pitch(global int *out) { out[(uint)Y * 0x10000000u + (uint)X] = 1; }

// The first row may be idle, and its offset anything.
// CASE: max_width=8 max_rows=4 forced_width=32
// BEFORE: in 4 rows
// UNCHANGED
kernel void masked(global int *out, int n)
{
	for (int k = X + Y; k * k < n; k += k)
		if (k & 4)
			out[Y * 100 + X] = k;
}
