// CASE: forced_width=8
// BEFORE-NOT: load atomic
// BEFORE: atomicrmw {{.*}}max
// AFTER: %[[OLD:[0-9]+]] = load atomic i32, {{.*}} monotonic
// AFTER: %[[SAME:[0-9]+]] = icmp eq i32 %_, %[[OLD]]
// AFTER-NEXT: br i1 %[[SAME]]
// AFTER-DAG: atomicrmw {{.*}}max
// AFTER-DAG: phi i32 [ %[[OLD]],
kernel void maximum(global int *most, global int *p) { p[get_global_id(0)] = atomic_max(most, p[get_global_id(0)]); }

// CASE: forced_width=8
// BEFORE: atomicrmw {{.*}}umin
// AFTER: load atomic i32
// AFTER-NEXT: {{icmp ult|@llvm.umin}}
// AFTER: atomicrmw {{.*}}umin
kernel void unsigned_minimum(global uint *least, global const uint *p) { atomic_min(least, p[get_global_id(0)]); }

// CASE: forced_width=8
// BEFORE: atomicrmw {{.*}}max {{.*}} {{release|seq_cst}}
// UNCHANGED
kernel void releases(global atomic_int *most)
{
	atomic_fetch_max_explicit(most, (int)get_global_id(0), memory_order_release, memory_scope_device);
}

// CASE: forced_width=8
// BEFORE: atomicrmw {{.*}}min {{.*}} seq_cst
// UNCHANGED
kernel void sequential(global atomic_int *least) { atomic_fetch_min(least, (int)get_global_id(0)); }

// CASE: forced_width=8
// BEFORE: atomicrmw {{.*}}xor
// UNCHANGED
kernel void not_an_extreme(global int *p) { atomic_xor(p, get_global_id(0)); }
