#include "cli/bench/gemv.h"

#include "cli/output.h"
#include "util/host_time.h"
#include "util/random.h"

#include <math.h>
#include <stdlib.h>

enum { GROUP_SIZE = 32, HOST_SUMS = 8, LARGEST_VALUE = 4 };

/* A group for each row, so that neighbouring work-items read neighbouring values. */
static const char source[] =
	"kernel void gemv(global const float *matrix, global const float *x, global float *y, int columns)\n"
	"{\n"
	"	if (!columns)\n"
	"		return;\n"
	"	local float sums[GROUP_SIZE];\n"
	"	global const float *row = matrix + get_group_id(0) * columns;\n"
	"	int item = get_local_id(0), whole = columns - columns % GROUP_SIZE;\n"
	"	float sum = 0;\n"
	"	for (int i = 0; i < whole; i += GROUP_SIZE)\n"
	"		sum += row[i + item] * x[i + item];\n"
	"	if (whole + item < columns)\n"
	"		sum += row[whole + item] * x[whole + item];\n"
	"	sums[item] = sum;\n"
	"	barrier(CLK_LOCAL_MEM_FENCE);\n"
	"	sum = 0;\n"
	"	for (int i = 0; i < GROUP_SIZE; i++)\n"
	"		sum += sums[i];\n"
	"	if (!item)\n"
	"		y[get_group_id(0)] = sum;\n"
	"}\n";

/* The first `total % count` shares are one larger. */
static size_t share_of(size_t total, size_t count, size_t index)
{
	return total / count + (index < total % count);
}

static bool divide_device(struct gemv *gemv, cl_device_id *devices)
{
	cl_uint count = gemv->part_count;
	devices[0] = gemv->device;
	if (count == 1)
		return true;
	uint64_t most = device_number(gemv->device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES);
	if (count > most)
		return fail("the device does not divide into %u; --sub-devices can be at most %u", count,
		            (cl_uint)max_u64(most, 1));
	cl_device_partition_property *counts = allocate(count + 3, sizeof *counts);
	counts[0] = CL_DEVICE_PARTITION_BY_COUNTS;
	for (cl_uint i = 0; i < count; i++)
		counts[1 + i] = share_of(device_number(gemv->device, CL_DEVICE_MAX_COMPUTE_UNITS), count, i);
	cl_int error = clCreateSubDevices(gemv->device, counts, count, devices, NULL);
	free(counts);
	return succeeded(error, "divide the device");
}

/* Small whole numbers, so that sums are exact in any order and results can be compared exactly. */
static float *make_values(size_t count, struct rng *rng)
{
	float *values = allocate(count, sizeof *values);
	for (size_t i = 0; i < count; i++)
		values[i] = (float)rng_below(rng, 2 * LARGEST_VALUE + 1) - LARGEST_VALUE;
	return values;
}

