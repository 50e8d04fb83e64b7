#pragma once

#include "core/memory/mem.h"
#include "core/memory/sampler.h"
#include "core/program/program.h"

/* A kernel on one of its program's devices. */
struct kernel_version {
	const struct kernel_info *info; /* NULL if the program has no executable for the device. */
	struct kernel_limits limits;
};

/* Those that clSetKernelExecInfo gives. Setting one leaves the others as they are. */
enum pointer_list { POINTERS_SVM, POINTERS_USM, POINTERS_OF_BUFFERS, POINTER_LISTS };

/*
 * In the argument block a value is its bytes, a local pointer its size, a sampler its struct sampler_modes
 * and an SVM pointer itself. A buffer or an image is 0 there, and stands in `mems`. The kernel holds no
 * reference to those: a buffer must end, and call its destructors, when the application says so.
 */
struct kernel {
	struct object base;
	struct program *program;
	const struct kernel_info *info; /* Of any version: they have the same arguments. */
	char *arguments;
	struct mem **mems; /* Straight after the block: one for each argument, or NULL. */
	bool *is_set;
	uint32_t unset_count;
	void **indirect_pointers; /* The lists, one after another. */
	size_t indirect_count, list_counts[POINTER_LISTS];
	struct kernel_version versions[]; /* In the order of program->builds. */
};

static inline struct kernel *kernel_from_handle(cl_kernel handle)
{
	return object_from_handle(handle, OBJECT_KERNEL);
}

static inline uint64_t argument_word(const char *block, const struct kernel_arg_info *arg)
{
	uint64_t word;
	memcpy(&word, block + arg->offset, sizeof word);
	return word;
}

/* NULL unless the argument is an SVM pointer. */
static inline const void *argument_svm_pointer(const char *block, const struct kernel_arg_info *arg)
{
	bool is_pointer = arg->kind == KERNEL_ARG_GLOBAL || arg->kind == KERNEL_ARG_CONSTANT;
	return is_pointer ? (const void *)(uintptr_t)argument_word(block, arg) : NULL;
}

static inline struct sampler_modes argument_sampler(const char *block, const struct kernel_arg_info *arg)
{
	struct sampler_modes modes;
	memcpy(&modes, block + arg->offset, sizeof modes);
	return modes;
}

/* The kernel may be NULL, for a bad handle. */
static inline cl_int kernel_check_index(const struct kernel *kernel, cl_uint index)
{
	if (!kernel)
		return invalid_handle(OBJECT_KERNEL);
	if (index >= kernel->info->arg_count)
		return api_error(CL_INVALID_ARG_INDEX, "%s has no argument %u", kernel->info->name, index);
	return CL_SUCCESS;
}

/* Refuses a kernel with a buffer or an image that has ended since it became an argument. */
static inline cl_int kernel_check_mems(const struct kernel *kernel)
{
	for (uint32_t i = 0; i < kernel->info->arg_count; i++)
		if (kernel->mems[i] && !mem_from_handle((cl_mem)kernel->mems[i]))
			return api_error(CL_INVALID_MEM_OBJECT, "argument %u of %s has been released", i,
			                 kernel->info->name);
	return CL_SUCCESS;
}

/* The caller holds the program's lock. */
cl_int kernel_create(struct program *program, const char *name, struct kernel **kernel);
cl_int kernel_clone(const struct kernel *source, struct kernel **clone);

/* value has the argument's size in the block. */
void kernel_set_argument(struct kernel *kernel, uint32_t index, const void *value, struct mem *mem);
cl_int kernel_set_indirect_pointers(struct kernel *kernel, enum pointer_list list, void *const *pointers,
                                    size_t count);

/* CL_KERNEL_LOCAL_MEM_SIZE, which saturates. */
uint64_t kernel_local_bytes(const struct kernel *kernel, const struct kernel_info *version);
