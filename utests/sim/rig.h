/* A bare i915 client, written from the kernel's header and the hardware's encodings alone. */
#pragma once

#include "support/support.h"

#include <i915_drm.h>
#include <stdbool.h>

/* Where the rig pins its objects. */
enum {
	BATCH_AT = 0x10000,
	STATE_AT = 0x20000,
	CODE_AT = 0x30000,
	RESULT_AT = 0x40000,
	UNMAPPED_AT = 0x50000
};
enum { BATCH_END = 0x05000000, PAGE = 4096 };
enum rig_object { STATE, CODE, RESULT, BATCH, RIG_OBJECTS };

struct rig {
	int fd;
	uint32_t context;
	uint32_t *memory[RIG_OBJECTS]; /* A page each. */
	struct drm_i915_gem_exec_object2 objects[RIG_OBJECTS];
	struct drm_i915_gem_execbuffer2 call;
};

/* Powers the device on, with one more variable unless that is NULL. The batch ends at once. */
void rig_open(struct rig *rig, const char *device, const char *variable, const char *value);
void rig_close(struct rig *rig);
/* The ioctl's result, or a negative errno. */
int rig_ioctl(struct rig *rig, unsigned long request, void *argument);
int rig_submit(struct rig *rig);
int rig_wait(struct rig *rig, int64_t timeout_ns);
struct drm_i915_reset_stats rig_reset_stats(struct rig *rig);
/* Assembles into the code object. */
void rig_load_kernel(struct rig *rig, unsigned gen, const char *text);
/* What the simulator has printed since the last call. */
const char *rig_complaints(void);
