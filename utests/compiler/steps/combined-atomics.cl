// SHOWS-AFTER: vectorise

// CASE: forced_width=8
// BEFORE: plan: atomic i32: copies
// AFTER: plan: atomic i32: combined
// AFTER: %[[SUM:[0-9]+]] = call i32 @llvm.vector.reduce.add
// AFTER: atomicrmw add {{.*}}, i32 %[[SUM]] monotonic
// AFTER-NOT: atomicrmw
kernel void sum(global int *total, global const int *in) { atomic_add(total, in[get_global_id(0)]); }

// Each lane sees the sum of those before it, and the order is kept.
// CASE: forced_width=8
// BEFORE: plan: atomic i32: copies
// AFTER: atomicrmw add {{.*}} seq_cst
// AFTER: shufflevector <N x i32> zeroinitializer
// AFTER: store <N x i32>
kernel void tickets(global atomic_int *next, global int *p) { p[get_global_id(0)] = atomic_fetch_add(next, p[get_global_id(0)]); }

// An idle lane offers the value that changes nothing.
// CASE: forced_width=8
// BEFORE: plan: atomic i32: copies
// AFTER: %[[OFFERS:[0-9]+]] = select <N x i1> %_, <N x i32> %_, <N x i32> <i32 2147483647,
// AFTER: call i32 @llvm.vector.reduce.smin{{.*}} %[[OFFERS]])
kernel void masked_minimum(global int *least, global const int *in)
{
	int x = in[get_global_id(0)];
	if (x & 1)
		atomic_min(least, x);
}

// CASE: forced_width=8
// BEFORE: atomicrmw {{.*}}max
// UNCHANGED
kernel void used_maximum(global int *most, global int *p) { p[get_global_id(0)] = atomic_max(most, p[get_global_id(0)]); }

// CASE: forced_width=8
// BEFORE: atomicrmw {{.*}}xchg
// UNCHANGED
kernel void exchange(global int *last) { atomic_xchg(last, get_global_id(0)); }

// CASE: forced_width=8
// BEFORE: cmpxchg
// UNCHANGED
kernel void compare_and_swap(global int *first) { atomic_cmpxchg(first, 0, get_global_id(0)); }

// CASE: forced_width=8
// BEFORE: atomicrmw {{.*}}add
// UNCHANGED
kernel void own_address(global int *p) { atomic_inc(p + get_global_id(0) / 2); }

// CASE: forced_width=16 max_width=4 max_rows=4
// BEFORE: lanes in 4 rows
// BEFORE: atomicrmw {{.*}}add
// UNCHANGED
kernel void address_of_row(global int *p) { atomic_inc(p + get_global_id(1)); }
