/* Reads the tool's request, and writes into its folder. */
#include "layer/capture/capture.h"

#include "util/json_string.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

cl_icd_dispatch below;
struct capture capture;

static int open_in_folder(char path[PATH_MAX], const char *name, int flags)
{
	if (snprintf(path, PATH_MAX, "%s/%s", capture.folder, name) < PATH_MAX)
		return open(path, O_WRONLY | O_CLOEXEC | flags, 0666);
	errno = ENAMETOOLONG;
	return -1;
}

/* It makes no file. So a process that outlives the tool leaves the finished capture alone. */
uint64_t capture_append(const char *name, struct span bytes)
{
	char path[PATH_MAX];
	int fd = open_in_folder(path, name, O_APPEND);
	off_t end = fd >= 0 && file_write(fd, bytes) ? lseek(fd, 0, SEEK_CUR) : 0;
	file_close(fd);
	return end > 0 ? end : 0;
}

static void write_list(struct byte_writer *out, const char *format, va_list arguments)
{
	char *text;
	int length = vasprintf(&text, format, arguments);
	out->failed |= length < 0;
	if (length < 0)
		return;
	write_bytes(out, text, length);
	free(text);
}

void write_format(struct byte_writer *out, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	write_list(out, format, arguments);
	va_end(arguments);
}

static void append_line(const char *name, const char *format, va_list arguments)
{
	struct byte_writer line = { 0 };
	write_list(&line, format, arguments);
	write_bytes(&line, "\n", 1);
	capture_append(name, (struct span){ line.data, line.size });
	free(line.data);
}

void capture_warn(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	append_line(CAPTURE_WARNINGS, format, arguments);
	va_end(arguments);
}

bool capture_fail(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	append_line(CAPTURE_FAILURE, format, arguments);
	va_end(arguments);
	return false;
}

bool capture_write(const char *name, struct span contents)
{
	char partial[PATH_MAX], path[PATH_MAX];
	int fd = open_in_folder(partial, ".partial", O_CREAT | O_TRUNC);
	bool ok = fd >= 0 && file_write(fd, contents);
	if (fd >= 0 && close(fd))
		ok = false;
	const char *slash = strchr(name, '/');
	if (ok && slash &&
	    snprintf(path, sizeof path, "%s/%.*s", capture.folder, (int)(slash - name), name) > 0)
		mkdir(path, 0777);
	if (ok && snprintf(path, sizeof path, "%s/%s", capture.folder, name) < PATH_MAX &&
	    !rename(partial, path))
		return true;
	const char *cause = strerror(errno);
	/* First, so that a full disk has room for the message. */
	unlink(partial);
	return capture_fail("cannot write %s/%s: %s", capture.folder, name, cause);
}

void write_json_text(struct byte_writer *out, const char *text)
{
	char *quoted = malloc(JSON_STRING_BYTES(strlen(text)));
	out->failed |= !quoted;
	if (quoted)
		write_bytes(out, quoted, json_string_put(quoted, text, SIZE_MAX) - quoted);
	free(quoted);
}

void write_json_hex(struct byte_writer *out, struct span bytes)
{
	write_format(out, "\"");
	for (size_t i = 0; i < bytes.size; i++)
		write_format(out, "%02x", ((const uint8_t *)bytes.data)[i]);
	write_format(out, "\"");
}

static void unlock_in_child(void)
{
	capture.lock = (struct lock){ 0 };
}

void capture_install(cl_icd_dispatch *table)
{
	const char *folder = secure_getenv(CAPTURE_FOLDER_VARIABLE),
		   *kernel = getenv(CAPTURE_KERNEL_VARIABLE), *launch = getenv(CAPTURE_LAUNCH_VARIABLE);
	if (!folder || !kernel || !launch || !(capture.folder = strdup(folder)) ||
	    !(capture.kernel = strdup(kernel)))
		return;
	capture.launch = strtoull(launch, NULL, 10);
	capture.refuses_binaries = getenv(CAPTURE_REFUSE_VARIABLE);
	pthread_atfork(NULL, NULL, unlock_in_child);
	below = *table;
	program_hooks_install(table);
	argument_hooks_install(table);
	launch_hooks_install(table);
}
