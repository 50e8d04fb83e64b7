// CASE: sse2 sse4.2 avx2 avx512
// BEFORE: fmul float
// AFTER: load <N x float>
// AFTER: fmul <N x float>
// AFTER: store <N x float>
//
// CASE: reference
// ALONE: the reference mode
// BEFORE: fmul float
// UNCHANGED
//
// CASE: max_width=1
// ALONE: the launch has fewer than 4
// BEFORE: fmul float
// UNCHANGED
kernel void scale(global float *p) { p[get_global_id(0)] *= 3; }

__attribute__((noinline)) float times(float x, int n) { return x * n; }

// The mask comes first. What varies is wide, and what all lanes share stays scalar.
// CASE:
// BEFORE: define {{.*}} float @{{.*}}times({{.*}}, float %_, i32 %_)
// AFTER: define {{.*}} <[[#LANES:]] x float> @{{.*}}times(
// AFTER-SAME: , <[[#LANES]] x i32> %_, <[[#LANES]] x float> %_, i32 %_)
//
// CASE: avx512
// BEFORE: define {{.*}} float @{{.*}}times({{.*}}, float %_, i32 %_)
// AFTER: define {{.*}} <[[#LANES:]] x float> @{{.*}}times(
// AFTER-SAME: , <[[#LANES]] x i{{[0-9]+}}> %_, <[[#LANES]] x float> %_, i32 %_)
kernel void calls(global float *p, int n)
{
	if (p[get_global_id(0)] > 0)
		p[get_global_id(0)] = times(p[get_global_id(0)], n);
}

// Each lane makes its own volatile access.
// CASE: forced_width=8
// BEFORE: store volatile float
// AFTER-NOT: store <N x float> {{.*}} addrspace(1)
// AFTER: fmul <N x float>
// AFTER: store volatile float
kernel void is_volatile(volatile global float *out, global const float *in) { out[get_global_id(0)] = 3 * in[get_global_id(0)]; }

// CASE: max_width=16 max_rows=2 ragged
// ALONE: the rows of the work-group do not line up
// BEFORE: call {{.*}}@chronocl.barrier
// UNCHANGED
kernel void straddles(global int *p) { p[get_global_id(0)] = sub_group_reduce_add(p[get_global_id(0)]); }

// A sub-group is the lanes of a chunk, and needs no memory and no barrier.
// CASE: sse2 sse4.2 avx2 avx512
// BEFORE: call {{.*}}@chronocl.exchange
// AFTER-NOT: {{call .*@chronocl.(barrier|exchange)|addrspace.3.}}
// AFTER: add <16 x i32>
// AFTER-NOT: {{call .*@chronocl.(barrier|exchange)|addrspace.3.}}
//
// CASE: max_width=8 max_rows=4
// BEFORE: call {{.*}}@chronocl.exchange
// AFTER: add <16 x i32>
//
// CASE: flat ragged
// BEFORE: call {{.*}}@chronocl.exchange
// AFTER: select <32 x i1>
// AFTER: add <16 x i32>
kernel void reduces(global int *p)
{
	p[get_global_id(0)] = sub_group_reduce_add(p[get_global_id(0)]);
	sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
}

// CASE: max_width=8
// BEFORE: call {{.*}}@chronocl.exchange
// AFTER: shufflevector <8 x i32> %_, {{.*}} <i32 1, i32 0, i32 3, i32 2,
// AFTER: call <8 x i32> @llvm.x86.avx2.permd
kernel void shuffles(global int *p) __attribute__((intel_reqd_sub_group_size(8)))
{
	int x = p[get_global_id(0)];
	p[get_global_id(0)] = sub_group_shuffle(sub_group_shuffle_xor(x, 1), x);
}

// CASE:
// ALONE: a work-item has over
// BEFORE: alloca [1000000 x i32]
// UNCHANGED
kernel void much_private(global int *p, int n)
{
	int t[1000000];
	t[n] = 1;
	p[get_global_id(0)] = t[p[get_global_id(0)]];
}

// Lanes would scatter the counts. Alone, the item's other loops are vectorised along its array.
// CASE:
// ALONE: the work-items' memory or branches lie far apart
// BEFORE: load i8
// UNCHANGED
kernel void counts_row(global uint *out, global const uchar *in, int n)
{
	uint counts[256] = { 0 }, most = 0;
	for (int k = 0; k < n; k++)
		counts[in[get_global_id(0) * n + k]]++;
	for (int k = 0; k < 256; k++)
		most = max(most, counts[k]);
	out[get_global_id(0)] = most;
}

// Down a column, though, lanes share their cache lines.
// CASE:
// BEFORE: load i8
// AFTER: load <N x i8>
kernel void counts_column(global uint *out, global const uchar *in, int n)
{
	uint counts[64] = { 0 }, most = 0;
	for (int k = 0; k < n; k++)
		counts[in[k * n + (int)get_global_id(0)] % 64]++;
	for (int k = 0; k < 64; k++)
		most = max(most, counts[k]);
	out[get_global_id(0)] = most;
}

