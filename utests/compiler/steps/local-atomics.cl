// CASE: forced_width=8 sse2 avx2 avx512
// BEFORE: atomicrmw {{.*}}add
// AFTER-NOT: atomicrmw
// AFTER: %[[OLD:[0-9]+]] = load i32, ptr {{.*}}%[[AT:[0-9]+]], align 4{{$}}
// AFTER-NEXT: %[[NEW:[0-9]+]] = add i32 %[[OLD]], 1
// AFTER-NEXT: store i32 %[[NEW]], ptr {{.*}}%[[AT]]
// AFTER-NOT: atomicrmw
kernel void bins(local int *counts, global const int *at) { atomic_inc(counts + at[get_global_id(0)]); }

// CASE: forced_width=8
// BEFORE: cmpxchg
// AFTER-NOT: cmpxchg
// AFTER: %[[OLD:[0-9]+]] = load i32, ptr {{.*}}, align 4{{$}}
// AFTER-NEXT: %[[SAME:[0-9]+]] = icmp eq i32 %[[OLD]], 5
// AFTER-NEXT: select i1 %[[SAME]], i32 7, i32 %[[OLD]]
// AFTER-NOT: cmpxchg
kernel void swaps(local int *p, global int *out) { out[get_global_id(0)] = atomic_cmpxchg(p, 5, 7); }

// CASE: forced_width=8
// BEFORE: load atomic
// BEFORE: store atomic
// AFTER-NOT: {{load|store}} atomic
kernel void loads_and_stores(local atomic_int *p)
{
	atomic_store(p + 1, atomic_load_explicit(p, memory_order_acquire, memory_scope_work_group));
}

// CASE: forced_width=8
// BEFORE: atomicrmw {{.*}}xchg
// UNCHANGED
kernel void in_global(global int *p) { atomic_xchg(p, 1); }

// CASE: forced_width=8
// BEFORE: select i1 %_, ptr addrspace(4)
// BEFORE: atomicrmw {{.*}}xchg
// UNCHANGED
kernel void any_space(global atomic_int *a, local atomic_int *b, int n)
{
	atomic_exchange(n ? (atomic_int *)a : (atomic_int *)b, 1);
}
