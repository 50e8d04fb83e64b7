/*
 * Found by trial, which also works in a container that hides /sys: a thread visits each CPU, and where no
 * known unit counts its cycles, it tries the other PMU types until one does.
 */
#include "counters/perf_pmus.h"

#include "counters/perf_group.h"
#include "util/affinity.h"
#include "util/thread.h"

#include <linux/perf_event.h>
#include <stdatomic.h>

/* The kernel numbers PMUs as they register, and those of cores come long before the uncore's hundreds. */
enum { LAST_PMU_TYPE = 64 };

struct search {
	struct perf_pmus pmus;
	bool complete;
};

static bool open_cycles(struct perf_group *group, uint32_t pmu)
{
	const struct perf_code cycles = { .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES };
	*group = (struct perf_group){ 0 };
	return perf_group_add(group, &cycles, pmu);
}

static bool counts_here(uint32_t pmu)
{
	struct perf_group group;
	bool runs = open_cycles(&group, pmu) && perf_group_runs(&group);
	perf_group_close(&group);
	return runs;
}

/* The calling thread is on that CPU. */
static bool add_pmu_of(struct perf_pmus *pmus, int cpu)
{
	for (unsigned i = 0; i < pmus->count; i++) {
		if (counts_here(pmus->of[i].type)) {
			pmus->of[i].cpu = cpu;
			return true;
		}
	}
	for (uint32_t type = PERF_TYPE_MAX; type <= LAST_PMU_TYPE && pmus->count < PERF_MAX_PMUS; type++) {
		if (counts_here(type)) {
			pmus->of[pmus->count++] = (struct perf_pmu){ type, cpu };
			return true;
		}
	}
	return false;
}

static void visit_cpus(void *argument)
{
	struct search *search = argument;
	search->complete = true;
	for (int cpu = 0; cpu < CPU_SETSIZE && search->complete; cpu++)
		if (CPU_ISSET(cpu, process_cpus()) && thread_move_to(cpu))
			search->complete = add_pmu_of(&search->pmus, cpu);
}

/* A search that fails is made again next time: the unit may only have been busy. */
struct perf_pmus perf_find_pmus(void)
{
	enum { UNKNOWN, BEING_STORED, KNOWN };
	static atomic_int state;
	static struct perf_pmus known;
	if (state == KNOWN)
		return known;
	struct search search = { .pmus = { 1, { { 0, -1 } } } };
	struct perf_group group;
	bool has_any = open_cycles(&group, 0);
	perf_group_close(&group);
	if (has_any)
		thread_run_with_stack(0, visit_cpus, &search);
	if (search.complete && atomic_compare_exchange_strong(&state, &(int){ UNKNOWN }, BEING_STORED)) {
		known = search.pmus;
		state = KNOWN;
	}
	return search.pmus;
}
