/* What a kind of device provides to build programs. Any thread may call these, with no lock held. */
#pragma once

#include "abi/kernel_info.h"
#include "build/options.h"
#include "build/tool.h"

struct build;
struct device;
struct launch;
struct launch_request;
struct ndrange;

struct header {
	const char *name;
	struct span source;
};

enum input_form {
	INPUT_SOURCE, /* One input: OpenCL C. */
	INPUT_SPIRV,  /* One input. */
	INPUT_CODE,   /* For STEP_LINK: what translate() made of earlier requests. */
};

struct build_request {
	enum build_step step;
	cl_program_binary_type result_type;
	const struct options *options;
	enum input_form form;
	const struct span *inputs;
	unsigned input_count;
	const struct header *headers; /* For STEP_COMPILE. */
	unsigned header_count;
};

/* A program that is ready to make kernels from. A device embeds this in a structure of its own. */
struct executable {
	/* On every device, each argument follows the one before it in the block, at a multiple of 8. */
	const struct kernel_info *kernels;
	uint32_t kernel_count;
	uint64_t variable_bytes; /* CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE */
};

struct kernel_limits {
	size_t group_size;              /* CL_KERNEL_WORK_GROUP_SIZE */
	size_t group_multiple;          /* CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE */
	size_t sub_group_size;          /* Of all but the last sub-group of a group. */
	bool pads_sub_groups;           /* A group with fewer items still gives that as its largest size. */
	size_t required_sub_group_size; /* 0 unless the source names one. */
	uint64_t spill_bytes;
	size_t encoding_bytes; /* Of a launch; a multiple of 8. */
};

struct program_ops {
	/* Binaries carry this name, and load only on devices that give the same. It may never change. */
	const char *(*target)(const struct device *);
	/*
	 * Makes the code that a program binary carries. The caller frees it. A refusal is
	 * CL_BUILD_PROGRAM_FAILURE whatever the step, with the reason in the log.
	 */
	cl_int (*translate)(struct device *, const struct build_request *, struct blob *code,
	                    struct build_log *);
	/* Optional. Makes the code to run for a binary's executable, which may be an older release's. */
	cl_int (*renew)(struct span stored, struct blob *code, struct build_log *);
	/* code is of type EXECUTABLE, and outlives the result. CL_INVALID_BINARY if it makes no sense. */
	cl_int (*load)(struct device *, struct span code, struct executable **, struct build_log *);
	/* No kernel or launch of it remains. */
	void (*unload)(struct executable *);
	struct kernel_limits (*kernel_limits)(const struct executable *, uint32_t kernel_index);

	/* The rest is the hot path of an enqueue. This sets range->local_size, to divisors of global_size. Of
	 * the launch it reads only `code` and `info`. */
	void (*choose_local_size)(const struct device *, const struct launch *, struct ndrange *range);
	/*
	 * Puts a valid launch into launch->encoding, which has its kernel_limits.encoding_bytes. The result
	 * may be copied, but then the original outlives the copy. It may set launch->code_ready.
	 */
	cl_int (*encode)(struct launch *, const struct launch_request *);
	/* Optional. Which of its kernel's machine codes it runs, as a text that lasts as long as the program.
	 */
	const char *(*variant)(const struct launch *);
	/* Optional. The launch has run, and its event is about to complete. */
	void (*finish)(struct launch *);
	/* Optional. Lets go of what running it took, whether or not it ran. */
	void (*release)(struct launch *);
};
