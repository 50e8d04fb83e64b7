#include "core/queue/counters.h"

#include "core/queue/queue.h"

#include <errno.h>
#include <stdlib.h>

static const struct counter_provider *const *providers_of(const struct device *device)
{
	static const struct counter_provider *const none[] = { NULL };
	return device->counter_ops ? device->counter_ops->providers : none;
}

static cl_int register_providers(const struct device *device)
{
	for (const struct counter_provider *const *provider = providers_of(device); *provider; provider++) {
		if (!directory_register(*provider))
			return out_of_memory();
	}
	return CL_SUCCESS;
}

cl_int device_list_counters(struct device *device, cl_counter_chronocl ids[DIRECTORY_MAX_COUNTERS],
                            size_t *count)
{
	cl_int error = register_providers(device);
	if (error)
		return error;
	*count = 0;
	for (const struct counter_provider *const *provider = providers_of(device); *provider; provider++) {
		for (size_t i = 0; i < (*provider)->counter_count; i++)
			ids[(*count)++] =
				counter_from_local_id(*provider, (*provider)->counters[i].local_id)->id;
	}
	return CL_SUCCESS;
}

cl_int device_find_counter(struct device *device, const char *name, const struct counter **counter)
{
	cl_int error = register_providers(device);
	if (error)
		return error;
	for (const struct counter_provider *const *provider = providers_of(device); *provider; provider++) {
		if ((*counter = counter_from_name(*provider, name)))
			return CL_SUCCESS;
		if (errno == ENOMEM)
			return api_error(CL_OUT_OF_HOST_MEMORY,
			                 "the directory has no room for %.80s; it holds %d", name,
			                 DIRECTORY_MAX_COUNTERS);
	}
	return api_error(CL_INVALID_VALUE, "the device has no counter named \"%.80s\"", name);
}

cl_int device_get_counter(struct device *device, cl_counter_chronocl id, const struct counter **counter)
{
	*counter = counter_from_id(id);
	for (const struct counter_provider *const *provider = providers_of(device); *provider; provider++) {
		if (*counter && (*counter)->provider == *provider)
			return CL_SUCCESS;
	}
	return api_error(CL_INVALID_VALUE, "the device has no counter with the id %u", id);
}

unsigned device_hardware_slots(struct device *device)
{
	unsigned slots = 0;
	for (const struct counter_provider *const *provider = providers_of(device); *provider; provider++)
		slots += (*provider)->hardware_slots ? (*provider)->hardware_slots(device) : 0;
	return slots;
}

bool counter_available(const struct counter *counter, struct device *device,
                       char reason[COUNTER_REASON_BYTES])
{
	reason[0] = '\0';
	return !counter->provider->available ||
	       counter->provider->available(device, counter->spec.local_id, reason);
}

static struct counter_group *find_group(struct counter_set *set, const struct counter_provider *provider)
{
	for (unsigned i = 0; i < set->group_count; i++) {
		if (set->groups[i].provider == provider)
			return &set->groups[i];
	}
	return NULL;
}

static cl_int add_to_set(struct counter_set *set, struct device *device, const struct counter *counter)
{
	char reason[COUNTER_REASON_BYTES];
	for (unsigned i = 0; i < set->count; i++) {
		if (set->counters[i] == counter)
			return api_error(CL_INVALID_VALUE, "%s is chosen twice", counter->spec.name);
	}
	if (!counter_available(counter, device, reason))
		return api_error(CL_INVALID_OPERATION, "%s is not available: %s", counter->spec.name, reason);
	if (set->count == SET_MAX_COUNTERS)
		return api_error(CL_OUT_OF_RESOURCES, "a queue takes at most %d counters", SET_MAX_COUNTERS);

	struct counter_group *group = find_group(set, counter->provider);
	if (!group) {
		group = &set->groups[set->group_count++];
		group->provider = counter->provider;
	}
	group->local_ids[group->count] = counter->spec.local_id;
	group->places[group->count++] = set->count;
	set->counters[set->count++] = counter;
	if (counter->provider->counting)
		set->counting = max_u64(set->counting, counter->provider->counting(counter->spec.local_id));
	return CL_SUCCESS;
}

static cl_int add_cycle_counter(struct counter_set *set, struct device *device)
{
	if (!device->counter_ops)
		return api_error(CL_INVALID_OPERATION, "the device has no cycle counter");
	const struct counter *counter;
	cl_int error = device_find_counter(device, device->counter_ops->cycle_counter, &counter);
	return error ? error : add_to_set(set, device, counter);
}

