/* Sine, cosine and tangent, of radians and of half turns. */
#include "real.h"

#include "coefficients.h"

T sleef_sin(T) SLEEF(sin, u35);
T sleef_cos(T) SLEEF(cos, u35);
T sleef_tan(T) SLEEF(tan, u35);

/* Up to here three parts of pi / 2 are enough, and the rest stays where the polynomials were fitted. */
#define REDUCTION_LIMIT FLOAT_OR_DOUBLE(0x1p17f, 0x1p30)

/* The angle quadrant pi / 2 + rest, with |rest| <= pi / 4. Only the quadrant's two lowest bits count. */
struct angle {
	U quadrant;
	T rest;
};

HELPER struct angle from_radians(T x)
{
	T rounded = mad(x, (T)M_2_PI, ROUNDER);
	T n = rounded - ROUNDER;
	T rest = fma(n, -HALF_PI_LOW, fma(n, -HALF_PI_MIDDLE, fma(n, -HALF_PI_HIGH, x)));
	return (struct angle){ bits_of(rounded), rest };
}

HELPER struct angle from_half_turns(T x)
{
	x -= 2 * rint(0.5f * x);
	T rounded = 2 * x + ROUNDER;
	return (struct angle){ bits_of(rounded), (x - 0.5f * (rounded - ROUNDER)) * (T)M_PI };
}

HELPER T sine(struct angle angle)
{
	T square = angle.rest * angle.rest;
	T of_even = angle.rest * mad(square, POLYNOMIAL(square, SIN_COEFFICIENTS), 1);
	T of_odd = mad(square, POLYNOMIAL(square, COS_COEFFICIENTS), 1);
	return times_sign(angle.quadrant & 1 ? of_odd : of_even, from_bits(angle.quadrant << (BITS - 2)));
}

HELPER T cosine(struct angle angle)
{
	angle.quadrant++;
	return sine(angle);
}

HELPER T tangent(struct angle angle)
{
	T square = angle.rest * angle.rest;
	T of_even = mad(angle.rest * square, POLYNOMIAL(square, TAN_COEFFICIENTS), angle.rest);
	T of_odd = -1 / of_even;
	return angle.quadrant & 1 ? of_odd : of_even;
}

BUILTIN T sin(T x)
{
	T result = sine(from_radians(x));
	if (RARELY(fabs(x) > REDUCTION_LIMIT))
		result = sleef_sin(x);
	return result;
}

BUILTIN T cos(T x)
{
	T result = cosine(from_radians(x));
	if (RARELY(fabs(x) > REDUCTION_LIMIT))
		result = sleef_cos(x);
	return result;
}

BUILTIN T sincos(T x, T *cos_x)
{
	*cos_x = cos(x);
	return sin(x);
}

BUILTIN T tan(T x)
{
	T result = tangent(from_radians(x));
	if (RARELY(fabs(x) > REDUCTION_LIMIT))
		result = sleef_tan(x);
	return result;
}

/* Adding zero turns -0 into +0, which the specification asks for at the roots. */
BUILTIN T sinpi(T x)
{
	return times_sign(sine(from_half_turns(fabs(x))) + 0, x);
}

BUILTIN T cospi(T x)
{
	return cosine(from_half_turns(x)) + 0;
}

BUILTIN T tanpi(T x)
{
	struct angle angle = from_half_turns(fabs(x));
	/* The pole at 1/2 and the root at 1 take their signs from below, those at 3/2 and 2 from above. */
	bool from_below = angle.rest == 0 && ((angle.quadrant + 1) >> 1 & 1);
	angle.rest = from_below ? -0.0f : angle.rest;
	return times_sign(tangent(angle), x);
}
