// CASE:
// BEFORE: load <4 x float>
// BEFORE: store <4 x float>
// AFTER-NOT: load <4 x float>
// AFTER: getelementptr float, ptr addrspace(1) %_, i64 2
// AFTER: store float 1.0
kernel void one(global float4 *p) { p[get_global_id(0)].z = 1; }

// CASE:
// BEFORE: store volatile <4 x i32>
// AFTER-NOT: load volatile
// AFTER: i64 0
// AFTER-NEXT: store volatile i32
// AFTER: i64 3
// AFTER-NEXT: store volatile i32
// AFTER-NOT: store volatile
kernel void several(volatile global int4 *p) { p[get_global_id(0)].wx = (int2)(1, 2); }

// CASE:
// BEFORE: store <4 x float>
// UNCHANGED
kernel void whole(global float4 *p)
{
	float4 v = p[get_global_id(0)];
	v.z = 1;
	p[get_global_id(0)] = v;
}
