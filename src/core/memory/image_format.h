#pragma once

#include "util/opencl.h"

#include <stdbool.h>

/* The size of a pixel, or 0 unless the specification allows the format. */
size_t format_pixel_bytes(cl_image_format format);
bool format_is_supported(cl_image_format format, cl_mem_object_type type);

/* Steps through the supported formats. *place starts at 0. False after the last. */
bool format_next(size_t *place, cl_image_format *format);

/* Converts four floats, ints or unsigned ints, as the supported format asks, the way write_image does. */
void format_pack(cl_image_format format, const void *colour, void *pixel);
