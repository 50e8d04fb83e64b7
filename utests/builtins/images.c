/* Kernels read and write images as the specification's formulas say. */
#include "programs/device_number.h"

#include <math.h>

static cl_mem make_image(cl_image_format format, cl_image_desc shape, const void *texels)
{
	cl_int error;
	cl_mem image =
		clCreateImage(test_context(), CL_MEM_COPY_HOST_PTR, &format, &shape, (void *)texels, &error);
	assert_cl(error);
	return image;
}

static const char sampling_source[] =
	"kernel void sample(image3d_t image, sampler_t sampler, global float4 *points) {\n"
	"	points[get_global_id(0)] = read_imagef(image, sampler, points[get_global_id(0)]);\n"
	"}\n";

enum { WIDTH = 4, HEIGHT = 2, DEPTH = 8, POINTS = 256 };
static const int size[3] = { WIDTH, HEIGHT, DEPTH };

/* Where an index along one axis leads, or -1 for the border. */
static int address(int i, int length, cl_addressing_mode mode)
{
	int in_period = (i % (2 * length) + 2 * length) % (2 * length);
	switch (mode) {
	case CL_ADDRESS_REPEAT: return in_period % length;
	case CL_ADDRESS_MIRRORED_REPEAT: return in_period < length ? in_period : 2 * length - 1 - in_period;
	case CL_ADDRESS_CLAMP: return i >= 0 && i < length ? i : -1;
	default: return i < 0 ? 0 : (int)fmin(i, length - 1);
	}
}

/* Each texel holds its own number, counted from 1. */
static double expected_sample(const cl_float4 *point, cl_addressing_mode mode, cl_filter_mode filter)
{
	double sum = 0;
	for (int corner = 0; corner < 8; corner++) {
		double weight = 1;
		int number = 0;
		for (int axis = 2; axis >= 0; axis--) {
			double at = (double)point->s[axis] * size[axis];
			at = filter == CL_FILTER_LINEAR ? at - 0.5 : floor(at);
			int high = corner >> axis & 1, i = address((int)floor(at) + high, size[axis], mode);
			weight *= i < 0 ? 0 : 1 - fabs(floor(at) + high - at);
			number = number * size[axis] + i;
		}
		sum += weight * (number + 1);
	}
	return sum;
}

static void check_sampling(cl_kernel kernel, cl_addressing_mode mode, cl_filter_mode filter)
{
	cl_float4 points[POINTS], colours[POINTS];
	struct rng rng = { 4 };
	for (int i = 0; i < 4 * POINTS; i++)
		points[i / 4].s[i % 4] = ((float)rng_below(&rng, 160) + 0.5f) / 64 - 0.75f;
	cl_int error;
	cl_sampler sampler = clCreateSampler(test_context(), CL_TRUE, mode, filter, &error);
	assert_cl(error);
	cl_mem buffer = make_buffer(sizeof(points), points);
	set_arg(kernel, 1, sampler);
	set_arg(kernel, 2, buffer);
	run_kernel(kernel, POINTS, 0);
	read_buffer(buffer, sizeof(colours), colours);
	for (int i = 0; i < POINTS; i++) {
		assert_float_equal(colours[i].s[0], expected_sample(&points[i], mode, filter), 1e-4);
		assert_float_equal(colours[i].s[3], 1, 1e-6);
	}
	assert_cl(clReleaseMemObject(buffer));
	assert_cl(clReleaseSampler(sampler));
}

TEST(every_addressing_mode_works_with_both_filters)
{
	float texels[WIDTH * HEIGHT * DEPTH];
	for (size_t i = 0; i < ARRAY_SIZE(texels); i++)
		texels[i] = (float)i + 1;
	cl_image_desc shape = { .image_type = CL_MEM_OBJECT_IMAGE3D,
		                .image_width = WIDTH,
		                .image_height = HEIGHT,
		                .image_depth = DEPTH };
	cl_mem image = make_image((cl_image_format){ CL_R, CL_FLOAT }, shape, texels);
	cl_kernel kernel = build_kernel(sampling_source, "sample", NULL);
	set_arg(kernel, 0, image);
	for (cl_addressing_mode mode = CL_ADDRESS_CLAMP_TO_EDGE; mode <= CL_ADDRESS_MIRRORED_REPEAT; mode++) {
		check_sampling(kernel, mode, CL_FILTER_NEAREST);
		check_sampling(kernel, mode, CL_FILTER_LINEAR);
	}
	assert_cl(clReleaseKernel(kernel));
	assert_cl(clReleaseMemObject(image));
}

