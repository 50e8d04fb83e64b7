#define ROW (in + get_global_id(0) * n)

// CASE: sse2 sse4.2 avx2 avx512
// BEFORE: load float
// BEFORE-NOT: load float
// AFTER-COUNT-4: load float
kernel void row_sum(global float *out, global const float *in, int n)
{
	float sum = 0;
	for (int k = 0; k < n; k++)
		sum += ROW[k];
	out[get_global_id(0)] = sum;
}

// CASE: forced_width=8
// BEFORE: phi float
// BEFORE: load float
// UNCHANGED
kernel void column_sum(global float *out, global const float *in, int n)
{
	float sum = 0;
	for (int k = 0; k < n; k++)
		sum += in[k * n + get_global_id(0)];
	out[get_global_id(0)] = sum;
}

// CASE: forced_width=8
// BEFORE: phi float
// BEFORE: load float
// UNCHANGED
kernel void own_length(global float *out, global const float *in, int n)
{
	float sum = 0;
	for (int k = 0; k < get_global_id(0); k++)
		sum += ROW[k];
	out[get_global_id(0)] = sum;
}

// CASE: forced_width=8
// BEFORE: load float
// BEFORE: call {{.*}}@chronocl.barrier
// UNCHANGED
kernel void with_barrier(global float *out, global const float *in, int n)
{
	float sum = 0;
	for (int k = 0; k < n; k++) {
		sum += ROW[k];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	out[get_global_id(0)] = sum;
}

// CASE: forced_width=8
// BEFORE: load volatile float
// UNCHANGED
kernel void is_volatile(global float *out, volatile global float *in, int n)
{
	float sum = 0;
	for (int k = 0; k < n; k++)
		sum += ROW[k];
	out[get_global_id(0)] = sum;
}
