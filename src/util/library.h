/* Libraries that a plain run does not need are loaded at first use, and stay loaded. */
#pragma once

#include <dlfcn.h>

/* A struct member that has the name and the type of a function in the library's header. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the second use is a declarator. */
#define LIBRARY_FUNCTION(name) __typeof__(name) *name

/* Sets such a member. Gives NULL if the library lacks the function. */
#define LIBRARY_BIND(functions, library, name) ((functions).name = (__typeof__(name) *)dlsym(library, #name))

static inline void *library_open(const char *soname)
{
	return dlopen(soname, RTLD_NOW | RTLD_LOCAL);
}
