/* NumPy's files in `chronocl run`. */
#include "tool/shell.h"

#include <stdio.h>
#include <string.h>

static const char kernels[] = "typedef struct { uchar id; float3 at; } point;\n"
			      "kernel void reals(global float *x) {}\n"
			      "kernel void shorts(global short *x) {}\n"
			      "kernel void vectors(global int3 *x) {}\n"
			      "kernel void points(global point *x) { x[get_global_id(0)].id++; }\n"
			      "#define XY (int2)(get_global_id(0), get_global_id(1))\n"
			      "kernel void flip(read_only image2d_t x, write_only image2d_t y)\n"
			      "{ write_imagef(y, XY, 1 - read_imagef(x, XY)); }\n";

#define RUN "chronocl run k.cl x=@x.npy -k "
#define HEADER(dtype, shape) "{'descr': " dtype ", 'fortran_order': False, 'shape': " shape ", }"
#define BYTES(text) text, sizeof(text) - 1

struct sample {
	const char *header, *data;
	size_t size;
	const char *kernel, *expected;
};

/* As numpy.save() lays it out. */
static void write_npy(const char *name, const char *header, const void *data, size_t size)
{
	FILE *file = fopen(name, "w");
	assert_non_null(file);
	int length = align_up(strlen(header) + 11, 64) - 10;
	fprintf(file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, length & 0xff, length >> 8, length - 1, header);
	fwrite(data, 1, size, file);
	fclose(file);
}

TEST(arrays_are_converted_exactly)
{
	static const struct sample samples[] = {
		{ HEADER("'<f4'", "(2,)"), BYTES("\0\0\xc0\x3f\0\0\x80\xff"), "reals", "x = 1.5 -inf\n" },
		{ HEADER("'>f8'", "()"), BYTES("\x3f\xf8\0\0\0\0\0\0"), "reals", "x = 1.5\n" },
		{ HEADER("'<f2'", "(1,)"), BYTES("\0\xc0"), "shorts", "x = -2\n" },
		{ HEADER("'>i4'", "(2,)"), BYTES("\xff\xff\xff\xfe\0\0\1\0"), "shorts", "x = -2 256\n" },
		{ HEADER("'|b1'", "(2,)"), BYTES("\1\0"), "reals", "x = 1 0\n" },
		{ HEADER("'<c8'", "(1,)"), BYTES("\0\0\x80\x3f\0\0\0\x40"), "reals", "x = 1 2\n" },
		{ "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3), }", BYTES("\1\4\2\5\3\6"),
		  "vectors", "x = 1, 2, 3; 4, 5, 6\n" },
		{ "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 2, 2), }", BYTES("\0\4\2\6\1\5\3\7"),
		  "shorts", "x = 0 1 2 3 4 5 6 7\n" },
		{ HEADER("'|i1'", "(2, 4)"), BYTES("\1\2\3\4\5\6\7\xff"), "points",
		  "x = 2, 2, 3, 4; 6, 6, 7, -1\n" },
		{ HEADER("[('id', '>u2'), ('', '|V1'), ('at', [('v', '|i1')], (3,))]", "(1,)"),
		  BYTES("\0\7?\1\2\3"), "points", "x = 8, 1, 2, 3\n" },
	};
	write_file("k.cl", kernels);
	for (const struct sample *sample = samples; sample < samples + ARRAY_SIZE(samples); sample++) {
		write_npy("x.npy", sample->header, sample->data, sample->size);
		sh(RUN "%s", sample->kernel);
		assert_has(out, sample->expected);
	}
}

