/*
 * Times the kernels of OpenCL C files, and sums what they wrote: kernels PATTERN FILE...
 *
 * Every kernel takes (out, a, b, int n). The line above it says how to run it:
 *
 *   // bench: NAME size=512x512 group=16x16 n=512 in=float out=float
 *
 * A group of 0x0 lets the runtime choose. a and b hold 32 MiB of random `bits`, or of `float` or `double`
 * numbers from 0 to 1; with in=image, a is an n by n RGBA image of bytes. out starts as zeroes.
 */
#include "probe.h"

#include "util/random.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MARK "// bench: "

enum { BYTES = 32 << 20 };
enum type { BITS, FLOAT, DOUBLE, IMAGE };

union numbers {
	uint32_t bits[BYTES / sizeof(uint32_t)];
	float floats[BYTES / sizeof(float)];
	double doubles[BYTES / sizeof(double)];
};

struct bench {
	struct probe probe;
	cl_command_queue queue;
	union numbers *host;
	cl_mem out, inputs[IMAGE][2];
};

struct run {
	char name[64];
	size_t size[2], group[2];
	cl_int n;
	enum type in, out;
	cl_command_queue queue;
	cl_kernel kernel;
};

static cl_mem random_buffer(struct bench *bench, enum type type, struct rng *rng)
{
	union numbers *host = bench->host;
	for (size_t i = 0; type == BITS && i < ARRAY_SIZE(host->bits); i++)
		host->bits[i] = (uint32_t)rng_next(rng);
	for (size_t i = 0; type == FLOAT && i < ARRAY_SIZE(host->floats); i++)
		host->floats[i] = (float)rng_unit(rng);
	for (size_t i = 0; type == DOUBLE && i < ARRAY_SIZE(host->doubles); i++)
		host->doubles[i] = rng_unit(rng);
	return probe_buffer(&bench->probe, BYTES, host);
}

static cl_mem random_image(struct bench *bench, size_t side)
{
	const cl_image_format format = { CL_RGBA, CL_UNORM_INT8 };
	const cl_image_desc shape = { CL_MEM_OBJECT_IMAGE2D, .image_width = side, .image_height = side };
	if (side * side * 4 > BYTES)
		die("an image of %zu by %zu is too large", side, side);
	rng_fill(&(struct rng){ 1 }, bench->host, side * side * 4);
	cl_int status;
	cl_mem image = clCreateImage(bench->probe.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format,
	                             &shape, bench->host, &status);
	check(status, "clCreateImage");
	return image;
}

/* Weighted by position, so that misplaced results show. Integers must match exactly. */
static void print_checksum(const union numbers *out, enum type type)
{
	uint64_t hash = 0;
	double sum = 0;
	for (size_t i = 0; type == BITS && i < ARRAY_SIZE(out->bits); i++)
		hash += out->bits[i] * (2 * i + 1);
	for (size_t i = 0; type == FLOAT && i < ARRAY_SIZE(out->floats); i++)
		sum += out->floats[i] * (double)(1 + i % 61);
	for (size_t i = 0; type == DOUBLE && i < ARRAY_SIZE(out->doubles); i++)
		sum += out->doubles[i] * (double)(1 + i % 61);
	if (type == BITS)
		printf("%" PRIu64 "\n", hash);
	else
		printf("%.9e\n", sum);
}

static void launch(void *argument)
{
	const struct run *run = argument;
	CHECK(clEnqueueNDRangeKernel(run->queue, run->kernel, run->size[1] > 1 ? 2 : 1, NULL, run->size,
	                             run->group[0] ? run->group : NULL, 0, NULL, NULL));
	CHECK(clFinish(run->queue));
}

static void measure(struct bench *bench, struct run *run)
{
	const cl_mem *inputs = bench->inputs[run->in == IMAGE ? BITS : run->in];
	cl_mem buffers[] = { bench->out, run->in == IMAGE ? random_image(bench, run->n) : inputs[0],
		             inputs[1] };
	for (cl_uint i = 0; i < ARRAY_SIZE(buffers); i++)
		CHECK(clSetKernelArg(run->kernel, i, sizeof(cl_mem), &buffers[i]));
	CHECK(clSetKernelArg(run->kernel, ARRAY_SIZE(buffers), sizeof(run->n), &run->n));
	printf("%s %.4f ", run->name, time_ms(launch, run));

	CHECK(clEnqueueFillBuffer(run->queue, bench->out, &(cl_uint){ 0 }, sizeof(cl_uint), 0, BYTES, 0, NULL,
	                          NULL));
	launch(run);
	CHECK(clEnqueueReadBuffer(run->queue, bench->out, CL_TRUE, 0, BYTES, bench->host, 0, NULL, NULL));
	print_checksum(bench->host, run->out);
	fflush(stdout);
	if (run->in == IMAGE)
		CHECK(clReleaseMemObject(buffers[1]));
}

static enum type parse_type(const char *name)
{
	static const char *const names[] = {
		[BITS] = "bits", [FLOAT] = "float", [DOUBLE] = "double", [IMAGE] = "image"
	};
	for (size_t type = 0; type < ARRAY_SIZE(names); type++) {
		if (!strcmp(name, names[type]))
			return type;
	}
	die("%s is not a type", name);
}

static struct run parse_run(const char *line)
{
	struct run run = { 0 };
	char in[8], out[8];
	/* NOLINTNEXTLINE(cert-err34-c): the runtime refuses a size that is out of range. */
	if (sscanf(line, MARK "%63s size=%zux%zu group=%zux%zu n=%d in=%7s out=%7s", run.name, &run.size[0],
	           &run.size[1], &run.group[0], &run.group[1], &run.n, in, out) != 8)
		die("cannot read this line: %.*s", (int)strcspn(line, "\n"), line);
	run.in = parse_type(in);
	run.out = parse_type(out);
	return run;
}

static void measure_file(struct bench *bench, const char *path, const char *pattern)
{
	char *source = NULL;
	FILE *file = fopen(path, "re");
	if (!file || getdelim(&source, &(size_t){ 0 }, '\0', file) < 0)
		die("cannot read %s", path);
	fclose(file);

	cl_program program = NULL;
	for (const char *line = source; (line = strstr(line, MARK)); line++) {
		struct run run = parse_run(line);
		if (fnmatch(pattern, run.name, 0))
			continue;
		if (!program)
			program = probe_program(&bench->probe, source, "-cl-std=CL3.0");
		run.queue = bench->queue;
		run.kernel = probe_kernel(program, run.name);
		measure(bench, &run);
		CHECK(clReleaseKernel(run.kernel));
	}
	if (program)
		CHECK(clReleaseProgram(program));
	free(source);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		die("usage: kernels PATTERN FILE...");
	struct bench bench = { .probe = probe_open(), .host = allocate(BYTES) };
	bench.queue = probe_queue(&bench.probe, 0);
	bench.out = probe_buffer(&bench.probe, BYTES, bench.host);
	struct rng rng = { 1 };
	for (enum type type = BITS; type < IMAGE; type++) {
		bench.inputs[type][0] = random_buffer(&bench, type, &rng);
		bench.inputs[type][1] = random_buffer(&bench, type, &rng);
	}
	for (int i = 2; i < argc; i++)
		measure_file(&bench, argv[i], argv[1]);
	free(bench.host);
	return EXIT_SUCCESS;
}
