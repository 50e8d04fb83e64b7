/* A kernel can write anywhere in its process, so nothing on the board is taken on trust. */
#include "cli/profile/posted_code.h"

#include "abi/lines.h"
#include "cli/output.h"
#include "util/hash.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#define AS_NAME(id, name, ...) name,
static const char *const count_names[] = { KERNEL_COUNT_LIST(AS_NAME) };

/* The pid is 0 for the place that a forked child finds inherited code at. */
struct place {
	board_family family;
	int pid;
	uint64_t start, end;
	struct posted_code *code;
};

struct line_total {
	uint64_t sampled[1 + MOST_SAMPLED_EVENTS]; /* By sample.event. */
	uint64_t counts[KERNEL_COUNTS], executions;
};

struct posted_code {
	struct place places[2];
	const uint64_t *sums;
	const char *name, *json;
	size_t sum_count, name_bytes, json_bytes;
	/* Once it is known to have run. */
	json_t *description;
	struct line_total *totals;
	size_t line_count;
};

static int compare_places(const void *left, const void *right)
{
	const struct place *a = left, *b = right;
	if (a->family != b->family)
		return a->family < b->family ? -1 : 1;
	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	return a->end <= b->start ? -1 : b->end <= a->start;
}

static struct posted_code *read_code(const struct posted_codes *codes, uint64_t offset, uint64_t *previous)
{
	if (offset % _Alignof(struct board_code) || offset > codes->board_bytes - sizeof(struct board_code))
		return NULL;
	const struct board_code *shared = (const void *)((const char *)codes->board + offset);
	struct board_code head;
	memcpy(&head, shared, sizeof head);
	uint64_t room = codes->board_bytes - offset - sizeof head;
	if (head.sum_count > room || head.name_bytes > room || head.json_bytes > room ||
	    head.sum_count * sizeof *shared->sums + head.name_bytes + head.json_bytes > room)
		return NULL;
	struct posted_code *code = allocate(1, sizeof *code);
	const char *name = (const char *)(shared->sums + head.sum_count);
	*code = (struct posted_code){ .sums = shared->sums,
		                      .name = name,
		                      .json = name + head.name_bytes,
		                      .sum_count = head.sum_count,
		                      .name_bytes = head.name_bytes,
		                      .json_bytes = head.json_bytes };
	for (size_t i = 0; i < ARRAY_SIZE(code->places); i++)
		code->places[i] = (struct place){ head.family, i ? 0 : head.pid, head.address,
			                          head.address + head.code_bytes, code };
	*previous = head.previous;
	return code;
}

bool posted_codes_read_new(struct posted_codes *codes)
{
	size_t first = codes->count, most = codes->board_bytes / sizeof(struct board_code);
	uint64_t newest = codes->board->newest_code;
	struct posted_code *code;
	for (uint64_t offset = newest; offset && offset != codes->newest_seen && codes->count < most &&
	                               (code = read_code(codes, offset, &offset));)
		*APPEND(codes->all, codes->count) = code;
	codes->newest_seen = newest;
	/* The oldest first: where two have one place in a family, that is the one which children inherit. */
	for (size_t i = codes->count; i-- > first;)
		for (size_t j = 0; j < ARRAY_SIZE(code->places); j++)
			tsearch(&codes->all[i]->places[j], &codes->by_address, compare_places);
	return codes->count > first;
}

static json_t *part_of(const struct posted_code *code, const char *key)
{
	return json_object_get(code->description, key);
}

static uint64_t number_at(const json_t *array, size_t index)
{
	return json_integer_value(json_array_get(array, index));
}

static void describe(struct posted_code *code)
{
	if (code->totals)
		return;
	code->description = json_loadb(code->json, code->json_bytes, 0, NULL);
	code->line_count = json_array_size(part_of(code, "lines"));
	code->totals = allocate(code->line_count + 1, sizeof *code->totals);
}

