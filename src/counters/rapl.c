#include "counters/rapl.h"

#include "util/file.h"
#include "util/host_time.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TEXT_BYTES = 32, MAX_PACKAGE_WATTS = 1000 };

static int open_zone_file(const char *folder, unsigned zone, const char *name)
{
	char path[PATH_MAX];
	snprintf(path, sizeof path, "%s/intel-rapl:%x/%s", folder, zone, name);
	return file_above_standard_streams(open(path, O_RDONLY | O_CLOEXEC));
}

static bool read_text(int fd, char text[TEXT_BYTES])
{
	ssize_t size = fd < 0 ? -1 : pread(fd, text, TEXT_BYTES - 1, 0);
	if (size >= 0)
		text[size] = '\0';
	return size >= 0;
}

static bool read_zone_file(const char *folder, unsigned zone, const char *name, char text[TEXT_BYTES])
{
	int fd = open_zone_file(folder, zone, name);
	bool done = read_text(fd, text);
	file_close(fd);
	return done;
}

static bool parse_number(const char *text, uint64_t *number)
{
	char *end;
	*number = strtoull(text, &end, 10);
	if (end == text)
		errno = EINVAL;
	return end != text;
}

static bool open_package(struct rapl *rapl, const char *folder, unsigned zone)
{
	if (rapl->count == RAPL_MAX_PACKAGES) {
		errno = E2BIG;
		return false;
	}
	char text[TEXT_BYTES];
	if (!read_zone_file(folder, zone, "max_energy_range_uj", text) ||
	    !parse_number(text, &rapl->ranges_uj[rapl->count]))
		return false;
	int fd = open_zone_file(folder, zone, "energy_uj");
	if (fd >= 0)
		rapl->fds[rapl->count++] = fd;
	return fd >= 0;
}

/* Zones are numbered from 0 on. Those that are not packages, such as psys, overlap those that are. */
static bool open_packages(struct rapl *rapl, const char *folder)
{
	char name[TEXT_BYTES];
	for (unsigned zone = 0; read_zone_file(folder, zone, "name", name); zone++) {
		if (!strncmp(name, "package", strlen("package")) && !open_package(rapl, folder, zone))
			return false;
	}
	return errno == ENOENT && rapl->count;
}

bool rapl_open(struct rapl *rapl, const char *folder)
{
	rapl->count = 0;
	if (open_packages(rapl, folder))
		return true;
	rapl_close(rapl);
	return false;
}

void rapl_close(struct rapl *rapl)
{
	while (rapl->count)
		file_close(rapl->fds[--rapl->count]);
}

struct rapl_reading rapl_read(const struct rapl *rapl)
{
	struct rapl_reading reading = { .valid = true, .time_ns = host_time_ns() };
	char text[TEXT_BYTES];
	for (unsigned i = 0; reading.valid && i < rapl->count; i++)
		reading.valid = read_text(rapl->fds[i], text) && parse_number(text, &reading.energies_uj[i]);
	return reading;
}

bool rapl_used_uj(const struct rapl *rapl, const struct rapl_reading *before,
                  const struct rapl_reading *after, uint64_t *used_uj)
{
	if (!before->valid || !after->valid)
		return false;
	uint64_t most_uj = (after->time_ns - before->time_ns) / 1000 * MAX_PACKAGE_WATTS;
	*used_uj = 0;
	for (unsigned i = 0; i < rapl->count; i++) {
		if (most_uj >= rapl->ranges_uj[i])
			return false;
		uint64_t from = before->energies_uj[i], to = after->energies_uj[i];
		*used_uj += to >= from ? to - from : rapl->ranges_uj[i] - from + to;
	}
	return true;
}
