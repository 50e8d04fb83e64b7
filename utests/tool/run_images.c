/* Images and samplers in `chronocl run`. */
#include "tool/shell.h"

static const char kernels[] =
	"typedef read_only image2d_t picture; typedef sampler_t lookup;\n"
	"#define XY (int2)(get_global_id(0), get_global_id(1))\n"
	"#define XYZ (int4)(XY, get_global_id(2), 0)\n"
	"uint4 fetch(picture p) { return read_imageui(p, XY); }\n"
	"kernel void twice(read_only image2d_t in, write_only image2d_t out)\n"
	"{ write_imagef(out, XY, 2 * read_imagef(in, XY)); }\n"
	"kernel void negate(picture in, write_only image2d_t out) { write_imagei(out, XY, "
	"-as_int4(fetch(in))); }\n"
	"kernel void sample(read_only image1d_t in, lookup s, global const float *at, global float *y)\n"
	"{ y[get_global_id(0)] = read_imagef(in, s, at[get_global_id(0)]).x; }\n"
	"kernel void all(read_only image1d_buffer_t a, read_only image1d_array_t b, read_only "
	"image2d_array_t c,\n"
	"                read_only image3d_t d, write_only image3d_t out)\n"
	"{\n"
	"	write_imagef(out, XYZ, read_imagef(a, XY.x) + read_imagef(b, XY) + read_imagef(c, XYZ) +\n"
	"	                       read_imagef(d, XYZ));\n"
	"}\n";

#define RUN "chronocl run k.cl -k "

TEST(an_image_takes_its_size_from_its_type_a_table_or_the_range)
{
	write_file("k.cl", kernels);
	write_file("in.csv", "1,2,3\n4,5,6\n");
	static const char *const inputs[] = { "in:3x2=1,2,3,4,5,6", "in=@in.csv", "in=1,2,3,4,5,6 -g 3x2" };
	for (size_t i = 0; i < ARRAY_SIZE(inputs); i++) {
		sh(RUN "twice %s -o out -o out=-", inputs[i]);
		assert_has(out, "2, 4, 6\n8, 10, 12\nRun 1: ok, 6 work-items");
		assert_has(out, "  out = 2 4 6 8 10 12\n");
	}
	sh(RUN "twice in=range -g 2x1");
	assert_has(out, "  out = 0, 2, 4, 6; 8, 10, 12, 14\n");
	sh(RUN "twice in=@in.csv out:2x1=zeros");
	assert_has(out, "ok, 2 work-items");
	assert_has(out, "  out = 2 4\n");
}

TEST(pixels_are_given_and_shown_as_they_are_stored)
{
	write_file("k.cl", kernels);
	sh(RUN "twice in:1x1:unorm8:bgra=0,51,100,255 out:float=zeros");
	assert_has(out, "  out = 0.78431");
	assert_has(out, ", 0, 2\n");
	sh(RUN "twice in:2x1:rg:unorm8=1,2,100,200 -o out=out.bin -o out && od -An -tu1 out.bin | xargs");
	assert_has(out, "  out = 2, 4; 200, 255\n2 4 200 255\n");
	sh(RUN "twice in:2x1:half=0.25,3 --repeat 3");
	assert_has(out, "  out = 0.5 6\n");
}

TEST(the_default_channel_type_suits_the_kernel)
{
	write_file("k.cl", kernels);
	sh(RUN "negate in:2x1=7,16777217");
	assert_has(out, "  out = -7 -16777217\n");
	expect(2, RUN "negate in:2x1:unorm8=1,2");
	assert_has(err,
	           "uses read_imageui or write_imageui on in, which needs a type such as uint, not unorm8");
}

TEST(every_kind_of_image_works)
{
	write_file("k.cl", kernels);
	sh(RUN "all a=100,200 b:2x2=10,20,30,40 c:2x2x2:r=range d:r=ones");
	assert_has(out, "ok, 8 work-items");
	assert_has(out, "  out = 111 222 133 244 115 226 137 248\n");
}

TEST(samplers_take_modes)
{
	write_file("k.cl", kernels);
	sh(RUN "sample in=10,20,30,40 at=1,-3,9 -g 3");
	assert_has(out, "  y = 20 10 40\n");
	sh(RUN "sample in=10,20,30,40 at=1,-3,1.125 -g 3 s=linear,clamp s=normalized,repeat "
	       "s=mirrored-repeat,normalized");
	assert_has(out, "  y = 15 0 16.25\nRun 2");
	assert_has(out, "  y = 10 10 10\nRun 3");
	assert_has(out, "  y = 40 40 40\n");
}

TEST(mistakes_in_images_and_samplers_are_named)
{
	static const struct {
		int status;
		const char *words, *message;
	} cases[] = {
		{ 2, "twice", "the input in needs values" },
		{ 1, "twice in=ones", "the image in needs a size, as in in:64x32=" },
		{ 2, "twice in:4=ones", "in is an image2d_t, whose size is like 64x32, not 4" },
		{ 2, "twice in:2x2:unrom8=ones", "did you mean 'unorm8'?" },
		{ 1, "twice in:2x2=1,2,3", "in has 3 numbers for 4 pixels" },
		{ 1, "twice in:1x1=1,2,3", "an image has 1, 2 or 4 channels" },
		{ 1, "twice in:1x1:rgba=1,2", "2 numbers for each pixel, but rgba takes 4" },
		{ 1, "twice in:1x1:unorm8=0.5", "'0.5' does not fit the type uchar" },
		{ 1, "twice in:2x2=ones:4", "whose size comes before the '='" },
		{ 1, "twice in:1x1:bgra=ones", "bgra:float: CL_I" },
		{ 1, "twice in:100000x1=ones", "CL_INVALID_IMAGE_SIZE" },
		{ 1, "twice in:1000000x1000000=ones", "CL_INVALID_IMAGE_SIZE" },
		{ 1, "sample in=1 at=0 s=lineal", "did you mean 'linear'?" },
		{ 1, "sample in=1 at=0 s=linear,nearest", "cannot be both linear and nearest" },
		{ 1, "sample in=1 at=0 s=repeat", "add ',normalized'" },
		{ 2, "sample in=1 at=0 -o s", "s is not a buffer or an image" },
	};
	write_file("k.cl", kernels);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		expect(cases[i].status, RUN "%s", cases[i].words);
		assert_has(err, cases[i].message);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SHELL_TEST(an_image_takes_its_size_from_its_type_a_table_or_the_range),
		SHELL_TEST(pixels_are_given_and_shown_as_they_are_stored),
		SHELL_TEST(the_default_channel_type_suits_the_kernel),
		SHELL_TEST(every_kind_of_image_works),
		SHELL_TEST(samplers_take_modes),
		SHELL_TEST(mistakes_in_images_and_samplers_are_named),
	};
	return run_cl_tests(tests, argc, argv);
}
