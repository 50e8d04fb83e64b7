#include "intel/libraries.h"

#include "util/library.h"

struct libdrm libdrm;
struct libelf libelf;
struct libyaml libyaml;

/* A table has a pointer for each name, in order. */
static bool load(const char *library, const char *const *names, void *table)
{
	void *handle = library_open(library);

	for (void **pointer = table; handle && *names; names++)
		if (!(*pointer++ = dlsym(handle, *names)))
			return false;
	return handle;
}

#define NAME(function) #function,
#define NAMES(functions) ((const char *const[]){ functions(NAME) NULL })

const char *libraries_load(void)
{
	const struct {
		const char *library, *const *names;
		void *table;
	} all[] = {
		{ "libdrm_intel.so.1", NAMES(LIBDRM_FUNCTIONS), &libdrm },
		{ "libelf.so.1", NAMES(LIBELF_FUNCTIONS), &libelf },
		{ "libyaml-0.so.2", NAMES(LIBYAML_FUNCTIONS), &libyaml },
	};

	for (size_t i = 0; i < sizeof all / sizeof *all; i++)
		if (!load(all[i].library, all[i].names, all[i].table))
			return all[i].library;
	return NULL;
}
