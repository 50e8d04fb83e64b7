/*
 * Copies and fills on the GPU. A work-item moves 16 bytes of one row. A fill is a copy whose source has no
 * pitch and repeats every (from_mask + 1) bytes. src/intel/transfer.c builds the argument.
 */
struct shape {
	ulong to_row, to_slice, from_row, from_slice;
	ulong width, height, from_mask;
};

static bool locate(struct shape shape, global uchar **to, global const uchar **from, uint *bytes)
{
	ulong x = get_global_id(0) * 16, y = get_global_id(1), z = get_global_id(2);

	*to += z * shape.to_slice + y * shape.to_row + x;
	*from += z * shape.from_slice + y * shape.from_row + (x & shape.from_mask);
	*bytes = min(shape.width - x, 16UL);
	return x < shape.width && y < shape.height;
}

/* Every address, pitch and width is a multiple of 16. */
kernel void move_aligned(global uchar *to, global const uchar *from, struct shape shape)
{
	uint bytes;

	if (locate(shape, &to, &from, &bytes))
		*(global uint4 *)to = *(global const uint4 *)from;
}

kernel void move_any(global uchar *to, global const uchar *from, struct shape shape)
{
	uint bytes;

	if (!locate(shape, &to, &from, &bytes))
		return;
	if (bytes == 16) {
		vstore16(vload16(0, from), 0, to);
		return;
	}
	for (uint i = 0; i < bytes; i++)
		to[i] = from[i];
}
