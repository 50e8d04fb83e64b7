/*
 * The loader layer. It has two parts, each of which the environment switches on: one records other drivers
 * into a trace, and one captures a launch. A part puts its hooks into a dispatch table, and keeps a copy of
 * the table as it was before, through which it reaches the driver.
 */
#pragma once

#include "layer/calls.h"
#include "util/macros.h"

#include <stdbool.h>

/* Puts hook_NAME into `table`. The second form suits the lists of calls. */
#define INSTALL(name) table->name = hook_##name
#define INSTALL_HOOK(type, name, ...) INSTALL(name);

void profile_install(cl_icd_dispatch *table);
/* Records what has finished, for the last time before the drivers go. */
void profile_finish(void);
void capture_install(cl_icd_dispatch *table);

/* The layer over these functions. Only the first caller in a process gets it; later ones get NULL. */
const cl_icd_dispatch *layer_attach(const cl_icd_dispatch *target, size_t entries);

/* Answers a query as OpenCL's clGet*Info() calls do. */
cl_int answer_query(const void *answer, size_t answer_size, size_t size, void *value, size_t *size_ret);
