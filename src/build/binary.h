/*
 * The container of a program binary, which every later release must read. Little-endian:
 *
 *   "CHRONOCL" | u32 version | u32 cl_program_binary_type | target, terminated | u64 size | code
 *              | u64 XXH3 of all before it
 */
#pragma once

#include "util/bytes.h"
#include "util/opencl.h"
#include "util/span.h"

struct binary {
	cl_program_binary_type type;
	const char *target; /* The kind of device that the code is for. */
	struct span code;
};

void binary_write(const struct binary *binary, struct byte_writer *out);
/* Returns what is wrong with the bytes, or NULL. The binary points into them. */
const char *binary_read(struct binary *binary, struct span bytes);
