/* How `chronocl run` reads numbers from text. */
#include "tool/shell.h"

#include <string.h>

static const char copy[] = "kernel void copy(global const float *x, global float *y)\n"
			   "{ y[get_global_id(0)] = x[get_global_id(0)]; }\n";

#define COPY "chronocl run k.cl "

TEST(numbers_are_read_as_people_save_them)
{
	static const char *const files[] = {
		"\uFEFF1.5\r\n-2\r\n\r\n30\r\n",
		"1.5, -2,30,\n,,\n",
		"1,5;-2;30\n",
		"1,5\t-2\t30",
		"# x\n 1.5 -2  3e1 # end\n",
		"\"1,5\",\"-2\",\"30\"",
		"[1.5f, -2, +30]",
		"1.5\r-2\r30\r",
		"{\n\t1.5f, -2, # two; so far\n\t30\n}\n",
		"[[ 1.5]\n [-2. ]\n [30. ]]\n",
		"\"1.5\" \"-2\" 30\n",
		"sep=;\n1,5\n-2\n30\n",
		"sep=|\n1.5|-2|30\n",
		"\t1.5\n\t-2\n\t30\n",
	};
	write_file("k.cl", copy);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		write_file("x.csv", files[i]);
		sh(COPY "x=@x.csv");
		assert_has(out, "  y = 1.5 -2 30\n");
	}
	sh("sed 's/$/\\r/' k.cl | iconv -t UTF-16 >wide.cl && echo 4 5 | chronocl run wide.cl x=@/dev/stdin");
	assert_has(out, "  y = 4 5\n");
	sh("{ printf '\\376\\377'; echo 6 7 | iconv -t UTF-16BE; } >x.csv && " COPY "x=@x.csv");
	assert_has(out, "  y = 6 7\n");
	assert_string_equal(err, "");
}

TEST(a_table_gives_its_numbers_and_says_what_was_skipped)
{
	static const char *const cases[][2] = {
		{ "a,b\n1.5,2\n3,4\n", "line 1: skipped the heading 'a,b'" },
		{ "weight in kg\n1.5\n2\n3\n4\n", "line 1: skipped the heading 'weight in kg'" },
		{ "Results for 2024\n\n1.5 2\n3 4\n", "line 1: skipped the title 'Results for 2024'" },
		{ "2024 results; final\n1.5,2\n3,4\n", "line 1: skipped the title" },
		{ "Run 3,\r\n,\r\nmass [kg],\"speed, mean\"\r\n1.5,2\r\n3,4\r\n",
		  "line 3: skipped the heading" },
		{ "Rate,1000\nt,v\n1.5,2\n3,4\n", "line 1: skipped the title 'Rate,1000'" },
		{ "sep=;\nGr\xf6\xdf"
		  "e;Wert\n1,5;2\n3;4\n",
		  "line 2: skipped the heading" },
		{ "\u8d28\u91cf\t\u901f\u5ea6\n1,5\t2\n3\t4\n", "line 1: skipped the heading" },
		{ "\"a\nb\",c\nkg,m\n1.5,2\n3,4\n", "line 3: skipped the heading 'kg,m'" },
		{ "a;b;\n1,5;2;\n3;4;\n", "line 2: skipped the empty column at the end" },
		{ "1.5,2,,\n3,4,,\n", "line 1: skipped the empty columns at the end" },
		{ "1.5\t\n2\t\n3\t\n4\t\n", "line 1: skipped the empty column at the end" },
		{ "1.5,2\n,\n3,4\n", "line 2: skipped an empty row" },
		{ "1.5\n2\n\n3\n\n4\n\n", "skipped 2 empty rows, the first on line 3" },
		{ ",a,b\n0,1.5,2\n1,3.0,4\n", "skipped column 1, which has no name, as an index" },
		{ ",0,1\n0,1.5,2\n1,3.0,4\n", "line 1: skipped the heading ',0,1'" },
		{ ",0\n0,1.5\n1,2\n2,3\n3,4\n", "as an index" },
		{ "\"\",\"a\",\"b\"\n\"first\",1.5,2\n\"second\",3,4\n", "as an index" },
		{ "\ta\tb\n7\t1.5\t2\n9\t3\t4\n", "as an index" },
	};
	write_file("k.cl", copy);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		write_file("x.csv", cases[i][0]);
		sh(COPY "x=@x.csv");
		assert_has(out, "  y = 1.5 2 3 4\n");
		assert_has(err, cases[i][1]);
	}
}

TEST(a_heading_can_settle_what_a_comma_means)
{
	static const char *const files[] = { "a,b\n1,5\n2,5\n", "sep=,\n1,5\n2,5\n" };
	write_file("k.cl", copy);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		write_file("x.csv", files[i]);
		sh(COPY "x=@x.csv");
		assert_has(out, "  y = 1 5 2 5\n");
	}
	write_file("x.csv", "0,1\n1.5,2\n");
	sh(COPY "x=@x.csv");
	assert_has(out, "  y = 0 1 1.5 2\n");
	assert_has(err, "line 1: took the row for data");
}

