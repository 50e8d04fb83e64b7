/* vload_half and vstore_half. The aligned forms differ only in that three elements take the room of four. */
#include "type.h"

#define ROOM(n) (sizeof(half##n) / sizeof(half))

#define DECLARE_ACCESS(n)                               \
	BUILTIN half##n vload##n(size_t, const half *); \
	BUILTIN void vstore##n(half##n, size_t, half *);
EACH_VECTOR_WIDTH(DECLARE_ACCESS)

#define STORE_VECTOR(n, mode)                                                      \
	BUILTIN half##n convert_half##n##mode(VECTOR(n));                          \
	BUILTIN void vstore_half##n##mode(VECTOR(n) data, size_t offset, half *p)  \
	{                                                                          \
		vstore##n(convert_half##n##mode(data), offset, p);                 \
	}                                                                          \
	BUILTIN void vstorea_half##n##mode(VECTOR(n) data, size_t offset, half *p) \
	{                                                                          \
		vstore_half##n##mode(data, 0, p + offset * ROOM(n));               \
	}
#define STORES(mode)                                                   \
	BUILTIN half convert_half##mode(T);                            \
	BUILTIN void vstore_half##mode(T data, size_t offset, half *p) \
	{                                                              \
		p[offset] = convert_half##mode(data);                  \
	}                                                              \
	STORE_VECTOR(2, mode)                                          \
	STORE_VECTOR(3, mode)                                          \
	STORE_VECTOR(4, mode)                                          \
	STORE_VECTOR(8, mode)                                          \
	STORE_VECTOR(16, mode)
STORES()
STORES(_rte)
STORES(_rtn)
STORES(_rtp)
STORES(_rtz)

#if BITS == 32

BUILTIN float vload_half(size_t offset, const half *p)
{
	return p[offset];
}

#define LOAD_VECTOR(n)                                                         \
	BUILTIN float##n vload_half##n(size_t offset, const half *p)           \
	{                                                                      \
		return __builtin_convertvector(vload##n(offset, p), float##n); \
	}                                                                      \
	BUILTIN float##n vloada_half##n(size_t offset, const half *p)          \
	{                                                                      \
		return vload_half##n(0, p + offset * ROOM(n));                 \
	}
EACH_VECTOR_WIDTH(LOAD_VECTOR)

#endif
