/* cl_khr_kernel_clock. Every scope has the clock of the events, in nanoseconds. */
#include "base.h"

struct timespec {
	long seconds, nanoseconds;
};

int __chronocl_clock(private struct timespec *);

OUT_OF_LANES ulong now(void)
{
	struct timespec time;
	__chronocl_clock(&time);
	return time.seconds * 1000000000 + time.nanoseconds;
}

#define CLOCK(scope)                                \
	BUILTIN ulong clock_read_##scope(void)      \
	{                                           \
		return now();                       \
	}                                           \
	BUILTIN uint2 clock_read_hilo_##scope(void) \
	{                                           \
		return as_uint2(now());             \
	}
CLOCK(device)
CLOCK(work_group)
CLOCK(sub_group)