TEST(columns_are_chosen_by_name_or_number)
{
	static const char *const cases[][3] = {
		{ "name,mass [kg],note\nAda,1.5,\n\"Bo, Jr.\",2,no # 1\n", "mass [kg]", "1.5 2" },
		{ "Title\nday;a;b\n01.02.2024;1,5;2\n02.02.2024;3;4\n", "b,a", "2 1.5 4 3" },
		{ "# t v\n1.0e+00 5.0e-01\n2.0e+00 2.5e-01\n", "v", "0.5 0.25" },
		{ "t,v\ns,m\n1,2\n3,4\n", "v", "2 4" },
		{ "1,,2\n3,,4\n", "3,1", "2 1 4 3" },
		{ " a b\n0 5 6\n1 7 8\n", "3", "6 8" },
		{ ",0,1\n0,5,6\n1,7,8\n", "0", "5 7" },
		{ "at 12:00\n1\n2\n", "at 12:00", "1 2" },
	};
	write_file("k.cl", copy);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		write_file("x:1.csv", cases[i][0]);
		sh(COPY "'x=@x:1.csv:%s' -o y | sed -n 's/^  y = //p' | tr -d '\\n'", cases[i][1]);
		assert_string_equal(out, cases[i][2]);
	}
	static const char *const mistakes[][3] = {
		{ "mass,speed\n1,2\n", "sped", "no column 'sped'; did you mean 'speed'?" },
		{ "1.0,2\n", "3", "a number from 1 to 2" },
		{ "a,a\n1,2\n", "a", "2 columns named 'a'" },
		{ "name,v\nAda,\nBo,1\n", "v", "line 2: column 2 is empty" },
		{ "name,v\nAda,1\nBo,NA\nCy,3\n", "v", "line 3: 'NA' is not a number" },
		{ "a b c\n1 2 3\n4 6\n", "b", "line 3: the row has 2 fields, and the first has 3" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++) {
		write_file("x.csv", mistakes[i][0]);
		expect(1, COPY "x=@x.csv:%s", mistakes[i][1]);
		assert_has(err, mistakes[i][2]);
	}
}

TEST(numbers_that_are_unclear_are_refused_with_their_line)
{
	static const char *const cases[][2] = {
		{ "1\nweight\n", "line 2: 'weight' is not a number" },
		{ "1\n\n2 kg\n", "line 3: 'kg'" },
		{ "2 kg\n1\n", "line 1: 'kg'" },
		{ "1O\n2\n", "line 1: '1O' is not a number" },
		{ "NA,2.0\n3,4\n", "line 1: 'NA' is not a number" },
		{ "year,2020,2021\n1,2,3\n", "line 1: 'year' is not a number (put '# ' before" },
		{ "name,v\nAda,1.5\n", "line 2: 'Ada' is not a number" },
		{ "1.0,,3\n", "line 1: column 2 is empty" },
		{ ",1.0,3\n,2,4\n", "line 1: column 1 is empty" },
		{ "\t1\t2\n\t3\t4\n", "line 1: column 1 is empty" },
		{ "1.0,2\n3,\n", "line 2: column 2 is empty" },
		{ "1.0,2,\n3,4,5\n", "line 1: column 3 is empty" },
		{ "1.0,,\n3,4,\n", "line 1: column 2 is empty" },
		{ "a,b,c\n1.0,2,\n3,4,\n", "line 2: column 3 is empty" },
		{ "a\tb\n1\t\n2\t\n", "line 2: column 2 is empty" },
		{ "a,b\n1.0,2\n3\n", "line 3: column 2 is empty" },
		{ "a b\n1 2\n3\n", "line 3: column 2 is empty" },
		{ "a\n1\n\"\"\n3\n", "line 3: column 1 is empty" },
		{ "a,b\n1.0,2\n3,4,5\n", "line 3: '5' is in a column that the rows above lack" },
		{ "a,b,c\n1.0,2\n", "line 1: the heading has 3 names for 2 columns" },
		{ "a,b\n1\n2\n", "line 1: the heading has 2 names for 1 column" },
		{ "\"a\" \"b\"\n\"1\" 5 6\n", "line 1: the heading has 2 names for 3 columns" },
		{ ",a\n0.5,1\n", "line 2: '0.5' is in a column with no name" },
		{ "7\n1,5\n2,5\n", "line 2: '1,5' may be one number or two" },
		{ "mass\n1,5\n2,5\n", "line 2: '1,5' may be one number or two" },
		{ "1,234;5\n", "may mark thousands" },
		{ "1,5;2.5\n", "may mark thousands" },
		{ "1\n#N/A\n", "line 2: '#N/A' is not a number" },
		{ "#DIV/0!\n1\n", "line 1: '#DIV/0!' is not a number" },
		{ "\u22121\n2\n", "typeset minus sign" },
		{ "1\u00a0000\n", "no-break space" },
		{ "1\n\x1a", "line 2: '?' is not a number: it has an end-of-file mark" },
		{ "sep=x\n1\n", "line 1: sep= takes" },
		{ "\xff\xfe\x31", "is not UTF-16 at byte 2" },
		{ "1e39\n", "does not fit the type float" },
		{ "\n", "has no numbers" },
		{ "a,b\n", "has no numbers" },
	};
	write_file("k.cl", copy);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		write_file("x.txt", cases[i][0]);
		expect(1, COPY "x=@x.txt");
		assert_has(err, cases[i][1]);
	}
	expect(1, "echo 1 2 | iconv -t UTF-16LE >x.txt && " COPY "x=@x.txt");
	assert_has(err, "UTF-16 needs a byte order mark");
	expect(1, COPY "x=1,,2");
	assert_has(err, "x: field 2 is empty");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SHELL_TEST(numbers_are_read_as_people_save_them),
		SHELL_TEST(a_table_gives_its_numbers_and_says_what_was_skipped),
		SHELL_TEST(a_heading_can_settle_what_a_comma_means),
		SHELL_TEST(columns_are_chosen_by_name_or_number),
		SHELL_TEST(numbers_that_are_unclear_are_refused_with_their_line),
	};
	return run_cl_tests(tests, argc, argv);
}
