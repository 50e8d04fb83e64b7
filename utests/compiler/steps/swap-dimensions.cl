// SHOWS-AFTER: vectorise
// SET-BY: transposed

// CASE: transposed forced_width=8
// BEFORE-NOT: along dimension
// BEFORE: store float
// AFTER: along dimension 1
// AFTER: plan: store float: span;
// AFTER: store <N x float>
//
// CASE: forced_width=8
// BEFORE-NOT: along dimension
// BEFORE: store float
// UNCHANGED
kernel void columns(global float *p, int n) { p[get_global_id(0) * n + get_global_id(1)] = 1; }

// CASE: transposed forced_width=8
// BEFORE: store float
// AFTER: along dimension 2
// AFTER: plan: store float: span;
kernel void depth(global float *p, int n) { p[(get_global_id(0) * n + get_global_id(1)) * n + get_global_id(2)] = 1; }
