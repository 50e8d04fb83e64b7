/* The sizes of launches, which a trace has as texts. */
#include "cli/report/summary.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SHAPES = 32 };

struct summary_row *shape_row_for(struct summary_row *kernel, const struct trace_record *launch)
{
	if (!launch->global_size || !launch->local_size)
		return NULL;
	size_t length = strlen(launch->global_size);
	for (size_t i = 0; i < kernel->shape_count; i++) {
		const char *name = kernel->shapes[i]->name;
		if (i == MOST_SHAPES || (!strncmp(name, launch->global_size, length) && name[length] == '/' &&
		                         !strcmp(name + length + 1, launch->local_size)))
			return kernel->shapes[i];
	}
	struct summary_row *row = allocate(1, sizeof *row);
	row->kind = TRACE_KERNEL;
	row->name = kernel->shape_count == MOST_SHAPES
	                    ? format_text("other sizes")
	                    : format_text("%s/%s", launch->global_size, launch->local_size);
	return *APPEND(kernel->shapes, kernel->shape_count) = row;
}

/* Moves past the number and the character after it. */
static uint64_t take_number(const char **text)
{
	char *end;
	uint64_t number = strtoull(*text, &end, 10);
	*text = end + (*end != '\0');
	return number;
}

uint64_t launch_group_count(const struct trace_record *launch)
{
	const char *global = launch->global_size, *local = launch->local_size;
	/* The layer does not learn what size a driver has chosen. */
	uint64_t groups = global && local && strcmp(local, "auto") != 0;
	while (groups && *global) {
		uint64_t items = take_number(&global);
		groups *= divide_up(items, max_u64(take_number(&local), 1));
	}
	return groups;
}

uint64_t launch_buffer_bytes(const struct trace_record *launch)
{
	uint64_t bytes = 0;
	for (const char *sizes = launch->buffer_sizes; sizes && *sizes;)
		bytes += take_number(&sizes);
	return bytes;
}
