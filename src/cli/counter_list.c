/* chronocl counters: what a device can count, and why not the rest. */
#include "cli/command.h"
#include "cli/counters.h"
#include "cli/driver.h"
#include "cli/output.h"
#include "cli/table.h"

#include <stdlib.h>

static struct {
	uint64_t device;
	bool json;
} options;

static const char *member(const json_t *list, size_t index, const char *key)
{
	return text_member(json_array_get(list, index), key);
}

/* Many counters share a reason for being unavailable, so each reason is a footnote. */
static void print_counters(const json_t *list, cl_uint slots)
{
	json_t *footnotes = json_object();
	struct table table = { 0 };
	table_cells(&table, "Counter\tProvider\tUnit\tAvailable\tDescription");
	for (size_t i = 0; i < json_array_size(list); i++) {
		const char *reason = member(list, i, "reason");
		if (*reason && !json_object_get(footnotes, reason))
			json_put(footnotes, reason, json_count(json_object_size(footnotes) + 1));
		table_end_row(&table);
		table_cell(&table, "%s", member(list, i, "name"));
		table_cell(&table, "%s", member(list, i, "provider"));
		table_cell(&table, "%s", member(list, i, "unit"));
		if (*reason)
			table_cell(&table, "no [%lld]",
			           json_integer_value(json_object_get(footnotes, reason)));
		else
			table_cell(&table, "yes");
		table_cell(&table, "%s", member(list, i, "description"));
	}
	table_print(&table, stdout);
	printf("\n%u hardware counter%s can run at once.\n", slots, plural(slots));
	for (void *at = json_object_iter(footnotes); at; at = json_object_iter_next(footnotes, at))
		printf("[%lld] %s\n", json_integer_value(json_object_iter_value(at)),
		       json_object_iter_key(at));
	json_decref(footnotes);
}

static int run_counters(int count, char **names)
{
	cl_device_id device = open_device(options.device);
	if (!device || !require_extension(device))
		return EXIT_FAILURE;
	json_t *list = json_array();
	bool ok = count || describe_counters(list, device, NULL);
	for (int i = 0; ok && i < count; i++)
		ok = describe_counters(list, device, names[i]);
	if (ok && options.json)
		print_json(json_pack("{s:i, s:O}", "hardware_slots", (int)hardware_slots(device), "counters",
		                     list));
	else if (ok)
		print_counters(list, hardware_slots(device));
	json_decref(list);
	return ok ? EXIT_SUCCESS : EXIT_USAGE;
}

const struct cli_command counters_command = {
	.name = "counters",
	.operands = "[NAME]...",
	.summary = "list a device's counters, or describe some",
	.details = "A NAME may also be exact, any event that libpfm4 knows, or a raw number such as r01c2.\n",
	.example = "chronocl counters flops task-clock",
	.options = (const struct cli_option[]){ DEVICE_OPTION(options.device),
	                                        JSON_OPTION(options.json),
	                                        { 0 } },
	.max_operands = -1,
	.run = run_counters,
};
