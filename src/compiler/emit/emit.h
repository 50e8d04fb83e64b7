/* The vectoriser's last step: it writes the code that the plan describes. docs/compiler.md has an example. */
#pragma once

#include "compiler/kernel.h"

step_fn vectorise;
