/*
 * Folds the findings of this process, and prints them or hands them to the tool. Any thread may call these.
 */
#pragma once

#include "check/findings/finding.h"
#include "util/macros.h"

enum { MESSAGE_BYTES = 512 };

void report_start(void);
void report_after_fork(void);
void report_end(void);

/* Returns what report_again() takes for its repeats. */
struct reported *report_finding(const struct finding *finding);
void report_again(struct reported *reported, uint64_t times);

void report_unchecked(const char *kernel, const char *format, ...) PRINTF_LIKE(2, 3);
/* Lets the tool tell a clean run from one that checked nothing. */
void report_checked_launch(void);