bool gemv_open(struct gemv *gemv, cl_device_id device)
{
	gemv->device = device;
	gemv->parts = allocate(gemv->part_count, sizeof *gemv->parts);
	uint64_t limit = min_u64(device_number(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
	                         device_number(device, CL_DEVICE_GLOBAL_MEM_SIZE) / 3);
	if (gemv->rows * gemv->columns * sizeof(float) > limit)
		return fail("the matrix may take at most %ju MB on this device", (uintmax_t)limit / 1000000);
	if (gemv->rows < gemv->part_count)
		return fail("%u sub-devices need at least %u rows", gemv->part_count, gemv->part_count);

	cl_device_id *devices = allocate(gemv->part_count, sizeof *devices);
	bool ok = divide_device(gemv, devices);
	for (size_t i = 0, row = 0; ok && i < gemv->part_count; row += gemv->parts[i++].rows)
		gemv->parts[i] = (struct gemv_part){ .device = devices[i],
			                             .first_row = row,
			                             .rows = share_of(gemv->rows, gemv->part_count, i) };
	cl_int error = CL_SUCCESS;
	if (ok)
		gemv->context = clCreateContext(NULL, gemv->part_count, devices, NULL, NULL, &error);
	free(devices);
	if (!ok || !succeeded(error, "create a context"))
		return false;

	struct rng rng = { 1 };
	gemv->matrix = make_values(gemv->rows * gemv->columns, &rng);
	gemv->x = make_values(gemv->columns, &rng);
	gemv->y = allocate(gemv->rows, sizeof(float));
	gemv->expected = allocate(gemv->rows, sizeof(float));
	gemv->energy.counters[0] = energy_counter(device);
	gemv->energy.count = gemv->energy.counters[0] != 0;
	return true;
}

static void unload(struct gemv *gemv)
{
	for (cl_uint i = 0; i < gemv->part_count; i++) {
		if (gemv->parts[i].kernel)
			clReleaseKernel(gemv->parts[i].kernel);
		gemv->parts[i].kernel = NULL;
	}
	if (gemv->program)
		clReleaseProgram(gemv->program);
	gemv->program = NULL;
}

void gemv_close(struct gemv *gemv)
{
	uint64_t ns;
	gemv_free(gemv, &ns);
	unload(gemv);
	if (gemv->context)
		clReleaseContext(gemv->context);
	for (cl_uint i = 0; i < gemv->part_count; i++)
		if (gemv->parts[i].device)
			clReleaseDevice(gemv->parts[i].device);
	free(gemv->parts);
	free(gemv->matrix);
	free(gemv->x);
	free(gemv->y);
	free(gemv->expected);
}

static bool create_buffer(const struct gemv *gemv, cl_mem *buffer, size_t floats)
{
	cl_int error;
	*buffer = clCreateBuffer(gemv->context, CL_MEM_READ_WRITE, floats * sizeof(float), NULL, &error);
	return succeeded(error, "create a buffer");
}

bool gemv_alloc(struct gemv *gemv, uint64_t *ns)
{
	uint64_t start_ns = host_time_ns();
	bool ok = true;
	for (struct gemv_part *part = gemv->parts; ok && part < gemv->parts + gemv->part_count; part++) {
		part->queue = create_profiling_queue(gemv->context, part->device);
		ok = part->queue && set_queue_counters(part->queue, part->device, &gemv->energy) &&
		     create_buffer(gemv, &part->matrix, part->rows * gemv->columns) &&
		     create_buffer(gemv, &part->x, gemv->columns) &&
		     create_buffer(gemv, &part->y, part->rows);
	}
	*ns = host_time_ns() - start_ns;
	return ok;
}

bool gemv_free(struct gemv *gemv, uint64_t *ns)
{
	uint64_t start_ns = host_time_ns();
	for (struct gemv_part *part = gemv->parts; part < gemv->parts + gemv->part_count; part++) {
		if (part->queue) {
			clFinish(part->queue);
			clReleaseCommandQueue(part->queue);
		}
		const cl_mem buffers[] = { part->matrix, part->x, part->y };
		for (size_t i = 0; i < ARRAY_SIZE(buffers); i++) {
			/* A kernel may hold on to its arguments. */
			if (part->kernel)
				clSetKernelArg(part->kernel, i, sizeof(cl_mem), NULL);
			if (buffers[i])
				clReleaseMemObject(buffers[i]);
		}
		part->queue = NULL;
		part->matrix = part->x = part->y = NULL;
	}
	*ns = host_time_ns() - start_ns;
	return true;
}

static cl_int enqueue_rows(const struct gemv_part *part, cl_int columns, cl_event *event)
{
	const cl_mem buffers[] = { part->matrix, part->x, part->y };
	cl_int error = clSetKernelArg(part->kernel, ARRAY_SIZE(buffers), sizeof columns, &columns);
	for (size_t i = 0; !error && i < ARRAY_SIZE(buffers); i++)
		error = clSetKernelArg(part->kernel, i, sizeof buffers[i], &buffers[i]);
	size_t local = GROUP_SIZE, global = part->rows * local;
	return error ? error
	             : clEnqueueNDRangeKernel(part->queue, part->kernel, 1, NULL, &global, &local, 0, NULL,
	                                      event);
}

/* Machine code is made at the first launch, so loading includes one that has nothing to do. */
bool gemv_load(struct gemv *gemv, uint64_t *ns)
{
	unload(gemv);
	char options[32];
	snprintf(options, sizeof options, "-D GROUP_SIZE=%d", GROUP_SIZE);
	uint64_t start_ns = host_time_ns();
	gemv->program = build_program(gemv->context, source, options);
	if (!gemv->program)
		return false;
	cl_int error = CL_SUCCESS;
	for (struct gemv_part *part = gemv->parts; !error && part < gemv->parts + gemv->part_count; part++) {
		part->kernel = clCreateKernel(gemv->program, "gemv", &error);
		if (!error && !(error = enqueue_rows(part, 0, NULL)))
			error = clFinish(part->queue);
	}
	*ns = host_time_ns() - start_ns;
	return succeeded(error, "load the kernel");
}

/* Several sums let the C compiler use SIMD, so that the host is not a straw man. */
static float dot(const float *a, const float *b, size_t count)
{
	float sums[HOST_SUMS] = { 0 }, sum = 0;
	size_t whole = count - count % HOST_SUMS;
	for (size_t i = 0; i < whole; i += HOST_SUMS)
		for (size_t j = 0; j < HOST_SUMS; j++)
			sums[j] += a[i + j] * b[i + j];
	for (size_t i = whole; i < count; i++)
		sum += a[i] * b[i];
	for (size_t j = 0; j < HOST_SUMS; j++)
		sum += sums[j];
	return sum;
}

bool gemv_cpu(struct gemv *gemv, uint64_t *ns)
{
	uint64_t start_ns = host_time_ns();
	for (size_t row = 0; row < gemv->rows; row++)
		gemv->expected[row] = dot(gemv->matrix + row * gemv->columns, gemv->x, gemv->columns);
	*ns = host_time_ns() - start_ns;
	return true;
}

enum { EVENTS_PER_PART = 2 };
typedef cl_int part_enqueuer(const struct gemv *gemv, const struct gemv_part *part,
                             cl_event events[EVENTS_PER_PART]);

static void note_kernel(struct gemv *gemv, struct gemv_part *part, cl_event event)
{
	part->kernel_ns = event_duration_ns(event);
	/* Each part sees the whole package's energy, so the one that ran longest has the most of it. */
	cl_counter_value_chronocl values[MAX_CHOSEN_COUNTERS + 1];
	if (read_event_counters(event, values) && values[0].value != CL_COUNTER_NO_VALUE_CHRONOCL &&
	    (gemv->energy_uj == CL_COUNTER_NO_VALUE_CHRONOCL || values[0].value > gemv->energy_uj))
		gemv->energy_uj = values[0].value;
}

static cl_int enqueue_kernel(const struct gemv *gemv, const struct gemv_part *part,
                             cl_event events[EVENTS_PER_PART])
{
	return enqueue_rows(part, gemv->columns, &events[0]);
}

static bool time_on_device(struct gemv *gemv, part_enqueuer *enqueue, const char *action, uint64_t *ns)
{
	cl_event *events = allocate(gemv->part_count, EVENTS_PER_PART * sizeof *events);
	cl_int error = CL_SUCCESS;
	for (size_t i = 0; !error && i < gemv->part_count; i++)
		error = enqueue(gemv, &gemv->parts[i], &events[i * EVENTS_PER_PART]);
	uint64_t first_ns = UINT64_MAX, last_ns = 0;
	bool has_times = true;
	for (size_t i = 0; i < gemv->part_count * EVENTS_PER_PART; i++) {
		if (!events[i])
			continue;
		cl_int waited = clWaitForEvents(1, &events[i]);
		error = error ? error : waited;
		has_times &= event_has_times(events[i]);
		first_ns = min_u64(first_ns, event_stamp(events[i], CL_PROFILING_COMMAND_START));
		last_ns = max_u64(last_ns, event_stamp(events[i], CL_PROFILING_COMMAND_END));
		if (enqueue == enqueue_kernel)
			note_kernel(gemv, &gemv->parts[i / EVENTS_PER_PART], events[i]);
		clReleaseEvent(events[i]);
	}
	free(events);
	*ns = last_ns - first_ns;
	return succeeded(error, action) && (has_times || fail("cannot time the device: " NO_TIMES));
}

static cl_int enqueue_write(const struct gemv *gemv, const struct gemv_part *part,
                            cl_event events[EVENTS_PER_PART])
{
	size_t row_bytes = gemv->columns * sizeof(float);
	/* A result that the kernel does not write must not pass on the strength of the last repetition. */
	cl_int error = clEnqueueFillBuffer(part->queue, part->y, &(float){ NAN }, sizeof(float), 0,
	                                   part->rows * sizeof(float), 0, NULL, NULL);
	if (!error)
		error = clEnqueueWriteBuffer(part->queue, part->x, CL_FALSE, 0, row_bytes, gemv->x, 0, NULL,
		                             &events[0]);
	return error ? error
	             : clEnqueueWriteBuffer(part->queue, part->matrix, CL_FALSE, 0, part->rows * row_bytes,
	                                    gemv->matrix + part->first_row * gemv->columns, 0, NULL,
	                                    &events[1]);
}

static cl_int enqueue_read(const struct gemv *gemv, const struct gemv_part *part,
                           cl_event events[EVENTS_PER_PART])
{
	return clEnqueueReadBuffer(part->queue, part->y, CL_FALSE, 0, part->rows * sizeof(float),
	                           gemv->y + part->first_row, 0, NULL, &events[0]);
}

bool gemv_write(struct gemv *gemv, uint64_t *ns)
{
	return time_on_device(gemv, enqueue_write, "write the matrix", ns);
}

bool gemv_kernel(struct gemv *gemv, uint64_t *ns)
{
	gemv->energy_uj = CL_COUNTER_NO_VALUE_CHRONOCL;
	return time_on_device(gemv, enqueue_kernel, "run the kernel", ns);
}

bool gemv_read(struct gemv *gemv, uint64_t *ns)
{
	for (size_t row = 0; row < gemv->rows; row++)
		gemv->y[row] = NAN;
	return time_on_device(gemv, enqueue_read, "read the result", ns);
}

bool gemv_check(const struct gemv *gemv)
{
	for (size_t row = 0; row < gemv->rows; row++)
		if (gemv->y[row] != gemv->expected[row])
			return fail("row %zu is %g on the device, but %g on the host", row, gemv->y[row],
			            gemv->expected[row]);
	return true;
}
