#include "tool/shell.h"

#include "util/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

const char *out, *err;
static json_t *kept;
static char scratch[64];

static int run_shell(const char *command)
{
	int status = system(command); /* NOLINT(cert-env33-c): the shell is how users run the tool. */
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int enter_scratch(void **state)
{
	(void)state;
	kept = json_array();
	snprintf(scratch, sizeof scratch, P_tmpdir "/chronocl-test-XXXXXX");
	/* Tests crash programs on purpose, and expect the signal. utests/CMakeLists.txt explains the second.
	 */
	setenv("ASAN_OPTIONS", "handle_segv=0:intercept_tls_get_addr=0", true);
	return !mkdtemp(scratch) || chdir(scratch) || setenv("PROJECT", PROJECT_DIR, true) ||
	       setenv("PROGRAMS", PROGRAM_PATH, true) || setenv("TMPDIR", scratch, true);
}

int leave_scratch(void **state)
{
	(void)state;
	json_decref(kept);
	char command[sizeof scratch + 16];
	snprintf(command, sizeof command, "rm -r %s", scratch);
	return chdir("/") || run_shell(command);
}

static const char *keep_file(const char *path)
{
	struct blob contents;
	assert_true(file_read_path(path, &contents));
	json_t *text = json_stringn_nocheck(contents.data, contents.size);
	free(contents.data);
	json_array_append_new(kept, text);
	return json_string_value(text);
}

void expect(int status, const char *format, ...)
{
	char command[4096], line[sizeof command + 128];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(command, sizeof command, format, arguments);
	va_end(arguments);
	snprintf(line, sizeof line, "ulimit -c 0; PATH=$PROGRAMS:$PATH; { %s\n} </dev/null >.out 2>.err",
	         command);
	int actual = run_shell(line);
	out = keep_file(".out");
	err = keep_file(".err");
	if (actual != status)
		fail_msg("%s\ngave %d, not %d:\n%.400s%.1000s", command, actual, status, out, err);
}

void write_file(const char *name, const char *contents)
{
	FILE *file = fopen(name, "w");
	assert_non_null(file);
	fputs(contents, file);
	fclose(file);
}

json_t *parse_json(const char *text)
{
	json_error_t error;
	json_t *value = json_loads(text, JSON_REJECT_DUPLICATES, &error);
	if (!value)
		fail_msg("line %d is not JSON: %s\n%.600s", error.line, error.text, text);
	json_array_append_new(kept, value);
	return value;
}

json_t *at(json_t *value, const char *path)
{
	for (const char *step = path; *step; step += *step == '.') {
		size_t length = strcspn(step, ".");
		value = json_is_array(value) ? json_array_get(value, strtoul(step, NULL, 10))
		                             : json_object_getn(value, step, length);
		step += length;
	}
	if (!value)
		fail_msg("there is no %s in\n%.900s", path, out);
	return value;
}

double number_at(json_t *value, const char *path)
{
	assert_true(json_is_number(at(value, path)));
	return json_number_value(at(value, path));
}

const char *text_at(json_t *value, const char *path)
{
	assert_true(json_is_string(at(value, path)));
	return json_string_value(at(value, path));
}

json_t *find(json_t *array, const char *key, const char *text)
{
	for (size_t i = 0; i < json_array_size(array); i++)
		if (!strcmp(text_at(json_array_get(array, i), key), text))
			return json_array_get(array, i);
	fail_msg("nothing has the %s %s", key, text);
	return NULL;
}

void assert_has(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("'%s' is not in\n%.900s", part, text);
}

unsigned occurrences(const char *text, const char *part)
{
	unsigned count = 0;
	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}
