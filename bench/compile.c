/*
 * The time from source to a first result for generated programs: compile NAME SCALE [print].
 * The source grows in proportion to the scale. With "print", it is printed and not run.
 */
#include "probe.h"
#include "util/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ITEMS = 1024, GROUP = 64, FEATURES = 16 };

#define KERNEL                                                                                         \
	"kernel void k%u(global uint *out, global const uint *in)\n{\nuint i = get_global_id(0), x = " \
	"in[i];\n"
#define END "out[i] += x;\n}\n"

static void write_mix(FILE *source, struct rng *rng)
{
	unsigned shift = 3 + rng_below(rng, 13), factor = 2 * rng_below(rng, 9999) + 3;
	fprintf(source, "x = (x ^ x >> %u) * %uu + %u;", shift, factor, (unsigned)rng_below(rng, 9999));
}

static void write_switch(FILE *source, struct rng *rng, unsigned scale)
{
	fprintf(source, KERNEL "switch (x %% %u) {\n", 0, 200 * scale);
	for (unsigned c = 0; c < 200 * scale; c++) {
		fprintf(source, "case %u: ", c);
		write_mix(source, rng);
		fprintf(source, " x += in[(x + %u) %% %u]; break;\n", c, ITEMS);
	}
	fputs("}\n" END, source);
}

static void write_exp(FILE *source, struct rng *rng, unsigned scale)
{
	fprintf(source,
	        "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" KERNEL "double y = x %% 100, sum = 0;\n",
	        0);
	for (unsigned c = 0; c < 100 * scale; c++)
		fprintf(source, "sum += exp(y * -0.%04u + 0.%04u);\n", (unsigned)rng_below(rng, 999), c);
	fputs("x = sum;\n" END, source);
}

static void write_tree(FILE *source, struct rng *rng, unsigned depth)
{
	if (!depth) {
		fprintf(source, "x += %u;\n", (unsigned)rng_below(rng, 9999));
		return;
	}
	unsigned feature = rng_below(rng, FEATURES);
	fprintf(source, "if (features[%u] < %uu) {\n", feature, (unsigned)rng_below(rng, UINT32_MAX));
	write_tree(source, rng, depth - 1);
	fputs("} else {\n", source);
	write_tree(source, rng, depth - 1);
	fputs("}\n", source);
}

static void write_trees(FILE *source, struct rng *rng, unsigned scale)
{
	fprintf(source, KERNEL "global const uint *features = in + i * %u;\n", 0, FEATURES);
	for (unsigned tree = 0; tree < 10 * scale; tree++)
		write_tree(source, rng, 6);
	fputs(END, source);
}

/* Each function calls three of the layer below, so the kernel reaches the lowest ones hundreds of times. */
static void write_call_tree(FILE *source, struct rng *rng, unsigned scale)
{
	enum { LAYERS = 5 };
	unsigned width = 3 * scale;
	for (unsigned f = 0; f < LAYERS * width; f++) {
		fprintf(source, "uint f%u(uint x) { ", f);
		for (unsigned call = 0; call < 3; call++) {
			write_mix(source, rng);
			if (f >= width)
				fprintf(source, " x ^= f%u(x); ",
				        (f / width - 1) * width + (3 * f + call) % width);
		}
		fputs("return x; }\n", source);
	}
	fprintf(source, KERNEL, 0);
	for (unsigned f = (LAYERS - 1) * width; f < LAYERS * width; f++)
		fprintf(source, "x += f%u(x);\n", f);
	fputs(END, source);
}

static void write_noinline(FILE *source, struct rng *rng, unsigned scale)
{
	fputs("__attribute__((noinline)) uint stir(uint x) {\n", source);
	for (unsigned line = 0; line < 40; line++)
		write_mix(source, rng);
	fprintf(source, "return x; }\n" KERNEL, 0);
	for (unsigned call = 0; call < 20 * scale; call++)
		fprintf(source, "x = stir(x + %u);\n", call);
	fputs(END, source);
}

static void write_kernels(FILE *source, struct rng *rng, unsigned scale)
{
	for (unsigned k = 0; k < 50 * scale; k++) {
		fprintf(source, KERNEL "for (uint j = 0; j < in[0] %% 8; j++) { ", k);
		write_mix(source, rng);
		fputs(" x += in[i + j]; }\nif (i < in[1]) " END, source);
	}
}

static const struct {
	const char *name;
	void (*write)(FILE *source, struct rng *rng, unsigned scale);
} programs[] = {
	{ "switch", write_switch },       { "exp", write_exp },           { "trees", write_trees },
	{ "call_tree", write_call_tree }, { "noinline", write_noinline }, { "kernels", write_kernels },
};

static char *make_source(const char *name, unsigned scale)
{
	size_t p = 0, size;
	while (p < ARRAY_SIZE(programs) && strcmp(programs[p].name, name) != 0)
		p++;
	char *text;
	FILE *source = p < ARRAY_SIZE(programs) ? open_memstream(&text, &size) : NULL;
	if (!source)
		die("there is no program named %s", name);
	programs[p].write(source, &(struct rng){ 1 }, scale);
	fclose(source);
	return text;
}

static void run(const char *name, unsigned scale, const char *source)
{
	static cl_uint in[ITEMS * FEATURES], out[ITEMS];
	rng_fill(&(struct rng){ 2 }, in, sizeof in);
	double start = now_ms();
	struct probe probe = probe_open();
	cl_command_queue queue = probe_queue(&probe, 0);
	cl_program program = probe_program(&probe, source, NULL);
	cl_mem buffers[] = { probe_buffer(&probe, sizeof out, out), probe_buffer(&probe, sizeof in, in) };
	size_t kernels;
	CHECK(clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof kernels, &kernels, NULL));
	for (size_t k = 0; k < kernels; k++) {
		char kernel_name[32];
		snprintf(kernel_name, sizeof kernel_name, "k%zu", k);
		cl_kernel kernel = probe_kernel(program, kernel_name);
		for (cl_uint i = 0; i < ARRAY_SIZE(buffers); i++)
			CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
		CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ ITEMS }, &(size_t){ GROUP },
		                             0, NULL, NULL));
	}
	CHECK(clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));
	double seconds = (now_ms() - start) / 1000;
	uint64_t checksum = 0;
	for (size_t i = 0; i < ITEMS; i++)
		checksum += out[i];
	printf("%s_%ux %.3f %" PRIu64 "\n", name, scale, seconds, checksum);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		die("usage: compile NAME SCALE [print]");
	unsigned scale = strtoul(argv[2], NULL, 10);
	char *source = make_source(argv[1], scale);
	if (argc > 3)
		fputs(source, stdout);
	else
		run(argv[1], scale, source);
	free(source);
	return EXIT_SUCCESS;
}
