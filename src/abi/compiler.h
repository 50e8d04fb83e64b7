/*
 * The command line of chronocl-cc, as the runtime uses it.
 *
 *   chronocl-cc build   -o MODULE [--depends FILE] SOURCE -- OPTION...      an executable module
 *   chronocl-cc compile -o MODULE [--depends FILE] [--header NAME FILE]... SOURCE -- OPTION...
 *   chronocl-cc prepare -o SPIRV SPIRV -- OPTION...                         the input for llvm-spirv
 *   chronocl-cc link    -o MODULE [--library] MODULE...
 *   chronocl-cc describe -o MODULE MODULE            the same code, as this release describes its kernels
 *   chronocl-cc kernel  -o SHARED_OBJECT --name KERNEL --variant TEXT [--target CPU] [--explain]
 *                       [--disable STEPS] [--verify-after STEPS] MODULE
 *
 * SOURCE is OpenCL C or C++ for OpenCL. With --bitcode FILE it is SPIR-V, and FILE is what llvm-spirv made of
 * the result of `prepare`, which had the same options and --lines. --opencl-version gives __OPENCL_VERSION__.
 * Each OPTION is one OpenCL build option, already checked and unquoted, with the value of -D and -I joined to
 * it. Any file may be /dev/fd/N; no other file is written. The build log goes to standard error, as do the
 * decisions that --explain asks for.
 *
 * The chronocl tool also runs `build`, to learn types; see abi/private_info.h.
 *
 * With --lines, `build` and `compile` put line tables and the source's text into the module, and `kernel`
 * describes the lines as abi/lines.h says. The machine code stays the same.
 *
 * With --strict-casts, an access through a cast pointer has its type's alignment, even where clang knows that
 * the address has less. The checker tests that alignment.
 *
 * The file named by --depends gets a record for everything besides SOURCE, the headers and the options
 * that the result depends on. A record is a kind, its text, and a zero byte.
 */
#pragma once

#include "util/word_list.h"

#include <string.h>

/* What messages and line tables call SOURCE. With --source-path, line tables name that file instead. */
#define COMPILER_SOURCE_NAME "program.cl"

/* The steps that the runtime takes, when it chooses a variant. */
#define STEP_GROUP_SIZE "group-size"
#define STEP_MERGE_GROUPS "merge-groups"
#define STEP_SWAP_DIMENSIONS "swap-dimensions"

/* STEPS are separated by commas or spaces, and "all" stands for every one. The list may be NULL. */
static inline bool names_step(const char *list, const char *step)
{
	return word_list_has(list, step) || word_list_has(list, "all");
}

enum compiler_exit {
	COMPILER_DONE = 0,
	COMPILER_REJECTED = 1, /* The program is at fault; the log says how. */
	COMPILER_MISUSED = 2,  /* The command line or an input file is. */
};

enum dependency_kind {
	/* A file was read: 16 hexadecimal digits of its XXH3 64-bit hash, then its path. */
	DEPENDENCY_FILE = '+',
	/*
	 * A file too large to read again was used: 16 hexadecimal digits of its file_stamp(), then its
	 * path.
	 */
	DEPENDENCY_STAMP = '@',
	/* A path was tried and did not exist. Paths may be relative to the working directory. */
	DEPENDENCY_ABSENT = '-',
	/* The source uses the date or time, so the result must not be cached. No text. */
	DEPENDENCY_CLOCK = '!',
};
