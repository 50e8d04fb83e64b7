#include "trace/record.h"

#include <string.h>

/* A record with every member at its longest, but for the texts, has fewer bytes than this. */
enum { FRAME_BYTES = 1536, MAX_DIGITS = 20 };

const struct trace_kind_info trace_kinds[TRACE_KINDS] = {
	[TRACE_PROCESS] = { "process", 'M', "process_name" },
	[TRACE_EXIT] = { "exit", 'i', "exit" },
	[TRACE_RUN] = { "run", 'X', NULL },
	[TRACE_QUEUE] = { "queue", 'M', "thread_name" },
	[TRACE_COMPILER] = { "compiler", 'M', "thread_name" },
	[TRACE_PEAKS] = { "peaks", 'i', "peaks" },
	[TRACE_HOST_CALL] = { "call", 'X', NULL },
	[TRACE_BUILD] = { "build", 'X', NULL },
	[TRACE_KERNEL] = { "kernel", 'X', NULL },
	[TRACE_TRANSFER] = { "transfer", 'X', NULL },
	[TRACE_SYNC] = { "sync", 'X', NULL },
	[TRACE_COUNTER_STEP] = { "counter", 'C', NULL },
	[TRACE_UNFINISHED] = { "unfinished", 'i', NULL },
	[TRACE_SAMPLING] = { "sampling", 'M', "sampling" },
	[TRACE_LINE] = { "line", 'M', "line" },
	[TRACE_NOTICE] = { "notice", 'M', "notice" },
};

#define TEXT(key, member) { key, sizeof(key) - 1, offsetof(struct trace_record, member), true }
#define NUMBER(key, member) { key, sizeof(key) - 1, offsetof(struct trace_record, member), false }
const struct trace_argument trace_arguments[TRACE_ARGUMENTS] = {
	TEXT("device", device),
	NUMBER("queued_ns", queued_ns),
	NUMBER("submit_ns", submit_ns),
	NUMBER("bytes", bytes),
	NUMBER("status", status),
	TEXT("variant", variant),
	TEXT("program", program),
	TEXT("global_size", global_size),
	TEXT("local_size", local_size),
	TEXT("buffer_sizes", buffer_sizes),
	TEXT("bad_stamps", bad_stamps),

	NUMBER("cached", cached),
	TEXT("scalar_reason", scalar_reason),
	TEXT("name", label),
	TEXT("model", model),
	NUMBER("chronocl_trace_version", version),
	NUMBER("origin_unix_ns", origin_unix_ns),
	NUMBER("flops_per_second", flops_per_second),
	NUMBER("bytes_per_second", bytes_per_second),
	NUMBER("cache_bytes_per_second", cache_bytes_per_second),
	TEXT("options", options),
	NUMBER("compute_units", compute_units),
	TEXT("method", method),
	TEXT("reason", reason),
	TEXT("driver", driver),
	TEXT("driver_version", driver_version),
	TEXT("rank", rank),
	NUMBER("second_file", second_file),

	TEXT("file", line.file),
	NUMBER("line", line.number),
	TEXT("function", line.function),
	TEXT("text", line.text),
	NUMBER("text_hash", line.text_hash),
	NUMBER("samples", line.samples),
	NUMBER("executions", line.executions),
	NUMBER("active_lanes", line.active_lanes),
	NUMBER("issued_lanes", line.issued_lanes),
	NUMBER("facts", line.facts),
	TEXT("costly", line.costly),
	TEXT("accesses", line.accesses),
};

static size_t argument_count(const struct trace_record *record)
{
	if (record->kind == TRACE_HOST_CALL)
		return 0;
	if (trace_is_command(record->kind))
		return TRACE_COMMAND_ARGUMENTS;
	return record->kind == TRACE_LINE ? TRACE_ARGUMENTS : TRACE_COMMON_ARGUMENTS;
}

#define PUT(out, literal) ((char *)memcpy(out, literal, sizeof(literal) - 1) + sizeof(literal) - 1)

/* From the end and two digits at a time: a traced command has some fifty. */
static char *put_unsigned(char *out, uint64_t value)
{
	static const char pairs[] = "00010203040506070809101112131415161718192021222324"
				    "25262728293031323334353637383940414243444546474849"
				    "50515253545556575859606162636465666768697071727374"
				    "75767778798081828384858687888990919293949596979899";
	char *end = out + 1;
	for (uint64_t limit = 10; end < out + MAX_DIGITS && value >= limit; limit *= 10)
		end++;
	char *at = end;
	for (; value >= 10; value /= 100)
		memcpy(at -= 2, pairs + value % 100 * 2, 2);
	if (at > out)
		*out = (char)('0' + value);
	return end;
}

