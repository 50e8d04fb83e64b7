#include "core/program/program.h"

#include "build/spirv.h"
#include "trace/writer.h"

#include <stdlib.h>

typedef void CL_CALLBACK program_notify_fn(cl_program program, void *user_data);

static cl_program finish_creation(struct program *program, cl_int err, cl_int *errcode_ret)
{
	if (err && program)
		object_unref(&program->base);
	return api_result(program, err, errcode_ret);
}

static cl_int check_list_shape(const void *items, cl_uint count, const char *noun)
{
	if (!items != !count)
		return api_error(CL_INVALID_VALUE, "the list of %s is %s, but its length is %u", noun,
		                 items ? "not null" : "null", count);
	return CL_SUCCESS;
}

static bool context_covers(const struct context *context, const struct device *device)
{
	while (device && context_device_index(context, device) < 0)
		device = device->parent;
	return device;
}

static cl_int check_context_devices(const struct context *context, struct device_list devices,
                                    bool may_be_empty)
{
	if (!context)
		return invalid_handle(OBJECT_CONTEXT);
	if (!devices.count && !may_be_empty)
		return api_error(CL_INVALID_VALUE, "the list of devices is empty");
	cl_int err = check_list_shape(devices.handles, devices.count, "devices");
	for (cl_uint i = 0; !err && i < devices.count; i++)
		if (!context_covers(context, device_from_handle(devices.handles[i])))
			err = api_error(CL_INVALID_DEVICE,
			                "device %u of the list is not one of the context's", i);
	return err;
}

static cl_int join_strings(struct blob *source, cl_uint count, const char **strings, const size_t *lengths)
{
	struct byte_writer text = { 0 };
	for (cl_uint i = 0; i < count; i++) {
		/* Some programs count the terminator in. */
		size_t length = strnlen(strings[i], lengths && lengths[i] ? lengths[i] : SIZE_MAX / 2);
		write_bytes(&text, strings[i], length);
	}
	write_bytes(&text, "", 1);
	*source = (struct blob){ text.data, text.size - 1 };
	return text.failed ? out_of_memory() : CL_SUCCESS;
}

static cl_int create_from_source(struct context *context, cl_uint count, const char **strings,
                                 const size_t *lengths, struct program **program)
{
	if (!context)
		return invalid_handle(OBJECT_CONTEXT);
	if (!count || !strings)
		return api_error(CL_INVALID_VALUE, "there are no strings of source");
	for (cl_uint i = 0; i < count; i++)
		if (!strings[i])
			return api_error(CL_INVALID_VALUE, "string %u is null", i);
	*program = program_create(context, PROGRAM_FROM_SOURCE, (struct device_list){ 0 });
	return *program ? join_strings(&(*program)->source, count, strings, lengths) : out_of_memory();
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret)
{
	TRACE_CALL();
	struct program *program = NULL;
	cl_int err = create_from_source(context_from_handle(context), count, strings, lengths, &program);
	return finish_creation(program, err, errcode_ret);
}

static cl_int create_from_spirv(struct context *context, struct span module, struct program **program)
{
	if (!context)
		return invalid_handle(OBJECT_CONTEXT);
	bool supported = false;
	for (cl_uint i = 0; i < context->device_count; i++)
		supported |= context->devices[i]->info.ils.count > 0;
	if (!supported)
		return api_error(CL_INVALID_OPERATION, "no device of the context takes SPIR-V");
	if (!module.data || !spirv_is_well_formed(module))
		return api_error(CL_INVALID_VALUE, "the bytes are not a SPIR-V module");
	*program = program_create(context, PROGRAM_FROM_SPIRV, (struct device_list){ 0 });
	return *program && blob_copy(&(*program)->source, module) ? CL_SUCCESS : out_of_memory();
}

cl_program clCreateProgramWithIL(cl_context context, const void *il, size_t length, cl_int *errcode_ret)
{
	TRACE_CALL();
	struct program *program = NULL;
	cl_int err = create_from_spirv(context_from_handle(context), (struct span){ il, length }, &program);
	return finish_creation(program, err, errcode_ret);
}

static cl_int load_binaries(struct program *program, const size_t *lengths, const unsigned char **binaries,
                            cl_int *statuses)
{
	cl_int err = CL_SUCCESS;
	for (cl_uint i = 0; i < program->device_count; i++) {
		cl_int status = lengths[i] && binaries[i]
		                        ? build_load_binary(&program->builds[i],
		                                            (struct span){ binaries[i], lengths[i] })
		                        : api_error(CL_INVALID_VALUE, "binary %u is null or empty", i);
		if (statuses)
			statuses[i] = status;
		if (!err || status == CL_INVALID_VALUE)
			err = status;
	}
	return err;
}

