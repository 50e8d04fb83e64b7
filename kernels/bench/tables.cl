/* Look-ups and updates at addresses that come from the data. */

// bench: float_sums size=262144x1 group=64x1 n=4096 in=float out=float
kernel void float_sums(global float *out, global const float *terms, global const float *unused, int n)
{
	uint i = get_global_id(0);
	volatile global uint *sum = (volatile global uint *)out + (i * 2654435761u >> 8) % n;
	uint old, found = *sum;
	do {
		old = found;
		found = atomic_cmpxchg(sum, old, as_uint(as_float(old) + terms[i]));
	} while (found != old);
}

uint look_up_column(global const uint *tables, uint4 words)
{
	return tables[words.x >> 24] ^ tables[256 + (words.y >> 16 & 255)] ^
	       tables[512 + (words.z >> 8 & 255)] ^ tables[768 + (words.w & 255)];
}

// bench: table_cipher size=65536x1 group=64x1 n=10 in=bits out=bits
kernel void table_cipher(global uint4 *out, global const uint4 *blocks, global const uint *tables, int n)
{
	uint4 state = blocks[get_global_id(0)];
	for (int round = 0; round < n; round++)
		state = vload4(round, tables + 1024) ^
		        (uint4)(look_up_column(tables, state), look_up_column(tables, state.yzwx),
		                look_up_column(tables, state.zwxy), look_up_column(tables, state.wxyz));
	out[get_global_id(0)] = state;
}

// bench: mode_of_columns size=8192x1 group=64x1 n=256 in=bits out=bits
kernel void mode_of_columns(global uint *out, global const uint *words, global const uint *unused, int n)
{
	uint counts[64] = { 0 }, i = get_global_id(0), most = 0;
	for (int k = 0; k < n; k++)
		counts[words[k * get_global_size(0) + i] % 64]++;
	for (int k = 0; k < 64; k++)
		most = max(most, counts[k] * 64 + k);
	out[i] = most;
}

// bench: mode_of_rows size=8192x1 group=64x1 n=256 in=bits out=bits
kernel void mode_of_rows(global uint *out, global const uchar *bytes, global const uint *unused, int n)
{
	uint counts[256] = { 0 }, i = get_global_id(0), most = 0;
	for (int k = 0; k < n; k++)
		counts[bytes[i * n + k]]++;
	for (int k = 0; k < 256; k++)
		most = max(most, counts[k] * 256 + k);
	out[i] = most;
}

// bench: gather_if size=2097152x1 group=64x1 n=65535 in=bits out=bits
kernel void gather_if(global uint *out, global const uint *keys, global const uint *table, int n)
{
	uint key = keys[get_global_id(0)];
	if (key >> 31)
		out[get_global_id(0)] = table[key & n];
}
