/* The energy meters of the processor packages, from the kernel's powercap folder. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define RAPL_FOLDER "/sys/class/powercap"

enum { RAPL_MAX_PACKAGES = 16 };

struct rapl {
	unsigned count;
	int fds[RAPL_MAX_PACKAGES];
	uint64_t ranges_uj[RAPL_MAX_PACKAGES]; /* Where each meter wraps to 0. */
};

struct rapl_reading {
	bool valid;
	uint64_t time_ns;
	uint64_t energies_uj[RAPL_MAX_PACKAGES];
};

/* Opens every package's meter or none. Fails with errno, which is ENOENT if there is no meter. */
bool rapl_open(struct rapl *rapl, const char *folder);
void rapl_close(struct rapl *rapl);

struct rapl_reading rapl_read(const struct rapl *rapl);

/* What all packages used between two readings. False if one failed, or a meter may have wrapped twice. */
bool rapl_used_uj(const struct rapl *rapl, const struct rapl_reading *before,
                  const struct rapl_reading *after, uint64_t *used_uj);
