/* The table of ioctls, and those that describe the device. */
#include "sim/i915/kernel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

pthread_mutex_t kernel_lock = PTHREAD_MUTEX_INITIALIZER;

uint32_t id_table_add(struct id_table *table, void *entry)
{
	uint32_t index = table->first_free;

	while (index < table->capacity && table->entries[index])
		index++;
	if (index == table->capacity) {
		uint32_t capacity = 2 * index + 16;
		void **entries = reallocarray(table->entries, capacity, sizeof *entries);

		if (!entries)
			return 0;
		memset(entries + index, 0, (capacity - index) * sizeof *entries);
		table->entries = entries;
		table->capacity = capacity;
	}
	table->entries[index] = entry;
	table->first_free = index + 1;
	return index + 1;
}

void *id_table_find(const struct id_table *table, uint32_t id)
{
	return id && id <= table->capacity ? table->entries[id - 1] : NULL;
}

void *id_table_remove(struct id_table *table, uint32_t id)
{
	void *entry = id_table_find(table, id);

	if (entry) {
		table->entries[id - 1] = NULL;
		table->first_free = min_u64(table->first_free, id - 1);
	}
	return entry;
}

struct client *client_open(void)
{
	struct client *client = calloc(1, sizeof *client);

	if (client && (client->default_context = context_new(client)))
		return client;
	free(client);
	return NULL;
}

void client_close(struct client *client)
{
	context_close(client->default_context);
	for (uint32_t i = 0; i < client->contexts.capacity; i++)
		if (client->contexts.entries[i])
			context_close(client->contexts.entries[i]);
	for (uint32_t i = 0; i < client->objects.capacity; i++)
		if (client->objects.entries[i])
			object_release(client->objects.entries[i]);
	free(client->contexts.entries);
	free(client->objects.entries);
	free(client);
}

static void copy_version_text(char *to, __kernel_size_t *length, const char *text)
{
	/* As the kernel does: no terminator, and the whole length even if less fits. */
	for (size_t i = 0; to && i < *length && text[i]; i++)
		to[i] = text[i];
	*length = strlen(text);
}

static int get_version(struct client *client, void *argument)
{
	struct drm_version *version = argument;

	(void)client;
	version->version_major = 1;
	version->version_minor = 6;
	version->version_patchlevel = 0;
	copy_version_text(version->name, &version->name_len, machine.driver_name);
	copy_version_text(version->date, &version->date_len, "20201103");
	copy_version_text(version->desc, &version->desc_len, "ChronoCL software i915");
	return 0;
}

static int parameter_value(int parameter)
{
	const struct model *model = &machine.model;

	switch (parameter) {
	case I915_PARAM_CHIPSET_ID: return model->pci_id;
	case I915_PARAM_REVISION: return model->revision;
	case I915_PARAM_SUBSLICE_TOTAL: return model->subslices;
	case I915_PARAM_EU_TOTAL: return model->subslices * model->eus_per_subslice;
	case I915_PARAM_CS_TIMESTAMP_FREQUENCY: return (int)model->timestamp_hz;
	case I915_PARAM_HAS_ALIASING_PPGTT: return I915_GEM_PPGTT_FULL;
	case I915_PARAM_HAS_LLC: return model->has_llc;
	case I915_PARAM_HAS_SCHEDULER:
		return I915_SCHEDULER_CAP_ENABLED | I915_SCHEDULER_CAP_PRIORITY |
		       I915_SCHEDULER_CAP_PREEMPTION;
	case I915_PARAM_HAS_EXECBUF2:
	case I915_PARAM_HAS_RELAXED_FENCING:
	case I915_PARAM_HAS_WAIT_TIMEOUT:
	case I915_PARAM_HAS_EXEC_SOFTPIN:
	case I915_PARAM_HAS_EXEC_ASYNC:
	case I915_PARAM_HAS_EXEC_NO_RELOC:
	case I915_PARAM_HAS_EXEC_BATCH_FIRST: return 1;
	case I915_PARAM_HAS_BSD:
	case I915_PARAM_HAS_BLT:
	case I915_PARAM_HAS_VEBOX: return 0;
	default: return -EINVAL;
	}
}

static int get_param(struct client *client, void *argument)
{
	drm_i915_getparam_t *get = argument;
	int value = parameter_value(get->param);

	(void)client;
	if (value < 0)
		return value;
	*get->value = value;
	return 0;
}

static int get_aperture(struct client *client, void *argument)
{
	struct drm_i915_gem_get_aperture *aperture = argument;

	(void)client;
	aperture->aper_size = aperture->aper_available_size = UINT64_C(4) << 30;
	return 0;
}

static int describe_topology(struct drm_i915_query_topology_info *info)
{
	const struct model *model = &machine.model;
	unsigned eu_stride = divide_up(model->eus_per_subslice, 8);

	*info = (struct drm_i915_query_topology_info){
		.max_slices = 1,
		.max_subslices = model->subslices,
		.max_eus_per_subslice = 8 * eu_stride,
		.subslice_offset = 1,
		.subslice_stride = 1,
		.eu_offset = 2,
		.eu_stride = eu_stride,
	};
	info->data[0] = 1;
	info->data[1] = (1U << model->subslices) - 1;
	memset(info->data + 2, (1 << model->eus_per_subslice / eu_stride) - 1, model->subslices * eu_stride);
	return (int)(sizeof *info + 2 + model->subslices * eu_stride);
}

