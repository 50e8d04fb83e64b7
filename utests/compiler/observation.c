/* What a kernel, or the host beside it, can tell about how the work-items are run. */
#include "body.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TEST(the_reference_mode_runs_items_in_order)
{
	static const char tickets[] =
		"int first = atomic_inc(out + 256); out[i] = first + atomic_inc(out + 256);";
	assert_each_with("", tickets, "-cl-opt-disable", 16, 4 * i + 1);
	setenv("CHRONOCL_CPU_REFERENCE", "1", true);
	assert_each(tickets, 16, 4 * i + 1);
	unsetenv("CHRONOCL_CPU_REFERENCE");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_reference_mode_runs_items_in_order),
	};
	return run_cl_tests(tests, argc, argv);
}
