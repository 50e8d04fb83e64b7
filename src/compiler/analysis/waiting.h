/* Whether a work-item may wait for another. */
#pragma once

#include "compiler/analysis/shapes.h"

bool may_wait(const struct shapes *shapes);
/* A quicker test, which misses no kernel that may wait. */
bool reads_shared_state(LLVMModuleRef ir);
