#include "counting.h"

#include <dirent.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_DEVICES = CPU_SETSIZE, PATIENCE_MS = 30000 };

typedef cl_device_partition_property property;

#define DEVICE_INFO(device, name, type) (*(type *)device_info(device, name, sizeof(type), &(type){ 0 }))

static void *device_info(cl_device_id device, cl_device_info name, size_t size, void *value)
{
	assert_cl(clGetDeviceInfo(device, name, size, value, NULL));
	return value;
}

static cl_uint root_units(void)
{
	cl_uint units = compute_units(test_device());
	if (units < 2)
		skip_because("the device has one compute unit");
	return units;
}

static void release_devices(cl_device_id *devices, cl_uint count)
{
	for (cl_uint i = 0; i < count; i++)
		assert_cl(clReleaseDevice(devices[i]));
}

static void assert_partition_type(cl_device_id device, const property *expected, size_t size)
{
	property type[8];
	size_t actual_size = 0;
	assert_cl(clGetDeviceInfo(device, CL_DEVICE_PARTITION_TYPE, sizeof type, type, &actual_size));
	assert_int_equal(actual_size, size);
	assert_memory_equal(type, expected, size);
}

TEST(equal_parts_know_their_origin)
{
	cl_uint units = root_units(), count = 0;
	const property singles[] = { CL_DEVICE_PARTITION_EQUALLY, 1, 0 };
	cl_device_id parts[MAX_DEVICES];
	assert_int_equal(DEVICE_INFO(test_device(), CL_DEVICE_PARTITION_MAX_SUB_DEVICES, cl_uint), units);
	assert_cl(clCreateSubDevices(test_device(), singles, 0, NULL, &count));
	assert_int_equal(count, units);
	assert_cl(clCreateSubDevices(test_device(), singles, MAX_DEVICES, parts, NULL));
	for (cl_uint i = 0; i < count; i++) {
		assert_int_equal(compute_units(parts[i]), 1);
		assert_ptr_equal(DEVICE_INFO(parts[i], CL_DEVICE_PARENT_DEVICE, cl_device_id), test_device());
		assert_int_equal(DEVICE_INFO(parts[i], CL_DEVICE_PARTITION_PROPERTIES, property), 0);
		assert_partition_type(parts[i], singles, sizeof singles);
	}
	assert_cl_status(clCreateSubDevices(parts[0], singles, 0, NULL, &count), CL_INVALID_VALUE);
	release_devices(parts, units);
}

TEST(bad_partitions_are_refused)
{
	const property units = root_units(), end = CL_DEVICE_PARTITION_BY_COUNTS_LIST_END;
	const struct {
		property list[6];
		cl_int status;
	} cases[] = {
		{ { 0 }, CL_INVALID_VALUE },
		{ { 0x7777, 1 }, CL_INVALID_VALUE },
		{ { CL_DEVICE_PARTITION_EQUALLY, 0 }, CL_INVALID_VALUE },
		{ { CL_DEVICE_PARTITION_EQUALLY, -1 }, CL_INVALID_VALUE },
		{ { CL_DEVICE_PARTITION_EQUALLY, units }, CL_DEVICE_PARTITION_FAILED },
		{ { CL_DEVICE_PARTITION_EQUALLY, units + 1 }, CL_INVALID_DEVICE_PARTITION_COUNT },
		{ { CL_DEVICE_PARTITION_EQUALLY, 1, CL_DEVICE_PARTITION_EQUALLY, 1 }, CL_INVALID_VALUE },
		{ { CL_DEVICE_PARTITION_BY_COUNTS, end }, CL_INVALID_VALUE },
		{ { CL_DEVICE_PARTITION_BY_COUNTS, units, 1, end }, CL_INVALID_DEVICE_PARTITION_COUNT },
		{ { CL_DEVICE_PARTITION_BY_COUNTS, 1, -1, end }, CL_INVALID_DEVICE_PARTITION_COUNT },
		{ { CL_DEVICE_PARTITION_BY_COUNTS, 1, INTPTR_MAX, end }, CL_INVALID_DEVICE_PARTITION_COUNT },
		{ { CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, 0 }, CL_INVALID_VALUE },
		{ { CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, 3 }, CL_INVALID_VALUE },
	};
	cl_device_id part = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_cl_status(clCreateSubDevices(test_device(), cases[i].list, 1, &part, NULL),
		                 cases[i].status);
	const property singles[] = { CL_DEVICE_PARTITION_EQUALLY, 1, 0 };
	assert_cl_status(clCreateSubDevices(test_device(), singles, 1, &part, NULL), CL_INVALID_VALUE);
	assert_cl_status(clCreateSubDevices(test_device(), NULL, 1, &part, NULL), CL_INVALID_VALUE);
	assert_null(part);
}

