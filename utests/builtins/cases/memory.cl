#include "check.h"

CASE(vectors_need_only_their_elements_alignment)
{
	size_t id = get_global_id(0);
	global float *floats = (global float *)memory + 1;
	vstore8((float8)(id, 1, 2, 3, 4, 5, 6, 7), id, floats);
	CHECK_ALL(vload3(0, floats + 8 * id) == (float3)(id, 1, 2));

	uchar bytes[8] = { 9, 9, 9, 9, 9, 9, 9, 9 };
	vstore3(HIDE((uchar3)(1, 2, 3)), 1, bytes);
	CHECK_ALL(vload8(0, bytes) == (uchar8)(9, 9, 9, 1, 2, 3, 9, 9));
}

CASE(halves_are_stored_with_one_rounding)
{
	global half *halves = (global half *)memory + 8 * get_global_id(0);
	vstore_half(HIDE(1 + 0x1p-11 + 0x1p-40), 0, halves);
	CHECK(vload_half(0, halves) == 1 + 0x1p-10f);
	vstore_half3_rtz(HIDE((float3)(1e9f, -2049.5f, 0x1.8p-24f)), 1, halves);
	CHECK_ALL(vload_half3(0, halves + 3) == (float3)(65504, -2048, 0x1p-24f));
	vstorea_half3_rtp(HIDE((float3)(1e9f, -1e9f, 1e-30f)), 1, halves);
	CHECK_ALL(vloada_half3(1, halves) == (float3)(INFINITY, -65504, 0x1p-24f));
	CHECK(vload_half(3, halves) == 65504 && vload_half(7, halves) == 0);
}

CASE(atomics_hand_out_each_ticket_once)
{
	global uint *counter = memory, *taken = counter + 1;
	uint ticket = atomic_inc(counter);
	CHECK(ticket < get_global_size(0) && atomic_xchg(&taken[ticket], 1) == 0);
}

CASE(local_atomics_see_every_lane)
{
	local atomic_long sum;
	local int smallest;
	local uint largest, swaps;
	int id = get_local_id(0), size = get_local_size(0);
	if (id == 0) {
		atomic_init(&sum, 0);
		smallest = largest = swaps = 0;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	atomic_fetch_add_explicit(&sum, (long)id << 32, memory_order_relaxed, memory_scope_work_group);
	atomic_min(&smallest, -id);
	atomic_max(&largest, (uint)-id);
	for (uint seen = 0, found; (found = atomic_cmpxchg(&swaps, seen, seen + 1)) != seen;)
		seen = found;
	barrier(CLK_LOCAL_MEM_FENCE);
	CHECK(atomic_load(&sum) == (long)(size * (size - 1) / 2) << 32);
	CHECK(smallest == 1 - size && largest == UINT_MAX && swaps == size);
}

CASE(compare_exchange_reports_what_it_found)
{
	global atomic_float *cell = (global atomic_float *)memory + 2 * get_global_id(0);
	atomic_store(cell, 2.5f);
	float expected = 1;
	CHECK(!atomic_compare_exchange_strong(cell, &expected, 4.0f) && expected == 2.5f);
	CHECK(atomic_compare_exchange_strong(cell, &expected, 4.0f) && atomic_exchange(cell, 0.0f) == 4);

	global atomic_flag *flag = (global atomic_flag *)(cell + 1);
	CHECK(!atomic_flag_test_and_set(flag) && atomic_flag_test_and_set(flag));
	atomic_flag_clear(flag);
	CHECK(!atomic_flag_test_and_set(flag));
}
