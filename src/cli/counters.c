#include "cli/counters.h"

#include "cli/command.h"
#include "cli/output.h"
#include "trace/record.h"
#include "util/word_list.h"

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
	cl_platform_id platform = platform_of(device);
	if (!platform_is_own(platform))
		return false;
	if (extension.read)
		return true;
#define ENTRY(name) (name##_fn) clGetExtensionFunctionAddressForPlatform(platform, #name)
	extension.device_info = ENTRY(clGetDeviceCountersInfoCHRONOCL);
	extension.find = ENTRY(clFindCounterCHRONOCL);
	extension.counter_info = ENTRY(clGetCounterInfoCHRONOCL);
	extension.set = ENTRY(clSetQueueCountersCHRONOCL);
	extension.read = ENTRY(clGetEventCountersCHRONOCL);
#undef ENTRY
	return extension.read;
}

bool require_extension(cl_device_id device)
{
	return load_extension(device) ||
	       fail("counters are unavailable on this driver: it lacks " CL_CHRONOCL_COUNTERS_EXTENSION_NAME);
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
	if (strcmp(name, ALL_EXACT_COUNTERS) != 0)
		suggestion_offer(&suggestion, ALL_EXACT_COUNTERS);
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
	bool ok = require_extension(device);
	for (struct word_list names = { .rest = list }; ok && word_list_next(&names);)
		ok = strcmp(names.word, ALL_EXACT_COUNTERS) ? choose_counter(choice, device, names.word)
		                                            : choose_exact_counters(choice, device);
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
		return fail("these counters do not fit: the device takes %u at once, of which about %u in "
		            "hardware, and each perf event needs a file descriptor for each CPU",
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

static bool describe_named(json_t *list, cl_device_id device, const char *name)
{
	cl_counter_chronocl counter;
	if (!find_counter(device, name, &counter))
		return false;
	json_array_append_new(list, counter_json(device, counter));
	return true;
}

bool describe_counters(json_t *list, cl_device_id device, const char *name)
{
	if (name && strcmp(name, ALL_EXACT_COUNTERS) != 0)
		return describe_named(list, device, name);
	cl_counter_chronocl *counters = list_counters(device);
	for (const cl_counter_chronocl *counter = counters; *counter; counter++)
		if (!name || has_flag(device, *counter, CL_COUNTER_EXACT_CHRONOCL))
			json_array_append_new(list, counter_json(device, *counter));
	free(counters);
	return true;
}
