/* The part of the layer that saves one launch. Unlike recording, it waits, and the program can tell. */
#pragma once

#include "layer/capture/format.h"
#include "layer/layer.h"
#include "util/bytes.h"
#include "util/file.h"
#include "util/lock.h"
#include "util/macros.h"

/* The functions behind the hooks. */
extern cl_icd_dispatch below;

extern struct capture {
	char *folder, *kernel;
	uint64_t launch;
	bool refuses_binaries;
	atomic_bool is_over; /* The launch has been and gone, so nothing more need be remembered. */
	struct lock lock;    /* For all that the hooks remember. It is never held in a call of the driver. */
} capture;

/* Appends to a file of the folder, and gives the file's size after that; or 0. */
uint64_t capture_append(const char *name, struct span bytes);
/* Tell the tool. The second is false. */
void capture_warn(const char *format, ...) PRINTF_LIKE(1, 2);
bool capture_fail(const char *format, ...) PRINTF_LIKE(1, 2);
/* Writes a file of the folder, which appears whole or not at all. The name may have one folder before it. */
bool capture_write(const char *name, struct span contents);

/* These add to a text. */
void write_format(struct byte_writer *out, const char *format, ...) PRINTF_LIKE(2, 3);
void write_json_text(struct byte_writer *out, const char *text);
void write_json_hex(struct byte_writer *out, struct span bytes);

void program_hooks_install(cl_icd_dispatch *table);
void argument_hooks_install(cl_icd_dispatch *table);
void launch_hooks_install(cl_icd_dispatch *table);
