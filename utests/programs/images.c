#include "support/support.h"

#include "device_number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cl_image_format one_int = { CL_R, CL_SIGNED_INT32 };
static const size_t corner[3] = { 0 };

static cl_mem try_image(cl_mem_flags flags, cl_image_format format, cl_image_desc desc, void *host,
                        cl_int expected)
{
	cl_int status;
	cl_mem image = clCreateImage(test_context(), flags, &format, &desc, host, &status);
	assert_cl_status(status, expected);
	return image;
}

/* size is in the coordinates that commands use. */
static cl_image_desc describe(cl_mem_object_type type, const size_t size[3])
{
	return (cl_image_desc){ .image_type = type,
		                .image_width = size[0],
		                .image_height = size[1],
		                .image_depth = size[2],
		                .image_array_size = type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? size[1] : size[2] };
}

static void read_image(cl_mem image, const size_t origin[3], const size_t region[3], void *pixels)
{
	assert_cl(clEnqueueReadImage(test_queue(), image, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL,
	                             NULL));
}

enum { SIDE = 6, PADDED = SIDE + 1 };

struct window {
	size_t origin[3], region[3];
};

/* The host's pixels always lie PADDED apart in each coordinate. */
static cl_int *pixel_at(cl_int *pixels, const size_t origin[3])
{
	return &pixels[origin[0] + PADDED * (origin[1] + PADDED * origin[2])];
}

static struct window random_window(struct rng *rng, const size_t size[3])
{
	struct window window;
	for (int d = 0; d < 3; d++) {
		window.origin[d] = rng_below(rng, size[d]);
		window.region[d] = 1 + rng_below(rng, size[d] - window.origin[d]);
	}
	return window;
}

/* Copies the window's pixels to or from an array without gaps. */
static void move_window(cl_int *pixels, struct window window, cl_int *packed, bool unpack)
{
	for (size_t z = 0; z < window.region[2]; z++)
		for (size_t y = 0; y < window.region[1]; y++, packed += window.region[0]) {
			cl_int *row = pixel_at(pixel_at(pixels, window.origin), (size_t[]){ 0, y, z });
			memcpy(unpack ? row : packed, unpack ? packed : row, window.region[0] * sizeof *row);
		}
}

/* Changes the window in one of several ways, and leaves in packed what it should now hold. */
static void change_window(struct rng *rng, cl_mem image, cl_image_desc desc, struct window window,
                          cl_int *packed)
{
	cl_command_queue queue = test_queue();
	const size_t *origin = window.origin, *region = window.region;
	size_t count = region[0] * region[1] * region[2];
	unsigned way = rng_below(rng, 4);
	for (size_t i = 0; i < count; i++)
		packed[i] = way || !i ? (cl_int)rng_below(rng, 1000) : packed[0];
	cl_mem other = NULL;
	if (way == 0) {
		assert_cl(clEnqueueFillImage(queue, image, (cl_int[4]){ packed[0] }, origin, region, 0, NULL,
		                             NULL));
	} else if (way == 1) {
		assert_cl(clEnqueueWriteImage(queue, image, CL_TRUE, origin, region, 0, 0, packed, 0, NULL,
		                              NULL));
	} else if (way == 2) {
		other = make_buffer(count * sizeof *packed, packed);
		assert_cl(clEnqueueCopyBufferToImage(queue, other, image, 0, origin, region, 0, NULL, NULL));
	} else {
		other = try_image(CL_MEM_COPY_HOST_PTR, one_int, describe(desc.image_type, region), packed,
		                  CL_SUCCESS);
		assert_cl(clEnqueueCopyImage(queue, other, image, corner, origin, region, 0, NULL, NULL));
	}
	if (other)
		assert_cl(clReleaseMemObject(other));
}

static void check_against_model(struct rng *rng, cl_mem_object_type type, const size_t size[3],
                                cl_mem_flags flags)
{
	cl_int host[PADDED * PADDED * PADDED], model[ARRAY_SIZE(host)], expected[ARRAY_SIZE(host)],
		got[ARRAY_SIZE(host)];
	for (size_t i = 0; i < ARRAY_SIZE(host); i++)
		host[i] = model[i] = -(cl_int)i;
	cl_image_desc desc = describe(type, size);
	desc.image_row_pitch = PADDED * sizeof *host;
	desc.image_slice_pitch = desc.image_row_pitch * (size[2] > 1 ? PADDED : 0);
	cl_mem image = try_image(flags, one_int, desc, host, CL_SUCCESS);
	for (int step = 0; step < 40; step++) {
		struct window window = random_window(rng, size);
		change_window(rng, image, desc, window, expected);
		move_window(model, window, expected, true);
		window = random_window(rng, size);
		move_window(model, window, expected, false);
		read_image(image, window.origin, window.region, got);
		assert_memory_equal(got, expected,
		                    window.region[0] * window.region[1] * window.region[2] * sizeof *got);
	}
	if (flags & CL_MEM_USE_HOST_PTR) {
		size_t pitches[2];
		/* A GPU may keep a copy, which a map brings back. */
		if (!test_device_is_cpu()) {
			assert_ptr_equal(clEnqueueMapImage(test_queue(), image, CL_TRUE, CL_MAP_READ, corner,
			                                   size, pitches, pitches + 1, 0, NULL, NULL, NULL),
			                 host);
			assert_cl(clEnqueueUnmapMemObject(test_queue(), image, host, 0, NULL, NULL));
			assert_cl(clFinish(test_queue()));
		}
		assert_memory_equal(host, model, sizeof host);
	}
	assert_cl(clReleaseMemObject(image));
}

