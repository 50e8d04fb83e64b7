/* OpenCL C's printf, on the host. The result depends on neither the locale nor the rounding mode. */
#pragma once

#include "util/bytes.h"

struct printf_call {
	const char *format;
	/* One for each argument or component: integers zero-extended, floats as a double's bits. */
	const uint64_t *values;
	uint32_t count;
	/* The text at a device address, or NULL if there is none. Not needed if addresses are the host's. */
	const char *(*string_at)(void *strings, uint64_t address);
	void *strings;
};

/* Appends the text. Fails, after what came before the fault, at a bad conversion or a missing value. */
bool printf_format(const struct printf_call *call, struct byte_writer *out);

/* Writes one call's text to standard output in one piece, and returns 0 or -1 as printf does. */
int printf_write(const struct printf_call *call);
/* Call when a kernel that may print has ended. */
void printf_flush(void);
