#define ID get_global_id(0)

// CASE: sse2 avx2 avx512
// BEFORE: load <2 x float>
// AFTER-NOT: load <2 x float>
// AFTER-COUNT-3: load float
//
// Accesses are counted as the program makes them.
// CASE: counting warps forced_width=32
// BEFORE: load <2 x float>
// UNCHANGED
kernel void shared(global float *p, global const float2 *line)
{
	float2 v = *line;
	p[ID] = p[ID] * v.x + v.y;
}

// CASE:
// BEFORE: load <2 x float>
// UNCHANGED
kernel void of_each_item(global float *p, global const float2 *line)
{
	float2 v = line[ID];
	p[ID] = p[ID] * v.x + v.y;
}

// CASE:
// BEFORE: load volatile <2 x float>
// UNCHANGED
kernel void is_volatile(global float *p, volatile global float2 *line)
{
	float2 v = *line;
	p[ID] = p[ID] * v.x + v.y;
}
