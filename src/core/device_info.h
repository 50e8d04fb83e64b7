/* What a device says of itself. A member answers the CL_DEVICE_* query of its name; zero means absent. */
#pragma once

#include "util/opencl.h"

struct name_list {
	const cl_name_version *items;
	size_t count;
};

#define NAME_LIST(array) ((struct name_list){ (array), sizeof(array) / sizeof(cl_name_version) })

struct vector_widths {
	cl_uint of_char, of_short, of_int, of_long, of_half, of_float, of_double;
};

struct device_info {
	cl_device_type type;
	char name[96];
	char vendor[32];
	cl_uint vendor_id;
	cl_uint max_compute_units;
	cl_uint max_clock_frequency;

	size_t max_work_group_size;
	size_t max_work_item_sizes[3];
	size_t preferred_work_group_size_multiple;
	cl_uint max_num_sub_groups;
	struct vector_widths vector_widths; /* The preferred ones. */
	struct vector_widths native_vector_widths;

	cl_ulong global_mem_size;
	cl_ulong max_mem_alloc_size;
	cl_ulong global_mem_cache_size;
	cl_uint global_mem_cacheline_size;
	cl_device_local_mem_type local_mem_type;
	cl_ulong local_mem_size;
	cl_ulong max_constant_buffer_size;
	cl_uint max_constant_args;
	size_t max_parameter_size;
	size_t max_global_variable_size;
	size_t printf_buffer_size;

	cl_bool image_support;
	cl_uint max_read_image_args, max_write_image_args, max_read_write_image_args, max_samplers;
	size_t image2d_max_size, image3d_max_size; /* In each dimension. */
	size_t image_max_buffer_size, image_max_array_size;
	cl_uint image_pitch_alignment, image_base_address_alignment;

	cl_device_fp_config half_fp_config, single_fp_config, double_fp_config;
	cl_device_exec_capabilities execution_capabilities;
	cl_device_svm_capabilities svm_capabilities;
	cl_device_atomic_capabilities atomic_memory_capabilities, atomic_fence_capabilities;
	cl_bool non_uniform_work_group_support;
	cl_bool work_group_collective_functions_support;
	cl_bool generic_address_space_support;

	struct name_list extensions, opencl_c_features, ils;
};
