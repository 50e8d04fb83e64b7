/*
 * Each process of the command records into a file of its own in a temporary folder. The tool adds one for
 * the run as a whole, and reports on them all.
 */
#include "cli/profile/profile.h"

#include "cli/child.h"
#include "cli/command.h"
#include "cli/counters.h"
#include "cli/profile/watch.h"
#include "trace/board.h"
#include "trace/rank.h"
#include "util/host_time.h"
#include "util/word_list.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The tool's own use of the loader must not reach the user's layers, nor let ocl-icd cut their list. */
static cl_uint list_own_devices(cl_device_id devices[MAX_DEVICES], bool *has_any)
{
	char *layers = NULL;
	keep_first(&layers, getenv("OPENCL_LAYERS"));
	unsetenv("OPENCL_LAYERS");
	cl_uint count = list_devices(devices), own = 0;
	if (layers)
		setenv("OPENCL_LAYERS", layers, true);
	free(layers);
	for (cl_uint i = 0; i < count; i++)
		if (device_is_own(devices[i]))
			devices[own++] = devices[i];
	*has_any = count;
	return own;
}

/* Some device of ours must have each counter. The library warns of those that another lacks. */
static bool check_counters(const char *list)
{
	cl_device_id devices[MAX_DEVICES];
	bool has_any;
	cl_uint count = list_own_devices(devices, &has_any);
	/* The summary says that other drivers have none. */
	if (!count)
		return has_any;
	struct counter_choice choice = { 0 };
	bool ok = true;
	for (struct word_list names = { .rest = list }; ok && word_list_next(&names);) {
		bool elsewhere = false;
		for (cl_uint i = 1; i < count; i++)
			elsewhere |= available_counter(devices[i], names.word) != 0;
		ok = elsewhere || choose_counters(&choice, devices[0], names.word);
	}
	return ok;
}

