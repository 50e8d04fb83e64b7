#include "cli/driver.h"

#include "cli/installed.h"
#include "cli/output.h"
#include "cli/text_file.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SYSTEM_VENDORS "/etc/OpenCL/vendors"

static const char *const loader_variables[] = { "OCL_ICD_VENDORS", "OCL_ICD_FILENAMES",
	                                        "OPENCL_VENDOR_PATH" };
static bool is_users_choice; /* The loader is left anything but the ChronoCL beside the tool. */

static void point_loader_at(const char *library)
{
	/* ocl-icd takes a library in the first variable, and the Khronos loader in the second. */
	setenv("OCL_ICD_VENDORS", library, true);
	setenv("OCL_ICD_FILENAMES", library, true);
}

bool point_loader_at_library(void)
{
	char *library = installed_file(INSTALL_LIB, "libchronocl.so");
	if (!library)
		return false;
	point_loader_at(library);
	free(library);
	return true;
}

static bool environment_has_choice(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(loader_variables); i++) {
		const char *value = getenv(loader_variables[i]);
		if (value && *value)
			return true;
	}
	return false;
}

static bool is_library(const char *path)
{
	char magic[4] = "";
	FILE *file = fopen(path, "re");
	bool is_elf = file && fread(magic, sizeof magic, 1, file) && !memcmp(magic, "\177ELF", sizeof magic);
	if (file)
		fclose(file);
	return is_elf;
}

/* The Khronos loader takes no single .icd file, so both loaders are given the library that it names. */
static bool use_icd_file(const char *path)
{
	char *text = read_text_file(path);
	if (!text)
		return false;
	char *library = text + strspn(text, " \t\n");
	size_t length = strcspn(library, "\n");
	while (length && strchr(" \t", library[length - 1]))
		length--;
	library[length] = '\0';
	bool ok = length && (!strchr(library, '/') || is_library(library));
	if (ok)
		point_loader_at(library);
	else
		print_message("%s does not name a driver's library: it has '%.200s'", path, library);
	free(text);
	return ok;
}

static bool use_path(const char *choice)
{
	char *path = realpath(choice, NULL);
	if (!path && !strchr(choice, '/')) {
		char *installed = format_text(SYSTEM_VENDORS "/%s", choice);
		path = realpath(installed, NULL);
		free(installed);
	}
	struct stat status;
	bool ok = path && !stat(path, &status);
	if (!ok)
		print_message(
			"cannot use the driver %s: %s; --driver takes an .icd file, a library, a folder, "
			"'installed' or 'chronocl'",
			choice, strerror(errno));
	else if (S_ISDIR(status.st_mode))
		setenv("OCL_ICD_VENDORS", path, true);
	else if (is_library(path))
		point_loader_at(path);
	else
		ok = use_icd_file(path);
	free(path);
	return ok;
}

bool choose_driver(const char *choice)
{
	is_users_choice = choice ? strcmp(choice, "chronocl") != 0 : environment_has_choice();
	if (!is_users_choice)
		return point_loader_at_library();
	if (!choice)
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(loader_variables); i++)
		unsetenv(loader_variables[i]);
	return !strcmp(choice, "installed") || use_path(choice);
}

static cl_uint loaded_platforms(cl_platform_id platforms[MAX_PLATFORMS])
{
	cl_uint count = 0;
	return clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) ? 0 : min_u64(count, MAX_PLATFORMS);
}

cl_platform_id open_platform(void)
{
	if (!point_loader_at_library())
		return NULL;
	cl_platform_id platforms[MAX_PLATFORMS];
	for (cl_uint i = 0, count = loaded_platforms(platforms); i < count; i++)
		if (platform_is_own(platforms[i]))
			return platforms[i];
	print_message("the OpenCL loader could not load %s", getenv("OCL_ICD_VENDORS"));
	return NULL;
}

cl_uint list_platforms(cl_platform_id platforms[MAX_PLATFORMS])
{
	if (!is_users_choice)
		return (platforms[0] = open_platform()) != NULL;
	cl_uint count = loaded_platforms(platforms);
	const char *vendors = getenv("OCL_ICD_VENDORS");
	if (!count)
		print_message("the OpenCL loader found no driver with a device%s%s; '--driver chronocl' uses "
		              "ChronoCL",
		              vendors ? " in " : "", vendors ? vendors : "");
	return count;
}

cl_uint list_devices(cl_device_id devices[MAX_DEVICES])
{
	cl_platform_id platforms[MAX_PLATFORMS];
	cl_uint platform_count = list_platforms(platforms), count = 0;
	for (cl_uint i = 0, more; i < platform_count && count < MAX_DEVICES; i++)
		if (!clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MAX_DEVICES - count, devices + count,
		                    &more))
			count = min_u64(count + more, MAX_DEVICES);
	if (platform_count && !count)
		print_message("there is no device; 'chronocl info' says why");
	return count;
}

cl_device_id open_device(uint64_t index)
{
	cl_device_id devices[MAX_DEVICES];
	cl_uint count = list_devices(devices);
	if (index < count)
		return devices[index];
	if (count)
		print_message("there is no device %" PRIu64 "; the last is %u", index, count - 1);
	return NULL;
}

static void add_to_list(const char *variable, const char *item, bool is_first)
{
	const char *list = getenv(variable);
	char *longer = !list || !*list ? format_text("%s", item)
	                               : format_text("%s:%s", is_first ? item : list, is_first ? list : item);
	setenv(variable, longer, true);
	free(longer);
}

void preload_library(const char *path)
{
	/* LD_PRELOAD divides at spaces too, but the search path does not. */
	const char *name = strchr(path, ' ') ? strrchr(path, '/') + 1 : path;
	if (name != path) {
		char *folder = format_text("%.*s", (int)(name - 1 - path), path);
		add_to_list("LD_LIBRARY_PATH", folder, false);
		free(folder);
	}
	add_to_list("LD_PRELOAD", name, false);
}

/* No call tells, and any call would start the drivers. But a loader with layers has their variable's name. */
static bool loader_has_layers(void)
{
	static const char variable[] = "OPENCL_LAYERS";
	Dl_info loader;
	struct blob code;
	if (!dladdr(dlsym(RTLD_DEFAULT, "clGetPlatformIDs"), &loader) ||
	    !file_read_path(loader.dli_fname, &code))
		return true;
	bool has_layers = memmem(code.data, code.size, variable, sizeof variable);
	free(code.data);
	return has_layers;
}

bool add_layer(bool preload)
{
	char *layer = installed_file(INSTALL_LIB, "libchronocl-layer.so");
	if (!layer)
		return false;
	/*
	 * First, which is nearest to the driver. ocl-icd also cuts the variable after its first name, for
	 * children.
	 */
	add_to_list("OPENCL_LAYERS", layer, true);
	if (preload || !loader_has_layers())
		preload_library(layer);
	free(layer);
	return true;
}
