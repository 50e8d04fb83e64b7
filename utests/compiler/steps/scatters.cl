// SHOWS-AFTER: vectorise

#define AT at[get_global_id(0)]

// CASE: forced_width=16 avx512
// BEFORE: plan: store float: loop; under a mask: loop
// AFTER: plan: store float: loop; under a mask: scatter
// AFTER: @llvm.masked.scatter{{.*}} <N x i1> %_)
//
// CASE: forced_width=16 avx2
// BEFORE: plan: store float: loop; under a mask: loop
// UNCHANGED
kernel void masked(global float *out, global const int *at)
{
	if (AT >= 0)
		out[AT] = 1;
}

// There is no such instruction for bytes.
// CASE: forced_width=16 avx512
// BEFORE: plan: store i8: loop; under a mask: loop
// UNCHANGED
kernel void bytes(global char *out, global const int *at)
{
	if (AT >= 0)
		out[AT] = 1;
}

// CASE: forced_width=16 avx512
// BEFORE: store volatile float
// UNCHANGED
kernel void is_volatile(volatile global float *out, global const int *at)
{
	if (AT >= 0)
		out[AT] = 1;
}
