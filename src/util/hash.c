#include "util/hash.h"

#include <string.h>

/* Inlined, because loading one more shared library costs more than all the hashing of a warm start. */
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash64(const void *data, size_t size)
{
	return XXH3_64bits(data, size);
}

void digest_add(struct digest *digest, const void *data, size_t size)
{
	XXH128_hash_t piece = XXH3_128bits(data, size);
	const uint64_t chain[] = { digest->low, digest->high, piece.low64, piece.high64 };
	XXH128_hash_t next = XXH3_128bits(chain, sizeof chain);
	*digest = (struct digest){ next.low64, next.high64 };
}

void digest_add_text(struct digest *digest, const char *text)
{
	digest_add(digest, text, strlen(text));
}
