/* The extensions that only add to the builtin library, and their features in OpenCL C. */
#pragma once

#define CPU_BUILTIN_EXTENSIONS(X)                 \
	X(cl_ext_float_atomics)                   \
	X(cl_intel_required_subgroup_size)        \
	X(cl_intel_subgroups)                     \
	X(cl_intel_subgroups_char)                \
	X(cl_intel_subgroups_long)                \
	X(cl_intel_subgroups_short)               \
	X(cl_khr_extended_bit_ops)                \
	X(cl_khr_integer_dot_product)             \
	X(cl_khr_kernel_clock)                    \
	X(cl_khr_subgroup_ballot)                 \
	X(cl_khr_subgroup_clustered_reduce)       \
	X(cl_khr_subgroup_extended_types)         \
	X(cl_khr_subgroup_non_uniform_arithmetic) \
	X(cl_khr_subgroup_non_uniform_vote)       \
	X(cl_khr_subgroup_rotate)                 \
	X(cl_khr_subgroup_shuffle)                \
	X(cl_khr_subgroup_shuffle_relative)

#define CPU_BUILTIN_FEATURES(X)                               \
	X(__opencl_c_ext_fp16_global_atomic_load_store)       \
	X(__opencl_c_ext_fp16_global_atomic_add)              \
	X(__opencl_c_ext_fp16_global_atomic_min_max)          \
	X(__opencl_c_ext_fp16_local_atomic_load_store)        \
	X(__opencl_c_ext_fp16_local_atomic_add)               \
	X(__opencl_c_ext_fp16_local_atomic_min_max)           \
	X(__opencl_c_ext_fp32_global_atomic_add)              \
	X(__opencl_c_ext_fp32_global_atomic_min_max)          \
	X(__opencl_c_ext_fp32_local_atomic_add)               \
	X(__opencl_c_ext_fp32_local_atomic_min_max)           \
	X(__opencl_c_ext_fp64_global_atomic_add)              \
	X(__opencl_c_ext_fp64_global_atomic_min_max)          \
	X(__opencl_c_ext_fp64_local_atomic_add)               \
	X(__opencl_c_ext_fp64_local_atomic_min_max)           \
	X(__opencl_c_integer_dot_product_input_4x8bit)        \
	X(__opencl_c_integer_dot_product_input_4x8bit_packed) \
	X(__opencl_c_kernel_clock_scope_device)               \
	X(__opencl_c_kernel_clock_scope_work_group)           \
	X(__opencl_c_kernel_clock_scope_sub_group)
