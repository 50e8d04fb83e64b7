/* Between the files of this folder. A build has one of x86_64.c and aarch64.c. */
#pragma once

#include "compiler/targets/target.h"

/* On AMD Zen 3. A target starts from these. */
extern const struct costs measured_costs;

LLVMTargetMachineRef create_machine(const char *triple, const char *cpu, const char *features,
                                    bool optimises);
