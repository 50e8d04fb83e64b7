#include "build/spirv.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct blob module;
	if (!spirv_is_well_formed((struct span){ data, size }) ||
	    !blob_copy(&module, (struct span){ data, size }))
		return 0;
	const uint64_t value = UINT64_MAX;
	for (size_t bytes = 1; bytes <= sizeof value; bytes *= 2)
		spirv_specialise(module, 9, (struct span){ &value, bytes });
	if (!spirv_is_well_formed(blob_span(module)))
		abort();
	free(module.data);
	return 0;
}
