/* chronocl selftest: checks results and timing on each device, and prints a report to send us. */
#include "cli/command.h"
#include "cli/info.h"
#include "cli/opencl.h"
#include "cli/output.h"
#include "util/cl_status.h"
#include "util/host_time.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
	ITEMS = 4096,
	GROUP = 64,
	PRIVATE_WORDS = 600,
	LONG_KERNEL_NS = 50 * 1000 * 1000,
	SHORT_COMMANDS = 200
};

static const char source[] =
	"#define KERNEL(name) kernel void name(global uint *out, global const uint *in, uint n)\n"
	"#define ID get_global_id(0)\n"
	"constant uint primes[] = { 2, 3, 5, 7, 11, 13, 17, 19 };\n"
	"KERNEL(arithmetic) { out[ID] = (uint)((ulong)in[ID] * n >> 7) + (uint)((in[ID] & 1023) * 0.5f); }\n"
	"KERNEL(branches) { uint x = 0; for (uint i = in[ID] & 15; i; i--) x += i & 1 ? i : n;\n"
	"  out[ID] = x; }\n"
	"KERNEL(constants) { out[ID] = primes[in[ID] & 7]; }\n"
	"KERNEL(local_memory) { local uint shared[GROUP]; shared[get_local_id(0)] = in[ID];\n"
	"  barrier(CLK_LOCAL_MEM_FENCE); out[ID] = shared[GROUP - 1 - get_local_id(0)]; }\n"
	"KERNEL(atomics) { atomic_add(&out[ID % GROUP], in[ID]); }\n"
	"KERNEL(private_memory) { uint own[WORDS]; for (uint i = 0; i < n; i++) own[i] = in[ID] ^ i;\n"
	"  out[ID] = own[in[ID] % n]; }\n"
	"KERNEL(spin) { uint x = in[ID]; for (uint i = 0; i < n; i++) x = x * x + i; out[ID] = x; }\n";

struct bench {
	cl_device_id device;
	cl_context context;
	cl_command_queue queue;
	cl_program program;
	cl_mem in, out;
	char detail[160];
	json_t *results; /* NULL if they are printed as they come. */
};

static bool as_json;

static cl_uint input(cl_uint i)
{
	return i * 2654435761U >> 3;
}

static bool report(struct bench *bench, bool passed, const char *format, ...) PRINTF_LIKE(3, 4);
static bool report(struct bench *bench, bool passed, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(bench->detail, sizeof bench->detail, format, arguments);
	va_end(arguments);
	return passed;
}

static bool call_succeeded(struct bench *bench, cl_int error)
{
	return !error || report(bench, false, "%s", cl_status_name(error));
}

static bool launch(struct bench *bench, const char *name, size_t items, cl_uint n, cl_event *event)
{
	cl_int error;
	cl_kernel kernel = clCreateKernel(bench->program, name, &error);

	if (error)
		return call_succeeded(bench, error);
	clSetKernelArg(kernel, 0, sizeof bench->out, &bench->out);
	clSetKernelArg(kernel, 1, sizeof bench->in, &bench->in);
	clSetKernelArg(kernel, 2, sizeof n, &n);
	error = clEnqueueNDRangeKernel(bench->queue, kernel, 1, NULL, &items, &(size_t){ GROUP }, 0, NULL,
	                               event);
	clReleaseKernel(kernel);
	return call_succeeded(bench, error);
}

static bool fill_output(struct bench *bench, cl_uint value)
{
	return call_succeeded(bench, clEnqueueFillBuffer(bench->queue, bench->out, &value, sizeof value, 0,
	                                                 ITEMS * sizeof value, 0, NULL, NULL));
}

static bool output_is(struct bench *bench, cl_uint (*expected)(cl_uint))
{
	static cl_uint values[ITEMS];

	if (!call_succeeded(bench, clEnqueueReadBuffer(bench->queue, bench->out, CL_TRUE, 0, sizeof values,
	                                               values, 0, NULL, NULL)))
		return false;
	for (cl_uint i = 0; i < ITEMS; i++)
		if (values[i] != expected(i))
			return report(bench, false, "element %u is %#x, not %#x", i, values[i], expected(i));
	return true;
}

static cl_uint expect_arithmetic(cl_uint i)
{
	return (cl_uint)((uint64_t)input(i) * PRIVATE_WORDS >> 7) + (input(i) & 1023) / 2;
}

static cl_uint expect_branches(cl_uint i)
{
	cl_uint trips = input(i) & 15, odd = (trips + 1) / 2;

	return odd * odd + trips / 2 * PRIVATE_WORDS;
}

static cl_uint expect_constants(cl_uint i)
{
	return (const cl_uint[]){ 2, 3, 5, 7, 11, 13, 17, 19 }[input(i) & 7];
}

static cl_uint expect_local_memory(cl_uint i)
{
	return input(i ^ (GROUP - 1));
}

