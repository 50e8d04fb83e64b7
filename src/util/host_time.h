#pragma once

#include <stdint.h>
#include <time.h>

#define HOST_CLOCK CLOCK_MONOTONIC
#define NS_PER_SECOND UINT64_C(1000000000)

/* What clGetHostTimer reports. */
static inline uint64_t host_time_ns(void)
{
	struct timespec now;
	clock_gettime(HOST_CLOCK, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static inline uint64_t host_time_resolution_ns(void)
{
	struct timespec step;
	clock_getres(HOST_CLOCK, &step);
	return step.tv_sec * NS_PER_SECOND + step.tv_nsec;
}
