// SHOWS-AFTER: vectorise

// CASE: sse2 sse4.2 avx2 avx512
// BEFORE: plan: load float: {{(windows or )?gather|unrolled}};
// AFTER: plan: load float: span if the pattern holds, else {{(windows or )?gather|unrolled}};
// AFTER: icmp ne <N x i32>
// AFTER: shufflevector {{.*}} <i32 0, i32 0, i32 1, i32 1
kernel void halves(global float *out, global const float *in) { out[get_global_id(0)] = in[get_global_id(0) / 2]; }

// CASE:
// BEFORE: plan: load float: gather;
// AFTER: shufflevector {{.*}} <i32 1, i32 0, i32 3, i32 2
kernel void partners(global float *out, global const float *in) { out[get_global_id(0)] = in[get_global_id(0) ^ 1]; }

// The span could reach past what the active lanes read.
// CASE: forced_width=8
// BEFORE: plan: load float: gather; under a mask: gather
// UNCHANGED
kernel void masked(global int *p, global const float *in)
{
	if (p[get_global_id(0)])
		p[0] = in[get_global_id(0) / 2];
}

// CASE: forced_width=8
// BEFORE: plan: store float: loop
// UNCHANGED
kernel void stores(global float *out) { out[get_global_id(0) ^ 1] = 1; }

// The order would depend on where the chunk starts.
// CASE: forced_width=8
// BEFORE: plan: load float: gather;
// UNCHANGED
kernel void thirds(global float *out, global const float *in) { out[get_global_id(0)] = in[(uint)get_global_id(0) / 3]; }

// CASE: forced_width=8
// BEFORE: plan: load float: gather;
// UNCHANGED
kernel void far_apart(global float *out, global const float *in) { out[get_global_id(0)] = in[get_global_id(0) / 2 * 1000]; }

// CASE: forced_width=8
// BEFORE: load volatile float
// UNCHANGED
kernel void is_volatile(global float *out, volatile global float *in) { out[get_global_id(0)] = in[get_global_id(0) / 2]; }
