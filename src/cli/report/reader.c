/* Traces run to gigabytes and may be cut anywhere, so they are read as a stream, in fixed memory. */
#include "cli/report/reader.h"

#include "cli/output.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_parse.h>

enum { KEY_BYTES = TRACE_MAX_COUNTER_NAME + 8, TEXT_BYTES = TRACE_MAX_TEXT + 8, PIECE_BYTES = 1 << 16 };

/* What the values at hand are members of. */
enum level { IN_FILE, IN_LIST, IN_RECORD, IN_ARGUMENTS, IN_COUNTERS };

static const char foreign[] = "this is not a ChronoCL trace";

struct parser {
	trace_visitor *visit;
	void *context;
	const char *damage;
	bool is_stopped, is_closed;
	uint64_t records;

	enum level level;
	uint64_t skipped_depth; /* Within a value that has no meaning here. */
	char key[KEY_BYTES];
	struct trace_record record; /* An event of no known kind has TRACE_KINDS. */
	char name[TEXT_BYTES], texts[TRACE_ARGUMENTS][TEXT_BYTES];
	struct trace_counter counters[TRACE_MAX_COUNTERS];
	char counter_names[TRACE_MAX_COUNTERS][KEY_BYTES];
};

static int refuse(struct parser *parser, const char *damage)
{
	parser->damage = damage;
	return false;
}

static char *copy_cut(char *to, size_t size, const void *from, size_t length)
{
	*(char *)mempcpy(to, from, min_u64(length, size - 1)) = '\0';
	return to;
}

static bool is_counter(const struct parser *parser)
{
	return parser->level == IN_COUNTERS ||
	       (parser->level == IN_ARGUMENTS && parser->record.kind == TRACE_COUNTER_STEP);
}

/* Where the value at hand goes. All are zero if it is of no interest. */
struct member {
	int64_t *number;
	double scale, least, most;
	char *room;
	const char **text;
};

static struct member find_member(struct parser *parser)
{
	struct trace_record *record = &parser->record;
	const char *key = parser->key;
	for (size_t i = 0; parser->level == IN_ARGUMENTS && i < TRACE_ARGUMENTS; i++) {
		if (trace_arguments[i].key[0] != key[0] || strcmp(trace_arguments[i].key, key) != 0)
			continue;
		void *member = (char *)record + trace_arguments[i].offset;
		if (trace_arguments[i].is_text)
			return (struct member){ .room = parser->texts[i], .text = member };
		return (struct member){ member, 1, member == &record->status ? INT32_MIN : 0,
			                .most = 0x1p63 };
	}
	if (parser->level != IN_RECORD)
		return (struct member){ 0 };
	if (!strcmp(key, "ts") || !strcmp(key, "dur"))
		return (struct member){ *key == 't' ? &record->start_ns : &record->duration_ns, 1000,
			                .most = TRACE_MAX_NS };
	if (!strcmp(key, "name"))
		return (struct member){ .room = parser->name, .text = &record->name };
	if (!strcmp(key, "pid"))
		return (struct member){ &record->pid, 1, .most = 0x1p31 };
	if (!strcmp(key, "tid"))
		return (struct member){ &record->track, 1, .most = 0x1p32 };
	return strcmp(key, "bind_id") ? (struct member){ 0 }
	                              : (struct member){ &record->flow, 1, .most = 0x1p53 };
}

/* For a value that is not of the type which its place asks for, if it asks for one. */
static int pass_over(void *context)
{
	struct parser *parser = context;
	if (parser->skipped_depth)
		return true;
	if (parser->level < IN_RECORD)
		return refuse(parser, parser->records ? "an object was expected" : foreign);
	struct member member = find_member(parser);
	if (member.number || is_counter(parser))
		return refuse(parser, "a number was expected");
	return !member.text || refuse(parser, "a string was expected");
}

static int take_boolean(void *context, int value)
{
	(void)value;
	return pass_over(context);
}

static int take_counter(struct parser *parser, long double value)
{
	size_t index = parser->record.counter_count;
	if (index == TRACE_MAX_COUNTERS)
		return refuse(parser, "a command has too many counters");
	if (value < 0 || value > UINT64_MAX)
		return refuse(parser, value < 0 ? "a counter is negative" : "a number is too large");
	parser->counters[index] =
		(struct trace_counter){ memcpy(parser->counter_names[index], parser->key, KEY_BYTES), value };
	parser->record.counter_count++;
	return true;
}

static int take_number(void *context, const char *digits, size_t length)
{
	struct parser *parser = context;
	struct member member = parser->skipped_depth ? (struct member){ 0 } : find_member(parser);
	if (parser->skipped_depth || !(member.number || is_counter(parser)))
		return pass_over(parser);
	char text[KEY_BYTES];
	if (length >= sizeof text)
		return refuse(parser, "a number is too long");
	/* A double would lose the last digits of a time or a count. */
	bool is_short_integer =
		strspn(copy_cut(text, sizeof text, digits, length), "0123456789") == length && length < 20;
	long double value = is_short_integer ? strtoull(text, NULL, 10) : strtold(text, NULL);
	if (is_counter(parser))
		return take_counter(parser, value);
	value = rintl(value * member.scale);
	if (value < member.least || value >= member.most)
		return refuse(parser, value > 0 ? "a number is too large" : "a number is out of range");
	*member.number = value;
	return true;
}