cl_program clCreateProgramWithBinary(cl_context handle, cl_uint num_devices, const cl_device_id *device_list,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *binary_status, cl_int *errcode_ret)
{
	TRACE_CALL();
	struct context *context = context_from_handle(handle);
	struct device_list devices = { device_list, num_devices };
	struct program *program = NULL;
	cl_int err = check_context_devices(context, devices, false);
	if (!err && (!lengths || !binaries))
		err = api_error(CL_INVALID_VALUE, "the list of lengths or of binaries is null");
	if (!err) {
		program = program_create(context, PROGRAM_FROM_BINARY, devices);
		err = program ? load_binaries(program, lengths, binaries, binary_status) : out_of_memory();
	}
	return finish_creation(program, err, errcode_ret);
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint num_devices,
                                             const cl_device_id *device_list, const char *kernel_names,
                                             cl_int *errcode_ret)
{
	(void)kernel_names;
	struct device_list devices = { device_list, num_devices };
	cl_int err = check_context_devices(context_from_handle(context), devices, false);
	return api_result(NULL, err ? err : api_error(CL_INVALID_VALUE, "no device has built-in kernels"),
	                  errcode_ret);
}

cl_int clRetainProgram(cl_program program)
{
	return object_retain(program, OBJECT_PROGRAM);
}

cl_int clReleaseProgram(cl_program program)
{
	return object_release(program, OBJECT_PROGRAM);
}

static cl_int check_callback(program_notify_fn *notify, const void *user_data)
{
	return !notify && user_data ? api_error(CL_INVALID_VALUE, "there is user data but no callback")
	                            : CL_SUCCESS;
}

static cl_int check_build(struct program *program, struct device_list devices, program_notify_fn *notify,
                          const void *user_data)
{
	if (!program)
		return invalid_handle(OBJECT_PROGRAM);
	cl_int err = check_list_shape(devices.handles, devices.count, "devices");
	for (cl_uint i = 0; !err && i < devices.count; i++)
		if (!program_find_build(program, device_from_handle(devices.handles[i])))
			err = api_error(CL_INVALID_DEVICE,
			                "device %u of the list is not one of the program's", i);
	return err ? err : check_callback(notify, user_data);
}

/* Builds end before their call returns, so a callback runs on the caller's thread. */
static cl_int build_and_notify(struct program *program, const struct build_order *order,
                               program_notify_fn *notify, void *user_data)
{
	cl_int err = program_build(program, order);
	if (notify && (!err || err == CL_BUILD_PROGRAM_FAILURE))
		notify((cl_program)program, user_data);
	if (err != CL_BUILD_PROGRAM_FAILURE)
		return err;
	switch (order->step) {
	case STEP_COMPILE: return api_error(CL_COMPILE_PROGRAM_FAILURE, "the build log has the reason");
	case STEP_LINK: return api_error(CL_LINK_PROGRAM_FAILURE, "the build log has the reason");
	default: return api_error(CL_BUILD_PROGRAM_FAILURE, "the build log has the reason");
	}
}

/* OpenCL has no build of a linked program, but other runtimes allow it, and it needs no work. */
static cl_int accept_as_built(struct program *program, program_notify_fn *notify, void *user_data)
{
	lock_acquire(&program->lock);
	bool is_executable = program_executable(program);
	lock_release(&program->lock);
	if (!is_executable)
		return api_error(CL_INVALID_OPERATION,
		                 "the program comes from clLinkProgram, and is no executable");
	if (notify)
		notify((cl_program)program, user_data);
	return CL_SUCCESS;
}

cl_int clBuildProgram(cl_program handle, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, program_notify_fn *pfn_notify, void *user_data)
{
	TRACE_CALL();
	struct program *program = program_from_handle(handle);
	struct build_order order = { .step = STEP_BUILD,
		                     .devices = { device_list, num_devices },
		                     .options = options };
	cl_int err = check_build(program, order.devices, pfn_notify, user_data);
	if (err)
		return err;
	if (program->origin == PROGRAM_FROM_LINK)
		return accept_as_built(program, pfn_notify, user_data);
	return build_and_notify(program, &order, pfn_notify, user_data);
}

static cl_int gather_headers(struct header *headers, cl_uint count, const cl_program *programs,
                             const char **names)
{
	for (cl_uint i = 0; i < count; i++) {
		const struct program *program = program_from_handle(programs[i]);
		if (!program)
			return invalid_handle(OBJECT_PROGRAM);
		if (!names[i])
			return api_error(CL_INVALID_VALUE, "header %u has no name", i);
		if (program->origin != PROGRAM_FROM_SOURCE)
			return api_error(CL_INVALID_OPERATION, "header %u has no source", i);
		headers[i] = (struct header){ names[i], blob_span(program->source) };
	}
	return CL_SUCCESS;
}

