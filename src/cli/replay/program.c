/* Builds a capture's kernel from its source or SPIR-V. */
#include "cli/replay/trial.h"

#include "util/build_option.h"

#include <stdlib.h>

static bool is_redefined(const struct build_option *option, const struct words *defines)
{
	for (size_t i = 0; i < defines->count; i++)
		if (build_option_defines(option,
		                         (struct span){ defines->items[i], strcspn(defines->items[i], "=") },
		                         NULL))
			return true;
	return false;
}

/* These steer one vendor's compiler, and any other refuses them. */
static bool is_vendors(const struct build_option *option)
{
	static const char *const prefixes[] = { "-cl-nv-", "-cl-intel-", "-cl-arm-", "-qcom-" };
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncmp(option->text.data, prefixes[i], strlen(prefixes[i])))
			return true;
	return false;
}

static void append(char **options, const char *flag, struct span text)
{
	char *longer = format_text("%s %s%.*s", *options, flag, (int)text.size, (const char *)text.data);
	free(*options);
	*options = longer;
}

char *trial_options(const struct stage *stage, const struct saved_program *program)
{
	const struct words *defines = &stage->trial->defines, *more = &stage->trial->options->build_options;
	char *driver = platform_text(platform_of(stage->device), CL_PLATFORM_NAME);
	bool is_elsewhere = strcmp(driver, stage->launch->driver) != 0;
	free(driver);
	char *options = program->source ? options_for_file(program->path) : format_text("%s", "");
	struct build_option option;
	for (const char *cursor = program->options; build_option_next(&cursor, &option);)
		if (!is_redefined(&option, defines) && !(is_elsewhere && is_vendors(&option)))
			append(&options, "", option.text);
	for (size_t i = 0; i < defines->count; i++)
		append(&options, "-D", span_of_text(defines->items[i]));
	for (size_t i = 0; i < more->count; i++)
		append(&options, "", span_of_text(more->items[i]));
	return options;
}

static cl_program create_from_spirv(const struct stage *stage, const struct saved_program *saved)
{
	char *versions = device_text(stage->device, CL_DEVICE_IL_VERSION);
	bool takes_spirv = strstr(versions, "SPIR-V");
	free(versions);
	if (!takes_spirv) {
		print_message("this driver cannot build SPIR-V, such as %s", saved->path);
		return NULL;
	}
	cl_int error;
	cl_program program =
		clCreateProgramWithIL(stage->context, saved->spirv.data, saved->spirv.size, &error);
	for (size_t i = 0; !error && i < saved->constant_count; i++) {
		const struct saved_constant *constant = &saved->constants[i];
		error = clSetProgramSpecializationConstant(program, constant->id, constant->value.size,
		                                           constant->value.data);
	}
	char *action = format_text("load %s", saved->path);
	bool ok = succeeded(error, action);
	free(action);
	if (!ok && program)
		clReleaseProgram(program);
	return ok ? program : NULL;
}

static cl_program create_from_source(const struct stage *stage, const struct saved_program *saved)
{
	char *source = source_with_name(saved->path, saved->source);
	cl_int error;
	cl_program program =
		clCreateProgramWithSource(stage->context, 1, (const char **)&source, NULL, &error);
	free(source);
	return succeeded(error, "create the program") ? program : NULL;
}

/* Releases the program if the step has failed. Warnings are the captured program's own, and are not shown. */
static cl_program checked(cl_program program, cl_int error, const char *step, const char *subject)
{
	if (!error)
		return program;
	if (program) {
		print_build_log(program);
		clReleaseProgram(program);
	}
	char *action = format_text("%s %s", step, subject);
	succeeded(error, action);
	free(action);
	return NULL;
}

static cl_program translate(const struct stage *stage, const struct saved_program *saved)
{
	cl_program program = (saved->source ? create_from_source : create_from_spirv)(stage, saved);
	if (!program)
		return NULL;
	char *options = trial_options(stage, saved);
	cl_int error = stage->launch->link_options
	                       ? clCompileProgram(program, 0, NULL, options, 0, NULL, NULL, NULL, NULL)
	                       : clBuildProgram(program, 0, NULL, options, NULL, NULL);
	free(options);
	return checked(program, error, "build", saved->path);
}

static cl_program compile_and_link(const struct stage *stage)
{
	const struct saved_launch *launch = stage->launch;
	cl_program *objects = allocate(launch->program_count, sizeof *objects), program = NULL;
	size_t count = 0;
	while (count < launch->program_count && (objects[count] = translate(stage, &launch->programs[count])))
		count++;
	if (count == launch->program_count) {
		cl_int error;
		program = clLinkProgram(stage->context, 0, NULL, launch->link_options, count, objects, NULL,
		                        NULL, &error);
		program = checked(program, error, "link", "the programs");
	}
	while (count)
		clReleaseProgram(objects[--count]);
	free(objects);
	return program;
}

cl_kernel build_kernel(const struct stage *stage)
{
	const struct saved_launch *launch = stage->launch;
	cl_program program =
		launch->link_options ? compile_and_link(stage) : translate(stage, launch->programs);
	if (!program)
		return NULL;
	cl_int error;
	cl_kernel kernel = clCreateKernel(program, launch->kernel, &error);
	clReleaseProgram(program);
	if (error == CL_INVALID_KERNEL_NAME)
		print_message("%s has no kernel '%s'", launch->programs->path, launch->kernel);
	else
		succeeded(error, "create the kernel");
	return kernel;
}
