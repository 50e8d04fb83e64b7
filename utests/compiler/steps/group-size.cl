// SHOWS-AFTER: optimise-item
// SET-BY: x y z

// CASE: x=48 y=1 z=1 max_width=16
// BEFORE: urem
// BEFORE-NOT: 48
// AFTER: urem i{{32|64}} %_, 48
//
// CASE: max_width=16
// BEFORE: urem
// UNCHANGED
kernel void wraps(global uint *p) { p[get_global_id(0)] %= get_local_size(0); }

// The local id has a range too, so the test goes.
// CASE: x=16 y=1 z=1 max_width=16
// BEFORE: store i32 2
// AFTER-NOT: store i32 2
kernel void tests_id(global int *p, global int *q)
{
	p[get_global_id(0)] = 1;
	if (get_local_id(0) >= 16)
		q[get_global_id(0)] = 2;
}