static cl_int fill_set(struct counter_set *set, struct device *device, const cl_counter_chronocl *ids,
                       unsigned count, bool cycles)
{
	cl_int error = CL_SUCCESS;
	for (unsigned i = 0; !error && i < count; i++) {
		const struct counter *counter;
		error = device_get_counter(device, ids[i], &counter);
		if (!error)
			error = add_to_set(set, device, counter);
	}
	return !error && cycles ? add_cycle_counter(set, device) : error;
}

static void close_groups(struct counter_set *set, unsigned count)
{
	while (count--) {
		if (set->groups[count].provider->close)
			set->groups[count].provider->close(&set->groups[count]);
	}
}

static cl_int open_set(struct counter_set *set, struct device *device, struct counter_refusal *refusal)
{
	for (unsigned i = 0; i < set->group_count; i++) {
		struct counter_group *group = &set->groups[i];
		cl_int error = group->provider->open ? group->provider->open(device, group) : CL_SUCCESS;
		if (error) {
			if (refusal)
				*refusal = (struct counter_refusal){ group->provider, group->refusal };
			close_groups(set, i);
			return error;
		}
	}
	set->part_count = device->counter_ops->part_count ? device->counter_ops->part_count(device) : 1;
	set->refs = 1;
	return CL_SUCCESS;
}

cl_int queue_set_counters(struct queue *queue, const cl_counter_chronocl *ids, unsigned count, bool cycles,
                          struct counter_refusal *refusal)
{
	struct counter_set *set = NULL;
	if (count || cycles) {
		if (!(set = calloc(1, sizeof *set)))
			return out_of_memory();
		cl_int error = fill_set(set, queue->device, ids, count, cycles);
		if (!error)
			error = open_set(set, queue->device, refusal);
		if (error) {
			free(set);
			return error;
		}
	}
	lock_acquire(&queue->lock);
	struct counter_set *old = atomic_exchange(&queue->counters, set);
	lock_release(&queue->lock);
	counter_set_unref(old);
	return CL_SUCCESS;
}

void counter_set_unref(struct counter_set *set)
{
	if (set && refs_drop(&set->refs)) {
		close_groups(set, set->group_count);
		free(set);
	}
}

/* Takes a reference to the set, even on failure. */
static struct counts *allocate_counts(struct counter_set *set)
{
	struct counts *counts = calloc(1, sizeof *counts + set->part_count * set->count * sizeof(uint64_t));
	if (!counts) {
		counter_set_unref(set);
		return NULL;
	}
	counts->set = set;
	counts->count = set->count;
	counts->part_count = set->part_count;
	for (unsigned i = 0; i < set->count; i++)
		counts->ids[i] = set->counters[i]->id;
	return counts;
}

bool counts_create(struct queue *queue, struct counts **counts)
{
	lock_acquire(&queue->lock);
	struct counter_set *set = queue->counters;
	if (set)
		set->refs++;
	lock_release(&queue->lock);
	*counts = set ? allocate_counts(set) : NULL;
	return *counts || !set;
}

struct counts *counts_create_for(struct counter_set *set)
{
	set->refs++;
	return allocate_counts(set);
}

void counts_add_all(struct counts *sum, const struct counts *counts)
{
	sum->lost |= counts->lost;
	for (unsigned i = 0; i < sum->part_count * sum->count; i++)
		sum->values[i] += counts->values[i];
}

void counts_close(struct counts *counts)
{
	counter_set_unref(counts->set);
	counts->set = NULL;
}

void counts_destroy(struct counts *counts)
{
	counts_close(counts);
	free(counts);
}

const struct counter_group *counts_group(const struct counts *counts, const struct counter_provider *provider)
{
	return counts ? find_group(counts->set, provider) : NULL;
}

uint64_t counts_value(const struct counts *counts, unsigned place, const struct device *share)
{
	bool system_wide = counter_from_id(counts->ids[place])->spec.flags & CL_COUNTER_SYSTEM_WIDE_CHRONOCL;
	if (counts->lost >> place & 1 || (share && system_wide))
		return CL_COUNTER_NO_VALUE_CHRONOCL;
	uint64_t sum = 0;
	for (unsigned part = 0; part < counts->part_count; part++) {
		if (!share || share->counter_ops->has_part(share, part))
			sum += counts->values[part * counts->count + place];
	}
	return sum;
}
