/* A sub-device is a CPU device with some of its parent's CPUs, and threads of its own that stay on them. */
#include "core/partition.h"
#include "cpu/device.h"
#include "cpu/machine.h"
#include "cpu/topology.h"

static void destroy_sub_device(struct object *object)
{
	struct cpu_device *device = (struct cpu_device *)object;
	if (device->pool)
		pool_close(device->pool);
	sub_device_fini(&device->base);
}

static struct device *create_on(struct device *parent, const cpu_set_t *cpus, unsigned units)
{
	struct cpu_device *device = object_create(sizeof *device, OBJECT_DEVICE, destroy_sub_device);
	if (!device)
		return NULL;
	sub_device_init(&device->base, parent, units);
	device->cpus = *cpus;
	device->pool = pool_create(units, cpus);
	if (device->pool)
		return &device->base;
	object_unref(&device->base.base);
	return NULL;
}

static const cpu_set_t *cpus_of(const struct device *device)
{
	return &((const struct cpu_device *)device)->cpus;
}

/*
 * Units go core by core, because sub-devices that shared one would disturb each other's times. Under a cgroup
 * quota there are more CPUs than compute units, and each unit stands for several.
 */
static struct device *create_from_units(struct device *parent, unsigned first, unsigned count)
{
	uint16_t order[CPU_SETSIZE];
	unsigned cpu_count = machine_order_by_core("", cpus_of(parent), order);
	cpu_set_t cpus;
	CPU_ZERO(&cpus);
	for (unsigned rank = 0; rank < cpu_count; rank++) {
		unsigned unit = rank * parent->info.max_compute_units / cpu_count;
		if (unit >= first && unit < first + count)
			CPU_SET(order[rank], &cpus);
	}
	return create_on(parent, &cpus, count);
}

/* A quota belongs to no NUMA node or cache, so a device under one has no domains. */
static unsigned count_domains(const struct device *device, cl_device_affinity_domain domain)
{
	bool has_quota = (unsigned)CPU_COUNT(cpus_of(device)) != device->info.max_compute_units;
	return has_quota ? 0 : topology_group(cpus_of(device), domain, 0, &(cpu_set_t){ 0 });
}

static struct device *create_from_domain(struct device *parent, cl_device_affinity_domain domain,
                                         unsigned index)
{
	cpu_set_t cpus = { 0 };
	topology_group(cpus_of(parent), domain, index, &cpus);
	return create_on(parent, &cpus, CPU_COUNT(&cpus));
}

const struct partition_ops cpu_partition_ops = {
	.create_from_units = create_from_units,
	.count_domains = count_domains,
	.create_from_domain = create_from_domain,
};
