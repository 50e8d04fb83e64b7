#include "check.h"

CASE(collectives_follow_each_other_without_barriers)
{
	int id = get_local_id(0), size = get_local_size(0);
	CHECK(work_group_scan_inclusive_add(id) == id * (id + 1) / 2);
	CHECK(work_group_scan_exclusive_min(-(double)id) == (id ? 1 - id : INFINITY));
	CHECK(work_group_scan_exclusive_max((long)id) == (id ? id - 1 : LONG_MIN));
	CHECK(work_group_reduce_max((half)id) == size - 1);
	CHECK(work_group_broadcast(get_global_id(0), 5) == get_group_id(0) * size + 5);
	CHECK(work_group_reduce_add(1u) == size);
	CHECK(work_group_any(id == 7));
	CHECK(!work_group_all(id));
	CHECK(work_group_all(-1 - id));
}

CASE(the_last_sub_group_is_smaller)
{
	uint id = get_local_id(0), full = KERNEL_SUB_GROUP_SIZE,
	     size = id < full ? full : get_local_size(0) - full;
	CHECK(get_num_sub_groups() == 2 && get_max_sub_group_size() == full && get_sub_group_size() == size);
	CHECK(get_sub_group_id() == id / full && get_sub_group_local_id() == id % full);
	CHECK(sub_group_scan_exclusive_add(1) == id % full);
	CHECK(sub_group_reduce_add(1.0) == size);
	CHECK(sub_group_broadcast((float)id, 3) == id / full * full + 3);
}

CASE(sub_groups_take_their_own_paths)
{
	int id = get_local_id(0), largest = 0;
	if (get_sub_group_id() == 1)
		largest = sub_group_reduce_max(id);
	CHECK(work_group_reduce_max(largest) == get_local_size(0) - 1);
	CHECK(sub_group_any(id == 0) == (get_sub_group_id() == 0));
}

CASE(a_strided_copy_strides_through_global_memory)
{
	enum { COUNT = 100, STRIDE = 3 };
	local int packed[COUNT], returned[COUNT];
	global int *spread = (global int *)memory + get_group_id(0) * COUNT * STRIDE;
	for (int i = get_local_id(0); i < COUNT; i += get_local_size(0))
		packed[i] = i + 1;
	barrier(CLK_LOCAL_MEM_FENCE);

	event_t copy = async_work_group_strided_copy(spread, packed, COUNT, STRIDE, 0);
	wait_group_events(1, &copy);
	copy = async_work_group_strided_copy(returned, spread, COUNT, STRIDE, 0);
	wait_group_events(1, &copy);
	int i = COUNT - 1 - get_local_id(0);
	CHECK(spread[i * STRIDE] == i + 1 && spread[i * STRIDE + 1] == 0 && returned[i] == i + 1);
}
