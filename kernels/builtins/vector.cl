/* Loading, storing and choosing between vectors. */
#include "type.h"

/* One access, aligned only as an element is. */
#define LOAD_AND_STORE(n)                                                   \
	typedef VECTOR(n) unaligned##n __attribute__((aligned(sizeof(T)))); \
	BUILTIN VECTOR(n) vload##n(size_t offset, const T *p)               \
	{                                                                   \
		return ((const unaligned##n *)p)[offset];                   \
	}                                                                   \
	BUILTIN void vstore##n(VECTOR(n) data, size_t offset, T *p)         \
	{                                                                   \
		((unaligned##n *)p)[offset] = data;                         \
	}
LOAD_AND_STORE(2)
LOAD_AND_STORE(4)
LOAD_AND_STORE(8)
LOAD_AND_STORE(16)

BUILTIN VECTOR(3) vload3(size_t offset, const T *p)
{
	p += 3 * offset;
	return (VECTOR(3))(p[0], p[1], p[2]);
}

BUILTIN void vstore3(VECTOR(3) data, size_t offset, T *p)
{
	p += 3 * offset;
	p[0] = data.x;
	p[1] = data.y;
	p[2] = data.z;
}

BUILTIN T bitselect(T a, T b, T mask)
{
	return from_bits((bits_of(a) & ~bits_of(mask)) | (bits_of(b) & bits_of(mask)));
}

/* Like select, the operator tests a scalar against zero and a vector by its highest bits. */
#define SELECT(n)                                                           \
	BUILTIN VECTOR(n) select(VECTOR(n) a, VECTOR(n) b, JOIN(S, n) mask) \
	{                                                                   \
		return mask ? b : a;                                        \
	}                                                                   \
	BUILTIN VECTOR(n) select(VECTOR(n) a, VECTOR(n) b, JOIN(U, n) mask) \
	{                                                                   \
		return select(a, b, __builtin_astype(mask, JOIN(S, n)));    \
	}
EACH_WIDTH(SELECT)

#if T_IS_SIGNED_INTEGER

BUILTIN int any(T x)
{
	return x < 0;
}

BUILTIN int all(T x)
{
	return x < 0;
}

#define ANY_AND_ALL(n)                                                        \
	BUILTIN int any(VECTOR(n) v)                                          \
	{                                                                     \
		T merged = 0;                                                 \
		_Pragma("unroll") for (int i = 0; i < n; i++) merged |= v[i]; \
		return merged < 0;                                            \
	}                                                                     \
	BUILTIN int all(VECTOR(n) v)                                          \
	{                                                                     \
		return !any(~v);                                              \
	}
EACH_VECTOR_WIDTH(ANY_AND_ALL)

#endif
