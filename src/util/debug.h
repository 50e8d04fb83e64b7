/* What CHRONOCL_DEBUG prints to standard error. */
#pragma once

#include "util/macros.h"
#include "util/opencl.h"

#include <stdarg.h>

enum debug_topic { DEBUG_API = 1 << 0, DEBUG_BATCH = 1 << 1, DEBUG_BUILD = 1 << 2 };

extern unsigned debug_topics;

void debug_init(void);

static inline bool debug_enabled(enum debug_topic topic)
{
	return debug_topics & topic;
}

/* Prints one line, if the topic is on. */
void debug_print(enum debug_topic topic, const char *format, ...) PRINTF_LIKE(2, 3);

/* If set, it hears every explanation. */
extern void (*debug_listener)(const char *code, const char *format, va_list arguments);

void debug_explain(const char *code, const char *format, ...) PRINTF_LIKE(2, 3) __attribute__((cold));

/* Yields the code, after saying why under CHRONOCL_DEBUG=api. Give the code by its CL_ name. */
#define api_error(code, ...) (debug_explain(#code, __VA_ARGS__), (code))

#define out_of_memory() api_error(CL_OUT_OF_HOST_MEMORY, "the host has no memory left")
