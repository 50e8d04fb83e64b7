/* Each item works out by itself what its sub-group should give it. The groups have any shape. */
#include "check.h"

#define OF_SIZE __attribute__((intel_reqd_sub_group_size(SIZE)))
#define GROUP_ITEMS (uint)(get_local_size(0) * get_local_size(1) * get_local_size(2))
#define FOR_EACH_LANE(other) for (uint other = 0; other < get_sub_group_size(); other++)

static uint value_in(uint lane)
{
	return (get_sub_group_id() * SIZE + lane + (uint)get_group_id(0)) * 2654435761u >> 20;
}

OF_SIZE CASE(ids_follow_the_linear_id)
{
	uint linear =
		(get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
	CHECK(get_sub_group_id() == linear / SIZE && get_sub_group_local_id() == linear % SIZE);
	CHECK(get_sub_group_size() == min((uint)SIZE, GROUP_ITEMS - linear / SIZE * SIZE));
	CHECK(sub_group_reduce_add(1) == get_sub_group_size());
	for (uint d = 0; d < 3; d++)
		CHECK(get_global_id(d) == get_group_id(d) * get_enqueued_local_size(d) + get_local_id(d));
	CHECK(atomic_inc((global uint *)memory + get_global_linear_id()) == 0);

	CHECK(work_group_scan_exclusive_add(linear) == linear * (linear - 1) / 2);
	CHECK(work_group_broadcast(linear * 3, 0, 0, 0) == 0);
	CHECK(work_group_broadcast((double)linear, GROUP_ITEMS - 1) == GROUP_ITEMS - 1);
	CHECK(work_group_reduce_add(1.0f) == GROUP_ITEMS);
	CHECK(work_group_scan_inclusive_max((long)linear % 40) == min(linear, 39u));
}

OF_SIZE CASE(shuffles_move_any_type)
{
	uint lane = get_sub_group_local_id(), size = get_sub_group_size(), most = get_max_sub_group_size();
	uint own = value_in(lane), other = own % size;
	CHECK(sub_group_shuffle((uchar)own, other) == (uchar)value_in(other));
	CHECK(sub_group_shuffle((half)(own % 64), other) == value_in(other) % 64);
	CHECK(sub_group_shuffle((ulong)own << 24, other) == (ulong)value_in(other) << 24);
	CHECK_ALL(intel_sub_group_shuffle((float2)(own, lane), other) == (float2)(value_in(other), other));
	CHECK(sub_group_broadcast((short)own, size - 1) == value_in(size - 1));
	CHECK(sub_group_shuffle_xor(own, 5) == value_in(lane ^ 5) || (lane ^ 5) >= size);
	CHECK(sub_group_shuffle_up(own, 2) == value_in(lane - 2) || lane < 2);
	CHECK(sub_group_rotate(own, -1) == value_in((lane + most - 1) % most) || size < most);
	CHECK(sub_group_clustered_rotate(own, 1, 4) == value_in((lane & ~3) + (lane + 1) % 4) || size % 4);
	CHECK(intel_sub_group_shuffle_down(lane, lane + most, 3) == lane + 3 || size < most);
	CHECK(intel_sub_group_shuffle_up(lane - most, lane, 3) == lane - 3 || size < most);
}

OF_SIZE CASE(only_active_items_take_part)
{
	uint lane = get_sub_group_local_id(), own = value_in(lane);
	for (uint trip = 0; trip < own % 4; trip++) {
		uint mask = 0, sum = 0, before = 1, least = UINT_MAX;
		FOR_EACH_LANE(other)
		{
			uint theirs = value_in(other);
			if (trip >= theirs % 4 || (theirs >> (4 + trip) & 1) != (own >> (4 + trip) & 1))
				continue;
			mask |= 1u << other;
			sum += theirs;
			before *= other < lane ? theirs | 1 : 1;
			least = other / 4 == lane / 4 ? min(least, theirs) : least;
		}
		if (own >> (4 + trip) & 1) {
			CHECK(sub_group_ballot(1).x == mask);
			CHECK(sub_group_non_uniform_reduce_add((float)own) == sum);
			CHECK(sub_group_broadcast_first(own) == value_in(ctz(mask)));
		} else {
			CHECK(sub_group_non_uniform_scan_exclusive_mul(own | 1) == before);
			CHECK(sub_group_clustered_reduce_min((ushort)own, 4) == least);
			CHECK(sub_group_elect() == (lane == ctz(mask)));
		}
	}
	CHECK(sub_group_ballot_bit_count(sub_group_ballot(1)) == get_sub_group_size());
}

OF_SIZE CASE(blocks_are_interleaved_by_item)
{
	uint lane = get_sub_group_local_id(), most = get_max_sub_group_size();
	uint group =
		(get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
	global ushort *block = (global ushort *)memory +
	                       (group * get_enqueued_num_sub_groups() + get_sub_group_id()) * 4 * SIZE;
	intel_sub_group_block_write_us4(block, (ushort4)(0, 100, 200, 300) + (ushort)lane);
	sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
	FOR_EACH_LANE(other)
	CHECK(block[other] == other && block[3 * most + other] == 300 + other);
	CHECK_ALL(intel_sub_group_block_read_us2(block) == (ushort2)(lane, 100 + lane));
}
