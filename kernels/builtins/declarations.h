/* Every program begins with this. It declares the builtins that clang does not know. */

/* Otherwise a program that enables one of these gets a warning. */
#pragma OPENCL EXTENSION cl_intel_subgroups : begin
#pragma OPENCL EXTENSION cl_intel_subgroups_char : begin
#pragma OPENCL EXTENSION cl_intel_subgroups_short : begin
#pragma OPENCL EXTENSION cl_intel_subgroups_long : begin
#pragma OPENCL EXTENSION cl_intel_required_subgroup_size : begin

#ifdef __MAY_NAME_INTEL_FUNCTIONS
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define __BUILTIN __attribute__((overloadable))
#define __EACH_WIDTH(X, T) X(T) X(T##2) X(T##3) X(T##4) X(T##8) X(T##16)

#define __SHUFFLES(T)                                         \
	__BUILTIN T intel_sub_group_shuffle(T, uint);         \
	__BUILTIN T intel_sub_group_shuffle_xor(T, uint);     \
	__BUILTIN T intel_sub_group_shuffle_down(T, T, uint); \
	__BUILTIN T intel_sub_group_shuffle_up(T, T, uint);
#define __BROADCAST(T) __BUILTIN T intel_sub_group_broadcast(T, uint);
#define __ARITHMETIC(T, operation)                                 \
	__BUILTIN T intel_sub_group_reduce_##operation(T);         \
	__BUILTIN T intel_sub_group_scan_inclusive_##operation(T); \
	__BUILTIN T intel_sub_group_scan_exclusive_##operation(T);
#define __SMALL_TYPE(T)             \
	__EACH_WIDTH(__SHUFFLES, T) \
	__EACH_WIDTH(__BROADCAST, T) __ARITHMETIC(T, add) __ARITHMETIC(T, min) __ARITHMETIC(T, max)

#if defined(__opencl_c_read_write_images)
#define __READ_WRITE_BLOCK(T, name)                                               \
	__BUILTIN T intel_sub_group_block_read##name(read_write image2d_t, int2); \
	__BUILTIN void intel_sub_group_block_write##name(read_write image2d_t, int2, T);
#else
#define __READ_WRITE_BLOCK(T, name)
#endif
#define __BLOCK(T, suffix, n)                                                                    \
	__BUILTIN T##n intel_sub_group_block_read##suffix##n(const global T *);                  \
	__BUILTIN void intel_sub_group_block_write##suffix##n(global T *, T##n);                 \
	__BUILTIN T##n intel_sub_group_block_read##suffix##n(read_only image2d_t, int2);         \
	__BUILTIN void intel_sub_group_block_write##suffix##n(write_only image2d_t, int2, T##n); \
	__READ_WRITE_BLOCK(T##n, suffix##n)
#define __BLOCKS(T, suffix) \
	__BLOCK(T, suffix, ) __BLOCK(T, suffix, 2) __BLOCK(T, suffix, 4) __BLOCK(T, suffix, 8)

/* clang-format off */
__SMALL_TYPE(char) __SMALL_TYPE(uchar) __SMALL_TYPE(short) __SMALL_TYPE(ushort)
__EACH_WIDTH(__SHUFFLES, int) __EACH_WIDTH(__SHUFFLES, uint) __EACH_WIDTH(__SHUFFLES, float)
__SHUFFLES(long) __SHUFFLES(ulong) __SHUFFLES(half) __SHUFFLES(double)
__BLOCKS(uint, ) __BLOCKS(uint, _ui) __BLOCKS(ushort, _us) __BLOCKS(ulong, _ul)
__BLOCKS(uchar, _uc) __BLOCK(uchar, _uc, 16) __BLOCK(ushort, _us, 16) __BLOCK(ulong, _ul, 16)
/* clang-format on */

#pragma OPENCL EXTENSION cl_khr_fp16 : disable

#undef __BUILTIN
#undef __EACH_WIDTH
#undef __SHUFFLES
#undef __BROADCAST
#undef __ARITHMETIC
#undef __SMALL_TYPE
#undef __READ_WRITE_BLOCK
#undef __BLOCK
#undef __BLOCKS
#undef __MAY_NAME_INTEL_FUNCTIONS
#endif
