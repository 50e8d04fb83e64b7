/* What the host has, and how much of it this process may use. */
#pragma once

#include <stdint.h>

struct machine {
	char model[96], vendor[32];
	unsigned megahertz; /* 0 if unknown. */
	unsigned cpus;      /* By affinity and cgroup quota. */
	uint64_t memory_bytes, cache_bytes;
};

/* root is the folder that holds proc and sys: "" for the real ones. */
void machine_probe(struct machine *machine, const char *root);
