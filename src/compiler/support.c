#include "compiler/support.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void fail(enum compiler_exit status, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	fputs("error: ", stderr);
	vfprintf(stderr, format, args);
	fputc('\n', stderr);
	va_end(args);
	_exit(status);
}

static void *require_memory(void *memory)
{
	if (!memory)
		fail(COMPILER_REJECTED, "the compiler ran out of memory");
	return memory;
}

void *allocate(size_t count, size_t size)
{
	return require_memory(calloc(count ? count : 1, size));
}

void *copy_bytes(const void *data, size_t size)
{
	return memcpy(allocate(1, size), data, size);
}

char *format_text(const char *format, ...)
{
	char *text;
	va_list args;
	va_start(args, format);
	int length = vasprintf(&text, format, args);
	va_end(args);
	return require_memory(length < 0 ? NULL : text);
}

bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

struct contents read_file(const char *path)
{
	FILE *file = fopen(path, "rb");
	if (!file)
		fail(COMPILER_MISUSED, "cannot read %s: %s", path, strerror(errno));
	char *data = NULL;
	size_t size = 0, capacity = 0;
	while (size == capacity) {
		capacity = capacity ? 4 * capacity : 1 << 16;
		data = require_memory(realloc(data, capacity));
		size += fread(data + size, 1, capacity - size, file);
		if (ferror(file))
			fail(COMPILER_MISUSED, "cannot read %s: %s", path, strerror(errno));
		if (feof(file) && size < capacity)
			break;
	}
	fclose(file);
	data[size] = 0;
	return (struct contents){ data, size };
}

void write_file(const char *path, const void *data, size_t size)
{
	FILE *file = fopen(path, "wb");
	if (!file || (size && fwrite(data, size, 1, file) != 1) || fclose(file))
		fail(COMPILER_MISUSED, "cannot write %s: %s", path, strerror(errno));
}

void vec_push(struct vec *vec, const void *item)
{
	if (vec->count == vec->capacity) {
		vec->capacity = vec->capacity ? 2 * vec->capacity : 4;
		vec->items = require_memory(realloc(vec->items, vec->capacity * sizeof *vec->items));
	}
	vec->items[vec->count++] = (void *)item;
}

void vec_insert(struct vec *vec, unsigned index, const void *item)
{
	vec_push(vec, item);
	memmove(vec->items + index + 1, vec->items + index, (vec->count - 1 - index) * sizeof *vec->items);
	vec->items[index] = (void *)item;
}

void *vec_pop(struct vec *vec)
{
	return vec->count ? vec->items[--vec->count] : NULL;
}

bool vec_contains(const struct vec *vec, const void *item)
{
	for (unsigned i = 0; i < vec->count; i++)
		if (vec->items[i] == item)
			return true;
	return false;
}

struct map_entry {
	const void *key, *value;
};

static struct map_entry *find_entry(const struct map *map, const void *key)
{
	unsigned index = (uintptr_t)key * 0x9e3779b97f4a7c15u >> 32;
	for (;; index++) {
		struct map_entry *entry = &map->entries[index & (map->capacity - 1)];
		if (entry->key == key || !entry->key)
			return entry;
	}
}

static void grow(struct map *map)
{
	struct map old = *map;
	map->capacity = old.capacity ? 4 * old.capacity : 16;
	map->entries = NEW(struct map_entry, map->capacity);
	for (unsigned i = 0; i < old.capacity; i++)
		if (old.entries[i].key)
			*find_entry(map, old.entries[i].key) = old.entries[i];
	free(old.entries);
}

void *map_get(const struct map *map, const void *key)
{
	return map->count ? (void *)find_entry(map, key)->value : NULL;
}

void map_put(struct map *map, const void *key, const void *value)
{
	if (2 * map->count >= map->capacity)
		grow(map);
	struct map_entry *entry = find_entry(map, key);
	map->count += !entry->key;
	*entry = (struct map_entry){ key, value };
}

bool map_add(struct map *map, const void *key)
{
	if (map_get(map, key))
		return false;
	map_put(map, key, key);
	return true;
}
