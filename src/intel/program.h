#pragma once

#include "core/program_ops.h"
#include "intel/device.h"
#include "intel/zebin.h"

struct gpu_executable {
	struct executable base;
	struct gpu_device *gpu;
	struct zebin zebin;
	struct bo image;
};

extern const struct program_ops gpu_program_ops;

cl_int gpu_emit_launch(struct stream *stream, struct command *command);

/* compiler.c */
bool gpu_compiler_is_installed(void);
cl_int gpu_translate(struct device *device, const struct build_request *request, struct blob *code,
                     struct build_log *log);

/* printf.c */
void gpu_printf_reset(struct bo *buffer);
/* Writes out what a kernel of this program left in the buffer, which may be anything. */
void gpu_printf_drain(const struct bo *buffer, const struct bo *image);
