#include "trace/file.h"

#include "util/macros.h"
#include "util/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SMALLEST_STEP = 16 << 10, LARGEST_STEP = 1 << 20, NAME_ATTEMPTS = 1000 };
enum { OPEN_FLAGS = O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK };

static const char ending[] = "\n]\n";
#define ENDING_BYTES ((off_t)sizeof ending - 1)

static const char *write_at(int fd, const char *data, size_t size, off_t offset)
{
	/* Going past the limit would raise SIGXFSZ in the application. */
	struct rlimit limit;
	if (!getrlimit(RLIMIT_FSIZE, &limit) && offset + size > limit.rlim_cur)
		return strerror(EFBIG);
	while (size) {
		ssize_t written = TEMP_FAILURE_RETRY(pwrite(fd, data, size, offset));
		if (written <= 0)
			return strerror(written ? errno : ENOSPC);
		data += written;
		offset += written;
		size -= written;
	}
	return NULL;
}

/* Leaves file->used at 0 if the file belongs to someone else. */
static const char *claim(struct trace_file *file, int fd)
{
	struct stat status;
	bool contested = flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
	if (fstat(fd, &status))
		return strerror(errno);
	if (!S_ISREG(status.st_mode))
		return "it is not a regular file";
	if (contested || status.st_size)
		return NULL;
	file->device = status.st_dev;
	file->inode = status.st_ino;
	file->used = 1;
	file->size = 1 + ENDING_BYTES;
	return write_at(fd, "[\n]\n", file->size, 0);
}

const char *trace_file_create(struct trace_file *file, const char *path)
{
	*file = (struct trace_file){ 0 };
	int stem = path_stem_length(path);
	for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
		char tag[32] = "";
		if (attempt == 1)
			snprintf(tag, sizeof tag, ".%d", getpid());
		else if (attempt)
			snprintf(tag, sizeof tag, ".%d-%d", getpid(), attempt);
		if (snprintf(file->path, PATH_MAX, "%.*s%s%s", stem, path, tag, path + stem) >= PATH_MAX)
			return strerror(ENAMETOOLONG);
		int fd = open(file->path, OPEN_FLAGS | O_CREAT, 0666);
		if (fd < 0)
			return strerror(errno);
		const char *failure = claim(file, fd);
		close(fd);
		if (failure || file->used)
			return failure;
	}
	return strerror(EEXIST);
}

static const char *reopen(const struct trace_file *file, int *fd)
{
	*fd = open(file->path, OPEN_FLAGS);
	if (*fd < 0)
		return strerror(errno);
	struct stat status;
	if (!fstat(*fd, &status) && status.st_dev == file->device && status.st_ino == file->inode &&
	    status.st_size >= file->size)
		return NULL;
	close(*fd);
	return "something else has changed it";
}

static void unmap(struct trace_file *file)
{
	if (file->window)
		munmap(file->window, file->size - file->window_start);
	file->window = NULL;
}

static void cut_after_items(struct trace_file *file, int fd)
{
	file->size = file->used + ENDING_BYTES;
	if (!ftruncate(fd, file->size))
		write_at(fd, ending, ENDING_BYTES, file->used);
}

static const char *pad_to(struct trace_file *file, int fd, off_t size)
{
	static char spaces[64 << 10];
	if (!spaces[0])
		memset(spaces, ' ', sizeof spaces);
	off_t end = size - ENDING_BYTES;
	for (off_t at = file->size - ENDING_BYTES, next; at < end; at = next) {
		next = min_u64(align_up(at + 1, sizeof spaces), end);
		const char *failure = write_at(fd, spaces, next - at, at);
		if (failure)
			return failure;
	}
	file->size = size;
	return write_at(fd, ending, ENDING_BYTES, end);
}

static const char *map_end(struct trace_file *file, int fd)
{
	file->window_start = file->used - file->used % getpagesize();
	size_t length = file->size - file->window_start;
	void *window = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, fd, file->window_start);
	if (window == MAP_FAILED)
		return strerror(errno);
	file->window = window;
	madvise(window, length, MADV_DONTFORK);
	/* One call instead of a fault for each page. Older kernels refuse it, and take the faults. */
	if (madvise(window, length, MADV_POPULATE_WRITE) && errno == EFAULT)
		return strerror(ENOSPC);
	return NULL;
}

static const char *make_room(struct trace_file *file, size_t needed)
{
	unmap(file);
	int fd;
	const char *failure = reopen(file, &fd);
	if (failure)
		return failure;
	uint64_t step = max_u64(SMALLEST_STEP, min_u64(file->used, LARGEST_STEP));
	failure = pad_to(file, fd, align_up(file->size + needed + step, SMALLEST_STEP));
	if (failure || (failure = map_end(file, fd))) {
		unmap(file);
		cut_after_items(file, fd);
	}
	close(fd);
	return failure;
}

const char *trace_file_append(struct trace_file *file, const char *item, size_t size)
{
	off_t needed = size + 2;
	if (!file->window || file->used + needed > file->size - ENDING_BYTES) {
		const char *failure = make_room(file, needed);
		if (!file->window)
			return failure;
	}
	char *out = file->window + (file->used - file->window_start);
	out[0] = file->used > 1 ? ',' : ' ';
	out[1] = '\n';
	memcpy(out + 2, item, size);
	file->used += needed;
	return NULL;
}

void trace_file_trim(struct trace_file *file)
{
	int fd;
	if (!file->window)
		return;
	unmap(file);
	if (reopen(file, &fd))
		return;
	cut_after_items(file, fd);
	close(fd);
}
