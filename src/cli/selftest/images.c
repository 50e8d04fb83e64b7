/* Checks of images and samplers. */
#include "cli/selftest/check.h"

#include <math.h>

enum { SIDE = 8, SAMPLES_A_SIDE = 64 };

static float texel(int x, int y)
{
	return (float)(input(SIDE * y + x) % 256);
}

static cl_mem make_image(struct trial *trial, cl_channel_order order, cl_channel_type type, size_t side,
                         void *texels)
{
	const cl_image_desc shape = { .image_type = CL_MEM_OBJECT_IMAGE2D,
		                      .image_width = side,
		                      .image_height = side };
	cl_int error;
	cl_mem image = clCreateImage(trial->context, texels ? CL_MEM_COPY_HOST_PTR : 0,
	                             &(cl_image_format){ order, type }, &shape, texels, &error);

	worked(trial, error);
	return image;
}

/* -1 for the border. */
static int addressed(int place, cl_addressing_mode mode)
{
	int folded = (place % (2 * SIDE) + 2 * SIDE) % (2 * SIDE);

	if (mode == CL_ADDRESS_REPEAT)
		return folded % SIDE;
	if (mode == CL_ADDRESS_MIRRORED_REPEAT)
		return folded < SIDE ? folded : 2 * SIDE - 1 - folded;
	if (place >= 0 && place < SIDE)
		return place;
	return mode == CL_ADDRESS_CLAMP ? -1 : place < 0 ? 0 : SIDE - 1;
}

static double sample(double u, double v, cl_addressing_mode mode, bool is_linear)
{
	double sum = 0, shift = is_linear ? 0.5 : 0, left = floor(u - shift), top = floor(v - shift);
	double across = is_linear ? u - shift - left : 0, down = is_linear ? v - shift - top : 0;

	for (int corner = 0; corner < 4; corner++) {
		int x = addressed((int)left + corner % 2, mode), y = addressed((int)top + corner / 2, mode);

		if (x >= 0 && y >= 0)
			sum += texel(x, y) * (corner % 2 ? across : 1 - across) *
			       (corner / 2 ? down : 1 - down);
	}
	return sum;
}

/* In steps of 3/8 of a texel, from well before the image to well past it. None is on a texel's edge. */
static double coordinate(cl_uint step)
{
	return step * 0.375 + 0.0625 - SIDE;
}

/* Samplers weigh texels with 8 bits or so, and texels differ by up to 255. */
static bool check_sampler(struct trial *trial, cl_addressing_mode mode, bool is_linear, double *worst)
{
	const cl_sampler_properties properties[] = { CL_SAMPLER_ADDRESSING_MODE, mode, CL_SAMPLER_FILTER_MODE,
		                                     is_linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, 0 };
	static float values[ITEMS];
	cl_int error;
	cl_sampler sampler = clCreateSamplerWithProperties(trial->context, properties, &error);
	bool ran = worked(trial, error) &&
	           worked(trial, clSetKernelArg(trial->kernel, 4, sizeof sampler, &sampler)) &&
	           launch(trial, ITEMS, SAMPLES_A_SIDE, NULL) && read_output(trial, values, sizeof values);

	clReleaseSampler(sampler);
	for (cl_uint i = 0; ran && i < ITEMS; i++) {
		double u = coordinate(i % SAMPLES_A_SIDE), v = coordinate(i / SAMPLES_A_SIDE);
		double expected = sample(u, v, mode, is_linear), off = fabs(values[i] - expected);

		if (!(off <= (is_linear ? 2 : 0)))
			return conclude(trial, false, "addressing %#x, %s: %g at (%g, %g), not %g", mode,
			                is_linear ? "linear" : "nearest", values[i], u, v, expected);
		*worst = fmax(*worst, off);
	}
	return ran;
}

