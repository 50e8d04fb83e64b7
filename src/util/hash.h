/* XXH3. It detects accidents and tells inputs apart; it is no defence against forgery. */
#pragma once

#include <stddef.h>
#include <stdint.h>

uint64_t hash64(const void *data, size_t size);

/* A hash of a sequence of pieces, and of where they divide. Starts zeroed. */
struct digest {
	uint64_t low, high;
};

void digest_add(struct digest *digest, const void *data, size_t size);
void digest_add_text(struct digest *digest, const char *text);
