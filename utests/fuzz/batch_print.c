#include "batch/batch.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static FILE *sink;
	if (!sink)
		sink = fopen("/dev/null", "we");
	size_t count = size / sizeof(uint32_t);
	if (!sink || !count)
		return 0;
	/* An exact copy, so that the sanitizer sees a read past the last dword. */
	uint32_t *dwords = malloc(count * sizeof *dwords);
	if (dwords)
		batch_print(sink, memcpy(dwords, data, count * sizeof *dwords), count);
	free(dwords);
	return 0;
}
