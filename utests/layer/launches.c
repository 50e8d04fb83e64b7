/* launches SCENARIO: launches a kernel that is worth capturing. */
#include "program.h"

enum { ITEMS = 256, GROUP = 16, SIDE = 16 };

static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem data;

#define SET(index, value) OK(clSetKernelArg(kernel, index, sizeof(value), &(value)))

static void launch(const cl_event *after)
{
	if (!queue)
		queue = clCreateCommandQueue(context, device, 0, NULL);
	OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ ITEMS }, &(size_t){ GROUP },
	                          after != NULL, after, NULL));
}

static cl_mem rising(cl_mem_flags flags)
{
	float values[4 * ITEMS];
	for (int i = 0; i < 4 * ITEMS; i++)
		values[i] = (float)i;
	return new_buffer(flags, sizeof values, values);
}

/* Three times, on the source in $SOURCE with the options in $OPTIONS: k(global float *, local float *). */
static void given_source(void)
{
	kernel = kernel_of(from_source(getenv("SOURCE")), getenv("OPTIONS"), "k");
	data = rising(0);
	SET(0, data);
	OK(clSetKernelArg(kernel, 1, GROUP * sizeof(float), NULL));
	for (int i = 0; i < 3; i++)
		launch(NULL);
	OK(clFinish(queue));
}

static const char every_kind_source[] =
	"typedef struct { float weight; int count; } tally;\n"
	"kernel void k(global float *whole, global float *part, global const float *again,\n"
	"              global tally *tallies, read_only image2d_t in, write_only image2d_t out,\n"
	"              sampler_t sampler, local float *scratch, tally step, long big,\n"
	"              global float *nothing)\n"
	"{\n"
	"	int i = get_global_id(0), l = get_local_id(0);\n"
	"	scratch[l] = i;\n"
	"	barrier(CLK_LOCAL_MEM_FENCE);\n"
	"	part[i] += scratch[l ^ 1] + (nothing ? 1 : 0);\n"
	"	whole[i] = again[i + 512] * step.weight;\n"
	"	tallies[i] = (tally){ whole[i] / 3, step.count + (big >> 40) };\n"
	"	int2 at = (int2)(i % 16, i / 16);\n"
	"	write_imagef(out, at, read_imagef(in, sampler, convert_float2(at) * 0.125f + 0.03125f));\n"
	"}\n";

/* `part` is the third quarter of `whole`, which `again` reads back. */
static void every_kind_of_argument(void)
{
	static float pixels[4 * SIDE * SIDE];
	static cl_mem objects[4];
	for (int i = 0; i < 4 * SIDE * SIDE; i++)
		pixels[i] = (float)(i % 200) / 255;
	kernel = kernel_of(from_source(every_kind_source), NULL, "k");
	data = rising(0);
	objects[0] = clCreateSubBuffer(
		data, 0, CL_BUFFER_CREATE_TYPE_REGION,
		&(cl_buffer_region){ sizeof(float) * 2 * ITEMS, sizeof(float) * ITEMS }, NULL);
	objects[1] = rising(CL_MEM_HOST_NO_ACCESS);
	objects[2] = new_image(CL_FLOAT, SIDE, pixels);
	objects[3] = new_image(CL_UNORM_INT8, SIDE, pixels);
	cl_sampler sampler = clCreateSampler(context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST, NULL);
	const struct {
		float weight;
		int count;
	} step = { 0.5F, 7 };
	const cl_long big = (cl_long)3 << 40;
	SET(0, data), SET(1, objects[0]), SET(2, data), SET(3, objects[1]), SET(4, objects[2]),
		SET(5, objects[3]);
	SET(6, sampler), SET(8, step), SET(9, big);
	OK(clSetKernelArg(kernel, 7, GROUP * sizeof(float), NULL) |
	   clSetKernelArg(kernel, 10, sizeof(cl_mem), NULL));
	launch(NULL);
	OK(clFinish(queue) | clReleaseSampler(sampler));
}

