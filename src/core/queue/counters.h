/*
 * A queue has a set of counters, or none. A command takes the set as it is when the command is made, along
 * with empty counts. The device adds to those between two snapshots, and they end up in the event.
 */
#pragma once

#include "core/device.h"
#include "counters/directory.h"

struct queue;

enum { SET_MAX_COUNTERS = 32, SET_MAX_PROVIDERS = 4 };

enum snapshot { SNAPSHOT_BEFORE, SNAPSHOT_AFTER };

/* How a kind of device counts. */
struct counter_ops {
	const struct counter_provider *providers[SET_MAX_PROVIDERS + 1]; /* Ends with NULL. */
	const char *cycle_counter;                                       /* Its name. */

	/* Appends the packets that go on one side of the work of the submission's next command. */
	void (*emit_snapshot)(struct submission *, struct command *, enum snapshot);
	/* Optional. The command is the next to retire: adds what its snapshots wrote to its counts. */
	void (*collect)(struct submission *, struct command *);

	/* Optional pair, for a device that divides: counts are kept by part; a sub-device has some. */
	unsigned (*part_count)(const struct device *);
	bool (*has_part)(const struct device *, unsigned part);
};

/* One provider's counters in a set. */
struct counter_group {
	const struct counter_provider *provider;
	void *state;         /* The provider's own, from open() to close(). */
	const char *refusal; /* Why open() failed, as the end of a sentence; or NULL. */
	unsigned count;
	uint32_t local_ids[SET_MAX_COUNTERS];
	uint8_t places[SET_MAX_COUNTERS]; /* In the set's order. */
};

/* It does not change once it is open. */
struct counter_set {
	atomic_uint refs;
	unsigned count, group_count, part_count;
	enum counting counting;
	const struct counter *counters[SET_MAX_COUNTERS];
	struct counter_group groups[SET_MAX_PROVIDERS];
};

/* One command's values. */
struct counts {
	struct counter_set *set; /* NULL once it is closed. */
	unsigned count, part_count;
	_Atomic uint32_t lost; /* A bit for each place whose value is not known. */
	cl_counter_chronocl ids[SET_MAX_COUNTERS];
	_Atomic uint64_t values[]; /* By part, then by place. */
};

/* These explain their errors. */
cl_int device_list_counters(struct device *device, cl_counter_chronocl ids[DIRECTORY_MAX_COUNTERS],
                            size_t *count);
cl_int device_find_counter(struct device *device, const char *name, const struct counter **counter);
cl_int device_get_counter(struct device *device, cl_counter_chronocl id, const struct counter **counter);

unsigned device_hardware_slots(struct device *device);
/* The reason is "" for a counter that is available. */
bool counter_available(const struct counter *counter, struct device *device,
                       char reason[COUNTER_REASON_BYTES]);

/* A provider whose counters are each available, but cannot be had together. */
struct counter_refusal {
	const struct counter_provider *provider;
	const char *reason; /* Or NULL. */
};

/* The whole of clSetQueueCountersCHRONOCL. refusal may be NULL, and is written only if there is one. */
cl_int queue_set_counters(struct queue *queue, const cl_counter_chronocl *ids, unsigned count, bool cycles,
                          struct counter_refusal *refusal);
/* Accepts NULL. */
void counter_set_unref(struct counter_set *set);

/* Sets *counts to NULL if the queue has no counters. False if out of memory. */
bool counts_create(struct queue *queue, struct counts **counts);
/* Returns NULL if out of memory. */
struct counts *counts_create_for(struct counter_set *set);
/* Both are of one set. */
void counts_add_all(struct counts *sum, const struct counts *counts);
/* Lets go of the set, and with it any descriptors. The values stay. */
void counts_close(struct counts *counts);
void counts_destroy(struct counts *counts);

/* The provider's counters among these open counts, or NULL. Accepts NULL counts. */
const struct counter_group *counts_group(const struct counts *counts,
                                         const struct counter_provider *provider);

/* Adds to the group's counter number `index`. CL_COUNTER_NO_VALUE_CHRONOCL makes its total unknown. */
static inline void counts_add(struct counts *counts, const struct counter_group *group, unsigned index,
                              unsigned part, uint64_t value)
{
	unsigned place = group->places[index];
	if (value == CL_COUNTER_NO_VALUE_CHRONOCL)
		counts->lost |= UINT32_C(1) << place;
	else if (value)
		atomic_fetch_add_explicit(&counts->values[part * counts->count + place], value,
		                          memory_order_relaxed);
}

/* The share of a sub-device, or the total for NULL. */
uint64_t counts_value(const struct counts *counts, unsigned place, const struct device *share);
