#include "intel/i915.h"

#include "intel/libraries.h"
#include "util/file.h"
#include "util/macros.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <i915_drm.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RENDER_TIMESTAMP = 0x2358, RELOCATION_ROOM_BYTES = 4096 };

/* The ioctl's result, or a negative errno. */
static int call(int fd, unsigned long request, void *argument)
{
	int result;

	do
		result = ioctl(fd, request, argument);
	while (result < 0 && (errno == EINTR || errno == EAGAIN));
	return result < 0 ? -errno : result;
}

/* 0 if the kernel does not know it. */
static uint32_t parameter(int fd, int name)
{
	int value = 0;

	return call(fd, DRM_IOCTL_I915_GETPARAM, &(drm_i915_getparam_t){ .param = name, .value = &value })
	               ? 0
	               : value;
}

static bool is_i915(int fd)
{
	char name[8] = "";
	struct drm_version version = { .name = name, .name_len = sizeof name - 1 };

	return !call(fd, DRM_IOCTL_VERSION, &version) && !strcmp(name, "i915");
}

static void read_topology(int fd, struct i915_facts *facts)
{
	_Alignas(8) uint8_t answer[1024] = { 0 };
	const struct drm_i915_query_topology_info *topology = (const void *)answer;
	struct drm_i915_query_item item = {
		.query_id = DRM_I915_QUERY_TOPOLOGY_INFO,
		.length = sizeof answer,
		.data_ptr = (uintptr_t)answer,
	};

	if (call(fd, DRM_IOCTL_I915_QUERY,
	         &(struct drm_i915_query){ .num_items = 1, .items_ptr = (uintptr_t)&item }))
		return;
	for (uint8_t slices = topology->data[0]; slices; slices >>= 1)
		facts->slices++;
	/* The EU masks come last. */
	for (int i = (int)sizeof *topology + topology->eu_offset; i < item.length; i++)
		facts->eus += __builtin_popcount(answer[i]);
}

static uint32_t read_megahertz(unsigned minor)
{
	char pattern[80];
	glob_t found;
	struct blob text = { 0 };

	snprintf(pattern, sizeof pattern, "/sys/class/drm/renderD%u/device/drm/card*/gt_max_freq_mhz", minor);
	bool known = !glob(pattern, 0, NULL, &found) && file_read_path(found.gl_pathv[0], &text);
	uint32_t megahertz = known ? strtoul(text.data, NULL, 10) : 0;

	free(text.data);
	globfree(&found);
	return megahertz;
}

static int open_node(struct i915 *i915)
{
	i915->fd = file_above_standard_streams(open(i915->path, O_RDWR | O_CLOEXEC));
	return i915->fd < 0 ? errno : 0;
}

int i915_open(struct i915 *i915, unsigned minor)
{
	struct i915_facts *facts = &i915->facts;

	*facts = (struct i915_facts){ 0 };
	snprintf(i915->path, sizeof i915->path, "/dev/dri/renderD%u", minor);
	int error = open_node(i915);
	if (error)
		return error;
	if (!is_i915(i915->fd)) {
		i915_close(i915);
		return ENOTTY;
	}
	facts->pci_id = parameter(i915->fd, I915_PARAM_CHIPSET_ID);
	facts->revision = parameter(i915->fd, I915_PARAM_REVISION);
	facts->timestamp_hz = parameter(i915->fd, I915_PARAM_CS_TIMESTAMP_FREQUENCY);
	facts->megahertz = read_megahertz(minor);
	read_topology(i915->fd, facts);
	if (facts->pci_id && facts->timestamp_hz && facts->eus &&
	    parameter(i915->fd, I915_PARAM_HAS_EXEC_SOFTPIN))
		return 0;
	i915_close(i915);
	return EOPNOTSUPP;
}

void i915_close(struct i915 *i915)
{
	file_close(i915->fd);
}

static bool has_userptr(drm_intel_bufmgr *manager)
{
	static _Alignas(GPU_PAGE_BYTES) char page[GPU_PAGE_BYTES];
	drm_intel_bo *probe = libdrm.drm_intel_bo_alloc_userptr(manager, "probe", page, I915_TILING_NONE, 0,
	                                                        sizeof page, 0);

	libdrm.drm_intel_bo_unreference(probe);
	return probe;
}