/* perf events take a descriptor for each CPU and queue, which can pass the usual soft limit. */
static void raise_descriptor_limit(void)
{
	enum { ENOUGH = 65536 };
	struct rlimit limit;
	if (!getrlimit(RLIMIT_NOFILE, &limit) && limit.rlim_cur < ENOUGH) {
		limit.rlim_cur = min_u64(limit.rlim_max, ENOUGH);
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

static bool pass_on_counters(const char *chosen)
{
	char *list = NULL;
	keep_first(&list, chosen ? chosen : getenv(COUNTERS_VARIABLE));
	if (!list)
		return true;
	bool ok = check_counters(list);
	raise_descriptor_limit();
	setenv(COUNTERS_VARIABLE, list, true);
	free(list);
	return ok;
}

/* The name that this rank writes under, or NULL after a warning if it cannot. */
static char *output_name(const char *path)
{
	if (!path)
		return NULL;
	if (path_is_stream(path))
		return format_text("%s", path);
	uint64_t rank;
	char *name = find_rank(&rank) ? numbered_path(path, rank) : format_text("%s", path);
	/* What is there stays until there is something to replace it with. */
	bool existed = !access(name, F_OK);
	int fd = open(name, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
	if (fd < 0) {
		print_message("cannot write %s: %s; the program runs without it", name, strerror(errno));
		free(name);
		return NULL;
	}
	close(fd);
	if (!existed)
		unlink(name);
	return name;
}

static char *make_folder(char *template)
{
	char *folder = mkdtemp(template) ? realpath(template, NULL) : NULL;
	free(template);
	return folder;
}

/* Beside the trace if there is to be one: there is room there, and it will be found if the tool is killed. */
static char *make_parts_folder(const char *trace)
{
	bool is_file = trace && !path_is_stream(trace);
	char *folder = is_file ? make_folder(format_text("%s.parts-XXXXXX", trace)) : NULL;
	const char *temporary = getenv("TMPDIR");
	if (!folder && temporary && *temporary)
		folder = make_folder(format_text("%s/chronocl-XXXXXX", temporary));
	if (!folder)
		folder = make_folder(format_text(P_tmpdir "/chronocl-XXXXXX"));
	if (!folder)
		print_message("cannot make a folder for the trace: %s; the program runs without it",
		              strerror(errno));
	return folder;
}

static char *join_words(char **words)
{
	char *line = format_text("%s", words[0]);
	for (char **word = words + 1; *word && strlen(line) < TRACE_MAX_TEXT; word++) {
		char *longer = format_text("%s %s", line, *word);
		free(line);
		line = longer;
	}
	return line;
}

struct run_file {
	FILE *out; /* Or NULL. */
	const struct trace_record *run;
	uint64_t records;
};

static bool add_to_run(void *context, const struct trace_record *found)
{
	struct run_file *file = context;
	struct trace_record record = *found;
	record.pid = file->run->pid;
	record.track = file->run->track;
	record.start_ns = record.kind == TRACE_UNFINISHED ? file->run->duration_ns : 0;
	if (file->out)
		write_trace_record(file->out, &record, file->records++);
	return true;
}

static void write_run(const char *folder, const struct trace_record *run, int64_t origin_unix_ns,
                      struct watch *watch)
{
	char *path = format_text("%s/run.json", folder);
	struct run_file file = { .out = output_open(path), .run = run };
	add_to_run(&file, &(struct trace_record){ .kind = TRACE_PROCESS,
	                                          .label = "chronocl profile",
	                                          .version = TRACE_VERSION,
	                                          .origin_unix_ns = origin_unix_ns });
	add_to_run(&file, run);
	if (watch)
		watch_end(watch, add_to_run, &file);
	if (file.out) {
		fputs(TRACE_FILE_END, file.out);
		output_close(file.out, path);
	}
	free(path);
}

static int is_part(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

/* False if a report could not be made or written. */
static bool report_parts(const char *folder, const struct report_options *outputs, bool ran)
{
	struct dirent **entries = NULL;
	int count = scandir(folder, &entries, is_part, versionsort);
	if (count < 0) {
		print_message("cannot read %s: %s", folder, strerror(errno));
		return false;
	}
	char **paths = allocate(count, sizeof *paths);
	for (int i = 0; i < count; i++) {
		paths[i] = format_text("%s/%s", folder, entries[i]->d_name);
		free(entries[i]);
	}
	bool keep = ran && !report_traces(paths, count, outputs, stderr);
	if (keep)
		print_message("the processes' own traces are kept in %s", folder);
	for (int i = 0; i < count; i++) {
		if (!keep)
			unlink(paths[i]);
		free(paths[i]);
	}
	rmdir(folder);
	free(paths);
	free(entries);
	return !keep;
}

/* Gives the command's wait status, and returns what report_parts() does. */
static bool run_recorded(char **command, const char *title, const char *folder,
                         const struct report_options *outputs, int *wait_status)
{
	char *part = format_text("%s/trace.json", folder),
	     *line = title ? format_text("%s", title) : join_words(command);
	setenv(TRACE_VARIABLE, part, true);
	struct watch *watch = watch_begin(outputs->lines, getenv(COUNTERS_VARIABLE));
	int64_t origin_unix_ns = unix_time_ns();
	uint64_t start_ns = host_time_ns();
	int status;
	bool ran = child_run(
		command, watch && outputs->lines ? &(struct ticker){ watch_sample, watch } : NULL, &status);
	struct trace_record run = {
		.kind = TRACE_RUN,
		.name = line,
		.pid = getpid(),
		.track = getpid(),
		.duration_ns = host_time_ns() - start_ns,
		.status = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status),
	};
	unsetenv(TRACE_VARIABLE);
	/* An output that cannot be written must not hide how the command ended. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	write_run(folder, &run, origin_unix_ns, watch);
	/* In one piece, so that the summaries of several ranks do not mix. */
	static char buffer[1 << 16];
	setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
	bool reported = report_parts(folder, outputs, ran);
	free(line);
	free(part);
	*wait_status = status;
	return reported;
}

static unsigned count_files(const struct report_options *outputs)
{
	unsigned count = 0;
	for (int kind = 0; kind < REPORT_FILES; kind++)
		count += outputs->files[kind] != NULL;
	return count;
}

bool profile_is_wanted(const struct profile_options *options)
{
	return options->counters || options->report.lines || count_files(&options->report);
}

int profile_run(char **command, const char *title, const struct profile_options *options)
{
	/* The tool's own use of the library is no part of the profile. */
	unsetenv(TRACE_VARIABLE);
	unsetenv(BOARD_VARIABLE);
	if (!choose_driver(options->driver) || !pass_on_counters(options->counters))
		return EXIT_USAGE;
	if (!add_layer(options->preload))
		return EXIT_FAILURE;

	struct report_options outputs = options->report;
	outputs.lines |= outputs.files[REPORT_LINES_CSV] != NULL;
	char *names[REPORT_FILES];
	for (int kind = 0; kind < REPORT_FILES; kind++)
		outputs.files[kind] = names[kind] = output_name(options->report.files[kind]);
	char *folder = make_parts_folder(names[REPORT_TRACE]);
	int status;
	bool reported = folder && run_recorded(command, title, folder, &outputs, &status);
	if (!folder)
		child_run(command, NULL, &status);
	bool lacks_files = (reported ? count_files(&outputs) : 0) < count_files(&options->report);
	free(folder);
	for (int kind = 0; kind < REPORT_FILES; kind++)
		free(names[kind]);
	return !status && lacks_files ? EXIT_FAILURE : child_mirror_status(status);
}

static struct profile_options given;

static int run_profile(int count, char **command)
{
	(void)count;
	return profile_run(command, NULL, &given);
}

const struct cli_command profile_command = {
	.name = "profile",
	.operands = "-- COMMAND [ARGUMENT]...",
	.summary = "run a program on any driver and show where its time goes",
	.details = "The driver is ChronoCL, unless --driver or the loader's variables choose another.\n"
		   "The summary goes to standard error, and the exit status is the command's;\n"
		   "but if that is 0 and a file cannot be written, it is 1.\n"
		   "Under MPI each rank writes its own files, as trace.0.json for trace.json.\n"
		   "The roofline of --html needs --counters flops,global-load-bytes,global-store-bytes.\n",
	.example = "chronocl profile --lines --html report.html -- ./my-program input.dat",
	.options = (const struct cli_option[]){ PROFILE_OPTIONS(given), { 0 } },
	.min_operands = 1,
	.max_operands = -1,
	.wraps_command = true,
	.run = run_profile,
};
