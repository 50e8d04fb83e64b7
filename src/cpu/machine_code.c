#include "cpu/machine_code.h"

#include "abi/lines.h"
#include "build/cache.h"
#include "cpu/processor.h"
#include "trace/board.h"
#include "util/debug.h"
#include "util/host_tsan.h"
#include "util/library.h"
#include "util/process.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * dlopen() takes a name that it has seen for the library that it loaded then, and descriptor numbers come
 * round again. So each load spells its path differently, in a binary number of slashes and dots. The
 * process is named by its id, since to a debugger "self" would be the debugger.
 */
static void name_descriptor(int fd, char path[PATH_MAX])
{
	static atomic_ulong loads;
	char process[24] = "";
	path += sprintf(path, "/proc/%s/fd",
	                readlink("/proc/self", process, sizeof process - 1) > 0 ? process : "self");
	for (unsigned long number = ++loads; number; number /= 2)
		path = stpcpy(path, number % 2 ? "/." : "/");
	sprintf(path, "/%d", fd);
}

static void *open_from_memory(const char *name, struct span object, struct build_log *log)
{
	char path[PATH_MAX];
	int fd = file_in_memory("kernel", object);
	if (fd < 0) {
		log_error(log, "cannot make a file for the code of %s: %s", name, strerrordesc_np(errno));
		return NULL;
	}
	name_descriptor(fd, path);
	void *library = library_open(path);
	if (!library)
		log_error(log, "cannot load the code of %s: %s", name, dlerror());
	close(fd);
	return library;
}

/* A real file is best, because profilers and debuggers look there for symbols. */
static void *open_from_cache(struct digest key)
{
	char path[PATH_MAX];
	void *library = cache_path(key, path) ? library_open(path) : NULL;
	if (!library)
		dlerror(); /* Leaves no error for the host to find. */
	return library;
}

/*
 * Code is unloaded at the next load. A worker must not wait for the loader's lock: the application holds it
 * while its libraries' destructors run, and those may be waiting for the worker.
 */
static _Atomic(struct machine_code *) retired;

void machine_code_unload(struct machine_code *machine_code)
{
	host_tsan_release(&retired);
	machine_code->next = atomic_load(&retired);
	while (!atomic_compare_exchange_weak(&retired, &machine_code->next, machine_code))
		;
}

static void close_retired(void)
{
	struct machine_code *code = atomic_exchange(&retired, NULL);
	host_tsan_acquire(&retired);
	for (struct machine_code *next; code; code = next) {
		next = code->next;
		if (!board_wants(BOARD_WANTS_SAMPLES))
			library_close(code->library);
		free(code);
	}
}

bool is_switched_on(const char *variable)
{
	const char *value = getenv(variable);
	return value && *value && strcmp(value, "0") != 0;
}

cl_int machine_object_recall(struct machine_object *object, struct span module,
                             const struct kernel_info *kernel, const struct kernel_variant *variant,
                             struct build_log *log)
{
	*object = (struct machine_object){ .tool = CPU_COMPILER };
	snprintf(object->name, sizeof object->name, "%s", kernel_title(kernel));
	struct tool *tool = &object->tool;
	char text[VARIANT_TEXT_BYTES];
	variant_format(variant, text);
	tool_add_arguments(tool, (const char *[]){ "kernel", "-o", TOOL_OUTPUT, "--name", kernel->name,
	                                           "--variant", text, NULL });
	if (debug_enabled(DEBUG_BUILD))
		tool_add_argument(tool, "--explain");
	const char *target = getenv("CHRONOCL_CPU_TARGET");
	if ((target && *target) || (target = processor_target()))
		tool_add_arguments(tool, (const char *[]){ "--target", target, NULL });
	const char *disabled = getenv("CHRONOCL_CPU_DISABLE");
	if (disabled && *disabled)
		tool_add_arguments(tool, (const char *[]){ "--disable", disabled, NULL });
	if (is_switched_on("CHRONOCL_CPU_VERIFY"))
		tool_add_arguments(tool, (const char *[]){ "--verify-after", "all", NULL });
	if (board_wants(BOARD_WANTS_LINES))
		tool_add_argument(tool, "--lines");
	processor_add_to_key(&tool->key);
	tool_add_input(tool, module);
	return tool_recall(tool, &object->bytes, log);
}

/*
 * Programs with the same source share a library, which is posted once. Its link map is left to the loader,
 * which may have filled it on another thread, under a lock that ThreadSanitizer cannot see.
 */
static void post_lines(const struct machine_object *object, const struct kernel_code *code)
{
	Dl_info library;
	struct lines_trailer trailer;
	if (!code->line_sums || __atomic_load_n(code->line_sums, __ATOMIC_RELAXED) || !dladdr(code, &library))
		return;
	const char *end = (const char *)object->bytes.data + object->bytes.size - sizeof trailer;
	memcpy(&trailer, end, sizeof trailer);
	uint64_t *sums = board_post_code(object->name, (uintptr_t)library.dli_fbase, trailer.code_bytes,
	                                 code->line_sum_count,
	                                 (struct span){ end - trailer.json_bytes, trailer.json_bytes });
	__atomic_store_n(code->line_sums, sums, __ATOMIC_RELEASE);
}

cl_int machine_code_load(const struct machine_object *object, struct machine_code **loaded,
                         struct build_log *log)
{
	close_retired();
	void *library = object->tool.in_cache ? open_from_cache(object->tool.key) : NULL;
	if (!library)
		library = open_from_memory(object->name, blob_span(object->bytes), log);
	if (!library)
		return CL_BUILD_PROGRAM_FAILURE;
	const struct kernel_code *code = dlsym(library, KERNEL_CODE_SYMBOL);
	*loaded = code ? malloc(sizeof **loaded) : NULL;
	if (!*loaded) {
		library_close(library);
		log_error(log, "the code of %s %s", object->name,
		          code ? "does not fit in memory" : "has no entry point");
		return code ? CL_OUT_OF_HOST_MEMORY : CL_BUILD_PROGRAM_FAILURE;
	}
	post_lines(object, code);
	**loaded = (struct machine_code){ .code = code, .library = library };
	return CL_SUCCESS;
}
