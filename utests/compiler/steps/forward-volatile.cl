// CASE:
// BEFORE: store volatile i32
// BEFORE: load volatile i32
// AFTER-NOT: volatile
kernel void id(global int *p)
{
	volatile int i = get_global_id(0);
	p[i] = 1;
}

// CASE:
// BEFORE: load volatile i32
// UNCHANGED
kernel void delay(global int *p)
{
	volatile int i = 0;
	for (int n = 0; n < 100; n++)
		i++;
	p[get_global_id(0)] = i;
}

// CASE:
// BEFORE: load volatile float
// UNCHANGED
kernel void rounds(global float *p)
{
	volatile float product = p[get_global_id(0)] * 3;
	p[get_global_id(0)] = product + 1;
}

// CASE: forced_width=8
// BEFORE: load volatile i32
// UNCHANGED
kernel void escapes(global int *p, global ulong *where)
{
	volatile int i = get_global_id(0);
	*where = (ulong)&i;
	p[i] = 1;
}
