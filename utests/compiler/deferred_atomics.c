/* Atomic additions that a thread may put off must all arrive, and before anything reads them. */
#include "support/support.h"

#include <stdio.h>

enum { ITEMS = 1 << 16, GROUP = 64 };

static cl_uint first[ITEMS], second[ITEMS];

/* Runs `body` with `global uint *a, *b`, which start zeroed, and `uint i`. Reads them to first and second. */
static void run_body(const char *body, size_t items, bool same_buffer)
{
	static const cl_uint zeros[ITEMS];
	char source[1024];
	snprintf(source, sizeof source,
	         "kernel void k(global uint *a, global uint *b) { uint i = get_global_id(0); %s }", body);
	cl_kernel kernel = build_kernel(source, "k", "");
	cl_mem a = make_buffer(sizeof zeros, zeros), b = make_buffer(sizeof zeros, zeros);
	set_arg(kernel, 0, a);
	set_arg(kernel, 1, *(same_buffer ? &a : &b));
	run_kernel(kernel, items, GROUP);
	read_buffer(a, sizeof first, first);
	read_buffer(b, sizeof second, second);
	assert_cl(clReleaseMemObject(a));
	assert_cl(clReleaseMemObject(b));
	assert_cl(clReleaseKernel(kernel));
}

TEST(every_addition_arrives)
{
	static const cl_uint bin_counts[] = { 1, 250, 3000, ITEMS };
	for (size_t c = 0; c < ARRAY_SIZE(bin_counts); c++) {
		cl_uint bins = bin_counts[c];
		char body[256];
		snprintf(body, sizeof body,
		         "if (i %% 3) atomic_add(a + i * 7 %% %u, i); barrier(CLK_GLOBAL_MEM_FENCE);"
		         "atomic_dec(b + i %% %u);",
		         bins, bins);
		for (cl_uint items = GROUP; items <= ITEMS; items *= 2) {
			run_body(body, items, false);
			for (cl_uint i = 0; i < items; i++) {
				first[i * 7 % bins] -= i % 3 ? i : 0;
				second[i % bins]++;
			}
			for (cl_uint i = 0; i < ITEMS; i++)
				assert_int_equal(first[i] | second[i], 0);
		}
	}
}

/* One group makes more sums than a thread's table holds, and each overflows its low word. */
TEST(long_sums_outgrow_the_table)
{
	enum { BINS = 40000, ROUNDS = 3 };
	static cl_ulong sums[BINS];
	cl_kernel kernel =
		build_kernel("kernel void k(global ulong *sums, uint bins, uint rounds) {"
	                     "for (uint i = get_global_id(0); i < bins * rounds; i += get_global_size(0))"
	                     "atom_add(sums + i % bins, 0xc0000000UL + i % bins); }",
	                     "k", "");
	cl_mem buffer = make_buffer(sizeof sums, sums);
	set_arg(kernel, 0, buffer);
	set_arg(kernel, 1, (cl_uint)BINS);
	set_arg(kernel, 2, (cl_uint)ROUNDS);
	run_kernel(kernel, GROUP, GROUP);
	read_buffer(buffer, sizeof sums, sums);
	for (cl_ulong i = 0; i < BINS; i++)
		assert_int_equal(sums[i], ROUNDS * (0xc0000000 + i));
	assert_cl(clReleaseMemObject(buffer));
	assert_cl(clReleaseKernel(kernel));
}

TEST(an_item_reads_what_it_added)
{
	static const struct {
		const char *body;
		bool same_buffer;
	} cases[] = {
		{ "atomic_inc(a + i); a[i] *= 5;", false },
		{ "atomic_inc(a + i); atomic_xor(a + i, 1); atomic_add(a + i, 5);", false },
		{ "atomic_inc(a + i); b[i] *= 5;", true },
		{ "atomic_inc(a + i); (b[i] ? b : a)[i] *= 5;", false },
		{ "local ulong at; at = (ulong)a; barrier(CLK_LOCAL_MEM_FENCE);"
		  "atomic_inc(a + i); ((global uint *)at)[i] *= 5;",
		  false },
	};
	for (size_t c = 0; c < ARRAY_SIZE(cases); c++) {
		run_body(cases[c].body, ITEMS, cases[c].same_buffer);
		for (cl_uint i = 0; i < ITEMS; i++)
			assert_int_equal(first[i], 5);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_addition_arrives),
		cmocka_unit_test(long_sums_outgrow_the_table),
		cmocka_unit_test(an_item_reads_what_it_added),
	};
	return run_cl_tests(tests, argc, argv);
}
