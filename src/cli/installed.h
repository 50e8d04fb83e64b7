/* Finds the files that were built or installed with the tool, by their place relative to it. */
#pragma once

enum install_dir { INSTALL_LIB, INSTALL_LIBEXEC };

/* These give an absolute path for the caller to free, or NULL after a message. */
char *installed_file(enum install_dir dir, const char *name);
char *installed_tool(void);
