// SHOWS-AFTER: vectorise

// 2^(8 + 5) / 21 is 390.1.
// CASE: forced_width=8 sse2 avx2 avx512
// BEFORE: urem <N x i32>
// AFTER: mul <N x i32> %_, <i32 391,
// AFTER-NEXT: lshr <N x i32> %_, <i32 13,
// AFTER-NOT: urem
kernel void tile(global uint *p) { p[get_global_id(0)] = (p[get_global_id(0)] >> 24) % 21; }

// CASE: forced_width=8
// BEFORE: udiv <N x i32>
// UNCHANGED
kernel void too_large(global uint *p) { p[get_global_id(0)] = (p[get_global_id(0)] >> 15) / 21; }

// CASE: forced_width=8
// BEFORE: sdiv <N x i32>
// UNCHANGED
kernel void negative(global int *p) { p[get_global_id(0)] = (p[get_global_id(0)] >> 24) * 1000 / 21; }
