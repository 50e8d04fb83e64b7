/* Every conversion between two scalar types, in every rounding and saturation mode. */
#include "numbers.h"

#include <math.h>

static const struct mode {
	const char *suffix;
	rounding_fn *rounding; /* NULL for the destination's default. */
	bool saturates;
} modes[] = {
	{ "", NULL, false },          { "_rte", rintl, false },     { "_rtz", truncl, false },
	{ "_rtp", ceill, false },     { "_rtn", floorl, false },    { "_sat", NULL, true },
	{ "_sat_rte", rintl, true },  { "_sat_rtz", truncl, true }, { "_sat_rtp", ceill, true },
	{ "_sat_rtn", floorl, true },
};

enum { SAMPLES = 1024, MODES = ARRAY_SIZE(modes) };

static bool exists(const struct type *to, const struct mode *mode)
{
	return !to->precision || !mode->saturates;
}

static cl_kernel build_converter(const struct type *from)
{
	struct source source;
	source_open(&source, from);
	fputs("kernel void evaluate(global Carrier *in, global ulong *out) {\n"
	      "	T x = in[get_global_id(0)];\n"
	      "	out += get_global_id(0);\n",
	      source.file);
	for (int i = 0; i < TYPES * MODES; i++) {
		const struct type *to = &types[i / MODES];
		if (exists(to, &modes[i % MODES]))
			fprintf(source.file, "out[%d] = as_ulong((%s)convert_%s%s(x));\n", i * SAMPLES,
			        to->carrier, to->name, modes[i % MODES].suffix);
	}
	fputs("}\n", source.file);
	return source_build(&source);
}

/* A number at or near one where some conversion has to decide. */
static long double random_real(const struct type *real, struct rng *rng)
{
	const struct type *other = &types[rng_below(rng, TYPES)];
	long double x;
	if (other->precision) {
		const long double sizes[] = { 0, 8 * ulp_at(other, 0), 1, 1000, INFINITY, NAN };
		x = rng_below(rng, 8) ? sizes[rng_below(rng, ARRAY_SIZE(sizes))] * rng_unit(rng)
		                      : largest_of(other);
		if (isfinite(x))
			x = round_to(other, x, truncl) +
			    ulp_at(other, x) * (long double)rng_below(rng, 5) / 4;
	} else {
		x = random_integer(other, rng) + (long double)rng_below(rng, 5) / 4;
	}
	return round_to(real, rng_below(rng, 2) ? x : -x, rng_below(rng, 2) ? ceill : floorl);
}

static void check_conversion(const struct type *from, const struct type *to, const struct mode *mode,
                             const uint64_t *inputs, const uint64_t *outputs)
{
	rounding_fn *default_rounding = to->precision ? rintl : truncl;
	rounding_fn *rounding = mode->rounding ? mode->rounding : default_rounding;
	for (int i = 0; i < SAMPLES; i++) {
		long double x = from_carrier(from, inputs[i]), result = from_carrier(to, outputs[i]);
		long double expected = round_to(to, x, rounding);
		bool out_of_range = !to->precision && !mode->saturates && expected != rounding(x);
		bool same = result == expected && !signbit(result) == !signbit(expected);
		if (!out_of_range && !same && !(isnan(result) && isnan(expected)))
			fail_msg("convert_%s%s((%s)%La) is %La, not %La", to->name, mode->suffix, from->name,
			         x, result, expected);
	}
}

TEST(conversions_round_and_saturate_as_asked)
{
	static uint64_t inputs[SAMPLES], outputs[TYPES * MODES][SAMPLES];
	struct rng rng = { 2 };
	for (const struct type *from = types; from < types + TYPES; from++) {
		for (int i = 0; i < SAMPLES; i++)
			inputs[i] = to_carrier(from, from->precision ? random_real(from, &rng)
			                                             : random_integer(from, &rng));
		cl_kernel kernel = build_converter(from);
		evaluate(kernel, SAMPLES, inputs, sizeof(inputs), outputs, sizeof(outputs));
		assert_cl(clReleaseKernel(kernel));
		for (int i = 0; i < TYPES * MODES; i++)
			if (exists(&types[i / MODES], &modes[i % MODES]))
				check_conversion(from, &types[i / MODES], &modes[i % MODES], inputs,
				                 outputs[i]);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(conversions_round_and_saturate_as_asked) };
	return run_cl_tests(tests, argc, argv);
}
