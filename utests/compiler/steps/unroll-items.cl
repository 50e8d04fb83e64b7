// SHOWS-AFTER: optimise-group

// CASE: sse4.2
// ALONE: the work-items' memory or branches lie far apart
// BEFORE: store i8
// BEFORE-NOT: store i8
// AFTER-COUNT-4: store i8
kernel void looks_up(global uchar *out, global const uchar *in, global const uchar *table)
{
	out[get_global_id(0)] = table[in[get_global_id(0)]];
}

// CASE:
// BEFORE: store <N x i32>
// UNCHANGED
kernel void in_lanes(global int *p) { p[get_global_id(0)] = 1; }

// CASE: forced_width=1
// ALONE: a width of 1
// BEFORE: store i32
// UNCHANGED
kernel void has_loop(global int *p, int n)
{
	while (p[get_global_id(0)] % n)
		p[get_global_id(0)] /= 3;
}
