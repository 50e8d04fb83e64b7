/* Image filters and other work on bytes. */

// bench: blur_5x5 size=1024x1024 group=16x16 n=1024 in=float out=float
kernel void blur_5x5(global float *out, global const float *image, global const float *weights, int n)
{
	int x = get_global_id(0), y = get_global_id(1);
	float sum = 0;
	for (int dy = -2; dy <= 2; dy++) {
		for (int dx = -2; dx <= 2; dx++) {
			float pixel = image[clamp(y + dy, 0, n - 1) * n + clamp(x + dx, 0, n - 1)];
			sum += weights[(dy + 2) * 5 + dx + 2] * pixel;
		}
	}
	out[y * n + x] = sum;
}

// bench: sobel_bytes size=2048x2048 group=0x0 n=2050 in=bits out=bits
kernel void sobel_bytes(global uchar *out, global const uchar *image, global const uchar *unused, int n)
{
	int i = (get_global_id(1) + 1) * n + get_global_id(0) + 1;
	global const uchar *up = image + i - n, *level = image + i, *down = image + i + n;
	int across = up[1] + 2 * level[1] + down[1] - up[-1] - 2 * level[-1] - down[-1];
	int along = down[-1] + 2 * down[0] + down[1] - up[-1] - 2 * up[0] - up[1];
	out[i] = convert_uchar_sat((abs(across) + abs(along)) / 4);
}

// bench: rgb_to_grey size=4194304x1 group=0x0 n=0 in=bits out=bits
kernel void rgb_to_grey(global uchar *out, global const uchar *rgb, global const uchar *unused, int n)
{
	int i = get_global_id(0);
	out[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2] + 128) >> 8;
}

// bench: yuv_to_green size=2048x2048 group=0x0 n=2048 in=bits out=bits
kernel void yuv_to_green(global uchar *out, global const uchar *luma, global const uchar *chroma, int n)
{
	int x = get_global_id(0), y = get_global_id(1), pair = y / 2 * n + (x & ~1);
	int tint = 88 * (chroma[pair] - 128) + 183 * (chroma[pair + 1] - 128);
	out[y * n + x] = convert_uchar_sat(luma[y * n + x] - (tint >> 8));
}

// bench: alpha_blend size=2097152x1 group=256x1 n=0 in=bits out=bits
kernel void alpha_blend(global uchar4 *out, global const uchar4 *front, global const uchar4 *back, int n)
{
	size_t i = get_global_id(0);
	ushort4 over = convert_ushort4(front[i]), under = convert_ushort4(back[i]);
	out[i] = convert_uchar4((over * over.w + under * (ushort)(255 - over.w)) >> 8);
}

// bench: bilateral size=512x512 group=16x8 n=520 in=float out=float
kernel void bilateral(global float *out, global const float *image, global const float *unused, int n)
{
	int i = (get_global_id(1) + 3) * n + get_global_id(0) + 3;
	float centre = image[i], sum = 0, total = 0;
	for (int dy = -3; dy <= 3; dy++) {
		for (int dx = -3; dx <= 3; dx++) {
			float pixel = image[i + dy * n + dx], step = pixel - centre;
			float weight = exp(-0.1f * (dx * dx + dy * dy) - 8 * step * step);
			sum += weight * pixel;
			total += weight;
		}
	}
	out[i] = sum / total;
}

// bench: rotate_image size=1024x1024 group=16x16 n=1024 in=image out=float
kernel void rotate_image(global float4 *out, read_only image2d_t image, global const uint *unused, int n)
{
	const sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
	int x = get_global_id(0), y = get_global_id(1);
	float2 offset = (float2)(x, y) - 0.5f * n;
	float2 turned = (float2)(0.96f * offset.x - 0.28f * offset.y, 0.28f * offset.x + 0.96f * offset.y);
	out[y * n + x] = read_imagef(image, smooth, turned + 0.5f * n);
}

// bench: dilate_image size=1024x1024 group=0x0 n=1024 in=image out=float
kernel void dilate_image(global float4 *out, read_only image2d_t image, global const uint *unused, int n)
{
	const sampler_t nearest =
		CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	float4 brightest = 0;
	for (int dy = -1; dy <= 1; dy++) {
		for (int dx = -1; dx <= 1; dx++)
			brightest = fmax(brightest, read_imagef(image, nearest, at + (int2)(dx, dy)));
	}
	out[at.y * n + at.x] = brightest;
}
