// CASE: sse2
// BEFORE: fmul <N x float>
// AFTER: call {{.*}}@Sleef_cinz_lgammaf4_u10sse2(
//
// CASE: sse4.2
// BEFORE: fmul <N x float>
// AFTER: call {{.*}}@Sleef_cinz_lgammaf4_u10sse4(
//
// CASE: avx2
// BEFORE: fmul <N x float>
// AFTER: call {{.*}}@Sleef_finz_lgammaf8_u10avx2(
//
// CASE: avx512
// BEFORE: fmul <N x float>
// AFTER: call {{.*}}@Sleef_finz_lgammaf16_u10avx512f(
kernel void library(global float *p) { p[get_global_id(0)] = lgamma(3 * p[get_global_id(0)]); }

// CASE:
// BEFORE: @llvm.sqrt
// UNCHANGED
kernel void instruction(global float *p) { p[get_global_id(0)] = sqrt(p[get_global_id(0)]); }
