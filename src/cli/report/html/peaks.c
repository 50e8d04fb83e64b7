/*
 * Measures the limits of the roofline, in about a second. They are kept in the cache, so that two reports
 * from one machine have the same roofs.
 */
#include "build/cache.h"
#include "cli/driver.h"
#include "cli/opencl.h"
#include "cli/report/html/html.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CHAIN_FLOPS = 2 * 2048, STREAMED_FLOATS = 3, TRIES = 12 };
enum { FIRST_ITEMS = 1 << 8, MOST_ITEMS = 1 << 24, LONG_ENOUGH_NS = 10000000 };

/* One chain for each work-item suits a compiler that runs many at once, and four suit one that does not. */
static const char source[] = "#define CHAIN(x, steps) _Pragma(\"unroll 8\") for (int i = 0; i < steps; i++) "
			     "x = mad(x, 0.999f, 0.5f)\n"
			     "kernel void one_chain(global float *data)\n"
			     "{\n"
			     "	float x = get_global_id(0);\n"
			     "	CHAIN(x, 2048);\n"
			     "	data[get_global_id(0)] = x;\n"
			     "}\n"
			     "kernel void four_chains(global float *data)\n"
			     "{\n"
			     "	float4 x = (float4)(1, 2, 3, 4) + get_global_id(0);\n"
			     "	CHAIN(x, 512);\n"
			     "	data[get_global_id(0)] = x.x + x.y + x.z + x.w;\n"
			     "}\n"
			     "kernel void stream(global float *data)\n"
			     "{\n"
			     "	size_t i = get_global_id(0), n = get_global_size(0);\n"
			     "	data[i] += data[n + i] * 0.5f;\n"
			     "}\n";

/* The best time, or 0 on any failure. */
static uint64_t time_kernel(cl_context context, cl_command_queue queue, cl_kernel kernel, size_t items)
{
	size_t bytes = 2 * items * sizeof(float);
	cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
	if (!buffer)
		return 0;
	uint64_t best_ns = UINT64_MAX;
	bool ok =
		!clEnqueueFillBuffer(queue, buffer, &(float){ 1 }, sizeof(float), 0, bytes, 0, NULL, NULL) &&
		!clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
	for (int i = 0; ok && i < TRIES; i++) {
		cl_event event;
		ok = !clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, &event);
		if (!ok)
			break;
		ok = !clWaitForEvents(1, &event);
		best_ns = min_u64(best_ns, event_duration_ns(event));
		clReleaseEvent(event);
	}
	clReleaseMemObject(buffer);
	return ok ? best_ns : 0;
}

/* Tries larger sizes while they are quick. On real devices the last is too large for the caches. */
static double items_per_second(cl_context context, cl_command_queue queue, cl_program program,
                               const char *name, bool last_only)
{
	cl_kernel kernel = clCreateKernel(program, name, NULL);
	if (!kernel)
		return 0;
	double rate = 0;
	uint64_t ns = 0;
	for (size_t items = FIRST_ITEMS; items <= MOST_ITEMS && ns < LONG_ENOUGH_NS; items *= 4) {
		progress("Measuring the device's peaks", log2(items), log2(MOST_ITEMS));
		ns = time_kernel(context, queue, kernel, items);
		if (!ns)
			break;
		rate = fmax(last_only ? 0 : rate, 1e9 * items / ns);
	}
	progress_end();
	clReleaseKernel(kernel);
	return rate;
}

static struct peaks measure_device(cl_device_id device)
{
	struct peaks peaks = { 0 };
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	if (!context)
		return peaks;
	cl_command_queue queue = create_profiling_queue(context, device);
	cl_program program = queue ? build_program(context, source, NULL) : NULL;
	if (program) {
		peaks.flops_per_second =
			CHAIN_FLOPS * fmax(items_per_second(context, queue, program, "one_chain", false),
		                           items_per_second(context, queue, program, "four_chains", false));
		peaks.bytes_per_second = STREAMED_FLOATS * sizeof(float) *
		                         items_per_second(context, queue, program, "stream", true);
		peaks.cache_bytes_per_second = STREAMED_FLOATS * sizeof(float) *
		                               items_per_second(context, queue, program, "stream", false);
		clReleaseProgram(program);
	}
	if (queue)
		clReleaseCommandQueue(queue);
	clReleaseContext(context);
	return peaks;
}

static struct peaks recall_or_measure(cl_device_id device, const char *model)
{
	const char *target = getenv("CHRONOCL_CPU_TARGET");
	char *identity = format_text("peaks " CHRONOCL_VERSION " %s %s %u", model, target ? target : "",
	                             (unsigned)device_number(device, CL_DEVICE_MAX_COMPUTE_UNITS));
	struct digest key = { 0 };
	digest_add_text(&key, identity);
	free(identity);
	struct peaks peaks;
	struct cache_entry entry;
	struct blob file = { 0 };
	if (cache_load(key, &entry, &file) && entry.output.size == sizeof peaks) {
		memcpy(&peaks, entry.output.data, sizeof peaks);
	} else {
		peaks = measure_device(device);
		if (peaks.flops_per_second && peaks.bytes_per_second)
			cache_store(key, &(struct cache_entry){ .output = { &peaks, sizeof peaks } });
	}
	free(file.data);
	return peaks;
}

struct peaks device_peaks(const char *model)
{
	cl_device_id devices[MAX_DEVICES];
	for (cl_uint i = 0, count = list_devices(devices); i < count; i++) {
		char *name = device_text(devices[i], CL_DEVICE_NAME);
		bool found = !strcmp(name, model);
		free(name);
		if (found)
			return recall_or_measure(devices[i], model);
	}
	return (struct peaks){ 0 };
}
