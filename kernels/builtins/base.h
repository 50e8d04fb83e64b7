/*
 * What every file of the library uses.
 *
 * The library is inlined into kernels and then vectorised across work-items. So it prefers selects to
 * branches, and keeps a branch, marked RARELY, for work that is skipped unless some lane needs it.
 */
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((always_inline, unused))
/* chronocl-cc calls such a function once for each active lane, and leaves its code as it is. */
#define OUT_OF_LANES static __attribute__((noinline))
#define UNUSED __attribute__((unused))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

#define PASTE(a, b) a##b
#define STRINGIFY(a) #a
#define QUOTE(a) STRINGIFY(a)
#define JOIN(a, b) PASTE(a, b)
#define JOIN3(a, b, c) JOIN(JOIN(a, b), c)

#define EACH_VECTOR_WIDTH(X) X(2) X(3) X(4) X(8) X(16)
#define EACH_WIDTH(X) X() EACH_VECTOR_WIDTH(X)

/* One instruction each. With a NaN on either side they return the limit. */
#define AT_LEAST(x, limit) ((x) > (limit) ? (x) : (limit))
#define AT_MOST(x, limit) ((x) < (limit) ? (x) : (limit))
