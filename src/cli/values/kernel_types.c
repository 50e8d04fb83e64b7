#include "cli/values/kernel_types.h"

#include "abi/private_info.h"
#include "build/options.h"
#include "cli/installed.h"
#include "util/file.h"
#include "util/process.h"

#include <stdlib.h>
#include <string.h>

enum { COMPILER_SECONDS = 600, COMPILER_GIB = 8 };

static json_t *run_compiler(const char *const *argv, const char *text)
{
	int files[] = { file_in_memory("source", (struct span){ (const void *)text, strlen(text) }),
		        file_in_memory("types", (struct span){ 0 }), -1 };
	struct process_result result = process_run(&(struct process){
		.path = argv[0],
		.argv = argv,
		.files = files,
		.file_count = ARRAY_SIZE(files),
		.max_seconds = COMPILER_SECONDS,
		.max_resident_bytes = (uint64_t)COMPILER_GIB << 30,
	});
	struct blob output = { 0 };
	bool ok = result.end == PROCESS_EXITED && !result.code && file_read(files[1], SIZE_MAX, &output);
	json_t *types = ok ? json_loadb(output.data, output.size, 0, NULL) : NULL;
	free(output.data);
	file_close(files[0]);
	file_close(files[1]);
	return types;
}

json_t *kernel_types_ask(const struct kernel_source *source)
{
	char *compiler = installed_file(INSTALL_LIBEXEC, "chronocl-cc");
	char *kernel = format_text(PRINT_TYPES_OF "%s", source->kernel);
	const char *first[] = { compiler, "build", "-o", "/dev/null", "/dev/fd/0", "--" };
	/* Programs often choose their types by these macros. */
	const char *no_doubles[] = { "-cl-ext=-cl_khr_fp64,-__opencl_c_fp64", "-U__opencl_c_fp64" };
	const char *last[] = { PRINT_TYPES_OPTIONS, kernel, NULL };
	struct options options;
	json_t *types = NULL;
	if (!options_parse(&options, source->options, STEP_BUILD) && compiler) {
		const char **argv = allocate(ARRAY_SIZE(first) + options.count + ARRAY_SIZE(no_doubles) +
		                                     ARRAY_SIZE(last),
		                             sizeof *argv);
		const char **end = mempcpy(argv, first, sizeof first);
		/* -g would cut the debug information down to line tables. */
		for (const char **word = options.words; *word; word++)
			if (strcmp(*word, "-g") != 0)
				*end++ = *word;
		if (!device_number(source->device, CL_DEVICE_DOUBLE_FP_CONFIG))
			end = mempcpy(end, no_doubles, sizeof no_doubles);
		memcpy(end, last, sizeof last);
		types = run_compiler(argv, source->text);
		free(argv);
	}
	options_finish(&options);
	free(kernel);
	free(compiler);
	return types;
}

static bool add_numbers(struct value_type *type, const json_t *description, const char *path, size_t offset)
{
	const json_t *element = json_object_get(description, "of"),
		     *members = json_object_get(description, "members");
	size_t count = element ? count_member(description, "count") : 1;
	const struct scalar *scalar = scalar_named(text_member(element ? element : description, "name"));
	if (scalar) {
		value_type_add(type, path, scalar, offset, count);
		return count;
	}
	bool ok = element || members;
	for (size_t i = 0; ok && element && i < count; i++) {
		char *inner = format_text("%s[%zu]", path, i);
		ok = add_numbers(type, element, inner, offset + i * count_member(element, "bytes"));
		free(inner);
	}
	for (size_t i = 0; ok && i < json_array_size(members); i++) {
		const json_t *member = json_array_get(members, i);
		char *inner = format_text("%s%s%s", path, *path && *text_member(member, "name") ? "." : "",
		                          text_member(member, "name"));
		ok = add_numbers(type, json_object_get(member, "type"), inner,
		                 offset + count_member(member, "offset"));
		free(inner);
	}
	return ok;
}

/* A GPU has a compiler of its own. That lays types out by the same rules, but defines other macros. */
static bool device_agrees(const struct kernel_source *source, const struct value_type *type)
{
	if (device_number(source->device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU)
		return true;
	const char *text[] = { source->text,
		               format_text("\n\ntypedef char chronocl_check[sizeof(%s) == %zu ? 1 : -1];\n",
		                           type->name, type->bytes) };
	cl_program program = clCreateProgramWithSource(source->context, ARRAY_SIZE(text), text, NULL, NULL);
	bool agrees = program && !clBuildProgram(program, 0, NULL, source->options, NULL, NULL);
	if (program)
		clReleaseProgram(program);
	free((char *)text[1]);
	return agrees;
}

struct value_type kernel_types_layout(const struct kernel_source *source, const json_t *description,
                                      const char *type_name)
{
	struct value_type type = { .name = format_text("%.*s", (int)strcspn(type_name, "*"), type_name),
		                   .bytes = count_member(description, "bytes") };
	if (!add_numbers(&type, description, "", 0) || !type.numbers || !device_agrees(source, &type))
		value_type_free(&type);
	return type;
}
