/* Dense linear algebra and stencils. bench/kernels.c explains the "bench" lines. */

// bench: matmul size=512x512 group=16x16 n=512 in=float out=float
kernel void matmul(global float *out, global const float *a, global const float *b, int n)
{
	int column = get_global_id(0), row = get_global_id(1);
	float sum = 0;
	for (int k = 0; k < n; k++)
		sum += a[row * n + k] * b[k * n + column];
	out[row * n + column] = sum;
}

#define TILE 16

// bench: matmul_tiled size=512x512 group=16x16 n=512 in=float out=float
kernel void matmul_tiled(global float *out, global const float *a, global const float *b, int n)
{
	local float a_tile[TILE][TILE], b_tile[TILE][TILE];
	int x = get_local_id(0), y = get_local_id(1);
	int column = get_global_id(0), row = get_global_id(1);
	float sum = 0;
	for (int base = 0; base < n; base += TILE) {
		a_tile[y][x] = a[row * n + base + x];
		b_tile[y][x] = b[(base + y) * n + column];
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int k = 0; k < TILE; k++)
			sum += a_tile[y][k] * b_tile[k][x];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	out[row * n + column] = sum;
}

/* Each work-item walks a row of its own. */
// bench: matvec size=4096x1 group=0x0 n=2048 in=float out=float
kernel void matvec(global float *out, global const float *matrix, global const float *vector, int n)
{
	int row = get_global_id(0);
	float sum = 0;
	for (int k = 0; k < n; k++)
		sum += matrix[row * n + k] * vector[k];
	out[row] = sum;
}

// bench: transpose size=2048x2048 group=16x16 n=2048 in=float out=float
kernel void transpose(global float *out, global const float *a, global const float *unused, int n)
{
	local float tile[TILE][TILE + 1];
	int x = get_local_id(0), y = get_local_id(1);
	int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
	tile[y][x] = a[(top + y) * n + left + x];
	barrier(CLK_LOCAL_MEM_FENCE);
	out[(left + y) * n + top + x] = tile[x][y];
}

// bench: heat_2d size=2048x2048 group=0x0 n=2048 in=float out=float
kernel void heat_2d(global float *out, global const float *now, global const float *source, int n)
{
	int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
	if (x == 0 || y == 0 || x == n - 1 || y == n - 1)
		return;
	float around = now[i - 1] + now[i + 1] + now[i - n] + now[i + n];
	out[i] = now[i] + 0.2f * (around - 4 * now[i]) + source[i];
}

/* Marches along z with the column's values in registers. */
// bench: wave_3d size=160x160 group=32x4 n=160 in=float out=float
kernel void wave_3d(global float *out, global const float *now, global const float *before, int n)
{
	int x = get_global_id(0), y = get_global_id(1), plane = n * n;
	if (x < 1 || y < 1 || x > n - 2 || y > n - 2)
		return;
	int i = plane + y * n + x;
	float below = now[i - plane], here = now[i];
	for (int z = 1; z < n - 1; z++, i += plane) {
		float above = now[i + plane];
		float curve = below + above + now[i - 1] + now[i + 1] + now[i - n] + now[i + n] - 6 * here;
		out[i] = 2 * here - before[i] + 0.1f * curve;
		below = here;
		here = above;
	}
}

// bench: fir size=524288x1 group=128x1 n=64 in=float out=float
kernel void fir(global float *out, global const float *signal, global const float *taps, int n)
{
	uint i = get_global_id(0);
	float sum = 0;
	for (int k = 0; k < n; k++)
		sum += taps[k] * signal[i + k];
	out[i] = sum;
}

// bench: matmul_transposed size=384x384 group=0x0 n=384 in=float out=float
kernel void matmul_transposed(global float *out, global const float *a, global const float *b, int n)
{
	int column = get_global_id(0), row = get_global_id(1);
	float sum = 0;
	for (int k = 0; k < n; k++)
		sum += a[row * n + k] * b[column * n + k];
	out[row * n + column] = sum;
}

// bench: heat_rows_first size=2048x2048 group=0x0 n=2048 in=float out=float
kernel void heat_rows_first(global float *out, global const float *a, global const float *unused, int n)
{
	int row = get_global_id(0), column = get_global_id(1), i = row * n + column;
	if (row > 0 && column > 0 && row < n - 1 && column < n - 1)
		out[i] = 0.25f * (a[i - n] + a[i - 1] + a[i + 1] + a[i + n]);
}

// bench: row_sums size=2048x1 group=0x0 n=2048 in=float out=float
kernel void row_sums(global float *out, global const float *a, global const float *unused, int n)
{
	int row = get_global_id(0);
	float sum = 0;
	for (int k = 0; k < n; k++)
		out[row * n + k] = sum += a[row * n + k];
}
