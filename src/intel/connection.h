/*
 * An open render node, and the context that batches run in. The kernel bans a context that keeps hanging, and
 * after a few of those the descriptor too. So a ban is answered with a new connection, and each object gets
 * a handle there when a batch next needs it.
 */
#pragma once

#include "intel/i915.h"
#include "intel/libraries.h"

struct connection {
	atomic_uint refs;
	int fd;
	drm_intel_bufmgr *manager;
	drm_intel_context *context;
	uint32_t context_id;
};

/* The ioctl's result, or a negative errno. */
int i915_ioctl(int fd, unsigned long request, void *argument);

/* A reference to the current one, or NULL if the node cannot be opened. */
struct connection *connection_hold(struct i915 *i915);
/* Accepts NULL. */
void connection_unref(struct connection *connection);
void connection_abandon(struct i915 *i915, struct connection *connection);

/* Under the lock: moves the OA stream to a new connection. If that fails, reports stay unwritten. */
void oa_follow_connection(struct i915 *i915);
