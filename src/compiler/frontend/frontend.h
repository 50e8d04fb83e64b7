/* The first half of the compiler: from source, or other modules, to a portable module. */
#pragma once

#include "abi/module.h"
#include "compiler/ir/ir.h"
#include "compiler/toolchain.h"

/* Executable modules reach their program-scope variables at offsets from this external array. */
#define VARIABLES_SYMBOL "chronocl.variables"

/* Marks a kernel that takes subnormal numbers as zero. */
#define FLUSH_ATTRIBUTE "chronocl-flushes-subnormals"

/* Marks the kernels that were built with -g. */
#define LINES_ATTRIBUTE "chronocl-lines"

/* Marks the functions that were built with -cl-opt-disable. */
#define REFERENCE_ATTRIBUTE "chronocl-reference"

/* Marks a kernel that is to run once, before any other of its program. */
#define CONSTRUCTOR_ATTRIBUTE "chronocl-constructor"

/* On a kernel: how many sub-groups each of its groups must have. */
#define SUB_GROUP_COUNT_METADATA "chronocl.sub_group_count"

/*
 * With --lines, each function has this metadata: a list of passages, which are consecutive lines of one file.
 */
#define PASSAGES_METADATA "chronocl.passages"
enum passage_part { PASSAGE_PATH /* In the line tables. */, PASSAGE_NAME, PASSAGE_FIRST, PASSAGE_TEXT };

/* Folders that exist only in clang's memory. */
#define STANDARD_FOLDER "/<opencl>"
#define HEADERS_FOLDER "/<headers>"

struct source {
	struct contents text;
	struct vec headers; /* struct memory_file, by include name */
	struct vec options;
	const char *depends_path;
	const char *path; /* Of a copy for debuggers, or NULL. */
	bool keeps_lines, has_strict_casts;
	const char *opencl_version; /* __OPENCL_VERSION__, or NULL for the newest. */
};

/* source.c */
LLVMModuleRef compile_source(const struct source *source);
/* The source's text is SPIR-V. The first gives the translator's input, and the second takes its output. */
struct contents spirv_for_translator(const struct source *source);
LLVMModuleRef import_spirv(const struct source *source, struct contents bitcode);

/* passages.c: for what run_clang() made. main_path is what its line tables call the source. */
void attach_passages(LLVMModuleRef ir, const char *main_path);
/* For a module that was made elsewhere: those of the files that can be read. Each is shown to the observer.
 */
void attach_files(LLVMModuleRef ir, const struct vec *paths, file_observer *observe, void *observer);

/* module_file.c */
struct module read_module_file(const char *path);
/* A lazy module reads a function only when the linker needs it. */
LLVMModuleRef parse_bitcode(const void *data, size_t size, bool lazy);
void write_module_file(const char *path, const struct module *module);
struct module make_module(LLVMModuleRef ir, enum module_type type);

/* executable.c: checks that the program is whole, and drops what no kernel uses. */
void make_executable(LLVMModuleRef ir, struct module *module);
void describe_kernels(LLVMModuleRef ir, struct module *module);
bool is_kernel(LLVMValueRef function);
/* All functions and variables that a function reaches, itself first. */
struct vec reachable_from(LLVMValueRef function);

/* kernel_bodies.c */
void restore_kernel_bodies(LLVMModuleRef ir);

/* assembly.c */
bool is_assembly(LLVMValueRef instruction);
void remove_empty_assembly(LLVMModuleRef ir);

/* constructors.c: takes them out of the module's kernels and lists, and gives them in order. */
struct vec take_constructors(LLVMModuleRef ir);

/* variables.c: returns their size. */
uint64_t gather_variables(LLVMModuleRef ir, const struct vec *constructors);

struct gathered_variable {
	const char *name;
	uint64_t offset, size;
};

/* Those in the block that is VARIABLES_SYMBOL, in order. A binary from an earlier release lists none. */
struct vec list_variables(LLVMValueRef block);

/* describe.c */
struct kernel_info describe_kernel(LLVMValueRef kernel);
const char *metadata_text(LLVMValueRef kernel, const char *kind, unsigned index);

/* titles.c. The first gives the symbol itself unless it is one of C++. */
const char *symbol_title(const char *symbol);
void give_titles(struct kernel_info *kernels, unsigned count);

/* arg_types.c */
void print_types_if_asked(LLVMValueRef kernel, const struct kernel_info *info);
