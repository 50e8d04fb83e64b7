/* A batch buffer under construction. It remembers an overflow, so emitters return nothing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct batch {
	uint32_t *dwords;
	size_t used, capacity; /* In dwords. */
	bool overflowed;
	/* Gen9 and some Gen12 parts need a stalling PIPE_CONTROL ahead of each one that writes. */
	bool stalls_before_writes;
};

static inline void batch_append(struct batch *batch, const uint32_t *dwords, size_t count)
{
	if (count > batch->capacity - batch->used) {
		batch->overflowed = true;
		return;
	}
	/* With memcpy, GCC builds the packet on the stack and stalls on reading it back. */
	uint32_t *to = batch->dwords + batch->used;
	batch->used += count;
#pragma GCC unroll 8
	for (size_t i = 0; i < count; i++)
		to[i] = dwords[i];
}

/* Forgets what was emitted since `used` had this value. */
static inline void batch_rewind(struct batch *batch, size_t used)
{
	batch->used = used;
	batch->overflowed = false;
}

/* Writes a line for each packet, with its fields by name. The dwords may be anything. */
void batch_print(FILE *out, const uint32_t *dwords, size_t count);
