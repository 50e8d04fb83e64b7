/* The perf events that the CPU device lists, by the names that perf gives them. */
#pragma once

#include <linux/perf_event.h>

#define L1D_LOAD(result) (PERF_COUNT_HW_CACHE_L1D | PERF_COUNT_HW_CACHE_OP_READ << 8 | (result) << 16)

/* Local id, name, type, config, unit, description. */
#define LISTED_EVENTS(X)                                                                                    \
	X(CYCLES, "cycles", HARDWARE, PERF_COUNT_HW_CPU_CYCLES, "cycles", "Core clock cycles")              \
	X(INSTRUCTIONS, "instructions", HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, "count",                      \
	  "Instructions retired")                                                                           \
	X(CACHE_REFERENCES, "cache-references", HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, "count",          \
	  "Cache accesses, usually to the last level")                                                      \
	X(CACHE_MISSES, "cache-misses", HARDWARE, PERF_COUNT_HW_CACHE_MISSES, "count",                      \
	  "Cache misses, usually of the last level")                                                        \
	X(BRANCHES, "branches", HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "count", "Branches retired")   \
	X(BRANCH_MISSES, "branch-misses", HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, "count",                   \
	  "Mispredicted branches")                                                                          \
	X(L1D_LOADS, "l1d-loads", HW_CACHE, L1D_LOAD(PERF_COUNT_HW_CACHE_RESULT_ACCESS), "count",           \
	  "Loads from the first-level data cache")                                                          \
	X(L1D_LOAD_MISSES, "l1d-load-misses", HW_CACHE, L1D_LOAD(PERF_COUNT_HW_CACHE_RESULT_MISS), "count", \
	  "Loads that missed the first-level data cache")                                                   \
	X(TASK_CLOCK, "task-clock", SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, "ns",                               \
	  "Time on a CPU, over all threads")                                                                \
	X(PAGE_FAULTS, "page-faults", SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, "count", "Page faults")          \
	X(CONTEXT_SWITCHES, "context-switches", SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, "count",          \
	  "Times that a thread lost its CPU")                                                               \
	X(CPU_MIGRATIONS, "cpu-migrations", SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS, "count",                \
	  "Times that a thread moved to another CPU")