// A lane that has left one of these loops could not go on to end the others' wait.

// CASE: forced_width=8 sse2 avx2 avx512
// ALONE: a loop may wait
// BEFORE: atomicrmw {{.*}}xchg
// UNCHANGED
kernel void exchange_lock(global int *lock) { while (atomic_xchg(lock, 1)) {} }

// CASE: forced_width=8
// ALONE: a loop may wait
// BEFORE: cmpxchg
// UNCHANGED
kernel void swap_lock(global int *lock) { while (atomic_cmpxchg(lock, 0, 1) != 0) {} }

// CASE: forced_width=8
// ALONE: a loop may wait
// BEFORE: cmpxchg
// UNCHANGED
kernel void c11_lock(global atomic_int *lock)
{
	for (int expected = 0; !atomic_compare_exchange_weak(lock, &expected, 1);)
		expected = 0;
}

// It looks like a retry, but expects a value that only the holder can restore.
// CASE: forced_width=8
// ALONE: a loop may wait
// BEFORE: cmpxchg
// UNCHANGED
kernel void bit_lock(volatile global int *lock)
{
	int unlocked;
	do
		unlocked = *lock & ~1;
	while (atomic_cmpxchg(lock, unlocked, unlocked | 1) != unlocked);
}

// CASE: forced_width=8
// ALONE: a loop may wait
// BEFORE: load volatile
// UNCHANGED
kernel void polls_volatile(volatile global int *turn) { while (*turn != get_global_id(0)) {} }

// CASE: forced_width=8
// ALONE: a loop may wait
// BEFORE: fence
// UNCHANGED
kernel void polls_with_fence(global int *turn)
{
	while (*turn != get_global_id(0))
		mem_fence(CLK_GLOBAL_MEM_FENCE);
}

__attribute__((noinline)) int peek(global atomic_int *p) { return atomic_load(p); }

// CASE: forced_width=8
// ALONE: a loop may wait
// BEFORE: call {{.*}}peek(
// UNCHANGED
kernel void polls_by_call(global atomic_int *turn) { while (peek(turn) != get_global_id(0)) {} }

// CASE: forced_width=8
// ALONE: a loop may wait
// BEFORE: cmpxchg
// UNCHANGED
kernel void polls_by_flag(global int *lock, global int *count)
{
	for (bool done = false; !done;)
		if (atomic_cmpxchg(lock, 0, 1) == 0) {
			++*count;
			atomic_xchg(lock, 0);
			done = true;
		}
}

// The atomic may write what the loop tests, though its address has two possible origins.
// CASE: forced_width=8
// ALONE: a loop may wait
// BEFORE: load volatile
// BEFORE: atomicrmw {{.*}}xchg
// UNCHANGED
kernel void polls_through_memory(volatile global int *turn, global int *seen, global int *other, int n)
{
	while (seen[get_global_id(0)] != get_global_id(0))
		atomic_xchg((n ? seen : other) + get_global_id(0), *turn);
}

// Or the two arguments may be one buffer.
// CASE: forced_width=8 overlapping
// ALONE: a loop may wait
// BEFORE: atomicrmw {{.*}}xchg
// UNCHANGED
//
// CASE: forced_width=8
// BEFORE: atomicrmw {{.*}}xchg
// AFTER: icmp {{.*}}<N x i32>
kernel void polls_another_argument(volatile global int *turn, global int *seen, global int *other)
{
	for (int k = 0; k < seen[get_global_id(0)]; k++)
		atomic_xchg(other + get_global_id(0), *turn);
}

// The count ends this loop, whatever decides its other exit.
// CASE: forced_width=8
// BEFORE: atomicrmw {{.*}}xchg
// AFTER: icmp {{.*}}<N x i32>
kernel void counted_with_hidden_exit(global int *p, global const int *in, int n)
{
	for (int k = 0; k < n; k++) {
		int x = in[k * 1000 + get_global_id(0)];
		if (x > 0) {
			if (x % 7 == 3)
				break;
			p[x] = atomic_xchg(p, x);
		}
	}
}

// A retry fails only because another item has succeeded, so these cannot stall.

// CASE: forced_width=8
// BEFORE: cmpxchg
// AFTER: mul {{.*}}<N x i32>
// AFTER: cmpxchg
kernel void retries(volatile global int *p, global const int *in)
{
	int found = *p, expected;
	do {
		expected = found;
		found = atomic_cmpxchg(p, expected, expected * in[get_global_id(0)]);
	} while (found != expected);
}

