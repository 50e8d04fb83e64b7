/* The math builtins that one file of the library calls in another. */
#pragma once

#include "base.h"

/* The functions that half computes in float. */
/* clang-format off */
#define EACH_UNARY_FUNCTION(X) \
	X(acos) X(acosh) X(acospi) X(asin) X(asinh) X(asinpi) X(atan) X(atanh) X(atanpi) X(cbrt) X(cos) \
	X(cosh) X(cospi) X(erf) X(erfc) X(exp) X(exp10) X(exp2) X(expm1) X(lgamma) X(log) X(log10) X(log1p) \
	X(log2) X(rsqrt) X(sin) X(sinh) X(sinpi) X(tan) X(tanh) X(tanpi) X(tgamma)
/* clang-format on */
#define EACH_BINARY_FUNCTION(X) X(atan2) X(atan2pi) X(fmod) X(hypot) X(pow) X(powr) X(remainder)
#define EACH_FUNCTION_OF_INT(X) X(pown) X(rootn)

#define DECLARE_UNARY(name)        \
	BUILTIN float name(float); \
	BUILTIN double name(double);
#define DECLARE_BINARY(name)              \
	BUILTIN float name(float, float); \
	BUILTIN double name(double, double);
#define DECLARE_FUNCTION_OF_INT(name)   \
	BUILTIN float name(float, int); \
	BUILTIN double name(double, int);

EACH_UNARY_FUNCTION(DECLARE_UNARY)
EACH_BINARY_FUNCTION(DECLARE_BINARY)
EACH_FUNCTION_OF_INT(DECLARE_FUNCTION_OF_INT)

BUILTIN float lgamma_r(float, int *sign);
BUILTIN float remquo(float, float, int *quotient);

/* From chronocl-cc: 12 bits of 1 / sqrt(x). A subnormal x may count as zero. */
float __chronocl_rsqrt_estimate(float x) __attribute__((const));
