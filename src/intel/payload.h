/* The data that a kernel's threads start with: what they all share, then each one's local ids. */
#pragma once

#include "intel/dispatch.h"

uint32_t payload_thread_bytes(const struct gpu_kernel *kernel);

/* Puts it into the state heap, for groups of this size. False if the heap is full. */
bool payload_place(struct gpu_batch *batch, const struct dispatch *dispatch, const uint32_t group_size[3],
                   uint32_t *offset, uint32_t *bytes);
