// SHOWS-AFTER: vectorise

// CASE: forced_width=32 max_width=8 max_rows=4
// BEFORE: plan: store float: loop
// AFTER: plan: store float: unrolled and transposed for all rows; under a mask: loop
// AFTER: store <4 x float>
//
// CASE: forced_width=8
// BEFORE: plan: store float: loop
// UNCHANGED
kernel void transpose(global float *out, global const float *in, int n)
{
	out[get_global_id(0) * n + get_global_id(1)] = in[get_global_id(1) * n + get_global_id(0)];
}

// CASE: forced_width=32 max_width=8 max_rows=4
// BEFORE: plan: load float: gather;
// AFTER: plan: load float: unrolled for all rows; under a mask: gather
// AFTER-NOT: @llvm.masked.gather
kernel void same_column(global float *out, global const float *in, int n)
{
	out[get_global_id(1) * n + get_global_id(0)] = in[get_global_id(0) * n];
}

// Each row stores its own value.
// CASE: forced_width=32 max_width=8 max_rows=4
// BEFORE: plan: store float: loop
// UNCHANGED
kernel void same_store(global float *out, int n) { out[get_global_id(0) * n] = get_global_id(1); }

// CASE: forced_width=32 max_width=8 max_rows=4
// BEFORE: plan: store float: loop
// UNCHANGED
kernel void rows_apart(global float *out, int n) { out[get_global_id(0) * n + 2 * get_global_id(1)] = 1; }

// CASE: forced_width=32 max_width=8 max_rows=4
// BEFORE: plan: store float: loop; under a mask: loop
// UNCHANGED
kernel void masked(global float *out, global const int *wanted, int n)
{
	if (wanted[get_global_id(1) * n + get_global_id(0)])
		out[get_global_id(0) * n + get_global_id(1)] = 1;
}

// CASE: forced_width=32 max_width=8 max_rows=4
// BEFORE: store volatile float
// UNCHANGED
kernel void is_volatile(volatile global float *out, int n) { out[get_global_id(0) * n + get_global_id(1)] = 1; }
