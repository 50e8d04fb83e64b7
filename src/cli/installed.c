#include "cli/installed.h"

#include "cli/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

char *installed_tool(void)
{
	char *self = realpath("/proc/self/exe", NULL);
	if (!self)
		print_message("cannot find its own files: /proc/self/exe: %s", strerror(errno));
	return self;
}

char *installed_file(enum install_dir dir, const char *name)
{
	char *self = installed_tool();
	if (!self)
		return NULL;
	*strrchr(self, '/') = '\0';
	char *path = format_text("%s/%s/%s", self, dir == INSTALL_LIB ? BIN_TO_LIB : BIN_TO_LIBEXEC, name);
	char *resolved = realpath(path, NULL);
	if (!resolved)
		print_message("cannot find %s: %s", path, strerror(errno));
	free(path);
	free(self);
	return resolved;
}
