#include "layer/capture/programs.h"

#include "layer/capture/includes.h"
#include "layer/handle_map.h"
#include "util/build_option.h"
#include "util/hash.h"

#include <stdio.h>
#include <stdlib.h>

/*
 * One source or SPIR-V module as it was compiled. Its headers are read then, as they may be gone by the
 * launch.
 */
struct unit {
	struct source_set sources;
	struct blob spirv;
	char *options, *constants; /* The second is a list in JSON. */
};

/* Recipes and units never change and are never freed, because linked programs and binaries share them. */
struct recipe {
	char *link_options; /* NULL if it was built in one step. */
	size_t count;
	const struct unit *units[];
};

struct program {
	struct blob text; /* Empty for a binary or a linked program. */
	bool is_spirv;
	struct byte_writer constants;
	const struct recipe *recipe;
};

static struct handle_map programs;
static struct handle_map binaries; /* Recipes by the hash of a binary that the program has asked for. */

static struct program *find_program(cl_program handle)
{
	lock_acquire(&capture.lock);
	struct program *program = capture.is_over ? NULL : handle_map_get(&programs, handle);
	lock_release(&capture.lock);
	return program;
}

static void free_program(struct program *program)
{
	if (program) {
		free(program->text.data);
		free(program->constants.data);
	}
	free(program);
}

/* Takes the text. What was known under the handle is of a program that is gone. */
static cl_program remember(cl_program handle, struct program known)
{
	struct program *program = handle && !capture.is_over ? malloc(sizeof *program) : NULL;
	if (program)
		*program = known;
	else
		free(known.text.data);
	lock_acquire(&capture.lock);
	free_program(handle_map_get(&programs, handle));
	if (!handle_map_set(&programs, handle, program))
		free_program(program);
	lock_release(&capture.lock);
	return handle;
}

static cl_program hook_clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                                 const size_t *lengths, cl_int *error)
{
	cl_program handle = below.clCreateProgramWithSource(context, count, texts, lengths, error);
	struct byte_writer text = { 0 };
	for (cl_uint i = 0; handle && i < count; i++)
		write_bytes(&text, texts[i],
		            strnlen(texts[i], lengths && lengths[i] ? lengths[i] : PTRDIFF_MAX));
	return remember(handle, (struct program){ .text = { text.data, text.failed ? 0 : text.size } });
}

static cl_program hook_clCreateProgramWithIL(cl_context context, const void *il, size_t size, cl_int *error)
{
	cl_program handle = below.clCreateProgramWithIL(context, il, size, error);
	struct program program = { .is_spirv = true };
	if (handle)
		blob_copy(&program.text, (struct span){ il, size });
	return remember(handle, program);
}

static const void *key_of_binary(const void *binary, size_t size)
{
	return (const void *)(uintptr_t)hash64(binary, size);
}

static cl_program hook_clCreateProgramWithBinary(cl_context context, cl_uint count,
                                                 const cl_device_id *devices, const size_t *sizes,
                                                 const unsigned char **given, cl_int *statuses, cl_int *error)
{
	bool has_binary = count && sizes && given && given[0];
	const void *key = has_binary ? key_of_binary(given[0], sizes[0]) : NULL;
	lock_acquire(&capture.lock);
	const struct recipe *recipe = handle_map_get(&binaries, key);
	lock_release(&capture.lock);
	if (recipe || !has_binary || !capture.refuses_binaries || capture.is_over)
		return remember(below.clCreateProgramWithBinary(context, count, devices, sizes, given,
		                                                statuses, error),
		                (struct program){ .recipe = recipe });
	for (cl_uint i = 0; statuses && i < count; i++)
		statuses[i] = CL_INVALID_BINARY;
	if (error)
		*error = CL_INVALID_BINARY;
	return NULL;
}

