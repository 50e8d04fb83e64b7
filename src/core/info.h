/* Answers to clGet*Info. Each function checks the caller's size, copies the value and reports its size. */
#pragma once

#include "util/opencl.h"

#include <stdbool.h>
#include <string.h>

/* The last three arguments of a query, in their order. */
struct info {
	size_t size;
	void *value;
	size_t *size_ret;
};

cl_int info_bytes(struct info out, const void *data, size_t size);
/* The refusal of a name that the object does not have. */
cl_int info_unknown(cl_uint name);

static inline cl_int info_int(struct info out, cl_int value)
{
	return info_bytes(out, &value, sizeof value);
}

static inline cl_int info_uint(struct info out, cl_uint value)
{
	return info_bytes(out, &value, sizeof value);
}

static inline cl_int info_bool(struct info out, bool value)
{
	return info_uint(out, value);
}

/* Also for bit-fields. */
static inline cl_int info_ulong(struct info out, cl_ulong value)
{
	return info_bytes(out, &value, sizeof value);
}

static inline cl_int info_size(struct info out, size_t value)
{
	return info_bytes(out, &value, sizeof value);
}

/* An object, or any other pointer. */
static inline cl_int info_handle(struct info out, const void *value)
{
	return info_bytes(out, &value, sizeof value);
}

static inline cl_int info_string(struct info out, const char *value)
{
	return info_bytes(out, value, strlen(value) + 1);
}