static bool check_samplers(struct trial *trial)
{
	float texels[SIDE][SIDE];
	double worst = 0;

	for (int i = 0; i < SIDE * SIDE; i++)
		texels[i / SIDE][i % SIDE] = texel(i % SIDE, i / SIDE);
	cl_mem image = make_image(trial, CL_R, CL_FLOAT, SIDE, texels);
	bool passed = image && worked(trial, clSetKernelArg(trial->kernel, 3, sizeof image, &image));
	for (cl_addressing_mode mode = CL_ADDRESS_CLAMP_TO_EDGE; passed && mode <= CL_ADDRESS_MIRRORED_REPEAT;
	     mode++)
		passed =
			check_sampler(trial, mode, false, &worst) && check_sampler(trial, mode, true, &worst);
	clReleaseMemObject(image);
	return passed && conclude(trial, true, "filters within %.2f of 255", worst);
}

enum { PASSES = 8, FILLED = 5 };

static cl_uint expect_passes(cl_uint i)
{
	return (i / SAMPLES_A_SIDE == 1 ? FILLED : input(i) & 0xff) + PASSES;
}

/* Each pass reads what the one before wrote, where a stale texture cache would hold the pass before that. */
static bool pass_between(struct trial *trial, cl_mem images[2])
{
	const size_t origin[] = { 0, 0, 0 }, whole[] = { SAMPLES_A_SIDE, SAMPLES_A_SIDE, 1 };
	cl_command_queue queue = trial->queue;
	bool ran = worked(trial, clEnqueueCopyBufferToImage(queue, trial->in, images[1], 0, origin, whole, 0,
	                                                    NULL, NULL)) &&
	           worked(trial, clEnqueueCopyImage(queue, images[1], images[0], origin, origin, whole, 0,
	                                            NULL, NULL)) &&
	           worked(trial,
	                  clEnqueueFillImage(queue, images[0], (cl_uint[4]){ FILLED }, (size_t[]){ 0, 1, 0 },
	                                     (size_t[]){ SAMPLES_A_SIDE, 1, 1 }, 0, NULL, NULL));

	for (int pass = 0; ran && pass < PASSES; pass++)
		ran = worked(trial, clSetKernelArg(trial->kernel, 3, sizeof *images, &images[pass % 2])) &&
		      worked(trial,
		             clSetKernelArg(trial->kernel, 4, sizeof *images, &images[1 - pass % 2])) &&
		      launch(trial, ITEMS, SAMPLES_A_SIDE, NULL);
	return ran && worked(trial, clEnqueueCopyImageToBuffer(queue, images[0], trial->out, origin, whole, 0,
	                                                       0, NULL, NULL));
}

static bool check_images(struct trial *trial)
{
	cl_mem images[] = { make_image(trial, CL_R, CL_UNSIGNED_INT32, SAMPLES_A_SIDE, NULL),
		            make_image(trial, CL_R, CL_UNSIGNED_INT32, SAMPLES_A_SIDE, NULL) };
	bool passed =
		images[0] && images[1] && pass_between(trial, images) && output_is(trial, expect_passes);

	clReleaseMemObject(images[0]);
	clReleaseMemObject(images[1]);
	return passed;
}

const struct check image_checks[] = {
	{ "images",
	  "kernel void k(global uint *out, global uint *in, uint n,\n"
	  "              read_only image2d_t from, write_only image2d_t to) {\n"
	  "  int2 at = (int2)(ID % n, ID / n); uint4 value = read_imageui(from, at);\n"
	  "  write_imageui(to, at, (value.x > 1000 ? value & 0xff : value) + 1); }",
	  .run = check_images, .needs = CL_DEVICE_IMAGE_SUPPORT },
	{ "samplers",
	  "kernel void k(global float *out, global uint *in, uint n,\n"
	  "              read_only image2d_t image, sampler_t sampler) {\n"
	  "  float side = get_image_width(image);\n"
	  "  float2 at = (float2)(ID % n, ID / n) * 0.375f + 0.0625f - side;\n"
	  "  out[ID] = read_imagef(image, sampler, at * 0.125f).x; }",
	  .run = check_samplers, .needs = CL_DEVICE_IMAGE_SUPPORT },
	{ 0 },
};
