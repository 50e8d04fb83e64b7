#include "sim/machine.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const struct model models[] = {
	{ "skl", 0x1912, 6, 9, 3, 8, 4 * 8 * 7, 12000000 },
	{ "icl", 0x8a52, 7, 11, 8, 8, 8 * 8 * 8, 19200000 },
	{ "tgl", 0x9a49, 1, 12, 6, 16, 6 * 16 * 8, 19200000 },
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

uint64_t machine_ticks_in(uint64_t duration_ns)
{
	__int128 millionths =
		(__int128)duration_ns * machine.model.timestamp_hz * (1000000 + machine.skew_ppm);

	return (uint64_t)(millionths / NS_PER_S / 1000000);
}

uint64_t machine_timestamp(void)
{
	return (machine.start_ticks + machine_ticks_in(host_now_ns() - machine.start_ns)) & TIMESTAMP_MASK;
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
	complain("setting", "CHRONOCL_SIM_DEVICE must be skl, icl or tgl, not '%s'", name);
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
	int64_t wrap_ms = number_setting("CHRONOCL_SIM_WRAP_MS", -1, 0, 3000000, &valid);

	snprintf(machine.fail_ioctl, sizeof machine.fail_ioctl, "%s", ioctl_name ? ioctl_name : "");
	machine.fail_ioctl_call = number_setting("CHRONOCL_SIM_FAIL_CALL", 1, 1, INT32_MAX, &valid);
	machine.fail_allocation = number_setting("CHRONOCL_SIM_FAIL_ALLOCATION", 0, 1, INT32_MAX, &valid);
	machine.hang_batch = number_setting("CHRONOCL_SIM_HANG", 0, 1, INT32_MAX, &valid);
	machine.hangcheck_ns =
		number_setting("CHRONOCL_SIM_HANGCHECK_MS", 300000, 1, INT32_MAX, &valid) * NS_PER_MS;
	machine.skew_ppm = number_setting("CHRONOCL_SIM_SKEW_PPM", 0, -100000, 100000, &valid);
	machine.model.pci_id =
		number_setting("CHRONOCL_SIM_PCI_ID", machine.model.pci_id, 1, UINT16_MAX, &valid);
	machine.node_denied = number_setting("CHRONOCL_SIM_DENY_NODE", 0, 0, 1, &valid);
	machine.perf_allowed = !number_setting("CHRONOCL_SIM_DENY_PERF", 0, 0, 1, &valid);
	if (wrap_ms >= 0)
		machine.start_ticks = -machine_ticks_in(wrap_ms * NS_PER_MS) & TIMESTAMP_MASK;
	return valid;
}
