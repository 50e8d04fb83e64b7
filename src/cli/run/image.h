/* Images, as the command line of `run` describes them. Failures say why. */
#pragma once

#include "cli/opencl.h"
#include "cli/values/range.h"
#include "cli/values/values.h"

/* Starts zeroed. What the command line leaves open is settled by image_load(). */
struct image {
	const char *name;
	const struct image_kind *kind;
	const char *access; /* The suffix of the builtins that the kernel uses on it, or "". */
	struct range size;
	const struct channel_order *order;
	const struct channel_type *channel_type;
};

/* From a name such as "image2d_t", or NULL. */
const struct image_kind *image_kind_named(const char *type_name);
/* Takes a size, a channel order and a channel type, as in "640x480:rgba:unorm8". Each is optional. */
bool image_parse_format(struct image *image, const char *text);
/*
 * Loads the pixels. A generator's are only given their type and count, so that a size that image_create()
 * refuses costs nothing. What is left open follows global's size and model's format; model may be NULL.
 */
bool image_load(struct image *image, struct values *pixels, const char *source, const struct range *global,
                const struct image *model);
cl_mem image_create(const struct image *image, const struct values *pixels, cl_context context);
/* Copies all the pixels, and waits for that. */
cl_int image_transfer(const struct image *image, cl_mem memory, void *pixels, cl_command_queue queue,
                      bool to_device);
