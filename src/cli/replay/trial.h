/*
 * One trial of a replay: builds the kernel with one choice of macros, runs it with one group size, and judges
 * it.
 */
#pragma once

#include "cli/command.h"
#include "cli/replay/compare.h"
#include "cli/replay/saved_launch.h"

struct replay_options {
	struct words local_sizes, defines, build_options, types;
	struct tolerance tolerance;
	uint64_t device, warm_up, repetitions;
	double timeout_seconds;
	double least_seconds; /* It repeats until the kernel has run for this long. */
};

struct trial {
	const struct saved_launch *launch;
	const struct replay_options *options;
	struct range local;
	struct words defines; /* Each as NAME=VALUE. */
};

/*
 * An isolated_work. The result's "status" is "match", "differ", "unchecked" or "failed"; or "impossible" if
 * no other trial could do better.
 */
int trial_run(const void *trial, json_t *result);

/* What the parts of a trial share. */
struct stage {
	const struct trial *trial;
	const struct saved_launch *launch;
	cl_device_id device;
	cl_context context;
	cl_command_queue queue;
	cl_kernel kernel;
	struct live_memory {
		cl_mem mem;
		void *svm, *result;
	} *memory;
	cl_sampler *samplers; /* By argument. */
};

/* These give false or NULL after a message. program.c: */
cl_kernel build_kernel(const struct stage *stage);
/* As that program is built in this trial. The caller frees it. */
char *trial_options(const struct stage *stage, const struct saved_program *program);

/* memory.c */
bool bind_arguments(struct stage *stage);
bool restore_inputs(const struct stage *stage);
bool read_results(const struct stage *stage);
void release_memory(const struct stage *stage);

/* outputs.c: each argument that is compared, with its type. */
struct outputs {
	struct output *list;
	size_t count;
};
bool outputs_find(struct outputs *outputs, const struct stage *stage);
/* After read_results(). Puts "outputs" into the result, and says whether all match. */
bool outputs_judge(const struct outputs *outputs, const struct stage *stage, json_t *result);
void outputs_free(struct outputs *outputs);
