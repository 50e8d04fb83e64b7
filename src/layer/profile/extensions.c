/*
 * A program calls an extension's functions through their addresses, past the loader. So the layer hands out
 * addresses of its own: one of a pool of thunks for each pair of a function and a driver.
 *
 * Every parameter of these functions is an integer or a pointer, which Linux's calling conventions pass in a
 * word each. So one body serves them all, whatever revision of an extension the headers here know.
 */
#include "layer/profile/enqueue.h"

#include "util/macros.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_WORDS = 14, THUNKS = 64 };

enum form {
	ON_QUEUE,       /* The first parameter is the queue, and the last the place for the event. */
	LAUNCH,         /* The same, with the kernel second. */
	COMMAND_BUFFER, /* The queue is optional. */
	NEW_QUEUE,
};

static const struct extension {
	const char *name;
	struct command_class class;
	unsigned words;
	unsigned bytes_at, blocks_at; /* The parameters' indices, or 0. */
	enum form form;
} extensions[] = {
#define SYNC(function, words, name) { function, { name, TRACE_SYNC }, words, 0, 0, ON_QUEUE }
#define TRANSFER(function, words, name, bytes_at, blocks_at) \
	{ function, { name, TRACE_TRANSFER }, words, bytes_at, blocks_at, ON_QUEUE }
	{ .name = "clCreateCommandQueueWithPropertiesKHR", .words = 4, .form = NEW_QUEUE },
	{ .name = "clEnqueueNDCountKernelINTEL", .words = 9, .form = LAUNCH },
	{ "clEnqueueCommandBufferKHR", { "command buffer", TRACE_KERNEL }, 6, 0, 0, COMMAND_BUFFER },
	SYNC("clEnqueueWaitSemaphoresKHR", 7, "wait for semaphores"),
	SYNC("clEnqueueSignalSemaphoresKHR", 7, "signal semaphores"),
	SYNC("clEnqueueAcquireExternalMemObjectsKHR", 6, "acquire external memory"),
	SYNC("clEnqueueReleaseExternalMemObjectsKHR", 6, "release external memory"),
	SYNC("clEnqueueAcquireVA_APIMediaSurfacesINTEL", 6, "acquire media surfaces"),
	SYNC("clEnqueueReleaseVA_APIMediaSurfacesINTEL", 6, "release media surfaces"),
	SYNC("clEnqueueAcquireGrallocObjectsIMG", 6, "acquire gralloc objects"),
	SYNC("clEnqueueReleaseGrallocObjectsIMG", 6, "release gralloc objects"),
	SYNC("clEnqueueMemAdviseINTEL", 7, "advise USM"),
	SYNC("clEnqueueSVMFreeARM", 8, "free SVM"),
	SYNC("clEnqueueWaitSignalAMD", 6, "wait for signal"),
	SYNC("clEnqueueWriteSignalAMD", 7, "write signal"),
	SYNC("clEnqueueMakeBuffersResidentAMD", 8, "make buffers resident"),
	TRANSFER("clEnqueueMemcpyINTEL", 8, "copy USM", 4, 1),
	TRANSFER("clEnqueueMemFillINTEL", 8, "fill USM", 4, 0),
	TRANSFER("clEnqueueMemsetINTEL", 7, "fill USM", 3, 0),
	TRANSFER("clEnqueueMigrateMemINTEL", 7, "migrate USM", 0, 0),
	TRANSFER("clEnqueueReadHostPipeINTEL", 9, "read host pipe", 5, 3),
	TRANSFER("clEnqueueWriteHostPipeINTEL", 9, "write host pipe", 5, 3),
	TRANSFER("clEnqueueReadGlobalVariableINTEL", 10, "read global variable", 4, 3),
	TRANSFER("clEnqueueWriteGlobalVariableINTEL", 10, "write global variable", 4, 3),
	TRANSFER("clEnqueueMigrateMemObjectEXT", 7, "migrate", 0, 0),
	TRANSFER("clEnqueueGenerateMipmapIMG", 9, "generate mipmap", 0, 0),
	TRANSFER("clEnqueueSVMMemcpyARM", 8, "copy SVM", 4, 1),
	TRANSFER("clEnqueueSVMMemFillARM", 8, "fill SVM", 4, 0),
	TRANSFER("clEnqueueSVMMapARM", 8, "map SVM", 0, 1),
	TRANSFER("clEnqueueSVMUnmapARM", 5, "unmap SVM", 0, 0),
	TRANSFER("clEnqueueSVMMemcpyRectPOCL", 14, "copy SVM rectangle", 0, 1),
	TRANSFER("clEnqueueSVMMemFillRectPOCL", 12, "fill SVM rectangle", 0, 0),
};

typedef uintptr_t word;
typedef cl_int any_enqueue(word, word, word, word, word, word, word, word, word, word, word, word, word,
                           word);

