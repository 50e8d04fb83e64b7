/* clang and lld have no C interface for this, so it is in C++. */
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A zero byte follows the data. */
struct memory_file {
	const char *name; /* As #include has it. */
	const char *path;
	const char *data;
	size_t size;
};

/* Told of each path that clang tries on disk. data is NULL where nothing exists. */
typedef void file_observer(void *observer, const char *path, const char *data, size_t size);

/* Takes clang -cc1 arguments. Diagnostics go to standard error; NULL if one was an error. */
LLVMModuleRef run_clang(const char *const *args, unsigned arg_count, const struct memory_file *source,
                        const struct memory_file *headers, unsigned header_count, bool has_strict_casts,
                        file_observer *observe, void *observer);

/* The file and the number are those that messages would give, so #line counts. */
typedef void line_observer(void *observer, const char *file, unsigned number, const char *text, size_t size);
/* After run_clang(): each line of each file that it read, but for the standard header. */
void visit_source_lines(line_observer *observe, void *observer);

/* NULL unless the symbol is one of C++. */
char *demangle(const char *symbol);

bool run_lld(const char *const *args, unsigned arg_count);

#ifdef __cplusplus
}
#endif
