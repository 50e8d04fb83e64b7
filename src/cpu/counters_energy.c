#include "cpu/counters.h"

#include "counters/rapl.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static const struct counter_spec counters[] = {
	{ 0, "package-energy", "Energy that all processor packages used, for any process", "uJ",
	  CL_COUNTER_SYSTEM_WIDE_CHRONOCL },
};

static bool available(struct device *device, uint32_t local_id, char reason[COUNTER_REASON_BYTES])
{
	(void)device, (void)local_id;
	struct rapl rapl;
	if (rapl_open(&rapl, RAPL_FOLDER)) {
		rapl_close(&rapl);
		return true;
	}
	if (is_shortage(errno))
		return true;
	if (errno == ENOENT)
		snprintf(reason, COUNTER_REASON_BYTES, "this machine has no RAPL meter in " RAPL_FOLDER);
	else
		snprintf(reason, COUNTER_REASON_BYTES, "the meters in " RAPL_FOLDER " cannot be read: %m");
	return false;
}

static cl_int open_meter(struct device *device, struct counter_group *group)
{
	(void)device;
	struct rapl *meter = group->state = malloc(sizeof *meter);
	if (!meter)
		return out_of_memory();
	if (rapl_open(meter, RAPL_FOLDER))
		return CL_SUCCESS;
	cl_int error = api_error(CL_OUT_OF_RESOURCES, "the energy meters cannot be opened: %m");
	free(meter);
	return error;
}

static void close_meter(struct counter_group *group)
{
	struct rapl *meter = group->state;
	rapl_close(meter);
	free(meter);
}

static void snapshot(const struct counter_group *group, struct counts *counts, enum snapshot when,
                     struct first_snapshot *first)
{
	struct rapl *meter = group->state;
	struct rapl_reading now = rapl_read(meter);
	if (when == SNAPSHOT_BEFORE) {
		first->energy = now;
		return;
	}
	uint64_t used_uj;
	bool known = rapl_used_uj(meter, &first->energy, &now, &used_uj);
	counts_add(counts, group, 0, 0, known ? used_uj : CL_COUNTER_NO_VALUE_CHRONOCL);
}

const struct cpu_provider energy_provider = {
	.base = { "energy", counters, ARRAY_SIZE(counters), .available = available, .open = open_meter,
	          .close = close_meter },
	.snapshot = snapshot,
};
