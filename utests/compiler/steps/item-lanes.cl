// SHOWS-AFTER: vectorise

// Either would do, and items have the denser memory.
// CASE: x=16 y=1 z=1 max_width=16 max_groups=8 forced_width=8
// BEFORE: each lane runs a work-group
// AFTER-NOT: each lane runs a work-group
// AFTER: plan: store i32: span
kernel void dense(global int *p) { p[get_global_id(0)] = get_local_id(0); }

// CASE: x=1 y=16 z=1 max_width=1 max_groups=8
// BEFORE: each lane runs a work-group
// UNCHANGED
kernel void narrow(global int *p) { p[get_global_id(1) * 1000 + get_global_id(0)] = get_local_id(1); }
