#define ID get_global_id(0)
#define MAJORITY(a, b, c) ((a) & (b) | ((a) ^ (b)) & (c))

// CASE: avx512 forced_width=32
// BEFORE: or {{.*}}<32 x i32>
// AFTER-NOT: = {{and|or|xor}} <32 x i32>
// AFTER-COUNT-2: @llvm.x86.avx512.pternlog.d.512({{.*}}, i32 232)
// AFTER-NOT: = {{and|or|xor}} <32 x i32>
//
// CASE: avx2 forced_width=32
// BEFORE: or {{.*}}<32 x i32>
// UNCHANGED
//
// Half a register.
// CASE: avx512 forced_width=8
// BEFORE: or {{.*}}<8 x i32>
// UNCHANGED
kernel void majority(global uint *a, global uint *b, global uint *c) { a[ID] = MAJORITY(a[ID], b[ID], c[ID]); }

// CASE: avx512 forced_width=1
// ALONE: a width of 1
// BEFORE: or {{.*}}<8 x i64>
// AFTER: @llvm.x86.avx512.pternlog.q.512({{.*}}, i32 232)
kernel void own_vectors(global ulong8 *a, global ulong8 *b, global ulong8 *c) { a[ID] = MAJORITY(a[ID], b[ID], c[ID]); }

// CASE: avx512 forced_width=16
// BEFORE: xor <16 x i32>
// UNCHANGED
kernel void four_inputs(global uint *a, global uint *b, global uint *c, global uint *d)
{
	a[ID] = (a[ID] & b[ID]) ^ (c[ID] | d[ID]);
}

// The back end joins two operations by itself.
// CASE: avx512 forced_width=16
// BEFORE: xor <16 x i32>
// UNCHANGED
kernel void parity(global uint *a, global uint *b, global uint *c) { a[ID] ^= b[ID] ^ c[ID]; }
