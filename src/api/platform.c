#include "core/platform.h"

#include "abi/private_info.h"
#include "api/icd.h"
#include "check/check.h"
#include "cpu/device.h"
#include "intel/driver.h"
#include "trace/writer.h"
#include "util/affinity.h"
#include "util/host_time.h"
#include "util/word_list.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_EXTENSIONS = 64 };

/* The only place above the drivers that knows which there are. Each adds the devices that it finds. */
static const struct {
	const char *name;    /* In CHRONOCL_DEVICES. */
	void (*start)(void); /* NULL if this build lacks the driver. */
} drivers[] = {
	{ "cpu", cpu_driver_start },
#ifdef CHRONOCL_HAVE_INTEL
	{ "intel", intel_driver_start },
#else
	{ "intel", NULL },
#endif
};

static void start_platform(void)
{
	debug_init();
	icd_start();
	process_cpus(); /* Before the application has more time to pin its threads. */
	trace_start();
	check_start();
	if (checks_are_on())
		icd_name_calls();
	object_init(&platform.base, OBJECT_PLATFORM);
	const char *wanted = secure_getenv("CHRONOCL_DEVICES");
	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++) {
		const char *name = drivers[i].name;
		if (!drivers[i].start)
			platform_explain_missing(name,
			                         "not in this build; install its packages and build again");
		else if (!word_list_has(wanted && *wanted ? wanted : "cpu", name))
			platform_explain_missing(
				name, "not enabled; set CHRONOCL_DEVICES=%s, or cpu,intel for both", name);
		else
			drivers[i].start();
	}
	pthread_atfork(NULL, NULL, platform_after_fork);
}

static cl_int check_list_request(cl_uint room, const void *list, const cl_uint *count)
{
	if (list && !room)
		return api_error(CL_INVALID_VALUE, "there is a list, with room for no entry");
	if (!list && !count)
		return api_error(CL_INVALID_VALUE, "neither a list nor a count is asked for");
	return CL_SUCCESS;
}

EXPORTED cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, start_platform);
	cl_int error = check_list_request(num_entries, platforms, num_platforms);
	if (error)
		return error;
	if (platforms)
		*platforms = (cl_platform_id)&platform;
	if (num_platforms)
		*num_platforms = 1;
	return CL_SUCCESS;
}

cl_int info_names(struct info out, struct name_list list, bool with_versions)
{
	char text[MOST_EXTENSIONS * CL_NAME_VERSION_MAX_NAME_SIZE] = "";
	size_t length = 0;
	for (size_t i = 0; i < list.count && length < sizeof text; i++) {
		const cl_name_version *item = &list.items[i];
		length += snprintf(text + length, sizeof text - length, with_versions ? "%s%s_%u.%u" : "%s%s",
		                   i ? " " : "", item->name, CL_VERSION_MAJOR(item->version),
		                   CL_VERSION_MINOR(item->version));
	}
	return info_string(out, text);
}

cl_int info_version(struct info out, cl_version version)
{
	char text[sizeof CHRONOCL_VERSION + 32];
	snprintf(text, sizeof text, "OpenCL %u.%u ChronoCL " CHRONOCL_VERSION, CL_VERSION_MAJOR(version),
	         CL_VERSION_MINOR(version));
	return info_string(out, text);
}

static bool all_devices_have(const char *extension)
{
	unsigned having = 0;
	for (unsigned i = 0; i < platform.device_count; i++)
		having += name_list_has(platform.devices[i]->info.extensions, extension);
	return having == platform.device_count;
}

/* The platform's extensions are those that all its devices have. */
static struct name_list common_extensions(cl_name_version items[MOST_EXTENSIONS])
{
	static const cl_name_version icd[] = { { CL_MAKE_VERSION(1, 0, 0), "cl_khr_icd" } };
	size_t count = 0;
	items[count++] = icd[0];
	struct name_list first =
		platform.device_count ? platform.devices[0]->info.extensions : NAME_LIST(icd);
	for (size_t i = 0; i < first.count && count < MOST_EXTENSIONS; i++)
		if (strcmp(first.items[i].name, icd[0].name) != 0 && all_devices_have(first.items[i].name))
			items[count++] = first.items[i];
	return (struct name_list){ items, count };
}

static cl_int platform_info(cl_platform_info name, struct info out)
{
	cl_name_version extensions[MOST_EXTENSIONS];
	switch (name) {
	case CL_PLATFORM_PROFILE: return info_string(out, "FULL_PROFILE");
	case CL_PLATFORM_VERSION: return info_version(out, platform_version());
	case CL_PLATFORM_NUMERIC_VERSION: return info_uint(out, platform_version());
	case CL_PLATFORM_NAME: return info_string(out, "ChronoCL");
	case CL_PLATFORM_VENDOR: return info_string(out, "The ChronoCL project");
	case CL_PLATFORM_ICD_SUFFIX_KHR: return info_string(out, "CHRONOCL");
	case CL_PLATFORM_HOST_TIMER_RESOLUTION: return info_ulong(out, host_time_resolution_ns());
	case CL_PLATFORM_EXTENSIONS: return info_names(out, common_extensions(extensions), false);
	case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
		return info_name_versions(out, common_extensions(extensions));
	case PLATFORM_MISSING_DEVICES: return info_string(out, platform.missing_devices);
	default: return info_unknown(name);
	}
}

EXPORTED cl_int clGetPlatformInfo(cl_platform_id handle, cl_platform_info name, size_t size, void *value,
                                  size_t *size_ret)
{
	if (handle && !object_from_handle(handle, OBJECT_PLATFORM))
		return invalid_handle(OBJECT_PLATFORM);
	return platform_info(name, (struct info){ size, value, size_ret });
}

static cl_int check_device_type(cl_device_type type)
{
	const cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
	                             CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
	/* Other bits are let through: Java widens CL_DEVICE_TYPE_ALL to all 64. */
	if (!(type & known))
		return api_error(CL_INVALID_DEVICE_TYPE, "%#lx is not a set of device types", type);
	return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id handle, cl_device_type type, cl_uint num_entries, cl_device_id *devices,
                      cl_uint *num_devices)
{
	if (handle && !object_from_handle(handle, OBJECT_PLATFORM))
		return invalid_handle(OBJECT_PLATFORM);
	cl_int error = check_device_type(type);
	if (error || (error = check_list_request(num_entries, devices, num_devices)))
		return error;
	cl_device_id found[MAX_ROOT_DEVICES];
	cl_uint count = platform_find_devices(type, found);
	if (devices)
		memcpy(devices, found, min_u64(count, num_entries) * sizeof *found);
	if (num_devices)
		*num_devices = count;
	return count ? CL_SUCCESS
	             : api_error(CL_DEVICE_NOT_FOUND, "no enabled device has the type %#lx", type);
}