/* Writes to the second layer, and outside the image, where nothing may happen. */
static const char round_trip_source[] =
	"#define ROUND_TRIP(suffix, Colour, ...) \\\n"
	"kernel void round_trip_##suffix(read_write image1d_array_t image, global float4 *result) { \\\n"
	"	write_image##suffix(image, (int2)(0, 1), (Colour)(__VA_ARGS__)); \\\n"
	"	write_image##suffix(image, (int2)(1, 0), (Colour)1); \\\n"
	"	write_image##suffix(image, (int2)(0, 1 << 30), (Colour)1); \\\n"
	"	atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item); "
	"\\\n"
	"	*result = convert_float4(read_image##suffix(image, (int2)(0, LAYER))); \\\n"
	"}\n"
	"ROUND_TRIP(f, float4, 2, -2, 0.2f, 0.6f)\n"
	"ROUND_TRIP(i, int4, 300, -300, -5, 70000)\n"
	"ROUND_TRIP(ui, uint4, 300, 1, 2, 70000)\n";

static const struct round_trip {
	cl_image_format format;
	const char *kernel;
	uint8_t stored[16];
	float read[4];
} round_trips[] = {
	{ { CL_BGRA, CL_UNORM_INT8 }, "round_trip_f", { 51, 0, 255, 153 }, { 1, 0, 0.2f, 0.6f } },
	{ { CL_ARGB, CL_UNORM_INT8 }, "round_trip_f", { 153, 255, 0, 51 }, { 1, 0, 0.2f, 0.6f } },
	{ { CL_sBGRA, CL_UNORM_INT8 }, "round_trip_f", { 124, 0, 255, 153 }, { 1, 0, 0.20155625f, 0.6f } },
	{ { CL_RG, CL_SNORM_INT16 }, "round_trip_f", { 0xff, 0x7f, 0x01, 0x80 }, { 1, -1, 0, 1 } },
	{ { CL_A, CL_UNORM_INT16 }, "round_trip_f", { 0x99, 0x99 }, { 0, 0, 0, 0.6f } },
	{ { CL_INTENSITY, CL_HALF_FLOAT }, "round_trip_f", { 0x00, 0x40 }, { 2, 2, 2, 2 } },
	{ { CL_LUMINANCE, CL_FLOAT }, "round_trip_f", { 0, 0, 0, 0x40 }, { 2, 2, 2, 1 } },
	{ { CL_RGBA, CL_SIGNED_INT8 }, "round_trip_i", { 0x7f, 0x80, 0xfb, 0x7f }, { 127, -128, -5, 127 } },
	{ { CL_RA, CL_SIGNED_INT32 },
	  "round_trip_i",
	  { 0x2c, 1, 0, 0, 0x70, 0x11, 1 },
	  { 300, 0, 0, 70000 } },
	{ { CL_R, CL_UNSIGNED_INT8 }, "round_trip_ui", { 255 }, { 255, 0, 0, 1 } },
	{ { CL_RGBA, CL_UNSIGNED_INT16 },
	  "round_trip_ui",
	  { 0x2c, 1, 1, 0, 2, 0, 255, 255 },
	  { 300, 1, 2, 65535 } },
};

static void check_round_trip(const struct round_trip *trip)
{
	uint8_t stored[2 * sizeof(trip->stored)] = { 0 };
	cl_image_desc shape = { .image_type = CL_MEM_OBJECT_IMAGE1D_ARRAY,
		                .image_width = 1,
		                .image_array_size = 2 };
	cl_mem image = make_image(trip->format, shape, stored), result = make_buffer(sizeof(cl_float4), NULL);
	/* The CPU also clamps the layer of a read without a sampler. */
	cl_kernel kernel =
		build_kernel(round_trip_source, trip->kernel,
	                     test_device_is_cpu() ? "-cl-std=CL3.0 -DLAYER=7" : "-cl-std=CL3.0 -DLAYER=1");
	set_arg(kernel, 0, image);
	set_arg(kernel, 1, result);
	run_kernel(kernel, 1, 1);

	assert_cl(clEnqueueReadImage(test_queue(), image, CL_TRUE, (size_t[]){ 0, 1, 0 },
	                             (size_t[]){ 1, 1, 1 }, 0, 0, stored, 0, NULL, NULL));
	assert_memory_equal(stored, trip->stored, sizeof(trip->stored));
	float read[4];
	read_buffer(result, sizeof(read), read);
	for (int i = 0; i < 4; i++)
		assert_float_equal(read[i], trip->read[i], 1e-7);
	assert_cl(clReleaseKernel(kernel));
	assert_cl(clReleaseMemObject(image));
	assert_cl(clReleaseMemObject(result));
}

