#include "sim/machine.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const struct model models[] = {
	{ "skl", 0x1912, 6, 9, 3, 8, 7, 48, 4 * 8 * 7, 12000000, true },
	{ "apl", 0x5a85, 11, 9, 2, 6, 6, 48, 3 * 6 * 6, 19200000, false },
	{ "glk", 0x3184, 3, 9, 3, 6, 6, 48, 3 * 6 * 6, 19200000, false },
	{ "icl", 0x8a52, 7, 11, 8, 8, 7, 48, 8 * 8 * 8, 19200000, true },
	{ "jsl", 0x4e51, 1, 11, 4, 4, 7, 36, 4 * 8 * 8, 19200000, true },
	{ "tgl", 0x9a49, 1, 12, 6, 16, 7, 47, 6 * 16 * 8, 19200000, true },
	{ "adln", 0x46d0, 1, 12, 2, 16, 7, 48, 2 * 16 * 8, 19200000, true },
};

/* Over 2^32, and most of an hour from the wrap. */
#define DEFAULT_START_TICKS UINT64_C(0x2a5c00000)
#define TIMESTAMP_MASK ((UINT64_C(1) << TIMESTAMP_BITS) - 1)

struct machine machine;

void complain(const char *rule, const char *format, ...)
{
	char text[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof text, format, arguments);
	va_end(arguments);
	fprintf(stderr, "software i915: %s: %s\n", rule, text);
}

uint64_t host_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + now.tv_nsec;
}

void host_sleep(uint64_t ns)
{
	nanosleep(&(struct timespec){ .tv_sec = (time_t)(ns / NS_PER_S), .tv_nsec = (long)(ns % NS_PER_S) },
	          NULL);
}

uint64_t machine_ticks_in(uint64_t duration_ns)
{
	__int128 millionths =
		(__int128)duration_ns * machine.model.timestamp_hz * (1000000 + machine.skew_ppm);

	return (uint64_t)(millionths / NS_PER_S / 1000000);
}

uint64_t machine_timestamp(void)
{
	uint64_t since_ns = host_now_ns() - machine.start_ns;
	int64_t jump =
		since_ns >= machine.jump_after_ns ? machine.jump_ms * machine.model.timestamp_hz / 1000 : 0;

	return (machine.start_ticks + machine_ticks_in(since_ns) + jump) & TIMESTAMP_MASK;
}

static int64_t number_setting(const char *variable, int64_t fallback, int64_t least, int64_t most,
                              bool *valid)
{
	const char *text = getenv(variable);
	char *end;

	if (!text)
		return fallback;
	long long value = strtoll(text, &end, 0);
	if (end != text && !*end && value >= least && value <= most)
		return value;
	complain("setting", "%s must be a number from %lld to %lld, not '%s'", variable, (long long)least,
	         (long long)most, text);
	*valid = false;
	return fallback;
}

static bool choose_model(void)
{
	const char *name = getenv("CHRONOCL_SIM_DEVICE");

	for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
		if (!name || !strcmp(name, models[i].name)) {
			machine.model = models[i];
			return true;
		}
	}
	complain("setting", "CHRONOCL_SIM_DEVICE must be skl, apl, glk, icl, jsl, tgl or adln, not '%s'",
	         name);
	return false;
}

static bool open_log(void)
{
	const char *path = getenv("CHRONOCL_SIM_LOG");

	if (!path || (machine.log = fopen(path, "ae")))
		return true;
	complain("setting", "cannot write %s: %s", path, strerror(errno));
	return false;
}

bool machine_power_on(void)
{
	if (machine.log)
		fclose(machine.log);
	machine = (struct machine){ .start_ns = host_now_ns(), .start_ticks = DEFAULT_START_TICKS };

	bool valid = choose_model() && open_log();
	const char *ioctl_name = getenv("CHRONOCL_SIM_FAIL_IOCTL");
	const char *driver_name = getenv("CHRONOCL_SIM_KERNEL_DRIVER");
	int64_t wrap_ms = number_setting("CHRONOCL_SIM_WRAP_MS", -1, 0, 3000000, &valid);

	snprintf(machine.driver_name, sizeof machine.driver_name, "%s", driver_name ? driver_name : "i915");
	snprintf(machine.fail_ioctl, sizeof machine.fail_ioctl, "%s", ioctl_name ? ioctl_name : "");
	machine.fail_ioctl_call = number_setting("CHRONOCL_SIM_FAIL_CALL", 1, 1, INT32_MAX, &valid);
	machine.fail_allocation = number_setting("CHRONOCL_SIM_FAIL_ALLOCATION", 0, 1, INT32_MAX, &valid);
	machine.hang_batch = number_setting("CHRONOCL_SIM_HANG", 0, 1, INT32_MAX, &valid);
	machine.hangcheck_ns =
		number_setting("CHRONOCL_SIM_HANGCHECK_MS", 20000, 1, INT32_MAX, &valid) * NS_PER_MS;
	machine.preempt_timeout_ns =
		number_setting("CHRONOCL_SIM_PREEMPT_TIMEOUT_MS", machine.model.gen == 12 ? 7500 : 640, 1,
	                       INT32_MAX, &valid) *
		NS_PER_MS;
	machine.jump_after_ns =
		number_setting("CHRONOCL_SIM_JUMP_IN_MS", 1000, 0, INT32_MAX, &valid) * NS_PER_MS;
	machine.jump_ms = number_setting("CHRONOCL_SIM_JUMP_MS", 0, -INT32_MAX, INT32_MAX, &valid);
	machine.pin_ns_per_mib = number_setting("CHRONOCL_SIM_PIN_US", 0, 0, INT32_MAX, &valid) * 1000;
	machine.skew_ppm = number_setting("CHRONOCL_SIM_SKEW_PPM", 0, -100000, 100000, &valid);
	machine.model.pci_id =
		number_setting("CHRONOCL_SIM_PCI_ID", machine.model.pci_id, 1, UINT16_MAX, &valid);
	machine.node_denied = number_setting("CHRONOCL_SIM_DENY_NODE", 0, 0, 1, &valid);
	machine.perf_allowed = !number_setting("CHRONOCL_SIM_DENY_PERF", 0, 0, 1, &valid);
	if (wrap_ms >= 0)
		machine.start_ticks = -machine_ticks_in(wrap_ms * NS_PER_MS) & TIMESTAMP_MASK;
	return valid;
}
