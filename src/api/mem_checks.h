/* Checks that buffers, images and SVM share. Each explains its refusal. */
#pragma once

#include "core/memory/transfer.h"

/* The flags of a new memory object, by themselves and against host_ptr. */
cl_int check_mem_flags(cl_mem_flags flags, const void *host_ptr);

/* The flags of a view against its parent's. Adds those that it inherits. */
cl_int inherit_mem_flags(cl_mem_flags *flags, const struct mem *parent);

/* For a list that must be NULL or empty: an image's, or the rest of a buffer's. */
cl_int check_mem_properties(const cl_mem_properties *properties);

cl_int check_buffer_range(const struct mem *buffer, size_t offset, size_t size);
cl_int check_host_may_read(const struct mem *mem);
cl_int check_host_may_write(const struct mem *mem);
cl_int check_map_flags(cl_map_flags flags);

/* Checks a pattern for `size` bytes at `start`, an offset or an address, and copies it into the fill. */
cl_int fill_set_pattern(struct fill *fill, const void *pattern, size_t pattern_bytes, uintptr_t start,
                        size_t size);
