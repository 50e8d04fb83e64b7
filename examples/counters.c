/* Counts what one kernel does with cl_chronocl_counters: the counters named as arguments, or a few others. */
#include "example.h"

#include <CL/cl_chronocl.h>

enum { ITEMS = 1 << 20, MAX_COUNTERS = 32 };

#define LOAD(platform, name) name##_fn name = (name##_fn)load(platform, #name)

static void *load(cl_platform_id platform, const char *name)
{
	void *function = clGetExtensionFunctionAddressForPlatform(platform, name);
	if (!function) {
		fprintf(stderr, "the platform lacks " CL_CHRONOCL_COUNTERS_EXTENSION_NAME "\n");
		exit(EXIT_FAILURE);
	}
	return function;
}

int main(int argc, char **argv)
{
	char *defaults[] = { "work-items", "global-load-bytes", "global-store-bytes", "flops",
		             "task-clock", "page-faults",       "instructions",       NULL };
	const size_t items = ITEMS, bytes = ITEMS * sizeof(float);
	struct example cl = example_start(bytes);
	LOAD(cl.platform, clFindCounterCHRONOCL);
	LOAD(cl.platform, clGetCounterInfoCHRONOCL);
	LOAD(cl.platform, clSetQueueCountersCHRONOCL);
	LOAD(cl.platform, clGetEventCountersCHRONOCL);

	cl_counter_chronocl chosen[MAX_COUNTERS];
	cl_uint count = 0;
	for (char **name = argc > 1 ? argv + 1 : defaults; *name && count < MAX_COUNTERS; name++) {
		char reason[256] = "there is no such counter";
		if (clFindCounterCHRONOCL(cl.device, *name, &chosen[count]) == CL_SUCCESS)
			CHECK(clGetCounterInfoCHRONOCL(cl.device, chosen[count], CL_COUNTER_REASON_CHRONOCL,
			                               sizeof(reason), reason, NULL));
		if (reason[0])
			printf("%-20s is not available: %s\n", *name, reason);
		else
			count++;
	}
	if (!count)
		return EXIT_FAILURE;

	const float one = 1;
	cl_event event;
	CHECK(clEnqueueFillBuffer(cl.queue, cl.a, &one, sizeof(one), 0, bytes, 0, NULL, NULL));
	CHECK(clEnqueueFillBuffer(cl.queue, cl.b, &one, sizeof(one), 0, bytes, 0, NULL, NULL));
	CHECK(clSetQueueCountersCHRONOCL(cl.queue, count, chosen, CL_FALSE));
	CHECK(clEnqueueNDRangeKernel(cl.queue, cl.triad, 1, NULL, &items, NULL, 0, NULL, &event));
	CHECK(clWaitForEvents(1, &event));

	cl_counter_value_chronocl values[MAX_COUNTERS];
	CHECK(clGetEventCountersCHRONOCL(event, NULL, MAX_COUNTERS, values, NULL));
	for (cl_uint i = 0; i < count; i++) {
		char name[256], unit[16];
		CHECK(clGetCounterInfoCHRONOCL(cl.device, chosen[i], CL_COUNTER_NAME_CHRONOCL, sizeof(name),
		                               name, NULL));
		CHECK(clGetCounterInfoCHRONOCL(cl.device, chosen[i], CL_COUNTER_UNIT_CHRONOCL, sizeof(unit),
		                               unit, NULL));
		if (values[i].value == CL_COUNTER_NO_VALUE_CHRONOCL)
			printf("%-20s was not measured\n", name);
		else
			printf("%-20s %12llu %s\n", name, (unsigned long long)values[i].value, unit);
	}
	return EXIT_SUCCESS;
}
