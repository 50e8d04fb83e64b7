#include "cli/report/trace_set.h"

#include "cli/output.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { PROGRESS_RECORDS = 1 << 14 };
/* Above any process id that Linux gives. */
enum { FIRST_SPARE_PID = 1 << 22 };

struct reading {
	struct trace_set *set;
	struct trace_source *source;
	FILE *file;
	trace_visitor *visit;
	void *context;
	bool refused;
	uint64_t records;

	int64_t shift_ns, pid;
	uint64_t first_flow, last_flow;
	uint8_t *pid_taken; /* A bit for each. */
	int64_t spare_pids;
};

static bool read_source(struct reading *reading, trace_visitor *visit)
{
	struct trace_source *source = reading->source;
	reading->file = fopen(source->path, "re");
	if (!reading->file)
		return fail("cannot read %s: %s", source->path, strerror(errno));
	struct trace_result result = trace_parse(reading->file, visit, reading);
	fclose(reading->file);
	progress_end();
	source->cut_off |= result.ending == TRACE_CUT_OFF;
	if (result.ending == TRACE_DAMAGED)
		return fail("%s, line %" PRIu64 ": %s", source->path, result.line, result.damage);
	return !reading->refused;
}

static bool note_origin(void *context, const struct trace_record *record)
{
	struct trace_set *set = ((struct reading *)context)->set;
	set->origin_unix_ns = min_u64(set->origin_unix_ns, record->origin_unix_ns);
	return false;
}

bool is_same_file(const char *path, const char *other_path)
{
	struct stat one, other;
	return !stat(path, &one) && !stat(other_path, &other) && one.st_dev == other.st_dev &&
	       one.st_ino == other.st_ino;
}

bool trace_set_open(struct trace_set *set, char *const *paths, size_t count)
{
	*set = (struct trace_set){ allocate(count, sizeof *set->sources), count, INT64_MAX };
	for (size_t i = 0; i < count; i++) {
		struct stat status;
		if (stat(paths[i], &status))
			return fail("cannot read %s: %s", paths[i], strerror(errno));
		if (!S_ISREG(status.st_mode))
			return fail("%s is not a regular file", paths[i]);
		set->sources[i] = (struct trace_source){ .path = paths[i], .bytes = status.st_size };
		for (size_t earlier = 0; earlier < i; earlier++)
			if (set->sources[earlier].bytes == set->sources[i].bytes &&
			    is_same_file(paths[earlier], paths[i]))
				return fail("%s is given twice", paths[i]);
		if (!read_source(&(struct reading){ .set = set, .source = &set->sources[i] }, note_origin))
			return false;
	}
	return true;
}

/* Processes on different machines, or at different times, may have had one id. */
static int64_t unique_pid(struct reading *reading, int64_t pid)
{
	if (pid >= FIRST_SPARE_PID || reading->pid_taken[pid / 8] & 1 << pid % 8)
		return FIRST_SPARE_PID + reading->spare_pids++;
	reading->pid_taken[pid / 8] |= 1 << pid % 8;
	return pid;
}

static bool place_record(void *context, const struct trace_record *stored)
{
	struct reading *reading = context;
	struct trace_source *source = reading->source;
	if (source->records && reading->records == source->records)
		return false;
	if (++reading->records % PROGRESS_RECORDS == 0)
		progress("Reading the trace", ftello(reading->file), source->bytes);

	struct trace_record record = *stored;
	if (record.kind == TRACE_PROCESS) {
		reading->shift_ns = record.origin_unix_ns - reading->set->origin_unix_ns;
		reading->pid = unique_pid(reading, record.pid);
		reading->first_flow = reading->last_flow;
		record.origin_unix_ns = reading->set->origin_unix_ns;
	}
	if (reading->shift_ns < 0 || reading->shift_ns >= TRACE_MAX_NS - record.start_ns) {
		reading->refused = !fail("%s: its times lie too far from the others", source->path);
		return false;
	}
	record.start_ns += reading->shift_ns;
	record.pid = reading->pid;
	if (record.flow) {
		record.flow = (int64_t)(record.flow + reading->first_flow);
		reading->last_flow = max_u64(reading->last_flow, record.flow);
	}
	reading->refused = !reading->visit(reading->context, &record);
	return !reading->refused;
}

bool trace_set_read(struct trace_set *set, trace_visitor *visit, void *context)
{
	struct reading reading = {
		.set = set, .visit = visit, .context = context, .pid_taken = allocate(FIRST_SPARE_PID / 8, 1)
	};
	bool ok = true;
	for (size_t i = 0; ok && i < set->count; i++) {
		reading.source = &set->sources[i];
		reading.records = 0;
		ok = read_source(&reading, place_record);
		reading.source->records = reading.records;
	}
	free(reading.pid_taken);
	return ok;
}

void trace_set_close(struct trace_set *set)
{
	free(set->sources);
}