int i915_start(struct i915 *i915)
{
	if (!(i915->manager = libdrm.drm_intel_bufmgr_gem_init(i915->fd, RELOCATION_ROOM_BYTES)))
		return ENODEV;
	bool usable = has_userptr(i915->manager);
	if (usable && (i915->context = libdrm.drm_intel_gem_context_create(i915->manager)))
		return 0;
	libdrm.drm_intel_bufmgr_destroy(i915->manager);
	i915->manager = NULL;
	return usable ? EIO : EOPNOTSUPP;
}

/* The parent's descriptor stays open: libdrm would take a new one of that number for the same. */
void i915_after_fork(struct i915 *i915)
{
	if (i915->oa_users)
		file_close(i915->oa_stream);
	i915->oa_users = 0;
	i915->lock = (struct lock){ 0 };
	i915->addresses.lock = (struct lock){ 0 };
	i915->manager = NULL;
}

static drm_intel_bufmgr *manager_of(struct i915 *i915)
{
	lock_acquire(&i915->lock);
	if (!i915->manager && !open_node(i915) && i915_start(i915))
		i915_close(i915);
	drm_intel_bufmgr *manager = i915->manager;
	lock_release(&i915->lock);
	return manager;
}

bool i915_read_timestamp(struct i915 *i915, uint64_t *ticks)
{
	drm_intel_bufmgr *manager = manager_of(i915);

	return manager && !libdrm.drm_intel_reg_read(manager, RENDER_TIMESTAMP | I915_REG_READ_8B_WA, ticks);
}

/* Completes an object whose size and memory, if it is the host's, are set. */
static bool create_and_pin(struct i915 *i915, struct bo *bo)
{
	drm_intel_bufmgr *manager = manager_of(i915);

	if (manager && (bo->address = address_space_take(&i915->addresses, bo->size)))
		bo->handle = bo->memory ? libdrm.drm_intel_bo_alloc_userptr(manager, "host", bo->memory,
		                                                            I915_TILING_NONE, 0, bo->size, 0)
		                        : libdrm.drm_intel_bo_alloc(manager, "device", bo->size, 0);
	if (bo->handle && !libdrm.drm_intel_bo_set_softpin_offset(bo->handle, bo->address))
		return true;
	bo_destroy(i915, bo);
	return false;
}

/* Through userptr, since libdrm_intel maps objects by an ioctl that newer parts refuse. */
bool bo_create_shared(struct i915 *i915, uint64_t size, struct bo *bo)
{
	size = align_up(max_u64(size, 1), GPU_PAGE_BYTES);
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		return false;
	*bo = (struct bo){ .size = size, .memory = memory, .owns_memory = true };
	return create_and_pin(i915, bo);
}

bool bo_create_private(struct i915 *i915, uint64_t size, struct bo *bo)
{
	*bo = (struct bo){ .size = align_up(size, GPU_PAGE_BYTES) };
	return create_and_pin(i915, bo);
}

bool bo_wrap(struct i915 *i915, char *start, uint64_t size, struct bo *bo)
{
	uint64_t lead = (uintptr_t)start % GPU_PAGE_BYTES;

	*bo = (struct bo){ .size = align_up(lead + size, GPU_PAGE_BYTES), .memory = start - lead };
	return create_and_pin(i915, bo);
}

void bo_destroy(struct i915 *i915, struct bo *bo)
{
	if (bo->handle)
		libdrm.drm_intel_bo_unreference(bo->handle);
	if (bo->address)
		address_space_give_back(&i915->addresses, bo->address, bo->size);
	if (bo->owns_memory)
		munmap(bo->memory, bo->size);
	*bo = (struct bo){ 0 };
}

/* To a pinned object, libdrm's relocation only adds it to the list. */
bool batch_bo_use(struct bo *batch, const struct bo *used)
{
	return !libdrm.drm_intel_bo_emit_reloc(batch->handle, 0, used->handle, 0, I915_GEM_DOMAIN_RENDER, 0);
}

void batch_bo_forget(struct bo *batch)
{
	libdrm.drm_intel_gem_bo_clear_relocs(batch->handle, 0);
}

