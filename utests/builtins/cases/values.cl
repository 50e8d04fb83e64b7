#include "check.h"

CASE(results_that_programs_expect_to_be_exact)
{
	CHECK(exp(HIDE(0.0f)) == 1 && exp2(HIDE(-149.0f)) == 0x1p-149f && exp10(HIDE(0.0)) == 1);
	CHECK(log(HIDE(1.0f)) == 0 && log2(HIDE(1024.0f)) == 10 && log10(HIDE(1000.0f)) == 3);
	CHECK(cos(HIDE(0.0f)) == 1 && cosh(HIDE(0.0)) == 1 && erfc(HIDE(0.0f)) == 1);
	CHECK(sinpi(HIDE(0.5f)) == 1 && atan2pi(HIDE(-INFINITY), -INFINITY) == -0.75f);
	CHECK(pow(HIDE(2.0f), 10.0f) == 1024 && pow(HIDE(-3.0f), 2.0f) == 9 && rsqrt(HIDE(4.0f)) == 0.5f);
	CHECK(tanh(HIDE(20.0f)) == 1 && erf(HIDE(-INFINITY)) == -1);
}

CASE(parts_of_numbers)
{
	float whole;
	CHECK(fract(HIDE(-0x1p-40f), &whole) == 0x1.fffffep-1f && whole == -1);
	CHECK(as_uint(fract(HIDE(-INFINITY), &whole)) == 0x80000000 && whole == -INFINITY);
	CHECK(ilogb(HIDE(0x1p-140f)) == -140 && ilogb(HIDE(0.0)) == FP_ILOGB0 &&
	      ilogb(HIDE(NAN)) == FP_ILOGBNAN);
	CHECK(nextafter(HIDE(0.0f), -1.0f) == -0x1p-149f && nextafter(HIDE(1.0h), 2.0h) == 0x1.004p0h);
	CHECK(isnan(nan(HIDE(0u))));
	int sign;
	CHECK_NEAR(lgamma_r(HIDE(-0.5f), &sign), 1.2655121f, 1e-6f);
	CHECK(sign == -1);
	/* The product lies halfway between two halves, and a float would lose the term that decides. */
	CHECK(fma(HIDE(3.0h), 683.0h, 0x1p-24h) == 2050);
}

CASE(native_functions_keep_about_20_bits)
{
	float x = 0.1f + get_global_id(0) / 16.0f, tolerance = 0x1p-20f;
	CHECK_NEAR(native_exp(-x), exp(-x), tolerance);
	CHECK_NEAR(native_exp2(x), exp2(x), tolerance);
	CHECK_NEAR(native_powr(x, 1.5f), powr(x, 1.5f), tolerance);
	CHECK_NEAR(native_rsqrt(x), rsqrt(x), tolerance);
	CHECK(fabs(native_sin(-x) - sin(-x)) < tolerance && fabs(native_cos(x) - cos(x)) < tolerance);
	CHECK(native_exp(HIDE(-200.0f)) == 0 && native_exp(HIDE(200.0f)) == INFINITY);
	CHECK(native_rsqrt(HIDE(0.0f)) == INFINITY && native_powr(HIDE(0.0f), 2.0f) == 0);
	CHECK(native_cos(HIDE(0.0f)) == 1 && fabs(native_sin(HIDE(1e30f))) <= 1);
}

CASE(common_functions)
{
	CHECK_ALL(clamp(HIDE((float4)(-2, 0.5f, 2, NAN)), 0.0f, 1.0f) == (float4)(0, 0.5f, 1, 0));
	CHECK_ALL(sign(HIDE((double4)(-7, 0, 0x1p-1074, NAN))) == (double4)(-1, 0, 1, 0));
	CHECK_ALL(smoothstep(1.0f, 3.0f, HIDE((float3)(0, 2, 4))) == (float3)(0, 0.5f, 1));
	CHECK_ALL(step(1.0h, HIDE((half2)(0, 1))) == (half2)(0, 1));
	CHECK(mix(HIDE(2.0f), 6.0f, 0.25f) == 3);
	CHECK_NEAR(degrees(HIDE(M_PI)), 180.0, 0x1p-52);
	CHECK(upsample(HIDE(-2), 5u) == -0x1fffffffbL && mad24(HIDE(-3), 5, 1) == -14);
}

CASE(geometry_survives_overflow_and_underflow)
{
	CHECK(length(HIDE((float2)(0x3p100f, 0x4p100f))) == 0x5p100f);
	CHECK(length(HIDE((float3)(0x3p-149f, 0, 0x4p-149f))) == 0x5p-149f);
	CHECK(distance(HIDE((double2)(0x3p1000, 0)), (double2)(0, 0x4p1000)) == 0x5p1000);
	CHECK(length(HIDE((half2)(3000, 4000))) == 5000);
	CHECK_ALL(normalize(HIDE((float3)(0, 0x1p-140f, 0))) == (float3)(0, 1, 0));
	CHECK_ALL(normalize(HIDE((float3)(-INFINITY, 5, 0))) == (float3)(-1, 0, 0));
	CHECK_ALL(isnan(normalize(HIDE((float3)(INFINITY, NAN, 1)))));
	CHECK_ALL(normalize(HIDE((double4)0)) == 0);
	CHECK_ALL(normalize(HIDE((float2)(0x1p70f, 0x1.234566p-50f))) == (float2)(1, 0x1.234566p-120f));
	CHECK_ALL(fast_normalize(HIDE((float2)0)) == 0);
	CHECK_ALL(cross(HIDE((float4)(1, 2, 3, 9)), (float4)(4, 5, 6, 9)) == (float4)(-3, 6, -3, 0));
	CHECK(dot(HIDE((float3)(1, 2, 3)), (float3)(4, 5, 6)) == 32);
}

CASE(scalars_are_true_as_one_and_vectors_by_their_highest_bit)
{
	CHECK(isnan(HIDE(NAN)) == 1 && signbit(HIDE(-0.0)) == 1);
	CHECK_ALL(isnormal(HIDE((float3)(1, 0x1p-127f, INFINITY))) == (int3)(-1, 0, 0));
	CHECK_ALL(islessgreater(HIDE((double2)(1, NAN)), (double2)2) == (long2)(-1, 0));
	CHECK(select(1, 2, HIDE(1)) == 2);
	CHECK_ALL(select((float2)1, (float2)2, HIDE((uint2)(1, 0x80000000))) == (float2)(1, 2));
	CHECK(any(HIDE((char3)(0, 1, -1))) && !any(HIDE(1)) && !all(HIDE((long2)(-1, 1))));
	CHECK(bitselect(HIDE(3.0f), -1.0f, -0.0f) == -3);
}

CASE(shuffles_ignore_the_masks_high_bits)
{
	uint id = get_global_id(0);
	int4 low = (int4)(0, 1, 2, 3);
	CHECK_ALL(shuffle(low, (uint2)(id, 7)) == (int2)(id % 4, 3));
	CHECK_ALL(shuffle2(low, low + 4, (uint8)id) == (int8)(id % 8));
}
