/* Programs that other runtimes build, and the ones that must be refused. */
#include "body.h"
#include "programs/host.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static cl_program compiled(const char *source, const char *header_name, const char *header)
{
	cl_program unit = clCreateProgramWithSource(test_context(), 1, &source, NULL, NULL);
	cl_program given = header ? clCreateProgramWithSource(test_context(), 1, &header, NULL, NULL) : NULL;
	assert_cl(clCompileProgram(unit, 0, NULL, NULL, given != NULL, given ? &given : NULL,
	                           given ? &header_name : NULL, NULL, NULL));
	if (given)
		assert_cl(clReleaseProgram(given));
	return unit;
}

/* Links the units, releases them, and returns what kernel `k` stores. */
static cl_int result_of(cl_program first, cl_program second)
{
	cl_int status, result;
	cl_program linked = clLinkProgram(test_context(), 0, NULL, NULL, second ? 2 : 1,
	                                  (cl_program[]){ first, second }, NULL, NULL, &status);
	assert_cl(status);
	cl_kernel kernel = clCreateKernel(linked, "k", &status);
	assert_cl(status);
	cl_mem buffer = make_buffer(sizeof result, NULL);
	set_arg(kernel, 0, buffer);
	run_kernel(kernel, 1, 1);
	read_buffer(buffer, sizeof result, &result);
	assert_cl(clReleaseMemObject(buffer));
	assert_cl(clReleaseKernel(kernel));
	assert_cl(clReleaseProgram(linked));
	assert_cl(clReleaseProgram(first));
	if (second)
		assert_cl(clReleaseProgram(second));
	return result;
}

#define STORES_VALUE "\nkernel void k(global int *p) { *p = VALUE; }"

static void check_includes(void)
{
	static const char *const sources[] = { "#include \"value.h\"" STORES_VALUE,
		                               "#include <value.h>" STORES_VALUE,
		                               "#include \"sub/outer.h\"" STORES_VALUE,
		                               "#include \"program.cl\"" STORES_VALUE };
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		assert_int_equal(result_of(compiled(sources[i], NULL, NULL), NULL), i == 2 ? 3 : 1);
		assert_int_equal(result_of(compiled(sources[i], "value.h", "#define VALUE 2"), NULL), 2);
	}
}

TEST(given_headers_come_before_files)
{
	assert_false(mkdir("sub", 0700));
	put_file("value.h", "#define VALUE 1");
	put_file("program.cl", "#include \"value.h\"");
	put_file("sub/outer.h", "#include \"value.h\"");
	put_file("sub/value.h", "#define VALUE 3");
	IN_CHILD(check_includes());
}

static void check_inline_forms(void)
{
	static const char *const forms[] = { "inline",
		                             "static inline",
		                             "extern inline",
		                             "inline __attribute__((noinline))",
		                             "extern inline __attribute__((gnu_inline))",
		                             "inline __attribute__((always_inline))" };
	static const char kernel[] =
		"int f(void) { return 6; } kernel inline void k(global int *p) { *p = f(); }";
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		char source[256];
		snprintf(source, sizeof source, "%s %s", forms[i], kernel);
		assert_int_equal(result_of(compiled(source, NULL, NULL), NULL), 6);
		assert_int_equal(
			result_of(compiled(source, NULL, NULL),
		                  compiled("inline int f(void) { return 6; } int g(void) { return f(); }",
		                           NULL, NULL)),
			6);
	}
	assert_int_equal(
		result_of(
			compiled("inline int f(void) { return 4; }\n#define VALUE f()" STORES_VALUE, NULL,
	                         NULL),
			compiled("inline int f(void) { return 4; } extern inline int f(void);", NULL, NULL)),
		4);
}

TEST(every_inline_form_builds)
{
	IN_CHILD(check_inline_forms());
}

static void check_removable(void)
{
	assert_each_with("int sum(int n) { return n ? n + sum(n - 1) : 0; }", "out[i] = sum(i);", "", 64,
	                 i * (i + 1) / 2);
	assert_each_with("bool odd(uint); bool even(uint n) { return n ? odd(n - 1) : true; }"
	                 "bool odd(uint n) { return n ? even(n - 1) : false; }",
	                 "out[i] = odd(i) + 0 * (7 / out[i]);", "", 64, i % 2);
	assert_each_with("int missing(int); extern constant int absent; bool never(void) { return false; }",
	                 "out[i] = i; if (never()) { out[i] = missing(absent); __asm__(\"trap;\"); }", "", 64,
	                 i);
	assert_each("int a = i, b = 2; __asm__ volatile(\"\" : \"+r\"(a)); __asm__ volatile(\" \" ::: "
	            "\"memory\");"
	            "__asm__(\"\" : \"+m\"(out[i]), \"+r\"(a), \"+r\"(b) : \"r\"(i)); out[i] = a * b;",
	            64, 2 * i);
}

TEST(what_optimisation_removes_is_no_obstacle)
{
	IN_CHILD(check_removable());
}

static void check_refusals(void)
{
	static const char *const cases[][2] = {
		{ "int leaf(int n) { return n; } int f(int n) { return n < 2 ? leaf(n) : f(n - 1) * f(n - 2) "
		  "+ 1; }",
		  "'f' is recursive" },
		{ "int f(int);", "'f' is used but not defined" },
		{ "int f(int n) { __asm__ volatile(\"nop\"); return n; }", "inline assembly" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *parts[] = { cases[i][0], "kernel void k(global int *p) { *p = f(*p); }" };
		cl_program program = clCreateProgramWithSource(test_context(), 2, parts, NULL, NULL);
		assert_cl_status(clBuildProgram(program, 0, NULL, NULL, NULL, NULL),
		                 CL_BUILD_PROGRAM_FAILURE);
		expect_in_log(program, cases[i][1]);
		assert_cl(clReleaseProgram(program));
	}
}

TEST(what_remains_and_cannot_run_is_named)
{
	IN_CHILD(check_refusals());
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		IN_FOLDER(given_headers_come_before_files),
		IN_FOLDER(every_inline_form_builds),
		IN_FOLDER(what_optimisation_removes_is_no_obstacle),
		IN_FOLDER(what_remains_and_cannot_run_is_named),
	};
	return run_cl_tests(tests, argc, argv);
}
