/* The perf provider, against the operating system's own accounting. */
#include "counting.h"

#include "util/host_time.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { PAGES = 2048, SPIN_GROUPS = 64, SPIN_BYTES = SPIN_GROUPS * 64 * sizeof(cl_uint) };

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { STRAY_FAULTS = 1024 }; /* Shadow memory has faults of its own. */
#else
enum { STRAY_FAULTS = 64 };
#endif

static uint64_t process_cpu_ns(void)
{
	struct timespec time;
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
	return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static uint64_t process_faults(void)
{
	struct rusage usage;
	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_minflt + usage.ru_majflt;
}

/* Compiled, and with the queue's threads awake. */
static cl_kernel make_spinner(cl_context context, cl_command_queue queue, cl_uint rounds, cl_mem *buffer)
{
	cl_kernel spin = build_kernel_with_buffer(context, SPIN_SOURCE, "spin", SPIN_BYTES, buffer);
	set_arg(spin, 1, 1000U);
	assert_cl(clReleaseEvent(enqueue_kernel(queue, spin, SPIN_GROUPS, 1)));
	assert_cl(clFinish(queue));
	set_arg(spin, 1, rounds);
	return spin;
}

TEST(task_clock_agrees_with_the_process_clock)
{
	require_counter("task-clock");
	cl_command_queue queue = make_queue(CL_QUEUE_PROFILING_ENABLE);
	assert_cl(choose_counters(queue, "task-clock", false));
	cl_mem buffer;
	cl_kernel spin = make_spinner(test_context(), queue, 4000000, &buffer);

	uint64_t before = process_cpu_ns();
	cl_event event = enqueue_kernel(queue, spin, SPIN_GROUPS, 1);
	uint64_t task_clock = counted(event, "task-clock"), used = process_cpu_ns() - before;
	print_message("task-clock %lu ns, process clock %lu ns\n", task_clock, used);
	/* Only task-clock includes the time that a hypervisor takes away, but it never passes the wall's. */
	uint64_t wall =
		event_stamp(event, CL_PROFILING_COMMAND_END) - event_stamp(event, CL_PROFILING_COMMAND_START);
	assert_in_range(task_clock, used / 10 * 9, wall / 100 * 101 * compute_units(test_device()));
	assert_cl(clReleaseEvent(event));
	assert_cl(clReleaseKernel(spin));
	assert_cl(clReleaseMemObject(buffer));
	assert_cl(clReleaseCommandQueue(queue));
}

/* A kernel that writes to pages which the process has not touched yet. */
struct toucher {
	cl_command_queue queue;
	cl_kernel kernel;
	cl_mem buffer;
	void *pages;
	size_t count, bytes;
	cl_ulong faults;
};

static struct toucher make_toucher(size_t count, const char *counters)
{
	const char *source =
		"kernel void touch(global char *out, uint step) { out[get_global_id(0) * step] = 1; }";
	cl_uint page_bytes = getpagesize();
	struct toucher toucher = { .queue = make_queue(0), .count = count, .bytes = count * page_bytes };
	assert_cl(choose_counters(toucher.queue, counters, false));
	toucher.pages = mmap(NULL, toucher.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	assert_ptr_not_equal(toucher.pages, MAP_FAILED);
	madvise(toucher.pages, toucher.bytes, MADV_NOHUGEPAGE);
	cl_int status;
	toucher.buffer =
		clCreateBuffer(test_context(), CL_MEM_USE_HOST_PTR, toucher.bytes, toucher.pages, &status);
	assert_cl(status);
	toucher.kernel = build_kernel(source, "touch", NULL);
	set_arg(toucher.kernel, 0, toucher.buffer);
	set_arg(toucher.kernel, 1, page_bytes);
	assert_cl(clReleaseEvent(enqueue_kernel(toucher.queue, toucher.kernel, count, 16)));
	assert_cl(clFinish(toucher.queue));
	return toucher;
}

static cl_ulong touch(struct toucher *toucher, const char *counter)
{
	madvise(toucher->pages, toucher->bytes, MADV_DONTNEED);
	cl_event event = enqueue_kernel(toucher->queue, toucher->kernel, toucher->count, 16);
	cl_ulong faults = counted(event, counter);
	assert_cl(clReleaseEvent(event));
	return faults;
}

static void release_toucher(struct toucher *toucher)
{
	assert_cl(clReleaseKernel(toucher->kernel));
	assert_cl(clReleaseMemObject(toucher->buffer));
	assert_cl(clReleaseCommandQueue(toucher->queue));
	munmap(toucher->pages, toucher->bytes);
}

TEST(page_faults_agree_with_getrusage)
{
	const char *names[] = { "page-faults", "perf::PERF_COUNT_SW_PAGE_FAULTS_MIN" };
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		require_counter(names[i]);
		struct toucher toucher = make_toucher(PAGES, names[i]);
		uint64_t before = process_faults(), faults = touch(&toucher, names[i]);
		uint64_t all_faults = process_faults() - before;
		print_message("%s %lu, getrusage %lu, pages %d\n", names[i], faults, all_faults, PAGES);
		assert_in_range(faults, PAGES, min_u64(all_faults, PAGES + STRAY_FAULTS));
		release_toucher(&toucher);
	}
}

static void *touch_repeatedly(void *argument)
{
	struct toucher *toucher = argument;
	for (int round = 0; round < 10; round++) {
		toucher->faults = touch(toucher, "page-faults");
		if (toucher->faults < toucher->count || toucher->faults > toucher->count + STRAY_FAULTS)
			break;
	}
	return NULL;
}

/* The threads that wait, and so help, are new ones each time: not those that chose the counters. */
TEST(busy_queues_count_only_their_own_commands)
{
	require_counter("page-faults");
	struct toucher touchers[] = { make_toucher(PAGES, "page-faults"),
		                      make_toucher(2 * PAGES, "page-faults"),
		                      make_toucher(16, "page-faults") };
	for (int generation = 0; generation < 2; generation++) {
		pthread_t threads[ARRAY_SIZE(touchers)];
		for (size_t i = 0; i < ARRAY_SIZE(touchers); i++)
			assert_int_equal(pthread_create(&threads[i], NULL, touch_repeatedly, &touchers[i]),
			                 0);
		for (size_t i = 0; i < ARRAY_SIZE(touchers); i++)
			pthread_join(threads[i], NULL);
		for (size_t i = 0; i < ARRAY_SIZE(touchers); i++)
			assert_in_range(touchers[i].faults, touchers[i].count,
			                touchers[i].count + STRAY_FAULTS);
	}
	for (size_t i = 0; i < ARRAY_SIZE(touchers); i++)
		release_toucher(&touchers[i]);
}

TEST(transfers_are_counted)
{
	require_counter("page-faults");
	struct toucher toucher = make_toucher(PAGES, "page-faults");
	madvise(toucher.pages, toucher.bytes, MADV_DONTNEED);
	uint64_t before = process_faults();
	cl_event event;
	assert_cl(clEnqueueFillBuffer(toucher.queue, toucher.buffer, "x", 1, 0, toucher.bytes, 0, NULL,
	                              &event));
	cl_ulong faults = counted(event, "page-faults");
	assert_in_range(faults, PAGES, process_faults() - before);
	assert_cl(clReleaseEvent(event));
	release_toucher(&toucher);
}

static void CL_CALLBACK nap(void *unused)
{
	(void)unused;
	for (int i = 0; i < 5; i++)
		usleep(1000);
}

TEST(a_native_kernel_that_sleeps_is_switched_out)
{
	require_counter("context-switches");
	cl_command_queue queue = make_queue(0);
	assert_cl(choose_counters(queue, "context-switches,cpu-migrations", false));
	cl_event event;
	assert_cl(clEnqueueNativeKernel(queue, nap, NULL, 0, 0, NULL, NULL, 0, NULL, &event));
	cl_ulong switches = counted(event, "context-switches");
	assert_in_range(switches, 5, 1000);
	assert_in_range(counted(event, "cpu-migrations"), 0, switches);
	assert_cl(clReleaseEvent(event));
	assert_cl(clReleaseCommandQueue(queue));
}

TEST(hardware_events_follow_the_work)
{
	require_counter("instructions");
	require_counter("cycles");
	enum { ROUNDS = 100000, STEPS = ROUNDS * SPIN_GROUPS };
	cl_command_queue queue = make_queue(0);
	assert_cl(choose_counters(queue, "instructions", true));
	cl_mem buffer;
	cl_kernel spin = make_spinner(test_context(), queue, ROUNDS, &buffer);
	cl_event event = enqueue_kernel(queue, spin, SPIN_GROUPS, 1);
	assert_in_range(counted(event, "instructions"), STEPS, 1000UL * STEPS);
	assert_in_range(counted(event, "cycles"), STEPS / 8, 10000UL * STEPS);
	assert_cl(clReleaseEvent(event));
	assert_cl(clReleaseKernel(spin));
	assert_cl(clReleaseMemObject(buffer));
	assert_cl(clReleaseCommandQueue(queue));
}

TEST(the_parts_of_a_command_on_the_root_add_up)
{
	require_counter("task-clock");
	struct family family = make_family();
	assert_cl(choose_counters(family.queues[ROOT], "task-clock", false));
	cl_mem buffer;
	cl_kernel spin = make_spinner(family.context, family.queues[ROOT], 500000, &buffer);
	cl_event event = enqueue_kernel(family.queues[ROOT], spin, SPIN_GROUPS, 1);
	cl_ulong total = counted(event, "task-clock");
	assert_in_range(total, 1, CL_COUNTER_NO_VALUE_CHRONOCL - 1);
	assert_int_equal(counted_on(event, family.devices[FIRST], "task-clock") +
	                         counted_on(event, family.devices[SECOND], "task-clock"),
	                 total);
	assert_cl(clReleaseEvent(event));
	assert_cl(clReleaseKernel(spin));
	assert_cl(clReleaseMemObject(buffer));
	release_family(&family);
}

TEST(a_sub_device_opens_only_its_own_and_releasing_closes_all)
{
	require_counter("task-clock");
	unsigned before = open_descriptors();
	struct family family = make_family();
	assert_cl(choose_counters(family.queues[FIRST], "task-clock,page-faults", false));
	assert_int_equal(open_descriptors() - before, 2);
	assert_cl(choose_counters(family.queues[FIRST], "", false));
	assert_int_equal(open_descriptors(), before);
	assert_cl(choose_counters(family.queues[ROOT], "task-clock,page-faults", false));
	assert_int_equal(open_descriptors() - before, 2 * compute_units(test_device()));
	release_family(&family);
	assert_int_equal(open_descriptors(), before);
}

TEST(failing_to_open_on_the_second_sub_device_leaves_no_descriptor)
{
	require_counter("task-clock");
	struct family family = make_family();
	assert_cl(choose_counters(family.queues[ROOT], "flops", false));
	unsigned before = open_descriptors();

	/* Leaves room for the first sub-device's two events and one of the second's. */
	int spare[] = { dup(0), dup(0), dup(0) };
	struct rlimit limit;
	getrlimit(RLIMIT_NOFILE, &limit);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ spare[2] + 1, limit.rlim_max });
	for (size_t i = 0; i < ARRAY_SIZE(spare); i++)
		close(spare[i]);
	cl_int on_root = choose_counters(family.queues[ROOT], "task-clock,page-faults", false);
	cl_int on_first = choose_counters(family.queues[FIRST], "task-clock,page-faults", false);
	setrlimit(RLIMIT_NOFILE, &limit);

	assert_cl_status(on_root, CL_OUT_OF_RESOURCES);
	assert_cl(on_first);
	assert_cl(choose_counters(family.queues[FIRST], "", false));
	assert_int_equal(open_descriptors(), before);
	cl_event event = enqueue_marker(family.queues[ROOT]);
	assert_int_equal(counted(event, "flops"), 0);
	assert_cl(clReleaseEvent(event));
	release_family(&family);
}

