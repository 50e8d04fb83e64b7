/* Any bytes as the manifest of a capture whose other files are sound. What is accepted must lie within them.
 */
#include "cli/replay/saved_launch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[] = P_tmpdir "/chronocl-fuzz-XXXXXX";
static const char *const names[] = { "capture.json", "k.cl", "data" };

static void put(const char *name, struct span contents)
{
	char *path = format_text("%s/%s", folder, name);
	/* Truncating a file makes some file systems write it out at once. */
	unlink(path);
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0 || !file_write(fd, contents))
		abort();
	close(fd);
	free(path);
}

static void clean_up(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char *path = format_text("%s/%s", folder, names[i]);
		unlink(path);
		free(path);
	}
	rmdir(folder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* Hides the tool's refusals. The sanitizers write to the descriptor, and are still heard. */
	static FILE *quiet;
	if (!quiet) {
		if (!(quiet = fopen("/dev/null", "w")) || !mkdtemp(folder) || atexit(clean_up))
			abort();
		put(names[1], span_of_text("kernel void k(void) {}"));
		put(names[2], span_of_text("sixteen bytes.\r\n"));
	}
	put(names[0], (struct span){ data, size });
	FILE *messages = stderr;
	stderr = quiet;
	struct saved_launch launch;
	bool is_accepted = saved_launch_read(&launch, folder);
	for (size_t i = 0; is_accepted && i < launch.memory_count; i++) {
		size_t start, bytes;
		const struct saved_memory *root = saved_memory_place(&launch.memory[i], &start, &bytes);
		if (start + bytes > root->input.size)
			abort();
	}
	saved_launch_free(&launch);
	stderr = messages;
	return 0;
}
