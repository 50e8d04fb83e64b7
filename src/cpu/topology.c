#include "cpu/topology.h"

#include "util/library.h"

#include <hwloc.h>
#include <pthread.h>
#include <stdbool.h>

static struct {
	hwloc_topology_t topology; /* NULL if it could not be had. */
	LIBRARY_FUNCTION(hwloc_topology_init);
	LIBRARY_FUNCTION(hwloc_topology_set_flags);
	LIBRARY_FUNCTION(hwloc_topology_load);
	LIBRARY_FUNCTION(hwloc_topology_destroy);
	LIBRARY_FUNCTION(hwloc_get_type_depth);
	LIBRARY_FUNCTION(hwloc_get_obj_by_depth);
	LIBRARY_FUNCTION(hwloc_bitmap_isset);
} hwloc;

static bool bind_hwloc(void)
{
	void *library = library_open("libhwloc.so.15");
	return library && LIBRARY_BIND(hwloc, library, hwloc_topology_init) &&
	       LIBRARY_BIND(hwloc, library, hwloc_topology_set_flags) &&
	       LIBRARY_BIND(hwloc, library, hwloc_topology_load) &&
	       LIBRARY_BIND(hwloc, library, hwloc_topology_destroy) &&
	       LIBRARY_BIND(hwloc, library, hwloc_get_type_depth) &&
	       LIBRARY_BIND(hwloc, library, hwloc_get_obj_by_depth) &&
	       LIBRARY_BIND(hwloc, library, hwloc_bitmap_isset);
}

static void load_topology(void)
{
	hwloc_topology_t topology;
	if (!bind_hwloc() || hwloc.hwloc_topology_init(&topology))
		return;
	/* hwloc would otherwise move the application's thread from CPU to CPU, to ask each about itself. */
	if (hwloc.hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING) ||
	    hwloc.hwloc_topology_load(topology))
		hwloc.hwloc_topology_destroy(topology);
	else
		hwloc.topology = topology;
}

static hwloc_obj_type_t type_of(cl_device_affinity_domain domain)
{
	switch (domain) {
	case CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE: return HWLOC_OBJ_L1CACHE;
	case CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE: return HWLOC_OBJ_L2CACHE;
	case CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE: return HWLOC_OBJ_L3CACHE;
	case CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE: return HWLOC_OBJ_L4CACHE;
	default: return HWLOC_OBJ_NUMANODE;
	}
}

/* A CPU can be near two NUMA nodes, so each is taken only once. */
static cpu_set_t take_cpus(cpu_set_t *left, hwloc_obj_t object)
{
	cpu_set_t taken;
	CPU_ZERO(&taken);
	for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, left) && hwloc.hwloc_bitmap_isset(object->cpuset, cpu)) {
			CPU_SET(cpu, &taken);
			CPU_CLR(cpu, left);
		}
	}
	return taken;
}

unsigned topology_group(const cpu_set_t *cpus, cl_device_affinity_domain domain, unsigned index,
                        cpu_set_t *chosen)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, load_topology);
	if (!hwloc.topology)
		return 0;

	int depth = hwloc.hwloc_get_type_depth(hwloc.topology, type_of(domain));
	cpu_set_t left = *cpus;
	unsigned count = 0;
	hwloc_obj_t object = hwloc.hwloc_get_obj_by_depth(hwloc.topology, depth, 0);
	for (; object; object = object->next_cousin) {
		cpu_set_t group = take_cpus(&left, object);
		if (CPU_COUNT(&group) && count++ == index)
			*chosen = group;
	}
	return CPU_COUNT(&left) ? 0 : count;
}
