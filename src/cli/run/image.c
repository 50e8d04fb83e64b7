#include "cli/run/image.h"

#include "cli/command.h"
#include "cli/values/npy.h"
#include "util/cl_status.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const struct image_kind {
	const char *name;
	cl_mem_object_type type;
	unsigned dimensions; /* An array's layers are the last. */
} kinds[] = {
	{ "image1d_t", CL_MEM_OBJECT_IMAGE1D, 1 },
	{ "image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER, 1 },
	{ "image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY, 2 },
	{ "image2d_t", CL_MEM_OBJECT_IMAGE2D, 2 },
	{ "image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY, 3 },
	{ "image3d_t", CL_MEM_OBJECT_IMAGE3D, 3 },
};

/* In both tables, the first that suits is the default. */
static const struct channel_order {
	const char *name;
	cl_channel_order value;
	unsigned channels;
} orders[] = {
	{ "rgba", CL_RGBA, 4 },
	{ "rg", CL_RG, 2 },
	{ "r", CL_R, 1 },
	{ "bgra", CL_BGRA, 4 },
	{ "argb", CL_ARGB, 4 },
	{ "ra", CL_RA, 2 },
	{ "a", CL_A, 1 },
	{ "intensity", CL_INTENSITY, 1 },
	{ "luminance", CL_LUMINANCE, 1 },
};

static const struct channel_type {
	const char *name;
	cl_channel_type value;
	const char *stored_as, *access;
} channel_types[] = {
	{ "float", CL_FLOAT, "float", "f" },
	{ "half", CL_HALF_FLOAT, "half", "f" },
	{ "unorm8", CL_UNORM_INT8, "uchar", "f" },
	{ "unorm16", CL_UNORM_INT16, "ushort", "f" },
	{ "snorm8", CL_SNORM_INT8, "char", "f" },
	{ "snorm16", CL_SNORM_INT16, "short", "f" },
	{ "int", CL_SIGNED_INT32, "int", "i" },
	{ "short", CL_SIGNED_INT16, "short", "i" },
	{ "char", CL_SIGNED_INT8, "char", "i" },
	{ "uint", CL_UNSIGNED_INT32, "uint", "ui" },
	{ "ushort", CL_UNSIGNED_INT16, "ushort", "ui" },
	{ "uchar", CL_UNSIGNED_INT8, "uchar", "ui" },
};

const struct image_kind *image_kind_named(const char *type_name)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(kinds[i].name, type_name))
			return &kinds[i];
	return NULL;
}

static const char *example_size(const struct image *image)
{
	unsigned dimensions = image->kind->dimensions;
	return dimensions == 1 ? "256" : dimensions == 2 ? "64x32" : "64x32x8";
}

static bool suits_kernel(const struct image *image, const struct channel_type *type)
{
	return !*image->access || !strcmp(image->access, type->access);
}

/* One that the kernel can use, and if possible one that is stored as the scalar, which may be NULL. */
static const struct channel_type *default_channel_type(const struct image *image, const struct scalar *scalar)
{
	const struct channel_type *found = NULL;
	for (const struct channel_type *type = channel_types;
	     type < channel_types + ARRAY_SIZE(channel_types); type++) {
		if (!suits_kernel(image, type))
			continue;
		if (scalar_named(type->stored_as) == scalar)
			return type;
		found = found ? found : type;
	}
	return found;
}

static bool parse_format_word(struct image *image, const char *word)
{
	if (isdigit((unsigned char)*word) && !image->size.dimensions)
		return parse_range(image->name, word, &image->size) &&
		       (image->size.dimensions == image->kind->dimensions ||
		        fail("%s is an %s, whose size is like %s, not %s", image->name, image->kind->name,
		             example_size(image), word));
	struct suggestion suggestion = { .wanted = word };
	for (size_t i = 0; !image->order && i < ARRAY_SIZE(orders); i++) {
		if (!strcmp(orders[i].name, word))
			return (image->order = &orders[i]);
		suggestion_offer(&suggestion, orders[i].name);
	}
	for (size_t i = 0; !image->channel_type && i < ARRAY_SIZE(channel_types); i++) {
		if (!strcmp(channel_types[i].name, word))
			return (image->channel_type = &channel_types[i]);
		suggestion_offer(&suggestion, channel_types[i].name);
	}
	return fail("%s takes one size, channel order and channel type, as in %s:%s:rgba:unorm8, not '%s'%s",
	            image->name, image->name, example_size(image), word, suggestion_hint(&suggestion, ""));
}

bool image_parse_format(struct image *image, const char *text)
{
	char *copy = format_text("%s", text), *rest = copy;
	bool ok = true;
	for (char *word; ok && (word = strsep(&rest, ":"));)
		ok = parse_format_word(image, word);
	free(copy);
	if (ok && image->channel_type && !suits_kernel(image, image->channel_type))
		return fail("the kernel uses read_image%s or write_image%s on %s, which needs a type such as "
		            "%s, not %s",
		            image->access, image->access, image->name,
		            default_channel_type(image, NULL)->name, image->channel_type->name);
	return ok;
}

static bool settle_size(struct image *image, const struct range *global)
{
	if (!image->size.dimensions && global->dimensions == image->kind->dimensions)
		image->size = *global;
	return image->size.dimensions ||
	       fail("the image %s needs a size, as in %s:%s=..., or --global %s", image->name, image->name,
	            example_size(image), example_size(image));
}

static bool settle_order(struct image *image, size_t channels)
{
	for (size_t i = 0; !image->order && i < ARRAY_SIZE(orders); i++)
		if (orders[i].channels == channels)
			image->order = &orders[i];
	if (!image->order)
		return fail("%s has %zu numbers for each pixel, but an image has 1, 2 or 4 channels",
		            image->name, channels);
	return image->order->channels == channels ||
	       fail("%s has %zu number%s for each pixel, but %s takes %u", image->name, channels,
	            plural(channels), image->order->name, image->order->channels);
}

/* An array is ([[depth,] height,] width[, channels]). */
static bool take_array_shape(struct image *image, const struct shape *shape)
{
	unsigned dimensions = image->kind->dimensions;
	if (shape->rank != dimensions && shape->rank != dimensions + 1)
		return fail("%s is an %s, which takes an array of %u or %u dimensions, not %u", image->name,
		            image->kind->name, dimensions, dimensions + 1, shape->rank);
	struct range size = { .dimensions = dimensions, .items = 1 };
	for (unsigned i = 0; i < dimensions; i++) {
		size.size[i] = shape->size[dimensions - 1 - i];
		size.items *= size.size[i];
		if (image->size.dimensions && image->size.size[i] != size.size[i])
			return fail("%s is given the size %zu where its array has %zu; a shape ends with the "
			            "width and the channels",
			            image->name, image->size.size[i], size.size[i]);
	}
	image->size = size;
	return true;
}

/* Without a stated size, a list is a 1D image, and a table has a line for each row of pixels. */
static void take_list_shape(struct image *image, const struct values *numbers)
{
	const struct shape *table = &numbers->shape;
	size_t channels = image->order ? image->order->channels : 1;
	if (image->kind->dimensions == 1) {
		size_t width = table->rank == 2 && !image->order ? table->size[0]
		                                                 : divide_up(numbers->count, channels);
		image->size = (struct range){ 1, { width }, width };
	} else if (image->kind->dimensions == 2 && table->rank == 2) {
		size_t width = divide_up(table->size[1], channels);
		image->size = (struct range){ 2, { width, table->size[0] }, width * table->size[0] };
	}
}

static bool load_numbers(struct image *image, struct values *numbers, const char *source)
{
	struct npy npy = { 0 };
	bool is_array = *source == '@' && file_format(source) == FILE_NPY;
	bool ok = !is_array || npy_open(&npy, source + 1);
	if (ok && !image->channel_type)
		image->channel_type =
			default_channel_type(image, is_array ? npy.type.members[0].scalar : NULL);
	if (ok) {
		numbers->type = value_type_named(image->channel_type->stored_as);
		ok = is_array ? npy_convert(&npy, numbers) : values_load(numbers, image->name, source, 0);
	}
	if (ok && is_array && npy.shape.rank > 1)
		ok = take_array_shape(image, &npy.shape);
	else if (ok && !image->size.dimensions)
		take_list_shape(image, numbers);
	npy_close(&npy);
	return ok;
}

static void set_pixel_type(const struct image *image, struct values *pixels)
{
	value_type_free(&pixels->type);
	pixels->type =
		value_type_vector(scalar_named(image->channel_type->stored_as), image->order->channels);
}

static bool load_pixels(struct image *image, struct values *pixels, const char *source,
                        const struct range *global)
{
	if (!load_numbers(image, pixels, source) || !settle_size(image, global))
		return false;
	if (pixels->count % image->size.items)
		return fail("%s has %zu number%s for %zu pixels", image->name, pixels->count,
		            plural(pixels->count), image->size.items);
	if (!settle_order(image, pixels->count / image->size.items))
		return false;
	set_pixel_type(image, pixels);
	pixels->count = image->size.items;
	return true;
}

static bool plan_pixels(struct image *image, struct values *pixels, const char *source,
                        const struct image *model)
{
	if (!source_needs_count(source))
		return fail("%s is an image, whose size comes before the '=', as in %s:%s=%.*s", image->name,
		            image->name, example_size(image), (int)strcspn(source, ":"), source);
	if (!image->channel_type)
		image->channel_type = model && suits_kernel(image, model->channel_type)
		                              ? model->channel_type
		                              : default_channel_type(image, NULL);
	/* Not every order goes with every type, but the default orders do. */
	const struct channel_order *like = model ? model->order : &orders[0];
	if (!image->order && model && model->channel_type == image->channel_type)
		image->order = like;
	else if (!image->order && !settle_order(image, like->channels))
		return false;
	set_pixel_type(image, pixels);
	pixels->count = image->size.items;
	return true;
}

bool image_load(struct image *image, struct values *pixels, const char *source, const struct range *global,
                const struct image *model)
{
	if (source_is_generator(source)
	            ? !settle_size(image, global) || !plan_pixels(image, pixels, source, model)
	            : !load_pixels(image, pixels, source, global))
		return false;
	pixels->shape.rank = 0;
	for (unsigned i = image->size.dimensions; i--;)
		pixels->shape.size[pixels->shape.rank++] = image->size.size[i];
	if (image->order->channels > 1)
		pixels->shape.size[pixels->shape.rank++] = image->order->channels;
	return true;
}

cl_mem image_create(const struct image *image, const struct values *pixels, cl_context context)
{
	const size_t *size = image->size.size;
	cl_image_format format = { image->order->value, image->channel_type->value };
	cl_image_desc description = { .image_type = image->kind->type,
		                      .image_width = size[0],
		                      .image_height = size[1],
		                      .image_depth = size[2],
		                      .image_array_size = size[image->size.dimensions - 1] };
	cl_int error = CL_SUCCESS;
	if (image->kind->type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
		description.buffer = clCreateBuffer(context, 0, values_bytes(pixels), NULL, &error);
	cl_mem memory = error ? NULL : clCreateImage(context, 0, &format, &description, NULL, &error);
	if (description.buffer)
		clReleaseMemObject(description.buffer);
	if (error)
		print_message("cannot create the image %s, of %zu pixels in %s:%s: %s", image->name,
		              image->size.items, image->order->name, image->channel_type->name,
		              cl_status_name(error));
	return memory;
}

cl_int image_transfer(const struct image *image, cl_mem memory, void *pixels, cl_command_queue queue,
                      bool to_device)
{
	size_t origin[3] = { 0 }, region[3] = { 1, 1, 1 };
	memcpy(region, image->size.size, image->size.dimensions * sizeof *region);
	return to_device ? clEnqueueWriteImage(queue, memory, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL,
	                                       NULL)
	                 : clEnqueueReadImage(queue, memory, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL,
	                                      NULL);
}
