/* Preloaded, it makes ocloc look uninstalled. An empty PATH cannot: the runtime also tries /usr/bin. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
__attribute__((visibility("default"))) int stat(const char *path, struct stat *status)
{
	if (strcmp(basename(path), "ocloc") != 0)
		return fstatat(AT_FDCWD, path, status, 0);
	errno = ENOENT;
	return -1;
}
