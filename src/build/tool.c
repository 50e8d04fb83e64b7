#include "build/tool.h"

#include "build/cache.h"
#include "util/macros.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_LOG = 2, FILE_OUTPUT, FILE_DEPENDENCIES, FILE_FIRST_INPUT };
enum { DEFAULT_SECONDS = 600, DEFAULT_MEGABYTES = 8192, MAX_LOG_BYTES = 16 << 20 };

static char library_directory[PATH_MAX];

/* At load time, because the loader's name for us may be relative and the host may change directory. */
__attribute__((constructor)) static void locate_library(void)
{
	Dl_info library;
	if (dladdr(library_directory, &library) && realpath(library.dli_fname, library_directory))
		*strrchr(library_directory, '/') = 0;
}

static bool find_on_path(const char *name, char path[PATH_MAX], struct stat *status)
{
	const char *list = secure_getenv("PATH");
	for (list = list ? list : ""; *list; list += *list == ':') {
		int length = strcspn(list, ":");
		if (*list == '/' && snprintf(path, PATH_MAX, "%.*s/%s", length, list, name) < PATH_MAX &&
		    !stat(path, status) && S_ISREG(status->st_mode))
			return true;
		list += length;
	}
	snprintf(path, PATH_MAX, "/usr/bin/%s", name);
	return !stat(path, status);
}

static bool find(const struct tool *tool, char path[PATH_MAX], struct stat *status)
{
	if (tool->home == TOOL_ON_PATH)
		return find_on_path(tool->name, path, status);
	return snprintf(path, PATH_MAX, "%s/%s/%s", library_directory, CHRONOCL_LIB_TO_LIBEXEC, tool->name) <
	               PATH_MAX &&
	       !stat(path, status);
}

bool tool_is_installed(const struct tool *tool)
{
	char path[PATH_MAX];
	struct stat status;
	return find(tool, path, &status);
}

void log_error(struct build_log *log, const char *format, ...)
{
	char line[PATH_MAX + 256] = "error: ";
	size_t start = strlen(line);
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(line + start, sizeof line - start, format, arguments);
	va_end(arguments);
	write_bytes(&log->text, line, strlen(line));
	write_bytes(&log->text, "\n", 1);
}

void tool_add_argument(struct tool *tool, const char *argument)
{
	write_string(&tool->arguments, argument);
}

void tool_add_arguments(struct tool *tool, const char *const *arguments)
{
	while (*arguments)
		tool_add_argument(tool, *arguments++);
}

static size_t input_count(const struct tool *tool)
{
	return tool->inputs.size / sizeof(struct span);
}

static struct span input_at(const struct tool *tool, size_t index)
{
	return ((const struct span *)tool->inputs.data)[index];
}

void tool_add_input(struct tool *tool, struct span contents)
{
	char name[32];
	snprintf(name, sizeof name, "/dev/fd/%zu", FILE_FIRST_INPUT + input_count(tool));
	tool_add_argument(tool, name);
	write_bytes(&tool->inputs, &contents, sizeof contents);
}

static void complete_key(struct tool *tool, const struct stat *status)
{
	const int64_t identity[] = { status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec };
	digest_add_text(&tool->key, CHRONOCL_VERSION);
	digest_add_text(&tool->key, tool->name);
	digest_add(&tool->key, identity, sizeof identity);
	digest_add(&tool->key, tool->arguments.data, tool->arguments.size);
	for (size_t i = 0; i < input_count(tool); i++)
		digest_add(&tool->key, input_at(tool, i).data, input_at(tool, i).size);
}

static uint64_t limit_from(const char *variable, uint64_t usual)
{
	const char *text = getenv(variable);
	uint64_t value = text ? strtoull(text, NULL, 10) : 0;
	return value ? min_u64(value, UINT32_MAX) : usual;
}

static void explain(const struct process *process, struct process_result result, struct build_log *log)
{
	const char *name = process->argv[0];
	switch (result.end) {
	case PROCESS_NOT_STARTED:
		log_error(log, "cannot start %s: %s", process->path, strerrordesc_np(result.code));
		break;
	case PROCESS_EXITED: log_error(log, "%s ended with status %d", name, result.code); break;
	case PROCESS_SIGNALLED:
		log_error(log, "%s crashed with signal %d (%s)", name, result.code,
		          sigdescr_np(result.code) ? sigdescr_np(result.code) : "unnamed");
		break;
	case PROCESS_OVER_TIME:
		log_error(log, "%s passed its time limit of %" PRIu64 " s (CHRONOCL_COMPILER_SECONDS)", name,
		          process->max_seconds);
		break;
	case PROCESS_OVER_MEMORY:
		log_error(log, "%s passed its memory limit of %" PRIu64 " MB (CHRONOCL_COMPILER_MB)", name,
		          process->max_resident_bytes >> 20);
		break;
	}
}

static const char **make_argv(const struct tool *tool)
{
	struct byte_writer argv = { 0 };
	struct byte_reader arguments = { .data = tool->arguments.data, .left = tool->arguments.size };
	const char *argument = tool->name;
	write_bytes(&argv, &argument, sizeof argument);
	while (argument) {
		argument = arguments.left ? read_string(&arguments) : NULL;
		write_bytes(&argv, &argument, sizeof argument);
	}
	if (!argv.failed)
		return (const char **)argv.data;
	free(argv.data);
	return NULL;
}

