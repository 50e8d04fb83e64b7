/* The parts of a build that need no device: options, printf and child processes. */
#include "support/support.h"

#include "build/options.h"
#include "core/program/printf.h"
#include "util/file.h"
#include "util/process.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

TEST(options_split_as_programs_write_them)
{
	static const char *const cases[][2] = {
		{ " \t\r\n", "" },
		{ "-DA -D B=1\n-w", "-DA|-DB=1|-w|" },
		{ "-I dir -Idir2", "-Idir|-Idir2|" },
		{ "-I \"my dir\" -I\"b c\" \"-Id e\"", "-Imy dir|-Ib c|-Id e|" },
		{ "-I 'my dir' -I my\\ dir", "-Imy dir|-Imy dir|" },
		{ "-I /home/o'brien -w", "-I/home/o'brien|-w|" },
		{ "-D TEXT=\\\"hi\\\"", "-DTEXT=\"hi\"|" },
		{ "-DTEXT=\"\\\"a b\\n\\\"\"", "-DTEXT=\"a b\\n\"|" },
		{ "-D T=\"unsigned int\"", "-DT=unsigned int|" },
		{ "-DA='a' -D B='\\n' -DC=' ' -D'D=1 + 2'", "-DA='a'|-DB='\\n'|-DC=' '|-DD=1 + 2|" },
		{ "-D F(a,b)=((a)*(b)) -DL=1,2,3", "-DF(a,b)=((a)*(b))|-DL=1,2,3|" },
		{ "-D F(a, b)=(a + b) -g", "-DF(a, b)=(a + b)|-g|" },
		{ "-DOPEN=( -w", "-DOPEN=(|-w|" },
		{ "-DOPEN=( -DCLOSE=)", "-DOPEN=(|-DCLOSE=)|" },
		{ "-DEMPTY= -cl-std=CL3.0", "-DEMPTY=|-cl-std=CL3.0|" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct options options;
		assert_cl(options_parse(&options, cases[i][0], STEP_BUILD));
		char joined[128] = "", *end = joined;
		for (const char **word = options.words; *word; word++)
			end = stpcpy(stpcpy(end, *word), "|");
		assert_string_equal(joined, cases[i][1]);
		options_finish(&options);
	}
}

TEST(bad_options_are_named)
{
	static const struct {
		const char *text;
		enum build_step step;
		cl_int code;
		const char *complaint;
	} cases[] = {
		{ "-w -fplugin=x", STEP_BUILD, CL_INVALID_BUILD_OPTIONS,
		  "'-fplugin=x' is not a compiler option" },
		{ "-create-library", STEP_BUILD, CL_INVALID_BUILD_OPTIONS,
		  "'-create-library' is not a compiler option" },
		{ "-w -D ", STEP_COMPILE, CL_INVALID_COMPILER_OPTIONS, "'-D' needs a value" },
		{ "-I \"dir", STEP_BUILD, CL_INVALID_BUILD_OPTIONS,
		  "'-Idir' has a quote that is never closed" },
		{ "-DA", STEP_LINK, CL_INVALID_LINKER_OPTIONS, "'-DA' is not a linker option" },
		{ "-enable-link-options", STEP_LINK, CL_INVALID_LINKER_OPTIONS,
		  "'-enable-link-options' needs -create-library" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct options options;
		assert_cl_status(options_parse(&options, cases[i].text, cases[i].step), cases[i].code);
		assert_string_equal(options.complaint, cases[i].complaint);
		options_finish(&options);
	}
}

static uint64_t bits_of(double number)
{
	uint64_t bits;
	memcpy(&bits, &number, sizeof bits);
	return bits;
}

static void check_printf(bool succeeds, const char *expected, struct printf_call call)
{
	struct byte_writer text = { 0 };
	assert_int_equal(printf_format(&call, &text), succeeds);
	write_string(&text, "");
	assert_string_equal((const char *)text.data, expected);
	free(text.data);
}

#define CALL(text, ...)                                               \
	((struct printf_call){ .format = (text),                      \
	                       .values = (uint64_t[]){ __VA_ARGS__ }, \
	                       .count = ARRAY_SIZE(((uint64_t[]){ __VA_ARGS__ })) })

TEST(printf_converts_scalars_and_vectors)
{
	check_printf(true, "-1 4294967295 -1 100%",
	             CALL("%d %u %ld 100%%", UINT32_MAX, UINT32_MAX, UINT64_MAX));
	check_printf(true, "-1,2|0xfa,0xfb", CALL("%v2hhd|%#v2hhx", 0xff, 2, 0xfa, 0xfb));
	check_printf(true, "1.00,2.50,-inf", CALL("%.2v3hlf", bits_of(1), bits_of(2.5), bits_of(-INFINITY)));
	check_printf(true, "[+0012] [ab   ] [  x]",
	             CALL("[%+05d] [%-5.2s] [%3c]", 12, (uintptr_t)"abc", 'x'));
	check_printf(true, "  3.1", CALL("%*.*f", 5, 1, bits_of(3.14)));
}

TEST(printf_stops_at_a_fault)
{
	check_printf(false, "1 ", CALL("%d %d", 1));
	check_printf(false, "a", CALL("a%nb", 0));
	check_printf(false, "a", CALL("a%", 0));
	check_printf(false, "", CALL("%99999999999d", 0));
}

TEST(printf_ignores_the_rounding_mode)
{
	fesetround(FE_UPWARD);
	check_printf(true, "0.1", CALL("%.1f", bits_of(0.125)));
	assert_int_equal(fegetround(), FE_UPWARD);
	fesetround(FE_TONEAREST);
}

static void check_script(const char *script, const char *expected, enum process_end end, int code)
{
	int output = file_in_memory("output", (struct span){ 0 });
	struct process_result result = process_run(&(struct process){
		.path = "/bin/sh",
		.argv = (const char *[]){ "sh", "-c", script, NULL },
		.files = (int[]){ -1, output, output },
		.file_count = 3,
		.directory = "/proc",
		.max_seconds = 60,
		.max_resident_bytes = 1 << 30,
	});
	struct blob text;
	assert_true(file_read(output, SIZE_MAX, &text));
	assert_string_equal(text.data, expected);
	assert_int_equal(result.end, end);
	assert_int_equal(result.code, code);
	free(text.data);
	close(output);
}

TEST(process_reports_how_it_ended)
{
	check_script("pwd; exit 3", "/proc\n", PROCESS_EXITED, 3);
	check_script("kill -TERM $$", "", PROCESS_SIGNALLED, SIGTERM);
	struct process_result result = process_run(&(struct process){
		.path = "/dev/null/x", .argv = (const char *[]){ "x", NULL }, .max_seconds = 60 });
	assert_int_equal(result.end, PROCESS_NOT_STARTED);
	assert_int_equal(result.code, ENOTDIR);
}

TEST(process_inherits_nothing_of_the_hosts)
{
	int inheritable = dup2(STDIN_FILENO, 77);
	setenv("LD_PRELOAD", "none.so", 1);
	signal(SIGPIPE, SIG_IGN);
	check_script("test -e $$/fd/77 || echo \"[$LD_PRELOAD]\"; kill -PIPE $$", "[]\n", PROCESS_SIGNALLED,
	             SIGPIPE);
	signal(SIGPIPE, SIG_DFL);
	unsetenv("LD_PRELOAD");
	close(inheritable);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(options_split_as_programs_write_them),
		cmocka_unit_test(bad_options_are_named),
		cmocka_unit_test(printf_converts_scalars_and_vectors),
		cmocka_unit_test(printf_stops_at_a_fault),
		cmocka_unit_test(printf_ignores_the_rounding_mode),
		cmocka_unit_test(process_reports_how_it_ended),
		cmocka_unit_test(process_inherits_nothing_of_the_hosts),
	};
	return run_cl_tests(tests, argc, argv);
}
