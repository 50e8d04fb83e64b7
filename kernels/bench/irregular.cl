/* Sparse data, loops whose length differs between neighbours, and private arrays. */

// bench: sparse_rows size=131072x1 group=64x1 n=65535 in=bits out=bits
kernel void sparse_rows(global uint *out, global const uint *entries, global const uint *vector, int n)
{
	int row = get_global_id(0), first = row * 32, end = first + 1 + vector[row] % 32;
	uint sum = 0;
	for (int k = first; k < end; k++)
		sum += (entries[k] >> 20) * vector[entries[k] & n];
	out[row] = sum;
}

// bench: tree_descent size=262144x1 group=0x0 n=65536 in=bits out=bits
kernel void tree_descent(global uint *out, global const uint *splits, global const uint *keys, int n)
{
	uint key = keys[get_global_id(0)], node = 1;
	while (node < n) {
		node = 2 * node + (key > splits[node]);
		key = rotate(key, 5u);
	}
	out[get_global_id(0)] = node;
}

// bench: collatz size=131072x1 group=0x0 n=500 in=bits out=bits
kernel void collatz(global uint *out, global const uint *seeds, global const uint *unused, int n)
{
	uint value = seeds[get_global_id(0)] % 50000 + 1;
	int steps = 0;
	for (; value != 1 && steps < n; steps++)
		value = value & 1 ? 3 * value + 1 : value / 2;
	out[get_global_id(0)] = steps;
}

// bench: julia size=768x768 group=16x16 n=200 in=float out=float
kernel void julia(global float *out, global const float *unused, global const float *unused_too, int n)
{
	int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0), step = 0;
	float re = 3.0f * x / side - 1.5f, im = 3.0f * y / side - 1.5f;
	for (; step < n && re * re + im * im < 4; step++) {
		float next = re * re - im * im - 0.123f;
		im = 2 * re * im + 0.745f;
		re = next;
	}
	out[y * side + x] = step;
}

// bench: insertion_median size=131072x1 group=64x1 n=15 in=bits out=bits
kernel void insertion_median(global uint *out, global const uint *samples, global const uint *unused, int n)
{
	int i = get_global_id(0);
	uint sorted[16];
	for (int count = 0; count < n; count++) {
		uint sample = samples[i + count];
		int slot = count;
		for (; slot > 0 && sorted[slot - 1] > sample; slot--)
			sorted[slot] = sorted[slot - 1];
		sorted[slot] = sample;
	}
	out[i] = sorted[n / 2];
}

// bench: edit_distance size=16384x1 group=64x1 n=31 in=bits out=bits
kernel void edit_distance(global int *out, global const uchar *text, global const uchar *word, int n)
{
	int i = get_global_id(0), costs[32];
	for (int k = 0; k <= n; k++)
		costs[k] = k;
	for (int row = 1; row <= n; row++) {
		int diagonal = costs[0], letter = text[i * n + row - 1] & 3;
		costs[0] = row;
		for (int k = 1; k <= n; k++) {
			int replaced = diagonal + (letter != (word[k - 1] & 3));
			diagonal = costs[k];
			costs[k] = min(replaced, min(costs[k], costs[k - 1]) + 1);
		}
	}
	out[i] = costs[n];
}

// bench: find_text size=4194304x1 group=0x0 n=8 in=bits out=bits
kernel void find_text(global uchar *out, global const uchar *text, global const uchar *word, int n)
{
	int i = get_global_id(0), matched = 0;
	while (matched < n && (text[i + matched] & 7) == (word[matched] & 7))
		matched++;
	if (matched > 1)
		out[i] = matched;
}

// bench: trial_division size=32768x1 group=0x0 n=1000001 in=bits out=bits
kernel void trial_division(global uint *out, global const uint *unused, global const uint *unused_too, int n)
{
	uint number = n + 2 * get_global_id(0), divisor = 3;
	while (divisor * divisor <= number && number % divisor)
		divisor += 2;
	out[get_global_id(0)] = divisor;
}

// bench: byte_table size=4194304x1 group=0x0 n=0 in=bits out=bits
kernel void byte_table(global uchar *out, global const uchar *bytes, global const uchar *table, int n)
{
	out[get_global_id(0)] = table[bytes[get_global_id(0)]];
}

// bench: checksum_rows size=16384x1 group=0x0 n=256 in=bits out=bits
kernel void checksum_rows(global uint *out, global const uchar *bytes, global const uint *table, int n)
{
	int row = get_global_id(0);
	uint sum = ~0u;
	for (int k = 0; k < n; k++)
		sum = table[(sum ^ bytes[row * n + k]) & 255] ^ sum >> 8;
	out[row] = sum;
}
