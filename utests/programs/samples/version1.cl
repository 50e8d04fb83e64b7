/* The source of the binaries beside it, which every later release must load. Never rebuild those. */
constant int table[] = { 30, 10 };

kernel void get(global int *out)
{
	local int shared;
	shared = table[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	*out = shared + (int)sqrt(144.0f);
}
