#pragma once

#include "core/program_ops.h"

extern const struct program_ops cpu_program_ops;

/* Whether the translator is installed. */
bool cpu_takes_spirv(void);