/* main() makes up a machine with one NUMA node and L3 cache, and an L2 cache for each CPU. */
TEST(affinity_domains_are_those_that_divide_the_device)
{
	cl_uint units = root_units(), count = 0;
	cpu_set_t cpus;
	if (sched_getaffinity(0, sizeof cpus, &cpus) || (cl_uint)CPU_COUNT(&cpus) != units)
		skip_because("the process is under a CPU quota");
	assert_int_equal(
		DEVICE_INFO(test_device(), CL_DEVICE_PARTITION_AFFINITY_DOMAIN, cl_device_affinity_domain),
		CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE | CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE);
	property list[] = { CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE, 0 };
	assert_cl_status(clCreateSubDevices(test_device(), list, 0, NULL, &count), CL_INVALID_VALUE);

	cl_device_id parts[MAX_DEVICES];
	list[1] = CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
	assert_cl(clCreateSubDevices(test_device(), list, MAX_DEVICES, parts, &count));
	assert_int_equal(count, units);
	list[1] = CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE;
	assert_partition_type(parts[1], list, sizeof list);
	release_devices(parts, count);
}

struct visit {
	cpu_set_t cpus; /* Where its thread may run. */
	atomic_int *arrived;
	int company; /* How many to wait for. */
	bool met;
};

static void CL_CALLBACK visit(void *argument)
{
	struct visit *visit = *(struct visit **)argument;
	sched_getaffinity(0, sizeof visit->cpus, &visit->cpus);
	++*visit->arrived;
	for (int ms = 0; ms < PATIENCE_MS && *visit->arrived < visit->company; ms++)
		usleep(1000);
	visit->met = *visit->arrived == visit->company;
}

static void enqueue_visit(cl_command_queue queue, struct visit *argument)
{
	assert_cl(
		clEnqueueNativeKernel(queue, visit, &argument, sizeof(void *), 0, NULL, NULL, 0, NULL, NULL));
}

TEST(siblings_run_at_the_same_time_on_their_own_cores)
{
	struct family family = make_family();
	atomic_int arrived = 0;
	struct visit visits[2];
	for (int i = FIRST; i <= SECOND; i++) {
		visits[i] = (struct visit){ .arrived = &arrived, .company = 2 };
		enqueue_visit(family.queues[i], &visits[i]);
	}
	for (int i = FIRST; i <= SECOND; i++)
		assert_cl(clFinish(family.queues[i]));
	assert_true(visits[FIRST].met && visits[SECOND].met);
	cpu_set_t shared;
	CPU_AND(&shared, &visits[FIRST].cpus, &visits[SECOND].cpus);
	assert_int_equal(CPU_COUNT(&shared), 0);
	release_family(&family);
}

static unsigned thread_count(void)
{
	DIR *tasks = opendir("/proc/self/task");
	assert_non_null(tasks);
	unsigned count = 0;
	for (struct dirent *entry; (entry = readdir(tasks));)
		count += entry->d_name[0] != '.';
	closedir(tasks);
	return count;
}

