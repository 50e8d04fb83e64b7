#include "cli/replay/saved_launch.h"

#include "cli/text_file.h"
#include "layer/capture/format.h"
#include "util/hash.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Sums and products of a few such numbers are checked; none overflows by itself. */
#define LARGEST_NUMBER (INT64_C(1) << 56)

struct reader {
	struct saved_launch *launch;
	const char *folder;
	char place[48]; /* In the manifest, as in "memory[2]: ". */
};

static bool refuse(const struct reader *reader, const char *format, ...) PRINTF_LIKE(2, 3);
static bool refuse(const struct reader *reader, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *reason = format_list(format, arguments);
	va_end(arguments);
	print_message("%s/" CAPTURE_MANIFEST ": %s%s", reader->folder, reader->place, reason);
	free(reason);
	return false;
}

static bool is_number(const json_t *value)
{
	return json_is_integer(value) && json_integer_value(value) >= 0 &&
	       json_integer_value(value) < LARGEST_NUMBER;
}

static bool read_number(const struct reader *reader, const json_t *object, const char *key, size_t *number)
{
	const json_t *value = json_object_get(object, key);
	*number = json_integer_value(value);
	return is_number(value) || refuse(reader, "\"%s\" must be a whole number, and not negative", key);
}

static bool read_optional(const struct reader *reader, const json_t *object, const char *key, size_t *number)
{
	return !json_object_get(object, key) || read_number(reader, object, key, number);
}

static bool read_code(const struct reader *reader, const json_t *object, const char *key, cl_uint *code)
{
	size_t number;
	if (!read_number(reader, object, key, &number))
		return false;
	*code = number;
	return *code == number || refuse(reader, "\"%s\" is too large", key);
}

static bool read_text(const struct reader *reader, const json_t *object, const char *key, const char **text)
{
	return (*text = json_string_value(json_object_get(object, key))) ||
	       refuse(reader, "\"%s\" must be a string", key);
}

static bool read_hex(const struct reader *reader, const json_t *object, struct blob *bytes)
{
	const char *text = json_string_value(json_object_get(object, "value"));
	size_t length = text ? strlen(text) : 0;
	if (!length || length % 2 || text[strspn(text, "0123456789abcdefABCDEF")])
		return refuse(reader, "\"value\" must be a string with two hexadecimal digits for each byte");
	uint8_t *data = allocate(length / 2, 1);
	for (size_t i = 0; i < length / 2; i++)
		data[i] = strtoul((char[]){ text[2 * i], text[2 * i + 1], '\0' }, NULL, 16);
	*bytes = (struct blob){ data, length / 2 };
	return true;
}

/* `dimensions` is 0 if any number from 1 to 3 will do. */
static bool read_sizes(const struct reader *reader, const json_t *object, const char *key, size_t dimensions,
                       size_t least, size_t sizes[3])
{
	const json_t *list = json_object_get(object, key);
	size_t count = json_array_size(list);
	bool ok = dimensions ? count == dimensions : count && count <= 3;
	for (size_t i = 0; ok && i < count; i++) {
		sizes[i] = json_integer_value(json_array_get(list, i));
		ok = is_number(json_array_get(list, i)) && sizes[i] >= least;
	}
	return ok || refuse(reader, "\"%s\" must list a size of at least %zu for each dimension", key, least);
}

static bool read_range(const struct reader *reader, const char *key, size_t dimensions, struct range *range)
{
	const json_t *manifest = reader->launch->manifest;
	if (!read_sizes(reader, manifest, key, dimensions, dimensions != 0, range->size))
		return false;
	range->dimensions = json_array_size(json_object_get(manifest, key));
	range->items = 1;
	for (unsigned i = 0; i < range->dimensions; i++)
		if (__builtin_mul_overflow(range->items, range->size[i], &range->items))
			return refuse(reader, "\"%s\" is too large", key);
	return true;
}

