#include "cli/counters.h"

#include "cli/command.h"
#include "cli/output.h"

#include <stdlib.h>
#include <string.h>

static struct {
	clGetDeviceCountersInfoCHRONOCL_fn device_info;
	clFindCounterCHRONOCL_fn find;
	clGetCounterInfoCHRONOCL_fn counter_info;
	clSetQueueCountersCHRONOCL_fn set;
	clGetEventCountersCHRONOCL_fn read;
} extension;

static bool load_extension(cl_device_id device)
{
	if (extension.read)
		return true;
	cl_platform_id platform = NULL;
	clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
#define ENTRY(name) (name##_fn) clGetExtensionFunctionAddressForPlatform(platform, #name)
	extension.device_info = ENTRY(clGetDeviceCountersInfoCHRONOCL);
	extension.find = ENTRY(clFindCounterCHRONOCL);
	extension.counter_info = ENTRY(clGetCounterInfoCHRONOCL);
	extension.set = ENTRY(clSetQueueCountersCHRONOCL);
	extension.read = ENTRY(clGetEventCountersCHRONOCL);
#undef ENTRY
	return extension.read;
}

static bool require_extension(cl_device_id device)
{
	return load_extension(device) || fail("the library lacks " CL_CHRONOCL_COUNTERS_EXTENSION_NAME);
}

/* Ends in 0. The caller frees it. */
static cl_counter_chronocl *list_counters(cl_device_id device)
{
	size_t size = 0;
	extension.device_info(device, CL_DEVICE_COUNTERS_LIST_CHRONOCL, 0, NULL, &size);
	cl_counter_chronocl *counters = allocate(size + sizeof *counters, 1);
	extension.device_info(device, CL_DEVICE_COUNTERS_LIST_CHRONOCL, size, counters, NULL);
	return counters;
}

char *counter_text(cl_device_id device, cl_counter_chronocl counter, cl_counter_info_chronocl name)
{
	size_t size = 0;
	extension.counter_info(device, counter, name, 0, NULL, &size);
	char *text = allocate(size + 1, 1);
	extension.counter_info(device, counter, name, size, text, NULL);
	return text;
}

static bool is_available(cl_device_id device, cl_counter_chronocl counter)
{
	cl_bool available = CL_FALSE;
	extension.counter_info(device, counter, CL_COUNTER_AVAILABLE_CHRONOCL, sizeof available, &available,
	                       NULL);
	return available;
}

static bool has_flag(cl_device_id device, cl_counter_chronocl counter, cl_counter_flags_chronocl flag)
{
	cl_counter_flags_chronocl flags = 0;
	extension.counter_info(device, counter, CL_COUNTER_FLAGS_CHRONOCL, sizeof flags, &flags, NULL);
	return flags & flag;
}

static cl_uint device_limit(cl_device_id device, cl_device_counters_info_chronocl name)
{
	cl_uint limit = 0;
	if (load_extension(device))
		extension.device_info(device, name, sizeof limit, &limit, NULL);
	return limit;
}

cl_uint hardware_slots(cl_device_id device)
{
	return device_limit(device, CL_DEVICE_COUNTERS_HARDWARE_SLOTS_CHRONOCL);
}

cl_counter_chronocl available_counter(cl_device_id device, const char *name)
{
	cl_counter_chronocl counter;
	bool found = load_extension(device) && !extension.find(device, name, &counter);
	return found && is_available(device, counter) ? counter : 0;
}

cl_counter_chronocl energy_counter(cl_device_id device)
{
	if (!load_extension(device))
		return 0;
	cl_counter_chronocl *counters = list_counters(device), found = 0;
	for (const cl_counter_chronocl *counter = counters; !found && *counter; counter++) {
		char *unit = counter_text(device, *counter, CL_COUNTER_UNIT_CHRONOCL);
		found = !strcmp(unit, "uJ") && is_available(device, *counter) ? *counter : 0;
		free(unit);
	}
	free(counters);
	return found;
}

static bool find_counter(cl_device_id device, const char *name, cl_counter_chronocl *found)
{
	if (!extension.find(device, name, found))
		return true;
	struct suggestion suggestion = { .wanted = name };
	cl_counter_chronocl *counters = list_counters(device);
	for (const cl_counter_chronocl *counter = counters; *counter; counter++) {
		char *known = counter_text(device, *counter, CL_COUNTER_NAME_CHRONOCL);
		suggestion_offer(&suggestion, known);
		free(known);
	}
	free(counters);
	suggestion_offer(&suggestion, "exact");
	const char *hint = suggestion_hint(&suggestion, "");
	return fail("there is no counter '%s'%s", name, *hint ? hint : "; 'chronocl counters' lists them");
}

static bool require_available(cl_device_id device, cl_counter_chronocl counter)
{
	if (is_available(device, counter))
		return true;
	char *name = counter_text(device, counter, CL_COUNTER_NAME_CHRONOCL);
	char *reason = counter_text(device, counter, CL_COUNTER_REASON_CHRONOCL);
	print_message("the counter %s is not available: %s", name, reason);
	free(name);
	free(reason);
	return false;
}

