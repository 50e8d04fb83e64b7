#include "core/program/program.h"

#include "build/binary.h"
#include "build/spirv.h"
#include "trace/writer.h"
#include "util/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void code_unref(struct code *code)
{
	if (!code || !refs_drop(&code->refs))
		return;
	if (code->executable)
		code->ops->unload(code->executable);
	free(code->bytes.data);
	free(code);
}

cl_int code_create(struct device *device, cl_program_binary_type type, struct blob bytes,
                   struct code **created, struct build_log *log)
{
	struct code *code = malloc(sizeof *code);
	if (!code) {
		free(bytes.data);
		return out_of_memory();
	}
	*code = (struct code){ .refs = 1, .ops = device->program_ops, .type = type, .bytes = bytes };
	if (trace_enabled())
		snprintf(code->id, sizeof code->id, "%016" PRIx64, hash64(bytes.data, bytes.size));
	struct executable *executable = NULL;
	cl_int err = CL_SUCCESS;
	if (type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
		err = code->ops->load(device_root(device), blob_span(bytes), &executable, log);
	if (err) {
		code_unref(code);
		return err;
	}
	code->executable = executable;
	*created = code;
	return CL_SUCCESS;
}

static void program_destroy(struct object *object)
{
	struct program *program = (struct program *)object;
	for (cl_uint i = 0; i < program->device_count; i++) {
		struct build *build = &program->builds[i];
		code_unref(build->code);
		free(build->options);
		free(build->log.data);
		object_unref(&build->device->base);
	}
	free(program->source.data);
	free(program->specialised.data);
	object_unref(&program->context->base);
}

struct program *program_create(struct context *context, enum program_origin origin,
                               struct device_list devices)
{
	cl_uint count = devices.count ? devices.count : context->device_count;
	struct program *program = object_create(sizeof *program + count * sizeof(struct build),
	                                        OBJECT_PROGRAM, program_destroy);
	if (!program)
		return NULL;
	object_ref(&context->base);
	program->context = context;
	program->origin = origin;
	program->device_count = count;
	for (cl_uint i = 0; i < count; i++) {
		struct device *device =
			devices.count ? device_from_handle(devices.handles[i]) : context->devices[i];
		object_ref(&device->base);
		program->builds[i] =
			(struct build){ .program = program, .device = device, .status = CL_BUILD_NONE };
	}
	return program;
}

struct build *program_find_build(struct program *program, const struct device *device)
{
	for (; device; device = device->parent)
		for (cl_uint i = 0; i < program->device_count; i++)
			if (program->builds[i].device == device)
				return &program->builds[i];
	return NULL;
}

struct executable *program_executable(const struct program *program)
{
	struct executable *executable = NULL;
	for (cl_uint i = 0; !executable && i < program->device_count; i++)
		executable = build_executable(&program->builds[i]);
	return executable;
}

static bool is_linkable(cl_program_binary_type type)
{
	return type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT || type == CL_PROGRAM_BINARY_TYPE_LIBRARY;
}

cl_int build_load_binary(struct build *build, struct span bytes)
{
	struct binary binary;
	const char *fault = binary_read(&binary, bytes);
	if (fault)
		return api_error(CL_INVALID_BINARY, "the binary %s", fault);
	if (strcmp(binary.target, build->device->program_ops->target(build->device)) != 0)
		return api_error(CL_INVALID_BINARY, "the binary is for another device: %.40s", binary.target);
	if (!is_linkable(binary.type) && binary.type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
		return api_error(CL_INVALID_BINARY, "the binary is of no known type");
	struct blob code;
	if (!blob_copy(&code, binary.code))
		return out_of_memory();
	struct build_log log = { 0 };
	cl_int err = code_create(build->device, binary.type, code, &build->code, &log);
	build->log = log.text;
	return err == CL_BUILD_PROGRAM_FAILURE ? CL_INVALID_BINARY : err;
}

void build_write_binary(const struct build *build, struct byte_writer *out)
{
	const struct code *code = build->code;
	if (code)
		binary_write(&(struct binary){ code->type, code->ops->target(build->device),
		                               blob_span(code->bytes) },
		             out);
}

cl_int program_specialise(struct program *program, uint32_t spec_id, struct span value)
{
	cl_int err;
	lock_acquire(&program->lock);
	if (program->building)
		err = api_error(CL_INVALID_OPERATION, "the program is being built");
	else if (!program->specialised.data && !blob_copy(&program->specialised, blob_span(program->source)))
		err = out_of_memory();
	else
		err = spirv_specialise(program->specialised, spec_id, value);
	lock_release(&program->lock);
	return err;
}

struct code *program_linkable_code(struct program *program, const struct device *device)
{
	lock_acquire(&program->lock);
	const struct build *build = program_find_build(program, device);
	struct code *code = build && build->code && !program->building && is_linkable(build->code->type)
	                            ? build->code
	                            : NULL;
	if (code)
		code_ref(code);
	lock_release(&program->lock);
	return code;
}

bool program_is_linkable(struct program *program)
{
	struct code *code = NULL;
	for (cl_uint i = 0; !code && i < program->device_count; i++)
		code = program_linkable_code(program, program->builds[i].device);
	bool linkable = code;
	code_unref(code);
	return linkable;
}
