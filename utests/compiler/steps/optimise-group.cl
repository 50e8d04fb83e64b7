// The argument is read once, outside the loop over chunks.
// CASE:
// BEFORE: alloca
// BEFORE: phi i64
// BEFORE: load float
// AFTER: load float
// AFTER: phi i64
// AFTER-NOT: load float
// AFTER: store <N x float>
kernel void fill(global float *p, float x) { p[get_global_id(0)] = x; }

// Each chunk reads this for itself.
// CASE:
// BEFORE: alloca i64
// AFTER-NOT: alloca i64
// AFTER: load volatile float
// AFTER-NOT: phi
// AFTER: store <N x float>
kernel void is_volatile(global float *p, volatile global float *x) { p[get_global_id(0)] = *x; }

// The group loop always leaves something to improve, so only the reference mode keeps it as it is.
// CASE: reference
// ALONE: the reference mode
// BEFORE: alloca i64
// UNCHANGED
kernel void as_written(global float *p, float x) { p[get_global_id(0)] = x; }
