/* The votes and ballots of a sub-group, and its functions of truth values. A ballot fits its first word. */
#include "work_group.h"

HELPER uint lanes_below(uint lane)
{
	return ~(UINT_MAX << lane);
}

HELPER uint lanes_up_to(uint lane)
{
	return ~((UINT_MAX - 1) << lane);
}

HELPER uint all_lanes(void)
{
	return lanes_up_to(get_sub_group_size() - 1);
}

HELPER uint known_bits(uint4 ballot)
{
	return ballot.x & lanes_up_to(get_max_sub_group_size() - 1);
}

#define VOTES(prefix)                           \
	BUILTIN int prefix##_any(int predicate) \
	{                                       \
		return ballot(predicate) != 0;  \
	}                                       \
	BUILTIN int prefix##_all(int predicate) \
	{                                       \
		return ballot(!predicate) == 0; \
	}
VOTES(sub_group)
VOTES(sub_group_non_uniform)

BUILTIN int sub_group_elect(void)
{
	return (uint)__builtin_ctz(ballot(true)) == get_sub_group_local_id();
}

BUILTIN uint4 sub_group_ballot(int predicate)
{
	return (uint4)(ballot(predicate), 0, 0, 0);
}

BUILTIN int sub_group_ballot_bit_extract(uint4 value, uint index)
{
	return value[index / 32 % 4] >> index & 1;
}

#define OF_BALLOT(Result, name, result)              \
	BUILTIN Result sub_group_##name(uint4 value) \
	{                                            \
		return result;                       \
	}
OF_BALLOT(int, inverse_ballot, value.x >> get_sub_group_local_id() & 1)
OF_BALLOT(uint, ballot_bit_count, __builtin_popcount(known_bits(value)))
OF_BALLOT(uint, ballot_inclusive_scan, __builtin_popcount(value.x &lanes_up_to(get_sub_group_local_id())))
OF_BALLOT(uint, ballot_exclusive_scan, __builtin_popcount(value.x &lanes_below(get_sub_group_local_id())))
OF_BALLOT(uint, ballot_find_lsb, __builtin_ctzg(known_bits(value), -1))
OF_BALLOT(uint, ballot_find_msb, 31 - __builtin_clzg(known_bits(value), 32))

#define MASK(relation, lanes)                               \
	BUILTIN uint4 get_sub_group_##relation##_mask(void) \
	{                                                   \
		uint own = get_sub_group_local_id();        \
		return (uint4)(lanes, 0, 0, 0);             \
	}
MASK(eq, 1u << own)
MASK(ge, all_lanes() & ~lanes_below(own))
MASK(gt, all_lanes() & ~lanes_up_to(own))
MASK(le, lanes_up_to(own))
MASK(lt, lanes_below(own))

HELPER uint own_cluster(uint size)
{
	return lanes_up_to(size - 1) << (get_sub_group_local_id() & -size);
}

#define OVER_LANES(prefix, lanes, ...)                              \
	BUILTIN int prefix##_logical_and(int x, ##__VA_ARGS__)      \
	{                                                           \
		return (ballot(!x) & (lanes)) == 0;                 \
	}                                                           \
	BUILTIN int prefix##_logical_or(int x, ##__VA_ARGS__)       \
	{                                                           \
		return (ballot(x) & (lanes)) != 0;                  \
	}                                                           \
	BUILTIN int prefix##_logical_xor(int x, ##__VA_ARGS__)      \
	{                                                           \
		return __builtin_popcount(ballot(x) & (lanes)) & 1; \
	}
OVER_LANES(sub_group_non_uniform_reduce, UINT_MAX)
OVER_LANES(sub_group_non_uniform_scan_inclusive, lanes_up_to(get_sub_group_local_id()))
OVER_LANES(sub_group_non_uniform_scan_exclusive, lanes_below(get_sub_group_local_id()))
OVER_LANES(sub_group_clustered_reduce, own_cluster(size), uint size)
