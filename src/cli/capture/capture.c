/* chronocl capture: runs a program under the layer, which saves one launch, and says how that went. */
#include "cli/child.h"
#include "cli/command.h"
#include "cli/driver.h"
#include "cli/replay/saved_launch.h"
#include "layer/capture/format.h"
#include "trace/rank.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
	const char *kernel, *folder, *driver;
	uint64_t launch;
	bool preload, refuses_binaries;
} options = { .launch = 1 };

enum note { LAUNCHES, KERNELS, WARNINGS, FAILURE, NOTES };
static const char *const note_files[NOTES] = { CAPTURE_LAUNCHES, CAPTURE_KERNELS, CAPTURE_WARNINGS,
	                                       CAPTURE_FAILURE };

/* The layer's files alone, for the program may have put its own there. */
static void remove_capture(const char *folder)
{
	static const char *const patterns[] = {
		CAPTURE_MANIFEST, ".partial", "memory/*",       "memory",
		"source/*",       "source",   "source[0-9]*/*", "source[0-9]*"
	};
	if (chdir(folder))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		glob_t found;
		if (glob(patterns[i], 0, NULL, &found))
			continue;
		for (size_t j = 0; j < found.gl_pathc; j++)
			remove(found.gl_pathv[j]);
		globfree(&found);
	}
}

static bool folder_is_empty(const char *path)
{
	DIR *folder = opendir(path);
	bool is_empty = folder;
	for (const struct dirent *entry; is_empty && (entry = readdir(folder));)
		is_empty = !strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..");
	if (folder)
		closedir(folder);
	return is_empty;
}

static bool make_notes(const char *folder)
{
	for (int i = 0; i < NOTES; i++) {
		char *path = format_text("%s/%s", folder, note_files[i]);
		int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
		free(path);
		if (fd < 0)
			return false;
		close(fd);
	}
	return true;
}

/* Its absolute path, or NULL after a message. An empty folder may be taken over, as mktemp -d leaves one. */
static char *claim_folder(const char *name, bool *is_new)
{
	*is_new = !mkdir(name, 0777);
	if (!*is_new && errno != EEXIST) {
		print_message("cannot make %s: %s", name, strerror(errno));
		return NULL;
	}
	if (!*is_new && !folder_is_empty(name)) {
		print_message("%s exists, and a capture overwrites nothing; remove it or choose another",
		              name);
		return NULL;
	}
	char *folder = make_notes(name) ? realpath(name, NULL) : NULL;
	if (!folder)
		print_message("cannot write in %s: %s", name, strerror(errno));
	return folder;
}

static struct blob take_note(const char *folder, const char *name)
{
	char *path = format_text("%s/%s", folder, name);
	struct blob text;
	if (!file_read_path(path, &text))
		text = (struct blob){ allocate(1, 1), 0 };
	unlink(path);
	free(path);
	return text;
}

static void explain_no_launch(char *kernels)
{
	struct suggestion suggestion = { .wanted = options.kernel };
	bool has_any = *kernels, was_created = false;
	for (char *name; (name = strsep(&kernels, "\n")) && *name;) {
		was_created |= !strcmp(name, options.kernel);
		suggestion_offer(&suggestion, name);
	}
	const char *hint = suggestion_hint(&suggestion, "");
	if (was_created)
		print_message("the program created %s but did not launch it, unless in a command buffer",
		              options.kernel);
	else if (has_any)
		print_message("the program has no kernel '%s'%s", options.kernel,
		              *hint ? hint : "; 'chronocl profile' lists those that run");
	else
		print_message("the program created no kernel; if it has an OpenCL loader of its own, try "
		              "--preload");
}

static bool describe_capture(const char *folder, const char *name)
{
	struct saved_launch launch;
	bool ok = saved_launch_read(&launch, folder);
	if (ok)
		print_message("captured launch %" PRIu64 " of %s, on %s, in %s%s", options.launch,
		              launch.kernel, launch.driver, name,
		              launch.is_finished ? ""
		                                 : "; it did not finish, so there are inputs and no outputs");
	saved_launch_free(&launch);
	return ok;
}