static const char twice_source[] = "kernel void k(global float *x) { x[get_global_id(0)] *= 2; }";

static void run_on_data(cl_program program)
{
	kernel = kernel_of(program, NULL, "k");
	data = rising(0);
	SET(0, data);
	launch(NULL);
	OK(clFinish(queue));
}

static void linked(void)
{
	cl_program header = from_source("float triple(float x);"), parts[] = {
		from_source("#include <lib/api.h>\n"
		            "kernel void k(global float *x) { x[get_global_id(0)] = triple(x[999]); }"),
		from_source("float triple(float x) { return FACTOR * x; }")
	};
	OK(clCompileProgram(parts[0], 0, NULL, NULL, 1, &header, (const char *[]){ "lib/api.h" }, NULL,
	                    NULL));
	OK(clCompileProgram(parts[1], 0, NULL, "-DFACTOR=3", 0, NULL, NULL, NULL, NULL));
	run_on_data(clLinkProgram(context, 0, NULL, NULL, 2, parts, NULL, NULL, NULL));
	OK(clReleaseProgram(header) | clReleaseProgram(parts[0]) | clReleaseProgram(parts[1]));
}

/* From the module in k.spv, whose constant 9 becomes 77. */
static void from_spirv(void)
{
	char module[4096];
	FILE *file = fopen("k.spv", "r");
	REQUIRE(file);
	cl_program program =
		clCreateProgramWithIL(context, module, fread(module, 1, sizeof module, file), NULL);
	fclose(file);
	OK(clSetProgramSpecializationConstant(program, 9, sizeof(int), &(int){ 77 }));
	run_on_data(program);
}

static cl_program load_binary(void)
{
	static unsigned char binary[1 << 20];
	FILE *file = fopen("k.bin", "r");
	if (!file)
		return NULL;
	size_t size = fread(binary, 1, sizeof binary, file);
	fclose(file);
	return clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char *[]){ binary },
	                                 NULL, NULL);
}

/* It keeps a binary in k.bin, and runs nothing else. */
static void from_cache(void)
{
	cl_program program = load_binary();
	if (!program) {
		static unsigned char binary[1 << 20];
		size_t size;
		program = from_source(twice_source);
		OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
		OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
		REQUIRE(size <= sizeof binary);
		OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(void *), (void *[]){ binary },
		                    NULL));
		FILE *file = fopen("k.bin", "w");
		REQUIRE(file && fwrite(binary, size, 1, file) && !fclose(file));
		OK(clReleaseProgram(program));
		program = load_binary();
	}
	run_on_data(program);
}

static void into_svm_by_a_clone(void)
{
	static float *svm;
	svm = clSVMAlloc(context, CL_MEM_READ_WRITE, sizeof(float) * 2 * ITEMS, 0);
	for (int i = 0; i < 2 * ITEMS; i++)
		svm[i] = (float)i;
	cl_kernel original = kernel_of(from_source(twice_source), NULL, "k");
	OK(clSetKernelArgSVMPointer(original, 0, svm + 100));
	kernel = clCloneKernel(original, NULL);
	OK(clReleaseKernel(original));
	launch(NULL);
	OK(clFinish(queue));
}

static void behind_a_user_event(void)
{
	kernel = kernel_of(from_source(twice_source), NULL, "k");
	data = rising(0);
	SET(0, data);
	cl_event gate = clCreateUserEvent(context, NULL);
	launch(&gate);
	launch(NULL);
	OK(clSetUserEventStatus(gate, CL_COMPLETE) | clFinish(queue) | clReleaseEvent(gate));
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "source", given_source },
		{ "arguments", every_kind_of_argument },
		{ "linked", linked },
		{ "spirv", from_spirv },
		{ "cached", from_cache },
		{ "svm", into_svm_by_a_clone },
		{ "gated", behind_a_user_event },
		{ 0 },
	};
	return run_scenario(scenarios, argc > 1 ? argv[1] : NULL);
}
