/* Exports the builtins that the rest of the library inlines. */
#define PRIMITIVE BUILTIN
#include "primitives.h"
