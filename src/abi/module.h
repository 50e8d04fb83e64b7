/*
 * A module is a compiled program in portable form: the front end's spir64 bitcode and a description of
 * its kernels. Program binaries for the CPU device carry one, so every later release must read it.
 * Machine code is made from it a kernel at a time, at the first launch.
 */
#pragma once

#include "abi/kernel_info.h"
#include "util/bytes.h"

enum module_type { MODULE_OBJECT = 1, MODULE_LIBRARY = 2, MODULE_EXECUTABLE = 3 };

/*
 * A kernel that no module lists but every one with variable_bytes has. It takes no arguments. Run once,
 * as one work-item, it gives the program-scope variables, zeroed by the runtime, their initial values.
 */
#define MODULE_INIT_KERNEL "chronocl.init"

struct module {
	enum module_type type;
	uint64_t variable_bytes; /* Program-scope variables in the global address space. */
	uint32_t kernel_count;   /* 0 unless the module is executable. */
	struct kernel_info *kernels;
	const void *bitcode;
	size_t bitcode_bytes;
};

enum module_status { MODULE_OK, MODULE_MALFORMED, MODULE_NO_MEMORY };

/* The strings and the bitcode stay in data, which must outlive the module. On failure nothing is held. */
enum module_status module_read(struct module *module, const void *data, size_t size);
void module_finish(struct module *module);
void module_write(const struct module *module, struct byte_writer *out);
