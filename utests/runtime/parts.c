#include "batch/packets.h"
#include "core/clock.h"
#include "cpu/machine.h"
#include "support/support.h"
#include "util/affinity.h"
#include "util/host_time.h"
#include "util/word_list.h"

#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define LAP (UINT64_C(1) << 36)

/* A 36-bit counter at 12 MHz that runs 1% slow, far more than any crystal does. */
static struct {
	uint64_t origin_ticks, host_origin_ns;
	unsigned reads;
} counter;

static uint64_t counter_ticks(void)
{
	return counter.origin_ticks + (host_time_ns() - counter.host_origin_ns) * 12 * 99 / 100000;
}

static bool read_counter(struct device_clock *clock, uint64_t *ticks)
{
	(void)clock;
	counter.reads++;
	*ticks = counter_ticks() % LAP;
	return true;
}

static struct device_clock start_clock(uint64_t origin_ticks)
{
	counter.origin_ticks = origin_ticks;
	counter.host_origin_ns = host_time_ns();
	counter.reads = 0;
	return (struct device_clock){ .read = read_counter, .frequency_hz = 12000000, .bits = 36 };
}

TEST(ticks_convert_exactly_in_any_lap)
{
	struct device_clock clock = start_clock(0);
	assert_int_equal(clock_resolution_ns(&clock), 84);
	assert_int_equal(clock_ticks_to_ns(&clock, 12000000, 0), NS_PER_SECOND);
	assert_int_equal(clock_ticks_to_ns(&clock, 2, 0), 166);
	const uint64_t three_laps_ns = LAP * 250;
	assert_int_equal(clock_ticks_to_ns(&clock, 12, three_laps_ns - 5000), three_laps_ns + 1000);
	assert_int_equal(clock_ticks_to_ns(&clock, LAP - 12, three_laps_ns + 5000), three_laps_ns - 1000);
	/* Bits above the counter's width mean nothing. */
	assert_int_equal(clock_ticks_to_ns(&clock, 5 * LAP + 12, three_laps_ns), three_laps_ns + 1000);
}

TEST(host_stamps_cross_the_wrap_and_never_pass_the_counter)
{
	enum { STAMPS = 300000 };
	struct device_clock clock = start_clock(LAP - 12000);
	uint64_t last = 0;
	for (int i = 0; i < STAMPS; i++) {
		uint64_t now = clock_now_ns(&clock);
		assert_in_range(now, last, counter_ticks() * 250 / 3);
		last = now;
	}
	assert_in_range(counter.reads, 1, STAMPS / 100);
	uint64_t before = counter_ticks() * 250 / 3, on_device, on_host;
	assert_true(clock_sample(&clock, &on_device, &on_host));
	assert_in_range(on_device, max_u64(before, LAP * 250 / 3), counter_ticks() * 250 / 3);
}

TEST(laps_that_nobody_saw_are_counted)
{
	struct device_clock clock = start_clock(1000);
	uint64_t first = clock_now_ns(&clock);
	/* As if the sample had been taken three laps ago. */
	clock.first.host_before_ns = clock.first.host_after_ns = clock.last.host_after_ns -= LAP * 250;
	assert_in_range(clock_now_ns(&clock) - first, LAP * 250, LAP * 250 + 600 * NS_PER_SECOND);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)status, (void)kind, (void)walk;
	return remove(path);
}

/* files alternates paths and contents, and ends with NULL. */
static void make_tree(char *root, const char *const *files)
{
	char path[4096];
	assert_non_null(mkdtemp(root));
	for (; *files; files += 2) {
		snprintf(path, sizeof path, "%s/%s", root, files[0]);
		for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
			*slash = '\0';
			mkdir(path, 0700);
		}
		FILE *file = fopen(path, "we");
		assert_non_null(file);
		fputs(files[1], file);
		fclose(file);
	}
}

static struct machine probe_files(const char *const *files)
{
	char root[] = TEST_BUILD_DIR "/machine-XXXXXX";
	make_tree(root, files);
	struct machine machine;
	machine_probe(&machine, root);
	assert_false(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS));
	return machine;
}

#define PROBE(...) probe_files((const char *const[]){ __VA_ARGS__, NULL })

TEST(an_arm_processor_is_named_from_its_numbers)
{
	struct machine machine =
		PROBE("proc/cpuinfo", "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd49\n");
	assert_string_equal(machine.model, "Arm Neoverse N2");
	assert_int_equal(machine.pci_vendor, 0x13b5);
	machine = PROBE("proc/cpuinfo", "processor\t: 0\nCPU implementer\t: 0xc0\nCPU part\t: 0xd49\n");
	assert_string_equal(machine.model, "Ampere part 0xd49");
	machine = PROBE("proc/cpuinfo", "processor\t: 0\nCPU implementer\t: 0x7f\nCPU part\t: 0x001\n");
	assert_string_equal(machine.vendor, "Implementer 0x7f");
	assert_int_equal(machine.pci_vendor, 0);
}

TEST(cgroup_limits_hold_from_any_level)
{
	struct machine bare = PROBE(NULL);
	assert_true(bare.cpus && bare.memory_bytes && bare.cache_bytes);
	struct machine machine = PROBE("proc/self/cgroup", "0::/a/b\n", "sys/fs/cgroup/a/b/cpu.max",
	                               "max 100000\n", "sys/fs/cgroup/a/cpu.max", "50000 100000\n",
	                               "sys/fs/cgroup/a/b/memory.max", "1048576\n");
	assert_int_equal(machine.cpus, 1);
	assert_int_equal(machine.memory_bytes, 1 << 20);

	machine = PROBE("proc/self/cgroup", "0::/\n", "sys/fs/cgroup/cpu.max", "150000 100000\n",
	                "sys/fs/cgroup/memory.max", "max\n");
	assert_int_equal(machine.cpus, min_u64(bare.cpus, 2));
	assert_int_equal(machine.memory_bytes, bare.memory_bytes);

	machine = PROBE("proc/self/cgroup", "5:cpuset:/x\n4:cpu,cpuacct:/not/mounted\n",
	                "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "1000\n", "sys/fs/cgroup/cpu/cpu.cfs_period_us",
	                "1000\n");
	assert_int_equal(machine.cpus, 1);
	machine = PROBE("proc/self/cgroup", "4:cpu:/\n", "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n",
	                "sys/fs/cgroup/cpu/cpu.cfs_period_us", "1000\n");
	assert_int_equal(machine.cpus, bare.cpus);
}