/* A line that does not exist has a total that nobody reads. */
static struct line_total *total_of(const struct posted_code *code, uint64_t line)
{
	return &code->totals[min_u64(line, code->line_count)];
}

enum { RANGE_OFFSET, RANGE_LINE, RANGE_KIND };

/*
 * An interrupt waits for the instruction that holds the processor up, and so finds the thread at the next
 * one. The line is that of the instruction before, unless a jump may have led here.
 */
static const json_t *range_before(const struct posted_code *code, uint64_t offset, bool is_return)
{
	const json_t *ranges = part_of(code, "ranges");
	size_t before = 0;
	for (size_t end = json_array_size(ranges); before < end;) {
		size_t middle = before + (end - before) / 2;
		if (number_at(json_array_get(ranges, middle), RANGE_OFFSET) < offset)
			before = middle + 1;
		else
			end = middle;
	}
	const json_t *next = json_array_get(ranges, before);
	if (!is_return && number_at(next, RANGE_OFFSET) == offset &&
	    number_at(next, RANGE_KIND) != RANGE_WITHIN_BLOCK)
		return next;
	return json_array_get(ranges, before - 1);
}

static const struct place *find_place(const struct posted_codes *codes, struct place key)
{
	struct place **found = tfind(&key, &codes->by_address, compare_places);
	key.pid = 0;
	found = found ? found : tfind(&key, &codes->by_address, compare_places);
	return found ? *found : NULL;
}

/* Where the thread is, and then what may be its return addresses. */
static uint64_t address_at(const struct sample *sample, size_t depth)
{
	if (!depth)
		return sample->address;
	uint64_t word = depth == 1 ? sample->link : sample->stack[depth - 2];
#ifdef __aarch64__
	word &= (UINT64_C(1) << 48) - 1; /* The bits above may hold a signature. */
#endif
	return word;
}

void posted_codes_add_sample(struct posted_codes *codes, int pid, board_family family,
                             const struct sample *sample, bool may_be_call)
{
	/* Math libraries keep no frame pointers, so the caller is the first kernel's address on the stack. */
	struct posted_code *code = NULL;
	uint64_t line = 0;
	for (size_t depth = 0; depth <= (may_be_call ? 1 + sample->stack_words : 0); depth++) {
		uint64_t address = address_at(sample, depth);
		const struct place *place =
			find_place(codes, (struct place){ family, pid, address, address + 1, NULL });
		if (!place || (code && place->code != code))
			continue;
		describe(place->code);
		const json_t *range = range_before(place->code, address - place->start, depth);
		/* The kernel's constants lie before its code. */
		if (!range)
			continue;
		code = place->code;
		line = number_at(range, RANGE_LINE);
		if (number_at(range, RANGE_KIND) != RANGE_IN_LIBRARY)
			break;
	}
	if (code)
		total_of(code, line)->sampled[sample->event] += sample->event ? sample->weight : 1;
}

static void add_counts(struct posted_code *code)
{
	const json_t *sites = part_of(code, "sites"), *entry;
	size_t slot_count = json_array_size(sites) * KERNEL_COUNTS, i;
	uint64_t *slots = allocate(slot_count + 1, sizeof *slots);
	json_array_foreach(part_of(code, "weights"), i, entry) {
		uint64_t sum = number_at(entry, 0), slot = number_at(entry, 1);
		if (sum < code->sum_count && slot < slot_count)
			slots[slot] += code->sums[sum] * number_at(entry, 2);
	}
	for (size_t slot = 0; slot < slot_count; slot++)
		total_of(code, number_at(sites, slot / KERNEL_COUNTS))->counts[slot % KERNEL_COUNTS] +=
			slots[slot];
	/* A line with several blocks, as a loop's head has, runs as often as the busiest. */
	json_array_foreach(part_of(code, "executions"), i, entry) {
		struct line_total *total = total_of(code, number_at(entry, 0));
		uint64_t in_slot = slots[min_u64(number_at(entry, 1), slot_count)];
		total->executions = max_u64(total->executions, in_slot / max_u64(number_at(entry, 2), 1));
	}
	free(slots);
}

