/* What a self-checking kernel is written with. `memory` starts as zeros. */
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define CASE(name) kernel void name(global int *failed_line, global const uchar *zeros, global void *memory)

#define CHECK(condition) (void)((condition) || (*failed_line = __LINE__))
#define CHECK_ALL(condition) CHECK(all(condition))
#define CHECK_NEAR(x, expected, tolerance) CHECK(fabs((x) - (expected)) <= (tolerance) * fabs(expected))

/* x, but not a constant to the compiler, and not the same for all work-items. */
#define HIDE(x) ((x) - (__typeof__(x))zeros[get_global_id(0)])
