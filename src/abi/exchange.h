/*
 * An exchange passes values between the active items of a sub-group. It is the one primitive under all
 * sub-group functions. Both the compiler and the builtin library include this.
 */
#pragma once

/* The last operand is the lane for a shuffle, and the size of a cluster. */
enum exchange_kind {
	EXCHANGE_SHUFFLE,
	EXCHANGE_BALLOT, /* Of a uint. The result has a bit for each active item whose value is not 0. */
	EXCHANGE_REDUCE,
	EXCHANGE_REDUCE_CLUSTERS,
	EXCHANGE_SCAN_INCLUSIVE,
	EXCHANGE_SCAN_EXCLUSIVE,
};

/* How those from EXCHANGE_REDUCE on combine two values. The first four are for reals too. */
enum combiner {
	COMBINE_ADD,
	COMBINE_MUL,
	COMBINE_MIN,
	COMBINE_MAX,
	COMBINE_UNSIGNED_MIN,
	COMBINE_UNSIGNED_MAX,
	COMBINE_AND,
	COMBINE_OR,
	COMBINE_XOR,
};
