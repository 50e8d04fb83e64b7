/* Finding the GPUs, and the table through which the core drives them. */
#include "intel/driver.h"

#include "core/platform.h"
#include "intel/libraries.h"
#include "intel/program.h"

#include <errno.h>

enum { FIRST_RENDER_MINOR = 128, RENDER_MINORS = 64, TIMESTAMP_BITS = 36 };

#define missing(...) (platform_explain_missing("intel", __VA_ARGS__), false)

static cl_int wrap(struct gpu_device *gpu, const struct mem *mem, struct bo *bo)
{
	bool is_shared = mem_is_svm_allocation(mem) && gpu->base.info.svm_capabilities;

	if (!(is_shared ? bo_wrap_at_host_address : bo_wrap)(&gpu->i915, mem->data, mem->size, bo))
		return api_error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the GPU has no room for %zu more bytes",
		                 mem->size);
	if (mem->data != mem->host_ptr || bo_can_be_pinned(bo))
		return CL_SUCCESS;
	bo_destroy(&gpu->i915, bo);
	return MEM_UNREACHABLE;
}

static cl_int attach(struct device *device, struct mem *mem)
{
	struct bo *bo = malloc(sizeof *bo);
	cl_int error = bo ? wrap(gpu_of(device), mem, bo) : out_of_memory();

	if (error)
		free(bo);
	else
		mem->attachments[device->index] = bo;
	return error;
}

static void detach(struct device *device, struct mem *mem)
{
	bo_destroy(&gpu_of(device)->i915, mem->attachments[device->index]);
	free(mem->attachments[device->index]);
}

static cl_int emit(struct submission *submission, struct command *command)
{
	return command->kind == COMMAND_KERNEL ? gpu_emit_launch(submission, command)
	                                       : gpu_emit_transfer(submission, command);
}

static void after_fork(struct device *device)
{
	struct gpu_device *gpu = gpu_of(device);

	i915_after_fork(&gpu->i915);
	gpu->clock.lock = gpu->transfer_lock = (struct lock){ 0 };
	gpu->transfer_kernels = NULL;
}

static const struct device_ops gpu_ops = {
	.mem_attach = attach,
	.mem_detach = detach,
	.stream_init = gpu_stream_init,
	.stream_fini = gpu_stream_fini,
	.schedule = gpu_schedule,
	.reclaim = gpu_reclaim,
	.runs_on_host = gpu_leaves_to_host,
	.begin_batch = gpu_begin_batch,
	.begin_command = gpu_begin_command,
	.emit = emit,
	.submit = gpu_submit,
	.wait = gpu_wait,
	.after_fork = after_fork,
};

static bool read_clock(struct device_clock *clock, uint64_t *ticks)
{
	return i915_read_timestamp(&CONTAINER_OF(clock, struct gpu_device, clock)->i915, ticks);
}

static bool refuse_generation(const struct i915 *i915)
{
	return missing(
		"%s is an unsupported generation (PCI id %#06x); the driver runs Gen9, Gen11 and Gen12LP "
		"integrated graphics, Skylake and Apollo Lake to Raptor Lake",
		i915->path, i915->facts.pci_id);
}

static bool refuse_node(const struct i915 *i915, int error)
{
	if (error == EACCES || error == EPERM)
		return missing("no permission to open %s; join the group that owns it, usually 'render'",
		               i915->path);
	if (error == ENOTTY)
		return missing(
			"%s belongs to the xe kernel driver, and this driver needs i915; GPUs that only xe "
			"runs are unsupported, and the others use it only with xe.force_probe",
			i915->path);
	if (error != EOPNOTSUPP)
		return missing("cannot open %s: %s", i915->path, strerrordesc_np(error));
	if (i915->facts.pci_id && !product_find(i915->facts.pci_id))
		return refuse_generation(i915);
	return missing("the kernel gives no topology, timestamp frequency, address range or softpin for %s; "
	               "Linux 4.17 or later does",
	               i915->path);
}

static bool start_device(struct gpu_device *gpu)
{
	struct i915 *i915 = &gpu->i915;

	if (!(gpu->product = product_find(i915->facts.pci_id)))
		return refuse_generation(i915);
	const char *lack = gpu_compiler_lack(gpu->product);
	if (lack)
		return missing("%s", lack);
	const char *library = libraries_load();
	if (library)
		return missing("cannot load %s; install the package that has it", library);
	int error = i915_start(i915);
	if (error == ENODEV)
		return missing("libdrm_intel does not take %s (PCI id %#06x); upgrade libdrm", i915->path,
		               i915->facts.pci_id);
	if (error == EOPNOTSUPP)
		return missing("the kernel gives no userptr objects on %s; it needs CONFIG_DRM_I915_USERPTR",
		               i915->path);
	if (error)
		return missing("the kernel gives no context on %s; see what dmesg says of i915", i915->path);
	gpu->clock = (struct device_clock){ .read = read_clock,
		                            .frequency_hz = i915->facts.timestamp_hz,
		                            .bits = TIMESTAMP_BITS };
	gpu->base.ops = &gpu_ops;
	gpu->base.program_ops = &gpu_program_ops;
	gpu->base.counter_ops = gpu_counter_ops(gpu->product->generation);
	gpu->base.clock = &gpu->clock;
	gpu_describe(gpu);
	platform_add_device(&gpu->base);
	return true;
}

/* A machine has at most one integrated GPU. */
void intel_driver_start(void)
{
	static struct gpu_device gpu;
	bool any_node = false;

	for (unsigned minor = FIRST_RENDER_MINOR; minor < FIRST_RENDER_MINOR + RENDER_MINORS; minor++) {
		int error = i915_open(&gpu.i915, minor);

		if (error == ENOENT || (error == ENOTTY && strcmp(gpu.i915.facts.driver, "xe") != 0))
			continue;
		any_node = true;
		if (error ? refuse_node(&gpu.i915, error) : start_device(&gpu))
			return;
		if (!error)
			i915_close(&gpu.i915);
	}
	if (!any_node)
		platform_explain_missing(
			"intel", "no i915 render node in /dev/dri; a container needs the device passed "
				 "in, and 'chronocl sim' offers a simulated one");
}
