/* What a build tells the runtime about a kernel, on any device. */
#pragma once

#include <stdint.h>

/* Program binaries store the numbers in this file: add to them, never renumber. */

enum kernel_arg_kind {
	KERNEL_ARG_VALUE,
	KERNEL_ARG_GLOBAL,
	KERNEL_ARG_CONSTANT,
	KERNEL_ARG_LOCAL,
	KERNEL_ARG_IMAGE,
	KERNEL_ARG_SAMPLER,
	KERNEL_ARG_KINDS,
};

struct kernel_arg_info {
	const char *name;
	const char *type_name;
	enum kernel_arg_kind kind;
	uint32_t access;     /* cl_kernel_arg_access_qualifier */
	uint32_t qualifiers; /* cl_kernel_arg_type_qualifier */
	uint32_t offset;     /* In the argument block, which has no alignment rules. */
	uint32_t size;       /* In the argument block: a value's own size, 8 for the other kinds. */
};

/* A program binary's copy of these is not relied on: building the binary works them out again. */
enum kernel_trait {
	/* Has local memory, barriers or collectives, so the items of a group depend on each other. */
	KERNEL_COOPERATES = 1 << 0,
	/* Asks for local or group ids, or for the size of its own group. */
	KERNEL_SEES_GROUPS = 1 << 1,
	KERNEL_PRINTS = 1 << 2,
	/* The local size need not divide the global size. */
	KERNEL_ALLOWS_NON_UNIFORM = 1 << 3,
	/*
	 * At most one of these: its neighbours in memory are those of dimension 1, or 2. It does not run by
	 * sub-group.
	 */
	KERNEL_WALKS_COLUMNS = 1 << 4,
	KERNEL_WALKS_DEPTH = 1 << 5,
	/* Some of its memory runs along rows and some down columns, so square groups suit it. */
	KERNEL_WALKS_BOTH_WAYS = 1 << 6,
	/* It reaches code that was built with -cl-opt-disable. */
	KERNEL_WANTS_REFERENCE = 1 << 7,
	KERNEL_HAS_BARRIERS = 1 << 8, /* Of either kind, or exchanges. */
	/* The items of a sub-group work together, so a chunk must have whole ones. */
	KERNEL_RUNS_BY_SUB_GROUP = 1 << 9,
	/* At most one of these: the size of sub-group that it requires. */
	KERNEL_SUB_GROUPS_OF_8 = 1 << 10,
	KERNEL_SUB_GROUPS_OF_16 = 1 << 11,
	KERNEL_SUB_GROUPS_OF_32 = 1 << 12,
	/* Bits 20 to 30 are a number: how many sub-groups a group must have, or 0. */
	KERNEL_SUB_GROUP_COUNT_UNIT = 1 << 20,
};

enum { KERNEL_SUB_GROUP_COUNT_LIMIT = 1 << 11 };

struct kernel_info {
	const char *name;
	const char *title;         /* NULL or "", unless the name is a C++ symbol. */
	const char *attributes;    /* CL_KERNEL_ATTRIBUTES */
	uint32_t traits;           /* enum kernel_trait */
	uint32_t required_size[3]; /* reqd_work_group_size, or zeroes. */
	uint64_t local_bytes;      /* The kernel's own __local variables. */
	uint64_t private_bytes;    /* For one work-item. */
	uint32_t args_bytes;       /* The size of the argument block. */
	uint32_t arg_count;
	struct kernel_arg_info *args;
};

/* What profiles and messages call it. */
static inline const char *kernel_title(const struct kernel_info *kernel)
{
	return kernel->title && *kernel->title ? kernel->title : kernel->name;
}

/* The dimension whose neighbours are neighbours in the kernel's memory. */
static inline unsigned kernel_dense_dimension(const struct kernel_info *kernel)
{
	return kernel->traits & KERNEL_WALKS_COLUMNS ? 1 : kernel->traits & KERNEL_WALKS_DEPTH ? 2 : 0;
}

/* 0 if it requires none. */
static inline unsigned kernel_required_sub_group_size(const struct kernel_info *kernel)
{
	return kernel->traits / KERNEL_SUB_GROUPS_OF_8 % 8 * 8;
}

/* 0 if it requires none. */
static inline unsigned kernel_required_sub_group_count(const struct kernel_info *kernel)
{
	return kernel->traits / KERNEL_SUB_GROUP_COUNT_UNIT % KERNEL_SUB_GROUP_COUNT_LIMIT;
}
