#define OF_16 __attribute__((intel_reqd_sub_group_size(16)))
#define ID get_global_id(0)

// CASE: avx2 avx512
// BEFORE: a chunk has {{[24]}} sub-groups
// BEFORE: xor i32 %_, 1
// AFTER: and i32 %_, 15
// AFTER: xor i32 %_, 1
//
// The groups have no room for a second one.
// CASE: max_width=16
// BEFORE: 16 lanes
// UNCHANGED
OF_16
kernel void chain(global float *x, int n)
{
	float value = x[ID];
	for (int i = 0; i < n; i++)
		value = 0.5f * value + sub_group_shuffle_xor(value, 1);
	x[ID] = value;
}

// The branch is uniform in one sub-group, and would split the lanes of two.
// CASE:
// BEFORE: 16 lanes
// UNCHANGED
//
// It is legal all the same.
// CASE: forced_width=32
// BEFORE: a chunk has 2 sub-groups
// AFTER: and i32 %_, 15
OF_16
kernel void votes(global float *x)
{
	float value = x[ID];
	while (sub_group_any(value > get_sub_group_local_id()))
		value /= 2;
	x[ID] = value;
}

// The consecutive addresses would become a gather.
// CASE:
// BEFORE: 16 lanes
// UNCHANGED
OF_16
kernel void addresses(global float *x, global const float *table)
{
	x[ID] = sub_group_reduce_add(table[get_sub_group_local_id()] * x[ID]);
}

__attribute__((noinline)) float own(float x)
{
	return x + get_sub_group_id();
}

// CASE: forced_width=32
// BEFORE: 16 lanes
// UNCHANGED
OF_16
kernel void calls(global float *x)
{
	x[ID] = own(sub_group_reduce_add(x[ID]));
}
