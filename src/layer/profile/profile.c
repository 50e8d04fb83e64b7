/* Decides what is recorded, and times the calls that create and build. */
#include "layer/profile/profile.h"

#include "util/macros.h"

#include <pthread.h>
#include <string.h>

enum { MOST_PLATFORMS = 64 };

cl_icd_dispatch driver;

/* The dispatch tables of ChronoCL's platforms. There may be two, as one installed and one built. */
static const void *own_tables[MOST_PLATFORMS];
static size_t own_count;

static const void *table_of(const void *handle)
{
	return *(const void *const *)handle;
}

static void find_own_platforms(void)
{
	cl_platform_id platforms[MOST_PLATFORMS];
	cl_uint count = 0;
	driver.clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
	for (cl_uint i = 0; i < min_u64(count, MOST_PLATFORMS); i++) {
		char name[256];
		if (!driver.clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL) &&
		    !strcmp(name, TRACE_OWN_DRIVER))
			own_tables[own_count++] = table_of(platforms[i]);
	}
	if (own_count)
		trace_set_second_file();
}

bool is_recorded(const void *handle)
{
	/* Not when the layer is loaded, because the loader is not ready for calls then. */
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	if (!handle)
		return false;
	pthread_once(&once, find_own_platforms);
	for (size_t i = 0; i < own_count; i++)
		if (own_tables[i] == table_of(handle))
			return false;
	return true;
}

void write_notice(const char *sentence)
{
	trace_write(&(struct trace_record){
		.kind = TRACE_NOTICE, .start_ns = host_time_ns(), .reason = sentence });
}

/* NOLINTBEGIN(bugprone-macro-parentheses): they are lists of parameters and of arguments. */
#define TIMED_HOOK(type, name, parameters, arguments, handle)                \
	static type hook_##name parameters                                   \
	{                                                                    \
		struct trace_call call = recorded_call_begin(handle, #name); \
		type result = driver.name arguments;                         \
		trace_call_end(&call);                                       \
		return result;                                               \
	}
#define BUILD_HOOK(type, function, parameters, arguments, handle, step)                                \
	static type hook_##function parameters                                                         \
	{                                                                                              \
		struct trace_call call = recorded_call_begin(handle, #function);                       \
		type result = driver.function arguments;                                               \
		trace_build(call.start_ns, (struct trace_record){ .name = step, .options = options }); \
		trace_call_end(&call);                                                                 \
		return result;                                                                         \
	}
/* NOLINTEND(bugprone-macro-parentheses) */
MEMORY_CALLS(TIMED_HOOK)
TIMED_CALLS(TIMED_HOOK)
BUILD_CALLS(BUILD_HOOK)

void profile_install(cl_icd_dispatch *table)
{
	trace_start_lazily();
	if (!trace_enabled())
		return;
	driver = *table;
	MEMORY_CALLS(INSTALL_HOOK)
	TIMED_CALLS(INSTALL_HOOK)
	BUILD_CALLS(INSTALL_HOOK)
	queue_hooks_install(table);
	enqueue_hooks_install(table);
	callback_hooks_install(table);
	extension_hooks_install(table);
}
