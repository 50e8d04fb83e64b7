/* Intel's program format: an ELF file whose .ze_info section describes the kernels in YAML. */
#pragma once

#include "abi/kernel_info.h"
#include "core/memory/sampler.h"
#include "util/bytes.h"
#include "util/macros.h"
#include "util/span.h"

enum { GRF_BYTES = 32, MAX_CROSS_THREAD_BYTES = 120 * GRF_BYTES, MAX_BINDINGS = 240, MAX_SAMPLERS = 16 };

enum payload_kind {
	PAYLOAD_ZERO,
	PAYLOAD_GLOBAL_OFFSET,
	PAYLOAD_GLOBAL_SIZE,
	PAYLOAD_LOCAL_SIZE, /* Of the group at hand. */
	PAYLOAD_ENQUEUED_LOCAL_SIZE,
	PAYLOAD_GROUP_COUNT,
	PAYLOAD_DIMENSIONS,
	PAYLOAD_PRIVATE_BASE,
	PAYLOAD_PRINTF_BUFFER,
	PAYLOAD_CONSTANT_BASE,
	PAYLOAD_VARIABLE_BASE,
	PAYLOAD_IMPLICIT_ARGUMENTS,
	/* The rest come from an argument. */
	PAYLOAD_VALUE,
	PAYLOAD_BUFFER,
	PAYLOAD_BUFFER_SIZE,
	PAYLOAD_LOCAL,
	PAYLOAD_IMAGE_WIDTH,
	PAYLOAD_IMAGE_HEIGHT,
	PAYLOAD_IMAGE_DEPTH,
	PAYLOAD_IMAGE_LAYERS,
	PAYLOAD_IMAGE_CHANNEL_TYPE,
	PAYLOAD_IMAGE_CHANNEL_ORDER,
	PAYLOAD_SAMPLER_ADDRESSING,
	PAYLOAD_SAMPLER_NORMALIZED,
	PAYLOAD_SAMPLER_SNAPS, /* The code moves a small negative coordinate to -1, which the hardware rounds
	                          to 0. */
};

/* A part of the data that all of a launch's threads receive. It lies within cross_thread_bytes. */
struct payload_item {
	enum payload_kind kind;
	uint32_t offset, size;
	uint32_t argument;      /* Of a kind that matches. */
	uint32_t source_offset; /* PAYLOAD_VALUE: within the argument. */
};

struct image_binding {
	uint32_t index; /* In the binding table. */
	uint32_t argument;
};

struct sampler_binding {
	uint32_t index; /* In the table of samplers. */
	bool is_inline; /* The source gives its modes. */
	struct sampler_modes modes;
	uint32_t argument;
};

struct gpu_kernel {
	uint32_t code_offset; /* In the image. */
	uint32_t simd;        /* 8, 16 or 32. */
	uint32_t slm_bytes;
	bool requires_simd; /* The source asks for that sub-group size. */
	bool has_barrier, splits_fused_eus, has_implicit_arguments;
	uint32_t scratch_bytes, private_bytes; /* For each hardware thread. */
	uint32_t cross_thread_bytes;           /* Whole registers. */
	uint32_t local_id_dimensions;
	uint32_t walk_order[3]; /* The dimensions, from the one that runs along the lanes. */
	uint32_t item_count, image_count, binding_count, sampler_count;
	struct payload_item *items;
	struct image_binding *images;
	struct sampler_binding *samplers;
};

struct zebin {
	/* The code and data sections, laid out as the GPU will see them. */
	struct byte_writer image, relocations;
	uint32_t constants_offset, variables_offset, variable_bytes; /* In the image. */
	uint32_t kernel_count;
	struct kernel_info *infos;
	struct gpu_kernel *kernels;
	struct byte_writer allocations; /* The pointers that zebin_finish() frees. */
	bool out_of_memory;
	char complaint[160]; /* Why it was refused. */
};

/* The bytes may be anything. Call zebin_finish() either way. */
bool zebin_read(struct zebin *zebin, struct span bytes);
void zebin_finish(struct zebin *zebin);
/* Copies the image to memory that the GPU sees at address. */
void zebin_place(const struct zebin *zebin, uint8_t *memory, uint64_t address);

/* For the two halves of the reader. The first gives zeroed memory or NULL, the second always false. */
void *zebin_allocate(struct zebin *zebin, size_t count, size_t size);
bool zebin_refuse(struct zebin *zebin, const char *format, ...) PRINTF_LIKE(2, 3);
/* Sets the kernels, all but their code offsets. */
bool ze_info_read(struct zebin *zebin, struct span text);
