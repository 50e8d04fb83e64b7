/* Jansson's values, from and to the tool's own types. */
#pragma once

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

/* Any bytes as a JSON string, and NULL as null. */
json_t *json_text(const char *text);
/* null unless the value is finite. */
json_t *json_figure(double value);
json_t *json_count(uint64_t value);
/* Adds a member, whose key may be any bytes, and takes the value. */
void json_put(json_t *object, const char *key, json_t *value);
/* Prints the value on standard output and releases it. */
void print_json(json_t *value);
void print_json_to(FILE *stream, json_t *value);

/* These give "" and 0 for a member that is absent or of another type. */
const char *text_member(const json_t *object, const char *key);
uint64_t count_member(const json_t *object, const char *key);
