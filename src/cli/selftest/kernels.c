/* Checks of what kernels compute. */
#include "cli/selftest/check.h"

#include <math.h>

static cl_uint expect_arithmetic(cl_uint i)
{
	return (cl_uint)((uint64_t)input(i) * PRIVATE_WORDS >> 7) + (input(i) & 1023) / 2;
}

static cl_uint expect_branches(cl_uint i)
{
	cl_uint trips = input(i) & 15, odd = (trips + 1) / 2;

	return odd * odd + trips / 2 * PRIVATE_WORDS;
}

static cl_uint expect_constants(cl_uint i)
{
	return (const cl_uint[]){ 2, 3, 5, 7, 11, 13, 17, 19 }[input(i) & 7];
}

static cl_uint expect_mirrored(cl_uint i)
{
	return input(i ^ (GROUP - 1));
}

static cl_uint expect_atomics(cl_uint i)
{
	cl_uint sum = 0;

	for (cl_uint item = i; i < GROUP && item < ITEMS; item += GROUP)
		sum += input(item);
	return sum;
}

static cl_uint expect_private_memory(cl_uint i)
{
	return input(i) ^ input(i) % PRIVATE_WORDS;
}

static cl_uint expect_one(cl_uint i)
{
	(void)i;
	return 1;
}

static cl_uint expect_second_launch(cl_uint i)
{
	return 2 * input(i) + 7;
}

static bool check_variables(struct trial *trial)
{
	return launch(trial, ITEMS, 0, NULL) && launch(trial, ITEMS, 7, NULL) &&
	       output_is(trial, expect_second_launch);
}

enum { SHORTFALL = 27 };

static cl_uint expect_group_sizes(cl_uint i)
{
	return i >= ITEMS - SHORTFALL ? 0 : i >= ITEMS - GROUP ? GROUP - SHORTFALL : GROUP;
}

static bool check_smaller_group(struct trial *trial)
{
	return launch(trial, ITEMS - SHORTFALL, 0, NULL) && output_is(trial, expect_group_sizes);
}

static double reciprocal(double x)
{
	return 1 / x;
}

/* The limits are the specification's. */
static bool check_math(struct trial *trial)
{
	static const struct {
		const char *name;
		double (*exact)(double);
		double most_ulps;
	} functions[] = {
		{ "sin", sin, 4 }, { "exp", exp, 3 }, { "sqrt", sqrt, 3 }, { "division", reciprocal, 2.5 }
	};
	static float values[ITEMS];
	double worst = 0;

	if (!launch(trial, ITEMS, 0, NULL) || !read_output(trial, values, sizeof values))
		return false;
	for (cl_uint i = 0; i < ITEMS; i++) {
		double x = (input(i) % 65536 + 1) / 1024.0, exact = functions[i % 4].exact(x);
		double ulps = fabs(values[i] - exact) / ldexp(1, ilogb(exact) - 23);

		if (!(ulps <= functions[i % 4].most_ulps))
			return conclude(trial, false, "%s of %a is off by %.1f ulp", functions[i % 4].name, x,
			                ulps);
		worst = fmax(worst, ulps);
	}
	return conclude(trial, true, "within %.1f ulp", worst);
}

/* Both operations must be rounded correctly, so the last bits are known. */
static cl_uint expect_doubles(cl_uint i)
{
	return (cl_uint)(uint64_t)ldexp(frexp(sqrt(input(i) + 1.0) / 3, &(int){ 0 }), 53);
}