static void assert_printed(const uint32_t *dwords, size_t count, const char *expected)
{
	char text[1024] = "";
	FILE *out = fmemopen(text, sizeof text, "w");
	assert_non_null(out);
	batch_print(out, dwords, count);
	fclose(out);
	assert_string_equal(text, expected);
}

TEST(packets_have_the_gen9_encoding_and_print_by_name)
{
	uint32_t dwords[14];
	struct batch batch = { .dwords = dwords,
		               .capacity = ARRAY_SIZE(dwords),
		               .stalls_before_writes = true };
	emit_pipe_control(&batch, &(struct pipe_control){ .flags = PIPE_CS_STALL,
	                                                  .post_sync = POST_SYNC_TIMESTAMP,
	                                                  .address = 0x100002008 });
	emit_batch_end(&batch);
	const uint32_t expected[] = { 0x7a000004, 0x100000, 0, 0, 0, 0,          0x7a000004,
		                      0x10c000,   0x2008,   1, 0, 0, 0x05000000, 0 };
	assert_memory_equal(dwords, expected, sizeof expected);
	assert_printed(dwords, batch.used,
	               "  0000  PIPE_CONTROL cs_stall\n"
	               "  0018  PIPE_CONTROL cs_stall write=timestamp address=0x100002008\n"
	               "  0030  MI_BATCH_BUFFER_END\n"
	               "  0034  MI_NOOP\n");
	assert_printed(dwords + 6, 3, "  0000  PIPE_CONTROL cs_stall (cut off)\n");
	assert_false(batch.overflowed);
	emit_cpu_job(&batch, 0);
	assert_true(batch.overflowed);
}

TEST(cgroup_limits_hold_from_any_line_and_any_joint_mount)
{
	char groups[16384] = "", *end = groups;
	for (int i = 20; i > 2; i--)
		end += sprintf(end, "%d:name=other%d:/%0400d\n", i, i, 0);
	sprintf(end, "2:cpuset,cpu,cpuacct:/pod:a\n1:blkio,memory:/pod");
	struct machine machine =
		PROBE("proc/self/cgroup", groups, "sys/fs/cgroup/cpuset,cpu,cpuacct/pod:a/cpu.cfs_quota_us",
	              "1000\n", "sys/fs/cgroup/cpuset,cpu,cpuacct/pod:a/cpu.cfs_period_us", "1000\n",
	              "sys/fs/cgroup/memory/pod/memory.limit_in_bytes", "1048576\n");
	assert_int_equal(machine.cpus, 1);
	assert_int_equal(machine.memory_bytes, 1 << 20);
}

#define SIBLINGS(cpu) "sys/devices/system/cpu/cpu" #cpu "/topology/thread_siblings_list"

TEST(the_threads_of_a_core_are_dealt_out_together)
{
	/* CPU 6 is not the device's, 3 has no sibling, and nothing is known of 9. */
	char root[] = TEST_BUILD_DIR "/machine-XXXXXX";
	make_tree(root, (const char *const[]){ SIBLINGS(0), "0,4\n", SIBLINGS(1), "1,5\n", SIBLINGS(2),
	                                       "2,6\n", SIBLINGS(3), "3\n", SIBLINGS(7), "7-8\n", NULL });
	cpu_set_t cpus;
	assert_true(cpu_list_parse("0-5,7-9", &cpus));
	uint16_t order[CPU_SETSIZE];
	unsigned count = machine_order_by_core(root, &cpus, order);
	assert_false(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS));
	const uint16_t expected[] = { 0, 4, 1, 5, 2, 3, 7, 8, 9 };
	assert_int_equal(count, ARRAY_SIZE(expected));
	assert_memory_equal(order, expected, sizeof expected);
}

TEST(a_list_of_words_takes_any_run_of_commas_and_spaces)
{
	struct word_list list = { .rest = " ,flops, task-clock,," };
	assert_true(word_list_next(&list));
	assert_string_equal(list.word, "flops");
	assert_true(word_list_next(&list));
	assert_string_equal(list.word, "task-clock");
	assert_false(word_list_next(&list));
	assert_true(word_list_has("cpu intel", "intel"));
	assert_false(word_list_has("cpus", "cpu"));
	assert_false(word_list_has(NULL, "cpu"));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ticks_convert_exactly_in_any_lap),
		cmocka_unit_test(host_stamps_cross_the_wrap_and_never_pass_the_counter),
		cmocka_unit_test(laps_that_nobody_saw_are_counted),
		cmocka_unit_test(an_arm_processor_is_named_from_its_numbers),
		cmocka_unit_test(cgroup_limits_hold_from_any_level),
		cmocka_unit_test(packets_have_the_gen9_encoding_and_print_by_name),
		cmocka_unit_test(cgroup_limits_hold_from_any_line_and_any_joint_mount),
		cmocka_unit_test(the_threads_of_a_core_are_dealt_out_together),
		cmocka_unit_test(a_list_of_words_takes_any_run_of_commas_and_spaces),
	};
	return run_cl_tests(tests, argc, argv);
}
