/* A kernel built with -g gives the same results. lines.sh runs this in gdb, and counts on its lines. */
#include "body.h"

static const char functions[] = "int scaled(int x)\n"
				"{\n"
				"	return x * 7919;\n"
				"}\n"
				"__attribute__((noinline)) int stirred(int x)\n"
				"{\n"
				"	for (int k = 0; k < x % 4; k++)\n"
				"		x = scaled(x) >> 9;\n"
				"	return x;\n"
				"}";
static const char body[] =
	"local int tile[64]; tile[get_local_id(0)] = 10 * i; barrier(CLK_LOCAL_MEM_FENCE);\n"
	"out[i] = stirred(i);";

static int stirred(int x)
{
	for (int k = 0; k < x % 4; k++)
		x = x * 7919 >> 9;
	return x;
}

TEST(in_lanes)
{
	force_lanes(true);
	assert_each_with(functions, body, "-g", 64, stirred(i));
	force_lanes(false);
}

TEST(one_item_at_a_time)
{
	assert_each_with(functions, body, "-g", 2, stirred(i));
}

TEST(in_the_reference_mode)
{
	assert_each_with(functions, body, "-g -cl-opt-disable", 64, stirred(i));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(in_lanes),
		cmocka_unit_test(one_item_at_a_time),
		cmocka_unit_test(in_the_reference_mode),
	};
	return run_cl_tests(tests, argc, argv);
}
