/* The order and the addresses of a work-item's own accesses are the same in lanes as in the source. */
#include "body.h"

#include <stdio.h>

TEST(a_loop_reads_what_earlier_trips_stored)
{
	force_lanes(true);
	for (int lag = -3; lag <= 9; lag++) {
		cl_uint row[ROW] = { 0 }, sum = 1;
		for (int j = 4; j < 40; j++) {
			row[j + lag] = sum;
			sum = sum * 3 + row[j];
		}
		char body[256];
		snprintf(body, sizeof body,
		         "uint sum = 1; for (int j = 4; j < get_local_size(0) - 24; j++) {"
		         "row[j + %d] = sum; sum = sum * 3 + row[j]; } out[i] = sum;",
		         lag);
		assert_each(body, 64, (cl_int)sum);
	}
	force_lanes(false);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_loop_reads_what_earlier_trips_stored),
	};
	return run_cl_tests(tests, argc, argv);
}