const struct check kernel_checks[] = {
	{ "arithmetic",
	  "KERNEL { out[ID] = (uint)((ulong)in[ID] * n >> 7) + (uint)((in[ID] & 1023) * 0.5f); }",
	  .expected = expect_arithmetic },
	{ "branches",
	  "KERNEL { uint x = 0; for (uint i = in[ID] & 15; i; i--) x += i & 1 ? i : n; out[ID] = x; }",
	  .expected = expect_branches },
	{ "constants",
	  "constant uint primes[] = { 2, 3, 5, 7, 11, 13, 17, 19 }, zeroes[64] = { 0 };\n"
	  "constant uint *constant pairs[] = { primes, primes + 2, primes + 4, primes + 6 };\n"
	  "KERNEL { out[ID] = pairs[in[ID] >> 1 & 3][in[ID] & 1] + zeroes[ID % 64]; }",
	  .expected = expect_constants },
	{ "local_memory",
	  "KERNEL { local uint shared[GROUP]; shared[get_local_id(0)] = in[ID];\n"
	  "  barrier(CLK_LOCAL_MEM_FENCE); out[ID] = shared[GROUP - 1 - get_local_id(0)]; }",
	  .expected = expect_mirrored },
	{ "atomics", "KERNEL { atomic_add(&out[ID % GROUP], in[ID]); }", .expected = expect_atomics },
	{ "private_memory",
	  "KERNEL { uint own[WORDS]; for (uint i = 0; i < n; i++) own[i] = in[ID] ^ i;\n"
	  "  out[ID] = own[in[ID] % n]; }",
	  .expected = expect_private_memory },
	{ "calls",
	  "__attribute__((noinline, optnone)) uint mirrored(local uint *shared, uint value) {\n"
	  "  shared[get_local_id(0)] = value; barrier(CLK_LOCAL_MEM_FENCE);\n"
	  "  return shared[GROUP - 1 - get_local_id(0)]; }\n"
	  "KERNEL { local uint shared[GROUP]; out[ID] = mirrored(shared, in[ID]); }",
	  .expected = expect_mirrored },
	{ "generic_pointers",
	  "KERNEL { local uint shared[GROUP]; uint own, *p = &own, space = in[ID] % 3;\n"
	  "  if (space) p = space == 1 ? (uint *)shared + get_local_id(0) : out + ID;\n"
	  "  *p = 1; out[ID] = *p && !to_local(p) == (space != 1); }",
	  .expected = expect_one, .needs = CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT },
	{ "variables", "global uint sums[ITEMS]; KERNEL { out[ID] = sums[ID] += in[ID] + n; }",
	  .run = check_variables, .needs = CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE },
	{ "smaller_group", "KERNEL { out[ID] = work_group_reduce_add(1); }", .run = check_smaller_group,
	  .needs = CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT },
	{ "sub_groups",
	  "KERNEL { uint lane = get_sub_group_local_id(), sum = 0;\n"
	  "  for (uint i = 0; i <= lane; i++) sum += in[ID - i];\n"
	  "  uint scan = sub_group_scan_inclusive_add(in[ID]), second = sub_group_broadcast(in[ID], 1);\n"
	  "  out[ID] = scan == sum && second == in[ID - lane + 1]; }",
	  .expected = expect_one, .needs = CL_DEVICE_MAX_NUM_SUB_GROUPS },
	/* The first sub-group waits for the last, though not for ever. */
	{ "sub_group_progress",
	  "KERNEL { local volatile uint flag; flag = 0; barrier(CLK_LOCAL_MEM_FENCE);\n"
	  "  if (get_local_id(0) == GROUP - 1) atomic_xchg(&flag, 1);\n"
	  "  uint seen = get_sub_group_id() > 0;\n"
	  "  for (uint i = 0; i < 100000 && !seen; i++) seen = atomic_or(&flag, 0);\n"
	  "  out[ID] = seen; }",
	  .expected = expect_one, .needs = CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS },
	{ "math",
	  "KERNEL { float x = (in[ID] % 65536 + 1) / 1024.0f;\n"
	  "  out[ID] = as_uint(ID % 4 == 0 ? sin(x) : ID % 4 == 1 ? exp(x) : ID % 4 == 2 ? sqrt(x) : 1 / x); "
	  "}",
	  .run = check_math },
	{ "doubles", "KERNEL { out[ID] = as_ulong(sqrt(in[ID] + 1.0) / 3); }", .expected = expect_doubles,
	  .needs = CL_DEVICE_DOUBLE_FP_CONFIG },
	{ 0 },
};