static bool conclude(const char *folder, const char *name, bool ran)
{
	struct blob notes[NOTES];
	for (int i = 0; i < NOTES; i++)
		notes[i] = take_note(folder, note_files[i]);
	for (char *rest = notes[WARNINGS].data, *line; (line = strsep(&rest, "\n")) && *line;)
		print_message("warning: %s", line);
	const char *failure = notes[FAILURE].data;
	uint64_t launches = notes[LAUNCHES].size;
	char *manifest = format_text("%s/" CAPTURE_MANIFEST, folder);
	bool ok = false;
	if (*failure)
		print_message("cannot capture launch %" PRIu64 " of %s: %.*s", options.launch, options.kernel,
		              (int)strcspn(failure, "\n"), failure);
	else if (!access(manifest, F_OK))
		ok = describe_capture(folder, name);
	else if (launches >= options.launch)
		print_message("the program ended before the inputs of %s could be saved", options.kernel);
	else if (launches)
		print_message("there is no launch %" PRIu64 ": the program launched %s %" PRIu64 " time%s",
		              options.launch, options.kernel, launches, plural(launches));
	else if (ran)
		explain_no_launch(notes[KERNELS].data);
	free(manifest);
	for (int i = 0; i < NOTES; i++)
		free(notes[i].data);
	return ok;
}

static void pass_request(const char *folder)
{
	char launch[24];
	snprintf(launch, sizeof launch, "%" PRIu64, options.launch);
	setenv(CAPTURE_FOLDER_VARIABLE, folder, true);
	setenv(CAPTURE_KERNEL_VARIABLE, options.kernel, true);
	setenv(CAPTURE_LAUNCH_VARIABLE, launch, true);
	if (options.refuses_binaries)
		setenv(CAPTURE_REFUSE_VARIABLE, "1", true);
}

/* Each MPI rank has a folder of its own. */
static char *folder_name(void)
{
	int length = strlen(options.folder);
	while (length > 1 && options.folder[length - 1] == '/')
		length--;
	uint64_t rank;
	return find_rank(&rank) ? format_text("%.*s.%" PRIu64, length, options.folder, rank)
	                        : format_text("%.*s", length, options.folder);
}

static int run_capture(int count, char **command)
{
	(void)count;
	if (!options.kernel || !options.folder) {
		print_message("capture needs %s", options.kernel ? "--output FOLDER" : "--kernel NAME");
		return EXIT_USAGE;
	}
	if (!choose_driver(options.driver) || !add_layer(options.preload))
		return EXIT_USAGE;
	bool is_new;
	char *name = folder_name(), *folder = claim_folder(name, &is_new);
	if (!folder) {
		free(name);
		return EXIT_USAGE;
	}
	pass_request(folder);
	int status;
	bool ran = child_run(command, NULL, &status), ok = conclude(folder, name, ran);
	if (!ok)
		remove_capture(folder);
	if (!ok && is_new)
		rmdir(folder);
	free(folder);
	free(name);
	return !status && !ok ? EXIT_FAILURE : child_mirror_status(status);
}

const struct cli_command capture_command = {
	.name = "capture",
	.operands = "-- COMMAND [ARGUMENT]...",
	.summary = "save one launch of a program, on any driver",
	.details = "The folder gets the source, the arguments, and the memory before and after the launch.\n"
		   "The exit status is the command's; but if that is 0 and nothing was captured, it is 1.\n",
	.example = "chronocl capture --kernel blur -o blur.capture -- ./my-program input.dat",
	.options =
		(const struct cli_option[]){
			{ "kernel", 'k', OPTION_TEXT, &options.kernel, "NAME", "capture this kernel", 0, 0 },
			{ "launch", 'n', OPTION_COUNT, &options.launch, "N",
	                  "capture its Nth launch (default 1)", 1, INT32_MAX },
			{ "output", 'o', OPTION_TEXT, &options.folder, "FOLDER",
	                  "save it here; it must be new or empty", 0, 0 },
			{ "refuse-binaries", 0, OPTION_FLAG, &options.refuses_binaries, NULL,
	                  "make the program's cached binaries fail, so that it builds from source", 0, 0 },
			DRIVER_OPTION(options.driver),
			PRELOAD_OPTION(options.preload),
			{ 0 },
		},
	.min_operands = 1,
	.max_operands = -1,
	.wraps_command = true,
	.run = run_capture,
};