static bool add_counter(struct counter_choice *choice, cl_device_id device, cl_counter_chronocl counter)
{
	for (cl_uint i = 0; i < choice->count; i++)
		if (choice->counters[i] == counter)
			return true;
	if (choice->count == MAX_CHOSEN_COUNTERS)
		return fail("at most %d counters can be chosen", MAX_CHOSEN_COUNTERS);
	choice->counters[choice->count++] = counter;
	return require_available(device, counter);
}

bool choose_counter(struct counter_choice *choice, cl_device_id device, const char *name)
{
	cl_counter_chronocl counter;
	return require_extension(device) && find_counter(device, name, &counter) &&
	       add_counter(choice, device, counter);
}

static bool choose_exact_counters(struct counter_choice *choice, cl_device_id device)
{
	cl_counter_chronocl *counters = list_counters(device);
	bool ok = true, any = false;
	for (const cl_counter_chronocl *counter = counters; ok && *counter; counter++) {
		if (has_flag(device, *counter, CL_COUNTER_EXACT_CHRONOCL)) {
			any = true;
			ok = add_counter(choice, device, *counter);
		}
	}
	free(counters);
	return any ? ok : fail("the device has no exact counters");
}

bool choose_counters(struct counter_choice *choice, cl_device_id device, const char *list)
{
	char *names = format_text("%s", list), *rest;
	bool ok = require_extension(device);
	for (char *name = strtok_r(names, ", ", &rest); ok && name; name = strtok_r(NULL, ", ", &rest))
		ok = strcmp(name, "exact") ? choose_counter(choice, device, name)
		                           : choose_exact_counters(choice, device);
	free(names);
	return ok;
}

bool set_queue_counters(cl_command_queue queue, cl_device_id device, const struct counter_choice *choice)
{
	if (!choice->count && !choice->cycles)
		return true;
	if (!require_extension(device))
		return false;
	cl_int error =
		extension.set(queue, choice->count, choice->count ? choice->counters : NULL, choice->cycles);
	if (error == CL_OUT_OF_RESOURCES)
		return fail("these counters do not fit: the device takes %u at once, of which %u in hardware",
		            device_limit(device, CL_DEVICE_COUNTERS_MAX_CHRONOCL), hardware_slots(device));
	cl_counter_chronocl cycles;
	if (error && choice->cycles && !extension.find(device, "cycles", &cycles) &&
	    !require_available(device, cycles))
		return false;
	return succeeded(error, "choose the counters");
}

cl_uint read_event_counters(cl_event event, cl_counter_value_chronocl values[MAX_CHOSEN_COUNTERS + 1])
{
	cl_uint count = 0;
	return extension.read && !extension.read(event, NULL, MAX_CHOSEN_COUNTERS + 1, values, &count) ? count
	                                                                                               : 0;
}

static struct {
	uint64_t device;
	bool json;
} options;

static json_t *counter_json(cl_device_id device, cl_counter_chronocl counter)
{
	static const struct {
		const char *key;
		cl_counter_info_chronocl name;
	} texts[] = {
		{ "name", CL_COUNTER_NAME_CHRONOCL },     { "provider", CL_COUNTER_PROVIDER_CHRONOCL },
		{ "unit", CL_COUNTER_UNIT_CHRONOCL },     { "description", CL_COUNTER_DESCRIPTION_CHRONOCL },
		{ "reason", CL_COUNTER_REASON_CHRONOCL },
	};
	json_t *object = json_object();
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		char *text = counter_text(device, counter, texts[i].name);
		json_put(object, texts[i].key, json_text(text));
		free(text);
	}
	json_put(object, "available", json_boolean(is_available(device, counter)));
	json_put(object, "hardware", json_boolean(has_flag(device, counter, CL_COUNTER_HARDWARE_CHRONOCL)));
	json_put(object, "exact", json_boolean(has_flag(device, counter, CL_COUNTER_EXACT_CHRONOCL)));
	json_put(object, "system_wide",
	         json_boolean(has_flag(device, counter, CL_COUNTER_SYSTEM_WIDE_CHRONOCL)));
	return object;
}

static const char *member(const json_t *list, size_t index, const char *key)
{
	return json_string_value(json_object_get(json_array_get(list, index), key));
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
	cl_counter_chronocl *counters = count ? allocate(count + 1, sizeof *counters) : list_counters(device);
	bool ok = true;
	for (int i = 0; ok && i < count; i++)
		ok = find_counter(device, names[i], &counters[i]);
	json_t *list = json_array();
	for (const cl_counter_chronocl *counter = counters; ok && *counter; counter++)
		json_array_append_new(list, counter_json(device, *counter));
	if (ok && options.json)
		print_json(json_pack("{s:i, s:O}", "hardware_slots", (int)hardware_slots(device), "counters",
		                     list));
	else if (ok)
		print_counters(list, hardware_slots(device));
	json_decref(list);
	free(counters);
	return ok ? EXIT_SUCCESS : EXIT_USAGE;
}

const struct cli_command counters_command = {
	.name = "counters",
	.operands = "[NAME]...",
	.summary = "list a device's counters, or describe some",
	.details = "A NAME may also be any event that libpfm4 knows, or a raw number such as r01c2.\n",
	.example = "chronocl counters flops task-clock",
	.options = (const struct cli_option[]){ DEVICE_OPTION(options.device),
	                                        JSON_OPTION(options.json),
	                                        { 0 } },
	.max_operands = -1,
	.run = run_counters,
};
