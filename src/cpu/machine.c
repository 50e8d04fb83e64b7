#include "cpu/machine.h"

#include "util/affinity.h"
#include "util/macros.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TEXT_BYTES = 2048, ASSUMED_CACHE_BYTES = 8 << 20 };

/* Reads the start of a file; the text is empty if there is none. */
PRINTF_LIKE(2, 3) static void read_text(char text[TEXT_BYTES], const char *path_format, ...)
{
	char path[PATH_MAX];
	va_list arguments;
	va_start(arguments, path_format);
	vsnprintf(path, sizeof path, path_format, arguments);
	va_end(arguments);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? 0 : read(fd, text, TEXT_BYTES - 1);
	text[length > 0 ? length : 0] = '\0';
	if (fd >= 0)
		close(fd);
}

/* 0 for "max", -1 and anything else that is not a limit. */
static uint64_t parse_limit(const char *text)
{
	long long value = strtoll(text, NULL, 10);
	return value > 0 ? value : 0;
}

static void apply_quota(struct machine *machine, uint64_t quota, uint64_t period)
{
	if (quota && period)
		machine->cpus = min_u64(machine->cpus, divide_up(quota, period));
}

static void apply_memory_limit(struct machine *machine, const char *folder, const char *file)
{
	char text[TEXT_BYTES];
	read_text(text, "%s/%s", folder, file);
	if (parse_limit(text))
		machine->memory_bytes = min_u64(machine->memory_bytes, parse_limit(text));
}

static void apply_unified(struct machine *machine, const char *folder)
{
	char text[TEXT_BYTES];
	read_text(text, "%s/cpu.max", folder);
	apply_quota(machine, parse_limit(text), parse_limit(text + strcspn(text, " ")));
	apply_memory_limit(machine, folder, "memory.max");
}

static void apply_v1_cpu(struct machine *machine, const char *folder)
{
	char quota[TEXT_BYTES], period[TEXT_BYTES];
	read_text(quota, "%s/cpu.cfs_quota_us", folder);
	read_text(period, "%s/cpu.cfs_period_us", folder);
	apply_quota(machine, parse_limit(quota), parse_limit(period));
}

static void apply_v1_memory(struct machine *machine, const char *folder)
{
	apply_memory_limit(machine, folder, "memory.limit_in_bytes");
}

/* The limits of every group up to the top hold. In a container the top may be all that is mounted. */
static void apply_up_to_top(struct machine *machine, const char *root, const char *mount, const char *group,
                            void (*apply)(struct machine *, const char *folder))
{
	char folder[PATH_MAX];
	for (int length = (int)strlen(group); length >= 0; length--) {
		bool ends_name = group[length] == '/' || !group[length];
		if (!ends_name || (length && group[length - 1] == '/'))
			continue;
		snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%.*s", root, mount, length, group);
		apply(machine, folder);
	}
}

static bool has_controller(const char *list, const char *name)
{
	for (size_t length; *list; list += length + (list[length] == ',')) {
		length = strcspn(list, ",");
		if (length == strlen(name) && !strncmp(list, name, length))
			return true;
	}
	return false;
}

/* A line is "ID:CONTROLLERS:GROUP". Version 2 lists no controllers. */
static void apply_hierarchy(struct machine *machine, const char *root, char *line)
{
	static const struct {
		const char *name;
		void (*apply)(struct machine *, const char *folder);
	} v1_controllers[] = { { "cpu", apply_v1_cpu }, { "memory", apply_v1_memory } };
	strsep(&line, ":");
	const char *controllers = strsep(&line, ":"), *group = strsep(&line, "\n");
	if (!group)
		return;
	if (!*controllers)
		apply_up_to_top(machine, root, "", group, apply_unified);
	for (size_t i = 0; i < ARRAY_SIZE(v1_controllers); i++) {
		if (!has_controller(controllers, v1_controllers[i].name))
			continue;
		/* Controllers that share a mount have it under their joint name, their own names, or both. */
		apply_up_to_top(machine, root, controllers, group, v1_controllers[i].apply);
		if (strchr(controllers, ','))
			apply_up_to_top(machine, root, v1_controllers[i].name, group,
			                v1_controllers[i].apply);
	}
}

static void apply_cgroups(struct machine *machine, const char *root)
{
	char path[PATH_MAX], *line = NULL;
	snprintf(path, sizeof path, "%s/proc/self/cgroup", root);
	FILE *file = fopen(path, "re");
	if (!file)
		return;
	for (size_t capacity = 0; getline(&line, &capacity, file) > 0;)
		apply_hierarchy(machine, root, line);
	free(line);
	fclose(file);
}

