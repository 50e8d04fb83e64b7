/*
 * A builtin's name and parameter types, read from its Itanium symbol. Address spaces, qualifiers and image
 * access are dropped, so one definition in the library serves them all.
 */
#pragma once

#include "compiler/support.h"

enum { SIGNATURE_MAX_PARAMS = 12 };

struct param_type {
	const char *element; /* "float", "uint", "image2d", "memory_order", ... */
	unsigned count;      /* 1 unless it is a vector. */
	unsigned indirection;
};

struct signature {
	const char *name; /* The symbol itself if it is not mangled. */
	bool mangled;
	unsigned param_count;
	struct param_type params[SIGNATURE_MAX_PARAMS];
};

struct signature parse_signature(const char *symbol);

/* For an arithmetic type. */
unsigned element_bytes(const struct param_type *type);

/* As in "fract(float4, float4*)". */
const char *signature_text(const struct signature *signature);
const char *readable_name(const char *symbol);
