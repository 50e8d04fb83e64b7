/* What the host has, and how much of it this process may use. */
#pragma once

#include <sched.h>
#include <stdint.h>

struct machine {
	char model[96], vendor[32];
	unsigned pci_vendor; /* 0 if unknown. */
	unsigned megahertz;  /* 0 if unknown. */
	unsigned cpus;       /* By affinity and cgroup quota. */
	uint64_t memory_bytes, cache_bytes;
};

/* root is the folder that holds proc and sys: "" for the real ones. */
void machine_probe(struct machine *machine, const char *root);

/* Lists the CPUs so that the hardware threads of each core follow one another. Returns how many there are. */
unsigned machine_order_by_core(const char *root, const cpu_set_t *cpus, uint16_t order[CPU_SETSIZE]);
