#include "cli/replay/compare.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Room for sums in another order, and for the few ulps by which drivers' functions may differ. */
static double default_tolerance(const struct scalar *scalar)
{
	return scalar->bytes == sizeof(double) ? 1e-9 : scalar->bytes == sizeof(float) ? 1e-4 : 4e-3;
}

/* Signed sums are often kept in a ulong. Read as one, a negative sum would be huge, and excuse any error. */
static const struct scalar *measured_as(const struct scalar *scalar)
{
	return scalar->class == NUMBER_UNSIGNED && scalar->bytes == 8 ? scalar_named("long") : scalar;
}

static size_t offset_of(const struct comparison *comparison, const struct member *member, size_t number)
{
	return number / member->count * comparison->type->bytes + member->offset +
	       number % member->count * member->scalar->bytes;
}

/*
 * A result near zero is often the difference of large terms, and is as uncertain as they are. So errors count
 * against the median size of what the launch wrote, here as a power of two. A mean would let one huge value
 * excuse all.
 */
static long double typical_size(const struct comparison *comparison, const struct member *member,
                                size_t numbers)
{
	enum { LEAST_EXPONENT = DBL_MIN_EXP - DBL_MANT_DIG, EXPONENTS = DBL_MAX_EXP - LEAST_EXPONENT };
	size_t counts[EXPONENTS] = { 0 }, total = 0;
	const struct scalar *scalar = measured_as(member->scalar);
	for (size_t i = 0; i < numbers; i++) {
		size_t at = offset_of(comparison, member, i);
		double value = scalar_load(scalar, comparison->expected + at);
		if (value == 0 || !isfinite(value) ||
		    !memcmp(comparison->expected + at, comparison->before + at, member->scalar->bytes))
			continue;
		counts[ilogb(value) - LEAST_EXPONENT]++;
		total++;
	}
	for (size_t i = 0, seen = 0; total && i < EXPONENTS; i++)
		if (2 * (seen += counts[i]) >= total)
			return ldexpl(1, (int)i + LEAST_EXPONENT);
	return 0;
}

static double relative_error(long double expected, long double actual, long double typical)
{
	if (expected == actual || (isnan(expected) && isnan(actual)))
		return 0;
	if (!isfinite(expected) || !isfinite(actual))
		return INFINITY;
	return fabsl(actual - expected) / fmaxl(fmaxl(fabsl(expected), typical), LDBL_MIN);
}

static void compare_member(const struct comparison *comparison, const struct member *member, double allowed,
                           struct difference *difference)
{
	size_t numbers = comparison->bytes / comparison->type->bytes * member->count;
	const struct scalar *scalar = measured_as(member->scalar);
	long double typical = NAN;
	difference->numbers += numbers;
	for (size_t i = 0; i < numbers; i++) {
		size_t at = offset_of(comparison, member, i);
		if (!memcmp(comparison->expected + at, comparison->actual + at, member->scalar->bytes))
			continue;
		if (isnan(typical))
			typical = typical_size(comparison, member, numbers);
		long double expected = scalar_load(scalar, comparison->expected + at),
			    actual = scalar_load(scalar, comparison->actual + at);
		double error = relative_error(expected, actual, typical);
		difference->largest_error = fmax(difference->largest_error, error);
		if (error <= allowed || (comparison->allows_one_step && fabsl(actual - expected) <= 1))
			continue;
		if (difference->wrong++ && i / member->count >= difference->index)
			continue;
		difference->index = i / member->count;
		difference->member = member;
		difference->component = i % member->count;
		difference->expected = scalar_load(member->scalar, comparison->expected + at);
		difference->actual = scalar_load(member->scalar, comparison->actual + at);
	}
}

struct difference compare_values(const struct comparison *comparison, const struct tolerance *tolerance)
{
	const struct value_type *type = comparison->type;
	struct difference difference = { 0 };
	if (!memcmp(comparison->expected, comparison->actual, comparison->bytes))
		return (struct difference){ .numbers = comparison->bytes / type->bytes * type->numbers };
	for (const struct member *member = type->members; member < type->members + type->member_count;
	     member++) {
		double allowed = member->scalar->class != NUMBER_FLOAT ? tolerance->integer
		                 : isnan(tolerance->real)              ? default_tolerance(member->scalar)
		                                                       : tolerance->real;
		compare_member(comparison, member, allowed, &difference);
	}
	return difference;
}

struct value_type channel_type_of(cl_image_format format, bool *is_normalised)
{
	static const struct {
		cl_channel_type type;
		bool is_normalised;
		const char *name;
	} channels[] = {
		{ CL_FLOAT, false, "float" },           { CL_HALF_FLOAT, false, "half" },
		{ CL_UNORM_INT8, true, "uchar" },       { CL_SNORM_INT8, true, "char" },
		{ CL_UNORM_INT16, true, "ushort" },     { CL_SNORM_INT16, true, "short" },
		{ CL_UNSIGNED_INT8, false, "uchar" },   { CL_SIGNED_INT8, false, "char" },
		{ CL_UNSIGNED_INT16, false, "ushort" }, { CL_SIGNED_INT16, false, "short" },
		{ CL_UNSIGNED_INT32, false, "uint" },   { CL_SIGNED_INT32, false, "int" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(channels); i++)
		if (channels[i].type == format.image_channel_data_type) {
			*is_normalised = channels[i].is_normalised;
			return value_type_named(channels[i].name);
		}
	return (struct value_type){ 0 };
}
