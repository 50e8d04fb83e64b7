/* The RAPL reader on a made-up powercap folder, and the counter itself where the machine has a meter. */
#include "counting.h"

#include "counters/rapl.h"
#include "util/host_time.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define RANGE_UJ 262143328850
#define QUOTE(text) #text
#define TEXT_OF(macro) QUOTE(macro)

static char folder[PATH_MAX / 2];

static void put(const char *zone, const char *name, const char *text)
{
	char path[PATH_MAX];
	snprintf(path, sizeof path, "%s/intel-rapl:%s", folder, zone);
	mkdir(path, 0700);
	snprintf(path, sizeof path, "%s/intel-rapl:%s/%s", folder, zone, name);
	FILE *file = fopen(path, "we");
	assert_non_null(file);
	fprintf(file, "%s\n", text);
	fclose(file);
}

static void put_zone(const char *zone, const char *name, const char *energy_uj)
{
	put(zone, "name", name);
	put(zone, "max_energy_range_uj", TEXT_OF(RANGE_UJ));
	put(zone, "energy_uj", energy_uj);
}

static int make_folder(void **state)
{
	(void)state;
	snprintf(folder, sizeof folder, "%s/powercap-XXXXXX", TEST_BUILD_DIR);
	return !mkdtemp(folder);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

static int remove_folder(void **state)
{
	(void)state;
	return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

TEST(packages_add_up_across_a_wrap)
{
	put_zone("0", "package-0", "1000");
	put_zone("0:0", "core", "0");
	put_zone("1", "psys", "0");
	put_zone("2", "package-1", "262143328800");
	struct rapl rapl;
	assert_true(rapl_open(&rapl, folder));
	struct rapl_reading before = rapl_read(&rapl);
	put("0", "energy_uj", "1500");
	put("0:0", "energy_uj", "400");
	put("1", "energy_uj", "9000");
	put("2", "energy_uj", "25");
	struct rapl_reading after = rapl_read(&rapl);
	uint64_t used_uj = 0;
	assert_true(rapl_used_uj(&rapl, &before, &after, &used_uj));
	assert_int_equal(used_uj, 500 + 50 + 25);

	after.time_ns += 3600 * NS_PER_SECOND;
	assert_false(rapl_used_uj(&rapl, &before, &after, &used_uj));
	put("2", "energy_uj", "");
	after = rapl_read(&rapl);
	assert_false(rapl_used_uj(&rapl, &before, &after, &used_uj));
	rapl_close(&rapl);
}

TEST(all_packages_open_or_none)
{
	unsigned descriptors = open_descriptors();
	struct rapl rapl;
	assert_false(rapl_open(&rapl, folder));
	assert_int_equal(errno, ENOENT);
	put_zone("0", "package-0", "0");
	put("1", "name", "package-1");
	assert_false(rapl_open(&rapl, folder));
	assert_int_equal(open_descriptors(), descriptors);
}

TEST(energy_is_system_wide)
{
	cl_counter_flags_chronocl flags = 0;
	assert_cl(EXTENSION(clGetCounterInfoCHRONOCL)(test_device(), find_counter("package-energy"),
	                                              CL_COUNTER_FLAGS_CHRONOCL, sizeof flags, &flags, NULL));
	assert_int_equal(flags, CL_COUNTER_SYSTEM_WIDE_CHRONOCL);
}

TEST(a_busy_kernel_uses_energy_that_has_no_shares)
{
	require_counter("package-energy");
	struct family family = make_family();
	cl_mem buffer;
	cl_kernel spin = build_kernel_with_buffer(family.context, SPIN_SOURCE, "spin", 4096, &buffer);
	set_arg(spin, 1, 100000000U);
	assert_cl(choose_counters(family.queues[ROOT], "package-energy", false));
	cl_event event = enqueue_kernel(family.queues[ROOT], spin, 1, 1);
	assert_in_range(counted(event, "package-energy"), 1, CL_COUNTER_NO_VALUE_CHRONOCL - 1);
	assert_int_equal(counted_on(event, family.devices[FIRST], "package-energy"),
	                 CL_COUNTER_NO_VALUE_CHRONOCL);
	assert_cl(clReleaseEvent(event));
	assert_cl(clReleaseKernel(spin));
	assert_cl(clReleaseMemObject(buffer));
	release_family(&family);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(packages_add_up_across_a_wrap, make_folder, remove_folder),
		cmocka_unit_test_setup_teardown(all_packages_open_or_none, make_folder, remove_folder),
		cmocka_unit_test(energy_is_system_wide),
		cmocka_unit_test(a_busy_kernel_uses_energy_that_has_no_shares),
	};
	return run_cl_tests(tests, argc, argv);
}
