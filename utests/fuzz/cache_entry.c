/* The input gets a right key and checksum, so that its sizes are what is tested. */
#include "build/cache.h"
#include "util/bytes.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct digest key = { 1, 2 };
	struct cache_entry entry;
	cache_entry_parse(key, (struct span){ data, size }, &entry);

	struct byte_writer file = { 0 };
	write_bytes(&file, data, size);
	write_u64(&file, key.low);
	write_u64(&file, key.high);
	write_u64(&file, hash64(file.data, file.size));
	if (cache_entry_parse(key, (struct span){ file.data, file.size }, &entry) &&
	    (entry.output.data != file.data ||
	     (const uint8_t *)entry.dependencies.data + entry.dependencies.size !=
	             file.data + size - 3 * sizeof(uint64_t)))
		abort();
	free(file.data);
	return 0;
}
