/* A capture folder, read and checked. docs/replay.md describes the format. */
#pragma once

#include "cli/opencl.h"
#include "cli/output.h"
#include "cli/values/range.h"
#include "util/file.h"

struct saved_constant {
	cl_uint id;
	struct blob value;
};

struct saved_program {
	char *path;
	char *source; /* NULL for SPIR-V. */
	struct blob spirv;
	const char *options;
	struct saved_constant *constants;
	size_t constant_count;
};

enum memory_type { MEMORY_BUFFER, MEMORY_IMAGE, MEMORY_SVM };

struct saved_memory {
	enum memory_type type;
	cl_mem_flags flags;
	size_t size;
	const struct saved_memory *parent; /* An earlier one, whose bytes it shares; or NULL. */
	size_t origin;
	cl_mem_object_type image_type;
	cl_image_format format;
	size_t region[3], row_pitch;
	struct blob input, output; /* Only without a parent; and no output if the launch changed nothing. */
};

enum saved_argument_kind { SAVED_VALUE, SAVED_SIZE, SAVED_MEMORY, SAVED_SAMPLER };

struct saved_argument {
	enum saved_argument_kind kind;
	const char *name; /* Or NULL. */
	struct blob value;
	size_t size; /* Of local memory, or of a null pointer. */
	size_t memory, offset;
	cl_uint normalized, addressing, filter;
};

struct saved_launch {
	json_t *manifest; /* Holds the texts. */
	const char *kernel, *driver, *device;
	const char *link_options; /* NULL unless the programs are compiled and then linked. */
	bool is_finished;         /* Otherwise the outputs are not known. */
	struct range global, local;
	size_t offset[3];
	struct saved_program *programs;
	struct saved_memory *memory;
	struct saved_argument *arguments;
	size_t program_count, memory_count, argument_count;
};

/* False after a message that names the file at fault. It needs freeing either way. */
bool saved_launch_read(struct saved_launch *launch, const char *folder);
void saved_launch_free(struct saved_launch *launch);

/* The bytes of its root that an object covers, and that root. */
const struct saved_memory *saved_memory_place(const struct saved_memory *memory, size_t *start, size_t *size);