/* A regular file within the folder. Gives its path for the caller to free, or NULL after a message. */
static char *find_file(const struct reader *reader, const json_t *name, struct stat *status)
{
	const char *text = json_string_value(name);
	if (!text || *text == '/' || !strncmp(text, "../", strlen("../")) || strstr(text, "/../")) {
		refuse(reader, "a file must be named by a path within the folder");
		return NULL;
	}
	char *path = format_text("%s/%s", reader->folder, text);
	if (stat(path, status))
		print_message("the capture is incomplete: cannot read %s: %s", path, strerror(errno));
	else if (!S_ISREG(status->st_mode))
		print_message("the capture is damaged: %s is not a regular file", path);
	else
		return path;
	free(path);
	return NULL;
}

static bool read_whole(const char *path, struct blob *contents)
{
	return file_read_path(path, contents) || fail("cannot read %s: %s", path, strerror(errno));
}

static bool check_hash(const json_t *entry, const char *path, struct blob contents)
{
	const char *wanted = json_string_value(json_object_get(entry, "xxh3"));
	char hash[24];
	snprintf(hash, sizeof hash, "%016" PRIx64, hash64(contents.data, contents.size));
	return !wanted || !strcasecmp(hash, wanted) ||
	       fail("the capture is damaged: %s has changed; if that is meant, remove its \"xxh3\" "
	            "from " CAPTURE_MANIFEST,
	            path);
}

static bool read_contents(const struct reader *reader, const json_t *entry, size_t size,
                          struct blob *contents)
{
	struct stat status;
	char *path = find_file(reader, json_object_get(entry, "file"), &status);
	bool ok = path &&
	          ((uint64_t)status.st_size == size ||
	           fail("the capture is damaged: %s has %jd bytes, and should have %zu", path,
	                (intmax_t)status.st_size, size)) &&
	          read_whole(path, contents) && check_hash(entry, path, *contents) &&
	          (contents->size == size || fail("%s changed while it was read", path));
	free(path);
	return ok;
}

static bool read_spirv(const struct reader *reader, const json_t *object, struct saved_program *program)
{
	const json_t *constants = json_object_get(object, "constants");
	for (size_t i = 0; i < json_array_size(constants); i++) {
		struct saved_constant *constant = APPEND(program->constants, program->constant_count);
		if (!read_code(reader, json_array_get(constants, i), "id", &constant->id) ||
		    !read_hex(reader, json_array_get(constants, i), &constant->value))
			return false;
	}
	return read_whole(program->path, &program->spirv);
}

static bool read_program(const struct reader *reader, const json_t *object, size_t index)
{
	struct saved_program *program = &reader->launch->programs[index];
	const json_t *spirv = json_object_get(object, "spirv"), *headers = json_object_get(object, "headers");
	struct stat status;
	if (!read_text(reader, object, "options", &program->options) ||
	    !(program->path = find_file(reader, spirv ? spirv : json_object_get(object, "source"), &status)))
		return false;
	if (!status.st_size)
		return fail("the capture is damaged: %s is empty", program->path);
	for (size_t i = 0; i < json_array_size(headers); i++) {
		char *path = find_file(reader, json_array_get(headers, i), &status);
		if (!path)
			return false;
		free(path);
	}
	return spirv ? read_spirv(reader, object, program)
	             : (program->source = read_text_file(program->path)) != NULL;
}

static bool read_image(const struct reader *reader, const json_t *object, struct saved_memory *memory)
{
	return read_code(reader, object, "image_type", &memory->image_type) &&
	       read_code(reader, object, "channel_order", &memory->format.image_channel_order) &&
	       read_code(reader, object, "channel_type", &memory->format.image_channel_data_type) &&
	       read_sizes(reader, object, "region", 3, 1, memory->region) &&
	       read_optional(reader, object, "row_pitch", &memory->row_pitch);
}

const struct saved_memory *saved_memory_place(const struct saved_memory *memory, size_t *start, size_t *size)
{
	*start = 0;
	*size = memory->size;
	for (; memory->parent; memory = memory->parent) {
		/* An image's rows may lie apart in its buffer. */
		if (memory->type == MEMORY_IMAGE)
			*size = min_u64(max_u64(*size, memory->row_pitch * memory->region[1]),
			                memory->parent->size);
		*start += memory->origin;
	}
	return memory;
}

