/* chronocl sim: runs a program with the software i915 preloaded. */
#include "cli/child.h"
#include "cli/command.h"
#include "cli/opencl.h"
#include "cli/output.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SIMULATOR "libchronocl-sim.so"
#define UNSET UINT64_MAX

enum { MOST_SKEW_PPM = 100000 };

static const char *device = "skl", *skew, *failing_ioctl, *log_path;
static uint64_t wrap_ms = UNSET, hang = UNSET, hangcheck_ms = UNSET, failing_allocation = UNSET,
		failing_call = UNSET, pci_id = UNSET;
static bool deny_node, deny_perf;

static const struct cli_option options[] = {
	{ "device", 0, OPTION_TEXT, &device, "NAME", "the GPU: skl (the default), icl or tgl", 0, 0 },
	{ "wrap-in", 0, OPTION_COUNT, &wrap_ms, "MS", "wrap the timestamp counter this soon after the start",
	  0, 3000000 },
	{ "skew", 0, OPTION_TEXT, &skew, "PPM", "run the counter fast, or slow if negative", 0, 0 },
	{ "hang", 0, OPTION_COUNT, &hang, "N", "hang the Nth batch", 1, INT32_MAX },
	{ "hangcheck", 0, OPTION_COUNT, &hangcheck_ms, "MS", "reset a batch that runs this long (300000)", 1,
	  INT32_MAX },
	{ "fail-allocation", 0, OPTION_COUNT, &failing_allocation, "N", "fail to make the Nth buffer object",
	  1, INT32_MAX },
	{ "fail-ioctl", 0, OPTION_TEXT, &failing_ioctl, "NAME",
	  "fail an ioctl, such as GEM_EXECBUFFER2, once", 0, 0 },
	{ "fail-call", 0, OPTION_COUNT, &failing_call, "N", "which call of that ioctl fails (1)", 1,
	  INT32_MAX },
	{ "pci-id", 0, OPTION_COUNT, &pci_id, "ID", "report another PCI id", 1, UINT16_MAX },
	{ "deny-node", 0, OPTION_FLAG, &deny_node, NULL, "refuse to open the render node", 0, 0 },
	{ "deny-perf", 0, OPTION_FLAG, &deny_perf, NULL,
	  "refuse i915 perf, as a kernel does for ordinary users", 0, 0 },
	{ "log", 0, OPTION_TEXT, &log_path, "FILE", "append each packet that runs to this file", 0, 0 },
	{ 0 },
};

static bool check_options(void)
{
	uint64_t ppm = 0;

	if (strcmp(device, "skl") != 0 && strcmp(device, "icl") != 0 && strcmp(device, "tgl") != 0)
		return fail("--device takes skl, icl or tgl, not '%s'", device);
	if (skew && (!parse_count(skew + (*skew == '-'), &ppm) || ppm > MOST_SKEW_PPM))
		return fail("--skew takes a whole number from -%d to %d, not '%s'", MOST_SKEW_PPM,
		            MOST_SKEW_PPM, skew);
	return failing_call == UNSET || failing_ioctl || fail("--fail-call needs --fail-ioctl");
}

static void set_text(const char *variable, const char *value)
{
	if (value)
		setenv(variable, value, true);
}

static void set_count(const char *variable, uint64_t value)
{
	char text[24];

	snprintf(text, sizeof text, "%" PRIu64, value);
	set_text(variable, value == UNSET ? NULL : text);
}

static void pass_options(void)
{
	set_text("CHRONOCL_SIM_DEVICE", device);
	set_text("CHRONOCL_SIM_SKEW_PPM", skew);
	set_text("CHRONOCL_SIM_FAIL_IOCTL", failing_ioctl);
	set_text("CHRONOCL_SIM_LOG", log_path);
	set_text("CHRONOCL_SIM_DENY_NODE", deny_node ? "1" : NULL);
	set_text("CHRONOCL_SIM_DENY_PERF", deny_perf ? "1" : NULL);
	set_count("CHRONOCL_SIM_WRAP_MS", wrap_ms);
	set_count("CHRONOCL_SIM_HANG", hang);
	set_count("CHRONOCL_SIM_HANGCHECK_MS", hangcheck_ms);
	set_count("CHRONOCL_SIM_FAIL_ALLOCATION", failing_allocation);
	set_count("CHRONOCL_SIM_FAIL_CALL", failing_call);
	set_count("CHRONOCL_SIM_PCI_ID", pci_id);
}

static void append_to_list(const char *variable, const char *item)
{
	const char *list = getenv(variable);
	char *longer = list && *list ? format_text("%s:%s", list, item) : format_text("%s", item);

	setenv(variable, longer, true);
	free(longer);
}

static bool preload_simulator(void)
{
	char *path = installed_file(INSTALL_LIBEXEC, SIMULATOR);

	if (!path)
		return fail("the software i915 is built only where libdrm and libiga64 (Debian: libigc-dev) "
		            "are installed");
	/* LD_PRELOAD divides at spaces too, but the search path does not. */
	if (strchr(path, ' ')) {
		*strrchr(path, '/') = '\0';
		append_to_list("LD_LIBRARY_PATH", path);
		append_to_list("LD_PRELOAD", SIMULATOR);
	} else {
		append_to_list("LD_PRELOAD", path);
	}
	free(path);
	return true;
}

/* The tool becomes the command, so this is its only chance to fail. */
static bool log_is_writable(void)
{
	if (!log_path || path_is_stream(log_path))
		return true;
	FILE *log = fopen(log_path, "ae");
	return log ? !fclose(log) : fail("cannot write %s: %s", log_path, strerror(errno));
}

static int run(int count, char **operands)
{
	(void)count;
	if (!check_options())
		return EXIT_USAGE;
	if (!getenv("OCL_ICD_VENDORS") && !point_loader_at_library())
		return EXIT_FAILURE;
	setenv("CHRONOCL_DEVICES", "intel", false);
	if (!log_is_writable() || !preload_simulator())
		return EXIT_FAILURE;
	pass_options();
	execvp(operands[0], operands);

	int error = errno;
	print_message("cannot run %s: %s", operands[0], strerror(error));
	return error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_RUNNABLE;
}

const struct cli_command sim_command = {
	.name = "sim",
	.operands = "-- COMMAND [ARGUMENT]...",
	.summary = "run a program on a simulated Intel GPU",
	.details = "Sets CHRONOCL_DEVICES=intel and OCL_ICD_VENDORS, each only if it is unset.\n"
		   "Results are checked as strictly as on hardware; times say nothing about hardware.\n",
	.example = "chronocl sim --device tgl -- clinfo",
	.options = options,
	.min_operands = 1,
	.max_operands = -1,
	.wraps_command = true,
	.run = run,
};
