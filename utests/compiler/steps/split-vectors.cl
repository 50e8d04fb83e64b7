// CASE:
// BEFORE: fadd <2 x float>
// AFTER-NOT: fadd <2 x float>
// AFTER-COUNT-2: fadd float
// AFTER-NOT: fadd <2 x float>
kernel void pairs(global float2 *p, global const float2 *q) { p[get_global_id(0)] += q[get_global_id(0)]; }

// CASE:
// BEFORE: vectors are kept whole
// BEFORE: fadd <8 x float>
// UNCHANGED
kernel void kept_whole(global float8 *p, global const float8 *q) { p[get_global_id(0)] += q[get_global_id(0)]; }

// CASE:
// BEFORE: fadd float
// UNCHANGED
kernel void scalars(global float *p, global const float *q) { p[get_global_id(0)] += q[get_global_id(0)]; }
