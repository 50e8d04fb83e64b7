/* Finds what type of numbers each argument's memory holds, and reports on how they differ. */
#include "cli/replay/trial.h"

#include "cli/values/kernel_types.h"

#include <stdlib.h>
#include <string.h>

struct output {
	char *name;
	struct value_type type;
	bool is_normalised, is_untyped;
	size_t root, start, bytes;
};

static char *argument_name(const struct stage *stage, cl_uint index)
{
	char *name = argument_text(stage->kernel, index, CL_KERNEL_ARG_NAME);
	const char *saved = stage->launch->arguments[index].name;
	if (*name)
		return name;
	free(name);
	return saved ? format_text("%s", saved) : format_text("%u", index);
}

/*
 * For typedefs and structs. The compiler runs at most once for each program, and keeps its answer in `types`.
 */
static struct value_type ask_compiler(const struct stage *stage, cl_uint index, const char *type_name,
                                      json_t **types)
{
	struct value_type type = { 0 };
	for (size_t i = 0; !type.numbers && i < stage->launch->program_count; i++) {
		const struct saved_program *program = &stage->launch->programs[i];
		if (!program->source)
			continue;
		char *options = trial_options(stage, program);
		const struct kernel_source source = { stage->context, stage->device, program->source, options,
			                              stage->launch->kernel };
		if (!types[i] && !(types[i] = kernel_types_ask(&source)))
			types[i] = json_null();
		type = kernel_types_layout(&source, json_array_get(types[i], index), type_name);
		free(options);
	}
	return type;
}

/* What --type says of the argument, by its name or index; or NULL. */
static const char *stated_type(const struct words *types, const char *name, cl_uint index, bool *used)
{
	char number[16];
	snprintf(number, sizeof number, "%u", index);
	const char *found = NULL;
	for (size_t i = 0; i < types->count; i++) {
		const char *item = types->items[i];
		size_t length = strcspn(item, "=");
		if ((length == strlen(name) && !strncmp(item, name, length)) ||
		    (length == strlen(number) && !strncmp(item, number, length))) {
			found = item + length + 1;
			used[i] = true;
		}
	}
	return found;
}

static void find_type(struct output *output, const struct stage *stage, cl_uint index, json_t **types)
{
	const struct saved_memory *memory = &stage->launch->memory[stage->launch->arguments[index].memory];
	if (memory->type == MEMORY_IMAGE) {
		output->type = channel_type_of(memory->format, &output->is_normalised);
		return;
	}
	char *type_name = argument_text(stage->kernel, index, CL_KERNEL_ARG_TYPE_NAME);
	output->type = value_type_named(type_name);
	/* What the launch leaves alone is equal in any type. */
	if (!output->type.numbers && stage->launch->memory[output->root].output.size)
		output->type = ask_compiler(stage, index, type_name, types);
	free(type_name);
}

static void place_output(struct output *output, const struct stage *stage, cl_uint index)
{
	const struct saved_launch *launch = stage->launch;
	const struct saved_memory *memory = &launch->memory[launch->arguments[index].memory];
	output->root = saved_memory_place(memory, &output->start, &output->bytes) - launch->memory;
}

bool outputs_find(struct outputs *outputs, const struct stage *stage)
{
	const struct saved_launch *launch = stage->launch;
	const struct words *stated = &stage->trial->options->types;
	json_t **types = allocate(launch->program_count, sizeof *types);
	bool *used = allocate(stated->count, sizeof *used), ok = true;
	for (cl_uint i = 0; i < launch->argument_count; i++) {
		if (launch->arguments[i].kind != SAVED_MEMORY)
			continue;
		struct output *output = APPEND(outputs->list, outputs->count);
		output->name = argument_name(stage, i);
		place_output(output, stage, i);
		const char *type_name = stated_type(stated, output->name, i, used);
		if (type_name)
			output->type = value_type_named(type_name);
		else
			find_type(output, stage, i, types);
		if ((output->is_untyped = !output->type.numbers || output->type.bytes > output->bytes)) {
			value_type_free(&output->type);
			output->type = value_type_named("uchar");
		}
		/* A pointer into SVM may be indexed backwards. */
		size_t skipped = launch->arguments[i].offset % output->type.bytes;
		output->start += skipped;
		output->bytes -= skipped;
	}
	for (size_t i = 0; ok && i < stated->count; i++)
		ok = used[i] || fail("--type %s names no buffer or image of the kernel", stated->items[i]);
	for (size_t i = 0; i < launch->program_count; i++)
		json_decref(types[i]);
	free(types);
	free(used);
	return ok;
}

/* As in "out[12].position[1] is 3, not 4". */
static json_t *first_wrong(const struct output *output, const struct difference *difference)
{
	const struct member *member = difference->member;
	if (!member)
		return json_null();
	char component[24] = "";
	if (member->count > 1)
		snprintf(component, sizeof component, "[%zu]", difference->component);
	char *text = format_text("%s[%zu]%s%s%s is %s, not %s", output->name, difference->index,
	                         *member->name ? "." : "", member->name, component,
	                         scalar_text(member->scalar, difference->actual).text,
	                         scalar_text(member->scalar, difference->expected).text);
	json_t *value = json_text(text);
	free(text);
	return value;
}

/* Bytes after the last whole value, as of a struct that ends in an open array, must be equal. */
static size_t wrong_in_tail(const struct comparison *comparison)
{
	size_t wrong = 0;
	for (size_t i = comparison->bytes - comparison->bytes % comparison->type->bytes;
	     i < comparison->bytes; i++)
		wrong += comparison->expected[i] != comparison->actual[i];
	return wrong;
}

bool outputs_judge(const struct outputs *outputs, const struct stage *stage, json_t *result)
{
	json_t *list = json_array();
	bool all_match = true;
	for (const struct output *output = outputs->list; output < outputs->list + outputs->count; output++) {
		const struct saved_memory *root = &stage->launch->memory[output->root];
		const struct comparison comparison = {
			.type = &output->type,
			.allows_one_step = output->is_normalised,
			.before = (const uint8_t *)root->input.data + output->start,
			.expected = (const uint8_t *)(root->output.size ? root->output : root->input).data +
			            output->start,
			.actual = (const uint8_t *)stage->memory[output->root].result + output->start,
			.bytes = output->bytes,
		};
		struct difference difference = compare_values(&comparison, &stage->trial->options->tolerance);
		difference.wrong += wrong_in_tail(&comparison);
		all_match &= !difference.wrong;
		if (difference.wrong || memcmp(comparison.before, comparison.expected, comparison.bytes) != 0)
			json_array_append_new(
				list,
				json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "name", json_text(output->name),
			                  "type", json_text(output->is_untyped ? NULL : output->type.name),
			                  "numbers", json_count(difference.numbers), "wrong",
			                  json_count(difference.wrong), "largest_error",
			                  json_figure(difference.largest_error), "first_wrong",
			                  first_wrong(output, &difference)));
	}
	json_put(result, "outputs", list);
	return all_match;
}

void outputs_free(struct outputs *outputs)
{
	for (size_t i = 0; i < outputs->count; i++) {
		free(outputs->list[i].name);
		value_type_free(&outputs->list[i].type);
	}
	free(outputs->list);
}