TEST(a_nested_sub_device_outlives_its_handles_and_takes_its_threads_along)
{
	const property whole[] = { CL_DEVICE_PARTITION_BY_COUNTS, root_units(),
		                   CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0 };
	const property one[] = { CL_DEVICE_PARTITION_BY_COUNTS, 1, CL_DEVICE_PARTITION_BY_COUNTS_LIST_END,
		                 0 };
	assert_cl(clFinish(test_queue()));
	unsigned threads = thread_count();
	cl_device_id middle, leaf;
	assert_cl(clCreateSubDevices(test_device(), whole, 1, &middle, NULL));
	assert_cl(clCreateSubDevices(middle, one, 1, &leaf, NULL));
	assert_partition_type(leaf, one, sizeof one);
	assert_ptr_equal(DEVICE_INFO(leaf, CL_DEVICE_PARENT_DEVICE, cl_device_id), middle);
	assert_cl(clRetainDevice(leaf));
	assert_int_equal(DEVICE_INFO(leaf, CL_DEVICE_REFERENCE_COUNT, cl_uint), 2);
	assert_cl(clRetainDevice(test_device()));
	assert_int_equal(DEVICE_INFO(test_device(), CL_DEVICE_REFERENCE_COUNT, cl_uint), 1);

	cl_int status;
	cl_context context = clCreateContext(NULL, 1, &leaf, NULL, NULL, &status);
	assert_cl(status);
	assert_null(clCreateCommandQueue(context, middle, 0, &status));
	assert_cl_status(status, CL_INVALID_DEVICE);
	cl_command_queue queue = clCreateCommandQueue(context, leaf, 0, &status);
	assert_cl(status);
	release_devices((cl_device_id[]){ middle, leaf, leaf }, 3);
	assert_cl(clReleaseContext(context));

	atomic_int arrived = 0;
	struct visit alone = { .arrived = &arrived, .company = 1 };
	enqueue_visit(queue, &alone);
	assert_cl(clFinish(queue));
	assert_true(alone.met);
	assert_cl(clReleaseCommandQueue(queue));
	for (int ms = 0; ms < PATIENCE_MS && thread_count() > threads; ms++)
		usleep(1000);
	assert_true(thread_count() <= threads);
}

TEST(unequal_work_gives_each_sub_device_its_own_share)
{
	const size_t items[FAMILY] = { 1000, 30000, 1 << 20 };
	const char *source =
		"kernel void mark(global char *out, uint at) { out[at + get_global_id(0)] = 1; }";
	struct family family = make_family();
	cl_mem buffer;
	cl_kernel mark = build_kernel_with_buffer(family.context, source, "mark", 3 << 20, &buffer);
	cl_event events[FAMILY];
	for (cl_uint i = 0; i < FAMILY; i++) {
		assert_cl(choose_counters(family.queues[i], "work-items", false));
		set_arg(mark, 1, i << 20);
		events[i] = enqueue_kernel(family.queues[i], mark, items[i], 0);
	}
	for (int i = 0; i < FAMILY; i++) {
		cl_ulong first = counted_on(events[i], family.devices[FIRST], "work-items");
		cl_ulong second = counted_on(events[i], family.devices[SECOND], "work-items");
		assert_int_equal(counted(events[i], "work-items"), items[i]);
		assert_int_equal(counted_on(events[i], family.devices[ROOT], "work-items"), items[i]);
		assert_int_equal(first + second, items[i]);
		if (i != ROOT)
			assert_int_equal(i == FIRST ? second : first, 0);
		assert_cl(clReleaseEvent(events[i]));
	}
	assert_cl(clReleaseKernel(mark));
	assert_cl(clReleaseMemObject(buffer));
	release_family(&family);
}

int main(int argc, char **argv)
{
	char machine[64];
	snprintf(machine, sizeof machine, "numa:1 l3:1 l2:%ld core:1 pu:1", sysconf(_SC_NPROCESSORS_CONF));
	setenv("HWLOC_SYNTHETIC", machine, true);
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(equal_parts_know_their_origin),
		cmocka_unit_test(bad_partitions_are_refused),
		cmocka_unit_test(affinity_domains_are_those_that_divide_the_device),
		cmocka_unit_test(a_nested_sub_device_outlives_its_handles_and_takes_its_threads_along),
		cmocka_unit_test(siblings_run_at_the_same_time_on_their_own_cores),
		cmocka_unit_test(unequal_work_gives_each_sub_device_its_own_share),
	};
	return run_cl_tests(tests, argc, argv);
}
