// SHOWS-AFTER: vectorise

// CASE: avx2 avx512 forced_width=16
// BEFORE: plan: load float: {{.*}}under a mask: span if the stride holds,
// AFTER: plan: load float: {{.*}}under a mask: masked if it holds for the active
// AFTER: call {{.*}}@llvm.masked.load
kernel void floats(global float *out, global const float *in, int n)
{
	int i = get_global_id(0);
	if (i < n)
		out[i] = in[clamp(i - 1, 0, n)];
}

// Before AVX-512 bytes have no masked load, so the idle lanes are read too.
// CASE: sse2 avx2 forced_width=16
// BEFORE: plan: load i8: {{.*}}under a mask: span if the stride holds,
// AFTER: plan: load i8: {{.*}}under a mask: span if it holds for the active, in one page
// AFTER: 4095
//
// CASE: avx512 forced_width=16
// BEFORE: plan: load i8: {{.*}}under a mask: span if the stride holds,
// AFTER: plan: load i8: {{.*}}under a mask: masked if it holds for the active
kernel void bytes(global uchar *out, global const uchar *in, int n)
{
	int i = get_global_id(0);
	if (i < n)
		out[i] = in[clamp(i - 1, 0, n)];
}

// But they must not be written.
// CASE: sse2 avx2 forced_width=16
// BEFORE: plan: store i8: {{.*}}under a mask: span if the stride holds,
// UNCHANGED
kernel void stores_bytes(global uchar *out, int n)
{
	int i = get_global_id(0);
	if (i < n)
		out[clamp(i - 1, 0, n)] = 1;
}
