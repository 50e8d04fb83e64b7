#include "cli/selftest/check.h"

#include "cli/output.h"
#include "util/cl_status.h"

#include <stdlib.h>
#include <string.h>

#define PRELUDE                                                                     \
	"#define KERNEL kernel void k(global uint *out, global uint *in, uint n)\n" \
	"#define ID get_global_id(0)\n"

bool conclude(struct trial *trial, bool passed, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(trial->verdict.detail, sizeof trial->verdict.detail, format, arguments);
	va_end(arguments);
	trial->verdict.outcome = passed ? CHECK_PASSED : CHECK_FAILED;
	return passed;
}

bool skip(struct trial *trial, const char *reason)
{
	conclude(trial, true, "%s", reason);
	trial->verdict.outcome = CHECK_SKIPPED;
	return false;
}

bool worked(struct trial *trial, cl_int error)
{
	return !error || conclude(trial, false, "%s%s%s", cl_status_name(error), *trial->notice ? "; " : "",
	                          trial->notice);
}

bool launch(struct trial *trial, size_t items, cl_uint n, cl_event *event)
{
	return worked(trial, clSetKernelArg(trial->kernel, 2, sizeof n, &n)) &&
	       worked(trial, clEnqueueNDRangeKernel(trial->queue, trial->kernel, 1, NULL, &items,
	                                            &(size_t){ GROUP }, 0, NULL, event));
}

bool read_output(struct trial *trial, void *values, size_t size)
{
	return worked(trial,
	              clEnqueueReadBuffer(trial->queue, trial->out, CL_TRUE, 0, size, values, 0, NULL, NULL));
}

bool output_is(struct trial *trial, cl_uint (*expected)(cl_uint))
{
	static cl_uint values[ITEMS];

	if (!read_output(trial, values, sizeof values))
		return false;
	for (cl_uint i = 0; i < ITEMS; i++)
		if (values[i] != expected(i))
			return conclude(trial, false, "element %u is %#x, not %#x", i, values[i],
			                expected(i));
	return true;
}

bool find_rounds(struct trial *trial, uint64_t least_ns, cl_uint *n)
{
	for (*n = 16; *n < 1U << 30; *n *= 2) {
		cl_event event;

		if (!launch(trial, GROUP, *n, &event))
			return false;
		cl_int error = clWaitForEvents(1, &event);
		uint64_t duration_ns = event_duration_ns(event);
		clReleaseEvent(event);
		if (error || duration_ns >= least_ns)
			return worked(trial, error);
	}
	return conclude(trial, false, "a billion rounds took under %s", duration_text((double)least_ns).text);
}

/* A reset is told first, and then each command that it fails. */
static void keep_notice(const char *text, const void *data, size_t size, void *argument)
{
	struct trial *trial = argument;

	(void)data;
	(void)size;
	if (!*trial->notice)
		snprintf(trial->notice, sizeof trial->notice, "%s", text);
}

static bool build(struct trial *trial, const char *source)
{
	char options[96];
	cl_int error;
	cl_program program = clCreateProgramWithSource(trial->context, 2, (const char *[]){ PRELUDE, source },
	                                               NULL, &error);

	snprintf(options, sizeof options, "-cl-std=CL3.0 -DITEMS=%d -DGROUP=%d -DWORDS=%d", ITEMS, GROUP,
	         PRIVATE_WORDS);
	if (!error && (error = clBuildProgram(program, 0, NULL, options, NULL, NULL))) {
		char *log = build_log(program);

		snprintf(trial->notice, sizeof trial->notice, "%s", log);
		free(log);
	}
	if (!error)
		trial->kernel = clCreateKernel(program, "k", &error);
	clReleaseProgram(program);
	return worked(trial, error) &&
	       worked(trial, clSetKernelArg(trial->kernel, 0, sizeof trial->out, &trial->out)) &&
	       worked(trial, clSetKernelArg(trial->kernel, 1, sizeof trial->in, &trial->in));
}

static bool prepare(struct trial *trial, const struct check *check)
{
	const cl_queue_properties properties[] = { CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0 };
	static cl_uint values[ITEMS];
	cl_int error;

	if (check->is_for_gpus && device_number(trial->device, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_GPU)
		return skip(trial, "for GPUs");
	if (check->needs && !device_number(trial->device, check->needs))
		return skip(trial, "the device does not offer it");
	for (cl_uint i = 0; i < ITEMS; i++)
		values[i] = input(i);
	trial->context = clCreateContext(NULL, 1, &trial->device, keep_notice, trial, &error);
	if (!error)
		trial->in =
			clCreateBuffer(trial->context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &error);
	if (!error)
		trial->out = clCreateBuffer(trial->context, 0, sizeof values, NULL, &error);
	if (!error)
		trial->queue =
			clCreateCommandQueueWithProperties(trial->context, trial->device, properties, &error);
	return worked(trial, error) && (!check->source || build(trial, check->source));
}

struct verdict check_run(const struct check *check, cl_device_id device)
{
	static struct trial trial; /* The context's callback may outlive this call. */

	trial = (struct trial){ .device = device };
	if (prepare(&trial, check)) {
		if (check->run)
			check->run(&trial);
		else if (launch(&trial, ITEMS, PRIVATE_WORDS, NULL))
			output_is(&trial, check->expected);
	}
	/* A null handle only gives an error. */
	clFinish(trial.queue);
	clReleaseKernel(trial.kernel);
	clReleaseCommandQueue(trial.queue);
	clReleaseMemObject(trial.in);
	clReleaseMemObject(trial.out);
	clReleaseContext(trial.context);
	return trial.verdict;
}
