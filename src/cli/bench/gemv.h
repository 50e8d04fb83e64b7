/* y = A x in single precision, with the rows of A divided among sub-devices. Failures say why. */
#pragma once

#include "cli/counters.h"

struct gemv_part {
	cl_device_id device;
	size_t first_row, rows;
	cl_command_queue queue;
	cl_mem matrix, x, y;
	cl_kernel kernel;
	uint64_t kernel_ns; /* Of the last repetition. */
};

/* Starts with the sizes set, and the rest zeroed. */
struct gemv {
	size_t rows, columns;
	cl_uint part_count;

	cl_device_id device;
	struct gemv_part *parts;
	cl_context context;
	cl_program program;
	float *matrix, *x, *y, *expected;
	struct counter_choice energy;
	uint64_t energy_uj; /* Of the last kernel phase, or CL_COUNTER_NO_VALUE_CHRONOCL. */
};

/* Divides the device and makes up the data. It needs closing even if this fails. */
bool gemv_open(struct gemv *gemv, cl_device_id device);
void gemv_close(struct gemv *gemv);

/* Each gives its time: by the host's clock, or from the first start to the last end on the device. */
typedef bool gemv_phase(struct gemv *gemv, uint64_t *ns);
gemv_phase gemv_alloc, gemv_load, gemv_cpu, gemv_write, gemv_kernel, gemv_read, gemv_free;

/* Compares what was read with the host's result. */
bool gemv_check(const struct gemv *gemv);