// CASE: forced_width=8
// BEFORE: cmpxchg
// AFTER: mul {{.*}}<N x i32>
// AFTER: cmpxchg
kernel void retries_by_reloading(volatile global int *p, global const int *in)
{
	int old;
	do
		old = *p;
	while (atomic_cmpxchg(p, old, old * in[get_global_id(0)]) != old);
}

// CASE: forced_width=8
// BEFORE: cmpxchg
// AFTER: mul {{.*}}<N x i32>
// AFTER: cmpxchg
kernel void retries_by_adding_nothing(global int *p, global const int *in)
{
	int old;
	do
		old = atomic_add(p, 0);
	while (atomic_cmpxchg(p, old, old * in[get_global_id(0)]) != old);
}

// CASE: forced_width=8
// BEFORE: cmpxchg
// AFTER: fadd <N x float>
// AFTER: cmpxchg
kernel void retries_by_union(volatile global float *p, global const float *in)
{
	union { uint bits; float real; } old, sum;
	do {
		old.real = *p;
		sum.real = old.real + in[get_global_id(0)];
	} while (atomic_cmpxchg((volatile global uint *)p, old.bits, sum.bits) != old.bits);
}

// CASE: forced_width=8
// BEFORE: cmpxchg
// AFTER: fadd <N x float>
// AFTER: cmpxchg
kernel void retries_by_union_from_result(volatile global float *p, global const float *in)
{
	union { uint bits; float real; } found, expected, sum;
	found.real = *p;
	do {
		expected.real = found.real;
		sum.real = expected.real + in[get_global_id(0)];
		found.bits = atomic_cmpxchg((volatile global uint *)p, expected.bits, sum.bits);
	} while (found.bits != expected.bits);
}

// CASE: forced_width=8
// BEFORE: cmpxchg
// AFTER: mul {{.*}}<N x i32>
// AFTER: cmpxchg
kernel void retries_c11(global atomic_int *p, global const int *in)
{
	int expected = atomic_load(p);
	while (!atomic_compare_exchange_weak(p, &expected, expected * in[get_global_id(0)])) {}
}

// CASE: forced_width=8
// BEFORE: cmpxchg
// AFTER: fadd <N x float>
// AFTER: cmpxchg
kernel void retries_c11_float(global atomic_float *p, global const float *in)
{
	float expected = atomic_load(p), x = in[get_global_id(0)];
	while (!atomic_compare_exchange_strong(p, &expected, expected + x)) {}
}

// CASE: forced_width=8
// BEFORE: atomicrmw
// AFTER: atomicrmw
// AFTER: add {{.*}}<N x i32>
// AFTER: store <N x i32>
kernel void counted(global int *next, global int *out, int n)
{
	int sum = 0;
	for (int k = 0; k < n; k++)
		sum += atomic_inc(next);
	out[get_global_id(0)] = sum;
}

// CASE: forced_width=8
// BEFORE: atomicrmw
// AFTER: atomicrmw
// AFTER: icmp {{.*}}<N x i32>
kernel void counted_with_branch(global int *next, global int *out, global const int *counts, int room)
{
	for (int k = 0; k < counts[get_global_id(0)]; k++) {
		int slot = atomic_inc(next);
		if (slot < room)
			out[slot] = k;
	}
}

// The whole group makes each trip together, with or without lanes.
// CASE: forced_width=8
// BEFORE: load volatile
// AFTER: store <N x i32>
kernel void rounds(volatile local int *again, global int *p)
{
	do {
		p[get_global_id(0)]++;
		barrier(CLK_LOCAL_MEM_FENCE);
	} while (*again);
}

// Each lane's offset is loaded four lanes before its store, and waits in a row of phis.
// CASE: forced_width=16 avx2 avx512
// BEFORE: store float 1
// AFTER: store <16 x i32>
// AFTER-COUNT-4: = phi i32
// AFTER: load i32
// AFTER: store float
kernel void early_offsets(global float *out, global const int *at) { out[at[get_global_id(0)]] = 1; }

// With a gather, a table of bytes is no reason to run alone.
// CASE: avx2 avx512
// BEFORE: load i8
// AFTER: @llvm.masked.gather
kernel void byte_table(global uchar *out, global const uchar *in, global const uchar *table)
{
	out[get_global_id(0)] = table[in[get_global_id(0)]];
}

// Alone, each item would be resumed in every round, with work or without.
// CASE: avx2 avx512
// BEFORE: call {{.*}}@chronocl.barrier
// AFTER: <N x i32>
kernel void work_list(global int *map, local int *count, local int *list)
{
	while (*count) {
		int share = (*count + get_local_id(0)) / get_local_size(0);
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int i = 0; i < share; i++) {
			int at = list[atomic_dec(count)];
			for (int k = 0; k < 8; k++)
				map[map[at + k * 1000]] = k;
		}
		barrier(CLK_LOCAL_MEM_FENCE);
	}
}
