/* A build fails if it calls a builtin that the library lacks. This calls all that clang declares. */
#include "support/support.h"

TEST(no_builtin_is_missing)
{
	const char *options = "-cl-std=CL3.0 -cl-opt-disable -w -I \"" TEST_BUILD_DIR "/utests/builtins\"";
	assert_cl(clReleaseProgram(build_program("#include \"every_builtin.cl\"", options)));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(no_builtin_is_missing) };
	return run_cl_tests(tests, argc, argv);
}
