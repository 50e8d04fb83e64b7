// SHOWS-AFTER: vectorise

// CASE: sse2 sse4.2 avx2 avx512
// BEFORE: store float
// AFTER: plan: store float: span if the stride holds, else loop;
// AFTER: icmp ne <N x i32>
// AFTER-DAG: store <N x float>
// AFTER-DAG: store float
kernel void wraps(global float *p, int n, int by) { p[((int)get_global_id(0) + by) % n] = 1; }

// An index may wrap within a chunk, where the buffer is too large for a narrow address.
// CASE: huge forced_width=8
// BEFORE: plan: store float: loop
// AFTER: plan: store float: span if the stride holds
// AFTER: icmp ne <N x i64>
//
// CASE:
// BEFORE: plan: store float: span;
// UNCHANGED
kernel void shifted(global float *p, uint by) { p[(uint)get_global_id(0) + by] = 1; }

// CASE: forced_width=8
// BEFORE: plan: store float: loop
// AFTER: plan: store float: span if the stride holds
kernel void reflects(global float *p, int n)
{
	int x = get_global_id(0) - 2;
	if (n == 1)
		x = 0;
	else
		while (x < 0 || x >= n)
			x = x < 0 ? -x : 2 * n - 2 - x;
	p[x] = 1;
}

// CASE: forced_width=8
// BEFORE: plan: store float: loop
// UNCHANGED
kernel void follows_links(global float *p, global const int *next)
{
	int x = get_global_id(0);
	while (next[x] != x)
		x = next[x];
	p[x] = 1;
}

// No chunk is wider than a tile, so this needs no test either.
// CASE: sse2 sse4.2 avx2 avx512
// BEFORE: plan: store float: span;
// BEFORE-NOT: store float
// UNCHANGED
kernel void tiles(global float *out, int n) { out[get_local_id(0) / 16 * n + get_local_id(0) % 16] = 1; }

// CASE: forced_width=8
// BEFORE: plan: store float: loop
// UNCHANGED
kernel void anywhere(global float *p, global const int *at) { p[at[get_global_id(0)]] = 1; }

// CASE: forced_width=8
// BEFORE: store volatile float
// UNCHANGED
kernel void is_volatile(volatile global float *p, int n) { p[(int)get_global_id(0) % n] = 1; }

// LLVM makes this index i plus a comparison.
// CASE: forced_width=8
// BEFORE: plan: load float: gather
// AFTER: plan: load float: span if the stride holds
kernel void next_or_last(global float *out, global const float *in, int last)
{
	int i = get_global_id(0);
	out[i] = in[i == last ? i : i + 1];
}
