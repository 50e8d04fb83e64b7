#include "util/file.h"

#include "util/hash.h"

#include "util/macros.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

bool blob_copy(struct blob *blob, struct span bytes)
{
	char *data = bytes.size < SIZE_MAX ? malloc(bytes.size + 1) : NULL;
	if (!data)
		return false;
	if (bytes.size)
		memcpy(data, bytes.data, bytes.size);
	data[bytes.size] = 0;
	*blob = (struct blob){ data, bytes.size };
	return true;
}

void file_close(int fd)
{
	int error = errno;
	if (fd >= 0)
		close(fd);
	errno = error;
}

int file_above_standard_streams(int fd)
{
	if (fd < 0 || fd > STDERR_FILENO)
		return fd;
	int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	file_close(fd);
	return moved;
}

int file_in_memory(const char *name, struct span contents)
{
	int fd = file_above_standard_streams(memfd_create(name, MFD_CLOEXEC));
	if (fd < 0 || (file_write(fd, contents) && lseek(fd, 0, SEEK_SET) == 0))
		return fd;
	file_close(fd);
	return -1;
}

bool file_read(int fd, size_t limit, struct blob *contents)
{
	struct stat status;
	if (fstat(fd, &status))
		return false;
	if (!S_ISREG(status.st_mode)) {
		errno = EINVAL;
		return false;
	}
	size_t wanted = min_u64(status.st_size, limit), size = 0;
	char *data = wanted < SIZE_MAX ? malloc(wanted + 1) : NULL;
	if (!data)
		return false;
	while (size < wanted) {
		ssize_t got = TEMP_FAILURE_RETRY(pread(fd, data + size, wanted - size, size));
		if (got < 0) {
			free(data);
			return false;
		}
		if (!got)
			break;
		size += got;
	}
	data[size] = 0;
	*contents = (struct blob){ data, size };
	return true;
}

bool file_read_path(const char *path, struct blob *contents)
{
	/* Without O_NONBLOCK, a FIFO in the file's place would stall the open. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	bool done = fd >= 0 && file_read(fd, SIZE_MAX, contents);
	file_close(fd);
	return done;
}

static bool within_size_limit(int fd, size_t more)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_FSIZE, &limit) || limit.rlim_cur == RLIM_INFINITY)
		return true;
	struct stat status;
	return !fstat(fd, &status) && status.st_size + more <= limit.rlim_cur;
}

bool file_write(int fd, struct span bytes)
{
	if (bytes.size && !within_size_limit(fd, bytes.size)) {
		errno = EFBIG;
		return false;
	}
	for (size_t done = 0; done < bytes.size;) {
		ssize_t put =
			TEMP_FAILURE_RETRY(write(fd, (const char *)bytes.data + done, bytes.size - done));
		if (put < 0)
			return false;
		done += put;
	}
	return true;
}

bool file_stamp(const char *path, uint64_t *stamp)
{
	struct stat status;
	if (stat(path, &status))
		return false;
	const int64_t identity[] = { status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec };
	*stamp = hash64(identity, sizeof identity);
	return true;
}