const char *trace_join_numbers(char *text, const uint64_t *numbers, size_t count, char joint)
{
	char *out = text;
	for (size_t i = 0; i < count; i++) {
		if (i)
			*out++ = joint;
		out = put_unsigned(out, numbers[i]);
	}
	*out = '\0';
	return text;
}

static char *put_signed(char *out, int64_t value)
{
	if (value < 0)
		*out++ = '-';
	return put_unsigned(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static char *put_microseconds(char *out, int64_t signed_ns)
{
	uint64_t ns = signed_ns < 0 ? 0 : signed_ns;
	out = put_unsigned(out, ns / 1000);
	unsigned fraction = ns % 1000;
	*out++ = '.';
	*out++ = '0' + fraction / 100;
	*out++ = '0' + fraction / 10 % 10;
	*out++ = '0' + fraction % 10;
	return out;
}

/* Each member is followed by a comma, of which the last becomes the closing brace. */
static char *close_object(char *out)
{
	out[-1] = '}';
	return PUT(out, ",");
}

static char *put_counters(char *out, const struct trace_record *record)
{
	for (size_t i = 0; i < record->counter_count && i < TRACE_MAX_COUNTERS; i++) {
		out = json_string_put(out, record->counters[i].name, TRACE_MAX_COUNTER_NAME);
		out = put_unsigned(PUT(out, ":"), record->counters[i].value);
		out = PUT(out, ",");
	}
	return out;
}

static char *put_arguments(char *start, const struct trace_record *record)
{
	char *first = PUT(start, "\"args\":{"), *out = first;
	for (size_t i = 0; i < argument_count(record); i++) {
		const struct trace_argument *argument = &trace_arguments[i];
		const void *member = (const char *)record + argument->offset;
		const char *text = argument->is_text ? *(const char *const *)member : NULL;
		int64_t number = argument->is_text ? 0 : *(const int64_t *)member;
		if (!text && !number)
			continue;
		out = (char *)memcpy(PUT(out, "\""), argument->key, sizeof argument->key) +
		      argument->key_length;
		out = PUT(out, "\":");
		out = text ? json_string_put(out, text, TRACE_MAX_TEXT) : put_signed(out, number);
		out = PUT(out, ",");
	}
	if (record->counter_count)
		out = record->kind == TRACE_COUNTER_STEP
		              ? put_counters(out, record)
		              : close_object(put_counters(PUT(out, "\"counters\":{"), record));
	return out == first ? start : close_object(out);
}

static size_t text_bytes(const char *text, size_t max_length)
{
	return text ? JSON_STRING_BYTES(strnlen(text, max_length)) : 0;
}

size_t trace_record_bytes(const struct trace_record *record)
{
	size_t bytes = FRAME_BYTES + text_bytes(record->name, TRACE_MAX_TEXT);
	for (size_t i = 0; i < argument_count(record); i++)
		if (trace_arguments[i].is_text)
			bytes += text_bytes(
				*(const char *const *)((const char *)record + trace_arguments[i].offset),
				TRACE_MAX_TEXT);
	for (size_t i = 0; i < record->counter_count; i++)
		bytes += text_bytes(record->counters[i].name, TRACE_MAX_COUNTER_NAME) + MAX_DIGITS +
		         sizeof ":,";
	return bytes;
}

char *trace_record_put(char *out, const struct trace_record *record)
{
	const struct trace_kind_info *kind = &trace_kinds[record->kind];
	out = PUT(out, "{\"ph\":\"");
	*out++ = kind->phase;
	out = stpcpy(PUT(out, "\",\"cat\":\""), kind->category);
	out = json_string_put(PUT(out, "\",\"name\":"), kind->name ? kind->name : record->name,
	                      TRACE_MAX_TEXT);
	out = put_signed(PUT(out, ",\"pid\":"), record->pid);
	out = put_signed(PUT(out, ",\"tid\":"), record->track);
	out = put_microseconds(PUT(out, ",\"ts\":"), record->start_ns);
	if (kind->phase == 'X')
		out = put_microseconds(PUT(out, ",\"dur\":"), record->duration_ns);
	if (record->flow) {
		out = put_signed(PUT(out, ",\"bind_id\":"), record->flow);
		out = trace_is_command(record->kind) ? PUT(out, ",\"flow_in\":true")
		                                     : PUT(out, ",\"flow_out\":true");
	}
	out = put_arguments(PUT(out, ","), record);
	out[-1] = '}';
	return out;
}
