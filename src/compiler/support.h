/* The compiler is a short-lived process: it frees nothing, and any failure ends it with a message. */
#pragma once

#include "abi/compiler.h"
#include "util/macros.h"

_Noreturn void fail(enum compiler_exit status, const char *format, ...) PRINTF_LIKE(2, 3);

/* States an invariant of the compiler. A broken one ends the build, where it might give a wrong result. */
#define require(condition) \
	((condition)       \
	         ? (void)0 \
	         : fail(COMPILER_REJECTED, "internal compiler error: %s expects %s", __func__, #condition))

/* Zeroed. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
#define NEW(type, count) ((type *)allocate(count, sizeof(type)))
void *copy_bytes(const void *data, size_t size) __attribute__((returns_nonnull));
#define COPY(value) ((__typeof__(value) *)copy_bytes(&(value), sizeof(value)))

char *format_text(const char *format, ...) PRINTF_LIKE(1, 2);
bool starts_with(const char *text, const char *prefix);

/* A zero byte follows the data. */
struct contents {
	const char *data;
	size_t size;
};

struct contents read_file(const char *path);
void write_file(const char *path, const void *data, size_t size);

/* A growing array of pointers. Starts zeroed. */
struct vec {
	void **items;
	unsigned count, capacity;
};

void vec_push(struct vec *vec, const void *item);
void vec_insert(struct vec *vec, unsigned index, const void *item);
void *vec_pop(struct vec *vec);
bool vec_contains(const struct vec *vec, const void *item);

/* Sees items pushed during the loop, so a vec also serves as a work list. */
#define vec_for_each(type, item, vec)                                                                        \
	for (struct {                                                                                        \
		     unsigned index;                                                                         \
		     bool broken;                                                                            \
	     } item##_at = { 0 };                                                                            \
	     !item##_at.broken && item##_at.index < (vec)->count; item##_at.index++)                         \
		for (type item = (item##_at.broken = true, (vec)->items[item##_at.index]); item##_at.broken; \
		     item##_at.broken = false)

/* From pointers to pointers. Starts zeroed; a missing key gives NULL. */
struct map {
	struct map_entry *entries;
	unsigned count, capacity;
};

void *map_get(const struct map *map, const void *key);
void map_put(struct map *map, const void *key, const void *value);
/* Uses the map as a set: false if the key was there already. */
bool map_add(struct map *map, const void *key);
