// SHOWS-AFTER: vectorise

// CASE: avx2 avx512
// BEFORE-NOT: load <N x float>
// BEFORE: call <N x float> @llvm.masked.load
// AFTER-DAG: load <N x float>
// AFTER-DAG: call <N x float> @llvm.masked.load
kernel void bounded(global float *out, global const float *in, int n)
{
	if ((int)get_global_id(0) < n)
		out[get_global_id(0)] = in[get_global_id(0)];
}

// CASE: ragged
// BEFORE-NOT: load <N x float>
// BEFORE: call <N x float> @llvm.masked.load
// AFTER-DAG: load <N x float>
// AFTER-DAG: call <N x float> @llvm.masked.load
//
// CASE:
// BEFORE-NOT: @llvm.masked
// BEFORE: load <N x float>
// UNCHANGED
kernel void copy(global float *out, global const float *in) { out[get_global_id(0)] = in[get_global_id(0)]; }

// CASE: forced_width=8
// BEFORE: call <N x float> @llvm.masked.load
// UNCHANGED
kernel void divergent_loop(global float *p, int n)
{
	for (int k = 0; k <= get_global_id(0); k++)
		p[k * n + get_global_id(0)] += 1;
}

// A scattered store is no faster without a mask.
// CASE: forced_width=8
// BEFORE: plan: store i32: loop
// UNCHANGED
kernel void scatters(global int *out, global const int *at)
{
	int i = at[get_global_id(0)];
	if (i > 0)
		out[i] = 1;
}
