// SHOWS-AFTER: vectorise

// CASE: max_width=8 max_rows=4
// BEFORE: lanes in 1 rows
// AFTER: lanes in {{[2-9]}} rows
// AFTER-COUNT-2: store <N x float>
//
// CASE: max_width=8
// BEFORE: lanes in 1 rows
// UNCHANGED
//
// One row is long enough.
// CASE: max_rows=4
// BEFORE: lanes in 1 rows
// UNCHANGED
kernel void fill(global float *p, int n) { p[get_global_id(1) * n + get_global_id(0)] = 1; }

// The rows would leave the loop at different times.
// CASE: max_width=8 max_rows=4
// BEFORE: lanes in 1 rows
// UNCHANGED
kernel void triangle(global float *p, int n)
{
	for (int k = 0; k < get_global_id(1); k++)
		p[k * n + get_global_id(0)] += 1;
}

// A condition on the row becomes a mask by a test in each lane. LLVM 19 can loop for ever on one cast from an integer.
// CASE: max_width=16 max_rows=4 avx512
// BEFORE: lanes in 1 rows
// AFTER: lanes in {{[2-9]}} rows
// AFTER-NOT: bitcast i{{[0-9]+}} %_ to <N x i1>
// AFTER: and <N x i32> %_, <i32 1, i32 1, {{.*}} i32 2, i32 2,
// AFTER-NOT: bitcast i{{[0-9]+}} %_ to <N x i1>
kernel void borders(global int *p, int n, int h)
{
	int x = get_global_id(0), y = get_global_id(1), v = p[y * n + x];
	p[y * n + x] = (y < h) & (v > 1) ? 5 : v;
}
