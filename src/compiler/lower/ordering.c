/*
 * The atomics of OpenCL C 1.x order nothing, yet its programs take a ticket or a lock with one and then read
 * what other work-groups wrote. A GPU does not read ahead of the ticket, nor does x86-64. Elsewhere an update
 * whose result is used is therefore made to order the accesses around it. One that only counts stays relaxed.
 *
 *   before:  %ticket = atomicrmw add ptr %count, i32 1 monotonic
 *   after:   %ticket = atomicrmw add ptr %count, i32 1 acq_rel
 */
#include "compiler/lower/lower.h"

bool order_atomics(struct kernel *kernel)
{
	bool changed = false;
	if (kernel->target.has_ordering_atomics)
		return false;
	for_each_item_instruction(atomic, kernel->ir) {
		if (LLVMIsAAtomicRMWInst(atomic) && LLVMGetFirstUse(atomic) &&
		    LLVMGetOrdering(atomic) == LLVMAtomicOrderingMonotonic) {
			LLVMSetOrdering(atomic, LLVMAtomicOrderingAcquireRelease);
			changed = true;
		}
	}
	return changed;
}