/* Tells an edited line from one that has only moved or been indented. It fits a double, for scripts. */
static int64_t hash_of_line(const char *text)
{
	char *dense = format_text("%s", text ? text : ""), *end = dense;
	for (const char *next = dense; *next; next++)
		if (!isspace((unsigned char)*next))
			*end++ = *next;
	int64_t hash = end > dense ? hash64(dense, end - dense) >> 32 : 0;
	free(dense);
	return hash;
}

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static size_t gather_counters(const struct posted_code *code, const struct line_total *total,
                              const struct line_columns *columns, struct trace_counter *counters)
{
	size_t count = 0;
	for (int kind = 0; code->sum_count && kind < KERNEL_COUNTS; kind++)
		if (columns->counts[kind] && kind != KERNEL_COUNT_WORK_GROUPS &&
		    (!count_needs_warps(kind) || json_is_true(part_of(code, "in_warps"))))
			counters[count++] = (struct trace_counter){ count_names[kind], total->counts[kind] };
	for (size_t i = 0; i < MOST_SAMPLED_EVENTS; i++)
		if (columns->event_names[i])
			counters[count++] =
				(struct trace_counter){ columns->event_names[i], total->sampled[1 + i] };
	return count;
}

static void visit_lines_of(const struct posted_code *code, const struct line_columns *columns,
                           trace_visitor *visit, void *context)
{
	char *kernel = format_text("%.*s", (int)code->name_bytes, code->name);
	for (size_t i = 0; i < code->line_count; i++) {
		const json_t *line = json_array_get(part_of(code, "lines"), i);
		const struct line_total *total = &code->totals[i];
		if (!columns->with_text && !memcmp(total, &(struct line_total){ 0 }, sizeof *total))
			continue;
		struct trace_counter counters[KERNEL_COUNTS + MOST_SAMPLED_EVENTS];
		visit(context, &(struct trace_record){
			.kind = TRACE_LINE,
			.label = kernel,
			.line = {
				.file = text_of(line, "file"),
				.function = text_of(line, "function"),
				.text = columns->with_text ? text_of(line, "text") : NULL,
				.number = json_integer_value(json_object_get(line, "line")),
				.text_hash = hash_of_line(text_of(line, "text")),
				.samples = total->sampled[0],
				.executions = total->executions,
				.active_lanes = total->counts[KERNEL_COUNT_ACTIVE_LANES],
				.issued_lanes = total->counts[KERNEL_COUNT_ISSUED_LANES],
				.facts = json_integer_value(json_object_get(line, "facts")),
				.costly = text_of(line, "costly"),
				.accesses = text_of(line, "accesses"),
			},
			.counters = counters,
			.counter_count = gather_counters(code, total, columns, counters),
		});
	}
	free(kernel);
}

void posted_codes_visit_lines(struct posted_codes *codes, const struct line_columns *columns,
                              trace_visitor *visit, void *context)
{
	for (size_t i = 0; i < codes->count; i++) {
		struct posted_code *code = codes->all[i];
		for (size_t sum = 0; sum < code->sum_count && !code->totals; sum++)
			if (code->sums[sum])
				describe(code);
		if (!code->totals)
			continue;
		add_counts(code);
		visit_lines_of(code, columns, visit, context);
		json_decref(code->description);
		code->description = NULL;
	}
}

static void keep_place(void *place)
{
	(void)place;
}

void posted_codes_free(struct posted_codes *codes)
{
	tdestroy(codes->by_address, keep_place);
	for (size_t i = 0; i < codes->count; i++) {
		json_decref(codes->all[i]->description);
		free(codes->all[i]->totals);
		free(codes->all[i]);
	}
	free(codes->all);
}