static bool read_parent(const struct reader *reader, const json_t *object, size_t index)
{
	struct saved_memory *all = reader->launch->memory, *memory = &all[index];
	size_t parent;
	if (!read_number(reader, object, "parent", &parent) ||
	    !read_optional(reader, object, "origin", &memory->origin))
		return false;
	if (parent >= index || memory->type == MEMORY_SVM || all[parent].type == MEMORY_SVM)
		return refuse(reader, "\"parent\" must be the index of an earlier buffer or image");
	memory->parent = &all[parent];
	return (memory->origin + memory->size <= memory->parent->size &&
	        !(memory->origin && memory->type == MEMORY_IMAGE)) ||
	       refuse(reader, "it does not lie within its parent");
}

static bool read_memory(const struct reader *reader, const json_t *object, size_t index)
{
	struct saved_memory *memory = &reader->launch->memory[index];
	const char *type;
	cl_uint flags;
	if (!read_text(reader, object, "type", &type) ||
	    !read_number(reader, object, "size", &memory->size) ||
	    !read_code(reader, object, "flags", &flags))
		return false;
	memory->flags = flags & (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
	memory->type = !strcmp(type, "image") ? MEMORY_IMAGE
	               : !strcmp(type, "svm") ? MEMORY_SVM
	                                      : MEMORY_BUFFER;
	if (memory->type == MEMORY_BUFFER && strcmp(type, "buffer") != 0)
		return refuse(reader, "\"type\" must be buffer, image or svm");
	if (memory->type == MEMORY_IMAGE && !read_image(reader, object, memory))
		return false;
	if (json_object_get(object, "parent"))
		return read_parent(reader, object, index);
	const json_t *output = json_object_get(object, "output");
	return read_contents(reader, json_object_get(object, "input"), memory->size, &memory->input) &&
	       (!output || read_contents(reader, output, memory->size, &memory->output));
}

static bool read_reference(const struct reader *reader, const json_t *object, struct saved_argument *argument)
{
	const struct saved_launch *launch = reader->launch;
	argument->kind = SAVED_MEMORY;
	if (!read_number(reader, object, "memory", &argument->memory) ||
	    !read_optional(reader, object, "offset", &argument->offset))
		return false;
	if (argument->memory >= launch->memory_count)
		return refuse(reader, "there is no memory %zu", argument->memory);
	const struct saved_memory *memory = &launch->memory[argument->memory];
	return argument->offset < (memory->type == MEMORY_SVM ? memory->size : 1) ||
	       refuse(reader, "\"offset\" must lie within an SVM block");
}

static bool read_argument(const struct reader *reader, const json_t *object, size_t index)
{
	struct saved_argument *argument = &reader->launch->arguments[index];
	const json_t *sampler = json_object_get(object, "sampler");
	argument->name = json_string_value(json_object_get(object, "name"));
	if (json_object_get(object, "memory"))
		return read_reference(reader, object, argument);
	argument->kind = sampler ? SAVED_SAMPLER : json_object_get(object, "size") ? SAVED_SIZE : SAVED_VALUE;
	if (sampler)
		return read_code(reader, sampler, "normalized", &argument->normalized) &&
		       read_code(reader, sampler, "addressing", &argument->addressing) &&
		       read_code(reader, sampler, "filter", &argument->filter);
	return argument->kind == SAVED_SIZE ? read_number(reader, object, "size", &argument->size)
	                                    : read_hex(reader, object, &argument->value);
}

typedef bool item_reader(const struct reader *reader, const json_t *object, size_t index);

static bool read_list(struct reader *reader, const char *key, item_reader *read_item)
{
	const json_t *list = json_object_get(reader->launch->manifest, key);
	reader->place[0] = '\0';
	bool ok = json_is_array(list) || refuse(reader, "\"%s\" must be a list", key);
	for (size_t i = 0; ok && i < json_array_size(list); i++) {
		snprintf(reader->place, sizeof reader->place, "%s[%zu]: ", key, i);
		ok = read_item(reader, json_array_get(list, i), i);
	}
	return ok;
}

static bool read_head(const struct reader *reader)
{
	struct saved_launch *launch = reader->launch;
	const json_t *manifest = launch->manifest, *finished = json_object_get(manifest, "finished");
	json_int_t version = json_integer_value(json_object_get(manifest, CAPTURE_VERSION_KEY));
	if (version < 1 || version > CAPTURE_VERSION)
		return refuse(reader, version < 1 ? "this is not a ChronoCL capture"
		                                  : "the format is newer than this release of chronocl");
	launch->is_finished = json_is_true(finished);
	launch->link_options = json_string_value(json_object_get(manifest, "link_options"));
	if (!read_text(reader, manifest, "kernel", &launch->kernel) ||
	    !read_text(reader, manifest, "driver", &launch->driver) ||
	    !read_text(reader, manifest, "device", &launch->device) ||
	    !read_range(reader, "global_size", 0, &launch->global))
		return false;
	unsigned dimensions = launch->global.dimensions;
	if (!launch->program_count || (launch->program_count > 1 && !launch->link_options))
		return refuse(reader, "\"programs\" must list one, or several with \"link_options\"");
	return (json_is_boolean(finished) || refuse(reader, "\"finished\" must be true or false")) &&
	       (!json_object_get(manifest, "local_size") ||
	        read_range(reader, "local_size", dimensions, &launch->local)) &&
	       (!json_object_get(manifest, "global_offset") ||
	        read_sizes(reader, manifest, "global_offset", dimensions, 0, launch->offset));
}

static json_t *load_manifest(const struct reader *reader)
{
	struct stat status;
	json_t *name = json_string(CAPTURE_MANIFEST);
	char *path = find_file(reader, name, &status), *text = path ? read_text_file(path) : NULL;
	json_error_t error;
	json_t *manifest = text ? json_loads(text, JSON_REJECT_DUPLICATES, &error) : NULL;
	if (text && !manifest)
		print_message("%s, line %d: %s", path, error.line, error.text);
	json_decref(name);
	free(path);
	free(text);
	return manifest;
}

bool saved_launch_read(struct saved_launch *launch, const char *folder)
{
	struct reader reader = { .launch = launch, .folder = folder };
	*launch = (struct saved_launch){ .manifest = load_manifest(&reader) };
	launch->program_count = json_array_size(json_object_get(launch->manifest, "programs"));
	launch->memory_count = json_array_size(json_object_get(launch->manifest, "memory"));
	launch->argument_count = json_array_size(json_object_get(launch->manifest, "arguments"));
	launch->programs = allocate(launch->program_count, sizeof *launch->programs);
	launch->memory = allocate(launch->memory_count, sizeof *launch->memory);
	launch->arguments = allocate(launch->argument_count, sizeof *launch->arguments);
	return launch->manifest && read_head(&reader) && read_list(&reader, "programs", read_program) &&
	       read_list(&reader, "memory", read_memory) && read_list(&reader, "arguments", read_argument);
}

void saved_launch_free(struct saved_launch *launch)
{
	for (size_t i = 0; i < launch->program_count; i++) {
		struct saved_program *program = &launch->programs[i];
		for (size_t j = 0; j < program->constant_count; j++)
			free(program->constants[j].value.data);
		free(program->constants);
		free(program->path);
		free(program->source);
		free(program->spirv.data);
	}
	for (size_t i = 0; i < launch->memory_count; i++) {
		free(launch->memory[i].input.data);
		free(launch->memory[i].output.data);
	}
	for (size_t i = 0; i < launch->argument_count; i++)
		free(launch->arguments[i].value.data);
	free(launch->programs);
	free(launch->memory);
	free(launch->arguments);
	json_decref(launch->manifest);
}
