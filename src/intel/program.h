#pragma once

#include "core/program/program_ops.h"
#include "intel/device.h"
#include "intel/zebin.h"

struct gpu_executable {
	struct executable base;
	struct gpu_device *gpu;
	struct zebin zebin;
	struct bo image; /* Its code and data. */
};

extern const struct program_ops gpu_program_ops;

/* The most work-items that a group of the kernel may have: it runs in one subslice. */
uint32_t gpu_group_size(const struct gpu_executable *executable, uint32_t kernel_index);

cl_int gpu_emit_launch(struct submission *submission, struct command *command);

/* compiler.c */
/* NULL, or why there is no compiler for the product. */
const char *gpu_compiler_lack(const struct product *product);
cl_int gpu_translate(struct device *device, const struct build_request *request, struct blob *code,
                     struct build_log *log);

/* printf.c */
void gpu_printf_reset(struct bo *buffer);
/* Writes out what a kernel of this program left in the buffer, which may be anything. */
void gpu_printf_drain(const struct bo *buffer, const struct bo *image);
