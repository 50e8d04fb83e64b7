/*
 * A file that holds a growing JSON array. Its end is mapped, so that an item reaches the kernel without a
 * system call and outlives a crash:
 *
 *   [ item , item , item          ]
 *                       ^ used     ^ size
 *
 * The spaces and the bracket are written ahead, so the file is always whole JSON, and a full disk shows up
 * as a failed write instead of SIGBUS. No descriptor stays open, because the application might close it.
 *
 * Functions that can fail return the cause, or NULL.
 */
#pragma once

#include <limits.h>
#include <stddef.h>
#include <sys/types.h>

struct trace_file {
	off_t used, size;
	char *window; /* From window_start to size, or NULL. */
	off_t window_start;
	dev_t device;
	ino_t inode;
	char path[PATH_MAX];
};

/* Never overwrites: if NAME.json has contents, takes NAME.PID.json. */
const char *trace_file_create(struct trace_file *file, const char *path);
const char *trace_file_append(struct trace_file *file, const char *item, size_t size);
/* Gives back the mapping and the spaces. Appending still works afterwards. */
void trace_file_trim(struct trace_file *file);
