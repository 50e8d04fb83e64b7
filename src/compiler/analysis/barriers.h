/* How barriers lie in the control flow. */
#pragma once

#include "compiler/analysis/flow.h"

/* What the branches that split the lanes do to them. */
struct barrier_splits {
	bool some_return;     /* Some go on to a barrier, and others to none. */
	bool barriers_differ; /* They may go on to different ones. */
};

/* The shape analysis must have run on the flow. */
struct barrier_splits find_barrier_splits(const struct flow *flow);
