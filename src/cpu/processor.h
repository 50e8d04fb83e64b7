/* All that the CPU device knows of an instruction set. */
#pragma once

#include "util/hash.h"

#include <stdbool.h>

unsigned processor_vector_bytes(void);
/* An instruction for four products of bytes and their sum. */
bool processor_has_byte_dots(void);

/* The compiler's name for this processor, or NULL if it is to look for itself. */
const char *processor_target(void);
/* Adds all that the compiler may find when it looks. */
void processor_add_to_key(struct digest *key);

/* Makes streaming stores as visible to the next release as any others. */
void processor_drain_stores(void);
