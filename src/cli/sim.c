/* chronocl sim: runs a program with the software i915 preloaded. */
#include "cli/child.h"
#include "cli/command.h"
#include "cli/driver.h"
#include "cli/installed.h"
#include "cli/output.h"
#include "util/macros.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SIMULATOR "libchronocl-sim.so"
#define UNSET UINT64_MAX

enum { MOST_SKEW_PPM = 100000 };

static const char *device = "skl", *skew, *jump, *kernel_driver, *failing_ioctl, *log_path;
static uint64_t wrap_ms = UNSET, hang = UNSET, hangcheck_ms = UNSET, failing_allocation = UNSET,
		failing_call = UNSET, pci_id = UNSET, jump_in_ms = UNSET, preempt_timeout_ms = UNSET,
		pin_us = UNSET;
static bool deny_node, deny_perf;

static const struct cli_option options[] = {
	{ "device", 0, OPTION_TEXT, &device, "NAME",
	  "the GPU: skl (the default), apl, glk, icl, jsl, tgl or adln", 0, 0 },
	{ "wrap-in", 0, OPTION_COUNT, &wrap_ms, "MS", "wrap the timestamp counter this soon after the start",
	  0, 3000000 },
	{ "skew", 0, OPTION_TEXT, &skew, "PPM", "run the counter fast, or slow if negative", 0, 0 },
	{ "jump", 0, OPTION_TEXT, &jump, "MS", "make the counter jump once, backwards if negative", 0, 0 },
	{ "jump-in", 0, OPTION_COUNT, &jump_in_ms, "MS", "how soon after the start it jumps (1000)", 0,
	  INT32_MAX },
	{ "hang", 0, OPTION_COUNT, &hang, "N", "hang the Nth batch", 1, INT32_MAX },
	{ "hangcheck", 0, OPTION_COUNT, &hangcheck_ms, "MS",
	  "reset a batch this long after it was submitted (20000)", 1, INT32_MAX },
	{ "preempt-timeout", 0, OPTION_COUNT, &preempt_timeout_ms, "MS",
	  "reset a batch that takes this long to yield (640; Gen12: 7500)", 1, INT32_MAX },
	{ "pin-time", 0, OPTION_COUNT, &pin_us, "US", "take this long over each MiB that a batch uses first",
	  0, INT32_MAX },
	{ "fail-allocation", 0, OPTION_COUNT, &failing_allocation, "N", "fail to make the Nth buffer object",
	  1, INT32_MAX },
	{ "fail-ioctl", 0, OPTION_TEXT, &failing_ioctl, "NAME",
	  "fail an ioctl, such as GEM_EXECBUFFER2, once", 0, 0 },
	{ "fail-call", 0, OPTION_COUNT, &failing_call, "N", "which call of that ioctl fails (1)", 1,
	  INT32_MAX },
	{ "pci-id", 0, OPTION_COUNT, &pci_id, "ID", "report another PCI id", 1, UINT16_MAX },
	{ "kernel-driver", 0, OPTION_TEXT, &kernel_driver, "NAME", "report another kernel driver, such as xe",
	  0, 0 },
	{ "deny-node", 0, OPTION_FLAG, &deny_node, NULL, "refuse to open the render node", 0, 0 },
	{ "deny-perf", 0, OPTION_FLAG, &deny_perf, NULL,
	  "refuse i915 perf, as a kernel does for ordinary users", 0, 0 },
	{ "log", 0, OPTION_TEXT, &log_path, "FILE", "append each packet that runs to this file", 0, 0 },
	{ 0 },
};

static bool is_model(const char *name)
{
	static const char *const models[] = { "skl", "apl", "glk", "icl", "jsl", "tgl", "adln" };

	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (!strcmp(name, models[i]))
			return true;
	return false;
}

static bool check_signed(const char *option, const char *text, int most)
{
	uint64_t size = 0;

	return !text || (parse_count(text + (*text == '-'), &size) && size <= (uint64_t)most) ||
	       fail("%s takes a whole number from -%d to %d, not '%s'", option, most, most, text);
}

static bool check_options(void)
{
	if (!is_model(device))
		return fail("--device takes skl, apl, glk, icl, jsl, tgl or adln, not '%s'", device);
	if (!check_signed("--skew", skew, MOST_SKEW_PPM) || !check_signed("--jump", jump, INT32_MAX))
		return false;
	if (jump_in_ms != UNSET && !jump)
		return fail("--jump-in needs --jump");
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
	set_text("CHRONOCL_SIM_JUMP_MS", jump);
	set_text("CHRONOCL_SIM_KERNEL_DRIVER", kernel_driver);
	set_text("CHRONOCL_SIM_FAIL_IOCTL", failing_ioctl);
	set_text("CHRONOCL_SIM_LOG", log_path);
	set_text("CHRONOCL_SIM_DENY_NODE", deny_node ? "1" : NULL);
	set_text("CHRONOCL_SIM_DENY_PERF", deny_perf ? "1" : NULL);
	set_count("CHRONOCL_SIM_WRAP_MS", wrap_ms);
	set_count("CHRONOCL_SIM_JUMP_IN_MS", jump_in_ms);
	set_count("CHRONOCL_SIM_PREEMPT_TIMEOUT_MS", preempt_timeout_ms);
	set_count("CHRONOCL_SIM_PIN_US", pin_us);
	set_count("CHRONOCL_SIM_HANG", hang);
	set_count("CHRONOCL_SIM_HANGCHECK_MS", hangcheck_ms);
	set_count("CHRONOCL_SIM_FAIL_ALLOCATION", failing_allocation);
	set_count("CHRONOCL_SIM_FAIL_CALL", failing_call);
	set_count("CHRONOCL_SIM_PCI_ID", pci_id);
}

static bool preload_simulator(void)
{
	char *path = installed_file(INSTALL_LIBEXEC, SIMULATOR);

	if (!path)
		return fail("the software i915 is built only where libdrm and libiga64 (Debian: libigc-dev) "
		            "are installed");
	preload_library(path);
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
