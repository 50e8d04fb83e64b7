/* What a device says of itself. A member answers the CL_DEVICE_* query of its name; zero means absent. */
#pragma once

#include "util/opencl.h"
#include "util/span.h"

#include <stdbool.h>
#include <string.h>

enum { OPENCL_3_0 = CL_MAKE_VERSION(3, 0, 0), OPENCL_3_1 = CL_MAKE_VERSION(3, 1, 0) };

struct name_list {
	const cl_name_version *items;
	size_t count;
};

#define NAME_LIST(array) ((struct name_list){ (array), sizeof(array) / sizeof(cl_name_version) })

static inline bool name_list_has(struct name_list list, const char *name)
{
	for (size_t i = 0; i < list.count; i++)
		if (!strcmp(list.items[i].name, name))
			return true;
	return false;
}

/* What a device asks of images, where that is more than that they are whole pixels. */
struct image_rules {
	bool (*has_format)(cl_image_format format, bool is_written);
	size_t row_alignment_bytes;              /* For a view of a buffer, whole pixels must do. */
	size_t slice_alignment_rows;             /* Between slices, and between the layers of a 2D array. */
	size_t layer_alignment_pixels;           /* Between the layers of a 1D array. */
	size_t most_row_bytes, most_layer_pitch; /* The second in the units of those two. */
};

struct vector_widths {
	cl_uint of_char, of_short, of_int, of_long, of_half, of_float, of_double;
};

/* cl_khr_spirv_queries */
struct spirv_support {
	struct span instruction_sets, extensions; /* Arrays of strings. */
	struct span capabilities;                 /* An array of cl_uint. */
};

struct device_info {
	cl_device_type type;
	cl_version numeric_version;
	uint8_t uuid[CL_UUID_SIZE_KHR];
	char name[96];
	char vendor[32];
	cl_uint vendor_id;
	cl_uint max_compute_units;
	cl_uint max_clock_frequency;

	size_t max_work_group_size;
	size_t max_work_item_sizes[3];
	size_t preferred_work_group_size_multiple;
	cl_uint max_num_sub_groups;
	cl_bool sub_group_independent_forward_progress;
	size_t sub_group_sizes[3];          /* Those that a kernel can require. */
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
	const struct image_rules *image_rules;

	cl_device_fp_config half_fp_config, single_fp_config, double_fp_config;
	cl_device_exec_capabilities execution_capabilities;
	cl_device_svm_capabilities svm_capabilities;
	cl_device_atomic_capabilities atomic_memory_capabilities, atomic_fence_capabilities;
	cl_bool non_uniform_work_group_support;
	cl_bool work_group_collective_functions_support;
	cl_bool generic_address_space_support;

	cl_device_unified_shared_memory_capabilities_intel usm_capabilities; /* Of every kind. */
	cl_bitfield half_fp_atomic_capabilities, single_fp_atomic_capabilities, double_fp_atomic_capabilities;
	cl_bitfield kernel_clock_capabilities;
	cl_device_integer_dot_product_capabilities_khr integer_dot_product_capabilities;
	cl_device_integer_dot_product_acceleration_properties_khr integer_dot_product_acceleration;

	struct name_list extensions, opencl_c_features, ils;
	struct spirv_support spirv;
};
