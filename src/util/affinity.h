/* Which CPUs the process may use. Linux keeps affinity for each thread, and has none for a process. */
#pragma once

#include <sched.h>
#include <stdbool.h>

/* Those in CHRONOCL_CPUS, or else those that any thread may use. Found at the first call, and never empty. */
const cpu_set_t *process_cpus(void);

/* Reads a list in the kernel's form, such as "0-3,8". It leaves out CPUs that a cpu_set_t cannot hold. */
bool cpu_list_parse(const char *text, cpu_set_t *cpus);
