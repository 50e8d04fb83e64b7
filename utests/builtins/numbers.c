#include "numbers.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const struct type types[TYPES] = {
	{ "char", "long", 8, true, 0, 0 },          { "uchar", "ulong", 8, false, 0, 0 },
	{ "short", "long", 16, true, 0, 0 },        { "ushort", "ulong", 16, false, 0, 0 },
	{ "int", "long", 32, true, 0, 0 },          { "uint", "ulong", 32, false, 0, 0 },
	{ "long", "long", 64, true, 0, 0 },         { "ulong", "ulong", 64, false, 0, 0 },
	{ "half", "double", 16, true, 11, 15 },     { "float", "double", 32, true, 24, 127 },
	{ "double", "double", 64, true, 53, 1023 },
};

long double smallest_of(const struct type *type)
{
	if (type->precision)
		return -largest_of(type);
	return type->is_signed ? -largest_of(type) - 1 : 0;
}

long double largest_of(const struct type *type)
{
	if (type->precision)
		return ldexpl(2 - ulp_at(type, 1), type->max_exponent);
	return ldexpl(1, type->bits - type->is_signed) - 1;
}

long double ulp_at(const struct type *real, long double x)
{
	int exponent = x == 0 ? INT_MIN : ilogbl(x), lowest = 1 - real->max_exponent;
	return ldexpl(1, (exponent < lowest ? lowest : exponent) - real->precision + 1);
}

long double round_to(const struct type *type, long double x, rounding_fn *rounding)
{
	if (!type->precision)
		return isnan(x) ? 0 : fminl(fmaxl(rounding(x), smallest_of(type)), largest_of(type)) + 0;
	if (!isfinite(x))
		return x;
	long double rounded = rounding(x / ulp_at(type, x)) * ulp_at(type, x);
	if (fabsl(rounded) <= largest_of(type))
		return rounded;
	bool rounds_outward = rounding(copysignl(0.75L, x)) != 0;
	return copysignl(rounds_outward ? INFINITY : largest_of(type), x);
}

uint64_t to_carrier(const struct type *type, long double x)
{
	if (!type->precision)
		return x < 0 ? (uint64_t)(int64_t)x : (uint64_t)x;
	uint64_t bits;
	memcpy(&bits, &(double){ (double)x }, sizeof(bits));
	return bits;
}

long double from_carrier(const struct type *type, uint64_t bits)
{
	if (!type->precision)
		return type->is_signed ? (long double)(int64_t)bits : (long double)bits;
	double x;
	memcpy(&x, &bits, sizeof(x));
	return x;
}

long double random_integer(const struct type *integer, struct rng *rng)
{
	long double x;
	switch (rng_below(rng, 4)) {
	case 0: x = (long double)rng_below(rng, 4); break;
	case 1: x = ldexpl(1, integer->bits - (int)rng_below(rng, 2)) - (long double)rng_below(rng, 3); break;
	case 2: x = ldexpl(1, (int)rng_below(rng, integer->bits)) + (long double)rng_below(rng, 3) - 1; break;
	default: x = ldexpl(rng_next(rng), -(64 - integer->bits) - (int)rng_below(rng, integer->bits));
	}
	return round_to(integer, integer->is_signed && rng_below(rng, 2) ? -x : x, truncl);
}

void source_open(struct source *source, const struct type *type)
{
	source->file = open_memstream(&source->text, &source->size);
	assert_non_null(source->file);
	fprintf(source->file,
	        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\ntypedef %s T;\ntypedef %s Carrier;\n",
	        type->name, type->carrier);
}

cl_kernel source_build(struct source *source)
{
	assert_int_equal(fclose(source->file), 0);
	cl_kernel kernel = build_kernel(source->text, "evaluate", "-cl-std=CL3.0");
	free(source->text);
	return kernel;
}

void evaluate(cl_kernel kernel, size_t work_items, const void *input, size_t input_size, void *output,
              size_t output_size)
{
	cl_mem in = make_buffer(input_size, input), out = make_buffer(output_size, NULL);
	set_arg(kernel, 0, in);
	set_arg(kernel, 1, out);
	run_kernel(kernel, work_items, 0);
	read_buffer(out, output_size, output);
	assert_cl(clReleaseMemObject(in));
	assert_cl(clReleaseMemObject(out));
}