/* Set once, before the thunk's address is handed out. */
static struct binding {
	const struct extension *extension;
	void *function;
} bindings[THUNKS];

static cl_int call_with(void *function, const word *w)
{
	return ((any_enqueue *)function)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10],
	                                 w[11], w[12], w[13]);
}

static word run(const struct binding *binding, word *words)
{
	const struct extension *extension = binding->extension;
	if (extension->form == NEW_QUEUE)
		return (word)create_queue_with(binding->function, (cl_context)words[0],
		                               (cl_device_id)words[1], (const cl_queue_properties *)words[2],
		                               (cl_int *)words[3]);
	struct enqueue enqueue;
	cl_event *event = (cl_event *)words[extension->words - 1];
	event = extension->form != COMMAND_BUFFER
	                ? enqueue_begin(&enqueue, extension->name, (cl_command_queue)words[0], event)
	                : enqueue_begin_without_queue(&enqueue, extension->name, event);
	words[extension->words - 1] = (word)event;
	cl_int error = call_with(binding->function, words);
	if (enqueue_has_nothing(&enqueue, error))
		return error;
	if (extension->form == COMMAND_BUFFER) {
		cl_command_queue queue = NULL;
		driver.clGetEventInfo(*event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
		enqueue.queue = queue_find_or_add(queue);
	}
	if (extension->form == LAUNCH)
		enqueue_end_launch(&enqueue, (cl_kernel)words[1], 0, NULL, NULL);
	else
		enqueue_end(&enqueue, extension->class, extension->bytes_at ? words[extension->bytes_at] : 0,
		            extension->blocks_at && (cl_bool)words[extension->blocks_at]);
	return CL_SUCCESS;
}

static word run_list(const struct binding *binding, word first, va_list rest)
{
	word words[MOST_WORDS] = { first };
	for (unsigned i = 1; i < binding->extension->words; i++)
		words[i] = va_arg(rest, word);
	return run(binding, words);
}

#define THUNK(high, low)                                                            \
	static word thunk_##high##_##low(word first, ...)                           \
	{                                                                           \
		va_list rest;                                                       \
		va_start(rest, first);                                              \
		word result = run_list(&bindings[8 * (high) + (low)], first, rest); \
		va_end(rest);                                                       \
		return result;                                                      \
	}
#define THUNK_ADDRESS(high, low) thunk_##high##_##low,
#define ROW(X, high) X(high, 0) X(high, 1) X(high, 2) X(high, 3) X(high, 4) X(high, 5) X(high, 6) X(high, 7)
#define ALL(X) ROW(X, 0) ROW(X, 1) ROW(X, 2) ROW(X, 3) ROW(X, 4) ROW(X, 5) ROW(X, 6) ROW(X, 7)
ALL(THUNK)
static word (*const thunks[THUNKS])(word, ...) = { ALL(THUNK_ADDRESS) };

static void *bind_thunk(const struct extension *extension, void *function)
{
	lock_acquire(&queues_lock);
	size_t i = 0;
	while (i < THUNKS && bindings[i].function &&
	       (bindings[i].function != function || bindings[i].extension != extension))
		i++;
	if (i < THUNKS && !bindings[i].function)
		bindings[i] = (struct binding){ extension, function };
	lock_release(&queues_lock);
	return i < THUNKS ? (void *)thunks[i] : NULL;
}

/* The loader hands out its own functions for some names, and those lead to the hooks. */
static bool is_hooked(const char *name)
{
#define AS_NAME(type, name, ...) #name,
	static const char *const names[] = { HOOKED_CALLS(AS_NAME) };
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(names[i], name))
			return true;
	return false;
}

static void *wrap(const char *name, void *function)
{
	void *thunk = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(extensions); i++)
		if (!strcmp(extensions[i].name, name))
			thunk = bind_thunk(&extensions[i], function);
	if (!thunk && !strncmp(name, "clEnqueue", strlen("clEnqueue")) && !is_hooked(name)) {
		char sentence[256];
		snprintf(sentence, sizeof sentence,
		         "The program looked up %.128s, whose commands the layer cannot record.", name);
		write_notice(sentence);
	}
	return thunk ? thunk : function;
}

static void *hook_clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
	void *function = driver.clGetExtensionFunctionAddressForPlatform(platform, name);
	return function && is_recorded(platform) ? wrap(name, function) : function;
}

/* The loader finds a driver by the name's suffix, and no enqueue call has ChronoCL's. */
static void *hook_clGetExtensionFunctionAddress(const char *name)
{
	void *function = driver.clGetExtensionFunctionAddress(name);
	return function ? wrap(name, function) : NULL;
}

void extension_hooks_install(cl_icd_dispatch *table)
{
	INSTALL(clGetExtensionFunctionAddress);
	INSTALL(clGetExtensionFunctionAddressForPlatform);
}