/* The kernel takes no empty metric set. The counters that we read need none of these registers. */
static int add_metric_set(int fd)
{
	static const uint32_t eu_perf_control_0_off[] = { 0xe458, 0 };
	struct drm_i915_perf_oa_config set = { .n_flex_regs = 1,
		                               .flex_regs_ptr = (uintptr_t)eu_perf_control_0_off };
	char uuid[sizeof set.uuid + 1];

	snprintf(uuid, sizeof uuid, "c4a0c0c1-0000-4000-8000-%012x", (unsigned)getpid());
	memcpy(set.uuid, uuid, sizeof set.uuid);
	return call(fd, DRM_IOCTL_I915_PERF_ADD_CONFIG, &set);
}

/* The stream keeps its own hold on the metric set, so nothing stays registered with the kernel. */
static int open_oa_stream(struct i915 *i915)
{
	uint32_t context_id = 0;
	int set = add_metric_set(i915->fd);

	if (set < 0)
		return -set;
	libdrm.drm_intel_gem_context_get_id(i915->context, &context_id);
	// clang-format off
	const uint64_t properties[] = {
		DRM_I915_PERF_PROP_CTX_HANDLE, context_id,
		DRM_I915_PERF_PROP_SAMPLE_OA, true,
		DRM_I915_PERF_PROP_OA_METRICS_SET, set,
		DRM_I915_PERF_PROP_OA_FORMAT, I915_OA_FORMAT_A32u40_A4u32_B8_C8,
	};
	// clang-format on
	struct drm_i915_perf_open_param stream = {
		.flags = I915_PERF_FLAG_FD_CLOEXEC | I915_PERF_FLAG_FD_NONBLOCK,
		.num_properties = ARRAY_SIZE(properties) / 2,
		.properties_ptr = (uintptr_t)properties,
	};
	int result = call(i915->fd, DRM_IOCTL_I915_PERF_OPEN, &stream);

	call(i915->fd, DRM_IOCTL_I915_PERF_REMOVE_CONFIG, &(uint64_t){ set });
	i915->oa_stream = file_above_standard_streams(result < 0 ? -1 : result);
	if (result < 0)
		return -result;
	return i915->oa_stream < 0 ? errno : 0;
}

int i915_start_oa(struct i915 *i915)
{
	if (!manager_of(i915))
		return ENODEV;
	lock_acquire(&i915->lock);
	int error = i915->oa_users ? 0 : open_oa_stream(i915);
	i915->oa_users += !error;
	lock_release(&i915->lock);
	return error;
}

void i915_stop_oa(struct i915 *i915)
{
	lock_acquire(&i915->lock);
	if (!--i915->oa_users)
		file_close(i915->oa_stream);
	lock_release(&i915->lock);
}

/* Every batch sets all the state that it needs, so any context will do. */
static bool replace_context(struct i915 *i915)
{
	drm_intel_context *fresh = libdrm.drm_intel_gem_context_create(i915->manager);

	if (!fresh)
		return false;
	libdrm.drm_intel_gem_context_destroy(i915->context);
	i915->context = fresh;
	if (!i915->oa_users)
		return true;
	file_close(i915->oa_stream);
	return !open_oa_stream(i915);
}

static int submit(struct i915 *i915, struct bo *batch, size_t bytes)
{
	return -libdrm.drm_intel_gem_bo_context_exec(batch->handle, i915->context, (int)bytes,
	                                             I915_EXEC_RENDER | I915_EXEC_NO_RELOC);
}

int i915_execute(struct i915 *i915, struct bo *batch, size_t bytes)
{
	lock_acquire(&i915->lock);
	int error = submit(i915, batch, bytes);
	/* The kernel bans a context that keeps hanging. */
	if (error == EIO && replace_context(i915))
		error = submit(i915, batch, bytes);
	lock_release(&i915->lock);
	return error;
}

bool bo_wait(struct bo *bo, uint64_t timeout_ns)
{
	int error = -libdrm.drm_intel_gem_bo_wait(bo->handle, (int64_t)timeout_ns);

	if (!error || error == ETIME)
		return !error;
	/* The wait itself failed, which says nothing of the GPU. */
	usleep(timeout_ns / 1000);
	return !libdrm.drm_intel_bo_busy(bo->handle);
}
