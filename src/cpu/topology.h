/* Which CPUs share a NUMA node or a cache, from hwloc, which is loaded at first use. */
#pragma once

#include "util/opencl.h"

#include <sched.h>

/*
 * Groups the CPUs by a domain other than NEXT_PARTITIONABLE, and returns how many groups there are: 0 if the
 * domain is unknown for any of the CPUs. Also gives the group with that index.
 */
unsigned topology_group(const cpu_set_t *cpus, cl_device_affinity_domain domain, unsigned index,
                        cpu_set_t *chosen);
