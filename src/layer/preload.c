/* For a loader without layers: under LD_PRELOAD, these functions stand in front of the loader's. */
#include "layer/layer.h"

#include <dlfcn.h>
#include <pthread.h>

static cl_icd_dispatch loader;
static const cl_icd_dispatch *chosen;
static _Thread_local bool is_attaching;

/* RTLD_NEXT misses a loader that came with a plugin, such as a Python module. */
static void *find(const char *name)
{
	void *function = dlsym(RTLD_NEXT, name);
	void *library = function ? NULL : dlopen("libOpenCL.so.1", RTLD_LAZY);
	return library ? dlsym(library, name) : function;
}

static void attach(void)
{
#define FIND(name) loader.name = (__typeof__(loader.name))find(#name);
#define FIND_HOOKED(type, name, ...) FIND(name)
	USED_CALLS(FIND)
	HOOKED_CALLS(FIND_HOOKED)
	/*
	 * A loader that has layers loads them now. If it loads this one, calls must not pass the hooks twice.
	 */
	cl_uint count;
	is_attaching = true;
	if (loader.clGetPlatformIDs)
		loader.clGetPlatformIDs(0, NULL, &count);
	is_attaching = false;
	chosen = layer_attach(&loader, sizeof loader / sizeof(void *));
	if (!chosen)
		chosen = &loader;
}

static const cl_icd_dispatch *entry_points(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	/* A driver or another layer may make calls while the loader starts it. */
	if (is_attaching)
		return &loader;
	pthread_once(&once, attach);
	return chosen;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): they are lists of parameters and of arguments. */
#define EXPORT(type, name, parameters, arguments, ...) \
	EXPORTED type name parameters                  \
	{                                              \
		return entry_points()->name arguments; \
	}
/* NOLINTEND(bugprone-macro-parentheses) */
HOOKED_CALLS(EXPORT)