TEST(arrays_that_do_not_fit_are_refused_with_the_cause)
{
	static const struct sample samples[] = {
		{ HEADER("'<f8'", "(1,)"), BYTES("\x9a\x99\x99\x99\x99\x99\xb9\x3f"), "reals",
		  "item 0: the type float cannot hold 0.1 exactly; convert the array with astype('f4')" },
		{ HEADER("'<u2'", "(2,)"), BYTES("\1\0\0\x80"), "shorts",
		  "item 1: the type short cannot hold 32768" },
		{ HEADER("'<f2'", "(1,)"), BYTES("\0\x7e"), "shorts", "cannot hold nan" },
		{ HEADER("'|u1'", "(3, 2)"), BYTES("123456"), "vectors",
		  "rows of 2 numbers, but the type int3 takes 3" },
		{ HEADER("'|u1'", "(4,)"), BYTES("1234"), "vectors", "has 4 numbers" },
		{ HEADER("'|O'", "(1,)"), BYTES("12345678"), "reals", "has the dtype '|O'" },
		{ HEADER("'<U1'", "(1,)"), BYTES("1234"), "reals", "has the dtype '<U1'" },
		{ HEADER("'<f4'", "(2,)"), BYTES("12345"), "reals",
		  "has 5 bytes of data, but its header says 2 items of 4" },
		{ HEADER("'<f4'", "(0,)"), BYTES(""), "reals", "has no numbers" },
		{ HEADER("'<f4'", "(4294967296, 4294967296)"), BYTES(""), "reals",
		  "header that is not understood" },
		{ "{'descr': '<f4'", BYTES("1234"), "reals", "header that is not understood" },
		{ HEADER("'|u1'", "(1, 1, 3)"), BYTES("123"), "flip", "an image has 1, 2 or 4 channels" },
		{ HEADER("'|u1'", "(1, 1, 1, 1)"), BYTES("1"), "flip",
		  "an array of 2 or 3 dimensions, not 4" },
	};
	write_file("k.cl", kernels);
	for (const struct sample *sample = samples; sample < samples + ARRAY_SIZE(samples); sample++) {
		write_npy("x.npy", sample->header, sample->data, sample->size);
		expect(1, RUN "%s", sample->kernel);
		assert_has(err, sample->expected);
	}
	expect(1, "truncate -s 20 x.npy && " RUN "reals");
	assert_has(err, "x.npy ends inside its header");
	expect(1, "seq 20 >x.npy && " RUN "reals");
	assert_has(err, "x.npy is not a file that numpy.save() writes");
}

TEST(outputs_are_saved_as_numpy_would)
{
	write_file("k.cl", kernels);
	write_npy("expected.npy", HEADER("'<i4'", "(2, 3)"), (int[]){ 0, 1, 2, 3, 4, 5 }, 6 * sizeof(int));
	sh("chronocl run k.cl -k vectors x=range:2 -o x=x.npy && cmp x.npy expected.npy");
	write_npy("expected.npy", HEADER("'<i2'", "(2, 3)"), (short[]){ 0, 1, 2, 3, 4, 5 },
	          6 * sizeof(short));
	sh(RUN "shorts -o x=y.npy && cmp y.npy expected.npy");
	write_npy("expected.npy", HEADER("[('id', '|u1'), ('at', '<f4', (3,))]", "(1,)"),
	          BYTES("\10\0\0\0\0\0\0\x80\x3f\0\0\0\x40"));
	sh("chronocl run k.cl -k points x=7,0,1,2 -o x=x.npy && cmp x.npy expected.npy && " RUN "points");
	assert_has(out, "  x = 9, 0, 1, 2\n");
}

TEST(an_image_takes_its_size_and_format_from_the_array)
{
	write_file("k.cl", kernels);
	write_npy("x.npy", HEADER("'|u1'", "(1, 3, 2)"), BYTES("\0\1\2\3\4\xff"));
	write_npy("expected.npy", HEADER("'|u1'", "(1, 3, 2)"), BYTES("\xff\xfe\xfd\xfc\xfb\0"));
	sh(RUN "flip -o y=y.npy && cmp y.npy expected.npy");
	assert_has(out, "ok, 3 work-items");
	expect(1, "chronocl run k.cl -k flip x:1x3=@x.npy");
	assert_has(err, "x is given the size 1 where its array has 3");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SHELL_TEST(arrays_are_converted_exactly),
		SHELL_TEST(arrays_that_do_not_fit_are_refused_with_the_cause),
		SHELL_TEST(outputs_are_saved_as_numpy_would),
		SHELL_TEST(an_image_takes_its_size_and_format_from_the_array),
	};
	return run_cl_tests(tests, argc, argv);
}
