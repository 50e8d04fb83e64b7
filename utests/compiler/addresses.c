/* The order and the addresses of a work-item's own accesses are the same in lanes as in the source. */
#include "body.h"

#include <stdio.h>
#include <stdlib.h>

TEST(a_loop_reads_what_earlier_trips_stored)
{
	force_lanes(true);
	for (int lag = -3; lag <= 9; lag++) {
		cl_uint row[ROW] = { 0 }, sum = 1;
		for (int j = 4; j < 40; j++) {
			row[j + lag] = sum;
			sum = sum * 3 + row[j];
		}
		char body[256];
		snprintf(body, sizeof body,
		         "uint sum = 1; for (int j = 4; j < get_local_size(0) - 24; j++) {"
		         "row[j + %d] = sum; sum = sum * 3 + row[j]; } out[i] = sum;",
		         lag);
		assert_each(body, 64, (cl_int)sum);
	}
	force_lanes(false);
}

TEST(an_idle_lanes_index_may_wrap)
{
	force_lanes(true);
	assert_each("uint slot = (i - 5u) * 2654435761u + 1; if (slot < 4) out[slot] = i;", 64,
	            i == 1 ? 5 : 0);
	assert_each("if (i == 60) out[(i - 60L) * 100000000 + get_global_offset(0)] = 7;", 64, i ? 0 : 7);
	assert_each("row[0] = i; uint slot = (i - 7u) * 0x30000001u; if (slot < 1) out[i] = row[slot] + 1;",
	            64, i == 7 ? 8 : 0);
	assert_each("uint slot = (i - 9u) * 0x0c000001u; if (slot < 2) out[i] = atomic_inc(out + slot) + 2;",
	            64,
	            i == 0   ? 1
	            : i == 9 ? 2
	                     : 0);
	force_lanes(false);
}

TEST(a_pointer_may_be_advanced_hundreds_of_times)
{
	assert_each("local int tile[1024]; int id = get_local_id(0), sum = 0, step = get_work_dim();"
	            "for (int j = id; j < 1024; j += 16) tile[j] = j; barrier(CLK_LOCAL_MEM_FENCE);"
	            "local int *start = tile; for (int pass = 0; pass <= step; pass++, start += 32) {"
	            "local int *p = start + id; _Pragma(\"unroll\") for (int j = 0; j < 400; j++, p += step)"
	            "sum += *p - id; } out[i] = sum;",
	            16, 399 * 400 + 32 * 400);
}

/* LLVM's strength reduction takes minutes and gigabytes over this, which would pass the limit. */
TEST(a_loop_may_follow_a_long_chain_of_pointers)
{
	setenv("CHRONOCL_COMPILER_MB", "1024", 1);
	setenv("CHRONOCL_CPU_WIDTH", "1", 1);
	assert_each("global ushort *start = (global ushort *)row; ushort sum = 0; int n = get_work_dim() + 2;"
	            "for (int j = 0; j < 48; j++) start[j] = 2 * n;"
	            "_Pragma(\"nounroll\") for (int pass = 0; pass < n; pass++, start += 16) {"
	            "global ushort *p = start; _Pragma(\"unroll\")"
	            "for (int j = 0; j < 150; j++) { sum -= *p; p += sum & 1; } } out[i] = sum;",
	            1, (cl_ushort)(-6 * 150 * 3));
	unsetenv("CHRONOCL_COMPILER_MB");
	unsetenv("CHRONOCL_CPU_WIDTH");
}

TEST(an_absolute_address_may_be_an_offset_from_null)
{
	force_lanes(true);
	assert_each("((global int *)0)[(size_t)out / sizeof(int) + i] = i + 1;", 64, i + 1);
	force_lanes(false);
}

TEST(items_may_write_different_components_of_one_vector)
{
	force_lanes(true);
	assert_each("((global int4 *)out)[i / 4][i % 4] = i + 1;", 64, i + 1);
	assert_each("((global int2 *)out)[i / 2][i % 2] += i;", 1, i);
	assert_each("global int4 *v = (global int4 *)out + i / 2 % 64;"
	            "if (i < 128) { if (i % 2) v->wx = (int2)(4, 1); else v->yz = (int2)(2, 3); }",
	            1, i % 4 + 1);
	assert_each("local uchar16 tile[4]; int l = get_local_id(0); tile[l / 16][l % 16] = i;"
	            "barrier(CLK_LOCAL_MEM_FENCE); out[i] = ((local uchar *)tile)[63 - l];",
	            64, i ^ 63);
	assert_each(
		"if (i < 64) { global int3 *v = (global int3 *)out + i; v->zx = (int2)(3, 1); v->y += 2; }",
		64, (i + 1) % 4);
	force_lanes(false);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_loop_reads_what_earlier_trips_stored),
		cmocka_unit_test(an_idle_lanes_index_may_wrap),
		cmocka_unit_test(a_pointer_may_be_advanced_hundreds_of_times),
		cmocka_unit_test(a_loop_may_follow_a_long_chain_of_pointers),
		cmocka_unit_test(an_absolute_address_may_be_an_offset_from_null),
		cmocka_unit_test(items_may_write_different_components_of_one_vector),
	};
	return run_cl_tests(tests, argc, argv);
}
