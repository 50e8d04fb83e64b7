/*
 * One item's part of a block of an image, which is so many raw bytes. x counts bytes too. An offset below 0
 * is for bytes that are not in the image.
 */
#include "image.h"

HELPER long row_bytes(image_ref image)
{
	return (long)image->width * image->pixel_bytes;
}

long __chronocl_locate_block_write(image_ref image, int x, int y, int bytes)
{
	bool is_inside = x >= 0 && (long)x + bytes <= row_bytes(image) && y >= 0 && y < image->height;
	return is_inside ? (long)(y * image->row_pitch) + x : -1;
}

/* Beyond an edge its row repeats, or its word, whatever the size of a texel. */
long __chronocl_locate_block_read(image_ref image, int x, int y, int bytes)
{
	long last = row_bytes(image) - bytes, at = x;
	if (x < 0)
		at = x & 3;
	else if (x > last)
		at = AT_LEAST(row_bytes(image) - 4 + (x & 3), 0);
	y = AT_MOST(AT_LEAST(y, 0), image->height - 1);
	return last < 0 ? -1 : (long)(y * image->row_pitch) + AT_MOST(at, last);
}

#define ADDRESS(Type) ((global Type *)((global uchar *)image->address + offset))
typedef ushort any_ushort __attribute__((aligned(1)));
typedef uint any_uint __attribute__((aligned(1)));
typedef ulong any_ulong __attribute__((aligned(1)));

ulong __chronocl_read_block(image_ref image, long offset, int bytes)
{
	if (RARELY(offset < 0))
		return 0;
	switch (bytes) {
	case 1: return *ADDRESS(uchar);
	case 2: return *ADDRESS(any_ushort);
	case 4: return *ADDRESS(any_uint);
	default: return *ADDRESS(any_ulong);
	}
}

void __chronocl_write_block(image_ref image, long offset, int bytes, ulong value)
{
	if (offset < 0)
		return;
	switch (bytes) {
	case 1: *ADDRESS(uchar) = value; break;
	case 2: *ADDRESS(any_ushort) = value; break;
	case 4: *ADDRESS(any_uint) = value; break;
	default: *ADDRESS(any_ulong) = value; break;
	}
}
