#pragma once

#include "core/context.h"
#include "core/program/program_ops.h"
#include "util/lock.h"

/* What a build made for one device. It never changes, and launches keep it past their program's end. */
struct code {
	atomic_uint refs;
	char gap[CACHE_LINE_BYTES]; /* One thread takes references while another reads the rest. */
	const struct program_ops *ops;
	cl_program_binary_type type;
	struct blob bytes;
	struct executable *executable; /* If that is its type. */
	char id[17];                   /* For the trace: a hash of the bytes. */
};

static inline void code_ref(struct code *code)
{
	atomic_fetch_add_explicit(&code->refs, 1, memory_order_relaxed);
}

/* Takes the bytes, even on failure. */
cl_int code_create(struct device *device, cl_program_binary_type type, struct blob bytes,
                   struct code **created, struct build_log *log);
/* Accepts NULL. */
void code_unref(struct code *code);

/* A program's state on one device. */
struct build {
	struct program *program;
	struct device *device;
	cl_build_status status;
	char *options;       /* Or NULL. */
	bool uniform_groups; /* The options demand them, which a binary's code cannot know. */
	struct byte_writer log;
	struct code *code; /* Or NULL. */
};

enum program_origin { PROGRAM_FROM_SOURCE, PROGRAM_FROM_SPIRV, PROGRAM_FROM_BINARY, PROGRAM_FROM_LINK };

struct program {
	struct object base;
	struct context *context;
	enum program_origin origin;
	struct blob source; /* OpenCL C or SPIR-V, with a terminator after it. */

	/* For the rest. While a program has kernels no build starts, so they read its code without this. */
	struct lock lock;
	struct blob specialised; /* The SPIR-V with the application's constants, if it has set any. */
	bool building;
	unsigned kernel_count;
	cl_uint device_count;
	struct build builds[];
};

struct device_list {
	const cl_device_id *handles;
	cl_uint count;
};

static inline struct program *program_from_handle(cl_program handle)
{
	return object_from_handle(handle, OBJECT_PROGRAM);
}

/* The devices are valid; an empty list stands for all the context's. NULL if out of memory. */
struct program *program_create(struct context *context, enum program_origin origin,
                               struct device_list devices);

/* The build for the device, or else for the nearest device that it is a part of; or NULL. */
struct build *program_find_build(struct program *program, const struct device *device);

/* Or NULL. Other runtimes let an executable binary run without clBuildProgram, so programs rely on that. */
static inline struct executable *build_executable(const struct build *build)
{
	bool settled = build->status == CL_BUILD_SUCCESS || build->status == CL_BUILD_NONE;
	return settled && build->code ? build->code->executable : NULL;
}

/* Under the program's lock: the executable of the first device that has one, or NULL. */
struct executable *program_executable(const struct program *program);

/* A reference to its object or library for the device, or NULL. */
struct code *program_linkable_code(struct program *program, const struct device *device);
/* Whether it is an object or a library on any device. */
bool program_is_linkable(struct program *program);

/* For a program that nobody else has yet. */
cl_int build_load_binary(struct build *build, struct span binary);
/* Under the program's lock. Writes nothing if the build has no code. */
void build_write_binary(const struct build *build, struct byte_writer *out);

cl_int program_specialise(struct program *program, uint32_t spec_id, struct span value);

/* One call of clBuildProgram, clCompileProgram or clLinkProgram, with valid handles. */
struct build_order {
	enum build_step step;
	struct device_list devices; /* Empty for all the program's. */
	const char *options;
	const struct header *headers;
	unsigned header_count;
	const cl_program *inputs;
	unsigned input_count;
};

/* Returns when every device's build has ended. A compiler's refusal is CL_BUILD_PROGRAM_FAILURE. */
cl_int program_build(struct program *program, const struct build_order *order);

/* Takes what a compiler said later, for a launch. If it failed, the context's callback is told too. */
void build_add_late_log(struct build *build, struct build_log *log, bool failed);
