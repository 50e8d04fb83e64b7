/* The types of kernel arguments, each as a flat list of the numbers in it and where they lie. */
#pragma once

#include "cli/output.h"

enum number_class { NUMBER_SIGNED, NUMBER_UNSIGNED, NUMBER_FLOAT };

struct scalar {
	const char *name;
	enum number_class class;
	unsigned bytes;
};

/* These give NULL if OpenCL C has no such type. */
const struct scalar *scalar_named(const char *name);
const struct scalar *scalar_of(enum number_class class, unsigned bytes);

/* The address needs no alignment. Storing rounds a real number, and wraps an integer. */
long double scalar_load(const struct scalar *scalar, const void *at);
void scalar_store(const struct scalar *scalar, void *at, long double value);
/* Whether storing the value would keep it exactly. */
bool scalar_holds(const struct scalar *scalar, long double value);
/* Like strtold(), but rounds to a real type. */
long double scalar_parse(const struct scalar *scalar, const char *text, char **end);
/* With the fewest digits, from a sensible minimum, that read back as the same value. */
struct short_text scalar_text(const struct scalar *scalar, long double value);

/* Numbers of one type that lie side by side. */
struct member {
	char *name; /* As "position" or "corners[2].weight". Empty outside a struct. */
	const struct scalar *scalar;
	size_t offset, count;
};

/* Starts zeroed, which is a type that is not known. */
struct value_type {
	char *name;
	size_t bytes, numbers;
	struct member *members; /* By rising offset. */
	size_t member_count;
};

/* From a built-in name such as "float4" or "uint*". Any other gives a type that is not known. */
struct value_type value_type_named(const char *name);
struct value_type value_type_vector(const struct scalar *scalar, unsigned components);
void value_type_add(struct value_type *type, const char *name, const struct scalar *scalar, size_t offset,
                    size_t count);
void value_type_free(struct value_type *type);

static inline bool value_type_is_struct(const struct value_type *type)
{
	return type->member_count > 1 || (type->member_count && *type->members[0].name);
}

/* Steps through the numbers of an array. Starts as { .type = type }. */
struct cursor {
	const struct value_type *type;
	size_t value, member, component;
};

static inline const struct member *cursor_member(const struct cursor *cursor)
{
	return &cursor->type->members[cursor->member];
}

static inline size_t cursor_offset(const struct cursor *cursor)
{
	const struct member *member = cursor_member(cursor);
	return cursor->value * cursor->type->bytes + member->offset +
	       cursor->component * member->scalar->bytes;
}

static inline bool cursor_starts_value(const struct cursor *cursor)
{
	return !cursor->member && !cursor->component;
}

static inline void cursor_advance(struct cursor *cursor)
{
	if (++cursor->component < cursor_member(cursor)->count)
		return;
	cursor->component = 0;
	if (++cursor->member < cursor->type->member_count)
		return;
	cursor->member = 0;
	cursor->value++;
}