/* Fills files from FILE_LOG on, and returns the index of the first that could not be made. */
static unsigned open_files(const struct tool *tool, int *files, unsigned count)
{
	unsigned opened = FILE_LOG;
	for (; opened < count; opened++) {
		struct span contents = { 0 };
		if (opened >= FILE_FIRST_INPUT)
			contents = input_at(tool, opened - FILE_FIRST_INPUT);
		files[opened] = file_in_memory(tool->name, contents);
		if (files[opened] < 0)
			break;
	}
	files[STDIN_FILENO] = -1;
	files[STDOUT_FILENO] = files[FILE_LOG];
	return opened;
}

static cl_int judge(const struct process *process, struct process_result result, struct span printed,
                    struct build_log *log)
{
	write_bytes(&log->text, printed.data, printed.size);
	bool exited = result.end == PROCESS_EXITED;
	if (exited && !result.code)
		return CL_SUCCESS;
	if (!exited || result.code != 1 || !printed.size)
		explain(process, result, log);
	bool starved = result.end == PROCESS_NOT_STARTED && (result.code == ENOMEM || result.code == EAGAIN);
	return starved ? CL_OUT_OF_HOST_MEMORY : CL_BUILD_PROGRAM_FAILURE;
}

static cl_int run_process(struct tool *tool, const struct process *process, struct blob *output,
                          struct build_log *log)
{
	log->ran_tool = true;
	struct process_result result = process_run(process);
	struct blob printed, dependencies = { 0 };
	if (!file_read(process->files[FILE_LOG], MAX_LOG_BYTES, &printed))
		return CL_OUT_OF_HOST_MEMORY;
	cl_int err = judge(process, result, blob_span(printed), log);
	if (!err && !(file_read(process->files[FILE_DEPENDENCIES], SIZE_MAX, &dependencies) &&
	              file_read(process->files[FILE_OUTPUT], SIZE_MAX, output)))
		err = CL_OUT_OF_HOST_MEMORY;
	if (!err && !tool->uncached)
		tool->in_cache =
			cache_store(tool->key, &(struct cache_entry){ blob_span(*output), blob_span(printed),
		                                                      blob_span(dependencies) });
	free(printed.data);
	free(dependencies.data);
	return err;
}

void tool_abandon(struct tool *tool)
{
	free(tool->arguments.data);
	free(tool->inputs.data);
	tool->arguments = tool->inputs = (struct byte_writer){ 0 };
}

cl_int tool_execute(struct tool *tool, struct blob *output, struct build_log *log)
{
	unsigned count = FILE_FIRST_INPUT + input_count(tool), opened = 0;
	int *files = calloc(count, sizeof *files);
	const char **argv = make_argv(tool);
	const struct process process = {
		.path = tool->path,
		.argv = argv,
		.files = files,
		.file_count = count,
		.environment = &tool->environment,
		.max_seconds = tool->max_seconds,
		.max_resident_bytes = tool->max_resident_bytes,
	};
	cl_int err = CL_OUT_OF_HOST_MEMORY;
	if (files && argv && (opened = open_files(tool, files, count)) == count) {
		err = run_process(tool, &process, output, log);
	} else if (opened) {
		log_error(log, "cannot make the files for %s: %s", tool->name, strerrordesc_np(errno));
		err = CL_BUILD_PROGRAM_FAILURE;
	}
	while (opened > FILE_LOG)
		close(files[--opened]);
	free(files);
	free(argv);
	tool_abandon(tool);
	return err;
}

static cl_int look_up(struct tool *tool, struct blob *output, struct build_log *log)
{
	if (tool->arguments.failed || tool->inputs.failed)
		return CL_OUT_OF_HOST_MEMORY;
	struct stat status;
	if (!find(tool, tool->path, &status)) {
		log_error(log, "%s is missing: %s does not exist", tool->name, tool->path);
		return CL_BUILD_PROGRAM_FAILURE;
	}
	complete_key(tool, &status);
	struct cache_entry entry;
	struct blob file;
	if (tool->uncached || !cache_load(tool->key, &entry, &file))
		return TOOL_MUST_RUN;
	write_bytes(&log->text, entry.log.data, entry.log.size);
	tool->in_cache = true;
	*output = (struct blob){ file.data, entry.output.size };
	return CL_SUCCESS;
}

cl_int tool_recall(struct tool *tool, struct blob *output, struct build_log *log)
{
	*output = (struct blob){ 0 };
	cl_int err = look_up(tool, output, log);
	if (err != TOOL_MUST_RUN) {
		tool_abandon(tool);
		return err;
	}
	tool->environment = environment_choose();
	tool->max_seconds = limit_from("CHRONOCL_COMPILER_SECONDS", DEFAULT_SECONDS);
	tool->max_resident_bytes = limit_from("CHRONOCL_COMPILER_MB", DEFAULT_MEGABYTES) << 20;
	return TOOL_MUST_RUN;
}

cl_int tool_run(struct tool *tool, struct blob *output, struct build_log *log)
{
	cl_int err = tool_recall(tool, output, log);
	return err == TOOL_MUST_RUN ? tool_execute(tool, output, log) : err;
}
