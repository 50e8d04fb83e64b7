/*
 * The disk cache of compiler results. It is only ever a short cut: whatever is wrong with it, a lookup
 * misses and a store does nothing.
 */
#pragma once

#include "util/file.h"
#include "util/hash.h"

#include <limits.h>

struct cache_entry {
	struct span output;
	struct span log;
	struct span dependencies; /* Records as abi/compiler.h describes them. */
};

/* Finds an intact entry whose dependencies still hold. It points into *file, which the caller frees. */
bool cache_load(struct digest key, struct cache_entry *entry, struct blob *file);
bool cache_store(struct digest key, const struct cache_entry *entry);

/* An entry's file starts with its output, so a shared object can be loaded from where it lies. */
bool cache_path(struct digest key, char path[PATH_MAX]);

/* Gives a source a file, where a debugger can read it. */
bool cache_keep_source(struct span text, char path[PATH_MAX]);

/* The check that cache_load() makes of a file's own bytes. */
bool cache_entry_parse(struct digest key, struct span file, struct cache_entry *entry);
