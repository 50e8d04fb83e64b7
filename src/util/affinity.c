#include "util/affinity.h"

#include "util/macros.h"

#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { KERNEL_MAX_CPUS = 8192 };

/* The kernel refuses to report affinity into a mask that is smaller than its own. */
struct wide_mask {
	cpu_set_t parts[KERNEL_MAX_CPUS / CPU_SETSIZE];
};

static bool parse_number(const char **text, unsigned long *number)
{
	if (**text < '0' || **text > '9')
		return false;
	*number = strtoul(*text, (char **)text, 10);
	return true;
}

bool cpu_list_parse(const char *text, cpu_set_t *cpus)
{
	CPU_ZERO(cpus);
	for (;; text++) {
		unsigned long first, last;
		if (!parse_number(&text, &first))
			return false;
		last = first;
		if (*text == '-') {
			text++;
			if (!parse_number(&text, &last) || last < first)
				return false;
		}
		for (; first <= last && first < CPU_SETSIZE; first++)
			CPU_SET(first, cpus);
		if (*text != ',')
			return !*text || *text == '\n';
	}
}

/* The thread 0 is the calling one. */
static void add_cpus_of_thread(pid_t thread, cpu_set_t *cpus)
{
	struct wide_mask mask;
	if (!sched_getaffinity(thread, sizeof mask, mask.parts))
		CPU_OR(cpus, cpus, mask.parts);
}

static void add_cpus_of_all_threads(cpu_set_t *cpus)
{
	add_cpus_of_thread(getpid(), cpus);
	DIR *tasks = opendir("/proc/self/task");
	if (!tasks)
		return;
	for (const struct dirent *task; (task = readdir(tasks));)
		add_cpus_of_thread((pid_t)strtol(task->d_name, NULL, 10), cpus);
	closedir(tasks);
}

/* Python's packages load private copies, under names like libgomp-a34b3233.so.1. */
static int find_openmp_runtime(struct dl_phdr_info *library, size_t size, void *path)
{
	(void)size;
	static const char *const names[] = { "/libgomp", "/libomp", "/libiomp" };
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strstr(library->dlpi_name, names[i]))
			return snprintf(path, PATH_MAX, "%s", library->dlpi_name);
	return 0;
}

/*
 * An OpenMP runtime that is told to bind its threads may pin the main one before there is any other. Its
 * places are then the only record of what taskset or mpirun gave the process.
 */
static void add_openmp_places(cpu_set_t *cpus)
{
	char path[PATH_MAX];
	bool binds = getenv("OMP_PROC_BIND") || getenv("OMP_PLACES") || getenv("GOMP_CPU_AFFINITY") ||
	             getenv("KMP_AFFINITY");
	void *library = binds && dl_iterate_phdr(find_openmp_runtime, path)
	                        ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD)
	                        : NULL;
	if (!library)
		return;
	struct {
		int (*omp_get_num_places)(void);
		int (*omp_get_place_num_procs)(int place);
		void (*omp_get_place_proc_ids)(int place, int *ids);
	} omp = {
		dlsym(library, "omp_get_num_places"),
		dlsym(library, "omp_get_place_num_procs"),
		dlsym(library, "omp_get_place_proc_ids"),
	};
	bool has_places = omp.omp_get_num_places && omp.omp_get_place_num_procs && omp.omp_get_place_proc_ids;
	for (int place = 0; has_places && place < omp.omp_get_num_places(); place++) {
		int ids[CPU_SETSIZE], count = omp.omp_get_place_num_procs(place);
		if (count > CPU_SETSIZE)
			continue;
		omp.omp_get_place_proc_ids(place, ids);
		while (count-- > 0)
			CPU_SET(ids[count], cpus);
	}
	dlclose(library);
}

/* Drops those that are offline or outside the cpuset, as a trial shows. False if none is left. */
static bool keep_permitted(cpu_set_t *cpus)
{
	struct wide_mask own;
	if (sched_getaffinity(0, sizeof own, own.parts) || sched_setaffinity(0, sizeof *cpus, cpus))
		return false;
	CPU_ZERO(cpus);
	add_cpus_of_thread(0, cpus);
	sched_setaffinity(0, sizeof own, own.parts);
	return true;
}

static bool take_chosen_cpus(cpu_set_t *cpus)
{
	const char *list = secure_getenv("CHRONOCL_CPUS");
	if (!list || !*list)
		return false;
	if (cpu_list_parse(list, cpus) && keep_permitted(cpus))
		return true;
	fprintf(stderr,
	        "chronocl: CHRONOCL_CPUS is ignored: it must be a list such as 0-3,8 with a CPU that the "
	        "process may use\n");
	CPU_ZERO(cpus);
	return false;
}

static cpu_set_t found;

static void find_cpus(void)
{
	if (take_chosen_cpus(&found))
		return;
	long online = sysconf(_SC_NPROCESSORS_ONLN);
	add_cpus_of_thread(0, &found);
	if (CPU_COUNT(&found) < online)
		add_cpus_of_all_threads(&found);
	if (CPU_COUNT(&found) < online)
		add_openmp_places(&found);
	if (!CPU_COUNT(&found))
		for (long cpu = 0; cpu < online || !cpu; cpu++)
			CPU_SET(cpu, &found);
}

const cpu_set_t *process_cpus(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, find_cpus);
	return &found;
}