TEST(commands_agree_with_a_model_on_every_type)
{
	static const struct {
		cl_mem_object_type type;
		size_t size[3];
	} shapes[] = {
		{ CL_MEM_OBJECT_IMAGE1D, { SIDE, 1, 1 } },
		{ CL_MEM_OBJECT_IMAGE1D_ARRAY, { SIDE, 3, 1 } },
		{ CL_MEM_OBJECT_IMAGE2D, { 5, SIDE, 1 } },
		{ CL_MEM_OBJECT_IMAGE2D_ARRAY, { SIDE, 4, 3 } },
		{ CL_MEM_OBJECT_IMAGE3D, { SIDE, SIDE, SIDE } },
	};
	struct rng rng = { 1 };
	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		check_against_model(&rng, shapes[i].type, shapes[i].size, CL_MEM_USE_HOST_PTR);
		check_against_model(&rng, shapes[i].type, shapes[i].size, CL_MEM_COPY_HOST_PTR);
	}
}

TEST(fills_convert_as_write_image_does)
{
	static const struct {
		cl_image_format format;
		union {
			cl_float floats[4];
			cl_int ints[4];
		} colour;
		uint8_t pixel[4];
	} cases[] = {
		{ { CL_BGRA, CL_UNORM_INT8 }, { .floats = { 2, 0.5f, -1, NAN } }, { 0, 128, 255, 0 } },
		{ { CL_ARGB, CL_SIGNED_INT8 }, { .ints = { 1, 300, -300, -127 } }, { 0x81, 1, 0x7f, 0x80 } },
		{ { CL_RA, CL_SNORM_INT16 }, { .floats = { -2, 0, 0, 1 } }, { 0x01, 0x80, 0xff, 0x7f } },
		{ { CL_RG, CL_UNSIGNED_INT16 }, { .ints = { 70000, 2 } }, { 0xff, 0xff, 2, 0 } },
		{ { CL_INTENSITY, CL_HALF_FLOAT }, { .floats = { -2 } }, { 0, 0xc0 } },
	};
	const size_t one[3] = { 1, 1, 1 };
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		if (!device_writes_format(cases[i].format))
			continue;
		cl_mem image =
			try_image(0, cases[i].format, describe(CL_MEM_OBJECT_IMAGE2D, one), NULL, CL_SUCCESS);
		uint8_t pixel[4] = { 0 };
		assert_cl(clEnqueueFillImage(test_queue(), image, &cases[i].colour, corner, one, 0, NULL,
		                             NULL));
		read_image(image, corner, one, pixel);
		assert_memory_equal(pixel, cases[i].pixel, sizeof pixel);
		assert_cl(clReleaseMemObject(image));
	}
}

TEST(a_map_of_a_view_leads_into_its_buffer)
{
	cl_int pixels[12] = { [9] = 5 };
	cl_image_desc desc = describe(CL_MEM_OBJECT_IMAGE2D, (size_t[]){ 3, 3, 1 });
	desc.buffer = clCreateBuffer(test_context(), CL_MEM_USE_HOST_PTR, sizeof pixels, pixels, NULL);
	desc.image_row_pitch = 5 * sizeof *pixels;
	try_image(0, one_int, desc, NULL, CL_INVALID_IMAGE_SIZE);
	desc.image_row_pitch = 4 * sizeof *pixels;
	cl_mem image = try_image(0, one_int, desc, NULL, CL_SUCCESS);
	assert_cl(clReleaseMemObject(desc.buffer));
	size_t pitch;
	void *mapped = clEnqueueMapImage(test_queue(), image, CL_TRUE, CL_MAP_READ, (size_t[]){ 1, 2, 0 },
	                                 (size_t[]){ 1, 1, 1 }, &pitch, NULL, 0, NULL, NULL, NULL);
	assert_ptr_equal(mapped, &pixels[9]);
	assert_int_equal(pitch, desc.image_row_pitch);
	assert_cl(clEnqueueUnmapMemObject(test_queue(), image, mapped, 0, NULL, NULL));
	assert_cl(clReleaseMemObject(image));
}

