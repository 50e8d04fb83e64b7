#include "core/info.h"
#include "core/program/program.h"

#include <stdlib.h>

/* Answers with what was written, and frees it. */
static cl_int info_written(struct info out, struct byte_writer *written)
{
	cl_int err = written->failed ? out_of_memory() : info_bytes(out, written->data, written->size);
	free(written->data);
	return err;
}

static cl_int info_devices(struct info out, const struct program *program)
{
	struct byte_writer devices = { 0 };
	for (cl_uint i = 0; i < program->device_count; i++)
		write_bytes(&devices, &program->builds[i].device, sizeof(cl_device_id));
	return info_written(out, &devices);
}

static cl_int info_binary_sizes(struct info out, const struct program *program)
{
	struct byte_writer sizes = { 0 };
	for (cl_uint i = 0; i < program->device_count; i++) {
		struct byte_writer binary = { 0 };
		build_write_binary(&program->builds[i], &binary);
		sizes.failed |= binary.failed;
		write_bytes(&sizes, &binary.size, sizeof binary.size);
		free(binary.data);
	}
	return info_written(out, &sizes);
}

/* Unlike any other query's, this value is an input: where to put each binary. */
static cl_int info_binaries(struct info out, const struct program *program)
{
	unsigned char **places = out.value;
	size_t size = program->device_count * sizeof *places;
	if (places && out.size < size)
		return api_error(CL_INVALID_VALUE, "there must be a pointer for each of %u devices",
		                 program->device_count);
	for (cl_uint i = 0; places && i < program->device_count; i++) {
		struct byte_writer binary = { 0 };
		if (places[i])
			build_write_binary(&program->builds[i], &binary);
		cl_int err = info_written((struct info){ .size = binary.size, .value = places[i] }, &binary);
		if (err)
			return err;
	}
	if (out.size_ret)
		*out.size_ret = size;
	return CL_SUCCESS;
}

static cl_int info_kernels(struct info out, const struct program *program, cl_program_info name)
{
	const struct executable *executable = program_executable(program);
	if (!executable)
		return api_error(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
	if (name == CL_PROGRAM_NUM_KERNELS)
		return info_size(out, executable->kernel_count);
	struct byte_writer names = { 0 };
	for (uint32_t i = 0; i < executable->kernel_count; i++) {
		write_bytes(&names, ";", i > 0);
		write_bytes(&names, executable->kernels[i].name, strlen(executable->kernels[i].name));
	}
	write_string(&names, "");
	return info_written(out, &names);
}

static cl_int program_info(const struct program *program, cl_program_info name, struct info out)
{
	const struct blob *source = &program->source;
	switch (name) {
	case CL_PROGRAM_REFERENCE_COUNT: return info_uint(out, program->base.api_refs);
	case CL_PROGRAM_CONTEXT: return info_handle(out, program->context);
	case CL_PROGRAM_NUM_DEVICES: return info_uint(out, program->device_count);
	case CL_PROGRAM_DEVICES: return info_devices(out, program);
	case CL_PROGRAM_SOURCE:
		return info_string(out, program->origin == PROGRAM_FROM_SOURCE ? source->data : "");
	case CL_PROGRAM_IL:
		return info_bytes(out, source->data,
		                  program->origin == PROGRAM_FROM_SPIRV ? source->size : 0);
	case CL_PROGRAM_BINARY_SIZES: return info_binary_sizes(out, program);
	case CL_PROGRAM_BINARIES: return info_binaries(out, program);
	case CL_PROGRAM_NUM_KERNELS:
	case CL_PROGRAM_KERNEL_NAMES: return info_kernels(out, program, name);
	case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
	case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return info_bool(out, false);
	default: return info_unknown(name);
	}
}

cl_int clGetProgramInfo(cl_program handle, cl_program_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret)
{
	struct program *program = program_from_handle(handle);
	if (!program)
		return invalid_handle(OBJECT_PROGRAM);
	lock_acquire(&program->lock);
	cl_int err = program_info(program, param_name,
	                          (struct info){ param_value_size, param_value, param_value_size_ret });
	lock_release(&program->lock);
	return err;
}

static cl_int info_log(struct info out, const struct build *build)
{
	struct byte_writer text = { 0 };
	write_bytes(&text, build->log.data, build->log.size);
	write_string(&text, "");
	return info_written(out, &text);
}

static cl_int build_info(const struct build *build, cl_program_build_info name, struct info out)
{
	const struct code *code = build->code;
	switch (name) {
	case CL_PROGRAM_BUILD_STATUS: return info_int(out, build->status);
	case CL_PROGRAM_BUILD_OPTIONS: return info_string(out, build->options ? build->options : "");
	case CL_PROGRAM_BUILD_LOG: return info_log(out, build);
	case CL_PROGRAM_BINARY_TYPE: return info_uint(out, code ? code->type : CL_PROGRAM_BINARY_TYPE_NONE);
	case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
		return info_size(out, code && code->executable ? code->executable->variable_bytes : 0);
	default: return info_unknown(name);
	}
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info param_name,
                             size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
	struct program *program = program_from_handle(handle);
	if (!program)
		return invalid_handle(OBJECT_PROGRAM);
	const struct build *build = program_find_build(program, device_from_handle(device));
	if (!build)
		return api_error(CL_INVALID_DEVICE, "the device is not one of the program's");
	lock_acquire(&program->lock);
	cl_int err = build_info(build, param_name,
	                        (struct info){ param_value_size, param_value, param_value_size_ret });
	lock_release(&program->lock);
	return err;
}