/* Libraries build from source once, and from then on from the binary. */
static cl_int hook_clGetProgramInfo(cl_program handle, cl_program_info name, size_t size, void *value,
                                    size_t *size_ret)
{
	enum { MOST_DEVICES = 256 };
	cl_int error = below.clGetProgramInfo(handle, name, size, value, size_ret);
	const struct program *program =
		!error && value && name == CL_PROGRAM_BINARIES ? find_program(handle) : NULL;
	size_t sizes[MOST_DEVICES], bytes;
	if (!program || !program->recipe ||
	    below.clGetProgramInfo(handle, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &bytes))
		return error;
	void *const *given = value;
	lock_acquire(&capture.lock);
	for (size_t i = 0; i < bytes / sizeof *sizes; i++)
		if (given[i])
			handle_map_set(&binaries, key_of_binary(given[i], sizes[i]), (void *)program->recipe);
	lock_release(&capture.lock);
	return CL_SUCCESS;
}

static cl_int hook_clSetProgramSpecializationConstant(cl_program handle, cl_uint id, size_t size,
                                                      const void *value)
{
	cl_int error = below.clSetProgramSpecializationConstant(handle, id, size, value);
	struct program *program = error ? NULL : find_program(handle);
	if (program) {
		write_format(&program->constants,
		             "%s{\"id\": %u, \"value\": ", program->constants.size ? ", " : "", id);
		write_json_hex(&program->constants, (struct span){ value, size });
		write_format(&program->constants, "}");
	}
	return error;
}

static char *without_folders(const char *options)
{
	struct byte_writer kept = { 0 };
	for (struct build_option option; build_option_next(&options, &option);)
		if (option.letter != 'I')
			write_format(&kept, "%s%.*s", kept.size ? " " : "", (int)option.text.size,
			             (const char *)option.text.data);
	write_bytes(&kept, "", 1);
	if (!kept.failed)
		return (char *)kept.data;
	free(kept.data);
	return NULL;
}

/* Before the driver's call, whose callback may already launch. */
static void remember_unit(cl_program handle, const char *options, const struct given_header *headers,
                          size_t header_count)
{
	struct program *program = find_program(handle);
	if (!program || !program->text.size)
		return;
	options = options ? options : "";
	struct recipe *recipe = malloc(sizeof *recipe + sizeof(struct unit *) + sizeof(struct unit));
	program->recipe = recipe;
	if (!recipe)
		return;
	struct unit *unit = (struct unit *)&recipe->units[1];
	*recipe = (struct recipe){ .count = 1 };
	recipe->units[0] = unit;
	*unit = (struct unit){ .options = without_folders(options) };
	struct byte_writer *constants = &program->constants;
	unit->constants = strndup(constants->size ? (const char *)constants->data : "", constants->size);
	bool ok = program->is_spirv ? blob_copy(&unit->spirv, blob_span(program->text))
	                            : gather_sources(&unit->sources, blob_span(program->text), options,
	                                             headers, header_count);
	if (!ok || !unit->options || !unit->constants || constants->failed)
		recipe->count = 0;
}

static cl_int hook_clBuildProgram(cl_program handle, cl_uint count, const cl_device_id *devices,
                                  const char *options, program_callback notify, void *data)
{
	remember_unit(handle, options, NULL, 0);
	return below.clBuildProgram(handle, count, devices, options, notify, data);
}

static cl_int hook_clCompileProgram(cl_program handle, cl_uint count, const cl_device_id *devices,
                                    const char *options, cl_uint header_count,
                                    const cl_program *header_handles, const char **names,
                                    program_callback notify, void *data)
{
	struct given_header *headers = calloc((size_t)header_count + 1, sizeof *headers);
	size_t known = 0;
	for (cl_uint i = 0; headers && header_handles && names && i < header_count; i++) {
		const struct program *header = find_program(header_handles[i]);
		if (header && names[i])
			headers[known++] = (struct given_header){ names[i], blob_span(header->text) };
	}
	remember_unit(handle, options, headers, known);
	free(headers);
	return below.clCompileProgram(handle, count, devices, options, header_count, header_handles, names,
	                              notify, data);
}