TEST(bad_images_and_regions_are_refused)
{
	cl_int pixels[16];
	const size_t size[3] = { 4, 4, 1 }, half[3] = { 3, 2, 1 };
	cl_image_desc desc = describe(CL_MEM_OBJECT_IMAGE2D, size);
	try_image(0, (cl_image_format){ CL_BGRA, CL_FLOAT }, desc, NULL, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
	try_image(0, (cl_image_format){ CL_RGB, CL_UNORM_SHORT_565 }, desc, NULL,
	          CL_IMAGE_FORMAT_NOT_SUPPORTED);
	try_image(0, one_int, describe(CL_MEM_OBJECT_IMAGE3D, (size_t[]){ 1, 1, 1 << 20 }), NULL,
	          CL_INVALID_IMAGE_SIZE);
	cl_mem image = try_image(CL_MEM_HOST_READ_ONLY, one_int, desc, NULL, CL_SUCCESS);
	desc.image_row_pitch = SIZE_MAX - 3;
	try_image(CL_MEM_USE_HOST_PTR, one_int, desc, pixels, CL_INVALID_IMAGE_DESCRIPTOR);

	cl_command_queue queue = test_queue();
	assert_cl_status(clEnqueueReadImage(queue, image, CL_TRUE, (size_t[]){ SIZE_MAX, 0, 0 }, half, 0, 0,
	                                    pixels, 0, NULL, NULL),
	                 CL_INVALID_VALUE);
	assert_cl_status(clEnqueueReadImage(queue, image, CL_TRUE, corner, size, 8, 0, pixels, 0, NULL, NULL),
	                 CL_INVALID_VALUE);
	assert_cl_status(
		clEnqueueWriteImage(queue, image, CL_TRUE, corner, size, 0, 0, pixels, 0, NULL, NULL),
		CL_INVALID_OPERATION);
	assert_cl_status(
		clEnqueueCopyImage(queue, image, image, corner, (size_t[]){ 1, 1, 0 }, half, 0, NULL, NULL),
		CL_MEM_COPY_OVERLAP);
	assert_cl(
		clEnqueueCopyImage(queue, image, image, corner, (size_t[]){ 1, 2, 0 }, half, 0, NULL, NULL));
	assert_cl(clReleaseMemObject(image));
}

TEST(one_kernel_follows_changes_of_sampler_and_format)
{
	cl_kernel kernel =
		build_kernel("kernel void k(read_only image1d_t in, sampler_t how, global float *out)"
	                     "{ *out = read_imagef(in, how, 1.25f).x; }",
	                     "k", NULL);
	static const struct {
		cl_channel_type type;
		cl_bool normalized;
		cl_addressing_mode addressing;
		cl_filter_mode filter;
		float expected;
	} cases[] = {
		{ CL_FLOAT, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, 8 },
		{ CL_FLOAT, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR, 7 },
		{ CL_FLOAT, CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, 0 },
		{ CL_FLOAT, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST, 4 },
		{ CL_FLOAT, CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_NEAREST, 8 },
		{ CL_HALF_FLOAT, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST,
		  2.25f }, /* The top half of 4.0f. */
	};
	assert_cl_status(clSetKernelArg(kernel, 1, sizeof(cl_sampler), NULL), CL_INVALID_SAMPLER);
	cl_mem out = make_buffer(sizeof(float), NULL);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		cl_mem image = try_image(CL_MEM_COPY_HOST_PTR, (cl_image_format){ CL_R, cases[i].type },
		                         describe(CL_MEM_OBJECT_IMAGE1D, (size_t[]){ 2, 1, 1 }),
		                         (float[]){ 4, 8 }, CL_SUCCESS);
		cl_sampler sampler = clCreateSampler(test_context(), cases[i].normalized, cases[i].addressing,
		                                     cases[i].filter, NULL);
		set_arg(kernel, 0, image);
		set_arg(kernel, 1, sampler);
		set_arg(kernel, 2, out);
		run_kernel(kernel, 1, 1);
		float value;
		read_buffer(out, sizeof value, &value);
		assert_float_equal(value, cases[i].expected, 0);
		assert_cl(clReleaseSampler(sampler));
		assert_cl(clReleaseMemObject(image));
	}
	assert_cl(clReleaseMemObject(out));
	assert_cl(clReleaseKernel(kernel));
}

