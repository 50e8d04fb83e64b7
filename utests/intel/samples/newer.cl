/*
 * The source of newer-*.bin, program binaries built with -cl-std=CL3.0 by compilers that Debian 12 lacks:
 * ocloc 24.35 (legacy1) for skl, and 26.27 for tgl. Those pass the addresses of data as arguments, leave
 * zeroes out of the file, and give called functions their work-item's place in a record.
 */
constant int digits[] = { 1, 2, 3, 4 };
constant int zeroes[300] = { 0 };
global int hundred = 100;
global int totals[300];

kernel void data(global int *out)
{
	size_t i = get_global_id(0);

	out[i] = digits[i % 4] + zeroes[299 - i] + hundred + totals[299 - i];
	totals[299 - i] += i;
	if (out[i] < 0)
		hundred = 0;
}

int place(int depth)
{
	return depth ? place(depth - 1) * place(depth / 2) / place(0)
	             : 100 * get_local_size(0) + get_global_id(0);
}

kernel void calls(global int *out)
{
	out[get_global_id(0)] = place(out[get_global_id(0)] + 1);
}
