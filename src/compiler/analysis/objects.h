/* Which variable or buffer a pointer leads into. */
#pragma once

#include "compiler/kernel.h"

/*
 * The values that a pointer may derive from by offsets, casts and joins. Returns their number, or 0 if there
 * are too many or they lie too far back.
 */
enum { MOST_OBJECTS = 8 };
unsigned find_objects(LLVMValueRef pointer, LLVMValueRef objects[MOST_OBJECTS]);
/* The only one of those, or else the pointer itself. */
LLVMValueRef underlying_object(LLVMValueRef pointer);
/* SPACE_GENERIC only where the pointer's origin does not tell. */
enum address_space pointer_space(LLVMValueRef pointer);

/* Surely into a variable of the function itself. */
bool is_private(LLVMValueRef pointer);
/* Surely into local or private memory, which no other thread can see. */
bool is_in_scratch(LLVMValueRef pointer);

/* The buffer or image argument that an object was read from, or NULL. */
const struct kernel_arg_info *source_argument(const struct kernel *kernel, LLVMValueRef object);

/* False only if the two pointers are proved to lead into different objects. */
bool may_share_object(const struct kernel *kernel, LLVMValueRef a, LLVMValueRef b);

/* Whether any object that it may lead into is well under 2 GiB. `known` starts zeroed, and keeps answers. */
bool stays_in_small_object(const struct kernel *kernel, LLVMValueRef pointer, struct map *known);

/* Marks an alloca that is the same for every work-item, so that lanes need no copies of it. */
#define SHARED_TABLE_MARKER "chronocl.shared"
/* Marks an alloca whose accesses already pick each lane's own elements. */
#define INTERLEAVED_MARKER "chronocl.interleaved"
/* The bytes that one item's copy of an alloca takes, and those of all that are not shared. */
uint64_t private_size(LLVMValueRef variable);
uint64_t private_bytes(LLVMModuleRef ir);

/* Marks the address of a lane's own copy of a local variable, or of the local arguments. */
#define OWN_COPY_MARKER "chronocl.own"
/* The bytes that one group's copy of a local variable takes if lanes are groups, and those of all. */
uint64_t local_size_of(LLVMValueRef variable);
uint64_t local_bytes(LLVMModuleRef ir);
