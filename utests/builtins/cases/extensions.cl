#include "check.h"

#define SUM_OF_PRODUCTS(a, b) (a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w)

CASE(dot_products_follow_the_signs_of_their_bytes)
{
	for (uint i = get_global_id(0); i < 4096; i += get_global_size(0)) {
		uint x = i < 4 ? 0x80808080 - i % 2 * 0x81818181 : i * 2654435761u, y = i < 4 ? x : x * x + i;
		uchar4 ua = as_uchar4(x), ub = as_uchar4(y);
		char4 sa = as_char4(x), sb = as_char4(y);
		CHECK(dot(ua, ub) == SUM_OF_PRODUCTS(ua, ub) && dot(sa, sb) == SUM_OF_PRODUCTS(sa, sb));
		CHECK(dot(ua, sb) == SUM_OF_PRODUCTS(ua, sb) &&
		      dot_4x8packed_su_int(x, y) == SUM_OF_PRODUCTS(sa, ub));
		CHECK(dot_acc_sat(ua, ub, UINT_MAX - 70000) == add_sat(dot(ua, ub), UINT_MAX - 70000));
		CHECK(dot_acc_sat_4x8packed_ss_int(x, y, INT_MIN + 9) == add_sat(dot(sa, sb), INT_MIN + 9));
	}
}

CASE(bit_fields_may_be_empty_or_whole)
{
	CHECK(bitfield_insert(HIDE(0x12345678), 0xabc, 8, 8) == 0x1234bc78);
	CHECK(bitfield_insert(HIDE(5ul), 9ul, 64, HIDE(0)) == 5 &&
	      bitfield_insert(HIDE(5u), 9u, 0, HIDE(32)) == 9);
	CHECK(bitfield_extract_signed((uchar)HIDE(0x68), 3, 4) == -3);
	CHECK(bitfield_extract_unsigned((char)HIDE(-1), 3, 4) == 15 &&
	      bitfield_extract_unsigned(-1, 32, HIDE(0)) == 0);
	CHECK_ALL(bitfield_extract_signed((short2)(HIDE(-2), 6), 0, 16) == (short2)(-2, 6));
	CHECK_ALL(bit_reverse((ushort2)(HIDE(1), 0x1234)) == (ushort2)(0x8000, 0x2c48));
}

#define COUNT_UP(space, Type, variable)                                            \
	do {                                                                       \
		space atomic_##Type *total = (space atomic_##Type *)(variable);    \
		if (id == 0)                                                       \
			atomic_store(total, (Type)0);                              \
		barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);               \
		atomic_fetch_add_explicit(total, (Type)1.5, memory_order_relaxed); \
		CHECK(atomic_fetch_sub(total, (Type)0.5) >= (Type)1.5);            \
		barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);               \
		CHECK(atomic_fetch_max(total, (Type)NAN) == size);                 \
		barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);               \
		atomic_fetch_min(total, (Type) - id);                              \
		barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);               \
		CHECK(atomic_load(total) == 1 - size);                             \
	} while (0)

CASE(reals_have_atomic_arithmetic)
{
	local double shared[2];
	global double *own = (global double *)memory + 3 * get_group_id(0);
	int id = get_local_id(0), size = get_local_size(0);
	COUNT_UP(global, half, own);
	COUNT_UP(global, float, own + 1);
	COUNT_UP(global, double, own + 2);
	COUNT_UP(local, half, shared);
	COUNT_UP(local, float, shared + 1);
}
