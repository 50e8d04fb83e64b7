// SHOWS-AFTER: vectorise

// CASE: forced_width=8 sse4.2 avx2 avx512
// BEFORE: sdiv i32
// AFTER-NOT: sdiv
// AFTER: sitofp <N x i32> %_ to <N x double>
// AFTER: fdiv <N x double>
// AFTER-NOT: sdiv
kernel void words(global int *p, global const int *q) { p[get_global_id(0)] /= q[get_global_id(0)]; }

// A quotient of 2^31 or more does not survive the signed conversion.
// CASE: forced_width=8
// BEFORE: udiv i32
// AFTER: uitofp <N x i32>
// AFTER: fptosi <N x double>
// AFTER-NEXT: icmp eq <N x i32> %_, <i32 1,
// AFTER-NEXT: select
kernel void unsigned_words(global uint *p, global const uint *q) { p[get_global_id(0)] /= q[get_global_id(0)]; }

// CASE: forced_width=8
// BEFORE: udiv i16
// AFTER: fdiv <N x float>
kernel void shorts(global ushort2 *p, global const ushort2 *q) { p[get_global_id(0)] /= q[get_global_id(0)]; }

// CASE: forced_width=8
// BEFORE: srem i32
// AFTER-NOT: fdiv <
// AFTER: fdiv double
// AFTER: fmul <N x double>
// AFTER-NOT: fdiv <
kernel void shared_divisor(global int *p, int n) { p[get_global_id(0)] %= n; }

// A double holds only small longs, so the integer division remains for the others.
// CASE: forced_width=8
// BEFORE: udiv i64
// AFTER: @llvm.vector.reduce.or
// AFTER: icmp ult i64
// AFTER-DAG: fdiv <N x double>
// AFTER-DAG: udiv i64
kernel void longs(global ulong *p, global const ulong *q) { p[get_global_id(0)] /= q[get_global_id(0)]; }

// CASE:
// BEFORE: sdiv <N x i32> %_, <i32 7,
// UNCHANGED
kernel void by_constant(global int *p) { p[get_global_id(0)] /= 7; }

// CASE: forced_width=8
// BEFORE: sdiv <N x i64> %_, <i64 -7,
// UNCHANGED
kernel void long_by_negative(global long *p) { p[get_global_id(0)] /= -7; }

// CASE: forced_width=8
// BEFORE: sdiv <N x i64> %_, <i64 1152921504606846977,
// UNCHANGED
kernel void long_by_large(global long *p) { p[get_global_id(0)] /= (1L << 60) + 1; }

// CASE:
// BEFORE: sdiv i32
// UNCHANGED
kernel void same_for_all(global int *p, int a, int b) { p[get_global_id(0)] = a / b; }