static cl_uint expect_atomics(cl_uint i)
{
	cl_uint sum = 0;

	for (cl_uint item = i; i < GROUP && item < ITEMS; item += GROUP)
		sum += input(item);
	return sum;
}

static cl_uint expect_private_memory(cl_uint i)
{
	return input(i) ^ input(i) % PRIVATE_WORDS;
}

static cl_uint expect_transfers(cl_uint i)
{
	return i >= 3 && i < ITEMS - 2 ? input(i - 2) : 0xc0ffee;
}

static bool check_transfers(struct bench *bench)
{
	const size_t word = sizeof(cl_uint);

	return fill_output(bench, 0xc0ffee) &&
	       call_succeeded(bench, clEnqueueCopyBuffer(bench->queue, bench->in, bench->out, word, 3 * word,
	                                                 (ITEMS - 5) * word, 0, NULL, NULL)) &&
	       output_is(bench, expect_transfers);
}

struct clocks {
	cl_ulong device_ns, host_ns;
};

static struct clocks read_clocks(struct bench *bench)
{
	struct clocks now = { 0 };

	clGetDeviceAndHostTimer(bench->device, &now.device_ns, &now.host_ns);
	return now;
}

static bool check_stamp_order(struct bench *bench)
{
	cl_event events[SHORT_COMMANDS] = { 0 };
	uint64_t before = read_clocks(bench).device_ns, last_end = before, shortest = UINT64_MAX;
	size_t count = 0, disordered = 0;

	while (count < SHORT_COMMANDS && launch(bench, "spin", GROUP, 1, &events[count]))
		count++;
	bool ran = count == SHORT_COMMANDS && call_succeeded(bench, clWaitForEvents(count, events));
	for (size_t i = 0; i < count; i++) {
		uint64_t queued = event_stamp(events[i], CL_PROFILING_COMMAND_QUEUED);
		uint64_t submit = event_stamp(events[i], CL_PROFILING_COMMAND_SUBMIT);
		uint64_t start = event_stamp(events[i], CL_PROFILING_COMMAND_START);
		uint64_t end = event_stamp(events[i], CL_PROFILING_COMMAND_END);

		disordered += before > queued || queued > submit || submit > start || last_end > start ||
		              start >= end;
		shortest = min_u64(shortest, end - start);
		last_end = end;
		clReleaseEvent(events[i]);
	}
	disordered += last_end > read_clocks(bench).device_ns;
	return ran && report(bench, !disordered, "%zu of %zu out of order; the shortest took %s", disordered,
	                     count, duration_text((double)shortest).text);
}

/* The best of a few tries, since being descheduled between the two clocks' readings spoils one. */
static bool check_clock_rate(struct bench *bench)
{
	enum { TRIES = 5, MOST_PPM = 2000 };
	double ppm = INFINITY;

	for (int i = 0; i < TRIES && !(fabs(ppm) < MOST_PPM); i++) {
		struct clocks first = read_clocks(bench);

		usleep(200 * 1000);
		struct clocks last = read_clocks(bench);
		ppm = ((double)(last.device_ns - first.device_ns) / (double)(last.host_ns - first.host_ns) -
		       1) *
		      1e6;
	}
	return report(bench, fabs(ppm) < MOST_PPM, "%+.0f ppm against the host", ppm);
}

static bool check_duration(struct bench *bench)
{
	enum { TRIES = 5 };
	const double least_share = 0.9, most_share = 1.005;
	uint64_t duration_ns = 0;
	double share = 0;
	cl_uint rounds = 1000;

	for (int tries = 0; tries < TRIES && share < least_share && rounds < 1U << 30;) {
		uint64_t began_ns = host_time_ns();
		cl_event event = NULL;

		if (!launch(bench, "spin", GROUP, rounds, &event))
			return false;
		cl_int error = clWaitForEvents(1, &event);
		uint64_t wall_ns = host_time_ns() - began_ns;
		duration_ns = event_duration_ns(event);
		clReleaseEvent(event);
		if (error)
			return call_succeeded(bench, error);
		if (wall_ns < LONG_KERNEL_NS || duration_ns < LONG_KERNEL_NS / 2) {
			rounds *= 2;
		} else {
			share = (double)duration_ns / (double)wall_ns;
			tries++;
		}
	}
	return report(bench, share >= least_share && share <= most_share, "%s, %.1f%% of the wall time",
	              duration_text((double)duration_ns).text, 100 * share);
}

/* A check either runs the kernel of its name and expects these values, or has a function of its own. */
static const struct check {
	const char *name;
	cl_uint (*expected)(cl_uint);
	bool (*run)(struct bench *);
} checks[] = {
	{ "transfers", NULL, check_transfers },
	{ "arithmetic", expect_arithmetic, NULL },
	{ "branches", expect_branches, NULL },
	{ "constants", expect_constants, NULL },
	{ "local_memory", expect_local_memory, NULL },
	{ "atomics", expect_atomics, NULL },
	{ "private_memory", expect_private_memory, NULL },
	{ "stamp_order", NULL, check_stamp_order },
	{ "clock_rate", NULL, check_clock_rate },
	{ "duration", NULL, check_duration },
};