enum { LIMIT = 128 };

/* Makes counting queues until one is refused, and returns how many descriptors are open then. */
static unsigned descriptors_at_refusal(void)
{
	cl_command_queue queues[LIMIT];
	unsigned count = 0;
	struct rlimit limit;
	getrlimit(RLIMIT_NOFILE, &limit);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ LIMIT, limit.rlim_max });
	cl_int status = CL_SUCCESS;
	while (!status && count < LIMIT)
		status = choose_counters(queues[count++] = make_queue(0), "task-clock", false);
	setrlimit(RLIMIT_NOFILE, &limit);
	unsigned descriptors = open_descriptors();
	while (count)
		assert_cl(clReleaseCommandQueue(queues[--count]));
	assert_cl_status(status, CL_OUT_OF_RESOURCES);
	return descriptors;
}

TEST(the_program_keeps_half_of_its_descriptors_and_the_last_few)
{
	require_counter("task-clock");
	unsigned before = open_descriptors();
	assert_in_range(descriptors_at_refusal() - before, 0, LIMIT / 2);
	int own[LIMIT / 2];
	for (size_t i = 0; i < ARRAY_SIZE(own); i++)
		own[i] = dup(0);
	assert_in_range(descriptors_at_refusal(), 0, LIMIT - LIMIT / 16);
	for (size_t i = 0; i < ARRAY_SIZE(own); i++)
		close(own[i]);
}

int main(int argc, char **argv)
{
	/* Those that count descriptors come first, while no earlier queue is still winding down. */
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sub_device_opens_only_its_own_and_releasing_closes_all),
		cmocka_unit_test(failing_to_open_on_the_second_sub_device_leaves_no_descriptor),
		cmocka_unit_test(the_program_keeps_half_of_its_descriptors_and_the_last_few),
		cmocka_unit_test(task_clock_agrees_with_the_process_clock),
		cmocka_unit_test(page_faults_agree_with_getrusage),
		cmocka_unit_test(busy_queues_count_only_their_own_commands),
		cmocka_unit_test(transfers_are_counted),
		cmocka_unit_test(a_native_kernel_that_sleeps_is_switched_out),
		cmocka_unit_test(hardware_events_follow_the_work),
		cmocka_unit_test(the_parts_of_a_command_on_the_root_add_up),
	};
	return run_cl_tests(tests, argc, argv);
}
