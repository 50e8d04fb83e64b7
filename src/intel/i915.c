/* The render node: what it says of the GPU, and connections to it. */
#include "intel/connection.h"
#include "util/file.h"
#include "util/lock.h"
#include "util/macros.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <i915_drm.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { RENDER_TIMESTAMP = 0x2358, RELOCATION_ROOM_BYTES = 4096 };

int i915_ioctl(int fd, unsigned long request, void *argument)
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

	return i915_ioctl(fd, DRM_IOCTL_I915_GETPARAM,
	                  &(drm_i915_getparam_t){ .param = name, .value = &value })
	               ? 0
	               : value;
}

static bool is_i915(int fd, struct i915_facts *facts)
{
	struct drm_version version = { .name = facts->driver, .name_len = sizeof facts->driver - 1 };

	return !i915_ioctl(fd, DRM_IOCTL_VERSION, &version) && !strcmp(facts->driver, "i915");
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

	if (i915_ioctl(fd, DRM_IOCTL_I915_QUERY,
	               &(struct drm_i915_query){ .num_items = 1, .items_ptr = (uintptr_t)&item }))
		return;
	for (uint8_t slices = topology->data[0]; slices; slices >>= 1)
		facts->slices++;
	/* A mask of EUs for each subslice comes last. */
	int stride = topology->eu_stride;
	for (int at = (int)sizeof *topology + topology->eu_offset; stride && at + stride <= item.length;
	     at += stride) {
		uint32_t eus = 0;

		for (int i = 0; i < stride; i++)
			eus += __builtin_popcount(answer[at + i]);
		facts->eus += eus;
		if (eus && (!facts->least_subslice_eus || eus < facts->least_subslice_eus))
			facts->least_subslice_eus = eus;
	}
}

static uint64_t read_address_range(int fd)
{
	struct drm_i915_gem_context_param param = { .param = I915_CONTEXT_PARAM_GTT_SIZE };

	return i915_ioctl(fd, DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM, &param) ? 0 : param.value;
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

static int open_node(const struct i915 *i915)
{
	return file_above_standard_streams(open(i915->path, O_RDWR | O_CLOEXEC));
}

static int read_facts(int fd, unsigned minor, struct i915_facts *facts)
{
	if (!is_i915(fd, facts))
		return ENOTTY;
	facts->pci_id = parameter(fd, I915_PARAM_CHIPSET_ID);
	facts->revision = parameter(fd, I915_PARAM_REVISION);
	facts->timestamp_hz = parameter(fd, I915_PARAM_CS_TIMESTAMP_FREQUENCY);
	facts->megahertz = read_megahertz(minor);
	facts->address_range = read_address_range(fd);
	read_topology(fd, facts);
	bool suffices = facts->pci_id && facts->timestamp_hz && facts->eus &&
	                facts->address_range >= LEAST_ADDRESS_RANGE &&
	                parameter(fd, I915_PARAM_HAS_EXEC_SOFTPIN);
	return suffices ? 0 : EOPNOTSUPP;
}

int i915_open(struct i915 *i915, unsigned minor)
{
	i915->facts = (struct i915_facts){ 0 };
	snprintf(i915->path, sizeof i915->path, "/dev/dri/renderD%u", minor);
	if ((i915->first_fd = open_node(i915)) < 0)
		return errno;
	int error = read_facts(i915->first_fd, minor, &i915->facts);
	if (error)
		i915_close(i915);
	return error;
}

void i915_close(struct i915 *i915)
{
	file_close(i915->first_fd);
}

static bool has_userptr(drm_intel_bufmgr *manager)
{
	static _Alignas(GPU_PAGE_BYTES) char page[GPU_PAGE_BYTES];
	drm_intel_bo *probe = libdrm.drm_intel_bo_alloc_userptr(manager, "probe", page, I915_TILING_NONE, 0,
	                                                        sizeof page, 0);

	libdrm.drm_intel_bo_unreference(probe);
	return probe;
}

static int create_context(struct connection *connection)
{
	if (!has_userptr(connection->manager))
		return EOPNOTSUPP;
	if (!(connection->context = libdrm.drm_intel_gem_context_create(connection->manager)))
		return EIO;
	libdrm.drm_intel_gem_context_get_id(connection->context, &connection->context_id);
	/* So that a program's batches end with it. A kernel that cannot preempt refuses, and lets them run
	 * on. */
	i915_ioctl(connection->fd, DRM_IOCTL_I915_GEM_CONTEXT_SETPARAM,
	           &(struct drm_i915_gem_context_param){ .ctx_id = connection->context_id,
	                                                 .param = I915_CONTEXT_PARAM_PERSISTENCE });
	return 0;
}

/* Takes the descriptor if it succeeds. */
static int connect_through(struct i915 *i915, int fd)
{
	struct connection *connection = malloc(sizeof *connection);

	if (!connection)
		return ENOMEM;
	*connection = (struct connection){
		.refs = 1, .fd = fd, .manager = libdrm.drm_intel_bufmgr_gem_init(fd, RELOCATION_ROOM_BYTES)
	};
	int error = connection->manager ? create_context(connection) : ENODEV;
	if (!error) {
		i915->connection = connection;
		return 0;
	}
	if (connection->manager)
		libdrm.drm_intel_bufmgr_destroy(connection->manager);
	free(connection);
	return error;
}

int i915_start(struct i915 *i915)
{
	address_space_init(&i915->addresses, i915->facts.address_range);
	return connect_through(i915, i915->first_fd);
}

struct connection *connection_hold(struct i915 *i915)
{
	lock_acquire(&i915->lock);
	int fd = i915->connection ? -1 : open_node(i915);
	if (fd >= 0 && connect_through(i915, fd))
		file_close(fd);
	else if (fd >= 0 && i915->oa_users)
		oa_follow_connection(i915);
	struct connection *connection = i915->connection;
	if (connection)
		atomic_fetch_add(&connection->refs, 1);
	lock_release(&i915->lock);
	return connection;
}

void connection_unref(struct connection *connection)
{
	if (!connection || !refs_drop(&connection->refs))
		return;
	libdrm.drm_intel_gem_context_destroy(connection->context);
	libdrm.drm_intel_bufmgr_destroy(connection->manager);
	file_close(connection->fd);
	free(connection);
}

void connection_abandon(struct i915 *i915, struct connection *connection)
{
	lock_acquire(&i915->lock);
	bool is_current = i915->connection == connection;
	if (is_current)
		i915->connection = NULL;
	lock_release(&i915->lock);
	if (is_current)
		connection_unref(connection);
}

/* The parent's descriptor stays open: libdrm would take a new one of that number for the same. */
void i915_after_fork(struct i915 *i915)
{
	if (i915->oa_users && i915->oa_stream >= 0)
		file_close(i915->oa_stream);
	i915->oa_users = 0;
	i915->lock = (struct lock){ 0 };
	i915->connection = NULL;
	address_space_init(&i915->addresses, i915->facts.address_range);
}

bool i915_read_timestamp(struct i915 *i915, uint64_t *ticks)
{
	struct connection *connection = connection_hold(i915);
	bool read = connection && !libdrm.drm_intel_reg_read(connection->manager,
	                                                     RENDER_TIMESTAMP | I915_REG_READ_8B_WA, ticks);

	connection_unref(connection);
	return read;
}