/* NULL unless every input has a recipe. */
static struct recipe *join_recipes(cl_uint count, const cl_program *inputs, const char *options)
{
	size_t units = 0;
	for (cl_uint i = 0; i < count; i++) {
		const struct program *input = find_program(inputs[i]);
		if (!input || !input->recipe || !input->recipe->count)
			return NULL;
		units += input->recipe->count;
	}
	struct recipe *recipe = malloc(sizeof *recipe + units * sizeof(struct unit *) + strlen(options) + 1);
	if (!recipe)
		return NULL;
	*recipe = (struct recipe){ .link_options =
		                           memcpy(&recipe->units[units], options, strlen(options) + 1) };
	for (cl_uint i = 0; i < count; i++) {
		const struct program *input = find_program(inputs[i]);
		for (size_t j = 0; input && j < input->recipe->count && recipe->count < units; j++)
			recipe->units[recipe->count++] = input->recipe->units[j];
	}
	return recipe;
}

static cl_program hook_clLinkProgram(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const char *options, cl_uint input_count, const cl_program *inputs,
                                     program_callback notify, void *data, cl_int *error)
{
	cl_program handle = below.clLinkProgram(context, count, devices, options, input_count, inputs, notify,
	                                        data, error);
	if (!handle)
		return NULL;
	return remember(handle, (struct program){ .recipe = join_recipes(input_count, inputs,
	                                                                 options ? options : "") });
}

static bool save_file(const char *folder, const char *name, struct blob contents,
                      struct byte_writer *manifest)
{
	char path[320];
	snprintf(path, sizeof path, "%s/%s", folder, name);
	write_json_text(manifest, path);
	return capture_write(path, blob_span(contents));
}

static bool save_unit(const struct unit *unit, size_t index, struct byte_writer *manifest)
{
	char folder[32] = "source";
	if (index)
		snprintf(folder, sizeof folder, "source%zu", index + 1);
	write_format(manifest, "%s\n  {\"options\": ", index ? "," : "");
	write_json_text(manifest, unit->options);
	bool ok;
	if (unit->spirv.size) {
		write_format(manifest, ", \"constants\": [%s], \"spirv\": ", unit->constants);
		ok = save_file(folder, "program.spv", unit->spirv, manifest);
	} else {
		const struct source_file *files = unit->sources.files;
		write_format(manifest, ", \"source\": ");
		ok = save_file(folder, files[0].name, files[0].text, manifest);
		write_format(manifest, ", \"headers\": [");
		for (size_t i = 1; ok && i < unit->sources.count; i++) {
			write_format(manifest, "%s", i > 1 ? ", " : "");
			ok = save_file(folder, files[i].name, files[i].text, manifest);
		}
		write_format(manifest, "]");
	}
	write_format(manifest, "}");
	if (unit->sources.unfollowed)
		capture_warn("found no file for '#include %s'; if the kernel needs it, copy it into %s/%s",
		             unit->sources.unfollowed, capture.folder, folder);
	return ok;
}

bool save_program(cl_program handle, struct byte_writer *manifest)
{
	const struct program *program = find_program(handle);
	const struct recipe *recipe = program ? program->recipe : NULL;
	if (!recipe)
		return capture_fail("its program came as a binary, so there is no source to save; empty the "
		                    "program's kernel cache, or try --refuse-binaries");
	if (!recipe->count)
		return capture_fail("its program has more headers than memory or the limit of 4096 allows");
	if (recipe->link_options) {
		write_format(manifest, " \"link_options\": ");
		write_json_text(manifest, recipe->link_options);
		write_format(manifest, ",\n");
	}
	write_format(manifest, " \"programs\": [");
	for (size_t i = 0; i < recipe->count; i++)
		if (!save_unit(recipe->units[i], i, manifest))
			return false;
	write_format(manifest, "\n ],\n");
	return true;
}

void program_hooks_install(cl_icd_dispatch *table)
{
	INSTALL(clCreateProgramWithSource);
	INSTALL(clCreateProgramWithIL);
	INSTALL(clCreateProgramWithBinary);
	INSTALL(clGetProgramInfo);
	INSTALL(clSetProgramSpecializationConstant);
	INSTALL(clBuildProgram);
	INSTALL(clCompileProgram);
	INSTALL(clLinkProgram);
}
