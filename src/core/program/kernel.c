#include "core/program/kernel.h"

#include <stdlib.h>

static size_t kernel_argument_bytes(const struct kernel_info *info)
{
	return info->args_bytes + info->arg_count * sizeof(struct mem *);
}

static void kernel_destroy(struct object *object)
{
	struct program *program = ((struct kernel *)object)->program;
	free(((struct kernel *)object)->indirect_pointers);
	lock_acquire(&program->lock);
	program->kernel_count--;
	lock_release(&program->lock);
	object_unref(&program->base);
}

static const struct kernel_info *find_kernel(const struct executable *executable, const char *name)
{
	for (uint32_t i = 0; executable && i < executable->kernel_count; i++)
		if (!strcmp(executable->kernels[i].name, name))
			return &executable->kernels[i];
	return NULL;
}

static bool same_arguments(const struct kernel_info *a, const struct kernel_info *b)
{
	bool same = a->arg_count == b->arg_count;
	for (uint32_t i = 0; same && i < a->arg_count; i++)
		same = a->args[i].kind == b->args[i].kind && a->args[i].size == b->args[i].size;
	return same;
}

static cl_int find_definition(const struct program *program, const char *name,
                              const struct kernel_info **found)
{
	if (program->building || !program_executable(program))
		return api_error(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
	const struct kernel_info *first = NULL;
	bool consistent = true;
	for (cl_uint i = 0; i < program->device_count; i++) {
		const struct executable *executable = build_executable(&program->builds[i]);
		const struct kernel_info *info = find_kernel(executable, name);
		first = first ? first : info;
		consistent &= !executable || (info && same_arguments(first, info));
	}
	if (!first)
		return api_error(CL_INVALID_KERNEL_NAME, "the program has no kernel named '%.200s'", name);
	if (!consistent)
		return api_error(CL_INVALID_KERNEL_DEFINITION, "%.200s differs from device to device", name);
	*found = first;
	return CL_SUCCESS;
}

static struct kernel_version find_version(const struct build *build, const char *name)
{
	const struct executable *executable = build_executable(build);
	const struct kernel_info *info = find_kernel(executable, name);
	if (!info)
		return (struct kernel_version){ 0 };
	return (struct kernel_version){ info, build->code->ops->kernel_limits(executable,
		                                                              info - executable->kernels) };
}

cl_int kernel_create(struct program *program, const char *name, struct kernel **created)
{
	const struct kernel_info *info;
	cl_int err = find_definition(program, name, &info);
	if (err)
		return err;
	size_t fixed_bytes = sizeof(struct kernel) + program->device_count * sizeof(struct kernel_version);
	struct kernel *kernel =
		object_create(fixed_bytes + kernel_argument_bytes(info) + info->arg_count * sizeof(bool),
	                      OBJECT_KERNEL, kernel_destroy);
	if (!kernel)
		return out_of_memory();
	object_ref(&program->base);
	program->kernel_count++;
	kernel->program = program;
	kernel->info = info;
	kernel->arguments = (char *)kernel + fixed_bytes;
	kernel->mems = (struct mem **)(kernel->arguments + info->args_bytes);
	kernel->is_set = (bool *)(kernel->mems + info->arg_count);
	kernel->unset_count = info->arg_count;
	for (cl_uint i = 0; i < program->device_count; i++)
		kernel->versions[i] = find_version(&program->builds[i], name);
	*created = kernel;
	return CL_SUCCESS;
}

cl_int kernel_clone(const struct kernel *source, struct kernel **clone)
{
	const struct kernel_info *info = source->info;
	lock_acquire(&source->program->lock);
	cl_int err = kernel_create(source->program, info->name, clone);
	lock_release(&source->program->lock);
	if (err)
		return err;
	memcpy((*clone)->arguments, source->arguments, kernel_argument_bytes(info));
	memcpy((*clone)->is_set, source->is_set, info->arg_count * sizeof(bool));
	(*clone)->unset_count = source->unset_count;
	if ((err = kernel_set_indirect_pointers(*clone, POINTERS_SVM, source->indirect_pointers,
	                                        source->indirect_count))) {
		object_unref(&(*clone)->base);
		*clone = NULL;
		return err;
	}
	memcpy((*clone)->list_counts, source->list_counts, sizeof source->list_counts);
	return CL_SUCCESS;
}

cl_int kernel_set_indirect_pointers(struct kernel *kernel, enum pointer_list list, void *const *pointers,
                                    size_t count)
{
	size_t first = 0, old_count = kernel->list_counts[list],
	       total = kernel->indirect_count - old_count + count;
	for (enum pointer_list earlier = 0; earlier < list; earlier++)
		first += kernel->list_counts[earlier];
	void **all = NULL;
	if (total && (total > INT32_MAX || !(all = malloc(total * sizeof *all))))
		return out_of_memory();
	for (size_t i = 0; i < total; i++)
		all[i] = i < first           ? kernel->indirect_pointers[i]
		         : i < first + count ? pointers[i - first]
		                             : kernel->indirect_pointers[i - count + old_count];
	free(kernel->indirect_pointers);
	kernel->indirect_pointers = all;
	kernel->indirect_count = total;
	kernel->list_counts[list] = count;
	return CL_SUCCESS;
}

void kernel_set_argument(struct kernel *kernel, uint32_t index, const void *value, struct mem *mem)
{
	const struct kernel_arg_info *arg = &kernel->info->args[index];
	memcpy(kernel->arguments + arg->offset, value, arg->size);
	kernel->mems[index] = mem;
	kernel->unset_count -= !kernel->is_set[index];
	kernel->is_set[index] = true;
}

uint64_t kernel_local_bytes(const struct kernel *kernel, const struct kernel_info *version)
{
	uint64_t bytes = version->local_bytes;
	for (uint32_t i = 0; i < version->arg_count; i++)
		if (version->args[i].kind == KERNEL_ARG_LOCAL &&
		    __builtin_add_overflow(bytes, argument_word(kernel->arguments, &version->args[i]),
		                           &bytes))
			return UINT64_MAX;
	return bytes;
}
