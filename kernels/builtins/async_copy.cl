/* Copies between global and local memory. The work-items share them, and wait_group_events is a barrier. */
#include "type.h"
#include "work_group.h"

/* The stride applies to whichever side is global. */
#define COPIES(n)                                                                                         \
	HELPER void copy##n(VECTOR(n) * to, size_t to_stride, const VECTOR(n) * from, size_t from_stride, \
	                    size_t count)                                                                 \
	{                                                                                                 \
		for (size_t first = 0; first < count; first += group_size()) {                            \
			size_t i = first + get_local_linear_id();                                         \
			if (i < count)                                                                    \
				to[i * to_stride] = from[i * from_stride];                                \
		}                                                                                         \
	}                                                                                                 \
	BUILTIN struct event *async_work_group_copy(VECTOR(n) * to, const VECTOR(n) * from, size_t count, \
	                                            struct event *event)                                  \
	{                                                                                                 \
		copy##n(to, 1, from, 1, count);                                                           \
		return event;                                                                             \
	}                                                                                                 \
	BUILTIN struct event *async_work_group_strided_copy(                                              \
		VECTOR(n) * to, const VECTOR(n) * from, size_t count, size_t stride, struct event *event) \
	{                                                                                                 \
		bool gathers = get_fence(to) == CLK_LOCAL_MEM_FENCE;                                      \
		copy##n(to, gathers ? 1 : stride, from, gathers ? stride : 1, count);                     \
		return event;                                                                             \
	}
EACH_WIDTH(COPIES)

/* A hint, and the processor's own prefetcher does better than one instruction for each lane. */
#define PREFETCH(n)                                                            \
	BUILTIN void prefetch(UNUSED const VECTOR(n) * p, UNUSED size_t count) \
	{                                                                      \
	}
EACH_WIDTH(PREFETCH)
