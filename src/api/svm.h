/* The commands that SVM and unified shared memory have in common. Each checks all of its arguments. */
#pragma once

#include "api/enqueue.h"

cl_int copy_svm(struct enqueue *call, cl_command_queue queue, void *dst_ptr, const void *src_ptr,
                size_t size);
cl_int fill_svm(struct enqueue *call, cl_command_queue queue, void *svm_ptr, const void *pattern,
                size_t pattern_size, size_t size);
cl_int migrate_svm(struct enqueue *call, cl_command_queue queue, cl_uint count, const void **pointers,
                   const size_t *sizes, cl_mem_migration_flags flags);
