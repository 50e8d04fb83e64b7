/* The types of arguments that `chronocl run` takes: typedefs, enums, structs and half. */
#include "tool/shell.h"

static const char particles[] =
	"typedef struct { char tag; float3 at; struct { ushort n; double w; } parts[2]; int grid[2][1]; } "
	"particle;\n"
	"struct __attribute__((packed)) step { uchar times; float by; };\n"
	"kernel void move(struct step step, global particle *p, local particle *scratch)\n"
	"{\n"
	"	size_t i = get_global_id(0);\n"
	"	scratch[i] = p[i];\n"
	"	barrier(CLK_LOCAL_MEM_FENCE);\n"
	"	p[i].tag = -scratch[1 - i].tag;\n"
	"	p[i].at.z += step.times * step.by;\n"
	"	p[i].parts[1].w *= p[i].parts[0].n;\n"
	"	p[i].grid[1][0] = sizeof(particle);\n"
	"}\n";

#define MOVE "chronocl run k.cl -l 2 step=3,0.5 "
#define MOVED "  p = -10, 1, 2, 4.5, 4, 5, 6, 28, 8, 80; 0, 11, 12, 14.5, 14, 15, 16, 238, 18, 80\n"

TEST(typedefs_and_enums_need_no_annotation)
{
	sh("mkdir lib && echo 'typedef REAL real; typedef real scale;' >lib/real.h");
	write_file("lib/k.cl",
	           "#include \"real.h\"\n"
	           "typedef uchar3 colour; typedef global colour *colours;\n"
	           "typedef enum { DOWN = -1, UP = 1 } way;\n"
	           "kernel void other(int n) {}\n"
	           "kernel void k(scale a, way w, constant real *x, global scale *y, colours c, global way "
	           "*all)\n"
	           "{ size_t i = get_global_id(0); y[i] = a * w * x[i]; c[i] += (colour)1; all[i] = w; }\n");
	sh("chronocl run lib/k.cl -k k -b '-D REAL=double -g' a=0.5 w=-1 x=1,1e101 c=1,2,3,4,5,255");
	assert_has(out, "  y = -0.5 -5e+100\n  c = 2, 3, 4; 5, 6, 0\n  all = -1 -1\n");
	expect(1, "chronocl run lib/k.cl -k k -b -DREAL=short a=0.5 w=1 x=1");
	assert_has(err, "'0.5' does not fit the type short");
}

TEST(structs_take_their_members_in_order)
{
	write_file("k.cl", particles);
	sh(MOVE "p=range:2");
	assert_has(out, MOVED);
	sh(MOVE "'p={0,{1,2,3},{{4,5},{6,7}},{8,9}},{10,{11,12,13},{{14,15},{16,17}},{18,19}}'");
	assert_has(out, MOVED);
	sh(MOVE "p=range:2 -o p=p.txt -o p=p.bin >log && cat p.txt && wc -c <p.bin");
	assert_string_equal(
		out, "-10, 1, 2, 4.5, 4, 5, 6, 28, 8, 80\n0, 11, 12, 14.5, 14, 15, 16, 238, 18, 80\n160\n");
	json_t *runs = at(sh_json(MOVE "p=@p.txt p=@p.bin --json"), "runs");
	assert_true(json_equal(at(runs, "0.outputs.p"), at(runs, "1.outputs.p")));
	assert_int_equal(number_at(runs, "1.outputs.p.13"), 16);
}

TEST(numbers_that_do_not_make_a_struct_are_refused)
{
	static const char *const cases[][2] = {
		{ "p=1,2,3", "p has 3 numbers, but the type particle takes 10" },
		{ "p=0,1,2,3,4,5,-6", "'-6' does not fit the type ushort of the member parts[1].n" },
		{ "p=@four.txt", "four.txt has 4 columns, but the type particle takes 10 numbers" },
		{ "p=@four.bin", "needs a multiple of 80" },
	};
	write_file("k.cl", particles);
	sh("seq 20 | xargs -n 4 | tee four.txt >four.bin");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		expect(1, MOVE "%s", cases[i][0]);
		assert_has(err, cases[i][1]);
	}
}

TEST(a_union_is_its_first_member)
{
	write_file("k.cl", "union bits { float real; uint whole; ulong wide; };\n"
	                   "kernel void k(global union bits *u, global uint *y)\n"
	                   "{ y[get_global_id(0)] = u[get_global_id(0)].whole; }\n");
	sh("chronocl run k.cl u=1,2");
	assert_has(out, "  u = 1 2\n  y = 1065353216 1073741824\n");
}

TEST(half_is_rounded_and_printed_as_half)
{
	write_file("k.cl", "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
	                   "kernel void k(half2 a, global half *x, global float *y)\n"
	                   "{ size_t i = get_global_id(0); y[i] = vload_half(i, x) * a.y; }\n");
	sh("chronocl run k.cl a=0,2 x=0.1,2049,65504,6e-8");
	assert_has(out, "  x = 0.1 2048 65504 5.96e-08\n  y = 0.19995117 4096 131008 1.1920929e-07\n");
	expect(1, "chronocl run k.cl a=0,2 x=70000");
	assert_has(err, "'70000' does not fit the type half");
}

TEST(a_type_with_no_layout_is_stated_or_given_raw)
{
	write_file("k.cl",
	           "struct huge { int a[1 << 20]; };\n"
	           "kernel void k(global void *x, global struct huge *h) { h->a[0] = *(global char *)x; }\n");
	expect(1, "chronocl run k.cl x=7 h:int=0");
	assert_has(err,
	           "cannot tell which numbers are in x, whose type is void*; name a type, as in x:float=");
	expect(1, "chronocl run k.cl x:char=7");
	assert_has(err, "cannot tell which numbers are in h");
	sh("printf A >x.bin && chronocl run k.cl x=@x.bin h:int=0");
	assert_has(out, "  x = 65\n  h = 65\n");
}

TEST(a_gpu_gets_the_types_that_its_own_compiler_sees)
{
	if (!HAS_SIMULATED_GPU)
		skip_because("this build has no simulated GPU");
	write_file("k.cl",
	           "#ifdef cl_khr_fp64\ntypedef double real;\n#else\ntypedef float real;\n#endif\n"
	           "#ifdef cl_intel_planar_yuv\ntypedef short whole;\n#else\ntypedef long whole;\n#endif\n"
	           "kernel void reals(global real *x) {}\n"
	           "kernel void wholes(global whole *x) {}\n");
	sh("chronocl sim --device tgl -- chronocl run k.cl -k reals x=1,2,3 -o x=x.bin >log && wc -c <x.bin");
	assert_string_equal(out, "12\n");
	expect(1, "chronocl sim --device tgl -- chronocl run k.cl -k wholes x=1,2,3");
	assert_has(err, "cannot tell which numbers are in x");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SHELL_TEST(typedefs_and_enums_need_no_annotation),
		SHELL_TEST(structs_take_their_members_in_order),
		SHELL_TEST(numbers_that_do_not_make_a_struct_are_refused),
		SHELL_TEST(a_union_is_its_first_member),
		SHELL_TEST(half_is_rounded_and_printed_as_half),
		SHELL_TEST(a_type_with_no_layout_is_stated_or_given_raw),
		SHELL_TEST(a_gpu_gets_the_types_that_its_own_compiler_sees),
	};
	return run_cl_tests(tests, argc, argv);
}
