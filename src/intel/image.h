/*
 * Images and samplers as the sampler and the data port see them. Surfaces are linear, so maps copy
 * nothing.
 */
#pragma once

#include "core/memory/image.h"
#include "intel/dispatch.h"

extern const struct image_rules gpu_image_rules;

/* A context that has the CPU too may hold images that the GPU cannot use so. */
cl_int gpu_check_image(const struct gpu_device *gpu, const struct image *image,
                       cl_kernel_arg_access_qualifier access);

/* These give their table's offset in the state heap, or 0 if none is needed. False if the heap is full. */
bool bind_images(struct gpu_batch *batch, const struct dispatch *dispatch, uint32_t *binding_table);
bool bind_samplers(struct gpu_batch *batch, const struct dispatch *dispatch, uint32_t *sampler_table);
