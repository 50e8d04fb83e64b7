/* Checks of transfers, and of the kinds of memory that the host and a device share. */
#include "cli/selftest/check.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define COPY "KERNEL { out[ID] = in[ID] + n; }"

static cl_uint expect_transfers(cl_uint i)
{
	return i >= 3 && i < ITEMS - 2 ? input(i - 2) : 0xc0ffee;
}

static bool check_transfers(struct trial *trial)
{
	const size_t word = sizeof(cl_uint);

	return worked(trial, clEnqueueFillBuffer(trial->queue, trial->out, &(cl_uint){ 0xc0ffee }, word, 0,
	                                         ITEMS * word, 0, NULL, NULL)) &&
	       worked(trial, clEnqueueCopyBuffer(trial->queue, trial->in, trial->out, word, 3 * word,
	                                         (ITEMS - 5) * word, 0, NULL, NULL)) &&
	       output_is(trial, expect_transfers);
}

/* The host and the kernel take turns to add 1, so a stale cache on either side loses some. */
static bool take_turns(struct trial *trial, cl_mem buffer, volatile cl_uint *neighbour)
{
	enum { TURNS = 20 };

	for (cl_uint turn = 0; turn < TURNS; turn++) {
		cl_int error;

		if (!launch(trial, ITEMS, 1, NULL) || !worked(trial, clFlush(trial->queue)))
			return false;
		++*neighbour;
		cl_uint *words = clEnqueueMapBuffer(trial->queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
		                                    0, ITEMS * sizeof *words, 0, NULL, NULL, &error);
		if (!worked(trial, error))
			return false;
		for (cl_uint i = 0; i < ITEMS; i++)
			if (words[i]++ != 2 * turn + 1)
				return conclude(trial, false, "word %u is stale in turn %u", i, turn);
		if (*neighbour != turn + 1)
			return conclude(trial, false, "the word before the buffer was overwritten");
		if (!worked(trial, clEnqueueUnmapMemObject(trial->queue, buffer, words, 0, NULL, NULL)))
			return false;
	}
	return true;
}

static bool use_for_both(struct trial *trial, cl_mem buffer)
{
	return worked(trial, clSetKernelArg(trial->kernel, 0, sizeof buffer, &buffer)) &&
	       worked(trial, clSetKernelArg(trial->kernel, 1, sizeof buffer, &buffer));
}

/* First on whole cache lines, then sharing one with a word that the host writes meanwhile. */
static bool check_coherence(struct trial *trial)
{
	static _Alignas(64) cl_uint memory[ITEMS + 32];
	bool passed = true;

	for (size_t start = 16; passed && start <= 17; start++) {
		cl_int error;

		memset(memory, 0, sizeof memory);
		cl_mem buffer = clCreateBuffer(trial->context, CL_MEM_USE_HOST_PTR, ITEMS * sizeof *memory,
		                               memory + start, &error);
		passed = worked(trial, error) && use_for_both(trial, buffer) &&
		         take_turns(trial, buffer, memory + start - 1);
		clFinish(trial->queue);
		clReleaseMemObject(buffer);
	}
	return passed;
}

static bool check_read_only_pages(struct trial *trial)
{
	const size_t size = ITEMS * sizeof(cl_uint);
	cl_uint *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	cl_int error;

	if (pages == MAP_FAILED)
		return worked(trial, CL_OUT_OF_HOST_MEMORY);
	for (cl_uint i = 0; i < ITEMS; i++)
		pages[i] = input(i);
	mprotect(pages, size, PROT_READ);
	cl_mem buffer =
		clCreateBuffer(trial->context, CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, size, pages, &error);
	bool passed = worked(trial, error) &&
	              worked(trial, clSetKernelArg(trial->kernel, 1, sizeof buffer, &buffer)) &&
	              launch(trial, ITEMS, 0, NULL) && output_is(trial, input);
	clFinish(trial->queue);
	clReleaseMemObject(buffer);
	munmap(pages, size);
	return passed;
}

/* The kernel finds the values only through a pointer that the host stored. */
static bool check_svm(struct trial *trial)
{
	static cl_uint values[ITEMS];
	void *holder = clSVMAlloc(trial->context, 0, sizeof(void *), 0);
	void *target = clSVMAlloc(trial->context, 0, sizeof values, 0);

	for (cl_uint i = 0; i < ITEMS; i++)
		values[i] = input(i);
	bool passed = worked(trial, holder && target ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE) &&
	              worked(trial, clEnqueueSVMMemcpy(trial->queue, CL_TRUE, target, values, sizeof values,
	                                               0, NULL, NULL)) &&
	              worked(trial, clEnqueueSVMMemcpy(trial->queue, CL_TRUE, holder, &target, sizeof target,
	                                               0, NULL, NULL)) &&
	              worked(trial, clSetKernelArgSVMPointer(trial->kernel, 1, holder)) &&
	              worked(trial, clSetKernelExecInfo(trial->kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
	                                                sizeof target, &target)) &&
	              launch(trial, ITEMS, 0, NULL) && output_is(trial, input);
	clFinish(trial->queue);
	clSVMFree(trial->context, holder);
	clSVMFree(trial->context, target);
	return passed;
}

/* Through the ends of two buffers that no 32-bit address space could hold together. */
static bool check_far_memory(struct trial *trial)
{
	const size_t size = (size_t)2064 << 20, bytes = ITEMS * sizeof(cl_uint), last = size - bytes;
	cl_mem buffers[2] = { 0 };
	cl_int error = CL_SUCCESS;

	if (device_number(trial->device, CL_DEVICE_GLOBAL_MEM_SIZE) < 3 * size)
		return skip(trial, "it would pin too much of this machine's memory");
	for (int i = 0; !error && i < 2; i++)
		if ((buffers[i] = clCreateBuffer(trial->context, 0, size, NULL, &error)))
			error = clSetKernelArg(trial->kernel, i, sizeof *buffers, &buffers[i]);
	bool passed = worked(trial, error) &&
	              worked(trial, clEnqueueCopyBuffer(trial->queue, trial->in, buffers[1], 0, last, bytes,
	                                                0, NULL, NULL)) &&
	              launch(trial, ITEMS, last / sizeof(cl_uint), NULL) &&
	              worked(trial, clEnqueueCopyBuffer(trial->queue, buffers[0], trial->out, last, 0, bytes,
	                                                0, NULL, NULL)) &&
	              output_is(trial, input);
	clReleaseMemObject(buffers[0]);
	clReleaseMemObject(buffers[1]);
	return passed;
}

const struct check memory_checks[] = {
	{ "transfers", .run = check_transfers },
	{ "coherence", COPY, .run = check_coherence },
	{ "read_only_pages", COPY, .run = check_read_only_pages },
	{ "svm", "KERNEL { out[ID] = ((global uint *)*(global ulong *)in)[ID]; }", .run = check_svm,
	  .needs = CL_DEVICE_SVM_CAPABILITIES },
	{ "far_memory", "KERNEL { out[n + ID] = in[n + ID]; }", .run = check_far_memory },
	{ 0 },
};