static bool run_check(struct bench *bench, const struct check *check)
{
	bench->detail[0] = '\0';
	bool passed = check->run ? check->run(bench)
	                         : fill_output(bench, 0) &&
	                                   launch(bench, check->name, ITEMS, PRIVATE_WORDS, NULL) &&
	                                   output_is(bench, check->expected);

	if (bench->results) {
		json_array_append_new(bench->results, json_pack("{s:s, s:b, s:s}", "name", check->name,
		                                                "passed", passed, "detail", bench->detail));
		return passed;
	}
	printf("  %-20s%s%s%s%s%s\n", check->name, style(stdout, passed ? STYLE_GOOD : STYLE_BAD),
	       passed ? "ok" : "FAILED", style(stdout, STYLE_PLAIN), *bench->detail ? ": " : "",
	       bench->detail);
	fflush(stdout);
	return passed;
}

static bool bench_open(struct bench *bench)
{
	static cl_uint values[ITEMS];
	char options[64];
	cl_int error;

	for (cl_uint i = 0; i < ITEMS; i++)
		values[i] = input(i);
	snprintf(options, sizeof options, "-DGROUP=%d -DWORDS=%d", GROUP, PRIVATE_WORDS);
	bench->context = clCreateContext(NULL, 1, &bench->device, NULL, NULL, &error);
	if (!error)
		bench->in =
			clCreateBuffer(bench->context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &error);
	if (!error)
		bench->out = clCreateBuffer(bench->context, 0, sizeof values, NULL, &error);
	return succeeded(error, "create a context and its buffers") &&
	       (bench->queue = create_profiling_queue(bench->context, bench->device)) &&
	       (bench->program = build_program(bench->context, source, options));
}

/* Releasing a null handle only gives an error. */
static void bench_close(struct bench *bench)
{
	clFinish(bench->queue);
	clReleaseProgram(bench->program);
	clReleaseCommandQueue(bench->queue);
	clReleaseMemObject(bench->in);
	clReleaseMemObject(bench->out);
	clReleaseContext(bench->context);
}

static unsigned count_failures(cl_device_id device, json_t *results)
{
	struct bench bench = { .device = device, .results = results };
	unsigned failures = ARRAY_SIZE(checks);

	if (bench_open(&bench))
		for (size_t i = 0; i < ARRAY_SIZE(checks); i++)
			failures -= run_check(&bench, &checks[i]);
	bench_close(&bench);
	return failures;
}

static unsigned test_as_text(cl_platform_id platform, const cl_device_id *devices, cl_uint count,
                             const char *system)
{
	unsigned failures = 0;

	printf("ChronoCL %s self-test on %s\n", CHRONOCL_VERSION, system);
	for (cl_uint i = 0; i < count; i++) {
		print_device(i, devices[i]);
		putchar('\n');
		failures += count_failures(devices[i], NULL);
	}
	print_missing_devices(platform);
	printf("\n%zu passed, %u failed\n", count * ARRAY_SIZE(checks) - failures, failures);
	return failures;
}

static unsigned test_as_json(cl_platform_id platform, const cl_device_id *devices, cl_uint count,
                             const char *system)
{
	json_t *tested = json_array();
	unsigned failures = 0;

	for (cl_uint i = 0; i < count; i++) {
		json_t *device = device_json(devices[i]), *results = json_array();

		failures += count_failures(devices[i], results);
		json_object_set_new(device, "checks", results);
		json_array_append_new(tested, device);
	}
	json_t *whole = platform_json(platform, tested);
	json_object_set_new(whole, "system", json_text(system));
	json_object_set_new(whole, "failed", json_integer(failures));
	print_json(whole);
	return failures;
}

static int run(int operand_count, char **operands)
{
	cl_platform_id platform = open_platform();
	cl_device_id devices[MAX_DEVICES];
	struct utsname names;

	(void)operand_count;
	(void)operands;
	if (!platform || uname(&names))
		return EXIT_FAILURE;
	cl_uint count = find_devices(platform, devices);
	char *system = format_text("%s %s, %s", names.sysname, names.release, names.machine);
	unsigned failures = (as_json ? test_as_json : test_as_text)(platform, devices, count, system);

	free(system);
	return count && !failures ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct cli_command selftest_command = {
	.name = "selftest",
	.operands = "",
	.summary = "check results and timing on each device",
	.details = "The report names the hardware and the kernel version, and nothing else of the machine.\n"
		   "If you own an Intel GPU, please send it to us, whether it passes or not.\n",
	.example = "CHRONOCL_DEVICES=cpu,intel chronocl selftest",
	.options = (const struct cli_option[]){ JSON_OPTION(as_json), { 0 } },
	.run = run,
};