TEST(colours_are_saturated_ordered_and_read_back)
{
	for (size_t i = 0; i < ARRAY_SIZE(round_trips); i++)
		if (device_writes_format(round_trips[i].format))
			check_round_trip(&round_trips[i]);
}

TEST(every_srgb_value_is_decoded_and_comes_back)
{
	const cl_image_format format = { CL_sRGBA, CL_UNORM_INT8 };
	if (!device_writes_format(format))
		skip_because("the device has no sRGB images");
	enum { VALUES = 256 };
	cl_uchar4 texels[VALUES], copied[VALUES];
	for (int i = 0; i < VALUES; i++)
		texels[i] = (cl_uchar4){ { i, VALUES - 1 - i, i / 2, i } };
	cl_image_desc shape = { .image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = VALUES };
	cl_mem from = make_image(format, shape, texels),
	       to = make_image(format, shape, (cl_uchar4[VALUES]){ 0 });
	cl_float4 colours[VALUES];
	cl_mem out = make_buffer(sizeof colours, NULL);
	cl_kernel kernel = build_kernel(
		"kernel void k(image1d_t from, write_only image1d_t to, global float4 *out)"
		"{ int i = get_global_id(0); write_imagef(to, i, out[i] = read_imagef(from, i)); }",
		"k", NULL);
	set_arg(kernel, 0, from);
	set_arg(kernel, 1, to);
	set_arg(kernel, 2, out);
	run_kernel(kernel, VALUES, 0);
	read_buffer(out, sizeof colours, colours);
	for (int i = 0; i < VALUES; i++)
		assert_float_equal(colours[i].s[0],
		                   i < 11 ? i / 255.0 / 12.92 : pow((i / 255.0 + 0.055) / 1.055, 2.4), 1e-6);
	assert_cl(clEnqueueFillImage(test_queue(), to, &colours[99], (size_t[]){ 99, 0, 0 },
	                             (size_t[]){ 1, 1, 1 }, 0, NULL, NULL));
	assert_cl(clEnqueueReadImage(test_queue(), to, CL_TRUE, (size_t[3]){ 0 }, (size_t[]){ VALUES, 1, 1 },
	                             0, 0, copied, 0, NULL, NULL));
	assert_memory_equal(copied, texels, sizeof texels);
	assert_cl(clReleaseKernel(kernel) || clReleaseMemObject(from) || clReleaseMemObject(to) ||
	          clReleaseMemObject(out));
}

TEST(a_depth_image_has_one_value_a_texel)
{
	if (!test_device_is_cpu())
		skip_because("the device has no depth images");
	cl_ushort depths[] = { 0, 0, 13107, 0 };
	cl_image_desc shape = { .image_type = CL_MEM_OBJECT_IMAGE2D_ARRAY,
		                .image_width = 2,
		                .image_height = 1,
		                .image_array_size = 2 };
	cl_mem image = make_image((cl_image_format){ CL_DEPTH, CL_UNORM_INT16 }, shape, depths);
	cl_kernel kernel = build_kernel("kernel void k(read_write image2d_array_depth_t image)"
	                                "{ write_imagef(image, (int4)(1, 0, 0, 0), read_imagef(image, "
	                                "(int4)(0, 0, 1, 0)) * get_image_width(image)); }",
	                                "k", "-cl-std=CL3.0");
	set_arg(kernel, 0, image);
	run_kernel(kernel, 1, 1);
	assert_cl(clEnqueueReadImage(test_queue(), image, CL_TRUE, (size_t[3]){ 0 }, (size_t[]){ 2, 1, 2 }, 0,
	                             0, depths, 0, NULL, NULL));
	assert_memory_equal(depths, ((cl_ushort[]){ 0, 26214, 13107, 0 }), sizeof depths);
	assert_cl(clReleaseKernel(kernel) || clReleaseMemObject(image));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_addressing_mode_works_with_both_filters),
		cmocka_unit_test(colours_are_saturated_ordered_and_read_back),
		cmocka_unit_test(every_srgb_value_is_decoded_and_comes_back),
		cmocka_unit_test(a_depth_image_has_one_value_a_texel),
	};
	return run_cl_tests(tests, argc, argv);
}
