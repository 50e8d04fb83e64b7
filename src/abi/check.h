/*
 * Between a checked kernel and the checker. Like the rest of the machine code, this may change with any
 * release.
 *
 * The kernel keeps track of the object that each pointer came from, tests each access against it, and follows
 * uninitialised values. It calls a hook for what is wrong, and for what takes more than one work-item to
 * judge.
 */
#pragma once

#include "abi/variant.h"

/*
 * The numbers of objects. The arguments are followed by the kernel's variables, and those by SVM allocations.
 */
enum {
	OBJECT_NOWHERE, /* Where a null pointer leads. */
	OBJECT_FOREIGN, /* Memory whose extent is not known. Any access passes. */
	OBJECT_FIRST_ARGUMENT,
};

enum object_flag {
	/*
	 * The hook hears of such an access, but it is made: real programs count on that, and would go astray.
	 */
	OBJECT_DENIES_READS = 1 << 0,
	OBJECT_DENIES_WRITES = 1 << 1,
	OBJECT_IS_WATCHED = 1 << 2, /* The hook hears of each access. */
	OBJECT_HAS_SHADOW = 1 << 3,
	OBJECT_IS_GLOBAL = 1 << 4, /* To store an uninitialised value there is to use it. */
	OBJECT_IS_PRIVATE = 1 << 5,
	OBJECT_IS_CONSTANT = 1 << 6, /* Its pages may be read-only, so a write is skipped. */
};

/* A shadow has a byte for each of its object's: 0 once that has been written, and otherwise this. */
enum { SHADOW_UNWRITTEN = 0xff };

struct check_object {
	uint64_t address, size;
	uint64_t start; /* The offset at which an argument points. */
	uint8_t *shadow;
	uint32_t flags; /* enum object_flag */
};

/* An uninitialised value's origin names the site that read it and the object. 0 is for any other value. */
enum { ORIGIN_SITE_BITS = 18, ORIGIN_MOST_OBJECTS = (1 << (32 - ORIGIN_SITE_BITS)) - 1 };

/* Why a site calls the hook, and what its object, offset and value then are. */
enum site_action {
	SITE_FAULT,  /* An access was skipped. The value is its size, if the site has none. */
	SITE_INDEX,  /* One is made with an index, the value, outside an inner array. The size is that array's
	                length. */
	SITE_ACCESS, /* One is about to be made. The value is as the site's flags say. */
	SITE_ACQUIRE, /* An atomic has read. The value is a CHECK_ORDERING. */
	SITE_FENCE,   /* The object has the fence flags, and the value is a CHECK_ORDERING. */
	SITE_ARRIVAL, /* At a barrier. The object has the fence flags, and the value must be the same for all.
	               */
	SITE_DEPARTURE,
	SITE_COPY_SOURCE, /* Of an async copy, whose target is next. The value is a CHECK_COPY. */
	SITE_COPY_TARGET,
	SITE_USE,  /* Of an uninitialised value. The object is its origin. */
	SITE_LOOP, /* The kernel has made as many trips as it was given. */
};

enum site_flag {
	SITE_READS = 1 << 0,
	SITE_WRITES = 1 << 1,
	SITE_IS_ATOMIC = 1 << 2, /* The value is a CHECK_ORDERING. */
	SITE_HAS_HASH = 1 << 3,  /* The value is a hash of what is stored. */
	SITE_IS_TEXEL = 1 << 4,  /* The size is a pixel's. A fault's offset has the coordinates. */
	SITE_OF_SUB_GROUP = 1 << 5,
	SITE_ENDS_COPIES = 1 << 6,
};

/* The flags that forbid an access with those of a site. */
static inline uint32_t denials_of(uint32_t site_flags)
{
	return (site_flags & SITE_READS ? OBJECT_DENIES_READS : 0) |
	       (site_flags & SITE_WRITES ? OBJECT_DENIES_WRITES : 0);
}

/* From OpenCL C's memory_order and memory_scope. */
#define CHECK_ORDERING(order, scope) ((order) | (scope) << 8)
enum { ORDER_RELAXED, ORDER_ACQUIRE = 2, ORDER_RELEASE, ORDER_ACQ_REL, ORDER_SEQ_CST };
enum { SCOPE_WORK_GROUP = 1, SCOPE_DEVICE, SCOPE_ALL_DEVICES };
enum { FENCE_LOCAL = 1, FENCE_GLOBAL = 2 };

/* In elements of the site's size. */
#define CHECK_COPY(count, stride) ((count) | (uint64_t)(stride) << 32)

/* Texts are offsets into check_program.text. The number is 0 if the program has no lines. */
struct check_line {
	uint32_t function, file, number, text;
};

struct check_site {
	struct check_line line;
	uint32_t function;
	uint32_t action, flags; /* enum site_action and enum site_flag */
	uint32_t size, alignment;
	uint32_t object; /* Of a watched access, if it is always the same; or else 0. */
	uint32_t what;   /* A text: the builtin that is called, or how a value is used. */
};

/*
 * A function's context numbers the chains of calls that lead to it. The kernel's is 0, and a call gives its
 * callee the caller's plus `first_context`.
 */
struct check_call {
	struct check_line line;
	uint32_t caller, callee;
	uint64_t first_context;
};

enum variable_space { VARIABLE_NONE, VARIABLE_PRIVATE, VARIABLE_LOCAL, VARIABLE_CONSTANT, VARIABLE_GLOBAL };

/* What the compiler knows of an object. For an argument that is only how the kernel uses it. */
struct check_variable {
	struct check_line line;
	uint32_t name, space; /* enum variable_space */
	uint64_t size;
	uint64_t offset; /* In scratch, or among the program's variables. UINT64_MAX if it was optimised away.
	                  */
	uint32_t granule; /* The offset and size of every watched access are multiples of this. */
	uint32_t is_written;
};

struct check_program {
	const struct check_site *sites;
	const struct check_call *calls;
	const struct check_variable
		*variables; /* By object. That of OBJECT_FOREIGN is for any SVM allocation. */
	const char *text;
	/* By object, where constants lie. NULL unless the kernel asks which object an address is in. */
	const void *const *addresses;
	uint64_t site_count, call_count, variable_count;
	uint64_t local_arguments; /* Their offset in scratch. */
};

struct check_state;

/* x, y and z are the global id of the chunk's first lane, in the dimensions of the launch as it runs. */
typedef void check_hook_fn(struct check_state *state, uint32_t site, uint64_t context, uint64_t lanes,
                           uint64_t x, uint64_t y, uint64_t z);
/* The object for a pointer that was read from memory, or made from an integer. */
typedef uint32_t check_locate_fn(struct check_state *state, uint64_t address);

/* Each thread has its own, and gives it to the kernel in place of the launch. */
struct check_state {
	struct kernel_launch launch;
	check_hook_fn *hook;
	check_locate_fn *locate;
	int32_t trips_left;
	/* The hook's operands, by lane. */
	_Alignas(64) uint32_t objects[VARIANT_MOST_LANES];
	uint64_t offsets[VARIANT_MOST_LANES], values[VARIANT_MOST_LANES];
	struct check_object
		table[]; /* It does not change while the kernel runs. Private objects are left out. */
};
