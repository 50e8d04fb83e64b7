// SHOWS-AFTER: group-loop
// SET-BY: merged

// Each pass of the outermost loop counts off several groups, not one.
// CASE: merged
// BEFORE: store <N x i32>
// BEFORE: %[[LEFT:[0-9]+]] = sub i64 %_, 1{{$}}
// BEFORE-NEXT: store i64 %[[LEFT]]
// BEFORE-NEXT: load i64
// BEFORE-NEXT: icmp ne i64 %_, 0
// AFTER: store <N x i32>
// AFTER: %[[LEFT:[0-9]+]] = sub i64 %_, %_{{$}}
// AFTER-NEXT: store i64 %[[LEFT]]
// AFTER-NEXT: load i64
// AFTER-NEXT: icmp ne i64 %_, 0
//
// CASE:
// BEFORE: store <N x i32>
// UNCHANGED
kernel void fill(global int *p) { p[get_global_id(0)] = 1; }

// Items that may wait for each other run in the program's order.
// CASE: merged
// ALONE: a loop may wait
// BEFORE: atomicrmw {{.*}}xchg
// UNCHANGED
kernel void waits(global int *p) { while (atomic_xchg(p, 1)) {} }