static void copy_field(char *value, size_t size, const char *cpuinfo, const char *key, const char *fallback)
{
	const char *line = strstr(cpuinfo, key);
	const char *text = line ? strstr(line, ": ") : NULL;
	text = text ? text + 2 : fallback;
	snprintf(value, size, "%.*s", (int)strcspn(text, "\n"), text);
}

/* An Arm processor has numbers where others have names. */
static void name_arm(struct machine *machine, const char *cpuinfo)
{
	enum { ARM = 0x41 };
	static const struct {
		unsigned number;
		const char *name;
	} makers[] = { { ARM, "Arm" },       { 0x46, "Fujitsu" }, { 0x48, "HiSilicon" }, { 0x4e, "NVIDIA" },
		       { 0x51, "Qualcomm" }, { 0x61, "Apple" },   { 0x6d, "Microsoft" }, { 0xc0, "Ampere" } },
	  cores[] = { { 0xd08, "Cortex-A72" },  { 0xd0b, "Cortex-A76" },  { 0xd0c, "Neoverse N1" },
		      { 0xd40, "Neoverse V1" }, { 0xd49, "Neoverse N2" }, { 0xd4f, "Neoverse V2" },
		      { 0xd84, "Neoverse V3" }, { 0xd8e, "Neoverse N3" } };
	char maker[16], part[16];
	copy_field(maker, sizeof maker, cpuinfo, "\nCPU implementer", "");
	copy_field(part, sizeof part, cpuinfo, "\nCPU part", "");
	if (!*maker || !*part)
		return;
	snprintf(machine->vendor, sizeof machine->vendor, "Implementer %s", maker);
	for (size_t i = 0; i < ARRAY_SIZE(makers); i++)
		if (makers[i].number == strtoul(maker, NULL, 16))
			snprintf(machine->vendor, sizeof machine->vendor, "%s", makers[i].name);
	const char *core = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(cores); i++)
		if (strtoul(maker, NULL, 16) == ARM && cores[i].number == strtoul(part, NULL, 16))
			core = cores[i].name;
	snprintf(machine->model, sizeof machine->model, "%s %s%s", machine->vendor, core ? "" : "part ",
	         core ? core : part);
}

static unsigned pci_vendor(const char *vendor)
{
	if (!strcmp(vendor, "GenuineIntel"))
		return 0x8086;
	if (!strcmp(vendor, "AuthenticAMD"))
		return 0x1022;
	return strcmp(vendor, "Arm") ? 0 : 0x13b5;
}

static void identify(struct machine *machine, const char *root)
{
	char text[TEXT_BYTES], megahertz[16];
	read_text(text, "%s/proc/cpuinfo", root);
	copy_field(machine->model, sizeof machine->model, text, "\nmodel name", "CPU");
	copy_field(machine->vendor, sizeof machine->vendor, text, "\nvendor_id", "ChronoCL");
	name_arm(machine, text);
	machine->pci_vendor = pci_vendor(machine->vendor);
	copy_field(megahertz, sizeof megahertz, text, "\ncpu MHz", "");
	read_text(text, "%s/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", root);
	machine->megahertz = *text ? parse_limit(text) / 1000 : parse_limit(megahertz);
	for (int index = 3; index >= 0 && !machine->cache_bytes; index--) {
		read_text(text, "%s/sys/devices/system/cpu/cpu0/cache/index%d/size", root, index);
		machine->cache_bytes = parse_limit(text) << 10;
	}
	if (!machine->cache_bytes)
		machine->cache_bytes = ASSUMED_CACHE_BYTES;
}

void machine_probe(struct machine *machine, const char *root)
{
	*machine = (struct machine){
		.cpus = CPU_COUNT(process_cpus()),
		.memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * getpagesize(),
	};
	identify(machine, root);
	apply_cgroups(machine, root);
}

unsigned machine_order_by_core(const char *root, const cpu_set_t *cpus, uint16_t order[CPU_SETSIZE])
{
	cpu_set_t left = *cpus;
	unsigned count = 0;
	for (unsigned first = 0; first < CPU_SETSIZE; first++) {
		if (!CPU_ISSET(first, &left))
			continue;
		char text[TEXT_BYTES];
		cpu_set_t core;
		read_text(text, "%s/sys/devices/system/cpu/cpu%u/topology/thread_siblings_list", root, first);
		if (!cpu_list_parse(text, &core))
			CPU_ZERO(&core);
		CPU_SET(first, &core);
		for (unsigned cpu = first; cpu < CPU_SETSIZE; cpu++) {
			if (CPU_ISSET(cpu, &core) && CPU_ISSET(cpu, &left)) {
				order[count++] = cpu;
				CPU_CLR(cpu, &left);
			}
		}
	}
	return count;
}
