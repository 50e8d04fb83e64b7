#pragma once

#include "abi/module.h"
#include "core/memory/storage.h"
#include "cpu/variants.h"

struct cpu_executable {
	struct executable base;
	struct module module;
	struct span module_bytes;
	uint32_t forced_width;
	bool reference;                           /* Every kernel runs in the reference mode. */
	bool awaits_all;                          /* No variant stands in for another. */
	bool may_merge, may_swap, may_specialise; /* Unless those steps are switched off. */
	struct storage variable_storage;
	void *variables;
	struct lock init_lock;
	struct machine_code *init; /* Set once the variables have their values. */
	struct kernel_variants variants[];
};

extern const struct program_ops cpu_program_ops;
