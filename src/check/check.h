/* The checker, as the rest of the library sees it. Only checks_are_on() may be called while it is off. */
#pragma once

#include "check/findings/finding.h"
#include "core/observer.h"
#include "trace/board.h"

struct kernel;
struct kernel_info;
struct mapping;

/* Reads the environment. It comes before any object is made. */
void check_start(void);

static inline bool checks_are_on(void)
{
	return is_observed();
}

/* Whether programs are built with their source lines, for the line profile or the checker. */
static inline bool wants_lines(void)
{
	return board_wants(BOARD_WANTS_LINES) || checks_are_on();
}

bool check_wants(enum finding_kind kind);

/* Whether each access is built with its type's alignment, for the checker to test. */
static inline bool wants_strict_casts(void)
{
	return checks_are_on() && check_wants(FINDING_MISALIGNED);
}

/* Whether a finding of the kind fails the run. */
bool check_fails(enum finding_kind kind);
/* The enum variant_flag that a kernel needs; 0 if it is not to be checked. */
uint32_t check_variant_flags(const struct kernel_info *kernel);
/* For a launch; 0 if there is no limit. */
uint64_t check_timeout_ns(void);

/* A pair, around each of the application's calls. The first gives what the second takes. */
const char *check_call_begin(const char *name);
void check_call_end(const char *outer);

/* The application has been given an event. Other objects are known to be its own. */
void check_event_given(struct event *event);
/* The command is about to be queued. `mapping` is what a map or an unmap concerns. */
void check_command_made(struct command *command, const struct mapping *mapping);
/* It was not queued after all. */
void check_command_dropped(struct command *command);
/* A kernel is about to be launched. */
void check_kernel_arguments(const struct kernel *kernel);
/* The host's own code is to get the buffer. */
void check_native_kernel_argument(struct mem *buffer);
