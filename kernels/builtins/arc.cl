/* Inverse trigonometric functions. half_turn is the unit of the result: pi for radians, or 1. */
#include "real.h"

#include "coefficients.h"

HELPER T in_unit(T radians, double half_turn)
{
	return radians * (T)(half_turn / M_PI);
}

/* asin |x| up to 1/2. Beyond it, where the series is slow, half of acos |x|. */
HELPER T small_arc(T x, double half_turn)
{
	bool far = fabs(x) > 0.5f;
	T far_square = mad(fabs(x), -0.5f, 0.5f), near_square = x * x;
	T far_sine = sqrt(far_square), near_sine = fabs(x);
	T square = far ? far_square : near_square;
	T sine = far ? far_sine : near_sine;
	return in_unit(mad(sine * square, POLYNOMIAL(square, ASIN_COEFFICIENTS), sine), half_turn);
}

HELPER T arc_sine(T x, double half_turn)
{
	T arc = small_arc(x, half_turn);
	T far = mad(arc, -2, (T)(half_turn / 2));
	return copysign(fabs(x) > 0.5f ? far : arc, x);
}

HELPER T arc_cosine(T x, double half_turn)
{
	T arc = copysign(small_arc(x, half_turn), x);
	T far = mad(arc, 2, x < 0 ? (T)half_turn : 0);
	T near = (T)(half_turn / 2) - arc;
	return fabs(x) > 0.5f ? far : near;
}

/* An angle of the first quadrant, from its tangent or, if it is steep, its cotangent. */
HELPER T arc_of_slope(T slope, bool steep, double half_turn)
{
	T square = slope * slope;
	T arc = in_unit(mad(slope * square, POLYNOMIAL(square, ATAN_COEFFICIENTS), slope), half_turn);
	arc = slope == 1 ? (T)(half_turn / 4) : arc;
	return steep ? (T)(half_turn / 2) - arc : arc;
}

HELPER T arc_tangent(T x, double half_turn)
{
	T size = fabs(x), inverse = 1 / size;
	return copysign(arc_of_slope(size > 1 ? inverse : size, size > 1, half_turn), x);
}

HELPER T direction(T y, T x, double half_turn)
{
	T rise = fabs(y), run = fabs(x);
	bool steep = rise > run;
	T slope = (steep ? run : rise) / (steep ? rise : run);
	/* Both may be zero, or both infinite. */
	T diagonal = rise == 0 ? 0 : 1;
	T arc = arc_of_slope(rise == run ? diagonal : slope, steep, half_turn);
	return copysign(is_negative(x) ? (T)half_turn - arc : arc, y);
}

#define ARC_FUNCTIONS(suffix, half_turn)           \
	BUILTIN T asin##suffix(T x)                \
	{                                          \
		return arc_sine(x, half_turn);     \
	}                                          \
	BUILTIN T acos##suffix(T x)                \
	{                                          \
		return arc_cosine(x, half_turn);   \
	}                                          \
	BUILTIN T atan##suffix(T x)                \
	{                                          \
		return arc_tangent(x, half_turn);  \
	}                                          \
	BUILTIN T atan2##suffix(T y, T x)          \
	{                                          \
		return direction(y, x, half_turn); \
	}

ARC_FUNCTIONS(, M_PI)
ARC_FUNCTIONS(pi, 1)
