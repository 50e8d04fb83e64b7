#include "counters/directory.h"

#include "util/lock.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A counter's id is its place here, plus 1. Readers take no lock: an entry is whole before it is counted. */
static const struct counter *entries[DIRECTORY_MAX_COUNTERS];
static atomic_uint entry_count;
static struct lock writer;

static void forget_writer(void)
{
	writer = (struct lock){ 0 };
}

static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, forget_writer);
}

static void become_writer(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, watch_forks);
	lock_acquire(&writer);
}

static const char *copy_text(char **space, const char *text)
{
	char *copy = *space;
	*space = stpcpy(copy, text) + 1;
	return copy;
}

static const struct counter *add(const struct counter_provider *provider, const struct counter_spec *spec)
{
	unsigned count = entry_count;
	size_t text_bytes = strlen(spec->name) + strlen(spec->description) + strlen(spec->unit) + 3;
	struct counter *counter =
		count < DIRECTORY_MAX_COUNTERS ? malloc(sizeof *counter + text_bytes) : NULL;
	if (!counter) {
		errno = ENOMEM;
		return NULL;
	}
	*counter = (struct counter){ .id = count + 1, .provider = provider, .spec = *spec };
	char *space = (char *)(counter + 1);
	counter->spec.name = copy_text(&space, spec->name);
	counter->spec.description = copy_text(&space, spec->description);
	counter->spec.unit = copy_text(&space, spec->unit);
	entries[count] = counter;
	entry_count = count + 1;
	return counter;
}

bool directory_register(const struct counter_provider *provider)
{
	bool whole = true;
	become_writer();
	for (size_t i = 0; whole && i < provider->counter_count; i++) {
		const struct counter_spec *spec = &provider->counters[i];
		whole = counter_from_local_id(provider, spec->local_id) || add(provider, spec);
	}
	lock_release(&writer);
	return whole;
}

const struct counter *counter_from_id(cl_counter_chronocl id)
{
	return id && id <= entry_count ? entries[id - 1] : NULL;
}

const struct counter *counter_from_local_id(const struct counter_provider *provider, uint32_t local_id)
{
	for (unsigned i = 0, count = entry_count; i < count; i++) {
		if (entries[i]->provider == provider && entries[i]->spec.local_id == local_id)
			return entries[i];
	}
	return NULL;
}

static const struct counter *find_or_resolve(const struct counter_provider *provider, const char *name)
{
	for (unsigned i = 0, count = entry_count; i < count; i++) {
		if (entries[i]->provider == provider && !strcmp(entries[i]->spec.name, name))
			return entries[i];
	}
	struct counter_spec spec;
	if (provider->resolve && provider->resolve(name, &spec))
		return add(provider, &spec);
	errno = ENOENT;
	return NULL;
}

const struct counter *counter_from_name(const struct counter_provider *provider, const char *name)
{
	become_writer();
	const struct counter *counter = find_or_resolve(provider, name);
	int error = errno;
	lock_release(&writer);
	errno = error;
	return counter;
}
