/* Loading at run time: kernels' code, and the libraries that a plain run does not need. */
#pragma once

#include <dlfcn.h>

/* A struct member that has the name and the type of a function in the library's header. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the second use is a declarator. */
#define LIBRARY_FUNCTION(name) __typeof__(name) *name

/* Sets such a member. Gives NULL if the library lacks the function. */
#define LIBRARY_BIND(functions, library, name) ((functions).name = (__typeof__(name) *)dlsym(library, #name))

/* dlopen() and dlclose(), made safe against a fork() on another thread. */
void *library_open(const char *name);
void library_close(void *library);
