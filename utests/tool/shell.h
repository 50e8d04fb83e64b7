/* Runs shell commands as a user would, in an empty folder, with chronocl and workload on the path. */
#pragma once

#include "support/support.h"

#include <jansson.h>

/* What the last command wrote. These, and all JSON that is returned here, last until the test ends. */
extern const char *out, *err;

int enter_scratch(void **state);
int leave_scratch(void **state);
#define SHELL_TEST(name) cmocka_unit_test_setup_teardown(name, enter_scratch, leave_scratch)

/* Fails the test unless the shell's $? is this status. $PROJECT is the source tree. */
void expect(int status, const char *format, ...) PRINTF_LIKE(2, 3);
#define sh(...) expect(0, __VA_ARGS__)

void write_file(const char *name, const char *contents);
json_t *parse_json(const char *text);
/* Runs the command, and parses its standard output. */
#define sh_json(...) (sh(__VA_ARGS__), parse_json(out))

/* Follows a path such as "rows.0.name". */
json_t *at(json_t *value, const char *path);
double number_at(json_t *value, const char *path);
const char *text_at(json_t *value, const char *path);
/* The first object of the array that has this text under this key. */
json_t *find(json_t *array, const char *key, const char *text);

void assert_has(const char *text, const char *part);
unsigned occurrences(const char *text, const char *part);
