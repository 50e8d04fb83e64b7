// CASE:
// BEFORE: load float, ptr addrspace(1) %_, align 4{{$}}
// AFTER: load float, {{.*}} !tbaa ![[IN:[0-9]+]]
// AFTER: store float {{.*}} !tbaa ![[OUT:[0-9]+]]
// AFTER: ![[IN]] = !{![[IN_TYPE:[0-9]+]],
// AFTER: ![[IN_TYPE]] = !{!"argument at 8"
// AFTER: ![[OUT]] = !{![[OUT_TYPE:[0-9]+]],
// AFTER: ![[OUT_TYPE]] = !{!"argument at 0"
//
// Arguments that may meet have one type.
// CASE: overlapping
// BEFORE: load float, ptr addrspace(1)
// AFTER: load float, {{.*}} !tbaa ![[BOTH:[0-9]+]]
// AFTER: store float {{.*}} !tbaa ![[BOTH]]{{$}}
// AFTER-NOT: argument at
kernel void copy(global float *out, global const float *in) { out[get_global_id(0)] = in[get_global_id(0)]; }

// CASE:
// BEFORE: store i32 1, ptr addrspace(3)
// AFTER-DAG: !{!"{{.*}}first", ![[LOCAL:[0-9]+]],
// AFTER-DAG: !{!"{{.*}}second", ![[LOCAL]],
// AFTER-DAG: ![[LOCAL]] = !{!"local"
kernel void local_variables(void)
{
	local int first[64], second[64];
	first[get_local_id(0)] = 1;
	second[get_local_id(0)] = 2;
}

// CASE:
// BEFORE: select i1 %_, ptr addrspace(1)
// AFTER: store i32 1, {{.*}} !tbaa
// AFTER-NOT: argument at
kernel void either_argument(global int *a, global int *b, int n) { (n ? a : b)[get_global_id(0)] = 1; }

// An address from memory may lead into any buffer.
// CASE: forced_width=8
// BEFORE: inttoptr
// AFTER: store i32 1, {{.*}} !tbaa ![[TAG:[0-9]+]]
// AFTER: ![[TAG]] = !{![[TYPE:[0-9]+]],
// AFTER-DAG: !{!"global"
// AFTER-NOT: argument at
kernel void from_integer(ulong address) { ((global int *)address)[get_global_id(0)] = 1; }

// CASE:
// BEFORE: store volatile i32
// UNCHANGED
kernel void is_volatile(volatile global int *p) { p[get_global_id(0)] = 1; }

// CASE:
// BEFORE: atomicrmw
// BEFORE: store atomic
// UNCHANGED
kernel void is_atomic(global atomic_int *p, global atomic_int *q) { atomic_store(q, atomic_fetch_add(p, 1)); }

// CASE: forced_width=8
// BEFORE: store i32 1, ptr addrspace(4)
// UNCHANGED
kernel void any_space(global int *a, local int *b, int n) { (n ? (int *)a : (int *)b)[get_local_id(0)] = 1; }
