// SHOWS-AFTER: vectorise

// CASE: avx512 forced_width=16
// BEFORE: plan: store <3 x float>: strided
// AFTER: plan: store <3 x float>: spaced
// AFTER: call void @llvm.masked.store.v64f32{{.*}}<i1 true, i1 true, i1 true, i1 false, i1 true,
//
// CASE: avx2 forced_width=16
// BEFORE: plan: store <3 x float>: strided
// UNCHANGED
kernel void directions(global float4 *p, global const float *x)
{
	p[get_global_id(0)].xyz = (float3)(1, 2, 3) * x[get_global_id(0)];
}

// CASE: avx512 forced_width=16
// BEFORE: plan: store i8: strided
// AFTER: call void @llvm.masked.store.v48i8{{.*}}<i1 true, i1 false, i1 false, i1 true,
kernel void one_channel(global uchar *p) { p[3 * get_global_id(0) + 1] = get_global_id(0); }

// CASE: avx512 forced_width=16
// BEFORE: plan: store float: strided
// UNCHANGED
kernel void large_records(global float *p) { p[9 * get_global_id(0)] = get_global_id(0); }
