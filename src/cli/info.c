/* chronocl info: the devices, and why any is missing. */
#include "cli/info.h"

#include "abi/private_info.h"
#include "cli/command.h"
#include "cli/driver.h"
#include "cli/opencl.h"
#include "cli/output.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MISSING_TEXT_BYTES = 1024 };

static bool as_json;
static const char *driver_choice;

static const struct figure {
	const char *key, *label, *unit;
	cl_device_info name;
	unsigned shift; /* For the unit; JSON has the plain number. */
} figures[] = {
	{ "compute_units", "compute units", "", CL_DEVICE_MAX_COMPUTE_UNITS, 0 },
	{ "max_work_group_size", "largest work-group", "", CL_DEVICE_MAX_WORK_GROUP_SIZE, 0 },
	{ "global_memory_bytes", "global memory", " MiB", CL_DEVICE_GLOBAL_MEM_SIZE, 20 },
	{ "max_buffer_bytes", "largest buffer", " MiB", CL_DEVICE_MAX_MEM_ALLOC_SIZE, 20 },
	{ "local_memory_bytes", "local memory", " KiB", CL_DEVICE_LOCAL_MEM_SIZE, 10 },
	{ "timer_resolution_ns", "timer resolution", " ns", CL_DEVICE_PROFILING_TIMER_RESOLUTION, 0 },
};

static const struct ability {
	const char *key;
	cl_device_info name;
} abilities[] = {
	{ "fp64", CL_DEVICE_DOUBLE_FP_CONFIG },
	{ "images", CL_DEVICE_IMAGE_SUPPORT },
	{ "svm", CL_DEVICE_SVM_CAPABILITIES },
};

static bool is_gpu(cl_device_id device)
{
	return device_number(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU;
}

static bool is_simulated(cl_device_id device)
{
	return is_gpu(device) && getenv("CHRONOCL_SIM_DEVICE");
}

cl_uint find_devices(cl_platform_id platform, cl_device_id *devices)
{
	cl_uint count = 0;

	clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count);
	return min_u64(count, MAX_DEVICES);
}

void print_device(cl_uint index, cl_device_id device)
{
	char *name = device_text(device, CL_DEVICE_NAME);

	printf("\n%sDevice %u: %s%s%s\n", style(stdout, STYLE_BOLD), index, name,
	       is_simulated(device) ? ", simulated" : "", style(stdout, STYLE_PLAIN));
	for (const struct figure *figure = figures; figure < figures + ARRAY_SIZE(figures); figure++)
		printf("  %-20s%" PRIu64 "%s\n", figure->label,
		       device_number(device, figure->name) >> figure->shift, figure->unit);
	for (size_t i = 0; i < ARRAY_SIZE(abilities); i++)
		printf("  %-20s%s\n", abilities[i].key,
		       device_number(device, abilities[i].name) ? "yes" : "no");
	free(name);
}

/* Calls back with the two parts of each "DRIVER: reason" line. */
static void each_missing(cl_platform_id platform, void (*use)(const char *, const char *, void *), void *data)
{
	char text[MISSING_TEXT_BYTES] = "", *rest = text;

	if (platform_is_own(platform))
		clGetPlatformInfo(platform, PLATFORM_MISSING_DEVICES, sizeof text, text, NULL);
	for (char *reason; (reason = strsep(&rest, "\n"));) {
		const char *driver = strsep(&reason, ":");

		if (reason)
			use(driver, reason + strspn(reason, " "), data);
	}
}

static void print_missing(const char *driver, const char *reason, void *data)
{
	(void)data;
	printf("\n%sNo %s device%s: %s.\n", style(stdout, STYLE_WARNING), driver, style(stdout, STYLE_PLAIN),
	       reason);
}

void print_missing_devices(cl_platform_id platform)
{
	each_missing(platform, print_missing, NULL);
}

static void add_missing(const char *driver, const char *reason, void *list)
{
	json_array_append_new(
		list, json_pack("{s:o, s:o}", "driver", json_text(driver), "reason", json_text(reason)));
}

json_t *device_json(cl_device_id device)
{
	char *name = device_text(device, CL_DEVICE_NAME);
	char *driver = platform_text(platform_of(device), CL_PLATFORM_NAME);
	bool is_cpu = device_number(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
	json_t *object = json_pack("{s:o, s:o, s:s, s:b}", "name", json_text(name), "driver",
	                           json_text(driver), "type",
	                           is_gpu(device) ? "gpu"
	                           : is_cpu       ? "cpu"
	                                          : "accelerator",
	                           "simulated", is_simulated(device));

	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		json_object_set_new(object, figures[i].key,
		                    json_integer((json_int_t)device_number(device, figures[i].name)));
	for (size_t i = 0; i < ARRAY_SIZE(abilities); i++)
		json_object_set_new(object, abilities[i].key,
		                    json_boolean(device_number(device, abilities[i].name)));
	free(name);
	free(driver);
	return object;
}

json_t *platform_json(cl_platform_id platform, json_t *devices)
{
	json_t *missing = json_array();

	each_missing(platform, add_missing, missing);
	return json_pack("{s:s, s:o, s:o}", "version", CHRONOCL_VERSION, "devices", devices, "missing",
	                 missing);
}

static void print_heading(cl_platform_id platform, bool is_first)
{
	char *name = platform_text(platform, CL_PLATFORM_NAME),
	     *version = platform_text(platform, CL_PLATFORM_VERSION);

	if (platform_is_own(platform))
		printf("%s%s " CHRONOCL_VERSION "\n", is_first ? "" : "\n", name);
	else
		printf("%s%s, %s\n", is_first ? "" : "\n", name, version);
	free(name);
	free(version);
}

static int run(int operand_count, char **operands)
{
	(void)operand_count;
	(void)operands;
	if (!choose_driver(driver_choice))
		return EXIT_USAGE;
	cl_platform_id platforms[MAX_PLATFORMS];
	cl_uint platform_count = list_platforms(platforms), total = 0;
	if (!platform_count)
		return EXIT_FAILURE;
	cl_platform_id own = platforms[0];
	json_t *present = json_array();
	for (cl_uint i = 0; i < platform_count; i++) {
		cl_device_id devices[MAX_DEVICES];

		own = platform_is_own(platforms[i]) ? platforms[i] : own;
		if (!as_json)
			print_heading(platforms[i], !i);
		for (cl_uint j = 0, count = find_devices(platforms[i], devices); j < count; j++, total++)
			if (as_json)
				json_array_append_new(present, device_json(devices[j]));
			else
				print_device(total, devices[j]);
		if (!as_json)
			print_missing_devices(platforms[i]);
	}
	if (as_json)
		print_json(platform_json(own, json_incref(present)));
	json_decref(present);
	return total ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct cli_command info_command = {
	.name = "info",
	.operands = "",
	.summary = "list the devices, and say why one is missing",
	.details = "The exit status is 1 if there is no device.\n",
	.example = "CHRONOCL_DEVICES=cpu,intel chronocl info",
	.options = (const struct cli_option[]){ DRIVER_OPTION(driver_choice), JSON_OPTION(as_json), { 0 } },
	.run = run,
};