static int answer_query(const struct drm_i915_query_item *item)
{
	_Alignas(8) uint8_t answer[64];

	if (item->query_id != DRM_I915_QUERY_TOPOLOGY_INFO || item->flags)
		return -EINVAL;
	int length = describe_topology((void *)answer);
	if (item->length && item->length < length)
		return -EINVAL;
	if (item->length)
		memcpy((void *)(uintptr_t)item->data_ptr, answer, length);
	return length;
}

static int query(struct client *client, void *argument)
{
	struct drm_i915_query *list = argument;
	struct drm_i915_query_item *items = (void *)(uintptr_t)list->items_ptr;

	(void)client;
	if (list->flags)
		return -EINVAL;
	for (uint32_t i = 0; i < list->num_items; i++)
		items[i].length = answer_query(&items[i]);
	return 0;
}

static int read_register(struct client *client, void *argument)
{
	struct drm_i915_reg_read *read = argument;

	(void)client;
	if ((read->offset & ~(uint64_t)I915_REG_READ_8B_WA) != RENDER_TIMESTAMP)
		return refuse(EINVAL, "register %#llx is not readable", read->offset);
	read->val = machine_timestamp();
	return 0;
}

/* Addresses last for one request here, so an address space is only a number. */
static int vm_create(struct client *client, void *argument)
{
	struct drm_i915_gem_vm_control *control = argument;

	control->vm_id = ++client->address_spaces;
	return 0;
}

static int vm_destroy(struct client *client, void *argument)
{
	struct drm_i915_gem_vm_control *control = argument;

	return control->vm_id && control->vm_id <= client->address_spaces ? 0 : -ENOENT;
}

#define I915_IOCTL(name, handler) { DRM_IOCTL_I915_##name, #name, handler }

static const struct ioctl_entry {
	unsigned long request;
	const char *name;
	int (*handler)(struct client *, void *);
} ioctls[] = {
	{ DRM_IOCTL_VERSION, "VERSION", get_version },
	{ DRM_IOCTL_GEM_CLOSE, "GEM_CLOSE", gem_close },
	I915_IOCTL(GETPARAM, get_param),
	I915_IOCTL(QUERY, query),
	I915_IOCTL(REG_READ, read_register),
	I915_IOCTL(GEM_GET_APERTURE, get_aperture),
	I915_IOCTL(GEM_CREATE, gem_create),
	I915_IOCTL(GEM_USERPTR, gem_userptr),
	I915_IOCTL(GEM_MMAP, gem_mmap),
	I915_IOCTL(GEM_SET_DOMAIN, gem_set_domain),
	I915_IOCTL(GEM_SW_FINISH, gem_sw_finish),
	I915_IOCTL(GEM_SET_TILING, gem_set_tiling),
	I915_IOCTL(GEM_BUSY, gem_busy),
	I915_IOCTL(GEM_WAIT, gem_wait),
	I915_IOCTL(GEM_EXECBUFFER2, gem_execbuffer),
	I915_IOCTL(GEM_VM_CREATE, vm_create),
	I915_IOCTL(GEM_VM_DESTROY, vm_destroy),
	I915_IOCTL(GEM_CONTEXT_CREATE_EXT, context_create),
	I915_IOCTL(GEM_CONTEXT_DESTROY, context_destroy),
	I915_IOCTL(GEM_CONTEXT_GETPARAM, context_get_param),
	I915_IOCTL(GEM_CONTEXT_SETPARAM, context_set_param),
	I915_IOCTL(GET_RESET_STATS, context_reset_stats),
	I915_IOCTL(PERF_ADD_CONFIG, perf_add_config),
	I915_IOCTL(PERF_REMOVE_CONFIG, perf_remove_config),
	I915_IOCTL(PERF_OPEN, perf_open),
};

bool failing_ioctl_exists(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(ioctls); i++)
		if (!*machine.fail_ioctl || !strcmp(ioctls[i].name, machine.fail_ioctl))
			return true;
	complain("setting", "there is no ioctl called %s", machine.fail_ioctl);
	return false;
}

/* Like the kernel, it goes by the number alone and pads an older, shorter argument with zeroes. */
static int call(const struct ioctl_entry *entry, struct client *client, unsigned long request, void *argument)
{
	uint64_t copy[16] = { 0 };
	size_t size = min_u64(_IOC_SIZE(request), sizeof copy);

	if (!argument)
		return -EFAULT;
	if (!strcmp(entry->name, machine.fail_ioctl) && count_down(&machine.fail_ioctl_call))
		return -EIO;
	if (_IOC_DIR(request) & _IOC_WRITE)
		memcpy(copy, argument, size);
	int result = entry->handler(client, copy);
	if (_IOC_DIR(request) & _IOC_READ)
		memcpy(argument, copy, size);
	return result;
}

int client_ioctl(struct client *client, unsigned long request, void *argument)
{
	if (_IOC_TYPE(request) != DRM_IOCTL_BASE)
		return -ENOTTY;
	for (size_t i = 0; i < ARRAY_SIZE(ioctls); i++)
		if (_IOC_NR(ioctls[i].request) == _IOC_NR(request))
			return call(&ioctls[i], client, request, argument);
	complain("unknown-ioctl", "number %#lx is not modelled", _IOC_NR(request));
	return -EINVAL;
}
