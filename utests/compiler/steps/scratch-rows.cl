// SHOWS-AFTER: vectorise

// An idle lane stores what it found.
// CASE: sse4.2 avx2 avx512
// BEFORE: plan: store float: span; under a mask: {{masked|span if all are active}}
// AFTER: plan: store float: span; under a mask: scratch span
// AFTER: %[[OLD:[0-9]+]] = load <N x float>, ptr addrspace(3) %[[AT:[0-9]+]]
// AFTER: %[[NEW:[0-9]+]] = select {{.*}}, <N x float> %[[OLD]]
// AFTER: store <N x float> %[[NEW]], ptr addrspace(3) %[[AT]]
kernel void in_local(local float *p, global const int *wanted)
{
	if (wanted[get_global_id(0)])
		p[get_local_id(0)] = 1;
}

// CASE: forced_width=8
// BEFORE: @llvm.masked.store
// AFTER: under a mask: scratch span
// AFTER-NOT: @llvm.masked.store
kernel void in_private(global int *p, int n)
{
	int t[32];
	for (int k = 0; k < p[get_global_id(0)]; k++)
		t[k] = k;
	p[get_global_id(0)] = t[n];
}

// Another thread may own the idle lanes' elements.
// CASE:
// BEFORE: @llvm.masked.store
// UNCHANGED
kernel void in_global(global float *p, global const int *wanted)
{
	if (wanted[get_global_id(0)])
		p[get_global_id(0)] = 1;
}

// CASE:
// BEFORE: @llvm.masked.store{{.*}}.p4(
// UNCHANGED
kernel void any_space(global float *a, local float *b, global const int *wanted, int n)
{
	if (wanted[get_global_id(0)])
		(n ? (float *)a : (float *)b)[get_local_id(0)] = 1;
}

// CASE: forced_width=8
// BEFORE: plan: store float: strided; under a mask: strided if all are active
// UNCHANGED
kernel void with_gaps(local float *p, global const int *wanted)
{
	if (wanted[get_global_id(0)])
		p[2 * get_local_id(0)] = 1;
}

// CASE:
// BEFORE: store <N x float> {{.*}} ptr addrspace(3)
// UNCHANGED
kernel void no_mask(local float *p) { p[get_local_id(0)] = 1; }
