/* What each math builtin should return, in long double, and the specification's limit on its error. */
#pragma once

#include <stddef.h>

struct math_function {
	/* OpenCL C in x and y of type T, and the int n. The variables t and i can take second results. */
	const char *expression;
	long double (*reference)(long double x, long double y, int n);
	double ulps, half_ulps;
};

extern const struct math_function math_functions[];
extern const size_t math_function_count;