/* Only the last page of the image is ever touched. */
static void check_far_corner(cl_mem_object_type type, const size_t size[3], const char *options)
{
	cl_image_desc desc = describe(type, size);
	if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
		desc.buffer = clCreateBuffer(test_context(), 0, size[0], NULL, NULL);
	cl_mem image = try_image(0, (cl_image_format){ CL_R, CL_UNSIGNED_INT8 }, desc, NULL, CL_SUCCESS);
	cl_kernel kernel = build_kernel(
		"kernel void k(write_only TYPE out, int4 at) { write_imageui(out, at.PART, 9); }", "k",
		options);
	const size_t last[3] = { size[0] - 1, size[1] - 1, size[2] - 1 };
	set_arg(kernel, 0, image);
	set_arg(kernel, 1, ((cl_int4){ { last[0], last[1], last[2] } }));
	run_kernel(kernel, 1, 1);
	uint8_t pixel = 0;
	read_image(image, last, (size_t[]){ 1, 1, 1 }, &pixel);
	assert_int_equal(pixel, 9);
	assert_cl(clReleaseKernel(kernel));
	assert_cl(clReleaseMemObject(image));
	if (desc.buffer)
		assert_cl(clReleaseMemObject(desc.buffer));
}

TEST(images_work_at_their_largest_sizes)
{
	size_t side = device_number(CL_DEVICE_IMAGE2D_MAX_WIDTH),
	       depth = device_number(CL_DEVICE_IMAGE3D_MAX_DEPTH);
	size_t layers = device_number(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE),
	       texels = device_number(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE);
	check_far_corner(CL_MEM_OBJECT_IMAGE1D_BUFFER, (size_t[]){ texels, 1, 1 },
	                 "-DTYPE=image1d_buffer_t -DPART=x");
	check_far_corner(CL_MEM_OBJECT_IMAGE1D_ARRAY, (size_t[]){ side, layers, 1 },
	                 "-DTYPE=image1d_array_t -DPART=xy");
	check_far_corner(CL_MEM_OBJECT_IMAGE2D, (size_t[]){ side, side, 1 }, "-DTYPE=image2d_t -DPART=xy");
	check_far_corner(CL_MEM_OBJECT_IMAGE3D, (size_t[]){ depth, 3, depth },
	                 "-DTYPE=image3d_t -DPART=xyzw");
}

TEST(the_call_of_opencl_1_0_makes_a_volume_of_one_slice)
{
	cl_int status, pixels[] = { 1, 2, 3, 4 }, seen[4];
	cl_mem image = clCreateImage3D(test_context(), CL_MEM_COPY_HOST_PTR, &one_int, 2, 2, 1, 0, 0, pixels,
	                               &status);
	assert_cl(status);
	read_image(image, corner, (size_t[]){ 2, 2, 1 }, seen);
	assert_memory_equal(seen, pixels, sizeof pixels);
	assert_cl(clReleaseMemObject(image));
}

TEST(an_argument_must_be_of_its_type_and_context)
{
	cl_kernel kernel = build_kernel("kernel void k(read_only image2d_t a, global int *b, sampler_t c) {}",
	                                "k", NULL);
	cl_device_id device = test_device();
	cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	cl_mem volume = clCreateImage3D(test_context(), 0, &one_int, 2, 2, 2, 0, 0, NULL, NULL);
	cl_mem image = clCreateImage2D(other, 0, &one_int, 2, 2, 0, NULL, NULL);
	cl_mem buffer = clCreateBuffer(other, 0, 4, NULL, NULL);
	cl_sampler sampler = clCreateSampler(other, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, NULL);
	assert_non_null(volume);
	assert_cl_status(clSetKernelArg(kernel, 0, sizeof volume, &volume), CL_INVALID_MEM_OBJECT);
	assert_cl_status(clSetKernelArg(kernel, 0, sizeof volume, NULL), CL_INVALID_MEM_OBJECT);
	assert_cl_status(clSetKernelArg(kernel, 0, sizeof image, &image), CL_INVALID_CONTEXT);
	assert_cl_status(clSetKernelArg(kernel, 1, sizeof buffer, &buffer), CL_INVALID_CONTEXT);
	assert_cl_status(clSetKernelArg(kernel, 2, sizeof sampler, &sampler), CL_INVALID_CONTEXT);
	assert_cl(clReleaseMemObject(volume) || clReleaseMemObject(image) || clReleaseMemObject(buffer) ||
	          clReleaseSampler(sampler) || clReleaseContext(other) || clReleaseKernel(kernel));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(commands_agree_with_a_model_on_every_type),
		cmocka_unit_test(fills_convert_as_write_image_does),
		cmocka_unit_test(a_map_of_a_view_leads_into_its_buffer),
		cmocka_unit_test(bad_images_and_regions_are_refused),
		cmocka_unit_test(one_kernel_follows_changes_of_sampler_and_format),
		cmocka_unit_test(images_work_at_their_largest_sizes),
		cmocka_unit_test(the_call_of_opencl_1_0_makes_a_volume_of_one_slice),
		cmocka_unit_test(an_argument_must_be_of_its_type_and_context),
	};
	return run_cl_tests(tests, argc, argv);
}
