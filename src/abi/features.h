/* What the CPU device's language offers. The device reports these lists and the compiler enables them. */
#pragma once

#include "abi/builtin_features.h"

#define CPU_LANGUAGE_EXTENSIONS(X)              \
	X(cl_khr_3d_image_writes)               \
	X(cl_khr_byte_addressable_store)        \
	X(cl_khr_fp16)                          \
	X(cl_khr_fp64)                          \
	X(cl_khr_global_int32_base_atomics)     \
	X(cl_khr_global_int32_extended_atomics) \
	X(cl_khr_int64_base_atomics)            \
	X(cl_khr_int64_extended_atomics)        \
	X(cl_khr_local_int32_base_atomics)      \
	X(cl_khr_local_int32_extended_atomics)

/* Sub-groups make no independent progress, which cl_khr_subgroups would promise. */
#define CPU_LANGUAGE_FEATURES(X)                     \
	X(__opencl_c_3d_image_writes)                \
	X(__opencl_c_atomic_order_acq_rel)           \
	X(__opencl_c_atomic_order_seq_cst)           \
	X(__opencl_c_atomic_scope_all_devices)       \
	X(__opencl_c_atomic_scope_device)            \
	X(__opencl_c_fp64)                           \
	X(__opencl_c_generic_address_space)          \
	X(__opencl_c_images)                         \
	X(__opencl_c_int64)                          \
	X(__opencl_c_program_scope_global_variables) \
	X(__opencl_c_read_write_images)              \
	X(__opencl_c_subgroups)                      \
	X(__opencl_c_work_group_collective_functions)
