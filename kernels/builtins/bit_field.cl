/* cl_khr_extended_bit_ops. A shift takes its count modulo the width, so a field of no bits is a case apart.
 */
#include "type.h"

/* The field, in the highest bits. */
HELPER U raise_field(T base, uint offset, uint count)
{
	return bits_of(base) << (BITS - offset - count);
}

BUILTIN S bitfield_extract_signed(T base, uint offset, uint count)
{
	return count ? (S)raise_field(base, offset, count) >> (BITS - count) : 0;
}

BUILTIN U bitfield_extract_unsigned(T base, uint offset, uint count)
{
	return count ? raise_field(base, offset, count) >> (BITS - count) : 0;
}

BUILTIN T bitfield_insert(T base, T insert, uint offset, uint count)
{
	U field = count ? (U)-1 >> (BITS - count) << offset : 0;
	return from_bits((bits_of(base) & ~field) | (bits_of(insert) << offset & field));
}

BUILTIN T bit_reverse(T base)
{
	return from_bits(JOIN(__builtin_bitreverse, BITS)(bits_of(base)));
}
