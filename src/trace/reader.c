#include "trace/reader.h"

#include "trace/json_stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_BYTES = 32, TEXT_BYTES = TRACE_MAX_TEXT + 8 };

struct parser {
	struct json_stream json;
	struct trace_record record;
	char name[TEXT_BYTES], texts[TRACE_ARGUMENTS][TEXT_BYTES];
	struct trace_counter counters[TRACE_MAX_COUNTERS];
	char counter_names[TRACE_MAX_COUNTERS][TRACE_MAX_COUNTER_NAME + 8];
};

static int64_t read_number(struct json_stream *json, unsigned decimals, int64_t min, int64_t max)
{
	bool negative;
	uint64_t size = json_stream_number(json, decimals, &negative);
	if (size > (negative ? -(uint64_t)min : (uint64_t)max)) {
		json_stream_fail(json, "a number is out of range");
		return 0;
	}
	return negative ? -(int64_t)size : (int64_t)size;
}

static void read_counters(struct parser *parser)
{
	char name[sizeof parser->counter_names[0]];
	for (size_t i = 0; json_stream_member(&parser->json, i, name, sizeof name); i++) {
		if (i == TRACE_MAX_COUNTERS) {
			json_stream_fail(&parser->json, "a command has too many counters");
			return;
		}
		bool negative;
		parser->counters[i].name = memcpy(parser->counter_names[i], name, sizeof name);
		parser->counters[i].value = json_stream_number(&parser->json, 0, &negative);
		parser->record.counter_count = i + 1;
		if (negative)
			json_stream_fail(&parser->json, "a counter is negative");
	}
}

static void read_argument(struct parser *parser, const char *key)
{
	for (size_t i = 0; i < TRACE_ARGUMENTS; i++) {
		if (strcmp(trace_arguments[i].key, key) != 0)
			continue;
		void *member = (char *)&parser->record + trace_arguments[i].offset;
		if (trace_arguments[i].is_text) {
			json_stream_string(&parser->json, parser->texts[i], TEXT_BYTES);
			*(const char **)member = parser->texts[i];
		} else {
			int64_t min = member == &parser->record.status ? INT32_MIN : 0;
			*(int64_t *)member = read_number(&parser->json, 0, min, INT64_MAX);
		}
		return;
	}
	if (!strcmp(key, "counters"))
		read_counters(parser);
	else
		json_stream_skip(&parser->json);
}

static enum trace_kind read_kind(struct json_stream *json)
{
	char category[KEY_BYTES];
	json_stream_string(json, category, sizeof category);
	enum trace_kind kind = 0;
	while (kind < TRACE_KINDS && strcmp(trace_kinds[kind].category, category) != 0)
		kind++;
	return kind;
}

/* An event of no known kind gets TRACE_KINDS. */
static void read_record(struct parser *parser)
{
	struct json_stream *json = &parser->json;
	struct trace_record *record = &parser->record;
	*record = (struct trace_record){ .kind = TRACE_KINDS,
		                         .name = parser->name,
		                         .counters = parser->counters };
	parser->name[0] = '\0';
	char key[KEY_BYTES];
	for (size_t i = 0; json_stream_member(json, i, key, sizeof key); i++) {
		if (!strcmp(key, "cat"))
			record->kind = read_kind(json);
		else if (!strcmp(key, "name"))
			json_stream_string(json, parser->name, TEXT_BYTES);
		else if (!strcmp(key, "pid"))
			record->pid = read_number(json, 0, 0, INT32_MAX);
		else if (!strcmp(key, "tid"))
			record->track = read_number(json, 0, 0, UINT32_MAX);
		else if (!strcmp(key, "ts"))
			record->start_ns = read_number(json, 3, 0, TRACE_MAX_NS - 1);
		else if (!strcmp(key, "dur"))
			record->duration_ns = read_number(json, 3, 0, TRACE_MAX_NS - 1);
		else if (!strcmp(key, "bind_id"))
			record->flow = read_number(json, 0, 0, INT64_C(1) << 53);
		else if (!strcmp(key, "args"))
			for (size_t j = 0; json_stream_member(json, j, key, sizeof key); j++)
				read_argument(parser, key);
		else
			json_stream_skip(json);
	}
}

static struct trace_result read_records(struct parser *parser, trace_visitor *visit, void *context)
{
	static const char foreign[] = "this is not a ChronoCL trace";
	struct json_stream *json = &parser->json;
	const struct trace_record *record = &parser->record;
	if (json_stream_peek(json) == EOF)
		return (struct trace_result){ .ending = TRACE_CUT_OFF };
	if (!json_stream_take(json, '['))
		return (struct trace_result){ TRACE_DAMAGED, foreign, json->line };
	for (size_t i = 0; !json_stream_take(json, ']'); i++) {
		if (i && !json_stream_take(json, ','))
			json_stream_fail(json, "a comma was expected");
		read_record(parser);
		if (json->error && json_stream_on_last_line(json) && (i || record->kind == TRACE_PROCESS))
			return (struct trace_result){ .ending = TRACE_CUT_OFF };
		if (!i && (record->kind != TRACE_PROCESS || !record->version))
			return (struct trace_result){ TRACE_DAMAGED, foreign, json->line };
		if (record->version > TRACE_VERSION)
			json_stream_fail(json, "the format is newer than this release of chronocl");
		if (json->error)
			return (struct trace_result){ TRACE_DAMAGED, json->error, json->line };
		if (record->kind != TRACE_KINDS && !visit(context, record))
			return (struct trace_result){ .ending = TRACE_STOPPED };
	}
	if (json_stream_peek(json) != EOF)
		return (struct trace_result){ TRACE_DAMAGED, "there is more after the end of the trace",
			                      json->line };
	return (struct trace_result){ .ending = TRACE_WHOLE };
}

struct trace_result trace_parse(FILE *file, trace_visitor *visit, void *context)
{
	struct parser *parser = calloc(1, sizeof *parser);
	if (!parser)
		return (struct trace_result){ TRACE_DAMAGED, "there is no memory to read it", 1 };
	parser->json.file = file;
	parser->json.line = 1;
	struct trace_result result = read_records(parser, visit, context);
	if (ferror(file))
		result = (struct trace_result){ TRACE_DAMAGED, strerror(errno), parser->json.line };
	free(parser);
	return result;
}