cl_int clCompileProgram(cl_program handle, cl_uint num_devices, const cl_device_id *device_list,
                        const char *options, cl_uint num_input_headers, const cl_program *input_headers,
                        const char **header_include_names, program_notify_fn *pfn_notify, void *user_data)
{
	TRACE_CALL();
	struct program *program = program_from_handle(handle);
	struct build_order order = { .step = STEP_COMPILE,
		                     .devices = { device_list, num_devices },
		                     .options = options };
	cl_int err = check_build(program, order.devices, pfn_notify, user_data);
	if (!err)
		err = check_list_shape(input_headers, num_input_headers, "headers");
	if (!err)
		err = check_list_shape(header_include_names, num_input_headers, "header names");
	if (err)
		return err;
	if (program->origin != PROGRAM_FROM_SOURCE && program->origin != PROGRAM_FROM_SPIRV)
		return api_error(CL_INVALID_OPERATION, "the program has neither source nor SPIR-V");
	order.header_count = program->origin == PROGRAM_FROM_SOURCE ? num_input_headers : 0;
	struct header *headers = calloc((size_t)order.header_count + 1, sizeof *headers);
	order.headers = headers;
	err = headers ? gather_headers(headers, order.header_count, input_headers, header_include_names)
	              : out_of_memory();
	if (!err)
		err = build_and_notify(program, &order, pfn_notify, user_data);
	free(headers);
	return err;
}

static cl_int check_link_inputs(const struct context *context, const cl_program *inputs, cl_uint count)
{
	if (!inputs || !count)
		return api_error(CL_INVALID_VALUE, "there are no programs to link");
	bool any_linkable = false;
	for (cl_uint i = 0; i < count; i++) {
		struct program *input = program_from_handle(inputs[i]);
		if (!input || input->context != context)
			return api_error(CL_INVALID_PROGRAM, "input %u is not a program of the context", i);
		any_linkable |= program_is_linkable(input);
	}
	return any_linkable ? CL_SUCCESS
	                    : api_error(CL_INVALID_OPERATION, "no input is an object or a library");
}

cl_program clLinkProgram(cl_context handle, cl_uint num_devices, const cl_device_id *device_list,
                         const char *options, cl_uint num_input_programs, const cl_program *input_programs,
                         program_notify_fn *pfn_notify, void *user_data, cl_int *errcode_ret)
{
	TRACE_CALL();
	struct context *context = context_from_handle(handle);
	struct device_list devices = { device_list, num_devices };
	cl_int err = check_context_devices(context, devices, true);
	if (!err)
		err = check_callback(pfn_notify, user_data);
	if (!err)
		err = check_link_inputs(context, input_programs, num_input_programs);
	if (err)
		return api_result(NULL, err, errcode_ret);
	struct program *program = program_create(context, PROGRAM_FROM_LINK, devices);
	const struct build_order order = { .step = STEP_LINK,
		                           .options = options,
		                           .inputs = input_programs,
		                           .input_count = num_input_programs };
	err = program ? build_and_notify(program, &order, pfn_notify, user_data) : out_of_memory();
	if (err != CL_LINK_PROGRAM_FAILURE)
		return finish_creation(program, err, errcode_ret);
	/* The program is the only way to the log. */
	api_result(NULL, err, errcode_ret);
	return (cl_program)program;
}

cl_int clSetProgramSpecializationConstant(cl_program handle, cl_uint spec_id, size_t spec_size,
                                          const void *spec_value)
{
	struct program *program = program_from_handle(handle);
	if (!program)
		return invalid_handle(OBJECT_PROGRAM);
	bool supported = false;
	for (cl_uint i = 0; i < program->device_count; i++)
		supported |= program->builds[i].device->info.ils.count > 0;
	if (!supported)
		return api_error(CL_INVALID_OPERATION, "no device of the program takes SPIR-V");
	if (program->origin != PROGRAM_FROM_SPIRV)
		return api_error(CL_INVALID_PROGRAM, "the program was not made from SPIR-V");
	if (!spec_value)
		return api_error(CL_INVALID_VALUE, "the constant's value is null");
	return program_specialise(program, spec_id, (struct span){ spec_value, spec_size });
}

cl_int clSetProgramReleaseCallback(cl_program program, program_notify_fn *pfn_notify, void *user_data)
{
	(void)pfn_notify, (void)user_data;
	if (!program_from_handle(program))
		return invalid_handle(OBJECT_PROGRAM);
	return api_error(CL_INVALID_OPERATION, "no device has destructors of program-scope variables");
}

/* No compiler stays loaded. */
cl_int clUnloadCompiler(void)
{
	return CL_SUCCESS;
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
	return object_from_handle(platform, OBJECT_PLATFORM) ? CL_SUCCESS : invalid_handle(OBJECT_PLATFORM);
}
