/* The source of version1.bin, a program binary that every later release must load. Never rebuild that. */
constant int table[] = { 30, 10 };

kernel void get(global int *out)
{
	local int shared;
	shared = table[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	*out = shared + (int)sqrt(144.0f);
}
