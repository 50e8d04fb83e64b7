/*
 * The process's one directory of counters. A provider registers its own, local ids and gets global ones,
 * which are what applications see. Entries never change or go away, so pointers to them last.
 */
#pragma once

#include <CL/cl_chronocl.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>

enum { DIRECTORY_MAX_COUNTERS = 1024, COUNTER_REASON_BYTES = 160 };

struct counter_group;
struct device;

struct counter_spec {
	uint32_t local_id;
	const char *name, *description, *unit;
	cl_counter_flags_chronocl flags;
};

/* What a kernel counts by itself. Each includes those before it. */
enum counting { COUNTING_OFF, COUNTING_ITEMS, COUNTING_WARPS, COUNTING_KINDS };

/* Every function is optional. */
struct counter_provider {
	const char *name;
	const struct counter_spec *counters; /* Those that a device lists. */
	size_t counter_count;

	/* What a kernel must be compiled to count, for this counter. */
	enum counting (*counting)(uint32_t local_id);
	/* Describes a counter that is not listed. One thread calls at a time, and copies the strings. */
	bool (*resolve)(const char *name, struct counter_spec *spec);
	/* Whether the counter can be measured now. If not, writes the reason as the end of a sentence. */
	bool (*available)(struct device *, uint32_t local_id, char reason[COUNTER_REASON_BYTES]);
	/* How many counters with CL_COUNTER_HARDWARE_CHRONOCL run at once, beside the cycle counter. */
	unsigned (*hardware_slots)(struct device *);
	/* Readies a queue's share of this provider's counters. Leaves nothing open if it fails. */
	cl_int (*open)(struct device *, struct counter_group *);
	void (*close)(struct counter_group *);
};

/* A lack of memory or descriptors passes, so it fails open() but does not make a counter unavailable. */
static inline bool is_shortage(int error)
{
	return error == ENOMEM || error == EMFILE || error == ENFILE;
}

struct counter {
	cl_counter_chronocl id;
	const struct counter_provider *provider;
	struct counter_spec spec;
};

/* Registers the provider's listed counters, unless it has done so before. False if there is no room. */
bool directory_register(const struct counter_provider *provider);

/* Each gives NULL for a counter that the directory does not have. */
const struct counter *counter_from_id(cl_counter_chronocl id);
const struct counter *counter_from_local_id(const struct counter_provider *provider, uint32_t local_id);

/* Registers the counter if only the provider's resolve() knows it. Fails with errno ENOENT or ENOMEM. */
const struct counter *counter_from_name(const struct counter_provider *provider, const char *name);
