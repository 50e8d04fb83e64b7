#define BIN (bins + at[get_global_id(0)])

// CASE: forced_width=8 sse2 avx2 avx512
// BEFORE: atomicrmw {{.*}}add {{.*}} monotonic, align 4{{$}}
// AFTER: atomicrmw {{.*}}add {{.*}} !chronocl.deferred
// BEFORE2: atomicrmw {{.*}}add {{.*}} !chronocl.deferred
// AFTER2-NOT: !chronocl.deferred
// AFTER2: call void @chronocl.add_later(
// AFTER2-NOT: !chronocl.deferred
//
// CASE: forced_width=8 overlapping
// BEFORE: atomicrmw {{.*}}add
// UNCHANGED
kernel void tally(global int *bins, global const int *at) { atomic_inc(BIN); }

// CASE: forced_width=1
// ALONE: a width of 1
// BEFORE: %[[AMOUNT:[0-9]+]] = sub i32 0,
// BEFORE: atomicrmw {{.*}}add {{.*}}, i32 %[[AMOUNT]]
// AFTER2: %[[AMOUNT:[0-9]+]] = sub i32 0,
// AFTER2: call void @chronocl.add_later({{.*}}, i32 %[[AMOUNT]])
kernel void subtracts(global int *bins, global const int *at, int n) { atomic_sub(BIN, n); }

// The lanes' one combined atomic keeps the mark.
// CASE:
// BEFORE: atomicrmw {{.*}}add
// AFTER2: @llvm.vector.reduce.add
// AFTER2: call void @chronocl.add_later(
kernel void total(global int *sum, global const int *in) { atomic_add(sum, in[get_global_id(0)]); }

// CASE: forced_width=8
// BEFORE: atomicrmw {{.*}}add
// UNCHANGED
kernel void used_result(global int *bins, global int *at) { at[get_global_id(0)] = atomic_inc(BIN); }

// CASE: forced_width=8
// BEFORE: atomicrmw {{.*}}add {{.*}} {{release|seq_cst}}
// UNCHANGED
kernel void releases(global atomic_int *bins, global const int *at)
{
	atomic_fetch_add_explicit(BIN, 1, memory_order_release, memory_scope_device);
}

// CASE: forced_width=8
// BEFORE: atomicrmw {{.*}}add {{.*}} i64 1
// AFTER2: call void @chronocl.add_later({{.*}}, i64 1)
kernel void of_longs(global long *bins, global const int *at) { atom_inc(BIN); }

// A carry into the high word depends on which comes first.
// CASE: forced_width=8
// BEFORE: atomicrmw {{.*}}add {{.*}} i64 1
// BEFORE: atomicrmw {{.*}}add {{.*}} i32 1
// UNCHANGED
kernel void two_sizes(global long *bins, global const int *at)
{
	atom_inc(BIN);
	atomic_inc((global int *)BIN);
}

// CASE: forced_width=8
// BEFORE: atomicrmw {{.*}}xor
// UNCHANGED
kernel void not_a_sum(global int *bins, global const int *at) { atomic_xor(BIN, 1); }

// CASE: forced_width=8
// BEFORE: ptr addrspace(3)
// BEFORE: atomicrmw {{.*}}add
// UNCHANGED
kernel void in_local(local int *bins, global const int *at) { atomic_inc(BIN); }

// CASE: forced_width=8
// BEFORE: atomicrmw {{.*}}add
// BEFORE: load i32, ptr addrspace(1)
// UNCHANGED
kernel void reads_bins(global int *bins, global int *at)
{
	atomic_inc(BIN);
	at[get_global_id(0)] = bins[0];
}

// CASE: forced_width=8
// BEFORE: atomicrmw {{.*}}add
// BEFORE: atomicrmw {{.*}}max
// UNCHANGED
kernel void other_update(global int *bins, global const int *at)
{
	atomic_inc(BIN);
	atomic_max(bins, 5);
}

// CASE: forced_width=8
// BEFORE: atomicrmw {{.*}}add
// BEFORE: inttoptr
// UNCHANGED
kernel void unknown_pointer(global int *bins, global int *at, ulong address)
{
	atomic_inc(BIN);
	at[get_global_id(0)] = *(global int *)address;
}

__attribute__((noinline)) int peek(global int *p) { return *p; }

// CASE: forced_width=8
// BEFORE-DAG: atomicrmw {{.*}}add
// BEFORE-DAG: call {{.*}}peek(
// UNCHANGED
kernel void passed_to_call(global int *bins, global int *at)
{
	atomic_inc(BIN);
	at[get_global_id(0)] = peek(bins);
}

// CASE: forced_width=8
// BEFORE: atomicrmw {{.*}}add
// BEFORE: fence
// UNCHANGED
kernel void signals_by_fence(global int *bins, global const int *at, global int *done)
{
	atomic_inc(BIN);
	mem_fence(CLK_GLOBAL_MEM_FENCE);
	*done = 1;
}

// CASE: forced_width=8
// BEFORE: atomicrmw {{.*}}add
// BEFORE: store volatile
// UNCHANGED
kernel void signals_by_volatile(global int *bins, global const int *at, volatile global int *done)
{
	atomic_inc(BIN);
	*done = 1;
}

// CASE: forced_width=8
// BEFORE-COUNT-2: atomicrmw {{.*}}add
// UNCHANGED
kernel void signals_by_ticket(global int *bins, global int *at, global int *done)
{
	atomic_inc(BIN);
	at[get_global_id(0)] = atomic_inc(done);
}
