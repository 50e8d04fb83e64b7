/* The findings as JSON, and as SARIF 2.1.0. */
#include "cli/check/findings.h"
#include "cli/output.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static json_t *text_or_null(const char *text)
{
	return json_text(*text ? text : NULL);
}

static void put_place(json_t *object, const struct frame *frame)
{
	json_put(object, "function", text_or_null(frame ? frame->function : ""));
	json_put(object, "file", text_or_null(frame ? frame->file : ""));
	json_put(object, "line", frame && frame->line ? json_count(frame->line) : json_null());
	json_put(object, "text", text_or_null(frame ? frame->text : ""));
}

static json_t *id_as_json(const uint64_t *id, unsigned dimensions)
{
	json_t *array = json_array();
	for (unsigned d = 0; d < dimensions; d++)
		json_array_append_new(array, json_count(id[d]));
	return array;
}

static json_t *item_as_json(const struct work_item *item)
{
	if (!item->dimensions)
		return json_null();
	return json_pack("{s:o, s:o, s:o}", "global_id", id_as_json(item->global_id, item->dimensions),
	                 "local_id", id_as_json(item->local_id, item->dimensions), "group_id",
	                 id_as_json(item->group_id, item->dimensions));
}

static json_t *put_side(json_t *object, const struct side *side)
{
	json_t *stack = json_array();
	for (const struct frame *frame = side->frames; frame < side->frames + side->frame_count; frame++) {
		json_t *entry = json_object();
		put_place(entry, frame);
		if (*frame->module) {
			json_put(entry, "module", json_text(frame->module));
			json_put(entry, "address", json_count(frame->address));
		}
		json_array_append_new(stack, entry);
	}
	put_place(object, principal_frame(side));
	json_put(object, "what", text_or_null(side->what));
	json_put(object, "work_item", item_as_json(&side->item));
	json_put(object, "stack", stack);
	return object;
}

json_t *findings_as_json(const struct findings *findings)
{
	json_t *list = json_array();
	for (const struct finding *finding = findings->all; finding < findings->all + findings->count;
	     finding++) {
		json_t *object = json_pack(
			"{s:s, s:o, s:o, s:b, s:o}", "kind", finding_kinds[finding->kind].name, "kernel",
			text_or_null(finding->kernel), "message", json_text(finding->message), "fails",
			finding_fails(findings, finding), "count", json_count(finding->count));
		put_side(object, &finding->sides[0]);
		json_put(object, "argument", text_or_null(*finding->kernel ? finding->object : ""));
		json_put(object, "offset", finding->has_extent ? json_integer(finding->offset) : json_null());
		json_put(object, "size", finding->has_extent ? json_count(finding->size) : json_null());
		json_put(object, "other",
		         *finding->sides[1].what ? put_side(json_object(), &finding->sides[1]) : json_null());
		json_array_append_new(list, object);
	}
	return json_pack("{s:i, s:o}", "version", 1, "findings", list);
}

/* Relative to the working folder where it can be, since that is how code scanning knows a project's files. */
static json_t *uri_of(const char *path)
{
	char *folder = get_current_dir_name();
	size_t length = folder ? strlen(folder) : 0;
	if (length && !strncmp(path, folder, length) && path[length] == '/')
		path += length + 1;
	char *uri = allocate(3 * strlen(path) + sizeof "file://", 1),
	     *end = stpcpy(uri, *path == '/' ? "file://" : "");
	for (const unsigned char *c = (const unsigned char *)path; *c; c++)
		end += sprintf(end, isalnum(*c) || strchr("/-._~", *c) ? "%c" : "%%%02X", *c);
	json_t *text = json_string(uri);
	free(uri);
	free(folder);
	return text;
}

/* SARIF takes braces for placeholders, and brackets for links. */
static json_t *message_of(const char *text)
{
	char *escaped = allocate(2 * strlen(text) + 1, 1), *end = escaped;
	for (; *text; *end++ = *text++)
		if (strchr("{}[]\\", *text))
			*end++ = strchr("{}", *text) ? *text : '\\';
	json_t *message = json_pack("{s:o}", "text", json_text(escaped));
	free(escaped);
	return message;
}

static json_t *location_of(const struct frame *frame, const char *what)
{
	json_t *location = json_pack("{s:o}", "message", message_of(what));
	if (frame->line)
		json_put(location, "physicalLocation",
		         json_pack("{s:{s:o}, s:{s:I}}", "artifactLocation", "uri", uri_of(frame->file),
		                   "region", "startLine", (json_int_t)frame->line));
	else if (*frame->module)
		json_put(location, "physicalLocation",
		         json_pack("{s:{s:o}}", "artifactLocation", "uri", uri_of(frame->module)));
	if (*frame->function)
		json_put(location, "logicalLocations",
		         json_pack("[{s:o, s:s}]", "name", json_text(frame->function), "kind", "function"));
	return location;
}

static json_t *result_of(const struct findings *findings, const struct finding *finding)
{
	char *text = format_text("%s%s%s%s", *finding->kernel ? "In kernel " : "", finding->kernel,
	                         *finding->kernel ? ": " : "", finding->message);
	json_t *stacks = json_array();
	json_t *result =
		json_pack("{s:s, s:s, s:o, s:o, s:o}", "ruleId", finding_kinds[finding->kind].name, "level",
	                  finding_fails(findings, finding) ? "error" : "warning", "message", message_of(text),
	                  "occurrenceCount", json_count(finding->count), "stacks", stacks);
	free(text);
	for (const struct side *side = finding->sides; side < finding->sides + 2; side++) {
		if (!side->frame_count)
			continue;
		json_t *frames = json_array();
		for (unsigned i = 0; i < side->frame_count; i++)
			json_array_append_new(
				frames, json_pack("{s:o}", "location",
			                          location_of(&side->frames[i], i ? "called" : side->what)));
		json_array_append_new(
			stacks, json_pack("{s:o, s:o}", "message",
		                          message_of(side == finding->sides ? "This side" : "The other side"),
		                          "frames", frames));
		json_put(result, side == finding->sides ? "locations" : "relatedLocations",
		         json_pack("[o]", location_of(principal_frame(side), side->what)));
	}
	return result;
}

json_t *findings_as_sarif(const struct findings *findings)
{
	json_t *rules = json_array(), *results = json_array();
	for (const struct kind_description *kind = finding_kinds; kind < finding_kinds + FINDING_KINDS;
	     kind++)
		json_array_append_new(rules, json_pack("{s:s, s:{s:s}}", "id", kind->name, "shortDescription",
		                                       "text", kind->summary));
	for (size_t i = 0; i < findings->count; i++)
		json_array_append_new(results, result_of(findings, &findings->all[i]));
	return json_pack("{s:s, s:[{s:{s:{s:s, s:s, s:o}}, s:o}]}", "version", "2.1.0", "runs", "tool",
	                 "driver", "name", "chronocl check", "version", CHRONOCL_VERSION, "rules", rules,
	                 "results", results);
}