static int take_string(void *context, const unsigned char *text, size_t length)
{
	struct parser *parser = context;
	if (parser->skipped_depth)
		return true;
	if (parser->level == IN_RECORD && !strcmp(parser->key, "cat")) {
		enum trace_kind *kind = &parser->record.kind;
		copy_cut(parser->key, KEY_BYTES, text, length);
		for (*kind = 0; *kind < TRACE_KINDS && strcmp(trace_kinds[*kind].category, parser->key) != 0;)
			++*kind;
		return true;
	}
	struct member member = find_member(parser);
	if (!member.text || is_counter(parser))
		return pass_over(parser);
	*member.text = copy_cut(member.room, TEXT_BYTES, text, length);
	return true;
}

static int take_key(void *context, const unsigned char *text, size_t length)
{
	copy_cut(((struct parser *)context)->key, KEY_BYTES, text, length);
	return true;
}

static int open_level(struct parser *parser, bool is_expected)
{
	if (is_expected && !parser->skipped_depth) {
		parser->level++;
		return true;
	}
	bool may_go_on = pass_over(parser);
	parser->skipped_depth++;
	return may_go_on;
}

static int open_object(void *context)
{
	struct parser *parser = context;
	if (parser->level == IN_LIST)
		parser->record = (struct trace_record){ .kind = TRACE_KINDS,
			                                .name = "",
			                                .counters = parser->counters };
	return open_level(parser,
	                  parser->level == IN_LIST ||
	                          (parser->level == IN_RECORD && !strcmp(parser->key, "args")) ||
	                          (parser->level == IN_ARGUMENTS && !strcmp(parser->key, "counters")));
}

static int open_array(void *context)
{
	return open_level(context, ((struct parser *)context)->level == IN_FILE);
}

static int end_record(struct parser *parser)
{
	const struct trace_record *record = &parser->record;
	if (!parser->records && (record->kind != TRACE_PROCESS || !record->version))
		return refuse(parser, foreign);
	if (record->version > TRACE_VERSION)
		return refuse(parser, "the format is newer than this release of chronocl");
	parser->records++;
	parser->is_stopped = record->kind != TRACE_KINDS && !parser->visit(parser->context, record);
	return !parser->is_stopped;
}

static int close_level(void *context)
{
	struct parser *parser = context;
	if (parser->skipped_depth) {
		parser->skipped_depth--;
		return true;
	}
	parser->is_closed = --parser->level == IN_FILE;
	return parser->level != IN_LIST || end_record(parser);
}

static uint64_t count_line_ends(const char *text, size_t size)
{
	uint64_t count = 0;
	for (const char *end = text + size; (text = memchr(text, '\n', end - text)); text++)
		count++;
	return count;
}

/* A writer that died leaves part of a line and then padding. A file system that lost power leaves zeroes. */
static bool is_on_last_line(FILE *file, off_t offset)
{
	int next = fseeko(file, offset, SEEK_SET) ? EOF : 0;
	while (next != '\n' && next != EOF)
		next = getc(file);
	while (next != EOF && strchr(" \r\n]", next))
		next = getc(file);
	return next == EOF;
}

static struct trace_result explain(const struct parser *parser, bool is_last_line, uint64_t line)
{
	if (parser->is_stopped)
		return (struct trace_result){ .ending = TRACE_STOPPED };
	if (parser->is_closed || parser->damage)
		return (struct trace_result){ TRACE_DAMAGED,
			                      parser->is_closed ? "there is more after the end of the trace"
			                                        : parser->damage,
			                      line };
	bool is_ours = parser->records || parser->record.kind == TRACE_PROCESS;
	if (is_ours && is_last_line)
		return (struct trace_result){ .ending = TRACE_CUT_OFF };
	return (struct trace_result){ TRACE_DAMAGED, is_ours ? "this is not valid JSON" : foreign, line };
}

static struct trace_result read_file(struct parser *parser, yajl_handle json, FILE *file)
{
	char piece[PIECE_BYTES];
	uint64_t line = 1;
	for (size_t size; (size = fread(piece, 1, sizeof piece, file));
	     line += count_line_ends(piece, size)) {
		if (yajl_parse(json, (const unsigned char *)piece, size) == yajl_status_ok)
			continue;
		size_t fault = max_u64(min_u64(yajl_get_bytes_consumed(json), size), 1) - 1;
		return explain(parser,
		               !parser->is_stopped && is_on_last_line(file, ftello(file) - size + fault),
		               line + count_line_ends(piece, fault));
	}
	if (ferror(file))
		return (struct trace_result){ TRACE_DAMAGED, strerror(errno), line };
	return (struct trace_result){ .ending = parser->is_closed ? TRACE_WHOLE : TRACE_CUT_OFF };
}

struct trace_result trace_parse(FILE *file, trace_visitor *visit, void *context)
{
	static const yajl_callbacks callbacks = {
		.yajl_null = pass_over,
		.yajl_boolean = take_boolean,
		.yajl_number = take_number,
		.yajl_string = take_string,
		.yajl_start_map = open_object,
		.yajl_map_key = take_key,
		.yajl_end_map = close_level,
		.yajl_start_array = open_array,
		.yajl_end_array = close_level,
	};
	struct parser *parser = allocate(1, sizeof *parser);
	parser->visit = visit;
	parser->context = context;
	parser->record.kind = TRACE_KINDS;
	yajl_handle json = yajl_alloc(&callbacks, NULL, parser);
	yajl_config(json, yajl_dont_validate_strings, true);
	struct trace_result result = read_file(parser, json, file);
	yajl_free(json);
	free(parser);
	return result;
}
